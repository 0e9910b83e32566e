# The same crontabs under Debian's cron, cronie and crontimer: each job's whole process state, each call of sendmail,
# and what Exim then delivers. They differ only as the table in docs/reference/compatibility.md says.
# suites: trixie
import mailbox
import quopri
import re
import shutil
import tempfile
from collections.abc import Callable
from email import message_from_bytes
from email.message import Message
from pathlib import Path

from harness.host import CHECKOUT, run
from harness.trial import Trial

FIXTURES = CHECKOUT / "tests/vm/fixtures"
MAILER = "exim4-daemon-light"
INHERITED_STATUS = re.compile(r"Umask|Uid|Gid|Groups|Sig(Blk|Ign)|Cap.*|NoNewPrivs|Seccomp|(Cpus|Mems)_allowed")
GUARD_EXIT = "|| { [ $? = 2 ] && exit 2; kill -63 $$; exit 0; };"
# Exim's own, and different each time.
DELIVERY_HEADERS = ("Received", "Date", "Delivery-date", "Message-Id")

# What was seen of a job, a call or a mail, by its name and the aspect.
Facts = dict[tuple[str, str], str]
# Is given a name, an aspect, their value and ours; a value that is not there is None.
Difference = Callable[[str, str, str | None, str | None], bool]

DELIBERATE: dict[str, Difference] = {
    "Run variables": lambda _, aspect, theirs, __: aspect.startswith("$CRONTIMER_") and theirs is None,
    "Leading test": lambda name, aspect, theirs, ours: (
        (name, aspect) == ("job guard-true", "stdin") and str(theirs).replace("&&", GUARD_EXIT) == ours
    ),
    "Owner of the pipes": lambda name, aspect, theirs, ours: (
        (bool(re.fullmatch(r"fd [012] owner", aspect)) and theirs == "0")
        or (name, aspect, theirs, ours) == ("job input-by-name", "stdin", "", "text\n")
    ),
    "Output is a pipe": lambda _, aspect, *values: aspect in ("fd 1 type", "fd 2 type") and values == ("file", "pipe"),
    "Check-in URL": lambda _, aspect, __, ours: aspect == "X-Cron-Env CRON_PING" and ours is None,
    "Header text": lambda _, aspect, theirs, ours: aspect == "Subject" and str(theirs).replace("\t", " ") == ours,
    "Long lines": lambda name, aspect, *values: (
        name.endswith("mail-long") and aspect == "Content-Transfer-Encoding" and values == ("8bit", "quoted-printable")
    ),
    "Several recipients": lambda name, aspect, *values: (
        name == "sendmail mail-list-and-sender"
        and aspect.startswith("argument")
        and values in (("alice,bob@localhost", "alice"), (None, "bob@localhost"))
    ),
    "Shell that cannot start": lambda name, aspect, _, ours: (
        name.endswith("mail-no-shell") and aspect == "body" and "cannot execute /bin/missing" in str(ours)
    ),
}


def read_state(path: Path) -> dict[str, str]:
    records, _, stdin = path.read_bytes().decode("latin-1").partition("\0stdin=")
    state = dict(record.split("=", 1) for record in records.split("\0"))
    for line in state.pop("status").splitlines():
        key, _, value = line.partition(":")
        if INHERITED_STATUS.fullmatch(key):
            state[key] = value.strip()
    for line in state.pop("limits").splitlines()[1:]:
        state[line[:26].strip()] = " ".join(line[26:].split())
    return state | {"stdin": stdin}


def read_mail(message: Message) -> tuple[str, dict[str, str]]:
    aspects, order = {}, []
    for header, value in message.raw_items():
        if header == "X-Cron-Env":
            aspects[f"{header} {value[1:].partition('=')[0]}"] = value
        elif header not in DELIVERY_HEADERS:
            aspects[header] = value
            order.append(header)
    body = message.as_bytes().partition(b"\n\n")[2]
    if message["Content-Transfer-Encoding"] == "quoted-printable":
        body = quopri.decodestring(body)
    name = re.findall(r"mail-[a-z-]+|$", aspects["Subject"])[0]
    return name, aspects | {"order of headers": " ".join(order), "body": body.decode("latin-1")}


def collect(trial: Trial, root: Path) -> Facts:
    seen: list[tuple[str, dict[str, str]]] = []
    for path in (root / "var/log/state").iterdir():
        state = read_state(path)
        if path.stem == "sendmail":
            name, mail = read_mail(message_from_bytes(state["stdin"].encode("latin-1")))
            call = {key: value for key, value in state.items() if re.match("argument|Uid|Gid|Groups|cwd", key)}
            seen.append((f"sendmail {name}", call | mail))
        else:
            seen.append((f"job {path.stem}", state))
    for path in (root / "var/mail").iterdir():
        box = mailbox.mbox(path)
        seen += [(f"mailbox {path.name} {name}", mail) for name, mail in map(read_mail, box)]
        box.close()

    names = [name for name, _ in seen]
    trial.check_equal("things that happened twice", {name for name in names if names.count(name) > 1}, set())
    trial.check_equal("things that must not happen", [name for name in names if name.endswith("never")], [])
    return {(name, aspect): value for name, aspects in seen for aspect, value in aspects.items()}


def observe(trial: Trial, probe: Path, dialect: str, daemon: str | None) -> Facts:
    spool = "/var/spool/cron" if dialect == "cronie" and not daemon else "/var/spool/cron/crontabs"
    script = f"DIALECT={dialect} SPOOL={spool}\n" + (FIXTURES / "differential.sh").read_text()
    disk = trial.disk(script, packages=(daemon or "cron-daemon-common", MAILER), crontimer=None if daemon else dialect)
    with disk.mounted() as root:
        shutil.copy(probe, root / "usr/bin")
    trial.boot(disk)
    with disk.mounted() as root:
        return collect(trial, root)


def compare(trial: Trial, daemon: str, theirs: Facts, ours: Facts) -> set[str]:
    """Return the deliberate differences that showed."""
    names, our_names = {name for name, _ in theirs}, {name for name, _ in ours}
    trial.check_equal(f"what happened under only one of {daemon} and crontimer", names ^ our_names, set())

    shown: set[str] = set()
    unexplained: dict[str, list[str]] = {}
    for name, aspect in sorted(theirs.keys() | ours.keys()):
        values = theirs.get((name, aspect)), ours.get((name, aspect))
        if values[0] != values[1] and name in names & our_names:
            reasons = {reason for reason, explains in DELIBERATE.items() if explains(name, aspect, *values)}
            shown |= reasons
            if not reasons:
                unexplained.setdefault(f"{aspect}: {values[0]!r:.200}, ours {values[1]!r:.200}", []).append(name)
    report = "".join(f"\n{what} ({len(where)}, as in {where[0]})" for what, where in unexplained.items())
    trial.check(f"crontimer differs from {daemon} only deliberately{report}", not unexplained)

    jobs, calls, mails = (sum(name.startswith(kind) for name in names) for kind in ("job", "sendmail", "mailbox"))
    trial.check(f"enough ran under {daemon}", jobs >= 35 and calls >= 15 and mails >= 7)
    trial.note(f"{daemon}: {jobs} jobs, {calls} calls of sendmail, {mails} mails delivered, {len(theirs)} values")
    return shown


def main(trial: Trial) -> None:
    shown: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch, "state")
        run("gcc", "-D_GNU_SOURCE", "-O1", "-Wall", "-Werror", "-static", "-o", probe, FIXTURES / "state.c")
        for dialect, daemon in (("debian", "cron"), ("cronie", "cronie")):
            shown |= compare(
                trial, daemon, observe(trial, probe, dialect, daemon), observe(trial, probe, dialect, None)
            )

    table = (CHECKOUT / "docs/reference/compatibility.md").read_text().partition("\n## Differences\n")[2]
    trial.check_equal("the deliberate differences that showed", shown, set(DELIBERATE))
    trial.check_equal(
        "those that the manual marks as compared", set(re.findall(r"^\| (.*?) \\\* \|", table, re.M)), shown
    )
