"""Guests that start under Debian's cron and enforce Debian's SELinux policy, with crontimer's module in it."""

from . import product
from .disk import Disk
from .image import package_files
from .switching import FIXTURES
from .trial import Trial

PACKAGES = ("cron", "exim4-daemon-light", "selinux-policy-default")


def enforcing_disk(trial: Trial, fixture: str) -> Disk:
    """The fixture's `prepare` runs on the host, with the packages in /scenario/packages. Then the tree is labelled."""
    parts = [(FIXTURES / name).read_text() for name in ("switching.sh", "selinux.sh", fixture)]
    disk = trial.disk("\n".join(["OLD=cron", *parts]), packages=PACKAGES, selinux=True)
    cron = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, ("cron",))}
    with disk.mounted() as root:
        product.supply(root, cron | product.packages("debian"))
    for step in ("enforce", "prepare", "label_tree"):
        trial.run_on_host(disk, step)
    return disk
