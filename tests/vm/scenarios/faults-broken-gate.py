# The control for the fault campaign: with a gate that is broken on purpose, the checker must object.
# suites: bookworm
from pathlib import Path

from campaign.checker import Checker
from campaign.plan import BootPlan
from campaign.run import gather_evidence, make_disk
from harness.host import CHECKOUT, run
from harness.product import BUILDS
from harness.trial import Trial

# The gate forgets which slots were taken, and drops slots that the clock steps over without a word.
MUTATIONS = {
    ".ledger = *ledger};": ".ledger = *ledger};\n    gate.ledger.watermark = gate.ledger.n_spans = 0;",
    "if (after >= until || ": "if (until > 0 || after >= until || ",
    "start = next_start(job, floor);": "start = newest;",
}
COMMANDS = ["probe @up", "sleep 150", "step -120", "sleep 150", "step +900", "sleep 160", "shut_down"]


def build_broken_runner(directory: Path, target: Path) -> None:
    source = (CHECKOUT / "src/gate/gate.c").read_text()
    for right, wrong in MUTATIONS.items():
        if source.count(right) != 1:
            raise ValueError(f"gate.c no longer has '{right}'")
        source = source.replace(right, wrong)
    (directory / "gate.c").write_text(source)

    # The linker takes from a library only what is still missing.
    built = BUILDS / "debian/src"
    parts = (built / "runner/crontimer-run.p/main.c.o", built / "runner/librunner.a", built / "libshared.a")
    options = ("-D_GNU_SOURCE", f"-I{CHECKOUT}/src", "-o", target)
    run("cc", *options, directory / "gate.c", *parts, "-lmd", "-lsystemd", "-lpam")


def main(trial: Trial) -> None:
    boots = [BootPlan(trial.header.clock, COMMANDS)]
    disk = make_disk(trial, boots)
    with disk.mounted() as root:
        build_broken_runner(trial.logs, next((root / "usr").glob("lib*/crontimer/crontimer-run")))

    found = {violation.partition(":")[0] for violation in Checker(gather_evidence(trial, disk, boots)).violations()}
    for violation in ("A run id started twice", "Came round again against the rule", "Neither ran nor is on record"):
        trial.check(f"the checker says '{violation}'; it said {found}", violation in found)
