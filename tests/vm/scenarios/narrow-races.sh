# Two gaps of a millisecond, each held open: in a request for a manual run, and in the rename of a job.
# packages: strace
# tier: all

DAY=2027-06-01T

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    {
        job asked '0 12 * * *' 'probe asked'
        job waits '3,4 12 * * *' 'probe waits; mkdir /run/first || exit 0; sleep 90' CRON_OVERLAP=wait
    } | put /etc/cron.d/t
}

main() {
    sleep_until ${DAY}11:59:58Z
    check "a request whose socket a runner meets before it listens" \
        strace -o /dev/null -e trace=listen -e inject=listen:delay_enter=4s crontimer run cron-t-asked
    sleep_until ${DAY}12:02:50Z
    check_count asked 2

    # As `apply` leaves things when it has moved the ledger, and not yet the job.
    sleep_until ${DAY}12:04:28Z
    cd /run/crontimer/ledger || return
    flock ../jobs sh -c 'mv cron-t-waits cron-t-other; sleep 4; mv cron-t-other cron-t-waits'
    sleep_until ${DAY}12:05:00Z
    check_count waits 2
}
