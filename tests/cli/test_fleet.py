"""crontimer-fleet against a real PostgreSQL and PgBouncer."""

import re
import signal
import time
from contextlib import ExitStack

import pytest

from fleet import campaign, checker, helper, servers
from fleet.contestants import LEASE, Crontimer
from fleet.helper import ask, stored_job, utc
from fleet.link import Link
from fleet.servers import Postgres, conninfo, eventually
from harness.manual import examples_for

pytestmark = pytest.mark.skipif(
    not (servers.INSTALLED and helper.PROGRAM.exists()), reason="tools/install-deps test installs the servers"
)

JOB = "cron-shop-billing"
SLOT = (int(time.time()) // 60 - 60) * 60
NEVER = str(2**63 - 1)


@pytest.fixture(scope="module")
def directory():
    with servers.scratch() as path:
        yield path


@pytest.fixture(scope="module")
def server(directory):
    postgres = Postgres(directory).create()
    yield postgres
    postgres.destroy()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def database(server):
    server.sql("SET client_min_messages = error; DROP SCHEMA IF EXISTS crontimer CASCADE")
    return conninfo(server.port)


@pytest.fixture
def short_lease(server, database):
    server.sql(helper.SCHEMA.read_text() + "UPDATE crontimer.fleet SET lease = '1.5 s'", user="cron")


@pytest.fixture
def link(server, cleanup):
    link = Link(server.port)
    cleanup.callback(link.close)
    return link


@pytest.fixture
def claim(cleanup):
    def start(*arguments, **options):
        started = helper.Claim(*arguments, **options)
        cleanup.callback(lambda: started.process.returncode is None and started.kill())
        return started

    return start


@pytest.fixture
def win(claim):
    def start(*arguments, **options):
        winner = claim(*arguments, **options)
        winner.words = winner.verdict()
        assert winner.words[0] == "won"
        return winner

    return start


def history(database):
    runs = ask(database, "list_runs", count=100)["runs"]
    return [(run["host"], run["reason"] or run["result"]) for run in runs]


@pytest.mark.parametrize("pooled", [False, True])
def test_hosts_that_all_come_first_make_the_tables_and_one_wins(server, database, directory, cleanup, claim, pooled):
    if pooled:
        database = conninfo(cleanup.enter_context(servers.pool(directory, server.port)))
    claims = {f"h{n}": claim(stored_job(database), SLOT, f"h{n}") for n in range(12)}
    verdicts = {host: each.verdict() for host, each in claims.items()}
    (winner,) = [host for host, words in verdicts.items() if words[0] == "won"]

    assert list(verdicts.values()).count(["skip", "elsewhere", winner]) == 11
    claims[winner].end("failure", 3)
    assert history(database) == [(winner, "failure")]
    assert claim(stored_job(database), SLOT, winner, "catch-up").verdict() == ["skip", "elsewhere", winner]
    assert len(ask(database, "list_jobs", jobs=[JOB])["jobs"][0]["hosts"]) == 12


def test_the_fence_rises_and_the_last_success_is_the_fleets(database, win):
    job, seen = stored_job(database), []
    for minute, trigger, result in [
        (0, "timer", "success"),
        (1, "timer", "failure"),
        (2, "timer", "success"),
        (3, "manual", "success"),
        (1, "repeat", "success"),
        (4, "timer", "success"),
    ]:
        winner = win(job, SLOT + 60 * minute, f"h{minute}", trigger)
        seen.append((int(winner.words[1]), int(winner.words[2])))
        assert winner.words[3:5] == ["0", NEVER]
        winner.end(result)

    assert [fence for fence, _ in seen] == sorted({fence for fence, _ in seen})
    assert [success for _, success in seen] == [0, SLOT, SLOT, SLOT + 120, SLOT, SLOT + 120]


def test_the_next_winner_hears_what_people_have_been_told(database, win):
    win(stored_job(database), SLOT).end("failure", 1, trouble="5,6,7,1,0")
    second = win(stored_job(database), SLOT + 60, "b")
    assert second.words[5] == "5,6,7,1,0"
    second.end("none", skip="condition")
    assert history(database) == [("a", "failure"), ("b", "condition")]


def test_the_databases_clock_decides(database, claim, win):
    job, soon = stored_job(database, CRON_DEADLINE="30"), int(time.time()) + 2
    win(job, soon, ahead=120)
    assert time.time() >= soon
    assert claim(job, soon + 3600, ahead=3600).verdict()[:3] == ["skip", "early", "by"]
    assert claim(job, soon - 120, "slow", ahead=-120).verdict() == ["skip", "deadline"]
    ahead = {
        host["host"]: host["ahead_usec"] / 1e6 for host in ask(database, "list_jobs", jobs=[JOB])["jobs"][0]["hosts"]
    }
    assert ahead == pytest.approx({"a": 3600, "slow": -120}, abs=10)


def test_overlap_skip(database, claim, win):
    job = stored_job(database, CRON_OVERLAP="skip")
    first = win(job, SLOT)
    assert claim(job, SLOT + 60, "b").verdict() == ["skip", "overlap"]
    assert claim(job, SLOT + 61, "b", "manual").verdict() == ["skip", "overlap"]
    first.end()
    assert claim(job, SLOT + 60, "c").verdict() == ["skip", "overlap", "b"]
    win(job, SLOT + 120, "b")


def test_overlap_wait_keeps_the_newest_slot_and_outlives_a_waiting_host(database, short_lease, claim, win):
    job = stored_job(database, CRON_OVERLAP="wait")
    first = win(job, SLOT)
    waiting = []
    for slot, host in (SLOT + 60, "b"), (SLOT + 120, "b"), (SLOT + 120, "c"):
        waiting.append(claim(job, slot, host))
        assert waiting[-1].line()[0] == "wait"
    assert waiting[0].verdict() == ["skip", "superseded"]
    waiting[1].kill()
    first.end()
    assert waiting[2].verdict()[0] == "won"
    assert history(database) == [("a", "success"), ("b", "superseded"), ("c", "running")]


def test_overlap_replace(database, short_lease, claim, win):
    job = stored_job(database, CRON_OVERLAP="replace")
    first, second = win(job, SLOT), claim(job, SLOT + 60, "b")
    eventually(lambda: first.line() == ["end", "0", "replaced"])
    assert second.line()[0] == "wait" and second.line(0.2) is None
    first.end("replaced")
    assert second.verdict()[0] == "won"


def test_a_lock_lets_so_many_in_and_the_rest_in_order(database, short_lease, claim, win):
    jobs = [stored_job(database, f"import{n}", CRON_LOCK="disk:2") for n in range(4)]
    running, waiting = [win(job, SLOT) for job in jobs[:2]], []
    for job in jobs[2:]:
        waiting.append(claim(job, SLOT, "b"))
        assert waiting[-1].line()[-1] == "lock"
    heir = claim(jobs[2], SLOT + 60, "b")
    assert waiting[0].verdict() == ["skip", "superseded"]

    running[0].end()
    assert heir.verdict()[0] == "won" and waiting[1].line(0.2) is None
    running[1].kill()
    assert waiting[1].verdict()[0] == "won"


def test_backfill_runs_what_has_succeeded_on_no_host(database, claim, win):
    job = stored_job(database)
    win(job, SLOT).end()
    win(job, SLOT + 60).end("failure", 1)
    assert claim(job, SLOT, "b", "backfill").verdict() == ["skip", "elsewhere", "a"]
    for slot in SLOT + 60, SLOT + 120:
        mending = win(job, slot, "b", "backfill")
        assert claim(job, slot, "c", "backfill").verdict() == ["skip", "elsewhere", "b"]
        mending.end()
        assert claim(job, slot, "c", "catch-up").verdict() == ["skip", "elsewhere", "b"]


def test_no_slot_is_skipped_for_a_backlog(database, short_lease, claim, win):
    job = stored_job(database, CRON_OVERLAP="skip", PERSISTENT="all")
    first = win(job, SLOT, "a", "catch-up")
    for slot, trigger in (SLOT + 60, "catch-up"), (SLOT + 600, "timer"):
        following = claim(job, slot, "b", trigger)
        assert following.line()[0] == "wait"
        first.end()
        assert following.verdict()[0] == "won"
        first = following


def test_a_run_that_must_be_alone_ends_before_another_starts(database, short_lease, link, claim, win):
    first = win(stored_job(conninfo(link.port), CRON_OVERLAP="wait"), SLOT)
    until = int(first.words[4])
    link.state = "stalled"
    win(stored_job(database, CRON_OVERLAP="wait"), SLOT + 60, "b")
    started = time.monotonic()
    while words := first.line(0):
        until = int(words[1])
    assert until / 1e6 < started - 0.4
    assert history(database) == [("a", "interrupted"), ("b", "running")]
    link.state = "up"
    eventually(lambda: first.line() == ["end", "0", "interrupted"])


def test_a_dead_winner_is_followed_only_under_retries(database, short_lease, claim, win):
    plain, retried = stored_job(database, "plain"), stored_job(database, CRON_RETRIES="1")
    winners = [win(plain, SLOT), win(retried, SLOT)]
    others = {host: claim(retried, SLOT, host) for host in "bc"}
    assert all(other.line()[-1] == "a" for other in others.values())
    for winner in winners:
        winner.kill()

    verdicts = {host: other.verdict() for host, other in others.items()}
    (heir,) = [host for host, words in verdicts.items() if words[0] == "won"]
    assert verdicts[heir][3] == "1" and ["skip", "elsewhere", heir] in verdicts.values()
    assert claim(plain, SLOT, "b").verdict() == ["skip", "elsewhere", "a"]
    assert history(database) == [("a", "interrupted"), ("a", "interrupted"), (heir, "running")]


def test_hosts_that_stand_by_leave_a_failure_to_the_winner(database, short_lease, claim, win):
    job = stored_job(database, CRON_RETRIES="3")
    winner, other = win(job, SLOT), claim(job, SLOT, "b")
    assert other.line()[0] == "wait"
    winner.end("failure", 1)
    assert other.verdict() == ["skip", "elsewhere", "a"]


def test_a_lost_reply_costs_nothing(database, link, win):
    link.lose = b'"won"'
    winner = win(stored_job(conninfo(link.port)), SLOT)
    link.lose = b"{}"
    winner.end()
    assert link.lost == 2 and history(database) == [("a", "success")]


def test_a_database_that_is_down_is_tried_until_the_deadline(database, link, claim):
    link.state = "cut"
    patient = claim(stored_job(conninfo(link.port)), SLOT)
    assert claim(stored_job(conninfo(link.port), CRON_DEADLINE="5"), SLOT, late=4.5).verdict()[:2] == [
        "skip",
        "unclaimed",
    ]
    link.state = "up"
    assert patient.verdict()[0] == "won"


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://cron:hunter2%zz@127.0.0.1:{port}/ops",
        "postgresql://127.0.0.1:hunter2/x@127.0.0.1:{port}/ops",
        "postgresql://cron:hunter2@127.0.0.1:{port}/hunter2",
        "host=127.0.0.1 port={port} password=two hunter2",
    ],
)
def test_errors_hold_no_password(server, claim, capfd, text):
    words = claim(stored_job(text.format(port=server.port), CRON_DEADLINE="1"), SLOT, late=1).verdict()
    assert words[:2] == ["skip", "unclaimed"] and len(words) > 4
    assert "hunter2" not in " ".join(words) + capfd.readouterr().err


def test_a_key_in_an_engine_is_refused(database, claim):
    assert claim(stored_job(f"{database}?sslkey=some:key"), SLOT).verdict()[:3] == ["skip", "unclaimed", "sslkey"]


def test_pauses(database, claim, win):
    job, other = stored_job(database), stored_job(database, "other")
    assert ask(database, "pause", jobs=[JOB], pause={"by": "root on a"})["paused"] == [JOB]
    ask(database, "pause", pause={"by": "root on a"})
    assert claim(other, SLOT).verdict() == ["skip", "paused"]
    win(job, SLOT + 1, trigger="manual").end()

    assert ask(database, "pause") == {"pause": None, "paused": [JOB]}
    assert claim(other, SLOT, "b", "catch-up").verdict() == ["skip", "paused", "a"]
    win(other, SLOT + 60)
    assert claim(job, SLOT + 60).verdict() == ["skip", "paused"]
    ask(database, "pause", jobs=[JOB], pause={"until": utc(time.time() - 1)})
    win(job, SLOT + 120)


def test_pruning_keeps_a_year_of_a_daily_job_and_forgets_no_claim(server, database, claim, win):
    for name in "daily", "often":
        win(stored_job(database, name), SLOT).end()
    server.sql(f"""
        INSERT INTO crontimer.runs (token, job, slot, kind, turn, trigger, backlog, host, state, outcome, asked)
        SELECT job || n, job, to_timestamp({SLOT}) - n * step, 'once', 1, 'timer', false, 'a', 'ended', 'success', now()
        FROM (VALUES ('cron-shop-daily', interval '1 day'), ('cron-shop-often', '1 hour')) AS steps (job, step),
             generate_series(1, 1000) AS n;
        UPDATE crontimer.jobs SET pruned = now() - interval '2 days';
        UPDATE crontimer.hosts SET seen = now() - interval '31 days', due = now() - interval '31 days'""")
    win(stored_job(database), SLOT).end()

    daily, often = server.sql(
        "SELECT count(*) FROM crontimer.runs WHERE job <> 'cron-shop-billing' GROUP BY job ORDER BY job"
    ).split()
    assert int(daily) == 400 and 718 <= int(often) <= 720
    assert server.sql("SELECT job FROM crontimer.hosts") == JOB
    old = SLOT - 500 * 86400
    assert claim(stored_job(database, "daily"), old, trigger="catch-up").verdict() == ["skip", "unknown"]
    win(stored_job(database, "daily"), old, trigger="repeat")


def test_a_role_with_few_rights_and_odd_defaults(server, database, claim):
    server.sql("CREATE ROLE app LOGIN; ALTER ROLE app SET default_transaction_isolation = serializable")
    server.sql("ALTER ROLE app SET timezone = 'Asia/Kolkata'; ALTER ROLE app SET datestyle = German")
    limited = conninfo(server.port, "app")
    words = claim(stored_job(limited, CRON_DEADLINE="1"), SLOT, late=1).verdict()
    assert " ".join(words) == "skip unclaimed cannot make the tables: permission denied for database ops"

    server.sql(helper.SCHEMA.read_text() * 2)
    server.sql(examples_for("fleet grants")[0].text)
    claims = [claim(stored_job(limited), SLOT, host) for host in "abcdef"]
    assert sorted(each.verdict()[0] for each in claims) == ["skip"] * 5 + ["won"]
    assert ask(limited, "list_runs", count=1)["runs"][0]["slot"] == utc(SLOT)


def test_the_manuals_database_will_do(server, win):
    server.sql(examples_for("fleet database")[0].text.replace("cron", "cron2").replace("ops", "ops2"))
    win(stored_job(conninfo(server.port, "cron2", "ops2")), SLOT)


def test_later_tables_serve_this_release_until_they_say_otherwise(server, database, claim, win):
    win(stored_job(database), SLOT).end()
    server.sql("UPDATE crontimer.fleet SET version = 2; ALTER TABLE crontimer.runs ADD later text")
    win(stored_job(database), SLOT + 60).end()
    assert server.sql("UPDATE crontimer.fleet SET oldest_version = 2 RETURNING version") == "2"
    words = claim(stored_job(database, CRON_DEADLINE="1"), SLOT + 120, late=1).verdict()
    assert re.fullmatch("skip unclaimed .* need a later release .*", " ".join(words))


@pytest.fixture
def replicated(server, database, short_lease, cleanup):
    """A primary, its standby, the link between them, and a connection string that lists both."""
    primary = server.standby()
    cleanup.callback(primary.destroy)
    primary.promote()
    link = Link(primary.port)
    cleanup.callback(link.close)
    standby = primary.standby(link.port)
    cleanup.callback(standby.destroy)
    return primary, standby, link, f"postgresql://cron@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/ops"


def test_a_promotion_that_loses_claims_doubles_nothing(replicated, claim, win):
    primary, standby, link, both = replicated
    job, slot = stored_job(both), int(time.time()) + 1
    link.state = "cut"
    dead, alive = win(job, slot), win(job, slot + 1)
    dead.kill()
    alive.process.send_signal(signal.SIGSTOP)
    primary.stop()
    standby.promote()
    standby.sql("CHECKPOINT")

    # The promotion is first noticed after this slot has come, and must not cost it.
    later = int(time.time()) + 2
    time.sleep(later - time.time())
    assert int(win(job, later, "b").words[1]) > int(alive.words[1])

    assert [claim(job, lost, "b").verdict() for lost in (slot, slot + 1)] == [["skip", "unknown"]] * 2
    alive.process.send_signal(signal.SIGCONT)
    alive.end()
    assert history(both) == [("b", "unknown"), ("a", "success"), ("b", "running")]


def test_a_commit_that_the_synchronous_standby_lacks_is_no_win(replicated, claim, win):
    primary, _, link, both = replicated
    slot = int(time.time()) + 2
    win(stored_job(both), slot).end()
    primary.make_synchronous()
    link.state = "stalled"
    waiting = claim(stored_job(both, "other"), slot)
    for _ in range(2):
        eventually(primary.cancel_waiting_commits)
    assert waiting.line(0.3) is None
    link.state = "up"
    assert waiting.verdict()[0] == "won"


def test_a_short_campaign():
    evidence = campaign.run(Crontimer(), seed=1, count=len(campaign.SHARES), rest=LEASE + 2)
    judgement = checker.judge(evidence)
    assert judgement.violations == []
    assert judgement.counts["plain: slots"] > judgement.counts["plain: lost"]


def test_the_checker_catches_a_claim_that_ignores_other_hosts():
    broken = Crontimer(sabotage=("IF run.token = me.token OR run.state = 'waiting' THEN", "IF true THEN"))
    evidence = campaign.run(broken, seed=1, count=1, kinds=["lose-reply"], rest=1.5)
    assert checker.judge(evidence).counts["plain: doubled"] > 0
