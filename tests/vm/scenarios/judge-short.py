# A short share of the campaign that Debian's cron judges.
# tier: all
from harness.trial import Trial
from judge.run import run_campaign


def main(trial: Trial) -> None:
    if trial.guest.suite == "bookworm":
        run_campaign(trial, seeds=range(1, 2), changes=45, reboots=1)
    else:
        run_campaign(trial, seeds=range(2, 3), changes=22, reboots=0)
