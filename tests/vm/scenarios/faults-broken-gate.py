# The control for the fault campaign: with runners that are broken on purpose, the checker must object.
# suites: bookworm
from dataclasses import dataclass
from pathlib import Path

from campaign.checker import Checker
from campaign.plan import BootPlan
from campaign.run import gather_evidence, make_disk
from harness.host import CHECKOUT, run
from harness.product import BUILDS
from harness.trial import Trial


@dataclass(frozen=True)
class Breakage:
    # For each source file, the right and the wrong text.
    mutations: dict[str, dict[str, str]]
    commands: list[str]
    violations: list[str]


# The gate forgets which slots were taken, and drops slots that the clock steps over without a word.
GATE = Breakage(
    {
        "gate/gate.c": {
            ".ledger = *ledger};": ".ledger = *ledger};\n    gate.ledger.watermark = gate.ledger.n_spans = 0;",
            "if (after >= until || ": "if (until > 0 || after >= until || ",
            "start = next_start(job, floor);": "start = newest;",
        }
    },
    ["sleep 150", "step -120", "sleep 150", "step +900", "sleep 160"],
    ["A run id started twice", "Came round again against the rule", "Neither ran nor is on record"],
)
# The lock lets one too many in, and nobody looks at it again. A pause holds only after its end. Missed slots change
# places with slots that are too old.
POLICIES = Breakage(
    {
        "runner/lock-queue.c": {
            "ahead < job->options.lock_room": "ahead <= job->options.lock_room",
            "(void)kill((pid_t)(place % PID_RANGE), signal);": ";",
        },
        "runner/admission.c": {"RECHECK (20 *": "RECHECK (100 *"},
        "state/pause.c": {"pause.until > now.clock ?": "pause.until <= now.clock ?"},
        "gate/backlog.c": {".slot = slot, .round": ".slot = slot % 1200 ? slot - 3600 : slot, .round"},
    },
    ["sleep 165", "step +3600", "sleep 40", "pause all for 100", "sleep 170"],
    [
        "More holders than the lock allows",
        "Waited for a lock that was free",
        "Started during a pause",
        "Skipped for a pause that had ended",
        "Missed, and not made up",
        "Made up out of order",
        "Made up past its deadline",
    ],
)


def mutate(name: str, mutations: dict[str, str], directory: Path) -> Path:
    source = (CHECKOUT / "src" / name).read_text()
    for right, wrong in mutations.items():
        if source.count(right) != 1:
            raise ValueError(f"{name} no longer has '{right}'")
        source = source.replace(right, wrong)
    mutant = directory / Path(name).name
    mutant.write_text(source)
    return mutant


def build_broken_runner(mutants: list[Path], target: Path) -> None:
    # The linker takes from a library only what is still missing.
    built = BUILDS / "debian/src"
    parts = (built / "runner/crontimer-run.p/main.c.o", built / "runner/librunner.a", built / "libshared.a")
    options = ("-D_GNU_SOURCE", f"-I{CHECKOUT}/src", "-o", target)
    run("cc", *options, *mutants, *parts, "-lmd", "-lsystemd", "-lpam")


def main(trial: Trial) -> None:
    for breakage in (GATE, POLICIES):
        boots = [BootPlan(trial.header.clock, ["probe @up", *breakage.commands, "shut_down"])]
        disk = make_disk(trial, boots)
        mutants = [mutate(name, mutations, trial.logs) for name, mutations in breakage.mutations.items()]
        with disk.mounted() as root:
            build_broken_runner(mutants, next((root / "usr").glob("lib*/crontimer/crontimer-run")))

        found = {text.partition(":")[0] for text in Checker(gather_evidence(trial, disk, boots)).violations()}
        for violation in breakage.violations:
            trial.check(f"the checker says '{violation}'; it said {found}", violation in found)
