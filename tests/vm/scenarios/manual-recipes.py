# The programs that the manual lists: the scenarios in testing.md, and the wrapper that lets one host of several run.
# suites: bookworm
# tier: all
import runpy
from dataclasses import replace

from harness.header import read_header
from harness.manual import examples_for
from harness.trial import Trial

# Under chroot, with a server that has no TCP socket.
ONCE = r"""
on_host() {
    printf '#!/bin/sh\necho %s\n' "$1" | put /usr/local/bin/hostname 755
    CRONTIMER_RUN_ID=$2 /scenario/once echo ran
}

compete() {
    mkdir -p /run/postgresql
    chown postgres /run/postgresql
    pg_conftool set listen_addresses ''
    pg_conftool set dynamic_shared_memory_type mmap
    pg_conftool set ssl off
    pg_ctlcluster --skip-systemctl-redirect "$(ls /etc/postgresql)" main start
    setpriv --reuid postgres createuser root
    setpriv --reuid postgres createdb --owner root root
    psql -q -v ON_ERROR_STOP=1 -f /scenario/table.sql

    check_equal "the first host runs it" "$(on_host one job@1)" ran
    check_equal "the second does not" "$(on_host two job@1 && echo passed)" passed
    check_equal "the winner may retry" "$(on_host one job@1)" ran
    check_equal "the next slot is open again" "$(on_host two job@2)" ran
}
"""


def try_once(trial: Trial) -> None:
    table, wrapper = examples_for("once")
    disk = trial.disk(ONCE, packages=("postgresql",), crontimer=None, disk_mb=1024)
    with disk.mounted() as root:
        (root / "scenario/table.sql").write_text(table.text)
        (root / "scenario/once").write_text(wrapper.text)
        (root / "scenario/once").chmod(0o755)
    trial.run_on_host(disk, "compete")


def main(trial: Trial) -> None:
    try_once(trial)
    for example in examples_for("scenarios"):
        path = trial.logs / example.language
        path.write_text(example.text)
        trial.header = read_header(path)
        trial.guest = replace(trial.header.guests[0], suite=trial.guest.suite)
        if example.language == "python":
            runpy.run_path(str(path))["main"](trial)
        else:
            trial.play(example.text)
