# Overlap policies, limits, retries and failures, over one morning.
# clock: 2027-06-01T09:59:00Z

DAY=2027-06-01T

write_programs() {
    put /usr/bin/slow-once 755 <<'END'
#!/bin/sh
probe "$1"
mkdir "/run/$1" 2>/dev/null || exit 0
sleep "$2"
probe "$1-end"
END
    # The first run leaves a process behind. The second has one that ends on TERM, one that does not, and one that a
    # session took out of the unit.
    put /usr/bin/family 755 <<'END'
#!/bin/sh
probe "$1"
if mkdir "/run/$1" 2>/dev/null; then
    sleep 9000 &
    echo $! >"/run/$1/leftover"
elif mkdir "/run/$1/second" 2>/dev/null; then
    # systemd may reach the sleep first, and goes on sending TERM until it finds no new process.
    setsid sh -c 'trap "trap \"\" TERM; probe $0-term; exit" TERM; while :; do sleep 9000 & wait; done' "$1" &
    setsid sh -c 'trap "" TERM; exec sleep 9000' &
    echo $! >"/run/$1/stubborn"
    systemd-run --quiet --scope sleep 9000 &
    echo $! >"/run/$1/escaped"
    wait
fi
END
    put /usr/sbin/sendmail 755 <<'END'
#!/bin/sh
cat >>/var/log/mail
END
}

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    write_programs
    {
        echo MAILTO=ops@example.org
        job skip '*/15 * * * *' 'slow-once skip 1320' CRON_OVERLAP=skip CRON_DEADLINE=300
        job wait '*/15 * * * *' 'slow-once wait 1320' CRON_OVERLAP=wait
        job late '*/15 * * * *' 'slow-once late 1320' CRON_OVERLAP=wait CRON_DEADLINE=300
        job allow '*/15 * * * *' 'slow-once allow 1320'
        job replace '*/15 * * * *' 'slow-once replace 1320' CRON_OVERLAP=replace
        job queue '0,5,10,15 10 * * *' 'slow-once queue 1020' CRON_OVERLAP=wait
        job hung '0,5,10,15 10 * * *' 'slow-once hung 9000' CRON_OVERLAP=skip
        job rests '@300' 'slow-once rests 9000' CRON_GRACE=10m

        job replaced '1,2,3 10 * * *' 'family replaced' CRON_OVERLAP=replace
        job timeout '1,2 10 * * *' 'family timeout' CRON_TIMEOUT=2m
        job stop '1,2 10 * * *' 'family stop'
        job moved '1,2,3 10 * * *' 'family moved'

        job success '6 10 * * *' 'exit 24' 'CRON_SUCCESS=23 24'
        job fails '6,8 10 * * *' 'exit 3' CRON_SUCCESS=24
        job fails-late '6,8 10 * * *' 'slow-once fails-late 180; ! grep -q fails-late-end /var/log/probe'
        job retry '6 10 * * *' 'probe retry; exit 1' CRON_RETRIES=3 CRON_RETRY_DELAY=20s
        job mends '6 10 * * *' 'probe mends; ! mkdir /run/mends 2>/dev/null' CRON_RETRIES=3
        # shellcheck disable=SC2016
        job mark '6-9 10 * * *' 'echo "[$CRONTIMER_LAST_SUCCESS]" >>/var/log/mark; [ $CRONTIMER_WINDOW_END != '${DAY}'10:07:00Z ]'
    } | put /etc/cron.d/t

    printf '[Service]\nExecStart=probe %%i\n' | put /etc/systemd/system/alarm@.service
    # For all services, since a drop-in of their own would make these jobs with settings.
    printf '[Unit]\nOnFailure=alarm@%%N.service\n' | put /etc/systemd/system/service.d/alarm.conf
    echo '[Unit]' | put /etc/systemd/system/alarm@.service.d/alarm.conf
}

state_of() {
    systemctl show --value --property=ActiveState "cron-t-$1.service"
}

# is_alive NAME PROCESS: the status is 1 if it has ended, and 2 if it never began.
is_alive() {
    [[ -s /run/$1/$2 ]] || return 2
    test -d "/proc/$(<"/run/$1/$2")"
}

# check_ending NAME MINUTE: TERM came at the start of that minute.
check_ending() {
    sleep_until "$DAY$2:08Z"
    check_starts "$1-term" "$DAY$2:00Z"
    check_exit "$1: TERM ends a process in another unit" 1 is_alive "$1" escaped
    check "$1: a process that ignores TERM is given time" is_alive "$1" stubborn
    sleep_until "$DAY$2:12Z"
    check_exit "$1: then it is killed" 1 is_alive "$1" stubborn
    check "$1: what an earlier run left lives on" is_alive "$1" leftover
}

main() {
    check_ending replaced 10:03
    check_ending timeout 10:04
    check_equal "a timeout fails the service" "$(state_of timeout)" failed

    sleep_until ${DAY}10:05:00Z
    systemctl stop --no-block cron-t-stop.service
    check_ending stop 10:05

    sleep_until ${DAY}10:07:00Z
    check_contains "the run has moved" "$(<"/proc/$(</run/moved/stubborn)/cgroup")" cron-t-moved:run-
    systemctl stop --no-block cron-t-moved.service
    check_ending moved 10:07
    check_equal "a failure fails the service" "$(state_of fails)" failed
    check_equal "CRON_SUCCESS does not" "$(state_of success)" inactive

    sleep_until ${DAY}10:10:30Z
    check_equal "a failure in a scope fails the service" "$(state_of fails-late)" failed

    # A manual start obeys the policy.
    sleep_until ${DAY}10:18:00Z
    systemctl start cron-t-hung.service

    sleep_until ${DAY}10:31:00Z
    journalctl --sync
}

verify() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    check_starts skip ${DAY}10:{00,30}:00Z
    check_records skip '10:00 success, 10:15 overlap, 10:30 success'
    check_starts wait ${DAY}10:{00,22,30}:00Z
    check_records wait '10:00 success, 10:15 success, 10:30 success'
    check_starts late ${DAY}10:{00,30}:00Z
    check_records late '10:00 success, 10:15 deadline, 10:30 success'
    check_starts allow ${DAY}10:{00,15,30}:00Z
    check_starts allow-end ${DAY}10:22:00Z
    check_starts replace ${DAY}10:{00,15,30}:00Z
    check_starts replace-end
    check_records replace '10:00 replaced, 10:15 success, 10:30 success'
    check_starts queue ${DAY}10:{00,17}:00Z
    check_records queue '10:00 success, 10:05 superseded, 10:10 superseded, 10:15 success'
    check_records hung '10:05 overlap, 10:10 overlap, 10:15 overlap, 10:18 manual overlap'
    check_count rests 1

    check_equal "each hold-up is mailed once" "$(sed -n 's/^A run of cron-t-\([a-z]*\) .*/\1/p' /var/log/mail | sort | xargs)" \
        'hung late queue rests skip wait'
    check_equal "to MAILTO" "$(grep ^To: /var/log/mail | sort -u)" 'To: ops@example.org'

    check_starts replaced ${DAY}10:{01:00,02:00,03:10}Z
    check_records replaced '10:01 success, 10:02 replaced, 10:03 success'
    check_records timeout '10:01 success, 10:02 timeout'
    check_records stop '10:01 success, 10:02 stopped'
    check_records moved '10:01 success, 10:02 stopped, 10:03 success'

    check_records success '10:06 success'
    check_records fails '10:06 failure, 10:08 failure'
    check_starts cron-t-fails ${DAY}10:{06,08}:00Z
    check_starts cron-t-fails-late ${DAY}10:09:00Z
    check_starts retry ${DAY}10:{06:00,06:20,07:00,08:20}Z
    check_records retry '10:06 failure'
    check_equal "all tries have one run id" "$(awk '$1 == "retry" { print $5 }' /var/log/probe | sort -u)" \
        "cron-t-retry@${DAY}10:06:00Z"
    check_starts mends ${DAY}10:06:{00,10}Z
    check_records mends '10:06 success'
    check_equal "CRONTIMER_LAST_SUCCESS passes over a failure" "$(xargs </var/log/mark)" \
        "[] [${DAY}10:06:00Z] [${DAY}10:06:00Z] [${DAY}10:08:00Z]"
}
