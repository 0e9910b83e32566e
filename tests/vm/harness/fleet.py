"""Guests with a database and three hosts in containers."""

from . import product
from .manual import examples_for
from .switching import FIXTURES
from .trial import Trial

PACKAGES = ("postgresql", "systemd-container")


def play(trial: Trial, fixture: str) -> None:
    script = "\n".join((FIXTURES / name).read_text() for name in ("fleet.sh", fixture))
    disk = trial.disk(script, packages=PACKAGES, memory_mb=768, disk_mb=1280)
    with disk.mounted() as root:
        product.supply(root, {"crontimer-fleet.deb": product.fleet_package()})
    trial.run_on_host(disk, "prepare")
    with disk.mounted() as root:
        (root / "srv/shared/examples").write_text("\n".join(example.command for example in examples_for("fleet")))
    trial.boot(disk)
    trial.run_on_host(disk, "journals")
    trial.run_on_host(disk, "verify")
