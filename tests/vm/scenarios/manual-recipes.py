# The programs that the manual lists: the scenarios in testing.md.
# suites: bookworm
# tier: all
import runpy
from dataclasses import replace

from harness.header import read_header
from harness.manual import examples_for
from harness.trial import Trial


def main(trial: Trial) -> None:
    for example in examples_for("scenarios"):
        path = trial.logs / example.language
        path.write_text(example.text)
        trial.header = read_header(path)
        trial.guest = replace(trial.header.guests[0], suite=trial.guest.suite)
        if example.language == "python":
            runpy.run_path(str(path))["main"](trial)
        else:
            trial.play(example.text)
