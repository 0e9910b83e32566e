"""Run scenarios under real systemd in QEMU. See docs/internals/testing.md."""

import argparse
import runpy
import shutil
import signal
import sys
import textwrap
import traceback
import zlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import product
from .debian import SUITES
from .header import read_header
from .host import CHECKOUT, VM_DIR, HarnessError, find_commit
from .slots import SLOTS
from .trial import Trial

LOGS = CHECKOUT / "build-vm/logs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/vm/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a scenario's name, or the path of a scenario file")
    parser.add_argument("--suite", choices=SUITES, help="use only this Debian release")
    parser.add_argument("--all", action="store_true", help="include the scenarios of the tier 'all'")
    parser.add_argument("--commit", help="test this commit's packages, built once, instead of the working tree's")
    parser.add_argument("-j", "--jobs", type=int, choices=range(1, SLOTS + 1), default=SLOTS, help="VMs at a time")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each scenario's output, keep its journal")
    return parser.parse_args()


def find_scenarios(names: list[str]) -> list[Path]:
    known = {path.stem: path for path in sorted((VM_DIR / "scenarios").iterdir()) if path.suffix in (".sh", ".py")}
    for name in names:
        if name not in known and not Path(name).is_file():
            raise HarnessError(f"No scenario or file '{name}'; there are {', '.join(known)}")
    return [known.get(name, Path(name)) for name in dict.fromkeys(names or known)]


def suites_to_run(arguments: argparse.Namespace, name: str, suites: list[str]) -> list[str]:
    if arguments.suite:
        return [arguments.suite]
    if arguments.all or arguments.names:
        return suites
    # Both would take CI past half an hour. The name decides, so that a new scenario moves no other.
    return [suites[zlib.crc32(name.encode()) % len(suites)]]


def plan(arguments: argparse.Namespace) -> list[tuple[Path, Trial]]:
    trials = []
    logs = LOGS / product.chosen_commit[:7] if product.chosen_commit else LOGS
    for path in find_scenarios(arguments.names):
        header = read_header(path)
        if header.tier == "default" or arguments.all or arguments.names:
            suites = suites_to_run(arguments, path.stem, sorted({guest.suite for guest in header.guests}))
            for guest in header.guests:
                if guest.suite in suites:
                    trials.append((path, Trial(guest, header, logs / f"{path.stem}.{guest.suite}")))
    if not trials:
        raise HarnessError("None of these scenarios runs on that suite")
    return trials


def keep_evidence(trial: Trial) -> None:
    if trial.last_disk:
        try:
            (trial.logs / "probe").write_text(trial.last_disk.read("/var/log/probe"))
            (trial.logs / "journal").write_text(trial.last_disk.journal())
        except HarnessError as error:
            trial.note(f"Cannot read the guest's logs: {error}")


def carry_out(path: Path, trial: Trial, verbose: bool) -> Trial:
    shutil.rmtree(trial.logs, ignore_errors=True)
    trial.logs.mkdir(parents=True)
    try:
        if path.suffix == ".py":
            runpy.run_path(str(path))["main"](trial)
        else:
            trial.play(path.read_text())
    except HarnessError as error:
        trial.failures.append(str(error))
    except Exception:
        trial.failures.append(traceback.format_exc())
    if not trial.passed and not trial.failures:
        trial.failures.append("The scenario checks nothing")
    if trial.failures or verbose:
        keep_evidence(trial)
    if trial.last_disk:
        trial.last_disk.close()
    return trial


def show(trial: Trial, verbose: bool) -> None:
    cost = f"{trial.passed} checks passed, {trial.boots} boots, {trial.host_cpu_seconds:.1f} s of QEMU's CPU"
    print(f"{'FAIL' if trial.failures else 'PASS'} {trial.logs.name} ({cost})")
    details = [*trial.notes, *(f"not ok - {failure}" for failure in trial.failures)]
    if verbose:
        boots = (f"boot-{number + 1}/output" for number in range(trial.boots))
        outputs = (trial.logs / name for name in ("setup", *boots, "verify"))
        details[:0] = [path.read_text(errors="replace") for path in outputs if path.exists()]
    if trial.failures or verbose:
        details.append(f"logs: {trial.logs}")
    for detail in filter(None, details):
        print(textwrap.indent(detail.rstrip(), "    "))
    sys.stdout.flush()


def main() -> int:
    # Nothing needs tidying: VMs, mounts, disks and locks all end with the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = parse_arguments()
    try:
        if arguments.commit:
            product.chosen_commit = find_commit(arguments.commit)
        trials = plan(arguments)
    except HarnessError as error:
        print(error, file=sys.stderr)
        return 2
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for future in as_completed([pool.submit(carry_out, path, trial, arguments.verbose) for path, trial in trials]):
            show(future.result(), arguments.verbose)
    failed = sum(1 for _, trial in trials if trial.failures)
    print(f"{len(trials) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
