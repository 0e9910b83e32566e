# The part of settings-table that CI has time for.
# clock: 2027-06-01T11:59:20Z
import runpy
from pathlib import Path

from harness.trial import Trial


def main(trial: Trial) -> None:
    runpy.run_path(str(Path(__file__).with_name("settings-table.py")))["play"](trial, ("alice", "property", "inputs"))
