# Without crontimer, exported jobs get what they get under cron, and keep their starts through both nights.
# zone: America/New_York
# clock: 2027-03-14T06:41:00Z
# crontimer: no
# packages: cron
import json
import tempfile
from pathlib import Path

from harness import product
from harness.disk import Disk
from harness.host import locked, run
from harness.trial import Trial

SPRING = ("2027-03-14T06:41:00Z", "2027-03-14T07:50:00Z")
AUTUMN = ("2027-11-07T04:41:00Z", "2027-11-07T07:18:00Z")

# Writes down what a job was given, in a folder for whoever started it.
WITNESS = r"""#!/bin/bash
case $(</proc/self/cgroup) in
*/cron.service*) by=cron ;;
*/user@*) by=user ;;
*) by=system ;;
esac
exec >"/var/log/seen/$by.$1"
{ cat "/proc/$PPID/cmdline"; printf '<%s>' "$@"; cat; } | od -c
id -un; pwd; grep SigIgn /proc/self/status
env -0 | sort -z | grep -zav ^_= | cat -v | sed 's/\^@/\n/g'
"""

WITNESSED = rb"""
44 0 * * * alice witness plain; :
44 0 * * * root witness root; :
44 0 * * * alice witness quotes "it's" 'a "b"' \\ \; $HOME ${HOME} $$NOT 100\% \%n a\\b \n 'TAB' caf\xc3\xa9 ; :
44 0 * * * alice witness input; :%%  first \% \n $HOME %%#second\\%;third %i caf\xe9 %last\
44 0 * * * alice witness unended; :%first%\\
SPACED = a  b "c" 'd' $x 100% \n \
EMPTY=""
UNICODE=gr\xc3\xbc\xc3\x9f
HOME=/var/tmp
USER=somebody
LOGNAME=nobody
SHELL=/bin/bash
44 0 * * * alice witness variables "$SPACED"; :
LEGACY=caf\xe9
odd.name=1
44 0 * * * alice witness bytes caf\xe9; :
"""
NAMES = ("plain", "root", "quotes", "input", "unended", "variables", "bytes")

TIMED = {
    "quarter": "*/15 * * * *",
    "window": "*/20 1-2 * * *",
    "weekend": "*/30 * * * 0,6",
    "skipped": "30 2 * * *",
    "repeated": "10,40 1 * * *",
    "every": "@every 30m",
}
ANACRONTAB = "START_HOURS_RANGE=0-23\n3 50 third probe third\n"

SCRIPT = f"""
setup() {{
    mkdir -m 777 /var/log/seen
}}

# A reload just before a change, or between the passes, makes systemd look for each start anew.
night() {{
    systemctl start timed-*.timer
    sleep_until "$1"
    systemctl daemon-reload
    sleep_until "$2"
}}

main() {{
    cd /etc/systemd/system
    night 2027-03-14T06:58:00Z {SPRING[1]}

    systemctl stop cron.service timed-*.timer witnessed-*.timer
    date -s {AUTUMN[0]}
    systemctl start cron.service user@1000.service witnessed-*.timer
    night 2027-11-07T06:05:00Z {AUTUMN[1]}

    systemctl start anacrontab-third.service
    check_equal "the boot has ended, and no unit has failed" "$(systemctl is-system-running)" running
}}
"""


def crontimer(trial: Trial, *arguments: str | Path) -> str:
    return run(product.BUILDS / "debian/src/cli/crontimer", *arguments, "--zone", trial.guest.zone)


def witnessed_crontab() -> bytes:
    text = WITNESSED.replace(b"TAB", b"a\tb").replace(b"$$NOT", b"'$$NOT'")
    for byte in (0xC3, 0xA9, 0xE9, 0xBC, 0x9F):
        text = text.replace(b"\\x%02x" % byte, bytes([byte]))
    return text


def export(trial: Trial, files: list[Path], root: Path, manager: str, *flags: str) -> None:
    directory = root / "etc/systemd" / manager
    wants = directory / "timers.target.wants"
    wants.mkdir(parents=True, exist_ok=True)
    output = crontimer(trial, "export", *files, "-o", directory, "--root", root, "--from", SPRING[0], "--json", *flags)
    for entry in json.loads(output):
        (wants / entry["timer"]).symlink_to(f"../{entry['timer']}")


def install(trial: Trial, root: Path) -> None:
    (root / "usr/bin/witness").write_text(WITNESS)
    (root / "usr/bin/witness").chmod(0o755)
    witnessed = root / "etc/cron.d/witnessed"
    witnessed.write_bytes(witnessed_crontab())

    with tempfile.TemporaryDirectory() as scratch:
        timed, boot, anacrontab = (Path(scratch, name) for name in ("timed", "boot", "anacrontab"))
        timed.write_text("".join(f"{fields} root probe {name}\n" for name, fields in TIMED.items()))
        boot.write_text("PERSISTENT=yes\n# name: daemon\n@reboot root probe boot; sleep infinity\n")
        anacrontab.write_text(ANACRONTAB)
        export(trial, [witnessed, timed, boot, anacrontab], root, "system")
    export(trial, [witnessed], root, "user", "--user")

    # As after an earlier boot.
    (root / "var/lib/systemd/timers").mkdir(exist_ok=True)
    (root / "var/lib/systemd/timers/stamp-boot-daemon.timer").touch()


def verify(trial: Trial, disk: Disk) -> None:
    # A timer that is started again makes up for the months that were stepped over.
    probes = [line.split() for line in disk.read("/var/log/probe").splitlines()]
    timed = [(name, time[:16]) for name, time, *_ in probes if time[:16] != AUTUMN[0][:16]]

    for name, fields in TIMED.items():
        due = [
            entry["utc"][:16]
            for start, end in (SPRING, AUTUMN)
            for entry in json.loads(crontimer(trial, "next", fields, "--from", start, "-n", "20", "--json"))
            if entry["utc"] < end
        ]
        trial.check_equal(f"starts of {fields}", [time for seen, time in timed if seen == name], due)
    trial.check_equal("@reboot starts once", sum(seen == "boot" for seen, *_ in probes), 1)
    trial.check_equal("a 3-day job starts once in a day", sum(seen == "third" for seen, *_ in probes), 1)

    with disk.mounted() as root:
        seen = {file.name: file.read_text().splitlines() for file in (root / "var/log/seen").iterdir()}
    for name in NAMES:
        trial.check_equal(f"what {name} is given", seen.get(f"system.{name}"), seen[f"cron.{name}"])
        if name != "root":
            missing = [line for line in seen[f"cron.{name}"] if line not in seen.get(f"user.{name}", [])]
            trial.check_equal(f"what {name} lacks under the user's manager", missing, [])
    trial.check("root's job does not run under alice's manager", "user.root" not in seen)


def main(trial: Trial) -> None:
    with locked(product.BUILDS / "debian.lock"):
        product.staged("debian")
    disk = trial.disk(SCRIPT)
    with disk.mounted() as root:
        install(trial, root)
    trial.boot(disk)
    verify(trial, disk)
