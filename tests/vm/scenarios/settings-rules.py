# Whatever setting a crontab takes, the guest's systemd takes without a word. Nothing is booted.
import math
import random
import re
import shutil
from pathlib import Path

from harness.host import CHECKOUT, run
from harness.trial import Trial

JOBS_PER_FILE = 10000
SLIPS = 12000
LINES_PER_UNIT = 500
# Shows that systemd has read a unit to its end.
LAST_LINE = "MemoryMax=1Gb"

WORDS = """
yes no True maybe 0 1 7 8 19 20 -1 -20 -21 +5 010 08 40 41 99 100 255 256 1000 -1000 1001 10000 10001 65535 2147483647
4294967296 0027 0999 infinity 1G 1Gb 1g 1.5G 0.5K 0G 999999T 512B 1G:2G 2G:1G 9:8 8:infinity infinity:8 50% 0% 0.5%
100% 101% 12.5% 90s 15min 1h30m 1.5h 2days 1y 0s 5ms 10ns 1min:1h / /bin/true -/bin/true +/bin/true !/bin/true |!/etc
/etc/ -+/etc +-/etc /a/../b /a/./b //a etc a/b ../a ~ -~ %h %h/a %t/a %i %z 100%% a%n /a:/b /a:/b:rbind /a:ro
/a:key:read-only a.service a@b.service a@.service a@%n.service a.scope a.slice a-b.slice a--b.slice mnt-a\\x2db.mount
network-online.target postgresql alice a.b nobody A=1 A= 1A=1 a:b a:/etc/a a:QUJD a:QQ== a:QR== a:QUJ= a:Q a.*
https://example.org man:cron(8) CAP_CHOWN ~CAP_CHOWN cap_chown CAP_NONE AF_UNIX ~AF_INET none ~none @system-service
~@privileged @none mount umont ~mount:EPERM mount:EPERM ~mount:kill EPERM ENONE SIGINT INT SIGPOLL SIGIO SIGNONE 0-3
3-0 0,2 1024 10.0.0.0/8 10.0.0.0/33 ::1 fe80::/10 ipv4:tcp:8080 tcp 80 ipv6 lo ~eth0 all append:/var/log/a file:/
file:a root:nosuid root=verity+signed egress:/sys/fs/bpf/a cgroup:inet:filter:a user:ip:a:b ~debug.*
system.slice:20%/1min char-rtc private /dev/null
"""
PHRASES = (
    *(
        "",
        "/a /b",
        '"/a b"',
        '"/a',
        "/a etc",
        "1h 30min",
        "1 2",
        "1 SIGTERM",
        "a.service b.service",
        "a.service, b.service",
    ),
    *('"A=b c" D=e', "A=b c", "/dev/null 50", "/dev/null 5M", "/dev/null 25ms", "/dev/null rw", "~ mount", "yes net"),
    *("/bin/sh -c 'a; b'", "/bin/true ; /bin/none", "/bin/sh -c 'a", "/bin/true \\n", "/bin/true \\q", "/bin/true 5%"),
)
# They are old names, or a job cannot have them.
NEVER_TAKEN = """
BindTo PropagateReloadTo PropagateReloadFrom RequiresOverridable RequisiteOverridable OnFailureIsolate
StartLimitInterval PermissionsStartOnly ReadWriteDirectories ReadOnlyDirectories InaccessibleDirectories CPUShares
StartupCPUShares MemoryLimit BlockIOAccounting BlockIOWeight StartupBlockIOWeight BlockIODeviceWeight
BlockIOReadBandwidth BlockIOWriteBandwidth ExecStart StandardInput StandardInputText StandardInputData PAMName BusName
PIDFile Sockets USBFunctionDescriptors USBFunctionStrings
"""


def keys_of_systemd(root: Path) -> set[str]:
    dump = run("chroot", root, "/lib/systemd/systemd", "--dump-configuration-items")
    sections = re.findall(r"^\[(?:Unit|Service)\]\n(.*?)\n\n", dump, re.MULTILINE | re.DOTALL)
    return {line.partition("=")[0] for section in sections for line in section.splitlines()}


def candidates(systemd_keys: set[str]) -> list[str]:
    """Each key with each of the values above, and with the words that stand near it in our tables."""
    source = (CHECKOUT / "src/crontab/setting-rules.c").read_text()
    settings = {f"{key}={value}" for key in systemd_keys for value in (*WORDS.split(), *PHRASES)}
    for rule in source.split("\n    {")[1:]:
        words = set(re.findall(r"[\w@+-]+", rule))
        settings |= {f"{key}={word}" for key in words if re.fullmatch(r"[A-Z]\w+", key) for word in words}

    names = (CHECKOUT / "src/crontab/setting-values.c").read_text()
    for word in set(re.findall(r"[\w-]+", names)):
        settings |= {
            f"CapabilityBoundingSet=CAP_{word}",
            f"RestrictAddressFamilies=AF_{word}",
            f"SystemCallLog=@{word}",
        }
    return sorted(settings)


def with_slips(settings: list[str]) -> list[str]:
    chance = random.Random(15)
    by_key: dict[str, list[str]] = {}
    for key, _, value in (setting.partition("=") for setting in settings):
        by_key.setdefault(key, []).append(value)

    slips = []
    for key in chance.choices(sorted(by_key), k=SLIPS):
        value = chance.choice(by_key[key])
        at = chance.randint(0, len(value))
        slip = chance.choice([*" \"'\\%:/.,-~+!|@=*019aKé", "", value])
        slips.append(f"{key}={value[:at]}{slip}{value[at + chance.randint(0, 1) :]}")
    return slips


def taken(root: Path, settings: list[str]) -> list[tuple[str, str]]:
    """Section and text of those that the generator writes into a unit."""
    found = []
    for first in range(0, len(settings), JOBS_PER_FILE):
        batch = settings[first : first + JOBS_PER_FILE]
        (root / "etc/cron.d/rules").write_text("".join(f"# crontimer: {line}\n@reboot root true\n" for line in batch))
        out = root / "tmp/units"
        out.mkdir()
        run("chroot", root, "/lib/systemd/system-generators/crontimer-generator", "/tmp/units")
        for unit in out.glob("cron-rules-*.service"):
            found += re.findall(r"\n\[(\w+)\]\n(.+)\n\Z", unit.read_text())
        shutil.rmtree(out)
    return found


def complaints(root: Path, settings: list[tuple[str, str]]) -> list[str]:
    """What systemd says about a line. What it says about a whole unit comes from their being together."""
    lines: dict[str, str] = {}
    for number, first in enumerate(range(0, len(settings), LINES_PER_UNIT)):
        batch = [*settings[first : first + LINES_PER_UNIT], ("Service", LAST_LINE)]
        (root / f"tmp/{number}.service").write_text("".join(f"[{section}]\n{text}\n" for section, text in batch))
        lines |= {f"/tmp/{number}.service:{2 * index + 2}": text for index, (_, text) in enumerate(batch)}

    verify = "systemd-analyze verify --man=no --generators=no /tmp/*.service 2>&1 || true"
    output = run("chroot", root, "sh", "-c", verify)
    said = re.findall(r"^(/tmp/\d+\.service:\d+): (.*)", output, re.MULTILINE)
    return [f"{lines[place]}: {message}" for place, message in said]


def main(trial: Trial) -> None:
    with trial.disk("").mounted() as root:
        run("mount", "-t", "tmpfs", "tmpfs", root / "tmp")
        systemd_keys = keys_of_systemd(root)
        tried = candidates(systemd_keys)
        good = sorted(taken(root, tried))
        good = sorted({*good, *taken(root, with_slips([text for _, text in good]))})

        # For these systemd asks the kernel about control groups, which a chroot lacks.
        readable = [setting for setting in good if not re.match("IP(In|E)gressFilterPath", setting[1])]
        said = complaints(root, readable)
        ends = [complaint for complaint in said if complaint.startswith(LAST_LINE)]
        trial.check_equal("units that are read to the end", len(ends), math.ceil(len(readable) / LINES_PER_UNIT))
        for complaint in sorted({*said} - {*ends}):
            trial.check(complaint, "this is not safe" in complaint)  # of User=nobody, which holds all the same

        keys = {text.partition("=")[0] for _, text in good}
        trial.check_equal("keys that a crontab cannot set", sorted(systemd_keys - keys - set(NEVER_TAKEN.split())), [])
        trial.note(f"{len(good)} of {len(tried) + SLIPS} settings are taken, with {len(keys)} keys")
