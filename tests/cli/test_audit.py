"""`crontimer audit` on trees of timers. The scenarios audit-* show that systemd then does what it says."""

import os
import subprocess

import pytest

from harness.manual import examples_for

LONDON = ("--zone", "Europe/London", "--from", "2027-01-01")
ETC, VENDOR = "etc/systemd/system", "usr/lib/systemd/system"
FIX = "50-crontimer-clock-changes.conf"


def write(tree, path, *lines):
    return tree.write(path, "".join(f"{line}\n" for line in ("[Timer]", *lines)))


def link(tree, path, target):
    (tree.path / path).parent.mkdir(parents=True, exist_ok=True)
    (tree.path / path).symlink_to(target)


def enable(tree, name, *lines):
    link(tree, f"{ETC}/timers.target.wants/{name}.timer", f"/{VENDOR}/{name}.timer")
    return write(tree, f"{VENDOR}/{name}.timer", *lines)


def faults(entry, year="2027"):
    """Each as its kind, with "?" unless it is certain, its first start in UTC, and the number of starts."""
    return [
        (fault["kind"] + "?" * (not fault["certain"]), fault["starts"][0]["utc"][5:16], len(fault["starts"]))
        for fault in entry["faults"]
        if fault["change"]["utc"].startswith(year)
    ]


def fix_lines(tree, name="t", file=FIX):
    lines = (tree.path / ETC / f"{name}.timer.d" / file).read_text().splitlines()
    return [line.removeprefix("OnCalendar=") for line in lines if line.startswith("OnCalendar=")]


def snapshot(tree):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in tree.path.rglob("*.conf")}


SPRING_LOSS = [("lost", "03-28T01:00", 1)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["OnCalendar=*-*-* 01:50"], SPRING_LOSS),
        (["OnCalendar=01:50", "Persistent=yes"], SPRING_LOSS),
        (["OnCalendar=0/1:0/15"], [("lost", "10-31T01:00", 4)]),
        (["OnCalendar=hourly"], [("lost", "10-31T01:00", 1)]),
        (["OnCalendar=1..5:0/20"], [("lost", "10-31T01:00", 3)]),
        (["OnCalendar=1:00,20,40"], SPRING_LOSS),
        (["OnCalendar=02:30 America/New_York"], [("lost", "03-14T07:00", 1)]),
        (["OnCalendar=01:50", "OnCalendar=02:50 Europe/Berlin"], SPRING_LOSS),
        (["OnCalendar=01:30", "RandomizedDelaySec=29m"], SPRING_LOSS),
        (["OnCalendar=01:30", "RandomizedDelaySec=30m"], [*SPRING_LOSS, ("doubled?", "10-31T01:30", 1)]),
        (["OnCalendar=Sun *-10-* 01:30", "AccuracySec=1h"], [("doubled?", "10-31T01:30", 1)]),
        (["OnCalendar=*-10-* 01:30", "OnUnitActiveSec=20m"], [("doubled?", "10-31T01:30", 1)]),
        (["OnCalendar=*-10-* 01:30", "OnCalendar=*:10 UTC"], [("doubled", "10-31T01:30", 1)]),
        (["OnCalendar=*:20,50", "RandomizedDelaySec=20m"], [("lost?", "10-31T01:20", 2)]),
        (["OnCalendar=daily", "RandomizedDelaySec=12h", "Persistent=yes"], []),
        (["OnCalendar=Mon..Sat 01:50", "OnCalendar=Mon..Fri *:0/5"], []),
        (["OnCalendar=01,02:00"], []),
        (["OnCalendar=*:0/15 UTC"], []),
        (["OnCalendar=01:50", "OnBootSec=", "OnUnitActiveSec=1h"], []),
        (["OnCalendar=2026-03-29 01:50"], []),
    ],
)
def test_forecast(crontimer, tree, lines, expected):
    enable(tree, "t", *lines)
    [entry] = crontimer.json("audit", "--root", tree, *LONDON, status=int(bool(expected)))
    assert faults(entry) == expected


def test_words(crontimer, tree):
    tree.set_zone("Europe/London")
    enable(tree, "backup", "OnCalendar=*-*-* 01:50")
    enable(tree, "poll", "OnCalendar=*:0/15")
    enable(tree, "quiet", "OnCalendar=daily")
    output = crontimer("audit", "--root", tree, "--from", "2027-01-01", status=1).stdout
    assert "It loses the start for 01:50: on 2028-03-26 the clocks go forward from 01:00 to 02:00." in output
    assert "It loses 4 starts, from 01:00 GMT to 01:45 GMT: on 2027-10-31 the clocks go back" in output
    assert "quiet" not in output and "3 timers in Europe/London" in output
    assert "no start is lost or doubled" in crontimer("audit", "--root", tree, "--zone", "Asia/Tokyo").stdout


def test_the_manuals_example(crontimer, tree):
    report, drop_in = examples_for("audit")
    enable(tree, "backup", "OnCalendar=*-*-* 01:50")
    assert crontimer("audit", "--root", tree, *LONDON, status=1).stdout.strip() == report.text.strip()
    assert drop_in.text in crontimer("audit", "--root", tree, *LONDON, "--fix", "--yes").stdout


def test_a_copied_localtime(crontimer, tree):
    with open("/usr/share/zoneinfo/Europe/London", "rb") as zone:
        tree.write("etc/localtime", zone.read())
    enable(tree, "t", "OnCalendar=01:50")
    assert faults(crontimer.json("audit", "--root", tree, "--from", "2027-01-01", status=1)[0]) == SPRING_LOSS


def test_timers_are_found_as_by_systemd(crontimer, generator, tree):
    for name in ("plain", "masked", "unwanted", "replaced", "a-b"):
        enable(tree, name, "OnCalendar=01:00")
    write(tree, f"{VENDOR}/disabled.timer", "OnCalendar=01:00")
    link(tree, f"{ETC}/masked.timer", "/dev/null")
    link(tree, f"{ETC}/timers.target.wants/gone.timer", f"/{VENDOR}/gone.timer")
    (tree.path / ETC / "timers.target.wants/unwanted.timer").unlink()
    link(tree, f"{ETC}/timers.target.wants/unwanted.timer", "/dev/null")
    link(tree, f"{VENDOR}/timers.target.wants/unwanted.timer", "../unwanted.timer")
    tree.write(f"{ETC}/replaced.timer", "\ufeff[Timer]\r\n# OnCalendar=3:00\r\n OnCalendar = Sun \\\r\n02:00\r\n")
    write(tree, f"{VENDOR}/a-.timer.d/1.conf", "OnCalendar=", "OnCalendar=03:00")
    write(tree, f"{VENDOR}/a-b.timer.d/2.conf", "OnCalendar=04:00")
    write(tree, f"{ETC}/a-b.timer.d/2.conf", "OnCalendar=05:00")
    write(tree, f"{ETC}/a-b.timer.d/3.conf.bak", "OnCalendar=06:00")
    link(tree, f"{ETC}/alias.timer", f"/{VENDOR}/plain.timer")
    write(tree, f"{ETC}/alias.timer.d/1.conf", "OnCalendar=07:00")
    write(tree, f"{VENDOR}/each@.timer", "OnCalendar=%i")
    write(tree, f"{VENDOR}/each@.timer.d/1.conf", "OnCalendar=%I")
    link(tree, f"{VENDOR}/some.service.wants/each@daily.timer", "../each@.timer")
    write(tree, "opt/linked.timer", "OnCalendar=08:00")
    link(tree, f"{ETC}/linked.timer", "/opt/linked.timer")
    link(tree, f"{ETC}/multi-user.target.wants/linked.timer", "/opt/linked.timer")
    tree.write("etc/cron.d/t", "# name: t\n50 1 * * * root work\n")
    (tree.path / "run/systemd/generator").mkdir(parents=True)
    generator("--root", tree, tree.path / "run/systemd/generator")
    link(tree, f"{ETC}/timers.target.wants/cron-t-t.timer", "/run/systemd/generator/cron-t-t.timer")

    found = {entry["timer"]: entry["calendars"] for entry in crontimer.json("audit", "--root", tree, "--zone", "UTC")}
    assert found == {
        "a-b.timer": ["03:00", "05:00"],
        "each@daily.timer": ["daily", "daily"],
        "linked.timer": ["08:00"],
        "plain.timer": ["01:00", "07:00"],
        "replaced.timer": ["Sun  02:00"],
    }
    named = crontimer.json("audit", "--root", tree, "--zone", "UTC", "disabled", "alias.timer", "plain")
    assert [entry["timer"] for entry in named] == ["disabled.timer", "plain.timer"]
    for name, cause in {"masked": "masked", "gone": "no timer", "cron-t-t": "own", "../x": "not the name"}.items():
        assert cause in crontimer("audit", "--root", tree, name, status=2).stderr


def test_a_users_timers(crontimer, tree):
    own = "home/alice/.config/systemd/user"
    write(tree, f"{own}/t.timer", "OnCalendar=01:50")
    link(tree, f"{own}/timers.target.wants/t.timer", "../t.timer")
    enable(tree, "system", "OnCalendar=01:50")
    env = {"PATH": os.environ["PATH"], "HOME": "/home/alice"}
    crontimer("audit", "--user", "--root", tree, *LONDON, "--fix", "--yes", env=env)
    assert list(snapshot(tree)) == [tree.path / own / "t.timer.d" / FIX]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("25:00", "not valid"),
        ("--help", "not valid"),
        ("\x1b[2J", "not valid"),
        ("%H", "specifier"),
        ("01:50 BST", "abbreviation"),
        ("01:50:00.5", "fractions"),
    ],
)
def test_what_cannot_be_judged_is_not_called_clean(crontimer, tree, value, cause):
    enable(tree, "t", f"OnCalendar={value}")
    enable(tree, "u", "OnCalendar=01:50")
    output = crontimer("audit", "--root", tree, *LONDON, "--fix", "--yes", status=1).stdout
    assert cause in output and "\x1b" not in output
    assert list(snapshot(tree)) == [tree.path / ETC / "u.timer.d" / FIX]


def test_without_systemd_analyze(crontimer, tree):
    enable(tree, "t", "OnCalendar=daily")
    assert "Cannot ask systemd-analyze" in crontimer("audit", "--root", tree, env={"PATH": "/none"}, status=1).stderr


@pytest.mark.parametrize(
    ("calendar", "now", "expected"),
    [
        ("01:50", "2027-01-01", ["Sun 2027..2199-03-25..31 01:00:00 UTC"]),
        ("01:50", "2027-03-28T01:00:00Z", ["Sun 2028..2199-03-25..31 01:00:00 UTC"]),
        ("*-*-28 01:50", "2027-01-01", [f"{year}-03-28 01:00:00 UTC" for year in (2027, 2032, 2038)]),
        ("2027..2040-*-* 01:50", "2027-01-01", None),
        ("*:0/30:5", "2027-01-01", [f"Sun 2027..2199-10-25..31 0{hour}:00,30:05 UTC" for hour in (0, 1)]),
        (
            "*:0/30",
            "2027-10-31T01:10:00Z",
            ["2027-10-31 01:30:00 UTC", *(f"Sun 2028..2199-10-25..31 0{hour}:00,30:00 UTC" for hour in (0, 1))],
        ),
    ],
)
def test_a_fix_names_only_starts_that_are_ahead_and_asked_for(crontimer, tree, calendar, now, expected):
    enable(tree, "t", f"OnCalendar={calendar}")
    arguments = ("audit", "--root", tree, "--zone", "Europe/London", "--from", now)
    crontimer(*arguments, "--fix", "--yes")
    if expected:
        assert fix_lines(tree) == expected
    else:
        assert [line[:4] for line in fix_lines(tree)] == [str(year) for year in range(2027, 2039)]
    assert crontimer.json(*arguments)[0]["fix"] == "fits"


@pytest.mark.parametrize(
    "zone", ["America/Santiago", "Australia/Lord_Howe", "Europe/Dublin", "Africa/Casablanca", "Antarctica/Troll"]
)
def test_odd_zones_are_mended_whole(crontimer, tree, zone):
    for i, calendar in enumerate(["daily", "00,01,02,06:20", "*:0/20", "0..2,23:0/30"]):
        enable(tree, f"t{i}", f"OnCalendar={calendar}")
    arguments = ("audit", "--root", tree, "--zone", zone, "--from", "2027-01-01")
    crontimer(*arguments, status=1)
    crontimer(*arguments, "--fix", "--yes")
    crontimer(*arguments)


def test_no_fix_doubles_another_line(crontimer, tree):
    enable(tree, "t", "OnCalendar=*:0/15", "OnCalendar=01:20")
    assert "cannot mend" in crontimer("audit", "--root", tree, *LONDON, "--fix", "--yes", status=1).stdout
    assert not snapshot(tree)


def test_life_of_a_fix(crontimer, tree):
    def audit(*flags, status=0):
        return crontimer("audit", "--root", tree, *LONDON, *flags, status=status, stdin=subprocess.DEVNULL).stdout

    unit = enable(tree, "t", "OnCalendar=01:50")
    assert "Nothing was changed" in audit("--fix", status=1) and not snapshot(tree)
    audit("--fix", "--yes")
    written = snapshot(tree)
    audit("--fix", "--yes", "--from", "2031-06-01")
    assert snapshot(tree) == written

    assert "no longer fits" in audit("--zone", "Europe/Berlin", status=1)
    unit.write_text("[Timer]\nOnCalendar=01:50\nOnCalendar=*:0/30\n")
    audit(status=1)
    unit.write_text("[Timer]\nOnCalendar=*:0/30\n")
    assert "no longer fits" in audit(status=1)
    audit("--fix", "--yes")
    assert len(fix_lines(tree)) == 2

    # An override drops the fix's lines with the rest, so the new fix must come after it.
    override = write(tree, f"{ETC}/t.timer.d/override.conf", "OnCalendar=", "OnCalendar=01:10")
    assert "no longer fits" in audit(status=1)
    audit("--fix", "--yes")
    assert {path.name for path in snapshot(tree)} == {"override.conf", "zz-crontimer-clock-changes.conf"}
    audit()

    override.write_text("[Timer]\nOnCalendar=\nOnCalendar=05:00\n")
    assert "To remove" in audit("--fix", "--yes")
    assert list(snapshot(tree)) == [override]


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 1)])
def test_it_asks_on_a_terminal(crontimer, tree, answer, status):
    enable(tree, "t", "OnCalendar=01:50")
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    assert "Go ahead?" in crontimer("audit", "--root", tree, *LONDON, "--fix", stdin=terminal, status=status).stdout
    os.close(keyboard)
    os.close(terminal)
    assert len(snapshot(tree)) == 1 - status


def test_this_host_gets_no_fix_for_another_zone(crontimer):
    assert "need --root" in crontimer("audit", "--fix", "--zone", "Europe/London", status=2).stderr
