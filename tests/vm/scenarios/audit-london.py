# In London's two nights, plain timers lose what the audit says, and mended ones lose nothing.
# clock: 2027-03-01T00:00:00Z
from audit.nights import LONDON, play
from harness.trial import Trial


def main(trial: Trial) -> None:
    play(trial, [LONDON])
