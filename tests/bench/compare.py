# crontimer beside the other crons and the smallest hand-written pairs. `tests/bench/run` starts this.
# crontimer: no
# clock: 2027-06-01T11:59:00Z
# timeout: 1800
# tier: all
import os
import random
import shutil
import statistics
from pathlib import Path
from typing import NamedTuple

from harness.trial import Trial

CONTENDERS = ("floor", "named-floor", "crontimer", "systemd-cron", "cron", "cronie")
JOBS = 1000

ROWS = {
    "one": "Lateness, one job due (ms)",
    "twenty": "Median lateness, 20 due at once (ms)",
    "firing": "CPU per firing, whole machine (ms)",
    "confined": "The same for a job with settings (ms)",
    "generator": f"Generator, {JOBS} jobs (ms)",
    "reload-none": "`daemon-reload`, no jobs (ms)",
    "reload-many": f"`daemon-reload`, {JOBS} jobs (ms)",
    "load": f"CPU to load {JOBS} new jobs (ms)",
    "edit": f"CPU for a one-line edit among {JOBS} jobs (ms)",
    "memory": f"PID 1 memory, {JOBS} jobs (kB)",
}


class Job(NamedTuple):
    schedule: str
    calendar: str
    command: str


def night_job(rng: random.Random, number: int) -> Job:
    """Daily, weekly and windowed jobs, none of which is due while we measure."""
    minute, hour = rng.randrange(60), rng.randrange(10)
    schedule, calendar = rng.choice(
        [
            (f"{minute} {hour} * * *", f"{hour}:{minute}"),
            (f"{minute} {hour} * * 1-5", f"Mon..Fri {hour}:{minute}"),
            (f"{minute} {hour} 1 * *", f"*-*-1 {hour}:{minute}"),
            (f"*/15 {hour} * * *", f"{hour}:0/15"),
        ]
    )
    return Job(schedule, calendar, f"/usr/bin/true --task {number}")


def job_sets() -> dict[str, list[Job]]:
    rng = random.Random(1)
    many = [night_job(rng, number) for number in range(JOBS)]
    edited = [*many[: JOBS // 2], many[JOBS // 2]._replace(schedule="59 10 * * *"), *many[JOBS // 2 + 1 :]]
    probes = [Job("* * * * *", "minutely", f"/usr/bin/probe p{number}") for number in range(20)]
    silent = [Job("* * * * *", "minutely", "/usr/bin/true")]
    return {"none": [], "one": probes[:1], "twenty": probes, "silent": silent, "many": many, "edited": edited}


def write_sets(directory: Path, prefix: str) -> None:
    for name, jobs in job_sets().items():
        units = directory / f"{name}.units"
        (units / "timers.target.wants").mkdir(parents=True)
        (directory / name).write_text("".join(f"{job.schedule} root {job.command}\n" for job in jobs))
        for number, job in enumerate(jobs):
            (units / f"{prefix}{number}.service").write_text(f"[Service]\nExecStart={job.command}\n")
            (units / f"{prefix}{number}.timer").write_text(f"[Timer]\nOnCalendar={job.calendar}\nAccuracySec=1us\n")
            (units / f"timers.target.wants/{prefix}{number}.timer").symlink_to(f"../{prefix}{number}.timer")
    (directory / "confined").write_text("# crontimer: MemoryMax=1G\n" + (directory / "silent").read_text())
    shutil.copytree(directory / "silent.units", directory / "confined.units", symlinks=True)
    with (directory / f"confined.units/{prefix}0.service").open("a") as service:
        service.write("MemoryMax=1G\n")


def measure(trial: Trial, contender: str) -> dict[str, float]:
    # PID 1 looks for drop-ins once for each dash in a unit's name.
    prefix = "cron-bench-true-a" if contender == "named-floor" else "bare-"
    script = f"CONTENDER={contender} JOBS={JOBS} PREFIX={prefix}\n" + (Path(__file__).parent / "guest.sh").read_text()
    disk = trial.disk(
        script,
        crontimer="debian" if contender == "crontimer" else None,
        packages=() if contender in ("floor", "named-floor", "crontimer") else (contender,),
    )
    with disk.mounted() as root:
        write_sets(root / "srv/bench", prefix)
        # A reload runs all of Debian's generators, as on a real host.
        for mask in (root / "etc/systemd/system-generators").iterdir():
            mask.unlink()
        # Only our jobs count.
        for stock in [root / "etc/crontab", *(root / "etc").glob("cron.*/*")]:
            stock.unlink(missing_ok=True)

    samples: dict[str, list[float]] = {}
    for words in map(str.split, trial.boot(disk).output.splitlines()):
        if words[:1] == ["="]:
            samples.setdefault(words[1], []).append(int(words[2]) / (1 if words[1] == "memory" else 1000))
        elif words[:1] in (["one"], ["twenty"]):
            samples.setdefault(words[0], []).append(float(words[2].rstrip("Z").split(":")[2]) * 1000)
    if "reload-many" in samples:
        trial.note(f"{contender}, reloads: " + " ".join(map(cell, samples["reload-many"])))
    return {name: statistics.median(values) for name, values in samples.items()}


def cell(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}" if value < 100 else f"{value:,.0f}"


def main(trial: Trial) -> None:
    chosen = os.environ.get("BENCH_CONTENDERS", "").split() or CONTENDERS
    # Debian 12 has no cronie.
    contenders = [name for name in chosen if (name, trial.guest.suite) != ("cronie", "bookworm")]
    results = [measure(trial, contender) for contender in contenders]
    trial.note("| | " + " | ".join(contenders) + " |")
    trial.note("|---" * (len(contenders) + 1) + "|")
    for key, title in ROWS.items():
        trial.note(f"| {title} | " + " | ".join(cell(figures.get(key)) for figures in results) + " |")
