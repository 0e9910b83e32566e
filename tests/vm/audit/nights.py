"""Plain and mended timers through a zone's two nights of 2027, against the audit's forecast and `crontimer next`.

All nights share one boot, in which the guest changes its zone and steps its clock forward between them. The guest's own
crontimer and systemd-analyze make the forecasts and the fixes, under chroot.
"""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from harness.disk import Disk
from harness.trial import Trial

BEFORE, AFTER = timedelta(minutes=77), timedelta(minutes=122)
N_DELAYED = 5
# A tree of their own, since the host's timers get no fix for another zone.
TREE = "/var/tmp/tree"
UNITS = f"{TREE}/etc/systemd/system"


@dataclass(frozen=True)
class Zone:
    name: str
    forward: str  # the instants of its changes
    back: str
    skipped_hour: int  # each has the minute 20 skipped
    repeated_hour: int  # and the minutes 30 to 59 repeated
    shift: int = 60  # minutes

    @property
    def prefix(self) -> str:
        return self.name.split("/")[1].lower()


LONDON = Zone("Europe/London", "2027-03-28T01:00Z", "2027-10-31T01:00Z", 1, 1)
DUBLIN = Zone("Europe/Dublin", "2027-03-28T01:00Z", "2027-10-31T01:00Z", 1, 1)
NEW_YORK = Zone("America/New_York", "2027-03-14T07:00Z", "2027-11-07T06:00Z", 2, 1)
LORD_HOWE = Zone("Australia/Lord_Howe", "2027-10-02T15:30Z", "2027-04-03T15:00Z", 2, 1, shift=30)


def schedules(zone: Zone) -> dict[str, tuple[str, str]]:
    """Each as OnCalendar= and as in a crontab."""
    skipped, repeated = zone.skipped_hour, zone.repeated_hour
    around = f"{skipped - 1},{skipped},{skipped + 2}"
    return {
        "skipped": (f"*-*-* {skipped}:20", f"20 {skipped} * * *"),
        "repeated": (f"Sun {repeated}:50", f"50 {repeated} * * sun"),
        "around": (f"{around}:20", f"20 {around} * * *"),
        "quarter": ("*:0/15", "*/15 * * * *"),
        "hourly": ("hourly", "0 * * * *"),
        "window": ("1..2:0/20", "*/20 1-2 * * *"),
        "midnight": ("daily", "0 0 * * *"),
    }


def timer(name: str, *lines: str) -> str:
    settings = "\n".join(lines)
    return f"put {UNITS}/{name}.timer <<<'[Timer]\nUnit=probe@{name}.service\nAccuracySec=1us\n{settings}'"


def set_up(zone: Zone) -> str:
    lines = []
    for kind in ("plain", "mended"):
        start = f"{zone.prefix}-{kind}"
        lines += [timer(f"{start}-{name}", f"OnCalendar={pair[0]}") for name, pair in schedules(zone).items()]
        lines.append(timer(f"{start}-late", f"OnCalendar={zone.skipped_hour}:20", "RandomizedDelaySec=5min"))
    for i in range(N_DELAYED):
        delay = f"RandomizedDelaySec={zone.shift}min"
        lines.append(timer(f"{zone.prefix}-delayed-{i}", f"OnCalendar={zone.repeated_hour}:58", delay))

    audit = f"crontimer audit --root {TREE} --zone {zone.name} --from 2027-01-01"
    lines += [
        f"cd {UNITS}",
        f"check 'the fix for {zone.name} is whole' {audit} --fix --yes {zone.prefix}-mended-*.timer",
        f"exits 1 {audit} --json {zone.prefix}-*.timer >/var/log/{zone.prefix}.audit",
    ]
    for name, (_, fields) in schedules(zone).items():
        for change in (zone.forward, zone.back):
            after = instant(datetime.fromisoformat(change) - BEFORE)
            lines.append(
                f"crontimer next '{fields}' --zone {zone.name} --from {after} -n 20 --json "
                f">/var/log/{zone.prefix}-{name}.{change}"
            )
    return "\n".join(lines)


def instant(time: datetime) -> str:
    return time.strftime("%FT%TZ")


def script(zones: list[Zone]) -> str:
    nights = sorted(
        (datetime.fromisoformat(at), zone.name, zone.prefix) for zone in zones for at in (zone.forward, zone.back)
    )
    calls = "\n".join(
        f"night {name} {prefix} {instant(at - BEFORE)} {instant(at + AFTER)}" for at, name, prefix in nights
    )
    set_ups = "\n".join(map(set_up, zones))
    return f"""
setup() {{
put /etc/systemd/system/probe@.service <<<'[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=probe %i'
{set_ups}
cp -a {UNITS} /etc/systemd/
}}

# Nothing refers to a stopped timer, so systemd forgets it, and makes up for nothing in the next night.
night() {{
    ln -sf "/usr/share/zoneinfo/$1" /etc/localtime
    date -s "$3"
    cd /etc/systemd/system
    systemctl start "$2"-*.timer
    sleep_until "$4"
    systemctl stop "$2"-*.timer
}}

main() {{
{calls}
}}
"""


def verify_night(trial: Trial, disk: Disk, zone: Zone, change: str, probes: list[list[str]]) -> None:
    at = datetime.fromisoformat(change)
    first, last = instant(at - BEFORE), instant(at + AFTER)
    audits = {entry["timer"]: entry for entry in json.loads(disk.read(f"/var/log/{zone.prefix}.audit"))}

    def starts(name: str) -> list[str]:
        return [f"{time[:19]}Z" for seen, time, *_ in probes if seen == f"{zone.prefix}-{name}" and first < time < last]

    def forecast(name: str, kind: str) -> list[str]:
        faults = [fault for fault in audits[f"{zone.prefix}-{name}.timer"]["faults"] if fault["kind"] == kind]
        return [start["utc"] for fault in faults for start in fault["starts"] if first < start["utc"] < last]

    losses = {}
    for name in schedules(zone):
        due = [start["utc"] for start in json.loads(disk.read(f"/var/log/{zone.prefix}-{name}.{change}"))]
        due, lost = [time for time in due if time < last], forecast(f"plain-{name}", "lost")
        where = f"{name} in {zone.name} at {change}"
        trial.check_equal(f"{where} starts as forecast", starts(f"plain-{name}"), [t for t in due if t not in lost])
        trial.check_equal(f"{where}, mended, starts as a job would", starts(f"mended-{name}"), due)
        losses[name] = f"{len(lost)}/{len(due)}"
    trial.note(f"{zone.name} at {change}, starts lost of those due: {losses}")

    if change == zone.forward:
        trial.check_equal("a delay does not save a skipped start", starts("plain-late"), [])
        trial.check_equal("that is forecast", forecast("plain-late", "lost"), [instant(at)])
        in_time = [instant(at) <= time <= instant(at + timedelta(minutes=5)) for time in starts("mended-late")]
        trial.check_equal("mended, it starts once within its delay", in_time, [True])
    else:
        counts = [len(starts(f"delayed-{i}")) for i in range(N_DELAYED)]
        trial.check_equal(
            "a delay into the second pass is forecast to double", len(forecast("delayed-0", "doubled")), 1
        )
        trial.check(f"such timers start once or twice, and some twice: {counts}", min(counts) >= 1 and max(counts) == 2)


def play(trial: Trial, zones: list[Zone]) -> None:
    disk = trial.play(script(zones))
    probes = [line.split() for line in disk.read("/var/log/probe").splitlines()]
    for zone in zones:
        for change in (zone.forward, zone.back):
            verify_night(trial, disk, zone, change, probes)
