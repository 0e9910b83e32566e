# In the runner, apply, run, pause and resume, each write and read fails in turn, and each allocation with a new stack.
# suites: bookworm
# tier: all
# timeout: 7200
from failing.run import fail_calls
from harness.trial import Trial


def main(trial: Trial) -> None:
    fail_calls(trial, share=1_000_000)
