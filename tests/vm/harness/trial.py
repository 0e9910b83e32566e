"""One scenario on one suite: its disks, boots and checks. This is what a Python scenario's main() is handed."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from . import qemu
from .disk import Disk, Guest
from .header import Header, parse_instant
from .host import HarnessError


@dataclass(frozen=True)
class Boot:
    output: str
    off_at: datetime
    host_cpu_seconds: float
    # The step and clock of the boot that the guest asked for.
    next: tuple[str, datetime] | None


@dataclass
class Trial:
    guest: Guest
    header: Header
    logs: Path
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    boots: int = 0
    host_cpu_seconds: float = 0
    last_disk: Disk | None = None

    def check(self, description: str, holds: bool) -> None:
        if holds:
            self.passed += 1
        else:
            self.failures.append(description)

    def check_equal(self, description: str, actual: object, expected: object) -> None:
        self.check(f"{description}\nexpected: {expected!r}\nactual:   {actual!r}", actual == expected)

    def note(self, text: str) -> None:
        """Print a figure or remark with the result."""
        self.notes.append(text)

    def disk(self, script: str, **changes: Any) -> Disk:
        """Make the header's guest, with these fields of Guest changed, and run the script's setup() on it."""
        self.last_disk = disk = Disk(replace(self.guest, **changes), script)
        self.run_on_host(disk, "setup")
        return disk

    def run_on_host(self, disk: Disk, step: str) -> str:
        """Call a function of the disk's script under chroot, and return its output."""
        output, report = disk.run(step)
        with (self.logs / step).open("a") as log:
            log.write(output)
        if "end" not in self._take_checks(report):
            raise HarnessError(f"{step} did not reach its end\n{output}")
        return output

    def boot(
        self, disk: Disk, step: str = "main", clock: datetime | None = None, cut_at: datetime | None = None
    ) -> Boot:
        """Boot, call a function of the disk's script, and wait until the power is off."""
        self.boots += 1
        self.last_disk = disk
        logs = self.logs / f"boot-{self.boots}"
        off = qemu.boot(disk, step, clock or self.header.clock, cut_at=cut_at, timeout=self.header.timeout, logs=logs)
        self.host_cpu_seconds += off.host_cpu_seconds

        messages = self._take_checks(off.report)
        was_cut = cut_at is not None and off.clock >= cut_at
        if not messages and not was_cut:
            raise HarnessError(f"{step} did not reach its end; its last output:\n{off.output[-1000:]}")
        following = None
        if "next" in messages and not was_cut:
            next_step, when = messages["next"].split()
            later = when.startswith("+")
            # The hardware clock has whole seconds, and must not come up behind the last boot.
            following = next_step, off.clock + timedelta(seconds=int(when) + 1) if later else parse_instant(when)
        return Boot(off.output, off.clock, off.host_cpu_seconds, following)

    def play(self, script: str, **changes: Any) -> Disk:
        """Do all that is done with a shell scenario: setup(), main() and the boots that follow it, then verify()."""
        disk = self.disk(script, **changes)
        if self.failures:
            raise HarnessError("Not booted, because a check has failed already")
        boot = self.boot(disk)
        while boot.next:
            boot = self.boot(disk, *boot.next)
        self.run_on_host(disk, "verify")
        return disk

    def _take_checks(self, report: str) -> dict[str, str]:
        """Count the checks in a report from guest/library.sh, and return its other messages."""
        messages = {}
        # A power cut may tear the last line.
        for line in report.split("\n")[:-1]:
            kind, _, text = line.partition(" ")
            if kind in ("ok", "not-ok"):
                self.check(text.replace("\\n", "\n"), kind == "ok")
            elif kind in ("end", "next"):
                messages[kind] = text
        return messages
