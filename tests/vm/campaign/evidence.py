"""What a campaign left behind: the jobs' own lines, the faults' lines, and crontimer's records."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

# By line of the crontab "jobs" in guest.sh. Those of the crontab "more" go by their names.
JOBS = {1: "fixed", 3: "edited", 5: "slow", 7: "slow-confined", 9: "persistent", 11: "persistent-confined"}


class Place(NamedTuple):
    """A point in the campaign that no step of the clock moves."""

    boot: int
    uptime: float

    def plus(self, seconds: float) -> "Place":
        return Place(self.boot, self.uptime + seconds)


@dataclass(frozen=True)
class Line:
    name: str
    place: Place
    clock: float
    # The run id past the job's name, which an edit may change.
    run: str = ""

    @property
    def slot(self) -> int:
        return int(parse_instant(self.run.partition("+")[0]))


@dataclass(frozen=True)
class Record:
    job: str
    place: Place
    first: int
    last: int
    # The reason of a skip, or the result of a run.
    word: str
    # A ledger does not tell when it was written, so its records have the place of the power cut.
    from_ledger: bool = False


def parse_instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


@dataclass
class Evidence:
    lines: list[Line] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    # What crontimer said of ledgers that it could not read.
    damage: list[str] = field(default_factory=list)
    boots: int = 0
    _jobs_by_unit: dict[str, str] = field(default_factory=dict)

    def add_boot(self, harvest: str, off_at: float) -> None:
        """Take in the output of harvest() in guest.sh."""
        parts: dict[str, list[str]] = {"probe": [], "journal": [], "ledger": []}
        for text in harvest.splitlines():
            kind, _, rest = text.partition(" ")
            parts.get(kind, []).append(rest)

        lines = sorted(map(self._parse_probe, parts["probe"]), key=lambda line: line.place)
        end = next(line for line in reversed(lines) if line.name.startswith("@"))
        if end.name != "@down":
            end = Line("@cut", end.place.plus(off_at - end.clock), off_at)
            lines.append(end)
        self.lines += lines

        for text in parts["journal"]:
            self._add_entry(json.loads(text))
        # A power cut takes the journal's last moments, but not the ledger's.
        if end.name == "@cut":
            for text in parts["ledger"]:
                self._add_ledger_line(text, end.place)
        self.boots += 1

    def _parse_probe(self, text: str) -> Line:
        name, clock, uptime, _, run_id = text.split()
        return Line(name, Place(self.boots, float(uptime)), parse_instant(clock), run_id.partition("@")[2])

    def _add_entry(self, entry: dict[str, str]) -> None:
        if "is damaged" in (entry.get("MESSAGE") or ""):
            self.damage.append(f"{entry['MESSAGE']} (boot {self.boots + 1})")
        word = entry.get("CRONTIMER_REASON") or entry.get("CRONTIMER_RESULT")
        if word and "CRONTIMER_SLOT" in entry:
            unit = entry["CRONTIMER_JOB"]
            job = self._jobs_by_unit[unit] = unit.partition("cron-more-")[2] or JOBS[int(entry["CRONTIMER_LINE"])]
            first = entry["CRONTIMER_SLOT"]
            slots = (int(parse_instant(slot)) for slot in (first, entry.get("CRONTIMER_LAST_SLOT", first)))
            place = Place(self.boots, int(entry["__MONOTONIC_TIMESTAMP"]) / 1e6)
            self.records.append(Record(job, place, next(slots), next(slots), word))

    def _add_ledger_line(self, text: str, place: Place) -> None:
        unit, _, rest = text.partition(":")
        key, *words = rest.split()
        last, word = (words[1], words[2]) if key == "skipped" else (words[0], words[7])
        if unit in self._jobs_by_unit:
            self.records.append(Record(self._jobs_by_unit[unit], place, int(words[0]), int(last), word, True))
