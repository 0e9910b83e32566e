"""Holds the evidence against the promises. It works out the slots by itself, and shares no code with crontimer."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from .catch_up import check_catch_up
from .evidence import Evidence, Line, Place
from .jobs import DURATIONS, EACH, LOCKED, LONGEST_WAIT, PERIODS
from .lock import check_lock
from .pauses import check_pauses
from .plan import HOME_ZONE
from .timeline import CORRECTION, FIRING, ON_TIME, Timeline, describe

# check_pauses() says when "paused" is right.
POLICY_SKIPS = ("overlap", "paused")


class Checker:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.figures: Counter[str] = Counter()
        self.timeline = Timeline(evidence)
        self.zones = [line for line in self.timeline.events if line.name.startswith("@zone=")]

    def violations(self) -> list[str]:
        return [
            *(f"A ledger was lost: {message}" for message in self.evidence.damage),
            *self._check_ids(),
            *self._check_starts(),
            *self._check_slots(),
            *self._check_cut_runs(),
            *check_lock(self.timeline, self._due(), self.figures),
            *check_pauses(self.timeline, self.figures),
            *check_catch_up(self.timeline, self.figures),
        ]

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

    def _check_starts(self) -> Iterator[str]:
        for (job, slot), lines in self.timeline.starts.items():
            for line in lines:
                on_schedule = any(self._is_slot(job, slot, line.place.plus(-ago)) for ago in (0, ON_TIME))
                if not (on_schedule or (job == "edited" and slot % 60 == 0)) or not self._is_timely(line):
                    yield f"Started off schedule: {describe(job, slot, line.place)}"
            for earlier, later in pairwise(lines):
                self.figures["slots that came round again"] += 1
                if self._setback(earlier, later) <= (CORRECTION if job == "fixed" else 0):
                    yield f"Came round again against the rule: {describe(job, slot, later.place)}"

    def _is_timely(self, line: Line) -> bool:
        # check_lock() and check_catch_up() say how late these may be.
        if line.name in LOCKED:
            return self.timeline.arrival(line.name, line.slot, line.place) is not None
        if line.name == EACH and self.timeline.passed_over(line.slot, line.place):
            return True

        late = line.clock - line.slot
        recent = [
            jump for jump in self.timeline.jumps if line.place.plus(-FIRING) <= jump.after.place <= line.place.plus(1)
        ]
        # The clock may be stepped between the gate and the job.
        if any(0 <= late - size < ON_TIME for size in (0, *(jump.size for jump in recent))):
            return True
        if line.name.startswith("persistent") and 0 <= late < PERIODS[line.name] + FIRING and recent:
            return True
        return any(
            jump.is_small_step_forward
            and line.place.plus(-ON_TIME) <= jump.before.place <= line.place
            and jump.before.clock - FIRING <= line.slot <= jump.after.clock
            for jump in self.timeline.jumps
        )

    def _setback(self, earlier: Line, later: Line) -> float:
        """The furthest that the clock fell behind an earlier reading between two starts."""
        highest, setback = -math.inf, 0.0
        for jump in self.timeline.jumps:
            if earlier.place.plus(-FIRING) <= jump.after.place <= later.place.plus(FIRING):
                highest = max(highest, jump.before.clock)
                setback = max(setback, highest - jump.after.clock + FIRING * (jump.after.name == "@up"))
        return setback

    def _due(self) -> Iterator[tuple[str, int, Place]]:
        """Each time that the clock reached a slot, and each fixed slot that a step of up to 3 hours passed."""
        for job, period in PERIODS.items():
            ways = list(self.timeline.stretches)
            if job == "fixed":
                ways += [(jump.before, jump.after) for jump in self.timeline.jumps if jump.is_small_step_forward]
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
            elif fate not in ("ran", "held back", *POLICY_SKIPS) and not self._was_disturbed(job, place):
                yield f"Lost as '{fate}' with no fault to explain it: {describe(job, slot, place)}"

    def _fate(self, job: str, slot: int, place: Place) -> str | None:
        since = place.plus(-0.1)
        until = place.plus(LONGEST_WAIT if job in LOCKED else ON_TIME)
        if any(since <= line.place <= until for line in self.timeline.starts.get((job, slot), ())):
            return "ran"
        if job == "fixed" and any(
            jump.after.place <= place.plus(0.1) and 0 <= jump.before.clock - slot <= CORRECTION
            for jump in self.timeline.jumps
        ):
            return "held back"
        if records := self.timeline.records_of(job, slot, since):
            # The end of a run from the slot's last round may be recorded just before this round's skip.
            skips = (record for record in records if record.word in POLICY_SKIPS and record.place <= until)
            return next(skips, records[0]).word
        if any(line.place > place for line in self.timeline.starts.get((job, slot), ())):
            return "ran later"
        # If the clock moves on before the first firing after a step back, the job has seen no second round.
        moved_on = self.timeline.events_between(place, place.plus(FIRING)) & {"@step-from", "@cut", "@down"}
        return "settled in an earlier round" if moved_on and self.timeline.records_of(job, slot, Place(0, 0)) else None

    def _was_disturbed(self, job: str, place: Place) -> bool:
        """Reloads, edits, zones and disks may cost no slot."""
        at_firing = self.timeline.events_between(
            place.plus(-FIRING), place.plus(LONGEST_WAIT if job in LOCKED else FIRING)
        )
        before = self.timeline.events_between(place.plus(-PERIODS[job]), place) if job != "fixed" else set()
        return bool(at_firing & {"@kill", "@cut", "@down", "@step-from"} or before & {"@step-to", "@up"})

    def _check_cut_runs(self) -> Iterator[str]:
        ended = {(line.name, line.run) for line in self.evidence.lines}
        for line in self.evidence.lines:
            if line.name not in DURATIONS or (f"{line.name}-end", line.run) in ended:
                continue
            cut_off = self.timeline.events_between(
                line.place.plus(-FIRING), line.place.plus(DURATIONS[line.name] + FIRING)
            )
            expected = {"interrupted"} if not cut_off & {"@kill", "@down"} else {"interrupted", "stopped"}
            self.figures["runs cut off by a power cut"] += expected == {"interrupted"}
            if not any(
                record.job == line.name and record.first == line.slot and record.word in expected
                for record in self.evidence.records
                if record.place >= line.place
            ):
                yield f"Cut off, but not on record as such: {describe(line.name, line.slot, line.place)}"
