"""Holds the evidence against the promises. It works out the slots by itself, and shares no code with crontimer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from .evidence import Evidence, Line, Place
from .plan import HOME_ZONE

CORRECTION = 3 * 3600
# "edited" has these slots under both of its schedules.
PERIODS = {"fixed": 60, "edited": 120, "slow": 120, "slow-confined": 180, "persistent": 180, "persistent-confined": 300}
# How long the jobs run that outlast their next slot.
DURATIONS = {"slow": 150, "slow-confined": 200}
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


class Checker:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.figures: Counter[str] = Counter()
        self.events = [line for line in evidence.lines if line.name.startswith("@")]
        self.zones = [line for line in self.events if line.name.startswith("@zone=")]
        ends = [line for line in self.events if line.name in ("@up", "@step-from", "@step-to", "@down", "@cut")]
        # Stretches in which the machine was up and the clock left alone.
        self.stretches = list(zip(ends[::2], ends[1::2], strict=True))
        self.jumps = [Jump(earlier[1], later[0]) for earlier, later in pairwise(self.stretches)]
        self.starts: dict[tuple[str, int], list[Line]] = defaultdict(list)

    def violations(self) -> list[str]:
        return [*self._check_ids(), *self._check_starts(), *self._check_slots(), *self._check_cut_runs()]

    def _zone_at(self, place: Place) -> ZoneInfo:
        names = [line.name.partition("=")[2] for line in self.zones if line.place <= place]
        return ZoneInfo(names[-1] if names else HOME_ZONE)

    def _is_slot(self, job: str, slot: int, place: Place) -> bool:
        if job != "fixed":
            return slot % PERIODS[job] == 0
        zone = self._zone_at(place)
        local, just_before = (datetime.fromtimestamp(t, zone) for t in (slot, slot - 1))
        ends_lost_hour = local.hour == (just_before.hour + 2) % 24
        return ends_lost_hour or (slot % 60 == 0 and local.minute % 5 == 1 and local.hour < 23 and not local.fold)

    def _events_between(self, first: Place, last: Place) -> set[str]:
        return {line.name for line in self.events if first <= line.place <= last}

    def _check_ids(self) -> Iterator[str]:
        seen = set()
        for line in self.evidence.lines:
            if line.name not in PERIODS:
                continue
            self.figures["starts"] += 1
            if (line.name, line.run) in seen:
                yield f"A run id started twice: {describe(line.name, line.slot, line.place)}"
            if "manual" in line.run:
                yield f"Nobody started it by hand: {describe(line.name, line.slot, line.place)}"
            seen.add((line.name, line.run))
            self.starts[line.name, line.slot].append(line)

    def _check_starts(self) -> Iterator[str]:
        for (job, slot), lines in self.starts.items():
            for line in lines:
                on_schedule = any(self._is_slot(job, slot, line.place.plus(-ago)) for ago in (0, ON_TIME))
                if not (on_schedule or (job == "edited" and slot % 60 == 0)) or not self._is_timely(line):
                    yield f"Started off schedule: {describe(job, slot, line.place)}"
            for earlier, later in pairwise(lines):
                self.figures["slots that came round again"] += 1
                if self._setback(earlier, later) <= (CORRECTION if job == "fixed" else 0):
                    yield f"Came round again against the rule: {describe(job, slot, later.place)}"

    def _is_timely(self, line: Line) -> bool:
        late = line.clock - line.slot
        recent = [jump for jump in self.jumps if line.place.plus(-FIRING) <= jump.after.place <= line.place.plus(1)]
        # The clock may be stepped between the gate and the job.
        if any(0 <= late - size < ON_TIME for size in (0, *(jump.size for jump in recent))):
            return True
        if line.name.startswith("persistent") and 0 <= late < PERIODS[line.name] + FIRING and recent:
            return True
        return any(
            jump.is_small_step_forward
            and line.place.plus(-ON_TIME) <= jump.before.place <= line.place
            and jump.before.clock - FIRING <= line.slot <= jump.after.clock
            for jump in self.jumps
        )

    def _setback(self, earlier: Line, later: Line) -> float:
        """The furthest that the clock fell behind an earlier reading between two starts."""
        highest, setback = -math.inf, 0.0
        for jump in self.jumps:
            if earlier.place.plus(-FIRING) <= jump.after.place <= later.place.plus(FIRING):
                highest = max(highest, jump.before.clock)
                setback = max(setback, highest - jump.after.clock + FIRING * (jump.after.name == "@up"))
        return setback

    def _due(self) -> Iterator[tuple[str, int, Place]]:
        """Each time that the clock reached a slot, and each fixed slot that a step of up to 3 hours passed."""
        for job, period in PERIODS.items():
            ways = list(self.stretches)
            if job == "fixed":
                ways += [(jump.before, jump.after) for jump in self.jumps if jump.is_small_step_forward]
            for begin, end in ways:
                for slot in range(math.ceil(begin.clock / period) * period, math.ceil(end.clock), period):
                    place = begin.place if begin.name == "@step-from" else begin.place.plus(slot - begin.clock)
                    if all(self._is_slot(job, slot, place.plus(ahead)) for ahead in (-FIRING, FIRING)):
                        yield job, slot, place

    def _check_slots(self) -> Iterator[str]:
        for job, slot, place in self._due():
            self.figures["slots due"] += 1
            fate = self._fate(job, slot, place)
            self.figures[f"slots due: {fate}"] += 1
            if fate is None:
                yield f"Neither ran nor is on record: {describe(job, slot, place)}"
            elif fate not in ("ran", "held back", "overlap") and not self._was_disturbed(job, place):
                yield f"Lost as '{fate}' with no fault to explain it: {describe(job, slot, place)}"

    def _fate(self, job: str, slot: int, place: Place) -> str | None:
        since = place.plus(-0.1)
        if any(since <= line.place <= place.plus(ON_TIME) for line in self.starts.get((job, slot), ())):
            return "ran"
        if job == "fixed" and any(
            jump.after.place <= place.plus(0.1) and 0 <= jump.before.clock - slot <= CORRECTION for jump in self.jumps
        ):
            return "held back"
        for record in self.evidence.records:
            if record.job == job and record.first <= slot <= record.last and record.place >= since:
                return record.word
        return "ran later" if any(line.place > place for line in self.starts.get((job, slot), ())) else None

    def _was_disturbed(self, job: str, place: Place) -> bool:
        """Reloads, edits, zones and disks may cost no slot."""
        at_firing = self._events_between(place.plus(-FIRING), place.plus(FIRING))
        before = self._events_between(place.plus(-PERIODS[job]), place) if job != "fixed" else set()
        return bool(at_firing & {"@kill", "@cut", "@down", "@step-from"} or before & {"@step-to", "@up"})

    def _check_cut_runs(self) -> Iterator[str]:
        ended = {(line.name, line.run) for line in self.evidence.lines}
        for line in self.evidence.lines:
            if line.name not in DURATIONS or (f"{line.name}-end", line.run) in ended:
                continue
            cut_off = self._events_between(line.place.plus(-FIRING), line.place.plus(DURATIONS[line.name] + FIRING))
            expected = {"interrupted"} if not cut_off & {"@kill", "@down"} else {"interrupted", "stopped"}
            self.figures["runs cut off by a power cut"] += expected == {"interrupted"}
            if not any(
                record.job == line.name and record.first == line.slot and record.word in expected
                for record in self.evidence.records
                if record.place >= line.place
            ):
                yield f"Cut off, but not on record as such: {describe(line.name, line.slot, line.place)}"
