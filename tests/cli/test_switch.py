"""The steps of a switch, in a chroot of its own with no PID 1, as when an image is built. The VM has the live host."""

import re
import subprocess
import time

import pytest
from conftest import BUILD, Program, needs_debian_dialect

RUNNER = re.search(r'RUNNER_PATH "(.*)"', (BUILD / "config.h").read_text())[1]
ENTER = """
root=$1
shift
for directory in /usr/bin /usr/lib /usr/lib64 /usr/share /proc /dev "$BUILD"; do
    if [ -d "$directory" ]; then
        mkdir -p "$root$directory"
        mount --rbind "$directory" "$root$directory"
    fi
done
[ ! -d "$root/usr/lib/systemd" ] || mount -t tmpfs none "$root/usr/lib/systemd"
exec chroot "$root" env PATH=/tools:/usr/bin "$@"
"""
UNSHARE = ("unshare", "--map-root-user", "--mount")
DAILY = "25 6 * * * root test -x /usr/sbin/anacron || run-parts /etc/cron.daily\n"
OWN_DROPINS = "etc/systemd/system/crontimer.service.d"

TRY_MOUNT = subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "none", "/tmp"], capture_output=True, check=False)
pytestmark = [needs_debian_dialect, pytest.mark.skipif(TRY_MOUNT.returncode != 0, reason="this needs user namespaces")]


class Host:
    """Debian with cron. The package managers and systemctl only note their calls."""

    def __init__(self, tree):
        self.tree = tree
        for name in ("bin", "lib", "lib64"):
            (tree.path / name).symlink_to(f"usr/{name}")
        for name in ("run", "var/lib", "var/spool/anacron"):
            (tree.path / name).mkdir(parents=True)
        tree.write("etc/passwd", "root:x:0:0::/root:/bin/sh\n")
        tree.write("usr/sbin/cron", "")
        tree.write("etc/cron.d/good", "# name: job\n0 5 * * * root true\n")
        for name in ("dpkg", "apt-get", "dnf", "systemctl"):
            self.tool(name)
        self.installed_by("dpkg-query")

    def tool(self, name, body=""):
        self.tree.write(f"tools/{name}", f'#!/bin/sh\necho {name} "$@" >>/calls\n{body}\n', 0o755)

    def installed_by(self, owner):
        for name in ("dpkg-query", "rpm"):
            self.tree.write(f"tools/{name}", f"#!/bin/sh\nexit {int(name != owner)}\n", 0o755)

    def boot(self):
        (self.tree.path / "run/systemd/system").mkdir(parents=True)

    def activate(self):
        (self.tree.path / "run/crontimer/active").mkdir(parents=True)

    def remove(self, name):
        (self.tree.path / name).unlink()

    def has(self, name):
        return (self.tree.path / name).exists()

    def read(self, name):
        return (self.tree.path / name).read_text()

    def migrate(self, *arguments, status=0):
        command = (*UNSHARE[1:], "sh", "-ec", ENTER, "sh", self.tree, BUILD / "src/cli/crontimer", "migrate")
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "BUILD": str(BUILD)}
        result = Program(UNSHARE[0])(*command, *arguments, status=status, env=environment, stdin=subprocess.DEVNULL)
        return result.stdout + result.stderr

    def steps(self, *arguments):
        return re.findall(r"^  \d\. (?:Run: )?(.*)", self.migrate(*arguments, "--dry-run"), re.M)


@pytest.fixture
def host(tree):
    return Host(tree)


def test_the_report_says_what_comes_next(host):
    assert host.migrate().endswith('"crontimer migrate --apply" makes the switch.\n')
    host.activate()
    assert host.migrate().endswith('The switch has been made. "crontimer migrate --rollback" undoes it.\n')
    assert "already" in host.migrate("--apply")


@pytest.mark.parametrize(
    ("owner", "arguments", "last"),
    [
        ("dpkg-query", "--apply", "apt-get install -y crontimer-cron"),
        ("dpkg-query", "--apply a.deb /b.deb c", "apt-get install -y ./a.deb /b.deb c"),
        ("dpkg-query", "--rollback", "apt-get install -y cron anacron"),
        ("rpm", "--apply", "dnf install --allowerasing -y crontimer-cron"),
        ("rpm", "--rollback", "dnf install --allowerasing -y cron"),
        (None, "--apply", "systemctl enable --now crontimer.service"),
        (None, "--rollback", "systemctl enable --now cron.service"),
    ],
)
def test_a_dry_run_shows_the_steps_and_takes_none(host, owner, arguments, last):
    host.installed_by(owner)
    host.boot()
    host.tree.write("usr/sbin/anacron", "")
    if not owner:
        host.tree.write(RUNNER, "", 0o755)
    assert host.steps(*arguments.split())[-1] == last
    assert not host.has("var/lib/crontimer")
    assert not host.has("calls") or host.read("calls").startswith("apt-get download --print-uris")


@pytest.mark.parametrize(("flag", "package"), [("--apply", "crontimer-cron"), ("--rollback", "cron")])
def test_a_package_that_apt_cannot_fetch_is_refused_at_once(host, flag, package):
    host.boot()
    host.remove("usr/sbin/cron")
    host.tool("apt-get", "exit 100")
    assert f"apt has no source for {package}, so nothing was changed" in host.migrate(flag, status=1)
    assert host.read("calls") == f"apt-get download --print-uris {package}\n"
    assert host.steps(flag, "some.deb")


def test_a_source_install_refuses_what_it_cannot_do(host):
    host.installed_by(None)
    assert f"{RUNNER} is missing" in host.migrate("--apply", status=1)
    host.tree.write(RUNNER, "", 0o755)
    assert "installs no packages" in host.migrate("--apply", "some.deb", status=1)
    assert "systemd is not running" in host.migrate("--apply", status=1)
    host.remove("usr/sbin/cron")
    assert "only to a cron that is installed" in host.migrate("--rollback", status=1)
    assert not host.has("calls")


@pytest.mark.parametrize(
    "line", ["@include  stack", "auth\tinclude stack", "-session substack stack # why", "@include /etc/pam.d/stack"]
)
def test_a_source_install_refuses_pam_rules_that_would_start_no_job(host, line):
    host.installed_by(None)
    host.boot()
    host.tree.write(RUNNER, "", 0o755)
    host.tree.write("etc/pam.d/crontimer", f"# @include other\nsession required pam_limits.so\n@include\n{line}\n")
    assert "includes /etc/pam.d/stack, which is missing" in host.migrate("--apply", status=1)
    assert not host.has("calls")
    host.tree.write("etc/pam.d/stack", "")
    assert host.steps("--apply")


def test_a_failed_switch_keeps_its_beginning_for_the_next_try(host):
    host.boot()
    host.tool("dpkg", "exit 1")
    host.tool("apt-get", "exit 100")
    assert "apt-get failed with status 100" in host.migrate("--apply", "some.deb", status=1)
    assert host.has("var/lib/crontimer/switching")

    host.tool("apt-get", "mkdir -p /run/crontimer/active")
    assert "crontimer now runs" in host.migrate("--apply", "some.deb")
    assert not host.has("var/lib/crontimer/switching")


def test_a_rollback_that_brings_no_cron_says_who_runs_the_jobs(host):
    host.boot()
    host.activate()
    host.remove("usr/sbin/cron")
    assert "crontimer still runs this host's jobs" in host.migrate("--rollback", status=1)


def test_a_rollback_starts_a_cron_that_its_package_did_not(host):
    host.boot()
    assert "cron runs this host's jobs again" in host.migrate("--rollback")
    assert host.read("calls").endswith("systemctl enable --now cron.service\n")
    host.tool("systemctl", "exit 1")
    assert "cannot be started" in host.migrate("--rollback", status=1)


def test_the_way_back_names_jobs_that_will_stop_or_wake(host):
    host.tree.write("etc/cron.d/new", "@every 5m root true\n")
    host.tree.write("var/lib/crontimer/paused/cron-good-job", "")
    said = host.migrate("--rollback", "--dry-run")
    assert "/etc/cron.d/new:1 will no longer run" in said
    assert "/etc/cron.d/good:2 is paused, but cron will run it" in said


def test_taking_over_pauses_only_what_never_ran_and_only_once(host):
    host.tree.write("etc/cron.d/asleep", "# name: job\n0 5 * * * root true")
    host.tree.write("etc/default/cron", "")
    host.tree.write("etc/default/anacron", "")
    host.remove("usr/sbin/cron")
    assert "never ran, starts paused" in host.migrate("--take-over")
    assert [file.name for file in (host.tree.path / "var/lib/crontimer/paused").iterdir()] == ["cron-asleep-job"]
    assert host.steps("--rollback")[-1] == "apt-get install -y cron anacron"

    host.remove("var/lib/crontimer/paused/cron-asleep-job")
    host.migrate("--take-over")
    assert not host.has("var/lib/crontimer/paused/cron-asleep-job")


def test_work_that_a_crontab_line_has_done_is_stamped(host):
    host.tree.write("etc/crontab", DAILY)
    host.tree.write("etc/anacrontab", "1 5 cron.daily run-parts /etc/cron.daily\n")
    before = time.time()
    host.migrate("--take-over")
    days = {time.strftime("%Y%m%d\n", time.gmtime(t - (6 * 60 + 25) * 60)) for t in (before, time.time())}
    assert host.read("var/spool/anacron/cron.daily") in days


def test_the_way_back_removes_an_older_versions_drop_ins_unless_edited(host):
    for name in ("order", "edited"):
        for directory in (OWN_DROPINS, "var/lib/crontimer/drop-ins"):
            host.tree.write(f"{directory}/{name}.conf", "[Unit]\nAfter=a.service\n")
    host.tree.write(f"{OWN_DROPINS}/mine.conf", "[Unit]\n")
    host.tree.write(f"{OWN_DROPINS}/edited.conf", "[Unit]\nAfter=c.service\n")
    host.migrate("--hand-back")
    assert sorted(file.name for file in (host.tree.path / OWN_DROPINS).iterdir()) == ["edited.conf", "mine.conf"]


def test_a_source_install_that_an_older_version_switched_gets_crons_unit(host):
    host.installed_by(None)
    host.tree.write(RUNNER, "", 0o755)
    host.activate()
    assert any(step.startswith("cp ") for step in host.steps("--apply"))
    host.tree.write("usr/local/lib/systemd/system/crontimer.service.d/follow-cron.conf", "")
    assert host.steps("--apply") == []
