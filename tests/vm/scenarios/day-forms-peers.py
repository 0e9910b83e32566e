# Debian's cron and cronie refuse every day form that crontimer adds, so no line changes its meaning.
# suites: trixie
# crontimer: no
# tier: all
from harness.trial import Trial

SCRIPT = """
setup() {
    local days
    set -f
    for days in {L,l,L-3,15W,15w,LW,L-3W,1\\,L,L\\,1,1\\,15W}' * *' '* * '{5L,5l,friL,1\\,5L,+5,+fri,+*,+1-5}; do
        echo "0 6 $days true" >/var/tmp/table
        check_exit "PACKAGE refuses $days" 1 crontab FLAG /var/tmp/table
    done
    echo "0 6 1 * 5 true" >/var/tmp/table
    check "PACKAGE takes a plain line" crontab FLAG /var/tmp/table
}
"""


def main(trial: Trial) -> None:
    for package, flag in (("cron", "-n"), ("cronie", "-T")):
        trial.disk(SCRIPT.replace("PACKAGE", package).replace("FLAG", flag), packages=(package,))
