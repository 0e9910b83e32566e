"""Guests that start under another cron, with what they need to switch to crontimer and back."""

from . import product
from .disk import Disk
from .host import VM_DIR
from .image import package_files
from .trial import Trial

FIXTURES = VM_DIR / "fixtures"


def disk_before_switch(trial: Trial, fixture: str, old: tuple[str, ...], files: dict[str, bytes], *more: str) -> Disk:
    """OLD names the old packages. The fixture's `prepare` runs on the host, with the files in /scenario/packages."""
    parts = [(FIXTURES / name).read_text() for name in ("switching.sh", fixture)]
    disk = trial.disk("\n".join([f"OLD='{' '.join(old)}'", *parts]), packages=old + more, crontimer=None)
    with disk.mounted() as root:
        product.supply(root, files)
    trial.run_on_host(disk, "prepare")
    return disk


def live_through(trial: Trial, old: tuple[str, ...]) -> None:
    files = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, old)}
    disk = disk_before_switch(trial, "life-cycle.sh", old, files | product.packages("debian"))
    trial.boot(disk)
    trial.run_on_host(disk, "verify")


def upgrade_from(trial: Trial, release: str) -> None:
    files = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, ("cron",))}
    disk = disk_before_switch(trial, "upgrade.sh", ("cron",), files | product.released_packages(release))
    with disk.mounted() as root:
        for name, content in product.packages("debian").items():
            (root / "root" / name).write_bytes(content)
    trial.boot(disk)
    trial.run_on_host(disk, "verify")
