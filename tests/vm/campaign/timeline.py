"""The evidence in the order of time: what the clock did, and which slots started when."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from .evidence import Evidence, Line, Place, Record
from .jobs import PERIODS

CORRECTION = 3 * 3600
# How long a firing may take to reach the job's first command.
FIRING = 3
ON_TIME = 60 + FIRING


@dataclass(frozen=True)
class Jump:
    """A step of the clock, or the way from one boot to the next."""

    before: Line
    after: Line

    @property
    def size(self) -> float:
        return self.after.clock - self.before.clock

    @property
    def is_small_step_forward(self) -> bool:
        return self.after.name == "@step-to" and 0 < self.size <= CORRECTION


def describe(job: str, slot: int, place: Place) -> str:
    return f"{job} {datetime.fromtimestamp(slot, UTC):%FT%TZ} (boot {place.boot + 1}, {place.uptime:.3f} s)"


class Timeline:
    def __init__(self, evidence: Evidence) -> None:
        self.lines = evidence.lines
        self.records = evidence.records
        self.events = [line for line in self.lines if line.name.startswith("@")]
        ends = [line for line in self.events if line.name in ("@up", "@step-from", "@step-to", "@down", "@cut")]
        # Stretches in which the machine was up and the clock left alone.
        self.stretches = list(zip(ends[::2], ends[1::2], strict=True))
        self.jumps = [Jump(earlier[1], later[0]) for earlier, later in pairwise(self.stretches)]
        self.starts: dict[tuple[str, int], list[Line]] = defaultdict(list)
        for line in self.lines:
            if line.name in PERIODS:
                self.starts[line.name, line.slot].append(line)

    def events_between(self, first: Place, last: Place) -> set[str]:
        return {line.name for line in self.events if first <= line.place <= last}

    def next_event(self, since: Place, *names: str) -> Place:
        """The first with one of these names, or else the end of the boot."""
        ends = (line.place for line in self.events if line.place >= since and line.name in (*names, "@down", "@cut"))
        return min(next(ends, since), Place(since.boot, float("inf")))

    def records_of(self, job: str, slot: int, since: Place) -> list[Record]:
        return [r for r in self.records if r.job == job and r.first <= slot <= r.last and r.place >= since]

    def readings_near(self, place: Place) -> list[tuple[Place, float]]:
        """What the clock may have shown to a firing at this place, and when."""
        return [
            (at, begin.clock + at.uptime - begin.place.uptime)
            for begin, end in self.stretches
            if begin.place.boot == place.boot
            and (begin.name == "@up" or begin.place <= place.plus(FIRING))
            and (end.name != "@step-from" or end.place >= place.plus(-FIRING))
            for at in (place.plus(-FIRING), place.plus(FIRING))
        ]

    def arrival(self, job: str, slot: int, before: Place) -> Place | None:
        """When the slot last became the job's newest in this boot."""
        for begin, end in reversed(self.stretches):
            came = begin.place.plus(max(slot - begin.clock, 0))
            reach = ON_TIME if begin.name == "@up" else PERIODS[job]
            if (
                came.boot == before.boot
                and came <= before.plus(0.1)
                and begin.clock - reach < slot <= end.clock + FIRING
            ):
                return came
        return None

    def passed_over(self, slot: int, before: Place) -> bool:
        """Whether the slot came while the machine was off, or the clock stepped over it."""
        return any(
            jump.before.place <= before and jump.before.clock - FIRING <= slot <= jump.after.clock
            for jump in self.jumps
        )
