"""Takes a guest with Debian's cron and one with crontimer through the same plan."""

import os
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from harness.host import HarnessError, cached
from harness.image import package_files
from harness.slots import held_slot
from harness.trial import Trial

from .checker import Checker
from .evidence import Evidence
from .plan import Plan

TOOLS = ("git", "rsync")
SHOWN_OF_A_KIND = 12
# Tools that keep a file's time give it one in the past. Cron would overlook a new text with the same time.
STOCK_TIME = 1_700_000_000


def make_script(plan: Plan) -> str:
    layouts = " ".join(f"[{crontab.name}]={crontab.layout}" for crontab in plan.crontabs)
    boots = (f"boot_{n}() {{\ncome_up\n" + "\n".join(boot.commands) + "\n}\n" for n, boot in enumerate(plan.boots, 1))
    return (Path(__file__).parent / "guest.sh").read_text() + f"declare -A LAYOUTS=({layouts})\n" + "".join(boots)


def make_stock(plan: Plan) -> dict[str, str]:
    return {
        f"stock/{crontab.name}/{number}/cron": crontab.render(version)
        for crontab in plan.crontabs
        for number, version in enumerate(crontab.versions)
        if version.lines and version.readable
    }


def live_through(trial: Trial, plan: Plan, cron: Path | None, into: Path) -> None:
    """Leaves the guest's logs in a directory."""
    disk = trial.disk(make_script(plan), packages=TOOLS, crontimer=None if cron else "debian")
    with disk.mounted() as root:
        for number, (name, text) in enumerate(make_stock(plan).items()):
            (root / name).parent.mkdir(parents=True)
            (root / name).write_text(text)
            os.utime(root / name, (STOCK_TIME + number, STOCK_TIME + number))
        if cron:
            (root / "cron.deb").write_bytes(cron.read_bytes())
    trial.run_on_host(disk, "prepare")

    power, off_at = "", 0.0
    with held_slot():
        for number, boot in enumerate(plan.boots, 1):
            on_at = max(boot.clock, int(off_at) + 1)
            off_at = trial.boot(disk, f"boot_{number}", datetime.fromtimestamp(on_at, UTC)).off_at.timestamp()
            power += f"on {on_at}\noff {off_at}\n"
    (into / "probe").write_text(disk.read("/var/log/probe"))
    (into / "notes").write_text(disk.read("/var/log/notes") + power)
    if not cron:
        (into / "journal").write_text(disk.journal())


def logs_of_cron(trial: Trial, plan: Plan) -> Path:
    """They do not depend on crontimer, so they are cached."""
    (cron,) = package_files(trial.guest.suite, ("cron",))

    def build(entry: Path) -> None:
        failures = len(trial.failures)
        live_through(trial, plan, cron, entry)
        if len(trial.failures) > failures:
            raise HarnessError("The plan could not be carried out under cron")

    inputs = (cron.name, make_script(plan), make_stock(plan), [boot.clock for boot in plan.boots])
    return cached(f"{trial.guest.suite}-judge", inputs, build)


def read_logs(plan: Plan, logs: Path) -> Checker:
    return Checker(plan, Evidence(plan, (logs / "probe").read_text(), (logs / "notes").read_text()))


def summarize(violations: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    shown = []
    for violation in sorted(violations, key=lambda violation: violation.partition(":")[0]):
        kind = violation.partition(":")[0]
        seen[kind] += 1
        if seen[kind] <= SHOWN_OF_A_KIND:
            shown.append(violation)
    return [*(f"{count} times '{kind}'" for kind, count in seen.items()), *shown]


def run_plan(trial: Trial, seed: int, changes: int, reboots: int) -> tuple[Counter[str], Counter[str]]:
    plan = Plan(seed, int(trial.header.clock.timestamp()), changes, reboots)
    logs = trial.logs / f"seed-{seed}"
    logs.mkdir()
    (logs / "script").write_text(make_script(plan))
    (logs / "stock").write_text("".join(f"==> {name}\n{text}" for name, text in make_stock(plan).items()))
    (logs / "cron").symlink_to(logs_of_cron(trial, plan))
    live_through(trial, plan, None, logs)

    cron, ours = read_logs(plan, logs / "cron"), read_logs(plan, logs)
    # The control: were the plan's idea of the files or the checker wrong, cron would break the rules too.
    mistakes = cron.violations()
    trial.check(
        "\n".join([f"seed {seed}: cron keeps to the checker's rules", *summarize(mistakes)]),
        len(mistakes) <= cron.figures["starts"] // 50 and cron.figures["starts"] > changes,
    )
    violations = ours.violations(cron)
    (logs / "violations").write_text("".join(f"{text}\n" for text in violations))
    (logs / "mistakes-of-cron").write_text("".join(f"{text}\n" for text in mistakes))
    trial.check("\n".join([f"seed {seed}: no promise is broken", *summarize(violations)]), not violations)
    return plan.kinds, ours.figures + Counter({"mistakes of cron": len(mistakes)})


def run_campaign(trial: Trial, seeds: range, changes: int, reboots: int) -> None:
    """Each seed has a new guest, another grouping of the crontabs, and at least so many changes."""
    results = [run_plan(trial, seed, changes, reboots) for seed in seeds]
    kinds, figures = (sum(counters, Counter[str]()) for counters in zip(*results, strict=True))
    for counter in (Counter(changes=kinds.total()), kinds, figures):
        trial.note("; ".join(f"{name}: {count}" for name, count in sorted(counter.items())))
