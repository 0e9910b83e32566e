# A new admin types the README's commands on a host with cron: switches, breaks jobs, finds out why, and goes back.
# The guest has no network, so it is handed the packages here, and package-build has tools/install really build them.
# clock: 2027-06-01T11:55:00Z
# crontimer: no
# timeout: 900
# tier: all
import shlex
import shutil

from harness import product
from harness.host import CHECKOUT
from harness.image import package_files
from harness.manual import examples_for
from harness.switching import disk_before_switch
from harness.trial import Trial


def main(trial: Trial) -> None:
    files = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, ("cron",))}
    disk = disk_before_switch(trial, "readme-walk.sh", ("cron",), files, "sudo")
    with disk.mounted() as root:
        for name, content in product.packages("debian").items():
            (root / "scenario/built" / name).write_bytes(content)
        shutil.copy(CHECKOUT / "tools/install", root / "home/alice/crontimer/tools")
        examples = [examples_for("install")[0], *examples_for("readme-walk")]
        commands = shlex.join(example.command for example in examples)
        (root / "scenario/manual").write_text(f"MANUAL=({commands})\n")
    trial.boot(disk)
