# Commands, backfills, locks and notices on a live host, at a usual size and at ten times that.
# suites: bookworm
# memory: 2048
# timeout: 1800
# tier: all
import os
import sys
from pathlib import Path

from harness.trial import Trial

sys.path.append(str(Path(__file__).parent))
import workload  # noqa: E402

SCALES = tuple(map(int, os.environ.get("BENCH_SCALES", "1 10").split()))
PARTS = os.environ.get("BENCH_PARTS", "commands past_slots bursts catch_up")
JOBS = 100
BURST = 20

ALICE = """\
CRON_EXCEPT=
CRON_LOCK=
PERSISTENT=no
CRON_NOTIFY=http://127.0.0.1:8000/json
# name: plain
0 3 * * * true
# name: confined
# crontimer: MemoryMax=500M
# crontimer: PrivateTmp=yes
0 4 * * * true
"""


def write_bursts(root: Path, size: int) -> None:
    for name, head, minute, command in (
        ("free", "", 20, "true"),
        ("locked", "CRON_LOCK=one\n", 30, "true"),
        ("failing", "", 40, "false"),
    ):
        lines = (f"# name: job{number}\n{minute} 12 * * * root {command}\n" for number in range(size))
        workload.put(root, f"etc/cron.d/{name}", head + "".join(lines))
    workload.put(root, "etc/cron.d/bob", "41 12 * * * bob false\n")


def measure(trial: Trial, scale: int) -> dict[str, str]:
    script = "".join((Path(__file__).parent / name).read_text() for name in ("stopwatch.sh", "live-guest.sh"))
    disk = trial.disk(f"BURST={BURST * scale} PARTS='{PARTS}'\n{script}")
    with disk.mounted() as root:
        workload.write_jobs(root, JOBS * scale)
        with (root / "var/spool/cron/crontabs/alice").open("a") as crontab:
            crontab.write(ALICE)
        write_bursts(root, BURST * scale)

    lines = (line[2:].partition(": ") for line in trial.boot(disk).output.splitlines() if line.startswith("= "))
    return {title: figure for figure, _, title in lines}


def main(trial: Trial) -> None:
    columns = [measure(trial, scale) for scale in SCALES]
    for titles in zip(*columns, strict=True):
        figures = (column[title] for column, title in zip(columns, titles, strict=True))
        trial.note(f"| {titles[0]} | {' | '.join(figures)} |")
