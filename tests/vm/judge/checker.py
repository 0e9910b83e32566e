"""Holds one guest's starts against the crontabs and against cron's starts. It shares no code with crontimer.

crontimer starts a slot at the turn of the minute, and Debian's cron reads its files one to two seconds later. So a
change that is under way at some instant from the turn to cron's start may give the old text or the new one. Nothing
else is left open: a change that ended before the turn, however shortly, counts, and a job that is due in both texts
runs once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from .crontabs import LINGER_SECONDS, Crontab, Line, Version
from .evidence import Evidence, Start
from .plan import Plan

# By then, cron has read its files and started a minute's jobs.
LOOK = 3
# How much later than under cron a job may start, or a boot or a shutdown end.
SLACK = 10


@dataclass(frozen=True)
class Occasion:
    """A minute, or with no slot a boot, and the instants between which a scheduler reads its files for it."""

    slot: int | None
    opens: float
    closes: float
    # The machine was up all that time.
    is_certain: bool


def show(instant: float) -> str:
    return f"{datetime.fromtimestamp(instant, UTC):%T.%f}"[:-3]


def due_line(version: Version, job: str, occasion: Occasion) -> Line | None:
    return next((line for line in version.lines if line.job == job and line.is_due(occasion.slot)), None)


class Checker:
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        self.plan = plan
        self.evidence = evidence
        self.figures: Counter[str] = Counter()
        self.lines = {
            line.word: (crontab, line)
            for crontab in plan.crontabs
            for version in crontab.versions
            for line in version.lines
        }
        # By the instant of the slot, or by the number of the boot.
        self.occasions = dict(self._find_occasions())
        self.starts: dict[tuple[str, int], list[Start]] = defaultdict(list)
        for start in evidence.starts:
            if start.word in self.lines:
                line = self.lines[start.word][1]
                self.starts[line.job, start.slot if line.minutes else self._boot_of(start)].append(start)

    def violations(self, cron: "Checker | None" = None) -> list[str]:
        found = [*self._check_texts(), *self._check_starts(), *self._check_plain_cases(), *self._check_ends()]
        if cron:
            found += [*self._check_against(cron), *self._check_boots(cron)]
        return list(dict.fromkeys(found))

    def _boot_of(self, start: Start) -> int:
        return sum(uptime.power_on <= start.at for uptime in self.evidence.uptimes) - 1

    def _find_occasions(self) -> Iterator[tuple[int, Occasion]]:
        uptimes = self.evidence.uptimes
        for number, uptime in enumerate(uptimes):
            yield number, Occasion(None, uptime.power_on, uptime.up + LOOK, is_certain=True)
        for slot in range(int(uptimes[0].power_on) // 60 * 60, int(uptimes[-1].power_off) + 1, 60):
            is_up = any(uptime.up <= slot and slot + LOOK <= uptime.down for uptime in uptimes)
            yield slot, Occasion(slot, slot, slot + LOOK, is_up)

    def _describe(self, crontab: Crontab, job: str, key: int) -> str:
        """The job and slot, with all that bears on them. Times are from the occasion's start."""
        occasion = self.occasions[key]
        zero = occasion.opens
        facts = [f"{start.word} started at {start.at - zero:+.3f}" for start in self.starts.get((job, key), ())]
        changes = zip(self.plan.changes, self.evidence.spans, strict=True)
        own = [(change, span) for change, span in changes if change.crontab is crontab and span[0] < zero + 60]
        for change, (begin, end) in own[-1:]:
            facts.append(f"{change.kind} to version {change.version} from {begin - zero:+.3f} to {end - zero:+.3f}")
        for what in ("reload", "reexec", "freeze", "thaw", "away", "back", "down", "up"):
            facts += [f"{what} at {at - zero:+.3f}" for at in self.evidence.notes[what] if abs(at - zero) < 85]
        return f"{job} {'at' if occasion.slot else 'in the boot of'} {show(zero)[:8]} ({'; '.join(facts)})"

    def _check_texts(self) -> Iterator[str]:
        for start in self.evidence.starts:
            if start.word.removesuffix("-end") not in self.lines:
                yield f"Never a finished line: 'probe {start.word}' at {show(start.at)}"

    def _check_starts(self) -> Iterator[str]:
        for (job, key), starts in self.starts.items():
            crontab = self.lines[starts[0].word][0]
            self.figures["starts"] += len(starts)
            if key not in self.occasions:
                yield f"Off schedule: {starts[0].word} at {show(starts[0].at)}"
                continue
            occasion = self.occasions[key]
            if len(starts) > 1:
                yield f"Started twice: {self._describe(crontab, job, key)}"
            at_the_time = self.evidence.versions(crontab, occasion.opens, occasion.closes)
            was_due = any(due_line(version, job, occasion) for version in at_the_time)
            for start in starts:
                until_start = self.evidence.versions(crontab, occasion.opens, start.at)
                if not any(line.word == start.word for version in until_start for line in version.lines):
                    yield f"No longer in the crontab: {self._describe(crontab, job, key)}"
                elif not was_due or start.at < occasion.opens:
                    yield f"Off schedule: {self._describe(crontab, job, key)}"

    def _check_plain_cases(self) -> Iterator[str]:
        """With no change under way, the crontab alone says what runs, even where cron overlooks something."""
        gaps = list(zip(self.evidence.notes["away"], self.evidence.notes["back"], strict=True))
        for key, occasion in self.occasions.items():
            if not occasion.is_certain or any(a <= occasion.closes and b >= occasion.opens for a, b in gaps):
                continue
            for crontab in self.plan.crontabs:
                version, *others = self.evidence.versions(crontab, occasion.opens, occasion.closes)
                for line in version.lines if version.readable and not others else ():
                    if line.is_due(occasion.slot):
                        self.figures["due with no change under way"] += 1
                        if not self.starts.get((line.job, key)):
                            yield f"Lost: {self._describe(crontab, line.job, key)}"

    def _check_ends(self) -> Iterator[str]:
        """Neither a long run nor a process in the background is ended by anything but a shutdown."""
        for (job, key), (start, *_) in self.starts.items():
            crontab, line = self.lines[start.word]
            end = start.at + LINGER_SECONDS
            if line.command != "plain" and end + LOOK < self.evidence.uptimes[self._boot_of(start)].down:
                self.figures["long and background runs"] += 1
                if not any(s.word == f"{start.word}-end" and abs(s.at - end) < LOOK for s in self.evidence.starts):
                    yield f"Killed: {self._describe(crontab, job, key)}"

    def _check_against(self, cron: "Checker") -> Iterator[str]:
        for (job, key), (theirs, *_) in cron.starts.items():
            crontab = self.lines[theirs.word][0]
            fate = self._fate(crontab, job, key, theirs)
            self.figures["cron's starts"] += 1
            self.figures[f"cron's starts: {fate.lower()}"] += 1
            if fate in ("Lost", "Late"):
                yield f"{fate}: {self._describe(crontab, job, key)}"
        self.figures["starts that cron did not make"] = len(self.starts.keys() - cron.starts.keys())

    def _fate(self, crontab: Crontab, job: str, key: int, theirs: Start) -> str:
        occasion = self.occasions[key]
        versions = self.evidence.versions(crontab, occasion.opens, theirs.at if occasion.slot else occasion.closes)
        lines = [due_line(version, job, occasion) if version.readable else None for version in versions]
        if ours := self.starts.get((job, key)):
            # A job may wait for a change that is under way, but not past its minute.
            if ours[0].at > (theirs.at + SLACK if len(versions) == 1 else occasion.opens + 60):
                return "Late"
            # _check_starts() objects if the other text was not in the crontab.
            return "the same" if ours[0].word == theirs.word else "the other text of a change"
        if not occasion.is_certain:
            return "during a boot or shutdown"
        if not any(lines):
            return "no longer in the crontab"
        return "Lost" if all(lines) else "due in only one text of a change"

    def _check_boots(self, cron: "Checker") -> Iterator[str]:
        for ours, theirs in zip(self.evidence.uptimes, cron.evidence.uptimes, strict=True):
            for what, took, under_cron in (
                ("boot", ours.up - ours.power_on, theirs.up - theirs.power_on),
                ("shutdown", ours.power_off - ours.down, theirs.power_off - theirs.down),
            ):
                if took > under_cron + SLACK:
                    yield f"Stalled: a {what} took {took:.0f} s, and {under_cron:.0f} s under cron"
