"""What one guest left behind: the jobs' own lines, and the instants at which each change began and ended."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from .crontabs import Crontab, Version
from .plan import Plan


@dataclass(frozen=True)
class Start:
    word: str
    at: float
    # The minute that crontimer's run id names; under cron, the minute of the start.
    slot: int


@dataclass(frozen=True)
class Uptime:
    power_on: float
    up: float
    down: float
    power_off: float


@dataclass(frozen=True)
class Reign:
    """From the start of the change that brought a version to the end of the one that took it away."""

    version: Version
    since: float
    until: float


def parse_start(text: str) -> Start:
    word, clock, _, _, run_id = text.split()
    at = datetime.fromisoformat(clock).timestamp()
    named = run_id.partition("@")[2].partition("+")[0]
    return Start(word, at, int(datetime.fromisoformat(named).timestamp() if named else at) // 60 * 60)


class Evidence:
    def __init__(self, plan: Plan, probe: str, notes: str) -> None:
        self.starts = sorted(map(parse_start, probe.splitlines()), key=lambda start: start.at)
        self.notes: dict[str, list[float]] = defaultdict(list)
        for text in notes.splitlines():
            what, _, at = text.rpartition(" ")
            self.notes[what].append(float(at))
        self.uptimes = [
            Uptime(*instants)
            for instants in zip(*(self.notes[what] for what in ("on", "up", "down", "off")), strict=True)
        ]
        self.spans = [self._span(number) for number in range(len(plan.changes))]
        self._reigns = {crontab.name: self._find_reigns(plan, crontab) for crontab in plan.crontabs}

    def _span(self, number: int) -> tuple[float, float]:
        """A change that a shutdown makes is over when the power is off."""
        (begin,) = self.notes[f"begin {number}"]
        ends = self.notes[f"end {number}"] or [off for off in self.notes["off"] if off >= begin]
        return begin, ends[0]

    def _find_reigns(self, plan: Plan, crontab: Crontab) -> list[Reign]:
        own = [
            (change, span) for change, span in zip(plan.changes, self.spans, strict=True) if change.crontab is crontab
        ]
        versions = crontab.versions[len(crontab.versions) - len(own) - 1 :]
        begins = [-math.inf, *(begin for _, (begin, _) in own)]
        ends = [*(end for _, (_, end) in own), math.inf]
        return [Reign(*parts) for parts in zip(versions, begins, ends, strict=True)]

    def versions(self, crontab: Crontab, since: float, until: float) -> list[Version]:
        """All that someone who looked between these instants may have found."""
        return [reign.version for reign in self._reigns[crontab.name] if reign.since <= until and reign.until >= since]
