# Drop-ins for cron.service that come after the switch, stopping, masking and disabling by that name, and what `status`
# says of units that would start no job after the next boot.
# suites: bookworm

setup() {
    put /usr/local/bin/state 755 <<'END'
#!/bin/sh
if touch /srv/open/x 2>/dev/null; then srv=writable; else srv=read-only; fi
echo x >>/tmp/shared
echo "$(nice) ${A:-} ${B:-} ${SECRET:-unset} $srv $(wc -l </tmp/shared)" >"$HOME/state"
probe "$1"
END
    install -d -m 777 /srv/open
    printf '%s\n' 'B=crontab' '# name: job' '* * * * * alice /usr/local/bin/state each' '@reboot root probe boot' |
        put /etc/cron.d/t
    echo SECRET=1 | put /etc/secret.env 600
}

# drop_in UNIT NAME LINE...
drop_in() {
    printf '%s\n' "${@:3}" | put "/etc/systemd/system/$1.d/$2.conf"
    systemctl daemon-reload
}

undo() {
    rm /etc/systemd/system/*.d/"$1.conf"
    systemctl daemon-reload
    systemctl reset-failed
}

check_states() {
    sleep 2
    check_equal "$1" "$(systemctl show --property=ActiveState --value cron crontimer | xargs)" "$2"
    systemctl reset-failed
}

check_status_says() {
    check_contains "status: $1" "$(exits 1 crontimer status)" "$1"
}

check_names() {
    local name
    for name in cron crond crontimer; do
        systemctl stop $name
        check "stopping $name holds at once" test ! -e /run/crontimer/active
        check_states "stop $name" "inactive inactive"
        systemctl start $name
        check_states "start $name" "active active"
        systemctl restart $name
        check_states "restart $name" "active active"
    done
    check "reload" systemctl reload cron
    check_equal "is-enabled" "$(systemctl is-enabled cron)" enabled
}

check_what_stops_jobs() {
    drop_in cron.service gate '[Service]' 'ExecStartPre=/bin/false' 'Restart=no'
    check_exit "a failing ExecStartPre= fails the restart" 1 systemctl restart cron
    check_states "and stops the jobs" "failed inactive"
    check "also for the runner" test ! -e /run/crontimer/active
    drop_in cron.service gate '[Unit]' 'ConditionPathExists=/etc/primary'
    systemctl start crontimer
    check_states "so does a false condition" "inactive inactive"
    undo gate
    systemctl start cron
}

check_next_boot() {
    check "status is content" crontimer status
    printf '[Service]\nRestart=always\n' | put /etc/systemd/system/crontimer.service.d/bad.conf
    check_status_says "This Restart= makes crontimer.service invalid, so no job will start after the next boot"
    drop_in crontimer.service bad '[Service]' 'Type=dbus'
    check_status_says "systemd cannot load crontimer.service"
    undo bad
    drop_in cron.service bad '[Unit]' 'Requires=gone.service'
    check_status_says "cron.service needs gone.service"
    undo bad
    systemctl disable cron
    check_status_says "crontimer.service is not enabled"
    systemctl enable cron
    check "status is content again" crontimer status
}

main() {
    check_names
    sleep_until 2027-06-01T12:00:05Z
    check_what_stops_jobs
    sleep_until 2027-06-01T12:01:05Z
    check_next_boot

    drop_in cron.service daemon '[Service]' Restart=always Type=forking PIDFile=/run/crond.pid WatchdogSec=5 \
        ExecStart= 'ExecStart=/usr/sbin/cron -L 15' Nice=7 MemoryMax=200M 'Environment="A=a b" B=unit' \
        EnvironmentFile=/etc/secret.env
    check "status is content with a daemon's settings" crontimer status
    reboot_to plain 2027-06-01T12:09:30Z
}

plain() {
    sleep_until 2027-06-01T12:10:05Z
    check_count boot 2
    check_contains "jobs inherit" "$(</home/alice/state)" "7 a b crontab unset writable"
    check_equal "a limit is for all jobs together" "$(</sys/fs/cgroup/system.slice/system-cron.slice/memory.max)" 209715200
    check_equal "none of that costs a second service" "$(systemctl show --property=Unit --value cron-t-job.timer)" \
        cron-t-job.service

    drop_in crond.service sandbox '[Service]' PrivateTmp=yes ProtectSystem=strict 'ReadWritePaths=/var/log /home'
    systemctl restart cron
    sleep_until 2027-06-01T12:12:05Z
    check_equal "a sandbox reaches them, with one /tmp for all" "$(</home/alice/state)" "7 a b crontab unset read-only 2"
    undo sandbox
    sleep_until 2027-06-01T12:13:05Z
    check_contains "and goes again" "$(</home/alice/state)" writable

    systemctl mask cron
    sleep_until 2027-06-01T12:14:05Z
    reboot_to masked 2027-06-01T12:19:30Z
}

masked() {
    sleep_until 2027-06-01T12:20:05Z
    check_status_says "Cron is masked"
    systemctl unmask cron
    systemctl start cron
    sleep_until 2027-06-01T12:21:05Z
    check_starts each 2027-06-01T12:{00,01,10,11,12,13,21}:00Z
}
