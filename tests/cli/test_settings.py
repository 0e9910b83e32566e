"""What check, status, explain and export make of settings and drop-ins."""

import pytest

UNITS = "/etc/systemd/system"
SERVICE = f"{UNITS}/cron-site-backup.service.d/a.conf"
TIMER = f"{UNITS}/cron-site-backup.timer.d/a.conf"


@pytest.fixture
def site(tree):
    tree.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\n")
    tree.write("/etc/cron.d/site", "# name: backup\n# crontimer: MemoryMax=1G\n0 4 * * * root :\n0 5 * * * root : b\n")
    return tree


def found(crontimer, site):
    return crontimer.json("check", "--root", site, status=None)


ERRORS = [
    (SERVICE, "[Service]\nExecStart=/bin/secret", "comes from the job's line"),
    (SERVICE, "[Service]\nRestart=always", "never end"),
    (SERVICE, "[Service]\nType=forking", "no daemon"),
    (SERVICE, "\nMemoryMax=1G", "below [Service]"),
    (SERVICE, "[Service]\nAfter=secret.service", "below [Unit]"),
    (SERVICE, "[Service]\nPrivateTmp secret", "KEY=VALUE"),
    (f"{UNITS}/cron-.service.d/a.conf", "[Service]\nPAMName=secret", "PAM session"),
    (f"{UNITS}/service.d/a.conf", "[Service]\nRestart=always", "cron-.service"),
    (TIMER, "[Timer]\nRandomizedDelaySec=20m", "RANDOM_DELAY="),
    (TIMER, "[Timer]\nAccuracySec=1h", "RANDOM_DELAY="),
    (TIMER, "[Timer]\nPersistent=true", "PERSISTENT=yes"),
    (TIMER, "[Timer]\nOnBootSec=5min", "@reboot"),
    (TIMER, "[Timer]\nOnCalendar=hourly", "schedule in the crontab"),
    (TIMER, "[Service]\nProtectSystem=strict", "job's service"),
    (f"{UNITS}/timer.d/a.conf", "[Timer]\nRandomizedDelaySec=1h", "RANDOM_DELAY="),
]


@pytest.mark.parametrize(("path", "text", "words"), ERRORS)
def test_check_and_status_name_a_drop_in_that_cannot_work_once(crontimer, site, path, text, words):
    site.write(path, text)
    [error] = found(crontimer, site)
    assert (error["severity"], error["file"], error["line"]) == ("error", path, 2)
    assert words in error["cause"] + error["fix"]
    assert "secret" not in str(error)

    [problem] = crontimer.json("status", "--root", site, status=1)["problems"]
    assert (problem["kind"], problem["job"], problem["advice"]) == ("drop-in", "cron-site-backup", error["fix"])
    assert f"{path}:2" in problem["message"]


HINTS = [
    (SERVICE, "[Service]\nMemoryMax=1Gb", "doubtful-setting"),
    (SERVICE, "[Service]\nMemroyMax=1G", "doubtful-setting"),
    (SERVICE, "[Service]\nMemoryLimit=1G", "doubtful-setting"),
    (SERVICE, "[Service]\nSyslogIdentifier=backup", "doubtful-setting"),
    (f"{UNITS}/cron-site-backup.service.d/override", "[Service]\nNice=1", "stray-drop-in"),
    (f"{UNITS}/cron-site-bakup.service.d/a.conf", "[Service]\nNice=1", "stray-drop-in"),
    (f"{UNITS}/cron-site-backup.d/a.conf", "[Service]\nNice=1", "stray-drop-in"),
    (f"{UNITS}.control/cron-sight-.service.d/a.conf", "[Service]\nNice=1", "stray-drop-in"),
]


@pytest.mark.parametrize(("path", "text", "hint"), HINTS)
def test_check_hints_at_a_drop_in_without_effect(crontimer, site, path, text, hint):
    site.write(path, text)
    [entry] = found(crontimer, site)
    assert entry["id"] == hint
    assert path.startswith(entry["file"])
    assert crontimer.json("check", "--root", site, "--ignore", hint) == []


def test_sound_drop_ins_raise_nothing(crontimer, site):
    site.write(SERVICE, "[Service]\nRestart=always\nMemoryMax=\nSyslogLevel=info\nStandardOutput=journal\nX-Team=a\n")
    site.write(f"{UNITS}/cron-site-.service.d/b.conf", "[Service]\nRestart=no\nStartLimitBurst=3\n")
    site.write(f"{UNITS}.control/cron-site-backup.service.d/50-CPUQuota.conf", "[Service]\nCPUQuota=50.00%\n")
    site.write(TIMER, "[Unit]\nDescription=a\n[Timer]\nWakeSystem=yes\nAccuracySec=1s\nPersistent=no\n")
    site.write(f"{UNITS}/service.d/a.conf", "[Service]\nSomethingNew=yes\n")
    site.write(f"{UNITS}/cron-apt.service.d/a.conf", "[Service]\nNice=1\n")
    site.write("/usr/lib/systemd/system/cron-apt.service", "[Service]\nExecStart=/bin/true\n")
    assert found(crontimer, site) == []


def test_a_full_copy_of_a_unit_is_an_error_and_a_mask_is_not(crontimer, site):
    unit = site.write(f"{UNITS}/cron-site-backup.service", "[Service]\nExecStart=/bin/true\n")
    assert "--full" in found(crontimer, site)[0]["fix"]
    unit.write_text("")
    assert found(crontimer, site) == []


def test_a_named_file_is_as_private_as_its_mode(crontimer, site):
    text = "# crontimer: Environment=A=1\n0 4 * * * root :\n"
    crontimer("check", site.write("/etc/cron.d/open", text), "--root", site)
    closed = site.write("/etc/cron.d/closed", text, 0o600)
    assert "private crontab" in crontimer("check", closed, "--root", site, status=1).stdout


def test_explain_says_where_each_setting_comes_from(crontimer, site):
    site.write(SERVICE, "[Service]\nMemoryMax=2G\x1b\n")
    site.write(f"{UNITS}/service.d/a.conf", "[Service]\nNice=1\n")
    output = crontimer("explain", "backup", "--root", site).stdout
    assert f"Settings: MemoryMax=1G (the crontab)\n{' ' * 15}MemoryMax=2G\\x1b ({SERVICE}:2)\n     Schedule" in output
    first, _ = crontimer.json("explain", "backup", "--root", site)["settings"]
    assert first == {"section": "Service", "key": "MemoryMax", "value": "1G", "file": "/etc/cron.d/site", "line": 3}


def test_export_writes_the_settings_last(crontimer, site, tmp_path):
    site.write(SERVICE, "[Unit]\nOnSuccess=cron-b.service\n[Service]\nExecStart=\nRuntimeMaxSec=\\\n 1h\n")
    site.write(TIMER, "[Timer]\nWakeSystem=yes\nOnCalendar=hourly\n")
    pair, plain = crontimer.json("export", site.path / "etc/cron.d/site", "--root", site, "-o", tmp_path)

    service, timer = ((tmp_path / pair[kind]).read_text() for kind in ("service", "timer"))
    assert service.endswith(
        "\n# From /etc/cron.d/site\n[Service]\nMemoryMax=1G\n"
        f"\n# From {SERVICE}\n[Unit]\nOnSuccess=cron-b.service\n[Service]\nRuntimeMaxSec=1h\n"
    )
    assert "Type=exec" in service and "KillMode" not in service
    assert timer.endswith("[Timer]\nWakeSystem=yes\n")
    for words in ("ExecStart= is left out", "OnSuccess= names a unit", "drop-in for the timer"):
        assert words in " ".join(pair["losses"])
    assert "MemoryMax" not in (tmp_path / plain["service"]).read_text()
