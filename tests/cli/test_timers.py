"""The written timers elapse at every start, as systemd's own calendar code reads them."""

import functools
import random
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

NOW = "2027-01-01T00:00:00Z"
SPAN = timedelta(hours=4)

# For each zone, instants around which to compare: its changes, and an ordinary day.
ZONES = {
    "America/New_York": ["2027-03-14T07:00", "2027-11-07T06:00", "2028-11-05T06:00"],
    "America/Santiago": ["2027-04-04T03:00", "2027-09-05T04:00"],
    "Australia/Lord_Howe": ["2027-04-03T15:00", "2027-10-02T15:30"],
    "Europe/Dublin": ["2027-03-28T01:00", "2027-10-31T01:00"],
    "Antarctica/Troll": ["2027-03-28T01:00", "2027-10-31T01:00"],
    "Asia/Kathmandu": ["2028-02-29T18:00"],
}


@functools.cache
def elapses(lines, zone, after, count):
    call = ["systemd-analyze", "calendar", f"--base-time=@{int(after.timestamp())}", f"--iterations={count}", *lines]
    output = subprocess.run(call, env={"TZ": zone}, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"^(?! *\w+ form).*(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC$", output, re.M)
    return {f"{day}T{time}Z" for day, time in found}


def check_timers(crontimer, generator, tree, out, schedules, host_zone, job_zone):
    tree.set_zone(host_zone)
    lines = [f"# name: {i}\n{schedule} root work\n" for i, schedule in enumerate(schedules)]
    file = tree.write("/etc/cron.d/t", f"CRON_TZ={job_zone}\n" + "".join(lines))
    generator("--root", tree, "--now", NOW, out)
    compared = 0

    for instant in ZONES[job_zone]:
        after = datetime.fromisoformat(instant).replace(tzinfo=UTC) - SPAN / 2
        count = int(SPAN.total_seconds() // 60)
        starts = {}
        for start in crontimer.json(
            "next", "--root", tree, "-f", file, "--each", "-n", count, "--from", after.isoformat()
        ):
            starts.setdefault(start["job"], []).append(start["utc"])

        for job, expected in starts.items():
            # All starts near the instant, and the first few however far away they are.
            end = (after + SPAN).strftime("%FT%TZ")
            expected = [t for i, t in enumerate(expected) if (t <= end or i < 3) and t < "2029-01"]
            calendars = tuple(re.findall(r"^OnCalendar=(.*)", (out / f"{job}.timer").read_text(), re.M))
            enough = len(expected) * 2 + 3
            found = elapses(calendars, host_zone, after, enough)
            # A timer searches anew from each firing, which matters for the first one from the change on.
            first = next((t for t in expected if t >= instant), None)
            if first in found and not found.issuperset(expected):
                found = found | elapses(calendars, host_zone, datetime.fromisoformat(first), enough)
            missed = set(expected) - found
            assert not missed, (schedules[int(job.rsplit("-")[-1])], instant, calendars)
            compared += len(expected)
    assert compared > len(schedules)


def random_schedule(rng):
    hour = rng.choice([0, 1, 2, 3, 23])
    minute = rng.choice(["*", "*/15", "*/7", "0", "30", f"{rng.randrange(60)}", f"{rng.randrange(30)}-45/4"])
    hours = rng.choice(["*", "*", "*/2", f"{hour}", f"{hour}", f"{hour},{rng.randrange(24)}", "0-3", "1-5"])
    plain = ["* * sun", "* * 6-7", "*/2 * 0", "3-7,14 * mon", "28-31 3,10 *", "31 2 sun"]
    days = rng.choice(["* * *"] * 5 + plain + ["* * 0L", "L,L-3 * *", "1-14 * +sun", "LW,3W * sun"])
    return f"{minute} {hours} {days}"


@pytest.mark.parametrize("host", ["the same", "Etc/UTC"])
@pytest.mark.parametrize("zone", ZONES)
def test_random_schedules(crontimer, generator, tree, tmp_path_factory, zone, host):
    rng = random.Random(zone + host)
    # Each calculation in a named zone forks, so those get fewer.
    schedules = [random_schedule(rng) for _ in range(40 if host == "the same" else 6)]
    schedules += ["@every 90m", "@every 45m", "@every 24h"]
    out = tmp_path_factory.mktemp("units")
    check_timers(crontimer, generator, tree, out, schedules, zone if host == "the same" else host, zone)


DAY_FORMS = [
    *(f"{form} * *" for n in (0, 1, 3, 26, 27, 28, 29, 30) for form in (f"L-{n}", f"L-{n}W")),
    *(f"{n}W * *" for n in (1, 2, 15, 27, 28, 29, 30, 31)),
    *("* * 5L", "* 2 0L,1L", "1-7 * +fri", "L * mon", "1,15,L 1,2,4 *", "L,L-2,L-20,L-27 * *", "*/2 * 6L", "LW * +fri"),
]


@pytest.mark.parametrize("days", DAY_FORMS)
def test_day_forms_elapse_at_the_starts_and_at_no_other_time(crontimer, days):
    """Through the 28 years in which every month has every shape."""
    schedule, end = f"0 12 {days}", "2055"
    lines = crontimer.json("explain", schedule, "--zone", "UTC")["timer"]
    starts = [start["utc"] for start in crontimer.json("next", schedule, "--zone", "UTC", "--from", NOW, "-n2000")]
    expected = {start for start in starts if start < end}
    calendars = tuple(line.removeprefix("OnCalendar=") for line in lines)
    found = elapses(calendars, "UTC", datetime.fromisoformat(NOW), len(expected) + 1)
    assert expected and {start for start in found if start < end} == expected, lines


def test_corpus_schedules(crontimer, generator, tree, tmp_path_factory, shared):
    schedules = set()
    for kind in ("system", "user"):
        for file in (shared / "corpus" / kind).iterdir():
            jobs = crontimer.json("next", "--each", "--format", kind, "-f", file, status=None)
            schedules |= {job["schedule"] for job in jobs}
    zone = "America/New_York"
    check_timers(crontimer, generator, tree, tmp_path_factory.mktemp("units"), sorted(schedules), zone, zone)


@pytest.mark.parametrize("period", ["7m", "70s", "25h", "20s"])
def test_odd_periods_list_their_starts(crontimer, generator, tree, tmp_path_factory, period):
    out = tmp_path_factory.mktemp("units")
    tree.write("/etc/cron.d/t", f"# name: t\n@every {period} root work\n")
    generator("--root", tree, "--now", NOW, out)
    calendars = tuple(re.findall(r"^OnCalendar=(.*)", (out / "cron-t-t.timer").read_text(), re.M))
    expected = [start["utc"] for start in crontimer.json("next", f"@every {period}", "--from", NOW, "-n16")]
    assert sorted(elapses(calendars, "UTC", datetime.fromisoformat(NOW), 16))[:16] == expected


@pytest.mark.parametrize("days", ["L * *", "L-28 * *", "29W * *", "* * 0L", "25-31 * +sun"])
def test_exported_day_forms_elapse_at_the_starts_and_at_no_other_time(crontimer, tmp_path, days):
    """At a time that London's clocks skip on the last Sunday of March."""
    schedule, zone, end = f"30 1 {days}", "Europe/London", "2039"
    (tmp_path / "t").write_text(f"# name: t\n{schedule} work\n")
    crontimer("export", tmp_path / "t", "-o", tmp_path, "--format=user", "--zone", zone, "--from", NOW)
    calendars = tuple(re.findall(r"^OnCalendar=(.*)", next(tmp_path.glob("*.timer")).read_text(), re.M))
    starts = [start["utc"] for start in crontimer.json("next", schedule, "--zone", zone, "--from", NOW, "-n200")]
    found = elapses(calendars, zone, datetime.fromisoformat(NOW), 150)
    assert {start for start in found if start < end} == {start for start in starts if start < end}


@pytest.mark.parametrize(
    ("days", "fix"),
    [("1-7 * fri", "write +fri as"), ("* * 5#3", "15-21 as the day of month and +fri"), ("31 * *", "L,")],
)
def test_hints_offer_the_day_forms(crontimer, days, fix):
    [hint] = crontimer.json("explain", f"0 6 {days}", "--dialect=debian")["hints"]
    assert fix in hint["fix"]
