"""Three hosts and a database under seeded faults. The third host goes through PgBouncer."""

import os
import random
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from fleet.checker import Evidence, Fault, read_events
from fleet.contestants import LEASE, Contestant
from fleet.link import Link
from fleet.servers import Postgres, eventually, pool, scratch

# Of every 100 faults.
SHARES = {
    "kill": 20,
    "freeze": 16,
    "clock": 14,
    "cut": 14,
    "stall": 8,
    "lose-reply": 18,
    "restart": 2,
    "crash": 2,
    "promote-synchronous": 3,
    "promote-asynchronous": 3,
}


def deal(seed: int, count: int, kinds: list[str]) -> list[str]:
    """Every kind comes once before any comes twice."""
    chance = random.Random(seed)
    first = chance.sample(kinds, len(kinds))
    return (first + chance.choices(kinds, [SHARES[kind] for kind in kinds], k=count))[:count]


@dataclass
class Host:
    name: str
    link: Link
    port: int
    process: subprocess.Popen[bytes] | None = None
    healthy: bool = False

    def signal(self, number: int) -> None:
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        if self.process:
            self.process.wait()
        self.process = None


class Campaign:
    def __init__(self, contestant: Contestant, seed: int, directory: Path, stack: ExitStack) -> None:
        self.contestant, self.directory, self.stack = contestant, directory, stack
        self.chance = random.Random(seed)
        self.log = directory / "log"
        self.log.touch()
        self.faults: list[Fault] = []
        self.healers: list[threading.Thread] = []

        self.primary = Postgres(directory)
        stack.callback(lambda: self.primary.destroy())
        contestant.prepare(directory, self.primary.create())
        self.hosts = []
        for name in "abc":
            link = self.link()
            host = Host(name, link, stack.enter_context(pool(directory, link.port)) if name == "c" else link.port)
            stack.callback(host.kill)
            self.hosts.append(host)
            self.set_clock(host, 0)
            self.boot(host)
            host.healthy = True
        stack.callback(self.await_healing)

    def link(self) -> Link:
        link = Link(self.primary.port)
        self.stack.callback(link.close)
        return link

    def set_clock(self, host: Host, ahead: int) -> None:
        draft = self.directory / f"draft-{host.name}"
        draft.write_text(f"{ahead:+}")
        draft.replace(self.directory / f"clock-{host.name}")

    def boot(self, host: Host) -> None:
        command, environment = self.contestant.command(self.directory, host.name, host.port)

        def is_up() -> bool:
            # Quartz gives up if the database is down as it starts.
            if not host.process or host.process.poll() is not None:
                host.process = subprocess.Popen(list(map(str, command)), env=environment, start_new_session=True)
            return any(event.kind == "up" and event.host == host.name for event in read_events(self.log, offset))

        offset = self.log.stat().st_size
        eventually(is_up, 300)

    def victim(self, pick: float) -> Host:
        """The winner of the newest run, more often than not. One host always stays healthy."""
        eventually(lambda: sum(host.healthy for host in self.hosts) > 1, 300)
        healthy = [host for host in self.hosts if host.healthy]
        if pick < 0.7:
            offset = self.log.stat().st_size
            with suppress(AssertionError):
                winners = eventually(lambda: [e.host for e in read_events(self.log, offset) if e.kind == "won"], 0.3)
                healthy = [host for host in healthy if host.name == winners[-1]] or healthy
        return healthy[int(pick * 1000) % len(healthy)]

    def heal(self, host: Host, fault: Fault, seconds: float, cure: Callable[[], None]) -> None:
        def later() -> None:
            time.sleep(seconds)
            cure()
            fault.ended = time.time()
            host.healthy = True

        host.healthy = False
        self.healers.append(threading.Thread(target=later))
        self.healers[-1].start()

    def await_healing(self) -> None:
        for healer in self.healers:
            healer.join()

    def hurt_host(self, kind: str, pick: float, seconds: float, ahead: int) -> None:
        host = self.victim(pick)
        fault = Fault(kind, host.name, time.time())
        self.faults.append(fault)
        if kind == "kill":
            host.kill()
            self.heal(host, fault, 0, lambda: self.boot(host))
        elif kind == "freeze":
            host.signal(signal.SIGSTOP)
            self.heal(host, fault, seconds, lambda: host.signal(signal.SIGCONT))
        elif kind == "clock":
            self.set_clock(host, ahead)
            self.heal(host, fault, max(seconds, 1.1), lambda: self.set_clock(host, 0))
        else:
            host.link.state = "cut" if kind == "cut" else "stalled"
            self.heal(host, fault, seconds, lambda: setattr(host.link, "state", "up"))

    def promote(self, synchronous: bool) -> None:
        """Replication stops for a slot or two before the primary dies. One host asks for those only afterwards."""
        replication = self.link()
        standby = self.primary.standby(replication.port)
        self.stack.callback(standby.destroy)
        if synchronous:
            self.primary.make_synchronous()

        late = self.victim(0.9)
        late.link.state = replication.state = "stalled"
        time.sleep(1.2)
        self.primary.cancel_waiting_commits()
        time.sleep(0.2)
        replication.state = "cut"
        self.primary.destroy()
        standby.promote()
        self.primary = standby
        for host in self.hosts:
            host.link.target = standby.port
        late.link.state = "up"

    def inflict(self, kind: str) -> None:
        # Drawn for every kind, so that a seed gives the same faults whatever the timing.
        pick, seconds = self.chance.random(), self.chance.choice([0.3, 0.3, 0.6, 1.1, LEASE + 0.7])
        ahead = self.chance.choice([-1, 1]) * self.chance.randint(60, 180)
        began = time.time()
        time.sleep(self.chance.uniform(0, 0.3))

        if kind in ("kill", "freeze", "clock", "cut", "stall"):
            self.hurt_host(kind, pick, seconds, ahead)
            return
        if kind == "lose-reply":
            time.sleep((0.99 - time.time()) % 1)
            for host in self.hosts:
                host.link.lose = self.contestant.commit_reply
            time.sleep(0.15)
            for host in self.hosts:
                host.link.lose = None
        elif kind in ("restart", "crash"):
            self.primary.stop(crash=kind == "crash")
            self.primary.start()
        else:
            self.promote(synchronous=kind == "promote-synchronous")
        self.faults.append(Fault(kind, "", began, time.time()))


def run(contestant: Contestant, seed: int, count: int, kinds: list[str] | None = None, rest: float = 30) -> Evidence:
    """`rest` is how long the hosts get afterwards for what is still open."""
    with ExitStack() as stack:
        campaign = Campaign(contestant, seed, stack.enter_context(scratch()), stack)
        first, repairs = int(time.time()) + 2, 0
        time.sleep(first - time.time())
        for kind in deal(seed, count, kinds or list(SHARES)):
            campaign.inflict(kind)
            repairs += contestant.repair(campaign.primary)
        campaign.await_healing()
        repairs += contestant.repair(campaign.primary)
        last = int(time.time())
        time.sleep(rest)

        evidence = Evidence(
            slots={job: range(first + -first % period, last, period) for job, period in contestant.periods.items()},
            faults=campaign.faults,
            events=read_events(campaign.log),
            records=contestant.records(campaign.primary),
            repairs=repairs,
            lost_replies=sum(host.link.lost for host in campaign.hosts),
        )
    return evidence
