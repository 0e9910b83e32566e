"""The commands that take --fleet, in a mount namespace in which a tree lies over the host's files."""

import json
import os
import pwd
import re
import subprocess
import time

import pytest
from conftest import BUILD, Program

from fleet import helper, servers

CONFIG = (BUILD / "config.h").read_text()
HELPER, SPOOL = (re.search(rf'{name} "(.*)"', CONFIG)[1] for name in ("FLEET_PATH", "SPOOL_DIR"))
ENTER = """
root=$1
shift
for directory in /etc /usr /var; do mount -t overlay -o "lowerdir=$root$directory:$directory" overlay $directory; done
mount -t tmpfs none /run
mount --bind "$root/sys" /sys/fs
exec "$@"
"""

pytestmark = pytest.mark.skipif(
    not (servers.INSTALLED and helper.PROGRAM.exists() and HELPER.startswith("/usr/") and os.geteuid() == 0)
    or subprocess.call(["unshare", "--mount", "true"]) != 0,
    reason="this needs root, mount namespaces and the servers of tools/install-deps test",
)


@pytest.fixture(scope="module")
def databases():
    with servers.scratch() as directory:
        server = servers.Postgres(directory).create()
        server.sql("CREATE DATABASE other OWNER cron")
        yield [servers.conninfo(server.port, database=name) for name in ("ops", "other")]
        server.destroy()


@pytest.fixture
def on_host(tree):
    (tree.path / "sys").mkdir()
    tree.write(HELPER, f'#!/bin/sh\ntee -a {tree}/questions | {helper.PROGRAM} "$@"\n', 0o755)

    def run(*arguments, status=0):
        command = ("--mount", "sh", "-ec", ENTER, "sh", tree, BUILD / "src/cli/crontimer", *arguments, "--fleet")
        return Program("unshare")(*command, status=status)

    return run


def test_what_a_database_holds_is_fetched_once(tree, on_host, databases):
    slot = int(time.time()) // 60 * 60 - 60
    for name, database in zip(("far", "further"), databases, strict=True):
        claim = helper.Claim(helper.stored_job(database, name), slot)
        assert claim.verdict()[0] == "won"
        claim.end()
    # Six ways to reach two databases.
    lines = (f"CRON_FLEET={databases[n % 2]}\nPGAPPNAME=a{n}\n# name: j{n}\n* * * * * root true\n" for n in range(6))
    tree.write("etc/cron.d/shop", "".join(lines))

    jobs = [job["job"].removeprefix("cron-shop-") for job in json.loads(on_host("list", "--json").stdout)]
    assert sorted(jobs) == ["far", "further", "j0", "j1", "j2", "j3", "j4", "j5"]
    runs = json.loads(on_host("history", "--json", "-n", "7").stdout)["runs"]
    assert sorted(run["job"] for run in runs) == ["cron-shop-far", "cron-shop-further"]

    questions = (tree.path / "questions").read_text()
    assert (questions.count('"others":true'), questions.count('"count":7')) == (2, 2)


def test_under_selinux_root_starts_no_helper_for_a_users_crontab(tree, on_host, databases):
    tree.write("sys/selinux/enforce", "1")
    tree.write("etc/cron.d/shop", f"CRON_FLEET={databases[0]}\n# name: job\n* * * * * root true\n")
    table = tree.write(f"{SPOOL}/daemon", f"CRON_FLEET={databases[1]}\n# name: job\n* * * * * true\n")
    os.chown(table, pwd.getpwnam("daemon").pw_uid, -1)
    reason = "under SELinux, only daemon can ask it"

    listed = on_host("list")
    assert "cron-shop-job" in listed.stdout and f"cron-daemon-job is left out: {reason}" in listed.stderr
    assert reason in on_host("history", "cron-daemon-job", status=1).stderr
    paused = on_host("pause", "*-job", status=1).stderr
    assert "Paused cron-shop-job" in paused and reason in paused

    tree.write("sys/selinux/enforce", "0")
    assert "SELinux" not in on_host("list", status=None).stderr
