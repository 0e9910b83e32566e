# A fix for running timers starts nothing, counts at once, and is undone by deleting it; also under a user's systemd.
# zone: Europe/London
# clock: 2027-03-28T00:55:00Z
# tier: all

UNITS=/etc/systemd/system
FIX=50-crontimer-clock-changes.conf

timer() {
    printf '%s\n' '[Timer]' 'AccuracySec=1us' "${@:3}" | put "$1/$2.timer"
    printf '%s\n' '[Service]' "ExecStart=probe $2" | put "$1/$2.service"
}

enable() {
    mkdir -p "$1/timers.target.wants"
    ln -s "../$2.timer" "$1/timers.target.wants/"
}

as_alice() {
    runuser -u alice -- env XDG_RUNTIME_DIR=/run/user/1000 "$@"
}

setup() {
    local own=/home/alice/.config/systemd/user

    timer $UNITS weekly 'OnCalendar=Sun 01:50'
    timer $UNITS persistent 'OnCalendar=Sun 01:50' Persistent=yes
    timer $UNITS quarter 'OnCalendar=*:0/15'
    timer $UNITS undone 'OnCalendar=*:0/15'
    timer $own alices 'OnCalendar=*:0/15'
    enable $UNITS weekly
    enable $UNITS persistent
    chown -R alice: /home/alice/.config
    mkdir -p /var/lib/systemd/timers
    touch -d 2027-03-21T01:50:00Z /var/lib/systemd/timers/stamp-persistent.timer
    echo '50 1 * * * root true' | put /etc/cron.d/ours
}

main() {
    # Both have just lost a start, which a line that matched the past would now make up.
    sleep_until 2027-03-28T03:00:00Z
    local report
    report=$(exits 1 crontimer audit)
    check_contains "an enabled timer is found" "$report" "persistent.timer"
    check_lacks "crontimer's own are left out" "$report" "cron-|crontimer-"
    check_exit "nothing is written without a yes" 1 crontimer audit --fix </dev/null
    check "no drop-in is there" test ! -e $UNITS/weekly.timer.d
    check "the fix mends all" crontimer audit --fix --yes
    check_contains "systemd has loaded it" "$(systemctl show -P TimersCalendar weekly.timer)" "2028..2199-03-25..31"
    check_lacks "a second run changes nothing" "$(crontimer audit --fix --yes)" "To write|Changed"
    sleep 600
    systemctl restart persistent.timer
    sleep 600
    probe end-of-spring
    check_count weekly 0
    check_count persistent 0

    systemctl stop weekly.timer persistent.timer crontimer.service
    date -s 2027-10-30T23:46:00Z
    systemctl start quarter.timer undone.timer user@1000.service
    as_alice systemctl --user start alices.timer
    check "running timers are mended" crontimer audit --fix --yes quarter undone
    check "so is a user's" as_alice crontimer audit --user --fix --yes alices
    rm $UNITS/undone.timer.d/$FIX
    systemctl daemon-reload

    sleep_until 2027-10-31T02:05:00Z
    check_count quarter 9
    check_count alices 9
    check_count undone 5
}
