# Three hosts share a crontab through a clock change, a dead winner, a restart of the database, a rolling edit, a clock
# that is set back, and a pause.
# suites: bookworm
# zone: Europe/Berlin
# clock: 2027-03-28T00:58:20Z
# timeout: 900
from harness import fleet
from harness.trial import Trial


def main(trial: Trial) -> None:
    fleet.play(trial, "fleet-night.sh")
