# After trouble: idle runs, locks, pauses that end, a job's shell, and a week's slots made up across a clock change.
# zone: Europe/Berlin
# clock: 2027-03-24T11:59:00Z
# shellcheck disable=SC2016

DAY=2027-03-24T
WINDOW='echo "$CRONTIMER_WINDOW_START $CRONTIMER_WINDOW_END" >>/var/log/'

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    cp /scenario/checkout/tests/vm/common/records.sh /scenario
    mkdir /mnt/nfs
    local n
    {
        job guarded '0,1 13 * * *' '[ -d /mnt/nfs ] && rmdir /mnt/nfs'
        for n in 1 2 3; do job import-$n "0 13 * * *" "probe import; sleep 20" CRON_LOCK=imports:2; done
        job holder '0 13 * * *' 'sleep 9000' CRON_LOCK=disk
        job impatient '1 13 * * *' 'probe never' CRON_LOCK=disk CRON_DEADLINE=20s
        job first '1,2 13 * * *' 'probe first; sleep 5' CRON_LOCK=disk
        job second '2 13 * * *' 'probe second' CRON_LOCK=disk
        job own-lock '0 13 * * *' 'probe own-lock' CRON_LOCK=/run/x.lock
        job rests '3,4,5 13 24 * *' 'probe rests'
        job nightly '30 2 * * *' "${WINDOW}nightly; test ! -e /var/log/fail-\$CRONTIMER_WINDOW_END"
        job all '30 2 * * *' "${WINDOW}all" PERSISTENT=all
        job slow '30 2 1 * *' 'probe slow; sleep 30'
        echo '# crontimer: PrivateTmp=yes'
        echo '# crontimer: OnSuccess=note.service'
        job confined '0 0 1 1 *' 'probe never' TOKEN=kept
    } | put /etc/cron.d/t
    printf '[Service]\nExecStart=probe never\n' | put /etc/systemd/system/note.service
    printf '%s\n' '# name: mine' '0 0 1 1 * probe mine' | put /var/spool/cron/crontabs/alice 600 alice
}

alice() {
    setpriv --reuid alice --regid alice --clear-groups "$@"
}

idle_and_locks() {
    sleep_until ${DAY}12:01:30Z
    check_records guarded '12:00 success, 12:01 idle'
    check_equal "an idle run fails no service" "$(systemctl show -P ActiveState cron-t-guarded.service)" inactive
    check_contains "and is no success" "$(crontimer list --json guarded)" "\"last_success\":\"${DAY}12:00:00Z\""
    check_contains "status notes it" "$(crontimer status guarded)" 'stopped at its leading test'

    check_starts import ${DAY}12:00:{00,00,20}Z
    check_count own-lock 1
    check_records impatient '12:01 deadline'
    check_contains "list shows the wait" "$(crontimer list 't-f*')" 'waiting for its lock'

    sleep_until ${DAY}12:02:10Z
    pkill -KILL --full 'crontimer-run cron-t-holder'
    sleep_until ${DAY}12:02:50Z
    check_count first 1
    check "no lock outlives its holder, and the queue keeps its order" test "$(starts first)" '<' "$(starts second)"
}

pauses() {
    crontimer pause --for 100s --reason 'disk swap' 'rest*'
    check_contains "status gives the end and the reason" "$(crontimer status rests)" '13:04:30 CET: disk swap'
    crontimer pause --user alice
    crontimer pause --user alice --for 1s
    check_equal "list takes a user" "$(crontimer list --user alice | cut -d' ' -f1 | xargs)" 'JOB cron-alice-mine'
    crontimer pause --all --until 13:02:59
    check_contains "systemctl status cron shows a pause of all jobs" "$(systemctl status cron)" 'all jobs are paused until'
    sleep 3
    check_contains "a pause of many does not shorten one's own" "$(crontimer list mine)" paused
    crontimer resume --all
    crontimer resume --user alice
    check_lacks "and then no longer" "$(systemctl show -P Description cron)" paused
}

shells() {
    touch /tmp/outside
    check_equal "a command has the job's variables and sandbox" \
        "$(crontimer shell confined -- 'echo $TOKEN $PWD $(ls /tmp)')" 'kept /root'
    check_equal "its words stay apart, and it has our input" "$(echo in | crontimer shell nightly -- sed 's/in/a b/')" 'a b'
    check_exit "and its status is ours" 7 crontimer shell confined -- exit\ 7
    check_contains "a terminal gets a shell with a terminal of its own" \
        "$( (sleep 3; echo 'echo "$(id -un) $(tty </dev/tty)"; exit') | script -qec 'crontimer shell mine' /dev/null)" 'alice /dev/tty'
    check_equal "a user has one for their own job" "$(alice crontimer shell mine -- id -un)" alice
    check_exit "but not for another's" 2 alice crontimer shell confined -- id
    check_count never 0
    check_records confined ''
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/records.sh
    idle_and_locks
    pauses
    shells
    reboot_to after_a_reboot
}

after_a_reboot() {
    sleep_until ${DAY}12:05:10Z
    check_starts rests ${DAY}12:05:00Z
    check "a run removes a pause that is over" test ! -e /var/lib/crontimer/paused/cron-t-rests
    sleep_until 2027-03-25T01:31:00Z
    reboot_to after_a_week 2027-04-01T10:00:00Z
}

# check_tiles NAME: the eight slots from 25 March, each window beginning where the one before has ended.
check_tiles() {
    local start end previous=2027-03-24T01:30:00Z ends=()
    while read -r start end; do
        check_equal "$1: the window of $end follows the one before" "$start" "$previous"
        previous=$end ends+=("${end:8:8}")
    done < <(uniq "/var/log/$1")
    check_equal "$1: the slots" "${ends[*]}" '25T01:30 26T01:30 27T01:30 28T01:00 29T00:30 30T00:30 31T00:30 01T00:30'
}

after_a_week() {
    sleep 20
    check_tiles all

    touch /var/log/fail-2027-04-01T00:30:00Z
    check_equal "a dry run lists the missed slots" "$(crontimer backfill nightly --from 2027-03-25 --dry-run | wc -l)" 7
    check_contains "a failed slot fails the backfill" "$(exits 1 crontimer backfill nightly --from 2027-03-25)" '7 of 7 done, 1 failed'
    check_exit "an old slot's success" 0 crontimer backfill nightly --from 2027-03-20 --to 2027-03-21
    sed -i '$d' /var/log/nightly
    check_contains "does not hide today's failure" "$(exits 1 crontimer status nightly)" 'failed with status 1'
    rm /var/log/fail-*
    check_contains "a second call does what is left" "$(crontimer backfill nightly --from 2027-03-25)" '1 of 1 done, 0 failed'
    check_tiles nightly
    check "which mends the job" crontimer status nightly

    check_exit "the client is hung up on" 124 timeout -s HUP 5 crontimer backfill slow --from 2026-12-01 --to 2027-03-02 -j 3
    check_count slow 3
    sleep 70
    check_count slow 4
    alice crontimer backfill mine --from 2026-01-01
    check_count mine 2
}
