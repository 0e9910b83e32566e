"""Seeded trees in which jobs use settings, drop-ins, files of dates, locks and notices, as on a shared server."""

import os
import random
from datetime import date, timedelta
from pathlib import Path

JOBS_PER_FILE = 10
FIRST_UID = 2000
DAYS = ("* * *", "* * *", "* * 1-5", "1 * *", "L * *", "L-3 * *", "15W * *", "LW * *", "* * 5L", "1-7 * +fri")
SETTINGS = (
    "MemoryMax=500M",
    "CPUQuota=50%",
    "Nice=10",
    "PrivateTmp=yes",
    "ProtectSystem=strict",
    "NoNewPrivileges=yes",
    "TasksMax=100",
)
CALENDARS = (
    "daily",
    "weekly",
    "hourly",
    "*:0/{step}",
    "{hour:02}:{minute:02}",
    "{hour:02}:{minute:02}",
    "Mon..Fri {hour:02}:{minute:02}",
    "Sun *-*-1..7 {hour:02}:{minute:02}",
    "*-*-{day:02} {hour:02}:{minute:02}",
    "*-*-* 06,18:{minute:02}",
)


def put(root: Path, name: str, text: str, mode: int = 0o644) -> Path:
    file = root / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(mode)
    return file


def dates(count: int) -> str:
    choose = random.Random(count)
    return "".join(f"{date(2020, 1, 1) + timedelta(choose.randrange(15 * 365))} a holiday\n" for _ in range(count))


def add_user(root: Path, name: str, uid: int) -> None:
    for file, line in (
        ("passwd", f"{name}:x:{uid}:100::/home/{name}:/bin/sh\n"),
        ("shadow", f"{name}:*:20000::::::\n"),
    ):
        with (root / "etc" / file).open("a") as accounts:
            accounts.write(line)


def crontab(root: Path, choose: random.Random, name: str, size: int, user: str, holidays: str) -> str:
    """A third of the jobs have settings and a fifth a drop-in. All are due between midnight and 10:00."""
    lines = [f"CRON_EXCEPT={holidays}"] if choose.random() < 0.5 else []
    lines += choose.sample(["CRON_LOCK=nightly", "CRON_NOTIFY=http://127.0.0.1:8000/json", "PERSISTENT=all"], 1)
    for number in range(size):
        lines.append(f"# name: task{number}")
        if choose.random() < 1 / 3:
            lines += (f"# crontimer: {setting}" for setting in choose.sample(SETTINGS, 3))
        if choose.random() < 1 / 5:
            text = "\n".join(["[Service]", *choose.sample(SETTINGS, 2), ""])
            put(root, f"etc/systemd/system/cron-{name}-task{number}.service.d/override.conf", text)
        lines.append(f"{choose.randrange(60)} {choose.randrange(10)} {choose.choice(DAYS)} {user} true {number}")
    return "\n".join(lines) + "\n"


def write_jobs(root: Path, jobs: int) -> None:
    """Half are in /etc/cron.d. alice, who must exist, has a tenth, and further users have ten each."""
    choose = random.Random(jobs)
    put(root, "etc/holidays", dates(200))
    for number in range(jobs // 2 // JOBS_PER_FILE):
        text = crontab(root, choose, f"site{number}", JOBS_PER_FILE, "root", "/etc/holidays")
        put(root, f"etc/cron.d/site{number}", text)

    users = {"alice": (1000, jobs // 10)}
    for number in range(jobs * 4 // 10 // JOBS_PER_FILE):
        users[f"user{number}"] = (FIRST_UID + number, JOBS_PER_FILE)
        add_user(root, f"user{number}", FIRST_UID + number)
    for user, (uid, size) in users.items():
        put(root, f"home/{user}/holidays", dates(200))
        text = crontab(root, choose, user, size, "", f"/home/{user}/holidays")
        os.chown(put(root, f"var/spool/cron/crontabs/{user}", text, 0o600), uid, -1)


def write_timers(root: Path, count: int) -> None:
    """Enabled timers that are not crontimer's. A third have a random delay."""
    choose, wants = random.Random(count), root / "etc/systemd/system/timers.target.wants"
    wants.mkdir(parents=True)
    for number in range(count):
        calendar = choose.choice(CALENDARS).format(
            step=choose.choice((5, 10, 15, 30)),
            hour=choose.randrange(24),
            minute=choose.randrange(60),
            day=choose.randint(1, 28),
        )
        delay = f"RandomizedDelaySec={choose.choice((5, 30, 60, 720))}m\n" if choose.random() < 1 / 3 else ""
        put(root, f"etc/systemd/system/app-{number}.timer", f"[Timer]\nOnCalendar={calendar}\n{delay}")
        (wants / f"app-{number}.timer").symlink_to(f"../app-{number}.timer")
