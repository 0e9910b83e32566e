# The fault campaign: 1000 faults, 100 of them between boots, shared between the suites.
# tier: all
# timeout: 1800
from campaign.run import run_campaign
from harness.trial import Trial


def main(trial: Trial) -> None:
    if trial.guest.suite == "bookworm":
        run_campaign(trial, seed=252, faults=880, boots=76)
    else:
        run_campaign(trial, seed=257, faults=120, boots=26)
