"""crontimer export. tests/vm/scenarios/export-standalone.py runs the pairs."""

import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")


@pytest.fixture
def export(crontimer, tmp_path):
    def run(text, *flags, mode=0o644, status=0):
        file = tmp_path / "jobs"
        file.write_bytes(text.encode(errors="surrogateescape") + b"\n")
        file.chmod(mode)
        pairs = crontimer.json("export", file, "-o", tmp_path / "a/out", "--from", "2027-01-01", *flags, status=status)
        for pair in pairs:
            pair["files"] = [tmp_path / "a/out" / pair[kind] for kind in ("service", "timer")]
            pair["text"] = "".join(file.read_text() for file in pair["files"])
        return pairs

    return run


def verify(files, *flags):
    result = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", *flags, *files], capture_output=True, text=True, check=False
    )
    names = {file.name for file in files}
    return [line for line in (result.stdout + result.stderr).splitlines() if any(name in line for name in names)]


def elapses(calendars, zone, after, until):
    """As a timer does: the earliest of all lines, asked anew after each."""
    while True:
        command = ["systemd-analyze", "calendar", f"--base-time=@{int(after.timestamp())}", *calendars]
        output = subprocess.check_output(command, text=True, env={"TZ": zone, "PATH": "/usr/bin:/bin"})
        found = re.findall(r"(?:Next elapse|\(in UTC\)): \w+ (\S+ \S+) UTC", output)
        following = min(datetime.fromisoformat(text).replace(tzinfo=UTC) for text in found)
        if following > until:
            return
        assert following > after
        yield (after := following).strftime("%Y-%m-%dT%H:%M:%SZ")


def clock_changes(zone, year):
    hours = [datetime(year, 1, 1, tzinfo=UTC) + timedelta(hours=n) for n in range(365 * 24)]
    offsets = [hour.astimezone(ZoneInfo(zone)).utcoffset() for hour in hours]
    return [hour for hour, before, after in zip(hours[1:], offsets, offsets[1:], strict=False) if before != after]


@needs_systemd
@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Dublin", "Australia/Sydney", "Australia/Lord_Howe"])
@pytest.mark.parametrize("schedule", ["15 0-4 * * *", "*/30 1-2 * * *", "45 * * * *", "45 * * * 0,6"])
def test_timer_elapses_once_for_each_start(crontimer, export, zone, schedule):
    [pair] = export(f"{schedule} job", "--zone", zone)
    calendars = re.findall(r"^OnCalendar=(.*)", pair["text"], re.M)
    assert "OnUnitActiveSec" not in pair["text"]

    def wall(times):
        """A job that starts once may do so in either pass."""
        local = [datetime.fromisoformat(time).astimezone(ZoneInfo(zone)) for time in times]
        return [f"{time:%F %R}" for time in local] if schedule.startswith("15") else times

    for change in clock_changes(zone, 2030):
        after, until = change - timedelta(hours=3), change + timedelta(hours=3)
        due = crontimer.json("next", schedule, "--zone", zone, "--from", after.isoformat(), "-n", "20")
        expected = [start["utc"] for start in due if datetime.fromisoformat(start["utc"]) <= until]
        assert wall(list(elapses(calendars, zone, after, until))) == wall(expected)


def test_yearly_change_needs_no_dates(export):
    daily, dated = export("30 2 * * * a\n30 2 14 3 * b", "--zone", "America/New_York")
    assert "OnCalendar=Sun *-03-08..14 07:00:00 UTC\n" in daily["text"]
    assert "OnCalendar=2027-03-14 07:00:00 UTC\n" in dated["text"]
    assert [any("end with 2038" in loss for loss in pair["losses"]) for pair in (daily, dated)] == [False, True]


@needs_systemd
def test_odd_text_stays_text(export):
    lines = [
        'A=%n $B \\ "x" \\',
        "odd.name=caf\udce9",
        "HOME=/srv/100% sure",
        "0 4 * * * root echo \\%n $A 'b' \"c\" \x1b ; \\",
        "@every 7m root job% a %%[Unit] \\",
        "@5 root job",
        "@reboot root job",
    ]
    pairs = export("\n".join(lines), "--format", "system")
    assert len(pairs) == 4 and not any("crontimer" in pair["text"].split("[Unit]", 1)[1] for pair in pairs)
    assert verify([file for pair in pairs for file in pair["files"]]) == []


def test_options_are_kept_or_listed(export):
    options = "MAILTO=\nCRON_OVERLAP=wait\nCRON_TIMEOUT=5m\nCRON_SUCCESS=24\nPERSISTENT=yes\nCRON_RETRIES=2\n"
    plain, set_up = export(f"0 4 * * * a\n{options}0 4 * * * b")
    assert all(line in set_up["text"] for line in ("TimeoutStartSec=5min", "SuccessExitStatus=24", "Persistent=yes"))
    for word, listed in (("No mail", [True, False]), ("CRON_OVERLAP", [True, False]), ("CRON_RETRIES", [False, True])):
        assert [any(word in loss for loss in pair["losses"]) for pair in (plain, set_up)] == listed


@pytest.mark.parametrize(
    ("text", "loss"),
    [
        ("CRON_DEADLINE=1m\n@daily a", "CRON_DEADLINE"),
        ("CRON_PING=https://example.org/a\n@daily a", "CRON_PING"),
        ("@daily a $CRONTIMER_RUN_ID", "CRONTIMER_"),
        ("HOME=relative\n@daily a", "HOME cannot be"),
    ],
)
def test_loss_is_listed(export, text, loss):
    assert any(loss in sentence for sentence in export(text)[0]["losses"])


def test_keys_to_services_are_left_out(export):
    keys = "CRON_NOTIFY=ntfy+https://example.org/hidden\nCRON_PING=https://example.org/hidden\nCRONRADAR_API_KEY=hidden"
    with_keys, plain = export(f"{keys}\n@daily a\nCRON_NOTIFY=1\n@daily b")
    assert "hidden" not in with_keys["text"] and "CRON_NOTIFY=1" in plain["text"]
    assert [any("CRON_NOTIFY" in loss for loss in pair["losses"]) for pair in (with_keys, plain)] == [True, False]


@needs_systemd
def test_stamp_counts_the_days_of_an_odd_period(export, tmp_path):
    [pair] = export("3 5 third job", "--format", "anacron")
    assert verify(pair["files"]) == []
    script = re.search(r"^ExecCondition=/bin/sh -c '(.*)'$", pair["text"], re.M)[1]
    script = script.replace("%S", str(tmp_path)).replace("%N", "third").replace("$$", "$")

    def is_due(days_ago):
        subprocess.run(["touch", "-d", f"{days_ago} days ago 12:00", tmp_path / "third.stamp"], check=True)
        return subprocess.run(["sh", "-c", script], check=False).returncode == 0

    assert [is_due(days) for days in range(5)] == [False, False, False, True, True]


def test_only_a_calendar_is_persistent(export):
    pairs = export("PERSISTENT=yes\n@reboot a\n@300 b\n@every 7m c\n@every 30m d\n@daily e")
    assert ["Persistent=yes" in pair["text"] for pair in pairs] == [False, False, False, True, True]


@needs_systemd
def test_a_boot_job_does_not_hold_up_the_boot(export):
    [pair] = export("CRON_TIMEOUT=1h\n@reboot daemon")
    assert "\nType=exec\n" in pair["text"] and "\nRuntimeMaxSec=1h\n" in pair["text"]
    assert verify(pair["files"]) == []


def test_locale_is_unset_only_where_cron_gives_none(export, tree):
    assert "LANG=C.UTF-8" in export("0 4 * * * a", "--root", tree, "--dialect", "debian")[0]["text"]
    assert "LANG" not in export("0 4 * * * b", "--root", tree, "--dialect", "cronie")[0]["text"]
    tree.write("/etc/default/locale", "LANG=C.UTF-8\n")
    assert "LANG" not in export("0 4 * * * c", "--root", tree, "--dialect", "debian")[0]["text"]


def test_user_is_kept(export):
    assert "\nUser=alice\n" in export("0 4 * * * a", "--owner", "alice")[0]["text"]
    assert "User=" not in export("0 4 * * * b", "--user")[0]["text"]
    assert "\nConditionUser=bob\n" in export("0 4 * * * bob c", "--user", "--format", "system")[0]["text"]
    assert "User=" not in export("1 5 mine d", "--user", "--format", "anacron")[0]["text"]
    assert export("0 4 * * * 0 e", "--format", "system", status=1) == []


def test_private_crontab_gives_a_private_service(export):
    [pair] = export("TOKEN=secret\n0 4 * * * job secret", mode=0o600)
    service, timer = pair["files"]
    assert service.stat().st_mode & 0o077 == 0 and "secret" not in timer.read_text()
    assert any("systemctl show" in loss for loss in pair["losses"])


def test_bad_line_costs_only_itself(export):
    pairs = export("0 25 * * * root a\n0 4 * * * root b\n0 4 * * * we\\ird c", "--format", "system", status=1)
    assert [pair["line"] for pair in pairs] == [2]


def test_nothing_is_overwritten_unasked(crontimer, tmp_path):
    file, out, outside = tmp_path / "jobs", tmp_path / "out", tmp_path / "outside"
    file.write_text("# name: a\n0 4 * * * a\n# name: b\n0 4 * * * b\n")
    for _ in range(2):
        crontimer("export", file, "-o", out)

    (out / "jobs-a.service").unlink()
    (out / "jobs-b.timer").write_text("mine")
    (out / "jobs-b.service").unlink()
    (out / "jobs-b.service").symlink_to(outside)
    assert "--force" in crontimer("export", file, "-o", out, status=1).stderr
    assert (out / "jobs-b.timer").read_text() == "mine" and not (out / "jobs-a.service").exists()

    crontimer("export", file, "-o", out, "--force")
    assert "[Timer]" in (out / "jobs-b.timer").read_text() and not outside.exists()
    crontimer("export", file, status=2)


@needs_systemd
def test_corpus_passes_verify(crontimer, shared, tmp_path):
    for kind in ("system", "user", "anacron"):
        files = (shared / "corpus" / kind).iterdir()
        flags = ("--format", kind, "-o", tmp_path, "--zone", "America/New_York")
        crontimer("export", *files, *flags, status=int(kind == "system"))
    units = list(tmp_path.iterdir())
    assert len(units) > 700
    # One crontab names a shell that only its own machine has.
    assert [line for line in verify(units) if "/usr/local/bin/bash" not in line] == []
