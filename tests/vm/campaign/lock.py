"""The rules for the jobs that share a CRON_LOCK."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .evidence import Line, Place
from .jobs import DURATIONS, LOCKED, lock_room
from .timeline import FIRING, Timeline, describe

# How long the next run may take to notice that a supervisor was killed.
NOTICE = 20


@dataclass(frozen=True)
class Hold:
    """A run's hold on the lock. Which of several kills met its supervisor is not known."""

    start: Line
    earliest_end: Place
    latest_end: Place
    killed: bool


@dataclass(frozen=True)
class Wait:
    job: str
    slot: int
    begin: Place
    end: Place


def check_lock(timeline: Timeline, due: Iterable[tuple[str, int, Place]], figures: Counter[str]) -> Iterator[str]:
    kills = [line.place for line in timeline.events if line.name == "@kill"]
    holds = [_hold(timeline, line, kills) for line in timeline.lines if line.name in LOCKED]

    for hold in holds:
        place = hold.start.place
        if sum(other.start.place <= place < other.earliest_end for other in holds) > lock_room(place.boot):
            yield f"More holders than the lock allows: {describe(hold.start.name, hold.start.slot, place)}"
        figures["starts after a killed holder"] += any(
            other.killed and other.earliest_end < place <= other.latest_end.plus(NOTICE + FIRING) for other in holds
        )

    for wait in _waits(timeline, due):
        figures["waits for the lock"] += wait.begin.plus(FIRING) < wait.end
        if place_free := _first_free(wait, holds, kills):
            yield f"Waited for a lock that was free: {describe(wait.job, wait.slot, place_free)}"


def _hold(timeline: Timeline, start: Line, kills: list[Place]) -> Hold:
    noted = (line.place for line in timeline.lines if (line.name, line.run) == (f"{start.name}-end", start.run))
    end = next(noted, start.place.plus(DURATIONS[start.name]))
    met = [kill for kill in kills if start.place.plus(-FIRING) <= kill <= end]
    results = [record.word for record in timeline.records_of(start.name, start.slot, start.place)]

    if not met or results[:1] == ["success"]:
        return Hold(start, min(end, timeline.next_event(start.place)), end, killed=False)
    # The end of a boot interrupts a run too.
    killed = results[:1] == ["interrupted"] and end < timeline.next_event(start.place)
    return Hold(start, met[0], met[-1] if killed else end, killed)


def _waits(timeline: Timeline, due: Iterable[tuple[str, int, Place]]) -> Iterator[Wait]:
    """Each wait that ended in a start, and of the others the part in which no fault can have ended them."""
    # No timer fires for a slot that the clock lands behind on its way back, so nobody knows when that wait began.
    landings = {jump.after.place for jump in timeline.jumps if jump.size < 0}
    for line in timeline.lines:
        if (
            line.name in LOCKED
            and (begin := timeline.arrival(line.name, line.slot, line.place))
            and begin not in landings
        ):
            yield Wait(line.name, line.slot, begin, line.place)

    for job, slot, came in due:
        if job in LOCKED and not any(came.plus(-FIRING) <= s.place for s in timeline.starts.get((job, slot), ())):
            ends = [record.place for record in timeline.records_of(job, slot, came.plus(-FIRING))]
            yield Wait(job, slot, came, min([*ends, timeline.next_event(came.plus(-FIRING), "@kill", "@step-from")]))


def _first_free(wait: Wait, holds: list[Hold], kills: list[Place]) -> Place | None:
    taken = [(hold.start.place.plus(-FIRING), hold.latest_end.plus(FIRING)) for hold in holds]
    unnoticed = [(kill, kill.plus(NOTICE + FIRING)) for kill in kills]

    for place in sorted([wait.begin.plus(FIRING), *(end for _, end in taken + unnoticed)]):
        if (
            wait.begin.plus(FIRING) <= place < wait.end.plus(-FIRING)
            and sum(begin <= place < end for begin, end in taken) < lock_room(place.boot)
            and not any(begin <= place < end for begin, end in unnoticed)
        ):
            return place
    return None
