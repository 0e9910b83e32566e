"""Judges a campaign by what the jobs wrote. It knows nothing of how slots are claimed."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path


@dataclass
class Fault:
    kind: str
    host: str
    began: float
    ended: float = math.inf


@dataclass(frozen=True)
class Event:
    """start and end come from the job; won, skip, cut and up from its host."""

    kind: str
    job: str
    slot: int
    host: str
    time: float
    detail: str


def read_events(log: Path, offset: int = 0) -> list[Event]:
    with log.open() as file:
        file.seek(offset)
        rows = [line.split() for line in file if line.endswith("\n")]
    return [Event(kind, job, int(slot), host, float(time), detail) for kind, job, slot, host, time, detail in rows]


@dataclass
class Evidence:
    slots: dict[str, range]
    faults: list[Fault]
    events: list[Event]
    records: dict[tuple[str, int], str]
    repairs: int
    lost_replies: int

    def first_fault(self, kind: str, host: str, after: float) -> float:
        matches = (f.began for f in self.faults if f.kind == kind and f.host == host and f.ended > after)
        return min(matches, default=math.inf)


@dataclass
class Judgement:
    counts: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)

    def object(self, job: str, what: str, slot: int) -> None:
        self.counts[f"{job}: {what}"] += 1
        self.violations.append(f"{job}: {what}: {slot}")


def judge_slot(evidence: Evidence, job: str, slot: int, events: list[Event], judgement: Judgement) -> None:
    starts = [event for event in events if event.kind == "start"]
    record = evidence.records.get((job, slot))

    if len(starts) > (2 if job == "retried" else 1):
        judgement.object(job, "doubled", slot)
    elif len(starts) == 2:
        judgement.counts[f"{job}: tried again"] += 1
    if any(start.time < slot for start in starts):
        judgement.object(job, "early", slot)
    if slot not in evidence.slots[job]:
        return

    judgement.counts[f"{job}: slots"] += 1
    if any(event.kind == "end" for event in events):
        return

    judgement.counts[f"{job}: lost"] += 1
    # A real host's ledger shows a run that it had won, and that never ended, as interrupted.
    on_host = any(event.kind == "won" or (event.kind == "skip" and event.detail != "elsewhere") for event in events)
    if record not in (None, "success", "running", "waiting"):
        judgement.counts[f"{job}: lost, in the database as {record}"] += 1
    elif on_host:
        judgement.counts[f"{job}: lost, on record only on a host"] += 1
    else:
        judgement.object(job, "lost without a record", slot)

    # Some host is always up, so only a dead winner or a failover may cost a slot that has no policy to obey.
    causes = {f.kind for f in evidence.faults if f.ended > slot - 1 and f.began < slot + 10}
    if job == "plain" and not any(kind == "kill" or kind.startswith("promote") for kind in causes):
        judgement.object(job, "lost without a cause", slot)


def judge_turns(evidence: Evidence, job: str, events: list[Event], judgement: Judgement) -> None:
    """Runs that must not overlap. A frozen host cannot end its run, and only the fence gives that run away."""
    ends = {event.detail: event.time for event in reversed(events) if event.kind in ("end", "cut")}
    starts = sorted((event for event in events if event.kind == "start"), key=lambda event: int(event.detail))
    won = {event.detail: event.time for event in events if event.kind == "won"}

    for earlier, later in pairwise(starts):
        if earlier.detail == later.detail:
            judgement.object(job, "a fence given twice", later.slot)
        ended = ends.get(earlier.detail) or evidence.first_fault("kill", earlier.host, earlier.time)
        if ended <= later.time:
            continue
        if evidence.first_fault("freeze", earlier.host, won[earlier.detail] - 1) < later.time:
            judgement.counts[f"{job}: overlapped by a frozen host with a lower fence"] += 1
        else:
            judgement.object(job, "overlapped", later.slot)


def judge(evidence: Evidence) -> Judgement:
    judgement = Judgement(Counter(f"faults: {fault.kind}" for fault in evidence.faults))
    judgement.counts["replies lost"] = evidence.lost_replies
    judgement.counts["repairs by hand"] = evidence.repairs
    by_slot: dict[tuple[str, int], list[Event]] = defaultdict(list)
    by_slot.update({(job, slot): [] for job, slots in evidence.slots.items() for slot in slots})
    for event in evidence.events:
        if event.kind != "up":
            by_slot[event.job, event.slot].append(event)

    for (job, slot), events in sorted(by_slot.items()):
        judge_slot(evidence, job, slot, events, judgement)
        if job == "retried":
            judge_turns(evidence, job, events, judgement)
    judge_turns(evidence, "alone", [event for event in evidence.events if event.job == "alone"], judgement)
    return judgement
