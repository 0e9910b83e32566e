# Under Debian's enforcing policy: a boot, and each of the runner's features, with no denial.
# crontimer: no
# suites: trixie
# disk: 1024
# timeout: 900
# tier: all
from harness.selinux import enforcing_disk
from harness.trial import Trial


def main(trial: Trial) -> None:
    disk = enforcing_disk(trial, "selinux-features.sh")
    trial.boot(disk)
    trial.run_on_host(disk, "verify")
