# What surrounds cron on a Debian server, first under Debian's cron and then under crontimer: drop-ins, the init script,
# PAM, rsyslog, logcheck, anacron, needrestart, Logwatch and Monit.
# crontimer: no
# timeout: 900
# tier: all
from harness import product
from harness.switching import disk_before_switch
from harness.trial import Trial

TOOLS = ("rsyslog", "logcheck", "logcheck-database", "dma", "needrestart", "logwatch", "monit", "lynis")


def main(trial: Trial) -> None:
    disk = disk_before_switch(trial, "neighbours.sh", ("cron", "anacron"), product.packages("debian"), *TOOLS)
    boot = trial.boot(disk)
    while boot.next:
        boot = trial.boot(disk, *boot.next)
    trial.run_on_host(disk, "verify")
