"""The report of `crontimer migrate`. The switch itself is tested in the VM."""

import pytest

SIGNS = {
    "cron": "/usr/sbin/cron",
    "cronie": "/usr/sbin/crond",
    "systemd-cron": "/usr/lib/systemd/system-generators/systemd-crontab-generator",
}
SPOOL = "/var/spool/cron/crontabs"
GOOD = "0 5 * * * root good\n"
DAILY = "25 6 * * * root test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }\n"
ANACRONTAB = "1 5 cron.daily run-parts --report /etc/cron.daily\n7 10 backup /usr/local/bin/backup\n"


@pytest.fixture
def report(crontimer, tree):
    def run(cron="cron", dialect=None):
        for sign in SIGNS.values():
            (tree.path / sign.lstrip("/")).unlink(missing_ok=True)
        tree.write(SIGNS[cron], "")
        dialect = dialect or ("cronie" if cron == "cronie" else "debian")
        return crontimer.json("migrate", "--root", tree, "--dialect", dialect, status=None)

    return run


def changes(report):
    return [(job["change"], *(item["id"] for item in job["differences"])) for job in report["jobs"]]


def words(report):
    return " ".join(item["text"] for job in report["jobs"] for item in job["differences"])


@pytest.mark.parametrize("cron", SIGNS)
def test_finds_the_cron_and_plain_jobs_stay_the_same(report, tree, cron):
    tree.write("/etc/cron.d/plain", "MAILTO=ops\nDELAY=soon\n" + GOOD + "*/5 * * * * root often\n# end")
    result = report(cron)
    assert result["cron"] == cron
    assert changes(result) == [("same",), ("same",)]


def test_a_removed_cron_is_known_by_its_settings(crontimer, tree):
    tree.write("/etc/default/cronie", "")
    assert crontimer.json("migrate", "--root", tree)["cron"] == "cronie"
    assert crontimer.json("migrate", "--root", tree, "--from", "systemd-cron")["cron"] == "systemd-cron"


@pytest.mark.parametrize(
    "bad",
    [
        "61 * * * * root x\n",
        "0 0 * * monday root x\n",
        "@Daily root x\n",
        "@every 5m root x\n",
        "-0 0 * * * root x\n",
        "~ * * * * root x\n",
        "0 0 * * * nobody-here x\n",
        "0 0 * * * root " + "x" * 999 + "\n",
        "0 0 * * * root x",
        "0 0 * * * root\n",
        "A=b",
        "export A=b\n",
        'A="b\n',
        "\r\n",
        "\ufeff# saved by an editor\n",
    ],
)
def test_one_bad_line_costs_debians_cron_the_whole_file(report, tree, bad):
    tree.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\n")
    tree.write("/etc/cron.d/jobs", GOOD + bad)
    result = report()
    assert changes(result)[0] == ("starts", "ignored-file")
    assert "line 2 " in words(result)
    assert changes(report("cronie"))[0] == ("same",)


@pytest.mark.parametrize(
    "harmless",
    [
        "0 0 30 2 * root x\n",
        "0 22-2 * * * root x\n",
        "1.5 0 * * * root x\n",
        "5~10 0 * * * root x\n",
        "0 0 * * fri-sun root x\n",
        "0 0 * * * root \n",
        "0 0 * * * root " + "x" * 998 + "\n",
        "CRON_OVERLAP = sometimes\n",
        "CRON_TZ=Mars/Olympus\n",
        "# comment\r\n",
    ],
)
def test_lines_that_debians_cron_takes_pause_no_other_job(report, tree, harmless):
    tree.write("/etc/cron.d/jobs", GOOD + harmless)
    assert changes(report())[0] == ("same",)


@pytest.mark.parametrize(
    ("cron", "text", "expected", "said"),
    [
        ("cron", "0 0 * * fri-sun root x\n", ("starts", "ignored-line"), "no time"),
        ("cron", "0 0 * * mon,fri-sun root x\n", ("differs", "times"), "another way"),
        ("cron", "0 0 * * * root -n x\n", ("starts", "ignored-line"), "-n"),
        ("cron", "CRON_TZ=Asia/Tokyo\n" + GOOD, ("differs", "times"), "20:00:00 UTC"),
        ("cron", "CRON_TZ=Mars/Olympus\n" + GOOD, ("stops", "refused"), "not scheduled"),
        ("cron", "CRON_TIMEOUT=1h\n" + GOOD, ("differs", "option"), "CRON_TIMEOUT"),
        ("cron", "BATCH=yes\n" + GOOD, ("differs", "option"), "BATCH"),
        ("cron", "BATCH=no\nCRON_TIMEOUT=\n" + GOOD, ("same",), ""),
        ("cron", "0 5 * * * root x\r\n", ("differs", "command"), "carriage return"),
        ("cron", "A=" + "a" * 999 + "\n" + GOOD, ("differs", "variable"), "cuts A short"),
        ("cronie", "0 0 * * monday root x\n", ("starts", "ignored-line"), "three letters"),
        ("cronie", "0 0 * * * root x", ("starts", "ignored-line"), "newline"),
        ("cronie", "0~30 0 * * * root x\n", ("differs", "random"), "keeps to one"),
        ("cronie", "0 0 * * mon-sun root x\n", ("differs", "times"), "not paused"),
        ("cronie", "0 0 * * 6-0 root x\n", ("differs", "times"), "not paused"),
        ("cronie", "0 0 * * * root -n x\n", ("same",), ""),
        ("cronie", "CRON_TZ=Asia/Tokyo\n" + GOOD, ("same",), ""),
        ("systemd-cron", "0 0 1 * 1 root x\n", ("differs", "times"), "both day fields"),
        ("systemd-cron", "@weekly root x\n", ("differs", "times", "catch-up"), "Monday"),
        ("systemd-cron", "PERSISTENT=yes\n@daily root x\n", ("same",), ""),
        ("systemd-cron", "TZ=Asia/Tokyo\n" + GOOD, ("differs", "times"), "CRON_TZ=Asia/Tokyo"),
        ("systemd-cron", "0 0 L * * root x\n", ("same",), ""),
        ("systemd-cron", "0 0 ? * * root x\n", ("stops", "refused"), "may take this"),
        ("systemd-cron", "0 0 15W * * root x\n", ("starts", "ignored-line"), "a W in"),
        ("cron", "0 0 L-3 * * root x\n", ("starts", "ignored-file"), "an L in"),
        ("cronie", "0 0 * * 5L root x\n", ("starts", "ignored-line"), "an L in"),
        ("cronie", "0 0 LW * * root x\n", ("starts", "ignored-line"), "a W in"),
        ("cronie", "0 0 1-7 * +fri root x\n", ("starts", "ignored-line"), "a + before"),
        ("systemd-cron", "@every 5m root x\n", ("starts", "ignored-line"), "nickname"),
    ],
)
def test_one_line(report, tree, cron, text, expected, said):
    tree.write("/etc/cron.d/job", text)
    result = report(cron)
    assert changes(result) == [expected]
    assert said in words(result)


@pytest.mark.parametrize(
    ("cron", "schedule", "said"),
    [
        ("cron", "30 2 * * *", []),
        ("cron", "*/15 * * * *", []),
        ("cron", "*/30 2 * * 0", ["loses a run"]),
        ("cron", "0,30 2 * * *", ["once too often"]),
        ("cron", "0 */2 * * *", ["loses a run"]),
        ("systemd-cron", "30 2 * * *", ["loses a run"]),
        ("systemd-cron", "*/15 * * * *", ["loses a run"]),
    ],
)
def test_clock_changes(report, tree, cron, schedule, said):
    tree.set_zone("America/New_York")
    tree.write("/etc/cron.d/job", f"{schedule} root x\n")
    found = [item["text"] for item in report(cron)["jobs"][0]["differences"]]
    assert len(found) == len(said)
    assert all(part in text for part, text in zip(said, found, strict=True))


def test_from_cronie_to_debians_dialect(report, tree):
    tree.write("/etc/cron.d/a.b", GOOD)
    tree.write("/etc/cron.d/b.dpkg-old", GOOD)
    tree.write("/etc/cron.d/c", "PATH=/bin\n0-60/7 * * * * root x\n1.5 * * * * root y\n0 0 * * * root a\\\\b\n")
    tree.write("/etc/cron.d/d", GOOD, 0o755)
    tree.write(f"{SPOOL}/alice", "0 5 * * * x\n")
    assert changes(report("cronie", "debian")) == [
        ("stops", "refused"),
        ("stops", "refused"),
        ("stops", "refused"),
        ("starts", "ignored-line"),
        ("differs", "command"),
        ("starts", "ignored-file"),
        ("differs", "path"),
    ]


def test_systemd_cron_leaves_a_file_to_the_timer_of_that_name(report, tree):
    tree.write("/etc/cron.d/certbot", GOOD)
    tree.write("/usr/lib/systemd/system/certbot.timer", "")
    assert changes(report("systemd-cron")) == [("starts", "ignored-file")]


def test_lsb_names(report, tree):
    tree.write("/etc/default/cron", "EXTRA_OPTS='-L 5 -l'\n")
    for name in ("Capital", "example.org-job", "plain"):
        tree.write(f"/etc/cron.d/{name}", GOOD)
    assert changes(report()) == [("starts", "ignored-file"), ("stops", "refused"), ("same",)]


def test_anacron_keeps_its_table_and_without_it_an_unused_directory_is_paused(crontimer, report, tree):
    tree.write("/usr/sbin/anacron", "", 0o755)
    tree.write("/etc/crontab", DAILY)
    tree.write("/etc/anacrontab", ANACRONTAB)
    tree.write("/etc/cron.yearly/script", "")
    assert [job["file"] for job in report()["jobs"]] == ["/etc/crontab"]

    # As when apt has removed both packages, and the switch comes next.
    (tree.path / "usr/sbin/anacron").unlink()
    (tree.path / "usr/sbin/cron").unlink()
    tree.write("/etc/default/cron", "")
    tree.write("/etc/default/anacron", "")
    after = crontimer.json("migrate", "--root", tree, "--dialect", "debian", status=1)
    assert changes(after) == [("same",), ("same",), ("starts", "unused-directory")]


def test_a_leftover_anacrontab_wakes_nothing_and_loses_nothing(report, tree):
    tree.write("/etc/crontab", DAILY)
    tree.write("/etc/anacrontab", ANACRONTAB)
    assert changes(report()) == [("differs", "times"), ("starts", "ignored-file")]


def test_settings_of_the_daemon(report, tree):
    assert [item["id"] for item in report()["host"]] == ["no-daemon"]
    tree.write("/etc/default/cron", '# TZ=UTC\nREAD_ENV="yes"\nEXTRA_OPTS="-fn -L5"\nTZ=UTC\nTOKEN=secret\n')
    tree.write("/etc/systemd/system/cron.service.d/a.conf", "[Unit]\nAfter=db.service\n[Service]\nRestart=always\n")
    tree.write(
        "/etc/systemd/system/cron.service.d/b.conf", "[Service]\nExecStart=\nExecStart=/x\nNice=5\nSlice=a.slice"
    )
    (tree.path / "etc/systemd/system/cron.service").symlink_to("/dev/null")
    found = report()["host"]
    ids = ["daemon-flag", "daemon-flag", "daemon-zone", "daemon-variable", "drop-in", "drop-in", "masked", "no-daemon"]
    assert [item["id"] for item in found] == ids
    assert "b.conf:3 starts the daemon" in found[4]["text"]
    assert "b.conf:5 sets Slice=" in found[5]["text"]
    assert "secret" not in str(found)


def test_pam_rules_are_named_only_where_an_edit_of_our_file_hides_them(report, tree):
    tree.write(
        "/etc/pam.d/cron", "@include  common-auth\naccount required pam_time.so\nsession\trequired pam_umask.so\n"
    )
    assert [item["id"] for item in report()["host"]] == ["no-daemon"]
    tree.write("/etc/pam.d/crontimer", "@include common-auth\n")
    [found] = [item["text"] for item in report()["host"] if item["id"] == "pam"]
    assert '"session required pam_umask.so"' in found


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("check process crond with pidfile /var/run/crond.pid", True),
        ('check process cron matching "cron"', True),
        ("command[check_cron]=/usr/lib/nagios/plugins/check_procs -c 1: -C crond", True),
        ("# check process crond with pidfile /var/run/crond.pid", False),
        ("command[check]=/usr/lib/nagios/plugins/check_procs -C incrond", False),
        ('check program cron with path "/usr/bin/crontimer status"', False),
    ],
)
def test_monitors_that_look_for_the_daemon(report, tree, line, named):
    tree.write("/etc/monit/conf.d/local", line + "\n")
    assert [item["id"] for item in report()["host"]] == ["no-daemon"] + ["monitor"] * named


def test_an_empty_unit_file_is_a_mask(report, tree):
    tree.write("/run/systemd/system/cron.service", "")
    assert [item["id"] for item in report()["host"]] == ["masked", "no-daemon"]


@pytest.mark.parametrize(("daemon", "change"), [("cron", "same"), ("crond", "stops")])
def test_a_users_own_anacron_table_stops_only_where_anacron_goes(crontimer, tree, daemon, change):
    tree.write(f"/usr/sbin/{daemon}", "")
    tree.write("/usr/sbin/anacron", "", 0o755)
    tree.write("/etc/cron.d/own", "PATH=/bin\n@hourly root /usr/sbin/anacron -s -t $HOME/table -S $HOME/spool\n")
    assert [job["change"] for job in crontimer.json("migrate", "--root", tree, status=None)["jobs"]] == [change]


def test_text_and_exit_status(crontimer, tree):
    tree.write(SIGNS["cron"], "")
    tree.write("/etc/cron.d/good", GOOD)
    assert "/etc/cron.d/good" not in crontimer("migrate", "--root", tree).stdout
    assert "/etc/cron.d/good:1: the same" in crontimer("migrate", "--root", tree, "--all").stdout

    tree.write("/etc/cron.d/bad", "0 0 * * * root \x1b[2Jx")
    text = crontimer("migrate", "--root", tree, status=1).stdout
    assert "/etc/cron.d/bad:1: never ran, starts paused" in text
    assert "1 the same, 0 different, 1 paused, 0 no longer run" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "arguments", ["--apply --rollback", "--apply", "--hand-back", "--dry-run", "--from fcron", "some-file"]
)
def test_wrong_calls(crontimer, tree, arguments):
    assert crontimer("migrate", "--root", tree, *arguments.split(), status=2).stderr


@pytest.mark.parametrize("cron", SIGNS)
def test_every_corpus_job_is_accounted_for(crontimer, report, tree, shared, cron):
    places = {"system": "/etc/cron.d", "user": SPOOL}
    for folder, place in places.items():
        for file in (shared / "corpus" / folder).iterdir():
            tree.write(f"{place}/{file.name}", file.read_bytes())
    for anacrontab in (shared / "corpus/anacron").iterdir():
        tree.write("/etc/anacrontab", anacrontab.read_bytes())
        jobs = report(cron, "debian")["jobs"]
        checked = crontimer("check", "--root", tree, "--dialect", "debian", status=None).stdout
        assert f"\n{sum(job['job'] is not None for job in jobs)} jobs" in checked
        assert all(bool(job["differences"]) == (job["change"] != "same") for job in jobs)
