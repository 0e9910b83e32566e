# Times list, status and history against systemctl and journalctl, with 1000 jobs and two lengths of journal.
# Run it with: tests/bench/run monitor
# shellcheck shell=bash
# suites: bookworm
# packages: systemd-journal-remote
# memory: 2048
# disk: 2048
# timeout: 900

JOBS=1000
DAYS=10
JOURNAL=/var/log/journal/5f0c2e9a7b1d4c38a6e4d2b09c817f35

# day_of_records DAYS_AGO: the start and end of an hourly run of each job, in the journal's export format.
day_of_records() {
    local hour n slot iso time job id more first=$(($(date -d 2027-06-01T11:00:00Z +%s) - ($1 + 1) * 86400))
    for ((hour = 0; hour < 24; hour++)); do
        slot=$((first + hour * 3600))
        TZ=UTC printf -v iso '%(%FT%TZ)T' "$slot"
        for ((n = 0; n < 2 * JOBS; n++)); do
            time=$((slot * 1000000 + n * 1000)) job=cron-many-j$((n / 2))
            id=4c0f6f2d8a5b4e1c9d37b1a6e25c7f01 more=CRONTIMER_OVERLAPS=0
            ((n % 2 == 0)) ||
                id=9b1e53c7d20a4f68a3c4e7f19d68b502 more=$'CRONTIMER_RESULT=success\nCRONTIMER_DURATION_USEC=1000'
            printf '%s\n' "__REALTIME_TIMESTAMP=$time" "__MONOTONIC_TIMESTAMP=$((time - 1800000000000000))" \
                _BOOT_ID=0123456789abcdef0123456789abcdef _UID=0 "MESSAGE_ID=$id" "MESSAGE=Run of $job for $iso." \
                "OBJECT_SYSTEMD_UNIT=$job.service" "CRONTIMER_JOB=$job" CRONTIMER_USER=root CRONTIMER_TRIGGER=timer \
                CRONTIMER_FILE=/etc/cron.d/many "CRONTIMER_RUN_ID=$job@$iso" "CRONTIMER_SLOT=$iso" \
                "CRONTIMER_LATENESS_USEC=$((n / 2))" "$more" ''
        done
    done
}

setup() {
    local n
    put /usr/local/lib/stopwatch.sh </scenario/checkout/tests/bench/stopwatch.sh
    for ((n = 0; n < JOBS; n++)); do
        printf '# name: j%d\n%d 3 * * * root true %d\n' "$n" $((n % 60)) "$n"
    done | put /etc/cron.d/many

    printf '[Journal]\nSystemMaxUse=2G\nSystemKeepFree=1M\n' | put /etc/systemd/journald.conf.d/keep.conf
    for ((n = 0; n < DAYS; n++)); do
        mkdir -p "/var/log/days/$n"
        day_of_records "$n" |
            /lib/systemd/systemd-journal-remote --split-mode=none -o "/var/log/days/$n/system@$n.journal" - 2>/dev/null
        touch -d "2027-06-01T11:00:00Z - $n days" "/var/log/days/$n"/*
    done
    mkdir -p "$JOURNAL"
    mv /var/log/days/0/* "$JOURNAL"
}

timed() {
    measure "$*" "$@"
}

measure_all() {
    echo "$1 records:"
    timed systemctl list-timers
    timed crontimer list
    timed crontimer status
    timed journalctl -u cron-many-j500.service
    timed crontimer history cron-many-j500
    timed crontimer history cron-many-j500 --since 2027-01-01
    timed crontimer history y-j500
}

main() {
    local n ledger
    # shellcheck source=tests/bench/stopwatch.sh
    source /usr/local/lib/stopwatch.sh
    wait_for 200 "crontimer is up" systemctl -q is-active crontimer.service
    crontimer run cron-many-j0
    ledger=$(</run/crontimer/ledger/cron-many-j0)
    for ((n = 1; n < JOBS; n++)); do
        echo "$ledger" >"/run/crontimer/ledger/cron-many-j$n"
    done

    measure_all $((48 * JOBS))
    mv /var/log/days/[1-9]/* "$JOURNAL"
    measure_all $((48 * JOBS * DAYS))
    check_equal "history has every run" "$(crontimer history y-j500 --since 2027-01-01 | grep -c 'UTC .* ok$')" $((24 * DAYS))
}
