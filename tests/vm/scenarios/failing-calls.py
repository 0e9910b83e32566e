# A share of the allocations, writes and reads of the runner, apply, run, pause and resume fails, one at a time.
# suites: bookworm
from failing.run import fail_calls
from harness.trial import Trial


def main(trial: Trial) -> None:
    fail_calls(trial, share=6)
