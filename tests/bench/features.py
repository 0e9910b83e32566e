#!/usr/bin/python3
"""features.py BUILD: as commands.py, on hosts whose jobs use settings, drop-ins and files of dates. Run it as root."""

import sys
import tempfile
from pathlib import Path

import workload
from commands import measure

JOBS = (100, 1000, 10_000)
DATES = (200, 2000)
TIMERS = (20, 200)
ON_JOBS = ("check", "check --json", "list", "list --json", "status", "status --json", "explain cron-site0-task1")


def new_tree(scratch: str) -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    workload.put(root, "etc/passwd", "root:x:0:0::/root:/bin/sh\nalice:x:1000:100::/home/alice:/bin/sh\n")
    (root / "etc/localtime").symlink_to("/usr/share/zoneinfo/Europe/London")
    return root


def row(title: str, figures: list[str]) -> None:
    print(f"| `{title}` |", " | ".join(figures), "|", flush=True)


def on_jobs(build: str, program: str, scratch: str) -> None:
    roots = [new_tree(scratch) for _ in JOBS]
    for root, jobs in zip(roots, JOBS, strict=True):
        workload.write_jobs(root, jobs)

    for command in ON_JOBS:
        row(command, [measure([program, *command.split(), "--root", str(root)], scratch) for root in roots])
    export = [program, "export", "-o", "{out}", "--root"]
    row("export", [measure([*export, str(root), *map(str, root.glob("etc/cron.d/*"))], scratch) for root in roots])
    generator = f"{build}/src/generator/crontimer-generator"
    row("crontimer-generator", [measure([generator, "--root", str(root), "{out}"], scratch) for root in roots])


def on_dates(program: str, scratch: str) -> None:
    files = []
    for count in DATES:
        root = new_tree(scratch)
        dates = workload.put(root, "dates", workload.dates(count))
        files.append(workload.put(root, "crontab", f"CRON_EXCEPT={dates}\n30 2 LW * * true\n"))
    for command in ("explain", "next -n 100"):
        row(command, [measure([program, *command.split(), "--file", str(file)], scratch) for file in files])


def on_timers(program: str, scratch: str) -> None:
    roots = [new_tree(scratch) for _ in TIMERS]
    for root, count in zip(roots, TIMERS, strict=True):
        workload.write_timers(root, count)

    # The third writes the fixes, so the last judges mended timers.
    for command in ("audit", "audit --json", "audit --fix --yes", "audit"):
        call = [program, *command.split(), "--root"]
        row(command, [measure([*call, str(root)], scratch, repeats=1) for root in roots])


def main(build: str) -> None:
    program = f"{build}/src/cli/crontimer"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        on_jobs(build, program, scratch)
        on_dates(program, scratch)
        on_timers(program, scratch)


if __name__ == "__main__":
    main(sys.argv[1])
