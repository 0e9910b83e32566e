# rpmbuild builds the spec, with the right files, relations, scripts and triggers. No guest is booted.
# suites: bookworm
import re

from harness import rpm
from harness.host import CHECKOUT, run
from harness.trial import Trial

DAEMON_FILES = (
    "/usr/bin/crontab",
    "/usr/libexec/crontimer/crontimer-run",
    "/system-generators/crontimer-generator",
    "/system/crontimer.service",
    "/system/cron.service",
    "/system/crond.service",
    "/80-crontimer.preset",
    "/tmpfiles.d/crontimer.conf",
    "/crontimer.catalog",
    "/man5/crontab.5",
    "/var/spool/cron",
    "/var/spool/anacron",
)
CONFIGURATION = [
    "/etc/anacrontab",
    "/etc/cron.d/0hourly",
    "/etc/cron.deny",
    "/etc/pam.d/crond",
    "/etc/pam.d/crontimer",
    "/etc/rsyslog.d/00-crontimer.conf",
]
# With rpm's letters: configuration, missingok, noreplace, ghost.
SHARED_WITH_CRONIE = ("/etc/cron.deny cmn", *(f"/var/spool/anacron/cron.{x} g" for x in ("daily", "weekly", "monthly")))


def query(name: str, *options: str) -> str:
    return run("rpm", "--query", "--nodigest", "--nosignature", *options, "--package", rpm.packages()[name])


def check_tool(trial: Trial) -> None:
    files = query("crontimer", "--list").split()
    outside = [file for file in files if not file.startswith("/usr/share/")]
    trial.check_equal("the tool's files outside /usr/share", outside, ["/usr/bin/crontimer"])
    trial.check("it has no page of cron's", not any("/crontab." in file and "/man/" in file for file in files))
    directories = re.findall(r"^d.* (/\S+)$", query("crontimer", "--list", "--verbose"), re.MULTILINE)
    trial.check_equal(
        "others' directories that it owns", [name for name in directories if "/crontimer" not in name], []
    )
    trial.check_equal(
        "it runs and displaces nothing", query("crontimer", "--scripts", "--conflicts", "--obsoletes"), ""
    )


def check_daemon(trial: Trial) -> None:
    files = query("crontimer-cron", "--list").split()
    for wanted in DAEMON_FILES:
        trial.check(f"crontimer-cron has {wanted}", any(file.removesuffix(".gz").endswith(wanted) for file in files))
    trial.check_equal("configuration files", query("crontimer-cron", "--configfiles").split(), CONFIGURATION)
    modes = query("crontimer-cron", "--queryformat", "[%{FILEMODES:perms} %{FILENAMES}\n]")
    trial.check("nothing is set-id", not re.search(r"^\S*[sS]", modes, re.MULTILINE))
    trial.check("the spool is private", "drwx------ /var/spool/cron\n" in modes)

    flags = query("crontimer-cron", "--queryformat", "[%{FILENAMES} %{FILEFLAGS:fflags}\n]").splitlines()
    for shared in SHARED_WITH_CRONIE:
        trial.check(f"as in cronie's packages: {shared}", shared in flags)

    provides = query("crontimer-cron", "--provides").split()
    trial.check("it provides what cronie's packages do", {"cronie", "anacron", "dailyjobs"} <= set(provides))
    conflicts = query("crontimer-cron", "--conflicts").split()
    trial.check_equal("conflicts", conflicts, ["cronie", "cronie-anacron", "cronie-noanacron"])
    trial.check_equal("it replaces nothing unasked", query("crontimer-cron", "--obsoletes"), "")


def check_fleet(trial: Trial) -> None:
    linked = [name for name in rpm.packages() if "libpq" in query(name, "--requires")]
    trial.check_equal("the packages that need libpq", linked, ["crontimer-fleet"])
    trial.check("the tables are shipped", "/usr/share/crontimer/fleet.sql" in query("crontimer-fleet", "--list"))


def check_scripts(trial: Trial) -> None:
    calls = {
        "POSTIN": "migrate --take-over",
        "POSTTRANS": "systemctl start crontimer.service",
        "PREUN": "migrate --hand-back",
        "POSTUN": "daemon-reload",
        "TRANSFILETRIGGERSCRIPTS": "crontimer apply",
    }
    for tag, call in calls.items():
        script = query("crontimer-cron", "--queryformat", f"%{{{tag}}}")
        trial.check(
            f"{tag} has {call}, and restarts nothing", call in script and not re.search("restart (?!rsyslog)", script)
        )
        trial.check(f"{tag} has no macro left", "%" not in script)
        run("sh", "-n", "-c", script)
    watched = query("crontimer-cron", "--queryformat", "%{TRANSFILETRIGGERNAME}")
    trial.check_equal("the trigger's directory", watched, "/usr/share/zoneinfo")


def check_module(trial: Trial) -> None:
    condition = r"^\(crontimer-selinux = \S+ if selinux-policy-base\)$"
    trial.check("a policy pulls in the module", bool(re.search(condition, query("crontimer-cron", "--requires"), re.M)))
    trial.check("which is in its own package", "/crontimer.cil" in query("crontimer-selinux", "--list"))
    trial.check("and not in the daemon's", "selinux" not in query("crontimer-cron", "--list"))


def check_old_python(trial: Trial) -> None:
    for rhel, wanted in (("9", False), ("10", True)):
        spec = run("rpmspec", "--parse", f"--define=rhel {rhel}", CHECKOUT / "rpm/crontimer.spec")
        uses = ("python3-pytest" in spec, "--no-suite cli" not in spec)
        trial.check_equal(f"whether RHEL {rhel} asks for pytest, and runs it", uses, (wanted, wanted))


def main(trial: Trial) -> None:
    check_tool(trial)
    check_daemon(trial)
    check_fleet(trial)
    check_scripts(trial)
    check_module(trial)
    check_old_python(trial)
    debian = run("dpkg-parsechangelog", "--file", CHECKOUT / "debian/changelog", "--show-field=Version").strip()
    trial.check_equal("both families have one version", query("crontimer", "--queryformat", "%{VERSION}"), debian)
