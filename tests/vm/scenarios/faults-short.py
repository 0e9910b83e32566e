# A short share of the fault campaign.
# suites: trixie
from campaign.run import run_campaign
from harness.trial import Trial


def main(trial: Trial) -> None:
    run_campaign(trial, seed=2, faults=18, boots=3)
