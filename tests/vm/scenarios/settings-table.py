# Each setting on a job, and on a hand-written service with the same command: the command sees and can do the same.
# clock: 2027-06-01T11:59:20Z
# tier: all
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.host import CHECKOUT
from harness.trial import Trial

PARTS = ("first", "long", "overlapping", "background", "short")


@dataclass(frozen=True)
class Group:
    user: str
    route: str  # by which the job gets its settings
    # A setting, a Perl expression that shows it, and its value. Without the last two, it only serves another.
    rows: tuple[tuple[str, ...], ...]


GROUPS = {
    "alice": Group("alice", "crontab", (("Description=Nothing is set",),)),
    "root": Group("root", "crontab", (("Description=Nothing is set",),)),
    "process": Group(
        "alice",
        "crontab",
        (
            ("Nice=7", "getpriority(0, 0)", "7"),
            ("OOMScoreAdjust=300", "slurp('/proc/self/oom_score_adj')", "300"),
            ("UMask=0077", "status('Umask')", "0077"),
            ("LimitNOFILE=300", "limit('open files')", "300"),
            ("LimitCORE=1M", "limit('core file size')", "1048576"),
            ("LimitFSIZE=1G", "limit('file size')", "1073741824"),
            ("LimitNPROC=200", "limit('processes')", "200"),
            ("CPUSchedulingPolicy=batch", "syscall(145, 0)", "3"),
            ("IOSchedulingClass=idle", "syscall(252, 1, 0) >> 13", "3"),
            ("TimerSlackNSec=1ms", "syscall(157, 30, 0, 0, 0, 0)", "1000000"),
            ("CoredumpFilter=elf-headers", "slurp('/proc/self/coredump_filter')", "00000010"),
            ("Personality=x86", "syscall(135, 0xffffffff)", "8"),
            ("CPUWeight=20", "control('cpu.weight')", "20"),
            ("CPUQuota=90%", "control('cpu.max')", "90000 100000"),
            ("Slice=system-batch.slice", "works(scalar(cgroup() =~ /batch/))", "yes"),
        ),
    ),
    "property": Group(
        "alice",
        "set-property",
        (
            ("MemoryMax=200M", "control('memory.max')", "209715200"),
            ("MemoryHigh=150M", "control('memory.high')", "157286400"),
            ("MemorySwapMax=0", "control('memory.swap.max')", "0"),
            ("TasksMax=40", "control('pids.max')", "40"),
            ("IPAddressDeny=any", "sends()", "no"),
        ),
    ),
    "inputs": Group(
        "alice",
        "name",
        (
            ("Environment=GIVEN=unit PATH=/opt:/usr/bin", '"$ENV{GIVEN} $ENV{PATH}"', "unit /opt:/usr/bin"),
            ("EnvironmentFile=/etc/variables", "$ENV{FILED}", "file"),
            ("UnsetEnvironment=LOGNAME", "$ENV{LOGNAME}", "unset"),
            ("WorkingDirectory=/srv", "readlink('/proc/self/cwd')", "/srv"),
            ("LoadCredential=key:/etc/key", 'slurp("$ENV{CREDENTIALS_DIRECTORY}/key")', "hidden"),
            ("SetCredential=word:open", 'slurp("$ENV{CREDENTIALS_DIRECTORY}/word")', "open"),
            ("StateDirectory=seen", "creates($ENV{STATE_DIRECTORY} // '/none')", "yes"),
            ("CacheDirectory=seen", "creates($ENV{CACHE_DIRECTORY} // '/none')", "yes"),
            ("LogsDirectory=seen", "creates($ENV{LOGS_DIRECTORY} // '/none')", "yes"),
            ("RuntimeDirectory=seen", "creates($ENV{RUNTIME_DIRECTORY} // '/none')", "yes"),
            ("RuntimeDirectoryPreserve=yes",),
            ("Group=users", "status('Gid')", "100"),
            ("SupplementaryGroups=adm", "lists($), 4)", "yes"),
            ("AmbientCapabilities=CAP_DAC_READ_SEARCH", "slurp('/etc/key')", "hidden"),
            ("StandardOutput=append:/var/log/seen.log", "readlink('/proc/self/fd/1') =~ s/:.*//r", "/var/log/seen.log"),
        ),
    ),
    "mounts": Group(
        "root",
        "prefix",
        (
            ("ProtectSystem=strict", "creates('/var/lib')", "no"),
            ("ReadWritePaths=/srv", "creates('/srv') . creates('/opt')", "yesno"),
            ("ReadOnlyPaths=/srv/fixed", "creates('/srv/fixed')", "no"),
            ("InaccessiblePaths=/etc/key", "works(-s '/etc/key')", "no"),
            ("ProtectHome=yes", "works(-d '/home/alice')", "no"),
            ("PrivateTmp=yes", "works(-e '/tmp/public') . works(-e $marked)", "noyes"),
            ("PrivateDevices=yes", "works(-e '/dev/pmem0')", "no"),
            ("TemporaryFileSystem=/var/backups", "works(-e '/var/backups/old')", "no"),
            ("BindReadOnlyPaths=/var/mail:/mnt", "works(-e '/mnt/letter')", "yes"),
            (
                "NoExecPaths=/usr/sbin",
                "call(21, '/usr/sbin/chroot', 1)",
                "no",
            ),
            ("ProtectKernelTunables=yes", "opens('>>', '/proc/sys/vm/swappiness')", "no"),
            ("ProtectControlGroups=yes", "opens('>>', '/sys/fs/cgroup/cgroup.procs')", "no"),
            ("ProtectKernelLogs=yes", "call(103, 10, 0, 0)", "no"),
        ),
    ),
    "calls": Group(
        "root",
        "crontab",
        (
            ("NoNewPrivileges=yes", "status('NoNewPrivs')", "1"),
            ("RestrictNamespaces=yes", "in_child(sub { call(272, 0x4000000) })", "no"),
            ("RestrictRealtime=yes", "in_child(sub { call(144, 0, 1, pack('i', 1)) })", "no"),
            ("RestrictSUIDSGID=yes", "works(chmod 04600, $marked)", "no"),
            ("LockPersonality=yes", "in_child(sub { call(135, 0x40000) })", "no"),
            ("MemoryDenyWriteExecute=yes", "call(9, 0, 4096, 7, 0x22, -1, 0)", "no"),
            ("ProtectHostname=yes", "shares('uts')", "no"),
            ("PrivateIPC=yes", "shares('ipc')", "no"),
            ("DevicePolicy=closed", "opens('<', '/dev/pmem0')", "no"),
            ("SecureBits=no-setuid-fixup", "syscall(157, 27, 0, 0, 0, 0)", "4"),
        ),
    ),
    "powerless": Group(
        "root",
        "name",
        (
            ("CapabilityBoundingSet=", "status('CapBnd')", "0000000000000000"),
            ("SystemCallFilter=~@privileged sync", "call(162)", "no"),
            ("SystemCallErrorNumber=EPERM",),
            ("RestrictAddressFamilies=none", "works(socket my $s, AF_UNIX, SOCK_STREAM, 0)", "no"),
            ("PrivateUsers=yes", "shares('user')", "no"),
            ("PrivateNetwork=yes", "shares('net')", "no"),
        ),
    ),
    "dynamic": Group(
        "root",
        "crontab",
        (
            ("DynamicUser=yes", "works($< >= 61184 && $< <= 65519)", "yes"),
            ("ProtectProc=invisible", "works(-e '/proc/1')", "no"),
            ("ProcSubset=pid", "works(-e '/proc/meminfo')", "no"),
        ),
    ),
    "other": Group("root", "name", (("User=bob", '"$ENV{HOME} $ENV{LOGNAME}"', "/home/bob bob"),)),
}
PROBES = [row for group in GROUPS.values() for row in group.rows if len(row) > 1]

SCRIPT = """
setup() {
    echo hidden | put /etc/key 600
    echo FILED=file | put /etc/variables
    mkdir -p /srv/fixed /etc/namespaces
    touch /var/backups/old /var/mail/letter
}

main() {
    touch /tmp/public
    for kind in uts ipc user net; do readlink /proc/1/ns/$kind >/etc/namespaces/$kind; done
    systemctl set-property cron-t-property.service PROPERTIES
    for minute in 0 1 4; do
        sleep_until 2027-06-01T12:0$minute:20Z
        systemctl start hand-t-{GROUPS}@$minute.service
    done
    sleep_until 2027-06-01T12:05:00Z
    check_equal "no unit has failed" "$(systemctl list-units --state=failed --no-legend)" ""
    check_equal "no run's service is left" "$(systemctl list-units --no-legend 'cron-t-*.service')" ""
    { journalctl --output=cat --grep='^seen '; cat /var/log/seen.log; } >/var/log/views
}
"""


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def install(root: Path, groups: dict[str, Group]) -> None:
    witness = (CHECKOUT / "tests/vm/fixtures/witness.pl").read_text()
    write(root, "usr/bin/witness", witness.replace("PROBES", "\n".join(f"sub {{ {row[1]} }}," for row in PROBES)))
    (root / "usr/bin/witness").chmod(0o755)

    crontab = 'MAILTO=""\n'
    for name, group in groups.items():
        settings = [row[0] for row in group.rows]
        section = "[Unit]" if settings[0].startswith("Description") else "[Service]"
        text = "\n".join((section, *settings, ""))
        user = "" if name == "dynamic" else f"User={group.user}\nWorkingDirectory=~\n"
        service = f"[Service]\n{user}ExitType=cgroup\nExecStart=/bin/sh -c witness\n{text}"
        write(root, f"etc/systemd/system/hand-t-{name}@.service", service)

        if group.route == "crontab":
            crontab += "".join(f"# crontimer: {setting}\n" for setting in settings)
        elif group.route != "set-property":
            write(root, f"etc/systemd/system/cron-t-{name}{'-' * (group.route == 'prefix')}.service.d/a.conf", text)
        crontab += f"# name: {name}{'-job' * (group.route == 'prefix')}\n0,1,4 12 * * * {group.user} witness\n"
    write(root, "etc/cron.d/t", crontab)


def compare(trial: Trial, views: dict[tuple[str, ...], dict[str, str]], name: str) -> None:
    group = GROUPS[name]
    plain = views["hand", group.user, "short"]
    # Such as the limits from PAM, where the group does not set them.
    crons_own = {key for key, value in views["cron", group.user, "short"].items() if value != plain[key]}
    if name == "dynamic":  # Each service has a user of its own, with no home.
        crons_own |= {"User=bob", "Group=users", "UnsetEnvironment=LOGNAME", "WorkingDirectory=/srv"}
    rows = {row[0]: row[2] for row in group.rows if len(row) > 1}
    for setting, expected in rows.items():
        trial.check(f"the probe for {setting} tells it from its absence", plain[setting] != expected)

    for part in PARTS:
        hand, job = views.get(("hand", name, part)), views.get(("cron", name, part))
        if not hand or not job:
            trial.check(f"{name}: the {'job' if hand else 'service'} has a {part} part", False)
            continue
        for setting, expected in rows.items():
            trial.check_equal(f"{setting} on a service, {part}", hand[setting], expected)
        for key in hand.keys() - (crons_own - rows.keys()):
            trial.check_equal(f"{name}, {part}: what the probe for {key} shows", job[key], hand[key])
    if not rows:
        trial.note(f"what a job of {name} has from cron: {sorted(key.partition('=')[0] for key in crons_own)}")


def play(trial: Trial, names: Iterable[str]) -> None:
    """The names must include "property", and the users of the others."""
    groups = {name: GROUPS[name] for name in names}
    properties = " ".join(row[0] for row in GROUPS["property"].rows)
    disk = trial.disk(SCRIPT.replace("PROPERTIES", properties).replace("GROUPS", ",".join(groups)))
    with disk.mounted() as root:
        install(root, groups)
    trial.boot(disk)

    views = {
        tuple(head.split()): dict(zip((row[0] for row in PROBES), values.split(" | "), strict=True))
        for head, values in re.findall(r"^seen (.*?) \| (.*)", disk.read("/var/log/views"), re.MULTILINE)
    }
    for name in groups:
        compare(trial, views, name)
    trial.note(f"{sum(row in PROBES for group in groups.values() for row in group.rows)} settings are compared")


def main(trial: Trial) -> None:
    play(trial, GROUPS)
