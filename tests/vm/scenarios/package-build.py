# A fresh clone builds and installs on a bare Debian by the manual's commands, tests included, gives the same bytes
# twice, and satisfies lintian. No guest is booted; readme-walk has the report and the switch.
# tier: all
import re
from pathlib import Path

from harness.debian import scratch_tree
from harness.disk import enter_private_mount_namespace
from harness.host import clone_into, run
from harness.manual import examples_for
from harness.trial import Trial

PREPARE = """
printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
apt-get install --yes --no-install-recommends sudo
rm -r /var/lib/apt/lists/*
mkdir -p /run/systemd
useradd --create-home builder
echo 'builder ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/builder
chown -R builder /build
"""
UNATTENDED = """echo 'APT { Get::Assume-Yes "true"; Install-Recommends "false"; };' >/etc/apt/apt.conf.d/unattended"""
# Debian 12's lintian predates the policy that the source follows, and wants init scripts for a systemd generator.
OUTDATED = "newer-standards-version,package-supports-alternative-init-but-no-init.d-script"
LINTIAN = "lintian --pedantic --display-info --tag-display-limit 0 --fail-on none /build/one/*.changes"


def check_tree(trial: Trial, tree: Path) -> None:
    def shell(script: str, user: str = "builder") -> str:
        environment = ("env", "-i", "PATH=/usr/sbin:/usr/bin", "DEBIAN_FRONTEND=noninteractive")
        return run("chroot", tree, *environment, "runuser", "-u", user, "--", "sh", "-ec", script)

    for name in ("one", "another"):
        clone_into(tree / "build" / name / "crontimer")
    shell(PREPARE, "root")
    install = examples_for("install")[0].command
    output = shell(f"cd /build/another/crontimer; umask 002; export TZ=Asia/Tokyo; {install}")
    trial.check(f"it says how to switch:\n{output}", "apt-get install" in output and "To make the switch" in output)
    installed = re.findall(r"^crontimer\S*", shell("dpkg --get-selections"), re.M)
    trial.check_equal("without a terminal, it installs only the command", installed, ["crontimer"])
    clone = tree / "build/another/crontimer"
    trial.check_equal("what it leaves beside the clone", list(clone.parent.iterdir()), [clone])

    shell(UNATTENDED, "root")
    commands = [example.command for example in examples_for("package-build")]
    (build,) = (command for command in commands if "dpkg-buildpackage" in command)
    others = [command for command in commands if command != build]
    # Without -b it also makes the source package, for lintian.
    shell(f"cd /build/one/crontimer; {build.replace(' -b ', ' ')}")

    places = [tree / "build/one", clone / "build-packages"]
    first, second = ({file.name: file.read_bytes() for file in place.glob("*.deb")} for place in places)
    trial.check_equal("packages, with their debug symbols", len(first), 7)
    trial.check_equal(
        "those that differ in a second build", [name for name in first if first[name] != second[name]], []
    )

    shell("apt-get install lintian", "root")
    exceptions = f" --suppress-tags {OUTDATED}" if trial.guest.suite == "bookworm" else ""
    trial.check_equal("what lintian says", shell(LINTIAN + exceptions), "")

    output = shell("\n".join(["cd /build/another/crontimer", *others]))
    trial.check("the demo shows units and starts", "OnCalendar=" in output and "The next starts" in output)
    trial.check("the source install works", "00:00:00" in shell("/usr/local/bin/crontimer next @daily"))


def main(trial: Trial) -> None:
    enter_private_mount_namespace()
    with scratch_tree(trial.guest.suite) as tree:
        run("mount", "-t", "proc", "proc", tree / "proc")
        run("mount", "-t", "devpts", "-o", "newinstance,ptmxmode=0666", "devpts", tree / "dev/pts")
        try:
            check_tree(trial, tree)
        finally:
            run("umount", tree / "proc", tree / "dev/pts")
