# The audit's forecasts and fixes hold west of UTC, where summer time is the standard, and with a shift of half an hour.
# clock: 2027-03-01T00:00:00Z
# tier: all
# timeout: 900
from audit.nights import DUBLIN, LORD_HOWE, NEW_YORK, play
from harness.trial import Trial


def main(trial: Trial) -> None:
    play(trial, [NEW_YORK, DUBLIN, LORD_HOWE])
