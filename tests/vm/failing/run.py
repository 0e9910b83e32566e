"""Fail allocations, writes and reads of the programs that need systemd, one at a time."""

from pathlib import Path

from harness.host import run
from harness.trial import Trial

HERE = Path(__file__).parent


def fail_calls(trial: Trial, share: int) -> None:
    """Try at most `share` calls of each kind in each program."""
    disk = trial.disk(f"SHARE={share}\n" + (HERE / "guest.sh").read_text())
    with disk.mounted() as root:
        run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", root / "usr/lib/failing-shim.so", HERE / "shim.c")
    for line in trial.boot(disk).output.splitlines():
        if line.startswith("tried:"):
            trial.note(line)
