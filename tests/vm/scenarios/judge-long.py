# The campaign that Debian's cron judges: 1000 changes, shared between the suites.
# tier: all
# timeout: 900
from harness.trial import Trial
from judge.run import run_campaign


def main(trial: Trial) -> None:
    seeds = range(2520, 2525) if trial.guest.suite == "bookworm" else range(2570, 2572)
    run_campaign(trial, seeds, changes=143, reboots=2)
