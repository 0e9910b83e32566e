"""Which changes come when. The seed decides everything."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from campaign.deck import Decks

from .crontabs import CYCLE_MINUTES, WHOLE, Crontab, Line, Version

# Each kind of change is a function of guest.sh. For each layout: the kinds that change a crontab, then those that
# bring back one that is gone.
FILE_KINDS = (
    *("rewrite", "write_slowly", "write_slowly", "rename", "delete_and_create", "truncate_and_write", "append"),
    *("sed_in_place", "rsync_file", "rsync_in_place", "delete", "make_unreadable"),
)
FILE = (FILE_KINDS, ("rewrite", "write_slowly", "rename", "rsync_file"))
KINDS = {
    "file": FILE,
    "system": FILE,
    "link": FILE,
    "spool": (("crontab_install", "crontab_install", "crontab_remove"), ("crontab_install",)),
    "package": (("dpkg_install", "dpkg_install", "dpkg_install", "dpkg_purge"), ("dpkg_install",)),
    "git": (("git_checkout",), ()),
    "moving_link": (("relink",), ()),
    "release": (("swap_link", "delete_and_link"), ()),
    "directory": (("swap_directory",), ()),
    "volume": (("remount", "unmount"), ("mount_late",)),
}
REMOVALS = ("delete", "crontab_remove", "dpkg_purge", "unmount")
WITH_A_GAP = ("delete_and_create", "truncate_and_write", "delete_and_link", "swap_directory", "remount")
HOST_KINDS = ("reexec", "freeze", "reload", "swap_cron_d", "reexec", "freeze")

WATCHED = {"crontab": "system", "alice": "spool", "bob": "spool", "package": "package", "relinked": "moving_link"}
WATCHED |= {f"file{n}": "file" for n in range(7)}
# These change with no event in cron's own directories. They get minutes of their own, since any other change could
# make a scheduler look at them by chance.
INDIRECT = {"git": "git", "directory": "directory"}
INDIRECT |= {f"{layout}{n}": layout for layout in ("link", "release", "volume") for n in range(2)}
# How many crontabs are changed around the same minute.
WATCHED_GROUPS, INDIRECT_GROUPS = (1, 4, 7), (1, 3, 4)

# PID 1 makes a private /var/tmp by itself and would hang on a frozen disk, so no freeze meets such a job.
PRIVATE_TMP = "# crontimer: PrivateTmp=yes"
SETTINGS = (PRIVATE_TMP, "# crontimer: NoNewPrivileges=yes", "# crontimer: MemoryMax=100M")
# guest.sh gives this job a drop-in.
DROP_IN = ("file0", "# name: confined")


@dataclass(frozen=True)
class Change:
    kind: str
    crontab: Crontab
    # Its place in crontab.versions.
    version: int


@dataclass
class Boot:
    clock: int
    commands: list[str] = field(default_factory=list)


class Plan:
    """Every other minute is a round: some crontabs are changed, and at times something happens to the whole host."""

    def __init__(self, seed: int, start: int, changes: int, reboots: int) -> None:
        self._random = random.Random(seed)
        self._decks = Decks(self._random)
        self.crontabs = self._make_crontabs()
        self.changes: list[Change] = []
        self.boots = [Boot(start)]
        self.kinds: Counter[str] = Counter()

        edge = start + 60
        while self.kinds.total() < changes:
            done = self.kinds.total() / changes
            self._add_round(edge, reboot=len(self.boots) <= reboots and done >= len(self.boots) / (reboots + 1) - 0.1)
            edge += 120
        self._do(f"round {edge}", "shut_down -30000")

    def _do(self, *commands: str) -> None:
        self.boots[-1].commands += commands

    def _make_crontabs(self) -> list[Crontab]:
        minutes = self._random.sample(range(0, CYCLE_MINUTES, 2), CYCLE_MINUTES // 2)
        crontabs = []
        for layouts, sizes in ((WATCHED, WATCHED_GROUPS), (INDIRECT, INDIRECT_GROUPS)):
            names = self._random.sample(list(layouts), len(layouts))
            for size in sizes:
                minute = minutes.pop()
                for name in (names.pop() for _ in range(size)):
                    crontab = Crontab(name, layouts[name], minute, self._random.choice(("*", "0-23")), [])
                    crontab.versions.append(Version(self._first_lines(crontab)))
                    if crontab.layout == "volume":
                        crontab.versions.append(Version())
                    crontabs.append(crontab)
        return crontabs

    def _first_lines(self, crontab: Crontab) -> tuple[Line, ...]:
        """One line that no change touches, one that each change edits, and in some crontabs one for @reboot."""
        name, minute = crontab.name, crontab.minute
        command = self._decks.draw(("plain",) * 7 + ("background", "background", "long"))
        kept = Line(f"{name}-kept", 0, (minute, minute + 1) if command == "long" else (minute,), command)
        edited = Line(f"{name}-edited", 0, self._edited_minutes(crontab))
        style = self._decks.draw(("plain", "plain", "plain", "named", "variable"))
        edited = replace(edited, comment="# name: edited" * (style == "named"), by_variable=style == "variable")

        if name == DROP_IN[0]:
            kept = replace(kept, comment=DROP_IN[1])
        elif crontab.layout != "spool" and self._decks.draw(("plain", "plain", "plain", "settings")) == "settings":
            setting = self._decks.draw(SETTINGS)
            if style != "named" and self._random.random() < 0.5:
                edited = replace(edited, comment=setting)
            else:
                kept = replace(kept, comment=setting)

        at_boot = Line(f"{name}-boot", 0, (), "background" if name == "file1" else "plain")
        return (kept, edited, at_boot) if name in ("file1", "alice", "release0", "volume0") else (kept, edited)

    def _edited_minutes(self, crontab: Crontab) -> tuple[int, ...]:
        return (crontab.minute, crontab.minute + 1) if self._random.random() < 0.4 else (crontab.minute + 1,)

    def _next_version(self, crontab: Crontab, kind: str) -> Version:
        lines = next(version.lines for version in reversed(crontab.versions) if version.lines)
        edition = len(crontab.versions)
        added = Line(f"{crontab.name}-added{edition}", edition, (crontab.minute,))
        if kind in REMOVALS:
            return Version()
        if kind == "make_unreadable":
            return Version(lines, readable=False)
        if kind == "append":
            return Version((*lines, added))

        kept, edited, *others = (line for line in lines if "-added" not in line.job)
        if self._random.random() < 0.2:
            edited = replace(edited, minutes=self._edited_minutes(crontab))
        return Version((kept, *(replace(line, edition=edition) for line in (edited, *others))))

    def _near_edge(self) -> int:
        """Milliseconds from the turn of the minute."""
        spans = ((-300, 100), (-2000, -300), (100, 2500), (-25000, 25000))
        return self._random.randint(*self._random.choices(spans, weights=(7, 5, 4, 4))[0])

    def _cut(self, text: str) -> int:
        """How much of a text a slow writer has written when it pauses: mostly half a line."""
        inside = [n + 2 for n in range(len(text)) if text.startswith(WHOLE, n)]
        between = [0, *(n + 1 for n, character in enumerate(text[:-1]) if character == "\n")]
        return self._random.choice(inside if self._random.random() < 0.7 else between)

    def _record(self, kind: str, crontab: Crontab) -> int:
        crontab.versions.append(self._next_version(crontab, kind))
        self.changes.append(Change(kind, crontab, len(crontab.versions) - 1))
        return len(self.changes) - 1

    def _add_change(self, crontab: Crontab) -> int:
        """Returns when it should be over."""
        now = crontab.versions[-1]
        changing, restoring = KINDS[crontab.layout]
        kind = self._decks.draw(changing if now.lines else restoring) if now.readable else "rename"
        number = self._record(kind, crontab)
        self.kinds[kind] += 1

        at, pause, detail = self._near_edge(), 0, 0
        if kind == "write_slowly":
            at = self._random.choice((at, self._random.randint(-15000, 0)))
            pause = self._random.choice((self._random.randint(100, 1500), max(-at, 0) + self._random.randint(1, 15000)))
            detail = self._cut(crontab.render(crontab.versions[-1]))
        elif kind in WITH_A_GAP:
            at = self._random.choice((at, self._random.randint(-700, 0)))
            pause = self._random.choice((0, self._random.randint(50, 1500), self._random.randint(500, 900)))
        elif kind == "make_unreadable":
            detail = self._random.randrange(3)
        self._do(f"change {number} {at} {kind} {crontab.name} {len(crontab.versions) - 1} {pause} {detail} &")
        return at + pause

    def _add_round(self, edge: int, reboot: bool) -> None:
        group = [crontab for crontab in self.crontabs if crontab.minute == edge // 60 % CYCLE_MINUTES]
        self._do(f"round {edge}")
        over = max(self._add_change(crontab) for crontab in group)
        if reboot:
            self._add_reboot(edge, over)
        elif self._decks.draw(("quiet", "quiet", "host")) == "host":
            self._add_host_event([line for crontab in group for line in crontab.versions[0].lines])

    def _add_host_event(self, lines: list[Line]) -> None:
        kind = self._decks.draw(HOST_KINDS)
        if kind == "freeze" and any(line.comment == PRIVATE_TMP for line in lines):
            kind = "reexec"
        self.kinds[kind] += 1

        at = self._random.randint(-400, 200)
        if kind == "freeze":
            until = self._random.choice((self._random.randint(3000, 30000), self._random.randint(62000, 80000)))
            self._do(f"freeze {self._random.randint(-3000, -50)} {until} &")
        elif kind == "swap_cron_d":
            self._do("wait", f"swap_cron_d {60000 + at} {self._random.randint(0, 600)}")
        elif kind == "reexec" and any(line.command == "background" for line in lines):
            # As the job's shell ends, and leaves its child behind.
            self._do(f"manager reexec {self._random.randint(1950, 2200)} &")
        else:
            self._do(f"manager {kind} {at} &")

    def _add_reboot(self, edge: int, over: int) -> None:
        self.kinds["reboot"] += 1
        volumes = [crontab for crontab in self.crontabs if crontab.layout == "volume" and crontab.versions[-1].lines]
        gone = " ".join(str(self._record("unmount", crontab)) for crontab in volumes)
        self._do(f"shut_down {over + self._random.randint(50, 6000)} {gone}")
        self.boots.append(Boot(edge + 60 + self._random.randint(-10, 5)))
