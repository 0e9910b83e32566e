"""crontimer check: each hint, the lines that must not raise it, and the ways to silence it."""

import os
import re

import pytest
from conftest import CHECKOUT

NEW_YORK = ("--zone", "America/New_York", "--from", "2027-01-01")


@pytest.fixture
def check(crontimer, tree):
    def run(text, *flags, status=0):
        file = tree.write("/home/crontab", text + "\n")
        found = crontimer.json("check", file, "--root", tree, "--dialect", "debian", *NEW_YORK, *flags, status=status)
        return [entry["id"] for entry in found]

    return run


RAISED = [
    ("skipped-time", "30 2 * * * job"),
    ("skipped-time", "CRON_TZ=Europe/London\n30 1 * 3 * job"),
    ("repeated-time", "30 1 * * 0 job"),
    ("either-day", "0 4 1-7 * fri job"),
    ("either-day", "0 4 8-14,22-28 * 1 job"),
    ("either-day", "0 4 13 * 5 job"),
    ("uneven-step", "*/7 * * * * job"),
    ("uneven-step", "0-59/45 * * * * job"),
    ("uneven-step", "*/90 * * * * job"),
    ("uneven-step", "0 */5 * * * job"),
    ("uneven-step", "0 4 */2 * * job"),
    ("ignored-text", "1.5 4 * * * job"),
    ("backward-range", "0 12,22-2 * * * job"),
    ("every-minute", "* 3 * * * job"),
    ("every-minute", "* */6 * * * job"),
    ("short-month", "0 4 31 * * job"),
    ("short-month", "0 4 30,31 * * job"),
    ("short-month", "0 4 15,30 * * job"),
    ("bare-percent", "0 4 * * * job $(date +%F)"),
    ("bare-percent", "0 4 * * * date +%F"),
    ("bare-percent", "0 4 * * * job --warn 80%"),
    ("bare-percent", "0 4 * * * job \\% http://example.org/a%20b"),
    ("bare-percent", '0 4 * * * mail -s "90% full" root'),
    ("bash-syntax", "0 4 * * * job &>/dev/null"),
    ("bash-syntax", "0 4 * * * source ~/.profile; job"),
    ("bash-syntax", "0 4 * * * if [[ -e a ]]; then job; fi"),
    ("bash-syntax", "0 4 * * * [ $a == b ] && job"),
    ("bash-syntax", "0 4 * * * sleep $((RANDOM \\% 60))"),
    ("bash-syntax", '0 4 * * * job "${a//b/c}"'),
    ("bash-syntax", "0 4 * * * job /tmp/{a,b}"),
    ("bash-syntax", "0 4 * * * job <(other)"),
    ("pasted-text", "0 4 * * * job\u00a0--all"),
    ("pasted-text", "0 4 * * * job \u2013all"),
    ("pasted-text", "0 4 * * * job --title=\u201cmy title\u201d"),
    ("pasted-text", "TITLE=\u201cmy title\u201d"),
    ("tz-variable", "TZ=Asia/Tokyo\n0 4 * * * job\n0 5 * * * job"),
    ("unexpanded-variable", "PATH=$PATH:/opt/bin"),
    ("unexpanded-variable", "A=/srv\nB=${A}/log"),
    ("unexpanded-variable", "PATH=/bin:~/bin"),
    ("unexpanded-variable", "DAY=$(date -I)"),
    ("stray-user", "0 4 * * * root job"),
    ("no-command", "0 4 * * *"),
    ("plain-variable", "CRON_EXCEPT=holidays"),
    ("bsd-flag", "0 * * * * -ns true"),
    ("bsd-flag", "0 * * * * -n -s true"),
    ("bsd-flag", "0 * * * * -q true"),
    ("misspelt-option", "CRON_TIMOUT=1h"),
    ("misspelt-option", "CRON_RETRYS = 2"),
    ("misspelt-option", "CRONTZ=UTC"),
    ("misspelt-option", "MAIL_TO=joe"),
    ("misspelt-option", "mailto=joe"),
    ("user-bus", "0 4 * * * systemctl --user restart sync"),
    ("user-bus", "0 4 * * * job && /usr/bin/systemd-run --user other"),
    ("unknown-hint", "# crontimer: ignore nonsense"),
]

QUIET = [
    "0 */2 * * * job",
    "30 2 * * 1-5 job",
    "CRON_TZ=UTC\n30 2 * * * job",
    "0 4 1,15 * 5 job",
    "0 4 1-7 * */7 job",
    "*/60 */8 * */3 * job",
    "5-55/7 * * * * job",
    "* 9-17 * * * job",
    "*/1 3 * * * job",
    "0 4 28-31 * * job",
    "0 4 29 2 * job",
    "0 4 31 12 * job",
    "0 4 * * * job $(date +\\%F)",
    "0 4 * * * mail -s Hello joe%Dear Joe,%%hello",
    "0 4 * * * job %its input",
    "0 4 * * * job % ",
    "0 4 * * * job # 100% sure",
    "0 4 * * * job >/dev/null 2>&1 && other >&2",
    "0 4 * * * bash -c 'source a; job $RANDOM &>b'",
    '0 4 * * * job "a &> b" ${a:-b} source',
    "0 4 * * * find . -exec job {} +",
    "SHELL=/bin/bash\n0 4 * * * job &>/dev/null",
    "TZ=America/Toronto\n0 4 * * * job",
    "TZ=Asia/Tokyo\nCRON_TZ=Asia/Tokyo\n0 4 * * * job",
    "TZ=Asia/Tokyo\n*/5 * * * * job",
    "PASSWORD=pa$word$(",
    "0 4 * * * job '\u201ca\u00a0b\u201d' 1990\u20132000 \u2013 it\u2019s # \u201cwhy\u201d",
    "@reboot job",
    "0 4 * * * -n job -s",
    "CRON_LOG=/tmp/log\nCRON_DIR=/srv\nPATCH=1\nRELAY=a\nMAILTO=joe\nCRON_TIMEOUT=1h\n0 4 * * * job",
    "MAIL_TO=joe\n0 4 * * * job ${MAIL_TO}",
    "XDG_RUNTIME_DIR=/run/user/1000\n0 4 * * * systemctl --user restart sync",
    "0 4 * * * export XDG_RUNTIME_DIR=/run/user/1000; systemctl --user restart sync",
    "0 4 * * * . ~/.profile; systemctl --user restart sync",
    "0 4 * * * systemctl --user -M joe@ restart sync; job --user joe",
]


@pytest.mark.parametrize(("hint", "text"), RAISED)
def test_hint_is_raised_and_can_be_ignored(check, hint, text):
    assert check(text, "--format", "user") == [hint]
    assert check(text, "--format", "user", "--strict", status=1) == [hint]
    assert check(text, "--format", "user", "--strict", "--ignore", f"native-timer,{hint}") == []
    assert check(f"{text}\n# crontimer: ignore-file {hint}", "--format", "user", "--strict") == []


@pytest.mark.parametrize("text", QUIET)
def test_sound_line_raises_nothing(check, text):
    assert check(text, "--format", "user", "--strict") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comment_silences_the_next_line_only(check, newline):
    lines = ["# crontimer: ignore every-minute, uneven-step # meant", "# name: a", "* */5 * * * a", "* 3 * * * b"]
    assert check(newline.join(lines)) == ["every-minute"]


def test_sh_is_bash_for_cronie(check):
    assert check("0 4 * * * job &>/dev/null", "--dialect", "cronie") == []


def test_a_file_that_cannot_be_read_is_an_error(crontimer, tmp_path):
    assert crontimer("check", tmp_path / "none", status=1).stdout == "0 jobs, 1 error.\n"


def test_unknown_id_is_a_wrong_call(crontimer):
    assert "bare-percent" in crontimer("check", "--ignore", "percent", status=2).stderr


def test_caret_is_under_the_fault_past_escapes(crontimer, tree):
    line = "0 4 * * * job \\% a\\\\b $(date +%F)"
    [hint] = crontimer.json("check", tree.write("/home/crontab", line + "\n"), "--root", tree)
    assert hint["column"] == line.rindex("%") + 1


def test_many_hints_are_no_error(check):
    assert len(check("* 3 * * * root job\n" * 3000, "--format", "system")) == 3000


def test_program_outside_the_path(check, tree):
    tree.write("/usr/sbin/tool", "", 0o755)
    assert check("0 4 * * * cd / && nice tool") == ["command-not-found"]
    assert check("PATH=/usr/sbin\n0 4 * * * tool") == []
    assert check("0 4 * * * . /etc/profile; tool") == []
    assert check("0 4 * * * PATH=/usr/sbin tool") == []


def test_missing_program_counts_only_where_the_crontab_runs(crontimer, check, tree):
    text = "0 4 * * * no-such-program\n0 4 * * * /no/such/program\n0 4 * * * test -x /no/such && /no/such"
    assert crontimer.json("check", tree.write("/home/other", text + "\n")) == []
    tree.write("/bin/sh", "", 0o755)
    assert check(text) == ["command-not-found"] * 2


def test_missing_user_column(check):
    assert (
        check("0 4 * * * php /srv/job.php\n0 4 * * * tool -q\n0 4 * * * app /srv/job", "--format", "system")
        == ["missing-user"] * 2
    )


def test_unknown_user_is_an_error_on_the_whole_host(crontimer, tree):
    tree.write("/etc/passwd", "alice:x:1000:1000::/home/alice:/bin/sh\n")
    file = tree.write("/etc/cron.d/jobs", "0 4 * * * alice job\n0 4 * * * alcie job\n")
    [error] = crontimer.json("check", "--root", tree, status=1)
    assert (error["severity"], error["line"], error["column"]) == ("error", 2, 11)
    assert [hint["id"] for hint in crontimer.json("check", "--root", tree, file)] == ["missing-user"]


@pytest.mark.parametrize(("name", "mode"), [("jobs.cron", 0o644), ("jobs", 0o666)])
def test_named_file_that_cron_ignores(crontimer, tree, name, mode):
    file = tree.write(f"/etc/cron.d/{name}", "0 4 * * * root job\n", mode)
    found = crontimer.json("check", "--root", tree, "--dialect", "debian", file)
    assert [hint["id"] for hint in found] == ["ignored-file"]


def test_native_timer(check, tree):
    for name, command in (("certbot", "/usr/bin/certbot -q renew --no-random-sleep"), ("sync", "/bin/tool --daily")):
        tree.write(f"/usr/lib/systemd/system/{name}.service", f"[Service]\nExecStart={command}\n")
        tree.write(f"/usr/lib/systemd/system/{name}.timer", "[Timer]\n")
    assert check("0 4 * * * certbot renew") == []

    for name in ("certbot", "sync"):
        tree.write(f"/etc/systemd/system/timers.target.wants/{name}.timer", "")
    assert check("0 4 * * * certbot renew\n0 4 * * * cd / && tool --daily >/dev/null") == ["native-timer"] * 2
    assert check("0 4 * * * certbot certificates\n0 4 * * * tool --weekly") == []
    assert check("0 4 * * * test -d /run/systemd/system || certbot renew") == []

    os.symlink("/dev/null", tree.path / "etc/systemd/system/certbot.timer")
    assert check("0 4 * * * certbot renew") == []


@pytest.mark.parametrize(
    ("name", "script", "lines"),
    [
        ("index", '#!/bin/sh\nset -e\n  exec nice /usr/bin/index "$@" >/dev/null\n', [3]),
        ("direct", "#!/bin/sh\nwork\n", [None]),
        ("index", "#!/bin/sh\n# index\nindex --other\n", []),
        ("index", "#!/bin/sh\n[ -d /run/systemd/system ] && exit\nindex\n", []),
        ("index", "#!/bin/sh\n# crontimer: ignore-file native-timer\nindex\n", []),
        ("index.dpkg-old", "#!/bin/sh\nindex\n", []),
    ],
)
def test_script_beside_a_timer(crontimer, tree, name, script, lines):
    for unit, command in (("index", "/usr/bin/index"), ("other", "/etc/cron.daily/direct")):
        tree.write(f"/usr/lib/systemd/system/{unit}.service", f"[Service]\nExecStart={command}\n")
        tree.write(f"/usr/lib/systemd/system/{unit}.timer", "[Timer]\n")
        tree.write(f"/etc/systemd/system/timers.target.wants/{unit}.timer", "")
    file = tree.write(f"/etc/cron.daily/{name}", script, 0o755)
    found = crontimer.json("check", "--root", tree, "--dialect", "debian")
    assert [(hint["id"], hint["file"], hint["line"]) for hint in found] == [
        ("native-timer", f"/etc/cron.daily/{name}", line) for line in lines
    ]
    assert ("is enabled" in crontimer("check", "--root", tree, "--dialect", "debian").stdout) == bool(lines)
    file.chmod(0o644)
    assert crontimer.json("check", "--root", tree) == []


def test_mail_without_a_mailer(check, tree):
    tree.write("/bin/sh", "")
    assert check("MAILTO=joe\n0 4 * * * true\n0 5 * * * true") == ["no-mailer"]
    assert check('MAILTO=""\n0 4 * * * true\nMAILTO=joe') == []
    tree.write("/usr/sbin/sendmail", "")
    assert check("MAILTO=joe\n0 4 * * * true") == []


def test_line_that_was_exported_and_enabled(crontimer, tree):
    file = tree.write("/etc/cron.d/jobs", "0 4 * * * root job\n")
    [pair] = crontimer.json("export", file, "--root", tree, "-o", tree.path / "etc/systemd/system")
    tree.write(f"/etc/systemd/system/timers.target.wants/{pair['timer']}", "")
    assert [hint["id"] for hint in crontimer.json("check", "--root", tree)] == ["native-timer"]


def test_docs_list_every_hint(crontimer):
    ids = crontimer("check", "--ignore", "?", status=2).stderr.split("There are ")[1].strip(".\n").split(", ")
    table = (CHECKOUT / "docs/reference/checking.md").read_text().split("### Hints")[1].split("###")[0]
    assert re.findall(r"^\| `([a-z-]+)` \|", table, re.M) == ids


def test_corpus_has_one_error(crontimer, shared):
    errors = [
        entry["file"].rsplit("/", 1)[1]
        for kind in ("system", "user", "anacron")
        for entry in crontimer.json("check", "--format", kind, *(shared / "corpus" / kind).iterdir(), status=None)
        if entry["severity"] == "error"
    ]
    assert errors == ["fedora-missing-user"]
