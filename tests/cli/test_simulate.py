"""crontimer simulate. tests/vm/scenarios/simulate-peers.py holds four of the rows against the real programs."""

import pytest

SPRING = ("--zone", "America/New_York", "--from", "2027-03-14T05:00:00Z", "--until", "2027-03-14T08:00:00Z")
AUTUMN = ("--zone", "America/New_York", "--from", "2027-11-07T04:59:00Z", "--until", "2027-11-07T06:59:00Z")
BOTH_PASSES = "05:00 05:30 06:00 06:30"


@pytest.fixture
def starts(crontimer):
    """UTC times, with "?" for one that is undocumented."""

    def run(scheduler, schedule, night):
        flags = ("simulate", schedule, "--as", scheduler, "--dialect", "debian", *night)
        times = []
        for row in crontimer.json(*flags, "--timeline"):
            count = row["schedulers"][scheduler]["starts"]
            times += ["?"] if count is None else [row["utc"][11:16]] * count
        assert [entry["utc"][11:16] for entry in crontimer.json(*flags)] == [time for time in times if time != "?"]
        return " ".join(times)

    return run


@pytest.mark.parametrize(
    ("scheduler", "skipped", "repeated", "interval"),
    [
        ("debian", "07:00", "05:30", BOTH_PASSES),
        ("cronie", "07:00", "05:30", BOTH_PASSES),
        ("busybox", "", "05:30 06:30", BOTH_PASSES),
        ("systemd", "", "05:30", "05:00 05:30"),
        ("kubernetes", "", "05:30 06:30", BOTH_PASSES),
        ("github", "07:00", "? ?", "? ? ? ?"),
        ("eventbridge", "", "05:30", "? ? ? ?"),
        ("quartz3", "07:30", "05:30", "05:00 05:30"),
        ("quartz4", "07:00", "05:30", BOTH_PASSES),
        ("hangfire", "07:00", "05:30", BOTH_PASSES),
        ("celery", "?", "? ?", "? ? ? ?"),
        ("cloud-scheduler", "?", "? ?", "? ? ? ?"),
    ],
)
def test_table_of_rules(starts, scheduler, skipped, repeated, interval):
    assert starts(scheduler, "30 2 * * *", SPRING) == skipped
    assert starts(scheduler, "30 1 * * *", AUTUMN) == repeated
    assert starts(scheduler, "*/30 * * * *", AUTUMN) == interval


@pytest.mark.parametrize(
    ("scheduler", "schedule", "night", "expected"),
    [
        ("debian", "0 */2 * * *", SPRING, "08:00"),
        ("debian", "0 0-23/2 * * *", SPRING, "07:00 08:00"),
        ("debian", "0,30 2 * * *", SPRING, "07:00 07:00"),
        ("debian", "CRON_TZ=UTC 30 1 * * *", AUTUMN, "05:30"),
        ("debian", "20~40 1 * * *", AUTUMN, "05:20"),
        ("debian", "30 1 * * fri-sun", AUTUMN, ""),
        ("debian", "30 1 * * sunday", AUTUMN, ""),
        ("cronie", "30.5 1 * * *", AUTUMN, ""),
        ("cronie", "20~40 1 * * *", AUTUMN, "?"),
        ("cronie", "30 1-3 * * *", AUTUMN, "05:30"),
        ("cronie", "CRON_TZ=America/Chicago 30 2 * * *", (*SPRING, "--until", "+12h"), ""),
        ("cronie", "CRON_TZ=America/New_York 30 1 * * *", (*AUTUMN, "--zone", "UTC"), "05:30 06:30"),
        ("cronie", "CRON_TZ=UTC 30 6 * * *", AUTUMN, ""),
        ("busybox", "0 0 */2 * *", (*SPRING, "--from", "2027-03-14T04:00:00Z"), "05:00"),
        ("busybox", "30 1 */2 * *", AUTUMN, ""),
        ("hangfire", "30 1-3 * * *", AUTUMN, "05:30 06:30"),
        ("hangfire", "30 1 7 * 1", AUTUMN, ""),
        ("kubernetes", "30 1 * * 7", AUTUMN, ""),
        ("kubernetes", "0 1 */2 * 1", AUTUMN, "05:00 06:00"),
        ("celery", "0 * * * *", AUTUMN, "05:00"),
        ("quartz3", "30 2,3 * * *", SPRING, "07:30"),
    ],
)
def test_what_counts_and_how_a_line_is_read(starts, scheduler, schedule, night, expected):
    assert starts(scheduler, schedule, night) == expected


def test_default_span_marks_both_nights(crontimer):
    flags = ("--zone", "Europe/Berlin", "--from", "2027-01-01", "--as", "kubernetes,debian", "--as", "quartz3")
    text = crontimer("simulate", "30 2 * * *", *flags).stdout
    rows = {" ".join(line.split()[1:4]): line.split()[4:] for line in text.splitlines()}
    assert rows["2027-03-28 03:00:00 CEST"] == ["start", "lost", "start", "later"]
    assert rows["2027-03-28 03:30:00 CEST"] == ["-", "-", "-", "late"]
    assert rows["2027-10-31 02:30:00 CET"] == ["-", "doubled", "-", "-"]
    assert "1 lost, 1 doubled." in text


def test_count_is_of_that_schedulers_starts(crontimer):
    flags = ("--zone", "America/New_York", "--from", "2027-03-13", "-n", "2", "--as", "systemd")
    found = crontimer.json("simulate", "--file", "-", *flags, input="30 2 * * * a\n0 0 29 2 * b\n@reboot c\n")
    assert [(entry["utc"], entry["line"]) for entry in found] == [
        ("2027-03-13T07:30:00Z", 1),
        ("2027-03-15T06:30:00Z", 1),
    ]


def test_undocumented_is_said_beside_the_json(crontimer):
    assert "undocumented" in crontimer("simulate", "30 1 * * *", "--as", "github", *AUTUMN, "--json").stderr


def test_schedule_that_a_scheduler_always_loses(crontimer):
    flags = ("--zone", "America/New_York", "--as", "systemd", "-n", "1")
    assert crontimer.json("simulate", "30 2 8-14 3 */7", *flags) == []


def test_too_many_starts_are_refused_before_any_output(crontimer):
    result = crontimer("simulate", "* * * * *", "--zone=UTC", "--until=+1500d", "--json", status=2)
    assert "more than 2000000" in result.stderr and not result.stdout


def test_wrong_calls(crontimer):
    assert "cloud-scheduler" in crontimer("simulate", "@daily", "--as", "fcron", status=2).stderr
    crontimer("simulate", "@daily", "--until", "yesterday", status=2)
    crontimer("simulate", status=2)


@pytest.mark.parametrize(
    ("days", "starting", "unknown"),
    [
        ("L * *", {"systemd", "eventbridge", "quartz3", "quartz4", "hangfire"}, 4),
        ("LW * *", {"systemd", "quartz3", "quartz4", "hangfire"}, 5),
        ("1,L * *", {"systemd"}, 8),
        ("1-7 * +fri", {"systemd"}, 8),
    ],
)
def test_day_forms(crontimer, days, starting, unknown):
    [row] = crontimer.json("simulate", f"0 6 {days}", "--zone=UTC", "--as=all", "-n1", "--timeline")
    counts = {name: entry["starts"] for name, entry in row["schedulers"].items()}
    assert {name for name, count in counts.items() if count == 1} == starting
    assert {name for name, count in counts.items() if count == 0} == {"debian", "cronie", "kubernetes"}
    assert list(counts.values()).count(None) == unknown
