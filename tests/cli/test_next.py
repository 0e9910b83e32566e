"""`crontimer next`, and what all commands share: flags, times, files and their formats."""

import json
import subprocess

import pytest
from conftest import CHECKOUT

from harness.manual import examples_for


def starts(crontimer, *arguments, **options):
    return [start["utc"] for start in crontimer.json("next", *arguments, **options)]


def test_table_of_right_answers(crontimer):
    table = (CHECKOUT / "tests/data/cases.tsv").read_text()
    rows = [line.split("\t") for line in table.splitlines() if line[0] != "#"]
    assert len(rows) >= 30
    for name, zone, after, crontab, expected in rows:
        text = crontab.replace("\\n", "\n").replace("\\t", "\t")
        for dialect in ("debian", "cronie"):
            call = ("--file", "-", "--format", "user", "--dialect", dialect, "--zone", zone, "--from", after)
            if expected == "error":
                assert starts(crontimer, *call, input=text, status=1) == [], name
            else:
                assert starts(crontimer, *call, "-n", len(expected.split()), input=text) == expected.split(), name


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("2027-11-07T05:30:00Z", "2027-11-07T05:31:00Z"),
        ("2027-11-07T05:30:00.250Z", "2027-11-07T05:31:00Z"),
        ("2027-11-07T07:30:00+02:00", "2027-11-07T05:31:00Z"),
        ("2027-11-07 05:30 UTC", "2027-11-07T05:31:00Z"),
        ("2027-11-07 01:30", "2027-11-07T05:31:00Z"),
        ("Sun 2027-11-07 01:30:00 EDT", "2027-11-07T05:31:00Z"),
        ("Sun 2027-11-07 01:30:00 EST", "2027-11-07T06:31:00Z"),
        ("2027-03-14 02:30", "2027-03-14T07:01:00Z"),
        ("2027-11-07", "2027-11-07T04:01:00Z"),
        ("@60", "1970-01-01T00:02:00Z"),
    ],
)
def test_forms_of_a_time(crontimer, after, expected):
    assert starts(crontimer, "* * * * *", "--zone", "America/New_York", "--from", after, "-n1") == [expected]


def test_a_time_of_day_is_todays(crontimer):
    [midnight], [noon] = (starts(crontimer, "* * * * *", "--zone=UTC", "-n1", "--from", t) for t in ("today", "12:00"))
    assert noon == midnight.replace("T00", "T12")


def test_output_that_cannot_be_written_is_a_failure(crontimer):
    with open("/dev/full", "w") as full:
        result = subprocess.run([crontimer.path, "next", "@daily"], stdout=full, stderr=subprocess.PIPE, check=False)
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_relative_times_are_in_order(crontimer):
    words = ["-3d", "yesterday", "now", "+2d"]
    found = [starts(crontimer, "* * * * *", f"--from={word}", "-n1")[0] for word in words]
    assert found == sorted(set(found))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["next"], "either a schedule or --file"),
        (["next", "0", "1", "*", "*", "*"], "put quotes around"),
        (["next", "@daily", "--from", "2027-02-30"], "--from takes a time"),
        (["next", "@daily", "--zone", "Mars/Olympus"], "Unknown time zone"),
        (["next", "@daily", "-n", "0"], "-n takes a number"),
        (["next", "@daily", "-n"], "needs a value"),
        (["next", "@daily", "--dialect", "bsd"], "debian or cronie"),
        (["next", "@daily", "--root", "/nonexistent"], "not a directory"),
        (["next", "--file", "-", "--format", "yaml"], "--format takes"),
        (["next", "--colour"], "takes no option --colour"),
        (["next", "@daily", "--from", "27-03-14"], "--from takes a time"),
        (["next", "@daily", "--from", "25:00"], "--from takes a time"),
        (["nxet"], "no command"),
        (["--root", "/", "nxet"], 'no command "nxet"'),
        (["--json"], "None of that is a command"),
        ([], "Usage:"),
    ],
)
def test_a_wrong_call_exits_2(crontimer, arguments, message):
    assert message in crontimer(*arguments, status=2, input="").stderr


def test_a_bad_schedule_shows_a_caret(crontimer):
    assert crontimer("next", "0 25 * * *", status=1).stderr.splitlines()[:3] == [
        "schedule:1:3: error: hour 25 is outside 0-23",
        "    0 25 * * *",
        "      ^~",
    ]


def test_an_expression_may_name_its_zone(crontimer):
    call = ("CRON_TZ=Asia/Tokyo 0 9 * * * ignored command", "--from", "2027-01-01T01:00:00Z", "-n1")
    assert starts(crontimer, *call) == ["2027-01-02T00:00:00Z"]


def test_the_hosts_zone_comes_from_the_root_and_not_from_tz(crontimer, tree):
    tree.set_zone("Asia/Kathmandu")
    result = crontimer("--root", tree, "next", "@daily", "--from", "@0", "-n1", env={"TZ": "Europe/Paris"})
    assert result.stdout == "Fri 1970-01-02 00:00:00 +0530  1970-01-01T18:30:00Z\n"


def test_an_installed_file_inherits_from_the_system_crontab(crontimer, tree):
    tree.write("/etc/crontab", "CRON_INHERIT_VARIABLES=CRON_TZ\nCRON_TZ=Asia/Tokyo\n")
    for name, zone in (("/etc/cron.d/a", "Asia/Tokyo"), ("/home/a", "UTC")):
        file = tree.write(name, "@daily root job\n")
        assert crontimer.json("next", "-f", file, "--root", tree)[0]["zone"] == zone


def test_a_files_starts_are_merged_in_order(crontimer):
    found = crontimer.json("next", "-f", "-", "--from", "@0", "--zone", "UTC", input="3,9 * * * * a\n*/4 * * * * b\n")
    assert [(start["utc"][14:16], start["command"]) for start in found] == [
        ("03", "a"),
        ("04", "b"),
        ("08", "b"),
        ("09", "a"),
        ("12", "b"),
    ]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("0 1 * * * root backup\n", "backup"),
        ("0 1 * * * someone /opt/backup\n", "/opt/backup"),
        ("0 1 * * * find /tmp -delete\n", "find /tmp -delete"),
        ("@daily backup --all\n", "backup --all"),
        ("7 10 weekly.job backup\n", "backup"),
    ],
)
def test_the_format_follows_from_the_content(crontimer, text, command):
    assert crontimer.json("next", "-f", "-", input=text)[0]["command"] == command


def test_the_corpus_formats_are_recognised(crontimer, shared):
    for file in sorted((shared / "corpus").glob("*/*")):
        if file.name == "fedora-missing-user":
            continue  # without its user column, it is a fine user crontab
        call = ("next", "-f", file, "--each", "--from", "2027-01-01")
        told = crontimer(*call, "--format", file.parent.name, status=None)
        assert crontimer(*call, status=None).stdout == told.stdout, file


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "xx_XX.ISO-8859-1"])
def test_a_table_is_the_same_in_every_locale(crontimer, locale):
    result = crontimer("next", "-f", "-", "-n1", input="@daily echo café 日本\n", env={"LC_ALL": locale}, timeout=10)
    assert result.stdout.endswith("  echo café 日本\n")


def test_commands_stay_text(crontimer):
    line = "@daily echo \x1b[2J\x07 caf\udce9\n"
    assert "echo \\x1b[2J\\x07 caf\\xe9" in crontimer("next", "-f", "-", input=line).stdout
    assert "\x1b" not in crontimer("check", "-", input="\x1b[2J" + line, status=1).stdout


def test_last_days_and_nearest_weekdays(crontimer, shared):
    rows = [line.split("\t") for line in (shared / "cron/last-days.tsv").read_text().splitlines() if line[0] != "#"]
    assert len(rows) > 100
    for schedule, zone, after, expected in rows:
        assert crontimer.json("next", schedule, "--zone", zone, "--from", after)[0]["utc"] == expected, schedule


def test_holidays_are_left_out(crontimer, tree):
    def days(after):
        result = crontimer("next", "--root", tree, "-f", file, "--from", after, "-n2", "--json")
        return [start["utc"][:10] for start in json.loads(result.stdout)], result.stderr

    file = tree.write("/etc/cron.d/t", "CRON_EXCEPT=/etc/holidays\n0 9 * * mon-fri root work\n")
    found, said = days("2027-03-25")
    assert found == ["2027-03-25", "2027-03-26"] and "/etc/holidays cannot be read" in said

    tree.write("/etc/holidays", examples_for("holidays")[0].text)
    assert days("2027-03-25") == (["2027-03-25", "2027-03-29"], "")
    assert days("2027-07-30") == (["2027-07-30", "2027-08-16"], "")
    assert days("2028-12-22") == (["2028-12-22", "2028-12-26"], "")

    tree.write("/etc/holidays", "Jan 1..Dec 31\n")
    assert "leaves no start" in crontimer("next", "--root", tree, "-f", file).stderr
