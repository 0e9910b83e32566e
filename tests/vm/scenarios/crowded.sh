# One user's many jobs let the others' go first, and are limited, edited and stopped like any.
# clock: 2027-06-01T11:59:00Z

setup() {
    for i in {10..49}; do printf '# name: j%s\n0-3 12 * * * probe alice-%s\n' "$i" "$i"; done |
        sed -e 's/probe alice-4[4-9]/&; sleep 70; &-ended/' -e '/name: j[23][1-9]/i # crontimer: TasksMax=99' |
        put /var/spool/cron/crontabs/alice 600 alice
    printf '%s\n' '0-3 12 * * * probe bob' '# crontimer: MemoryMax=1G' '0-3 12 * * * probe bob-confined' |
        put /var/spool/cron/crontabs/bob 600 bob
    printf '%s\n' '# name: alone' '5 12 * * * probe bob-alone' >>/var/spool/cron/crontabs/bob
    printf '[Slice]\nTasksMax=777\n' | put /etc/systemd/system/system-cron-alice.slice.d/limit.conf
    ln -s /dev/null /etc/systemd/system/cron-alice-j30.timer
}

# How many of alice's jobs started in that minute before both of bob's had.
ahead_of_bob() {
    awk -v minute="T$1" '$2 ~ minute && bobs < 2 && !/ended/ { if (/^bob/) bobs++; else n++ } END { print n + 0 }' /var/log/probe
}

# The milliseconds from the record of a job's latest end to the end of its service.
exit_delay() {
    local recorded
    recorded=$(journalctl -o export -n 1 CRONTIMER_JOB="$1" CRONTIMER_RESULT=success | sed -n 's/^__MONOTONIC_TIMESTAMP=//p')
    echo $((($(systemctl show -P ExecMainExitTimestampMonotonic "$1.service") - recorded) / 1000))
}

timers_since() {
    systemctl show -p Id,ActiveEnterTimestampMonotonic 'cron-alice-j*.timer' | paste -s | tr -s '\t' '\n' | paste - - | sort
}

main() {
    local before cgroup
    check_equal "all timers run but the masked one" "$(systemctl list-units --state=active --no-legend 'cron-alice-*.timer' | wc -l)" 39
    check "systemd remembers what a running slice needs" systemctl --quiet is-active system-cron-alice-1.slice
    check_equal "what started them together is gone" "$(systemctl list-units --all --no-legend 'crontimer-*.target')" ""

    sleep_until 2027-06-01T12:00:30Z
    check "at most twelve of alice's go before bob's" test "$(ahead_of_bob 12:00)" -le 12
    check "a run in the crowd is on record at once, and leaves later" test "$(exit_delay cron-alice-j43)" -ge 500
    check "but not much later" test "$(exit_delay cron-alice-j43)" -lt 2000
    cgroup=$(systemctl show -P ControlGroup cron-alice-j49.service)
    check_equal "a job is in a slice within its user's" "$cgroup" \
        /system.slice/system-cron.slice/system-cron-alice.slice/system-cron-alice-1.slice/cron-alice-j49.service
    check_equal "so is the runner of one with settings" "$(systemctl show -P Slice crontimer@cron-alice-j39.service)" \
        system-cron-alice-1.slice
    check_equal "her limit covers it" "$(</sys/fs/cgroup/system.slice/system-cron.slice/system-cron-alice.slice/pids.max)" 777

    before=$(timers_since)
    (printf '# name: first\n1-3 12 * * * probe alice-first\n' && crontab -u alice -l) | crontab -u alice -
    sleep 5
    check_equal "a line at the top touches no other timer" "$(timers_since)" "$before"
    check_equal "and needs no reload" "$(journalctl -q -o cat _PID=1 | matching -c '^Reloading\.\.*$')" 0
    check_contains "it takes its turn last" "$(systemctl show -P After cron-alice-first.service)" crontimer-turn.service

    # That places all anew, while some are running.
    crontab -u alice -l | sed 3,12d | crontab -u alice -
    sleep 5
    systemctl daemon-reload

    sleep_until 2027-06-01T12:01:05Z
    check "so it is after long runs have made room" test "$(ahead_of_bob 12:01)" -le 12
    check_equal "each of which has a scope" "$(systemctl list-units --no-legend 'cron-alice-*.scope' | wc -l)" 6

    sleep_until 2027-06-01T12:01:30Z
    systemctl mask --runtime crontimer-turn.service
    sleep_until 2027-06-01T12:02:30Z
    check_count alice-49 3
    check_count alice-49-ended 2
    check_count alice-first 2
    check_count alice-14 1

    echo 'OnCalendar=*:*:07' >>/run/systemd/generator/cron-alice-j20.timer
    rm /run/crontimer/jobs/cron-alice-j21
    crontimer apply
    check_lacks "an apply by hand looks at each file" "$(</run/systemd/generator/cron-alice-j20.timer)" :07
    check "and at the job store" test -e /run/crontimer/jobs/cron-alice-j21

    systemctl stop system-cron-alice.slice
    check_exit "her slice stops all her runs" 1 pgrep -u alice

    sleep_until 2027-06-01T12:05:30Z
    check "a run by itself leaves at once" test "$(exit_delay cron-bob-alone)" -lt 100
    check_equal "no unit has failed" "$(systemctl list-units --failed --no-legend)" ""
}
