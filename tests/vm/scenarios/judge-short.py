# A short share of the campaign that Debian's cron judges. The two seeds deal nearly every kind of change between them.
from harness.trial import Trial
from judge.run import run_campaign


def main(trial: Trial) -> None:
    if trial.guest.suite == "bookworm":
        run_campaign(trial, seeds=range(40, 41), changes=30, reboots=1)
    else:
        run_campaign(trial, seeds=range(3, 4), changes=10, reboots=0)
