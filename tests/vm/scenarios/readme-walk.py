# A new admin types the README's commands on a host with cron: switches, breaks jobs, finds out why, and goes back.
# package-build has the commands that build.
# crontimer: no
# timeout: 900
# tier: all
import shlex

from harness import product
from harness.image import package_files
from harness.manual import examples_for
from harness.switching import disk_before_switch
from harness.trial import Trial


def main(trial: Trial) -> None:
    files = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, ("cron",))}
    disk = disk_before_switch(trial, "readme-walk.sh", ("cron",), files, "sudo")
    with disk.mounted() as root:
        for name, content in product.packages("debian").items():
            (root / "home/alice" / name).write_bytes(content)
        commands = shlex.join(example.command for example in examples_for("readme-walk"))
        (root / "scenario/manual").write_text(f"MANUAL=({commands})\n")
    trial.boot(disk)
