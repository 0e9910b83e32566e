"""What a claim costs, with real helpers and a server that syncs its commits."""

import resource
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from fleet.helper import Claim, stored_job
from fleet.servers import Postgres, conninfo, pool, scratch

SLOT = int(time.time()) - 86400


def one_by_one(label: str, database: str) -> None:
    job, spans = stored_job(database, label), []
    for slot in range(SLOT, SLOT + 200):
        began = time.monotonic()
        claim = Claim(job, slot)
        assert claim.verdict()[0] == "won"
        spans.append((time.monotonic() - began) * 1000)
        claim.end()
    tail = statistics.quantiles(spans, n=20)[-1]
    print(
        f"a win, {label}: least {min(spans):.1f} ms, median {statistics.median(spans):.1f} ms, 95% within {tail:.1f} ms"
    )


def crowd(label: str, database: str, hosts: int) -> None:
    """The helpers are started first. The database's clock then lets them all go at the same instant."""
    job, slot = stored_job(database, f"{label}-{hosts}"), int(time.time()) + 3 + hosts // 40
    claims = [Claim(job, slot, f"h{n}") for n in range(hosts)]
    assert all(claim.line() for claim in claims) and time.time() < slot, "the helpers were not ready in time"
    verdicts = Counter(" ".join(claim.verdict()[:2]).rstrip(" 0123456789") for claim in claims)
    print(f"{hosts} hosts, {label}: {dict(verdicts)}, all within {time.time() - slot:.2f} s")
    for claim in claims:
        claim.end()


def machine_seconds() -> float:
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / 100


def stream(database: str) -> None:
    """Ten hosts, 100 jobs, ten slots."""

    def claim_one(n: int) -> bool:
        claim = Claim(stored_job(database, f"job{n // 10 % 100}"), SLOT + n // 1000, f"h{n % 10}")
        won = claim.verdict()[0] == "won"
        claim.end()
        return won

    def helper_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, helpers, machine = time.monotonic(), helper_seconds(), machine_seconds()
    with ThreadPoolExecutor(8) as threads:
        wins = sum(threads.map(claim_one, range(10000)))
    print(
        f"10000 claims, pooled: {wins} wins in {time.monotonic() - began:.1f} s; "
        f"CPU: {helper_seconds() - helpers:.1f} s in the helpers, {machine_seconds() - machine:.1f} s on the machine"
    )


def server_seconds(server: Postgres) -> float:
    assert server.process
    pids = [
        server.process.pid,
        *Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split(),
    ]
    return (
        sum(sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15])) for pid in pids)
        / 100
    )


def run() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ExitStack() as stack:
        directory = stack.enter_context(scratch())
        server = Postgres(directory)
        stack.callback(server.destroy)
        server.create(fsync=True)
        ways = {"direct": conninfo(server.port), "pooled": conninfo(stack.enter_context(pool(directory, server.port)))}

        for label, database in ways.items():
            one_by_one(label, database)
        for hosts in 200, 1000:
            for label, database in ways.items():
                crowd(label, database, hosts)
        before = server_seconds(server)
        stream(ways["pooled"])
        print(f"of that in PostgreSQL: {server_seconds(server) - before:.1f} s")
