# The start of a job's service that is queued with its runner's makes one run of a slot, and none without one.
# shellcheck disable=SC2016

DAY=2027-06-01T

# confined NAME SCHEDULE COMMAND SETTING...
confined() {
    printf '# crontimer: %s\n' "OnSuccess=note@$1-ok.service" "OnFailure=note@$1-failed.service" "${@:4}"
    printf '# name: %s\n%s root %s\n' "$1" "$2" "$3"
}

setup() {
    cp /scenario/checkout/tests/vm/common/records.sh /scenario
    printf '[Service]\nType=oneshot\nExecStart=probe %%i\n' | put /etc/systemd/system/note@.service
    printf '#!/bin/sh\ncat >/dev/null; sleep 1\n' | put /usr/sbin/sendmail 755
    put /usr/bin/slow-stop 755 <<'END'
#!/bin/sh
probe "$1"
mkdir "/run/$1" 2>/dev/null || exit 0
trap 'sleep 20; exit' TERM
sleep 9000
END
    {
        echo 'MAILTO=""'
        confined silent '0 12 * * *' 'probe silent'
        confined loud '0 12 * * *' 'echo loud; exit 3'
        confined paused '1 12 * * *' 'probe paused'
        confined needs '1 12 * * *' 'probe needs' Wants=note@needed.service
        confined broken '1 12 * * *' 'probe broken' EnvironmentFile=/missing
        confined stale '1 12 * * *' 'probe stale' Wants=note@stale-needs.service
        confined stopped '1,2 12 * * *' 'exec slow-stop stopped'
        confined restarted '1,2 12 * * *' 'exec slow-stop restarted'
        confined daemon '1-3 12 * * *' 'probe daemon; sleep 150 &'
        confined edited '3,4 12 * * *' 'probe edited'
        echo MAILTO=root
        confined mails '0 0 1 1 *' 'probe mails; echo text'
        confined tidies '0 0 1 1 *' 'probe tidies; echo text; sleep 9000' ExecStopPost=true
    } | put /etc/cron.d/t
}

without_a_connection() {
    sleep_until ${DAY}11:59:55Z
    mv /run/systemd/private{,.away}
    sleep_until ${DAY}12:00:05Z
    check_exit "a run needs no connection to systemd" 1 pgrep crontimer-run
    mv /run/systemd/private{.away,}
    check_records silent '12:00 success'
    check_count silent-ok 1
    check_records loud '12:00 failure'
    check_count loud-failed 1
    check_contains "its output is its service's" "$(journalctl -o cat -u cron-t-loud.service)" $'\nloud\n'
}

without_a_run() {
    crontimer pause cron-t-paused cron-t-needs
    # As if systemd had yet to read the file.
    printf '[Unit]\nWants=%%i.service\n' >>/run/systemd/generator/crontimer@cron-t-stale.service.d/00-crontimer.conf
    sleep_until ${DAY}12:01:15Z
    check_records paused '12:01 paused'
    check_count paused-ok 0
    check_count paused-failed 0
    check_count needed 0
    check_records broken '12:01 dependency'
    check_count broken-failed 1
    check_records stale '12:01 success'
    check_count stale 1
}

beside_an_earlier_run() {
    sleep_until ${DAY}12:01:58Z
    systemctl stop --no-block cron-t-stopped.service
    systemctl restart --no-block cron-t-restarted.service
    sleep_until ${DAY}12:02:40Z
    check_count stopped 2
    check_records stopped '12:01 stopped, 12:02 success'
    check_count restarted 3
    check_records restarted '12:01 success, 12:02 success'

    # systemd's link is only a hint.
    rm /run/systemd/units/invocation:cron-t-daemon.service
    sleep_until ${DAY}12:03:15Z
    check_count daemon 3
    check_records daemon '12:01 success, 12:02 success, 12:03 success'
}

while_the_last_run_mails() {
    for _ in 1 2 3; do systemctl start --wait cron-t-mails.service; done
    check_count mails 3
    for _ in 1 2 3; do
        systemctl start cron-t-tidies.service
        sleep 1
        systemctl stop cron-t-tidies.service
    done
    check_count tidies 3

    systemctl start --wait cron-t-mails.service
    crontimer run cron-t-mails
    check_count mails 5
}

after_an_edit() {
    sed -i '/name: edited/i # crontimer: Wants=note@edited-needs.service' /etc/cron.d/t
    sleep 5
    crontimer pause cron-t-edited
    sleep_until ${DAY}12:04:10Z
    check_records edited '12:03 success, 12:04 paused'
    check_count edited-needs 0
    check_equal "no reload was needed" "$(journalctl -q -o cat _PID=1 | matching -c '^Reloading\.\.*$')" 0

    rm /etc/cron.d/t
    sleep 5
    check_equal "the runners' drop-ins go with their jobs" "$(find /run/systemd/generator -name 'crontimer@*')" ''
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/records.sh
    without_a_connection
    without_a_run
    beside_an_earlier_run
    while_the_last_run_mails
    after_an_edit

    local lines
    lines=$(journalctl -q _PID=1 | grep -E 'cron-t-.*unmet|crontimer-changed')
    check_equal "logcheck passes over what systemd says of skipped starts and of edits" \
        "$(matching -Evf /etc/logcheck/ignore.d.paranoid/crontimer <<<"$lines")" ''
}
