"""Each allocation, write and read of a program fails in turn. It may then fail, but not crash or succeed wrongly.

The runner, `apply`, `run`, `pause` and `resume` need systemd; tests/vm/failing has them.
"""

import os
import pwd
import re
import shutil
import socket
import struct
import subprocess

import pytest
import test_ping
import test_spool_service
from conftest import BUILD, CHECKOUT
from test_ping import server  # noqa: F401

KINDS = ["alloc", "write", "read"]
ME = pwd.getpwuid(os.getuid()).pw_name
NOW = "2027-03-01T00:00:00Z"
# In version 252, sd_journal_add_match() aborts when it lacks memory.
LIBSYSTEMD_FAULT = "function match_free(). Aborting."
OLD, NEW = "0 5 * * * old\n", "CRON_TZ=Asia/Tokyo\n0 6 * * * new\n"


@pytest.fixture(scope="session")
def programs():
    """The sanitizers bring an allocator of their own, so their build gets a plain one beside it."""
    if b"__asan_init" not in (BUILD / "src/spool/crontab").read_bytes():
        return BUILD / "src"
    plain = BUILD / "plain"
    if not (plain / "build.ninja").exists():
        subprocess.run(["meson", "setup", "--buildtype=plain", "-Dtests=false", plain, CHECKOUT], check=True)
    subprocess.run(["ninja", "-C", plain], check=True)
    return plain / "src"


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    path = tmp_path_factory.mktemp("shim") / "shim.so"
    source = CHECKOUT / "tests/vm/failing/shim.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path, source], check=True)
    return path


@pytest.fixture(params=KINDS)
def each_failure(request, shim, tmp_path):
    """Calls `attempt` with nothing failing and returns that outcome. `judge` sees it beside that of each failure."""
    tally = tmp_path / "tally"

    def environment(at):
        chosen = {"LD_PRELOAD": str(shim), "FAIL_KIND": request.param, "FAIL_AT": str(at), "FAIL_TALLY": str(tally)}
        return {"PATH": "/usr/bin", "LANG": "C", **chosen}

    def walk(attempt, judge, most=None):
        right = attempt(environment(0))
        calls, _ = struct.unpack_from("qq", tally.read_bytes())
        faults = []
        for at in range(1, calls + 1, 1 + calls // (most or calls + 1)):
            outcome = attempt(environment(at))
            _, crash = struct.unpack_from("qq", tally.read_bytes())
            if LIBSYSTEMD_FAULT in str(outcome):
                continue
            if crash or not judge(outcome, right):
                faults.append((at, crash, outcome))
        assert not faults, f"calls {[fault[:2] for fault in faults]} of {calls}; first {faults[0][2]}, not {right}"
        return right

    return walk


@pytest.fixture
def host(tree):
    tree.set_zone("America/New_York")
    tree.write("/etc/machine-id", "5f0c2e9a7b1d4c38a6e4d2b09c817f35\n")
    tree.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\n")
    tree.write("/etc/cron.deny", "")
    tree.write("/etc/cron.d/site", "30 2 * * * root true\nRANDOM_DELAY=50\nCRON_TZ=Europe/Berlin\n0 3 * * * root id\n")
    (tree.path / "etc/cron.d/linked").symlink_to(tree.write("/srv/table", "@reboot root true\n"))
    return tree


def run(command, environment, **options):
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, **options)


def files_in(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


def emptied(directory):
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    return directory


def all_or_whole_files(outcome, right):
    status, files = outcome
    return files == right[1] if status == 0 else status > 0 and files.items() <= right[1].items()


def test_generator(programs, each_failure, host, tmp_path):
    def attempt(environment):
        out = emptied(tmp_path / "out")
        command = [programs / "generator/crontimer-generator", "--root", host.path, "--now", NOW, out]
        return run(command, environment).returncode, files_in(out)

    status, files = each_failure(attempt, all_or_whole_files)
    assert (status, len(files)) == (0, 5)


def test_export(programs, each_failure, host, tmp_path):
    def attempt(environment):
        out = emptied(tmp_path / "out")
        arguments = ["--root", host.path, "--from", NOW, host.path / "etc/cron.d/site", "-o", out]
        status = run([programs / "cli/crontimer", "export", *arguments], environment).returncode
        # A crontab whose mode cannot be read counts as private, and its commands stay out of the descriptions.
        return status, {name: re.sub("Description=.*", "", text) for name, text in files_in(out).items()}

    status, files = each_failure(attempt, all_or_whole_files)
    assert (status, len(files)) == (0, 4)


def without_the_present(text):
    return re.sub(r"\d+", "0", text)


@pytest.mark.parametrize(
    "command",
    [
        f"next --from {NOW} --file SITE",
        f"next --from {NOW} --file SITE --json",
        f"explain --from {NOW} --file SITE",
        f"check --from {NOW} --json",
        f"simulate --from {NOW} --as cronie --file SITE",
        "list --json",
        "status --prometheus",
        "history --json",
        "migrate --from cron --json",
    ],
)
def test_reports(programs, each_failure, host, command):
    arguments = [*command.replace("SITE", f"{host}/etc/cron.d/site").split(), "--root", host.path]

    def attempt(environment):
        result = run([programs / "cli/crontimer", *arguments], environment)
        return result.returncode, result.stdout if NOW in command else without_the_present(result.stdout), result.stderr

    def judge(outcome, right):
        complains = (outcome[0] > 0 and outcome[2]) or re.search('problem{kind="(damaged|undelivered)"', outcome[1])
        return outcome[:2] == right[:2] or complains

    status, output, _ = each_failure(attempt, judge)
    assert status in (0, 1) and output


@pytest.mark.parametrize("dialect", ["debian", "cronie"])
@pytest.mark.parametrize("action", ["-", "-l", "-r", "-e"])
def test_crontab(programs, each_failure, host, tmp_path, dialect, action):
    spool = host.path / ("var/spool/cron/crontabs" if dialect == "debian" else "var/spool/cron")
    editor = host.write("/editor", f"#!/bin/sh\nprintf '{NEW}' >\"$1\"\n", 0o755)
    wanted = {"-l": {ME: OLD}, "-r": {}}.get(action, {ME: NEW})

    def attempt(environment):
        (emptied(spool) / ME).write_text(OLD)
        command = [programs / "spool/crontab", "--root", host.path, "--dialect", dialect, action]
        result = run(command, environment | {"EDITOR": str(editor), "TMPDIR": str(tmp_path)}, input=NEW)
        stored = {name: re.sub(r"(?m)^#.*\n", "", text) for name, text in files_in(spool).items()}
        return result.returncode, stored, result.stdout, result.stderr

    def judge(outcome, right):
        if outcome[0] == 0:
            return outcome[:3] == right[:3]
        # Tools take "no crontab" for an empty one, and write their own over it.
        return outcome[0] > 0 and outcome[1] in (wanted, {ME: OLD}) and "no crontab" not in outcome[3]

    assert each_failure(attempt, judge)[:2] == (0, wanted)


@pytest.mark.parametrize("operation", [test_spool_service.GET, test_spool_service.PUT])
def test_the_spools_service(programs, each_failure, tree, operation):
    service = test_spool_service.Service(tree)
    name, body = service.file.name, NEW.encode() if operation == test_spool_service.PUT else b""
    wanted = (
        (struct.pack("II", 0, 0), {name: NEW}) if body else (struct.pack("II", 0, len(OLD)) + OLD.encode(), {name: OLD})
    )

    def attempt(environment):
        (emptied(service.file.parent) / name).write_text(OLD)
        service.quota.unlink(missing_ok=True)
        own = os.geteuid()
        os.seteuid(test_spool_service.USER.pw_uid)
        ours, theirs = socket.socketpair()
        os.seteuid(own)
        with ours:
            with theirs:
                ours.sendall(struct.pack("II", operation, len(body)) + body)
                run([programs / "spool/crontimer-spool", tree.path], environment, stdin=theirs)
            try:
                answer = ours.recv(4096)
            except ConnectionResetError:
                answer = b""
        return answer, files_in(service.file.parent)

    def judge(outcome, right):
        answer, files = outcome
        refused = answer[:4] not in (struct.pack("I", 0), struct.pack("I", 2))  # nor "no crontab"
        return files in (right[1], {name: OLD}) and (outcome == right or refused or right[0][:-1].startswith(answer))

    assert each_failure(attempt, judge) == wanted


def test_check_ins(programs, each_failure, server):  # noqa: F811
    job = test_ping.encoded_job(f"http://{server.host}/{test_ping.CHECK}")

    def attempt(environment):
        server.requests.clear()
        with open(os.memfd_create("job"), "w") as file:
            file.write(job)
            file.flush()
            variables = [f"{name}={value}" for name, value in environment.items()]
            command = ["sh", "-c", f'exec env "$@" 3</dev/fd/{file.fileno()}', "sh", *variables]
            result = run(
                [*command, programs / "notify/crontimer-ping", "0"],
                {"CRONTIMER_RUN_ID": test_ping.RUN_ID},
                input="failure 3\n",
                pass_fds=[file.fileno()],
            )
        return [(request.path, request.query) for request in server.requests], result.stderr

    def judge(outcome, right):
        requests, complaint = outcome
        return requests == right[0] or (complaint and all(request in right[0] for request in requests))

    assert len(each_failure(attempt, judge, most=300)[0]) == 2


@pytest.mark.parametrize("command", ["cli/crontimer next @daily", "cli/crontimer list --json", "spool/crontab -l"])
def test_a_full_standard_output_is_a_failure(host, command):
    host.write(f"/var/spool/cron/crontabs/{ME}", OLD)
    program, *arguments = command.split()
    with open("/dev/full", "w") as full:
        command = [BUILD / "src" / program, "--root", host.path, "--dialect", "debian", *arguments]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space left" in result.stderr
