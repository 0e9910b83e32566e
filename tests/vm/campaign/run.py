"""Takes a guest through a plan."""

from datetime import datetime
from pathlib import Path

from harness.disk import Disk
from harness.slots import held_slot
from harness.trial import Trial

from .checker import Checker
from .evidence import Evidence
from .plan import HOME_ZONE, BootPlan, Planner


def make_disk(trial: Trial, boots: list[BootPlan]) -> Disk:
    steps = (f"boot_{n}() {{\n" + "\n".join(boot.commands) + "\n}\n" for n, boot in enumerate(boots, 1))
    script = (Path(__file__).parent / "guest.sh").read_text() + "".join(steps)
    (trial.logs / "script").write_text(script)
    return trial.disk(script, zone=HOME_ZONE)


def gather_evidence(trial: Trial, disk: Disk, boots: list[BootPlan]) -> Evidence:
    evidence = Evidence()
    off_at = trial.header.clock
    with held_slot():
        for n, boot in enumerate(boots, 1):
            clock = boot.clock if isinstance(boot.clock, datetime) else off_at + boot.clock
            off_at = trial.boot(disk, f"boot_{n}", clock).off_at
            evidence.add_boot(trial.run_on_host(disk, "harvest"), off_at.timestamp())
    (trial.logs / "evidence").write_text("".join(f"{item}\n" for item in (*evidence.lines, *evidence.records)))
    return evidence


def run_campaign(trial: Trial, seed: int, faults: int, boots: int) -> None:
    planner = Planner(seed, trial.header.clock)
    plan = planner.plan(faults, boots)
    checker = Checker(gather_evidence(trial, make_disk(trial, plan), plan))

    violations = checker.violations()
    trial.check("\n".join(["no promise is broken", *violations]), not violations)
    trial.check("most slots ran", checker.figures["slots due: ran"] > checker.figures["slots due"] / 2)
    trial.note(f"faults: {planner.faults.total()}, of which between boots: {len(plan) - 1}")
    for figures in (planner.faults, checker.figures):
        trial.note("; ".join(f"{name}: {count}" for name, count in sorted(figures.items())))
