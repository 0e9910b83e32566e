# The policies, notices and commands across three hosts.
# clock: 2027-06-01T11:59:10Z
# timeout: 1800
# tier: all
from harness import fleet
from harness.trial import Trial


def main(trial: Trial) -> None:
    fleet.play(trial, "fleet-policies.sh")
