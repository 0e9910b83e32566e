# The oldest release takes over from cron, is upgraded under running jobs, and the new version goes back.
# crontimer: no
# timeout: 900
# tier: all
from harness import product
from harness.image import package_files
from harness.switching import disk_before_switch
from harness.trial import Trial


def main(trial: Trial) -> None:
    files = {file.name: file.read_bytes() for file in package_files(trial.guest.suite, ("cron",))}
    disk = disk_before_switch(trial, "upgrade.sh", ("cron",), files | product.released_packages())
    with disk.mounted() as root:
        for name, content in product.packages("debian").items():
            (root / "root" / name).write_bytes(content)
    trial.boot(disk)
    trial.run_on_host(disk, "verify")
