"""Which faults come when. The seed decides everything."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from .deck import Decks

YEAR = 365 * 86400
HOME_ZONE = "America/New_York"
# Their offsets keep the minutes of the interval jobs.
ZONES = (HOME_ZONE, "Europe/Berlin", "Asia/Kolkata", "Etc/UTC")
# When the hour from 01:00 comes again in HOME_ZONE.
SECOND_PASSES = tuple(datetime(year, 11, day, 6, tzinfo=UTC) for year, day in ((2026, 1), (2027, 7), (2028, 5)))

WITHIN_BOOT = (
    ("step", "edit", "kill") * 7 + ("zone",) * 4 + ("pause",) * 2 + ("reload", "reexec", "disk", "kill holders")
)
PAUSED = ("all", "all", "each", "locked-a", "locked-confined")
BETWEEN_BOOTS = ("power cut", "repeated hour", "power cut", "1970", "power cut", "reboot", "wrong clock", "reboot")


@dataclass
class BootPlan:
    # The hardware clock, or how far it is from the end of the last boot.
    clock: datetime | timedelta
    commands: list[str] = field(default_factory=lambda: ["probe @up"])


class Planner:
    def __init__(self, seed: int, start: datetime) -> None:
        self.random = random.Random(seed)
        self.start = start
        self.boots = [BootPlan(start)]
        self.faults: Counter[str] = Counter()
        self._decks = Decks(self.random)
        self._drift = 0

    def plan(self, faults: int, boots: int) -> list[BootPlan]:
        # Every job runs before the first fault, and wakes after the last to account for it.
        self._do("sleep 305")
        while self.faults.total() < faults:
            if len(self.boots) < boots and self.faults.total() + 1 >= faults * len(self.boots) / boots:
                self._end_boot(self._decks.draw(BETWEEN_BOOTS))
            else:
                self._add_fault(self._decks.draw(WITHIN_BOOT))
        self._do("sleep 370", "shut_down")
        return self.boots

    def _do(self, *commands: str) -> None:
        self.boots[-1].commands += commands

    def _around_firing(self) -> int:
        return self.random.randint(-100, 400)

    def _moment(self) -> str:
        return f"near {self._around_firing()}" if self.random.random() < 0.25 else f"sleep {self.random.randint(4, 9)}"

    def _span(self, low: int, high: int) -> int:
        return round(math.exp(self.random.uniform(math.log(low), math.log(high))))

    def _step(self) -> int:
        size = self._span(2, 3 * 3600) if self.random.random() < 0.65 else self._span(3 * 3600, 3 * YEAR)
        # systemd resets a clock that is too far from its own release.
        sign = self.random.choice((-1, 1))
        size *= sign if self._drift + sign * size > -YEAR else 1
        size *= -1 if self._drift + size > 6 * YEAR else 1
        self._drift += size
        return size

    def _add_fault(self, kind: str) -> None:
        if kind == "step":
            size = self._step()
            kind = f"step {'forward' if size > 0 else 'back'}, {'over' if abs(size) > 3 * 3600 else 'up to'} 3 h"
            self._do(self._moment(), f"step {size:+}")
        elif kind == "edit":
            schedule = self.random.choice(("*/2", "*"))
            word = self.random.choice(("first", "second", "confined"))
            moment = f"near {self.random.randint(-300, 100)}" if self.random.random() < 0.4 else "sleep 4"
            self._do(f"edit '{schedule} * * * *' {word} {moment}")
        elif kind == "kill":
            self._do(self._moment(), f"kill_runners {self.random.randint(1, 3)}")
        elif kind == "kill holders":
            self._do("kill_holders")
        elif kind == "pause":
            job = self._decks.draw(PAUSED)
            length = self._span(20, 120) if job == "all" else self._span(100, 900)
            self._do(self._moment(), f"pause {job} {self._decks.draw(('for', 'until'))} {length}")
        elif kind == "zone":
            self._do(self._moment(), f"zone {self.random.choice(ZONES)}")
        elif kind == "disk":
            kind = self._decks.draw(("full_disk", "read_only_var"))
            self._do(kind)
        else:
            self._do(f"near {self.random.randint(-400, 200)}", f"systemctl daemon-{kind}")
        self.faults[kind] += 1

    def _end_boot(self, kind: str) -> None:
        self.faults[kind] += 1
        # A hardware clock may be behind.
        downtime = self._span(2, 2 * 86400) if self.random.random() < 0.7 else -self._span(2, 2 * 3600)
        following = BootPlan(timedelta(seconds=downtime))

        if kind == "repeated hour":
            instant = self.random.choice(SECOND_PASSES) - timedelta(seconds=self.random.randint(100, 900))
            self._do("sleep 5", f"zone {HOME_ZONE}", "sleep 5", f"set_clock {instant:%FT%TZ}", "sleep 60")
            self._drift = round((instant - self.start).total_seconds())
            following.clock = timedelta(seconds=self.random.randint(900, 3000))
        elif kind == "1970":
            self._drift += self.random.randint(0, 86400)
            following.clock = datetime.fromtimestamp(0, UTC)
            corrected = self.start + timedelta(seconds=self._drift)
            following.commands += [f"sleep {self.random.randint(5, 130)}", f"set_clock {corrected:%FT%TZ}"]
        elif kind == "wrong clock":
            error = self.random.choice((-1, 1)) * self._span(600, YEAR)
            following.clock = timedelta(seconds=downtime + error)
            following.commands += [f"sleep {self.random.randint(5, 130)}", f"step {-error:+}"]

        if kind == "reboot" or (kind in ("repeated hour", "wrong clock") and self.random.random() < 0.5):
            self._do(f"near {self._around_firing()}", "shut_down")
        else:
            self._do(f"power_cut {self._around_firing()}")
        self.boots.append(following)
