# The fault campaign: 1000 faults, a tenth of them between boots, on one suite, and fewer on the other.
# tier: all
# timeout: 1800
from campaign.run import run_campaign
from harness.trial import Trial


def main(trial: Trial) -> None:
    if trial.guest.suite == "bookworm":
        run_campaign(trial, seed=252, faults=1000, boots=101)
    else:
        run_campaign(trial, seed=257, faults=150, boots=41)
