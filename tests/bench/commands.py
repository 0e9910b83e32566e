#!/usr/bin/python3
"""commands.py BUILD: CPU time and peak memory of each command, on crontabs of three sizes. Run it as root."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import zoneinfo
from pathlib import Path

SIZES = (1, 1000, 10_000)
REPEATS = 5
# These exit with 1 when they find something.
REPORTS = {"audit", "status"}
SCHEDULES = (
    "{m} {h} * * *",
    "*/15 * * * *",
    "*/10 1-5 * * 1-5",
    "0 0 29 2 *",
    "{m} 2 * * 0",
    "{m} {h} 1-7 * 5",
    "@daily",
)
COMMANDS = {
    "next": "cli/crontimer next --file {file}",
    "explain": "cli/crontimer explain --file {file}",
    "check": "cli/crontimer check {file}",
    "simulate": "cli/crontimer simulate --as debian,systemd --file {file}",
    "export": "cli/crontimer export -o {out} {file}",
    "migrate": "cli/crontimer migrate --from cron --root {root}",
    "list": "cli/crontimer list --root {root}",
    "crontab FILE": "spool/crontab --root {out} {file}",
    "crontimer-generator": "generator/crontimer-generator --root {root} {out}",
}


def crontab(size: int) -> str:
    """Every tenth line changes the zone, so the largest has every zone there is."""
    choose, zones = random.Random(1), sorted(zoneinfo.available_timezones() - {"localtime"})
    lines = []
    for number in range(size):
        if number % 10 == 0:
            lines.append(f"CRON_TZ={choose.choice(zones) if number else 'America/New_York'}")
        schedule = choose.choice(SCHEDULES).format(m=choose.randrange(60), h=choose.randrange(24))
        lines.append(f"{schedule} root cd /srv && tool-{number} --now >/dev/null 2>&1")
    return "\n".join(lines) + "\n"


def cpu_milliseconds(command: list[str]) -> float:
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env={"TZ": "America/New_York"}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if REPORTS & set(command) else (0,)):
        sys.exit(f"{' '.join(command)} failed")
    return float(usage.ru_utime + usage.ru_stime) * 1000


def peak_megabytes(command: list[str]) -> float:
    """Through time(1), since a child of this process would count Python's memory too."""
    timed = ["/usr/bin/time", "-f", "%M", *command]
    result = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    return int(result.stderr.split()[-1]) / 1024


def measure(template: list[str], scratch: str, repeats: int = REPEATS) -> str:
    def fresh() -> list[str]:
        out = tempfile.mkdtemp(dir=scratch)
        Path(out, "var/spool").mkdir(parents=True)
        return [word.format(out=out) for word in template]

    cpu = statistics.median(cpu_milliseconds(fresh()) for _ in range(repeats))
    return f"{cpu:.1f} ms, {peak_megabytes(fresh()):.0f} MB"


def main(build: str) -> None:
    program = f"{build}/src/cli/crontimer"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        trees = [{"root": f"{scratch}/{size}", "file": f"{scratch}/{size}/etc/cron.d/jobs"} for size in SIZES]
        for tree, size in zip(trees, SIZES, strict=True):
            Path(tree["file"]).parent.mkdir(parents=True)
            Path(tree["file"]).write_text(crontab(size))

        for title, command in COMMANDS.items():
            calls = (f"{build}/src/{command}".format(out="{out}", **tree).split() for tree in trees)
            print(f"| `{title}` |", " | ".join(measure(call, scratch) for call in calls), "|")

        for call in (
            ["/usr/bin/true"],
            [program, "--version"],
            [program, "next", "-n", "1000", "--zone", "America/New_York", "30 2 * * *"],
            ["/usr/bin/systemd-analyze", "calendar", "--iterations=1000", "*-*-* 02:30"],
            [program, "next", "-n", "1000", "--zone", "America/New_York", "0 0 1 * *"],
            ["/usr/bin/systemd-analyze", "calendar", "--iterations=1000", "monthly"],
            [program, "next", "-n", "1000", "--zone", "America/New_York", "0 0 29 2 *"],
            # systemd stops with 2199.
            [program, "next", "-n", "42", "--zone", "America/New_York", "0 0 29 2 *"],
            ["/usr/bin/systemd-analyze", "calendar", "--iterations=1000", "*-02-29"],
        ):
            print(f"{' '.join(call)}: {measure(call, scratch, 21)}")


if __name__ == "__main__":
    main(sys.argv[1])
