"""crontimer-spool, on a socket pair and in a scratch tree."""

import errno
import fcntl
import os
import pwd
import re
import socket
import struct
import subprocess
import time

import pytest
from conftest import BUILD

GET, PUT, REMOVE = 1, 2, 3
DENIED, NO_NAME, NOT_THEIRS, TOO_FAST, BUSY = range(4096, 4101)
ROOT = os.geteuid() == 0
USER = pwd.getpwnam("nobody") if ROOT else pwd.getpwuid(os.geteuid())
CONFIG = (BUILD / "config.h").read_text()


class Service:
    def __init__(self, tree):
        self.tree = tree
        self.file = tree.path / re.search(r'SPOOL_DIR "/(.*)"', CONFIG)[1] / USER.pw_name
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.quota = tree.path / f"run/crontimer/crontab/{USER.pw_uid}"
        self.quota.parent.mkdir(parents=True)
        tree.write("/etc/cron.deny", "")

    def connect(self, uid=USER.pw_uid):
        own = os.geteuid()
        os.seteuid(uid)
        ours, theirs = socket.socketpair()
        os.seteuid(own)
        with theirs:
            return ours, subprocess.Popen([BUILD / "src/spool/crontimer-spool", self.tree.path], stdin=theirs)

    def __call__(self, operation, body=b"", size=None, **caller):
        connection, process = self.connect(**caller)
        with connection, connection.makefile("rb") as answer:
            connection.sendall(struct.pack("II", operation, len(body) if size is None else size) + body)
            connection.shutdown(socket.SHUT_WR)
            code, length = struct.unpack("II", answer.read(8))
            content = answer.read(length)
        assert process.wait() == 0
        return code, content


@pytest.fixture
def service(tree):
    return Service(tree)


def test_get_put_remove(service):
    largest = os.urandom(4 << 20)
    assert service(GET) == service(REMOVE) == (errno.ENOENT, b"")
    assert service(PUT, largest) == (0, b"")
    assert (service.file.stat().st_uid, service.file.stat().st_mode) == (USER.pw_uid, 0o100600)
    assert service(GET) == (0, largest)
    assert service(REMOVE) == (0, b"") and not service.file.exists()


def test_bad_requests_change_nothing(service):
    service(PUT, b"old")
    assert service(PUT, b"half", size=8)[0] == errno.ECONNRESET
    assert service(PUT, size=(4 << 20) + 1)[0] == service(PUT, size=0xFFFFFFFF)[0] == errno.EFBIG
    assert service(0)[0] == service(4)[0] == errno.EBADRQC
    assert service(GET, b"root") == (0, b"old")


@pytest.mark.parametrize(
    ("allow", "deny", "allowed"),
    [
        (None, None, "DIALECT_DEBIAN" in CONFIG),
        (None, "x\n{}\n", False),
        (None, " {} \r\n", False),
        (None, "{}", False),
        (None, "{0}x\nx{0}\n#{0}\n", True),
        ("", None, False),
        ("{}x\n", "", False),
        ("x\n{}\n", "{}\n", True),
    ],
)
def test_allow_and_deny(service, tree, allow, deny, allowed):
    (tree.path / "etc/cron.deny").unlink()
    for name, text in (("allow", allow), ("deny", deny)):
        if text is not None:
            tree.write(f"/etc/cron.{name}", text.format(USER.pw_name))
    assert [service(operation)[0] for operation in (PUT, GET, REMOVE)] == [0 if allowed else DENIED] * 3


def test_an_unreadable_list_lets_nobody_in(service, tree):
    (tree.path / "etc/cron.allow").mkdir()
    assert service(PUT)[0] == DENIED


@pytest.mark.parametrize("kind", ["symlink", "fifo", "hard link", "another's"])
def test_only_the_users_own_file_is_read_or_written(service, tree, kind):
    if kind in ("hard link", "another's") and not ROOT:
        pytest.skip("needs root")
    secret = tree.write("/etc/secret", "secret", 0o600)
    if kind == "symlink":
        service.file.symlink_to(secret)
    elif kind == "fifo":
        os.mkfifo(service.file)
    elif kind == "hard link":
        service.file.hardlink_to(secret)
    else:
        service.file.write_text("secret")
        os.chown(service.file, 4242, 0)
    assert service(GET) == (NOT_THEIRS, b"")
    service(PUT, b"new")
    assert service(GET) == (0, b"new")
    assert (secret.read_text(), secret.stat().st_uid) == ("secret", os.geteuid())


@pytest.mark.skipif(not ROOT, reason="needs root")
@pytest.mark.parametrize(("mode", "answer"), [(0o700, (0, b"by root")), (0o1730, (NOT_THEIRS, b""))])
def test_roots_file_counts_where_only_root_could_put_it(service, mode, answer):
    service.file.parent.chmod(mode)
    service.file.write_text("by root")
    assert service(GET) == answer


@pytest.mark.skipif(not ROOT, reason="needs root")
def test_a_caller_without_a_name(service):
    assert service(PUT, uid=424242)[0] == NO_NAME


def test_a_ninth_connection_is_turned_away(service):
    with service.quota.open("w") as others:
        fcntl.lockf(others, fcntl.LOCK_EX, 7, 1)
        assert service(GET)[0] == errno.ENOENT
        fcntl.lockf(others, fcntl.LOCK_EX, 8, 1)
        connection, process = service.connect()
        with connection:
            assert connection.recv(8) == struct.pack("II", BUSY, 0)
        assert process.wait() == 0


def test_each_edit_costs_a_second_of_a_thousand(service):
    def owe(seconds):
        paid = time.monotonic_ns() // 1000 + seconds * 10**6
        service.quota.write_bytes(struct.pack("q", paid))
        return paid

    paid = owe(900)
    assert service(PUT, b"a")[0] == service(REMOVE)[0] == service(PUT, b"b")[0] == service(GET)[0] == 0
    assert struct.unpack("q", service.quota.read_bytes()) == (paid + 3 * 10**6,)
    owe(999)
    assert service(PUT, b"c")[0] == 0
    owe(1100)
    assert service(PUT, b"d")[0] == service(REMOVE)[0] == TOO_FAST
    assert service(GET) == (0, b"c")
