"""The campaign's crontabs. Each is changed at one minute of a cycle, and fires only then and a minute later."""

from dataclasses import dataclass

CYCLE_MINUTES = 12
# Ends what each job writes to the log, so that a line cut short shows.
WHOLE = "-whole"
LINGER_SECONDS = 63
COMMANDS = {
    "plain": "probe {word}",
    "background": f"(sleep {LINGER_SECONDS}; probe {{word}}-end) & probe {{word}}; sleep 2",
    "long": f"probe {{word}}; sleep {LINGER_SECONDS}; probe {{word}}-end",
}


@dataclass(frozen=True)
class Line:
    # Lines with the same job are one line before and after an edit.
    job: str
    edition: int
    # Minutes of the cycle; none for @reboot.
    minutes: tuple[int, ...]
    command: str = "plain"
    comment: str = ""
    # The edition stands in a variable above the line, so an edit leaves the line itself alone.
    by_variable: bool = False

    @property
    def word(self) -> str:
        return f"{self.job}-{self.edition}{WHOLE}"

    def is_due(self, slot: int | None) -> bool:
        """The slot of @reboot is None."""
        return not self.minutes if slot is None else slot // 60 % CYCLE_MINUTES in self.minutes

    def render(self, hours: str, user: str) -> str:
        minutes = ",".join(f"{minute}-59/{CYCLE_MINUTES}" for minute in self.minutes)
        schedule = f"{minutes} {hours} * * *" if minutes else "@reboot"
        word = f"{self.job}-$EDITION{WHOLE}" if self.by_variable else self.word
        line = " ".join(filter(None, (schedule, user, COMMANDS[self.command].format(word=word))))
        return "".join(
            f"{text}\n" for text in (self.by_variable and f"EDITION={self.edition}", self.comment, line) if text
        )


@dataclass(frozen=True)
class Version:
    """What a crontab's path leads to when no change is under way. A crontab that is gone has no lines."""

    lines: tuple[Line, ...] = ()
    # While a file cannot be read, its last lines may run, but need not.
    readable: bool = True


@dataclass
class Crontab:
    name: str
    # How the path leads to the text; guest.sh has a function lay_LAYOUT for each.
    layout: str
    minute: int
    # "*" makes interval jobs and "0-23" fixed ones.
    hours: str
    versions: list[Version]

    def render(self, version: Version) -> str:
        return "".join(line.render(self.hours, "" if self.layout == "spool" else "root") for line in version.lines)
