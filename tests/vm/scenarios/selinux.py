# Under Debian's enforcing policy, jobs have the contexts that cron gave them, through a switch, an upgrade and back.
# crontimer: no
# suites: trixie
# disk: 1024
# timeout: 900
from harness.selinux import enforcing_disk
from harness.trial import Trial


def main(trial: Trial) -> None:
    disk = enforcing_disk(trial, "selinux-switch.sh")
    trial.boot(disk)
    trial.run_on_host(disk, "verify")
