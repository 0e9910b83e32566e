"""The rules for the job with PERSISTENT=all. That no slot starts twice is demanded of all jobs."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from .evidence import Line
from .jobs import EACH, EACH_DEADLINE, EACH_DURATION, PERIODS
from .timeline import FIRING, Jump, Timeline, describe

PERIOD = PERIODS[EACH]
# How long it may take to make up all that the deadline allows.
CATCHING_UP = (EACH_DEADLINE // PERIOD + 2) * (EACH_DURATION + FIRING)


def check_catch_up(timeline: Timeline, figures: Counter[str]) -> Iterator[str]:
    made_up = [line for line in timeline.lines if line.name == EACH and _is_made_up(timeline, line)]
    figures["slots made up under PERSISTENT=all"] += len(made_up)

    for line in made_up:
        if all(clock - line.slot > EACH_DEADLINE for _, clock in timeline.readings_near(line.place)):
            yield f"Made up past its deadline: {describe(EACH, line.slot, line.place)}"
    for earlier, later in pairwise(made_up):
        between = (jump for jump in timeline.jumps if earlier.place.plus(-FIRING) <= jump.after.place <= later.place)
        if later.slot <= earlier.slot and all(jump.size > 0 for jump in between):
            yield f"Made up out of order: {describe(EACH, later.slot, later.place)}"

    for jump in timeline.jumps:
        oldest = max(jump.before.clock, jump.after.clock - EACH_DEADLINE + CATCHING_UP)
        for slot in range(math.ceil(oldest / PERIOD) * PERIOD, math.ceil(jump.after.clock), PERIOD):
            if not _is_settled(timeline, jump, slot):
                yield f"Missed, and not made up: {describe(EACH, slot, jump.after.place)}"


def _is_made_up(timeline: Timeline, line: Line) -> bool:
    """After a step, the newest slot counts as a present one, which waits for no other."""
    return all(clock - line.slot > PERIOD for _, clock in timeline.readings_near(line.place)) or any(
        jump.after.name == "@up"
        and jump.after.place.boot == line.place.boot
        and line.place < timeline.next_event(jump.after.place, "@step-from")
        and line.slot < jump.after.clock - 2 * FIRING
        for jump in timeline.jumps
    )


def _is_settled(timeline: Timeline, jump: Jump, slot: int) -> bool:
    landed = jump.after.place
    starts = [line.place for line in timeline.starts.get((EACH, slot), ())]
    words = {record.word for record in timeline.records_of(EACH, slot, jump.before.place.plus(-FIRING))}
    earlier_words = timeline.records_of(EACH, slot, timeline.lines[0].place)

    if any(place <= landed.plus(CATCHING_UP) for place in starts) or "paused" in words:
        return True
    # The clock has been here before.
    if any(record.place < jump.before.place for record in earlier_words):
        return True

    faults = timeline.events_between(landed.plus(0.001), landed.plus(CATCHING_UP))
    if not faults & {"@kill", "@step-from", "@down", "@cut"}:
        return False
    # A fault may put it off. Then it must still run, unless it was cut off or grew too old, or the clock went back.
    return bool(starts or words & {"interrupted", "stopped", "deadline"}) or any(
        later.after.place > landed and later.after.clock < slot for later in timeline.jumps
    )
