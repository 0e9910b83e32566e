"""crontimer explain."""

import re

import pytest

NEW_YORK = ("--zone", "America/New_York", "--from", "2027-01-01")
UNTOUCHED = "no start is affected"


@pytest.mark.parametrize(
    ("schedule", "kind", "timer", "spring", "autumn"),
    [
        ("30 2 * * *", "fixed", "OnCalendar=2027-03-14 07:00:00 UTC", "starts once at 03:00", UNTOUCHED),
        ("30 1 * * *", "fixed", "OnCalendar=*-*-* 01:30:00", UNTOUCHED, "first pass only"),
        ("30 1,2 * * 1-5", "fixed", "OnCalendar=Mon..Fri *-*-* 01,02:30:00", UNTOUCHED, UNTOUCHED),
        ("*/30 1 * * *", "window", "OnCalendar=2027-11-07 06:00,30:00 UTC", UNTOUCHED, "both passes"),
        ("*/15 * * * *", "interval", "OnUnitActiveSec=15min", "no start made up", "4 times from 01:00 to 01:45"),
        ("@every 1h", "every", "OnUnitActiveSec=1h", "not go by the wall clock", "not go by the wall clock"),
        ("@300", "after-run", "OnUnitInactiveSec=5min", "not go by the wall clock", "not go by the wall clock"),
    ],
)
def test_class_timer_and_clock_changes(crontimer, schedule, kind, timer, spring, autumn):
    answer = crontimer.json("explain", schedule, *NEW_YORK)
    first, second = answer["clock_changes"]
    assert (answer["class"], first["utc"], second["utc"]) == (kind, "2027-03-14T07:00:00Z", "2027-11-07T06:00:00Z")
    assert timer in answer["timer"]
    assert spring in first["effect"] and autumn in second["effect"]

    text = crontimer("explain", schedule, *NEW_YORK).stdout
    assert all(part in text for part in (answer["words"], timer, answer["timer_reason"], spring, autumn))


def test_boot_has_no_timer_and_utc_no_changes(crontimer):
    answer = crontimer.json("explain", "@reboot", "--zone", "UTC")
    assert (answer["timer"], answer["next"], answer["clock_changes"]) == ([], [], [])


@pytest.mark.parametrize("name", ["cron-jobs-backup", "cron-jobs-backup.timer", "backup", "jobs:2"])
def test_job_of_the_host(crontimer, tree, name):
    tree.write("/etc/cron.d/jobs", "# name: backup\n30 2 * * * root tool\n0 4 * * * root other\n")
    answer = crontimer.json("explain", name, "--root", tree)
    assert (answer["job"], answer["words"]) == ("cron-jobs-backup", "at 02:30 every day")


def test_every_job_of_a_file(crontimer):
    text = crontimer("explain", "-f", "-", input="*/7 1~5 * * * a\n@every 97m b\nRANDOM_DELAY=600\n@daily c\n").stdout
    first, second, third = text.split("\n\n")
    assert "Random:" in first and "[uneven-step]" in first
    assert re.search(r"\.\.\. and \d+ more\n", second) and "Delay:" in third


def test_a_part_that_fits_many_jobs(crontimer):
    error = crontimer("explain", "-f", "-", "work", input="@daily work\n" * 12, status=2).stderr
    assert "fits 12 jobs" in error and error.count("(stdin:") == 10


def test_mistakes(crontimer, tree):
    assert "outside 0-23" in crontimer("explain", "0 25 * * *", status=1).stderr
    assert "is missing" in crontimer("explain", "30 2", status=1).stderr
    assert "No job fits" in crontimer("explain", "nothing", "--root", tree, status=2).stderr
    crontimer("explain", status=2)


@pytest.mark.parametrize("command", ["explain", "simulate"])
def test_commands_stay_text_on_a_terminal(crontimer, command):
    output = crontimer(command, "--file", "-", input="0 4 * * * job \x1b[2J%\x1b[2J\n").stdout
    assert "\x1b" not in output and "\\x1b[2J" in output


def test_corpus(crontimer, shared):
    for file in shared.glob("corpus/*/*"):
        flags = ("--file", file, "--format", file.parent.name, *NEW_YORK)
        status = int(file.name == "fedora-missing-user")
        answers = crontimer.json("explain", *flags, status=status)
        assert status or (answers and all(answer["words"] for answer in answers))
        crontimer("simulate", "--as", "all", *flags, status=status)
