"""The rules for timed pauses: nothing starts during one, and nothing is skipped for one that has ended."""

from collections import Counter
from collections.abc import Iterator

from .evidence import Line, Place
from .jobs import PERIODS
from .timeline import CORRECTION, FIRING, Timeline, describe

# How long /var stays read-only, at most.
READ_ONLY = 70


class Pause:
    def __init__(self, timeline: Timeline, made: Line) -> None:
        _, self.target, length = made.name.split("=")
        self.timeline = timeline
        self.made = made
        self.length = int(length)
        later = (line for line in timeline.lines if line.place > made.place)
        # From then on no clock brings it back.
        self.gone = next((line.place for line in later if self._is_ended_by(line)), Place(len(timeline.jumps) + 1, 0))

    def is_for(self, job: str) -> bool:
        return self.target in ("all", job)

    def _least_age(self, place: Place) -> float:
        return place.uptime - (self.made.place.uptime if place.boot == self.made.place.boot else 0)

    def _holds_by_clock(self, place: Place) -> set[bool]:
        answers = set()
        for at, clock in self.timeline.readings_near(place):
            setback = self.made.clock + self._least_age(at) - clock
            answers.add(clock < self.made.clock + self.length - (setback if setback > CORRECTION else 0))
        return answers

    def _is_ended_by(self, line: Line) -> bool:
        """By the next pause of that name, or by a start that comes after both its end and its length."""
        return line.name.startswith(f"@pause={self.target}=") or (
            line.name in PERIODS
            and self.is_for(line.name)
            and self._least_age(line.place) > self.length + FIRING
            and True not in self._holds_by_clock(line.place)
            and "@read-only" not in self.timeline.events_between(line.place.plus(-READ_ONLY), line.place)
        )

    def may_hold(self, place: Place) -> bool:
        return self.made.place <= place <= self.gone.plus(FIRING) and True in self._holds_by_clock(place)

    def must_hold(self, place: Place) -> bool:
        if not self.made.place.plus(FIRING) < place < self.gone or False in self._holds_by_clock(place):
            return False
        # Once it has had its length and the clock has been past its end, it need not come back with the clock.
        return not any(
            self.made.place < end.place <= place
            and self._least_age(end.place) > self.length - FIRING
            and False in self._holds_by_clock(end.place)
            for _, end in self.timeline.stretches
        )


def check_pauses(timeline: Timeline, figures: Counter[str]) -> Iterator[str]:
    pauses = [Pause(timeline, line) for line in timeline.events if line.name.startswith("@pause=")]

    for line in timeline.lines:
        if line.name in PERIODS and any(pause.is_for(line.name) and pause.must_hold(line.place) for pause in pauses):
            yield f"Started during a pause: {describe(line.name, line.slot, line.place)}"

    for record in timeline.records:
        if record.word == "paused" and not record.from_ledger:
            holding = [pause for pause in pauses if pause.is_for(record.job) and pause.may_hold(record.place)]
            figures["skips for a pause of an earlier boot"] += any(
                p.made.place.boot < record.place.boot for p in holding
            )
            if not holding:
                yield f"Skipped for a pause that had ended: {describe(record.job, record.first, record.place)}"
