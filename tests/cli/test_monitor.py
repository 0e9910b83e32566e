"""list, history and status on a tree of crontabs, ledgers and journals. The VM scenarios cover a live host."""

import re
import shutil
import struct
import subprocess
import time
import unicodedata
from pathlib import Path

import pytest
from conftest import CHECKOUT
from terminal import on_terminal

JOURNAL_REMOTE = Path("/lib/systemd/systemd-journal-remote")
MACHINE = "5f0c2e9a7b1d4c38a6e4d2b09c817f35"
DATA = CHECKOUT / "data"
IDS = dict(re.findall(r'#define MESSAGE_(\w+) "(\w{32})"', (CHECKOUT / "src/state/journal.h").read_text()))
HOUR = 3600
BASE = int(time.time()) // HOUR * HOUR - 10 * HOUR
ODD = '/opt/überprüfung/日本語.sh "\033[31m\033]0;title\a\u202e" ' + "long" * 80

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


def utc(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Journal:
    def __init__(self, tree):
        self.tree = tree
        self.entries = []

    def add(self, at, kind, uid=0, pid=1, message="text", **fields):
        own = {f"CRONTIMER_{name.upper()}": value for name, value in fields.items()}
        self.entries.append((at, {"_UID": uid, "_PID": pid, "MESSAGE_ID": IDS[kind], "MESSAGE": message, **own}))

    def run(self, job, slot, seconds=5, status=0, start=None, finishes=True, user="root", uid=0, trigger="timer"):
        start = start or slot
        run = {"job": job, "user": user, "run_id": f"{job}@{utc(slot)}", "slot": utc(slot), "trigger": trigger}
        self.add(start, "STARTED", uid, lateness_usec=1000, **run)
        if finishes:
            end = {"result": "failure" if status else "success", "exit_status": status, "cpu_usec": 2000}
            self.add(start + seconds, "FINISHED", uid, lateness_usec=1000, duration_usec=seconds * 10**6, **run, **end)

    def write(self, stem="system", clock_error=0):
        export, entries, self.entries = b"", self.entries, []
        for at, fields in sorted(entries, key=lambda entry: entry[0]):
            usec = int(at * 10**6)
            export += f"__REALTIME_TIMESTAMP={usec + clock_error * 10**6}\n".encode()
            export += f"__MONOTONIC_TIMESTAMP={usec}\n_BOOT_ID={MACHINE}\n".encode()
            for name, value in fields.items():
                data = value if isinstance(value, bytes) else str(value).encode()
                export += name.encode() + b"\n" + struct.pack("<Q", len(data)) + data + b"\n"
            export += b"\n"
        file = self.tree.path / f"var/log/journal/{MACHINE}/{stem}.journal"
        file.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([JOURNAL_REMOTE, "--split-mode=none", "-o", file, "-"], input=export, check=True)


@pytest.fixture
def host(tree):
    tree.write("etc/passwd", "root:x:0:0::/root:/bin/sh\nalice:x:1000:1000::/home/alice:/bin/sh\n")
    tree.write("etc/cron.d/t", "# name: a\n0 * * * * root true\n# name: b\n0 * * * * alice false\n")
    return tree


@pytest.fixture
def journal(host):
    if not JOURNAL_REMOTE.exists():
        pytest.skip("systemd-journal-remote is not installed")
    return Journal(host)


def write_ledger(tree, job, *lines):
    tree.write(f"var/lib/crontimer/ledger/{job}", "\n".join(["crontimer-ledger 1", *lines, "end\n"]))


def last_run(slot, result="success", status=0):
    return f"last {slot} 0 timer 99 {slot * 10**6} 1000 5000000 {result} {status} 0"


def slots(history):
    return [run["slot"] for run in history["runs"]]


def test_list_works_from_the_crontabs_alone(crontimer, host):
    host.set_zone("Europe/Berlin")
    host.write("etc/cron.d/z", "CRON_TZ=Asia/Tokyo\n# name: c\n30 2 * * * root true\n")
    job = next(job for job in crontimer.json("list", "--root", host) if job["job"] == "cron-z-c")
    assert (job["user"], job["file"], job["line"], job["state"], job["last"]) == (
        "root",
        "/etc/cron.d/z",
        3,
        None,
        None,
    )
    assert job["words"] == "at 02:30 every day (Asia/Tokyo)"
    assert job["next"]["utc"].endswith("T17:30:00Z")


def test_list_shows_the_last_result_and_a_pause(crontimer, host):
    write_ledger(host, "cron-t-b", last_run(BASE, "failure", 7))
    host.write("var/lib/crontimer/paused/cron-t-b", "")
    assert re.search(r"cron-t-b .* paused +exit 7, 1[01]h ago", crontimer("list", "--root", host).stdout)


@pytest.mark.parametrize("result", ["failure", "signal", "timeout", "refused"])
def test_status_of_a_failure(crontimer, host, result):
    write_ledger(host, "cron-t-b", last_run(BASE, result, 9))
    (problem,) = crontimer.json("status", "--root", host, status=1)["problems"]
    assert (problem["kind"], problem["job"], problem["line"]) == ("failed", "cron-t-b", 4)
    assert "cron-t-b" in problem["advice"]
    assert "No problems" in crontimer("status", "--root", host, "t:2").stdout


def test_status_leads_to_the_cause(crontimer, host):
    host.write("etc/cron.d/u", "# name: c\n0 * * * * carol true\n")
    host.write("etc/cron.d/my.job", "0 * * * * root true\n")
    host.write("etc/cron.d/t.dpkg-old", "0 * * * * root true\n")
    write_ledger(host, "cron-t-a", last_run(BASE, "failure", 127))
    write_ledger(host, "cron-t-b", last_run(BASE, "refused"))
    write_ledger(host, "cron-u-c", last_run(BASE, "refused"))
    report = crontimer.json("status", "--root", host, "--dialect", "debian", status=1)
    not_found, by_pam, no_user = report["problems"]
    assert "crontimer check" in not_found["advice"] and "journalctl" in by_pam["advice"]
    assert no_user["message"].endswith("there is no user carol.")
    assert [(note["kind"], note["file"]) for note in report["notes"]] == [("ignored", "/etc/cron.d/my.job")]


@pytest.mark.parametrize("command", ["list", "status"])
def test_a_terminal_gets_the_command(crontimer, host, command):
    write_ledger(host, "cron-t-b", last_run(BASE, "failure", 1))
    assert " $ false\n" in on_terminal(crontimer, 60, command, "--root", host, "--no-pager")
    assert "false" not in crontimer("status", "--root", host, status=1).stdout


def test_many_notes_of_a_kind_are_folded(crontimer, host):
    for n in range(5):
        host.write(f"etc/cron.d/job.{n}", "")
    text = crontimer("status", "--root", host, "--dialect", "debian").stdout
    assert text.count("/etc/cron.d/job.") == 3 and "and 2 more" in text


def test_bad_lines_are_counted_up_to_a_limit(crontimer, host):
    host.write("etc/cron.d/bad", "61 * * * * root true\n" * 500)
    problems = crontimer.json("status", "--root", host, status=1)["problems"]
    assert [problem["line"] for problem in problems] == [*range(1, 21), None]


@pytest.mark.parametrize(
    "arguments",
    [
        ("history", "--since", "soon"),
        ("history", "--since", "now", "--until", "yesterday"),
        ("history", "--output"),
        ("history", "-n", "0"),
        ("history", "cron-t-nonesuch"),
        ("status", "cron-t"),
        ("status", ""),
        ("status", "x" * 2000),
        ("status", "--prometheus", "--json"),
        ("status", "--write", "x"),
    ],
)
def test_wrong_calls(crontimer, host, arguments):
    result = crontimer(*arguments, "--root", host, status=2)
    assert result.stderr and not result.stdout


def test_history_selects_runs(crontimer, host, journal):
    for hour in range(6):
        journal.run("cron-t-a", BASE + hour * HOUR, seconds=1800, status=hour % 2)
        journal.run("cron-t-b", BASE + hour * HOUR)
    journal.write()

    def hours(*arguments):
        found = slots(crontimer.json("history", "--root", host, "cron-t-a", *arguments))
        return [[utc(BASE + hour * HOUR) for hour in range(6)].index(slot) for slot in found]

    assert hours() == [0, 1, 2, 3, 4, 5]
    assert hours("-n", 2) == [4, 5]
    assert hours("--failed") == [1, 3, 5]
    assert hours("--since", utc(BASE + HOUR), "--until", utc(BASE + 3 * HOUR)) == [1, 2, 3]
    assert hours("--failed", "--until", utc(BASE + 4 * HOUR), "-n", 1) == [3]


def test_a_run_under_a_wrong_clock_hides_no_earlier_ones(crontimer, host, journal):
    # journald starts a new file when the clock goes back.
    for hour, name, clock_error in ((0, "system@1", 0), (1, "system@2", -1000 * HOUR), (2, "system", 0)):
        journal.run("cron-t-a", BASE + hour * HOUR + clock_error, start=BASE + hour * HOUR)
        journal.write(name, clock_error)
    assert slots(crontimer.json("history", "--root", host)) == [utc(BASE), utc(BASE + 2 * HOUR)]


def test_history_finds_downtime_that_was_recorded_later(crontimer, host, journal):
    skip = {"job": "cron-t-a", "slot": utc(BASE), "last_slot": utc(BASE + 4 * HOUR), "reason": "downtime"}
    journal.add(BASE + 5 * HOUR, "SKIPPED", **skip)
    journal.write()
    during = ("--since", utc(BASE + HOUR), "--until", utc(BASE + 2 * HOUR))
    assert [run["reason"] for run in crontimer.json("history", "--root", host, "t:2", *during)["runs"]] == ["downtime"]


def test_history_in_words(crontimer, host, journal):
    run = {"job": "cron-t-a", "user": "root", "slot": utc(BASE), "run_id": "first", "duration_usec": 90 * 10**6}
    journal.add(BASE + 90, "FINISHED", result="signal", signal=9, tries=3, memory_peak=3 << 29, trigger="manual", **run)
    journal.add(BASE + 1, "OUTPUT", run_id="first", message="said")
    skip = {"slot": utc(BASE + HOUR), "last_slot": utc(BASE + 2 * HOUR), "reason": "paused"}
    journal.add(BASE + 2 * HOUR, "SKIPPED", job="cron-t-a", **skip)
    journal.write()

    text = crontimer("history", "--root", host, "t:2").stdout
    assert "x.  0 ok, 1 failed (x), 1 skipped (.)" in text
    assert re.search(r"1min 30s +- +1\.5G +signal 9, manual, try 3\n.* skipped: paused, to ", text)
    assert "earlier runs" in crontimer("history", "--root", host, "t:2", "-n1").stdout
    output = crontimer("history", "--root", host, "t:2", "--output", "-n2").stdout
    assert re.fullmatch(r"-- .*: signal 9, manual, try 3 --\nsaid\n-- .*; no output --\n", output)
    assert "No failure is on record" in crontimer("history", "--root", host, "t:4", "--failed").stderr


def test_history_joins_the_ledger_and_the_journal(crontimer, host, journal):
    journal.run("cron-t-a", BASE, finishes=False)
    journal.run("cron-t-a", BASE + HOUR, finishes=False)
    journal.run("cron-t-b", BASE + HOUR)
    journal.write()
    write_ledger(host, "cron-t-a", last_run(BASE + HOUR))
    write_ledger(host, "cron-t-b", last_run(BASE + HOUR))
    runs = crontimer.json("history", "--root", host)["runs"]
    assert [(run["result"], run["cpu_usec"]) for run in runs] == [
        ("unknown", None),
        ("success", None),
        ("success", 2000),
    ]


def test_history_has_runs_that_were_cut_off(crontimer, host, journal):
    cut = {"job": "cron-t-a", "slot": utc(BASE), "trigger": "timer", "lateness_usec": 2 * 10**6}
    journal.add(BASE + 2, "STARTED", **cut)
    journal.add(BASE + HOUR, "FINISHED", result="interrupted", **cut)
    journal.write()
    write_ledger(host, "cron-t-a", f"open {BASE + HOUR} 0 timer 99 0 0 0 none 0 0")
    runs = crontimer.json("history", "--root", host, "t:2")["runs"]
    assert [(run["result"], run["started"] and run["started"]["utc"], run["duration_usec"]) for run in runs] == [
        ("interrupted", utc(BASE + 2), None),
        ("interrupted", None, None),
    ]
    assert [found["kind"] for found in crontimer.json("status", "--root", host, status=1)["problems"]] == [
        "interrupted"
    ]


def test_history_follows_renames_and_swaps(crontimer, host, journal):
    journal.run("cron-t-old", BASE, seconds=100)
    journal.add(BASE + 50, "RENAMED", pid=2, job="cron-t-b", old_job="cron-t-old")
    journal.run("cron-t-a", BASE + HOUR)
    journal.run("cron-t-b", BASE + 2 * HOUR)
    journal.add(BASE + 3 * HOUR, "RENAMED", pid=3, job="cron-t-a", old_job="cron-t-b")
    journal.add(BASE + 3 * HOUR + 0.1, "RENAMED", pid=3, job="cron-t-b", old_job="cron-t-a")
    journal.run("cron-t-a", BASE + 4 * HOUR)
    journal.run("cron-t-gone", BASE + 5 * HOUR)
    journal.write()
    for name, hours in {"a": [0, 2, 4], "old": [0, 2, 4], "b": [1], "gone": [5]}.items():
        history = crontimer.json("history", "--root", host, f"cron-t-{name}")
        assert slots(history) == [utc(BASE + hour * HOUR) for hour in hours], name


def test_only_root_is_believed(crontimer, host, journal):
    journal.run("cron-t-a", BASE)
    journal.run("cron-t-a", BASE, start=BASE + 60, status=1, uid=1000)
    journal.run("cron-t-b", BASE + HOUR)
    journal.add(BASE + 2 * HOUR, "RENAMED", uid=1000, job="cron-t-a", old_job="cron-t-b")
    journal.add(BASE + 2 * HOUR, "REMOVED", uid=1000, job="cron-x-y", file="/etc/cron.d/x")
    journal.write()
    assert slots(crontimer.json("history", "--root", host, "cron-t-a")) == [utc(BASE)]
    assert crontimer.json("status", "--root", host)["problems"] == []


def test_a_repeat_is_not_a_double_and_has_its_own_output(crontimer, host, journal):
    run_id = f"cron-t-b@{utc(BASE)}"
    journal.run("cron-t-b", BASE, user="alice")
    journal.add(BASE + 1, "OUTPUT", uid=1000, run_id=run_id, message=b"a\tb\033[2J\0\xff")
    journal.add(BASE + 2, "OUTPUT", uid=1001, run_id=run_id, message="forged")
    journal.add(BASE + 9, "OUTPUT", uid=1000, run_id=run_id, message="from the background")
    for n in (1, 2):
        journal.run("cron-t-b", BASE, start=BASE + 60 * n, user="alice", trigger="repeat")
        journal.add(BASE + 60 * n + 1, "OUTPUT", uid=1000, run_id=run_id, message=f"again {n}")
    journal.write()
    runs = crontimer.json("history", "--root", host, "cron-t-b", "--output", "-n", 3)["runs"]
    assert [run["output"] for run in runs] == [
        "a\tb\\x1b[2J\\x00\\xff\nfrom the background\n",
        "again 1\n",
        "again 2\n",
    ]
    assert crontimer.json("status", "--root", host)["problems"] == []


def test_a_vanished_crontab_is_a_problem_for_a_day(crontimer, host, journal):
    journal.add(BASE - 20 * HOUR, "REMOVED", job="cron-old-x", file="/etc/cron.d/old")
    journal.add(BASE, "REMOVED", job="cron-new-x", file="/etc/cron.d/new")
    journal.add(BASE, "REMOVED", job="cron-t-line", file="/etc/cron.d/t")
    journal.add(BASE, "REMOVED", job="cron-t-a", file="/etc/cron.d/t")
    journal.write()
    report = crontimer.json("status", "--root", host, status=1)
    assert [(found["kind"], found["job"]) for found in report["problems"] + report["notes"]] == [
        ("vanished", "cron-new-x"),
        ("removed", "cron-t-line"),
    ]


def test_the_picture_shows_where_runs_pile_up(crontimer, host, journal):
    journal.run("cron-t-a", BASE, seconds=HOUR)
    journal.run("cron-t-b", BASE + 1800, seconds=0)
    journal.run("cron-t-b", BASE + HOUR, seconds=60)
    journal.write()
    load = crontimer.json("history", "--root", host, "-S", utc(BASE), "-U", utc(BASE + 24 * HOUR))["load"]
    assert load["steps"] == [1, 1, 1, 2, 1, 1, 1] + [0] * 137
    assert (load["peak"], load["peak_time"], load["peak_jobs"]) == (2, utc(BASE + 1800), ["cron-t-a", "cron-t-b"])


def test_the_day_leaves_out_runs_under_a_wrong_clock(crontimer, host, journal):
    journal.run("cron-t-a", BASE)
    journal.run("cron-t-a", BASE + 1000 * HOUR)
    journal.write()
    assert slots(crontimer.json("history", "--root", host)) == [utc(BASE)]


@pytest.mark.parametrize("columns", [80, 120, 200])
@pytest.mark.parametrize("command", ["list", "status", "status odd", "history", "history odd"])
def test_reports_fit_the_terminal_and_stay_text(crontimer, host, journal, columns, command):
    host.write("etc/cron.d/x", f"# name: odd\n7,19 1,4,9-17 1,15 jan-jun mon root {ODD}\n\033[2J * * * * root x\n")
    write_ledger(host, "cron-x-odd", last_run(BASE, "failure", 1))
    for hour in range(9):
        journal.run("cron-x-odd", BASE + hour * HOUR, seconds=hour * 1000, status=hour % 2)
    journal.write()

    arguments = (*command.split(), "--root", host, "--no-pager")
    plain = on_terminal(crontimer, columns, *arguments, NO_COLOR="1")
    assert "cron-x-odd" in plain
    for line in plain.split("\n"):
        assert line.isprintable()
        assert sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line.rstrip()) <= columns, line
    assert "\033[1;31m" in on_terminal(crontimer, columns, *arguments)
    assert "\033" not in crontimer(*arguments, status=None).stdout


@needs_promtool
def test_metrics_pass_promtool_and_hold_no_command(crontimer, host, tmp_path):
    host.write('etc/cron.d/x"y\\z', "0 * * * * root true s3cret\n61 * * * * root s3cret\ns3cret\n")
    write_ledger(host, "cron-t-b", last_run(BASE, "failure", 1), f"success {BASE - HOUR} 1000", "counts 5 2 1")
    file = tmp_path / "crontimer.prom"
    crontimer("status", "--root", host, "--dialect", "cronie", "--prometheus", "--write", file)
    metrics = file.read_text()

    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    assert "s3cret" not in metrics
    assert {
        'crontimer_problems{kind="not-loaded"} 2',
        r'crontimer_problem{kind="not-loaded",name="",file="/etc/cron.d/x\"y\\z"} 1',
        'crontimer_problem{kind="failed",name="cron-t-b",file="/etc/cron.d/t"} 1',
        f'crontimer_job_last_success_timestamp_seconds{{name="cron-t-b",user="alice"}} {BASE - HOUR}',
        'crontimer_job_last_duration_seconds{name="cron-t-b",user="alice"} 5',
        'crontimer_job_failures_total{name="cron-t-b",user="alice"} 2',
    } <= set(metrics.splitlines())
    assert len(set(metrics.splitlines())) == len(metrics.splitlines())


@needs_promtool
def test_alert_rules():
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alerts.yml")], check=True)


def test_each_problem_has_an_alert_and_each_metric_a_doc(crontimer, host):
    metrics = crontimer("status", "--root", host, "--prometheus").stdout
    rules, docs = (DATA / "crontimer.rules.yml").read_text(), (CHECKOUT / "docs/reference/monitoring.md").read_text()
    kinds, names = set(re.findall(r'kind="(.*?)"', metrics)), set(re.findall(r"# TYPE (\w+)", metrics))
    assert set("|".join(re.findall(r'kind=~"(.*?)"', rules)).split("|")) == kinds
    assert set(re.findall(r"crontimer_\w+", rules)) <= names
    assert [word for word in kinds | names if f"`{word}" not in docs] == []


def test_each_record_has_a_catalog_entry():
    entries = re.findall(r"^-- (\w+)$", (DATA / "crontimer.catalog").read_text(), re.MULTILINE)
    assert sorted(entries) == sorted(value for kind, value in IDS.items() if kind != "OUTPUT")
