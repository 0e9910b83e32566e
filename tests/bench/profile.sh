# shellcheck shell=bash
# What a firing's cost is made of, in microseconds of CPU time.
# suites: trixie
# timeout: 900

usage() {
    local group _ value
    USAGE=()
    for group in init.scope system.slice/systemd-journald.service system.slice; do
        read -r _ value <"/sys/fs/cgroup/$group/cpu.stat"
        USAGE+=("$value")
    done
}

# Averages over three firings, after two to warm up.
measure() {
    local before pid1 journald all
    sleep $((150 - EPOCHSECONDS % 60))
    usage
    before=("${USAGE[@]}")
    sleep 180
    usage
    pid1=$(((USAGE[0] - before[0]) / 3)) journald=$(((USAGE[1] - before[1]) / 3)) all=$(((USAGE[2] - before[2]) / 3))
    echo "| $1 | $pid1 | $journald | $((all - journald)) | $((pid1 + all)) |"
}

# bare TITLE UNIT-TEXT
bare() {
    printf '%b\n' "$2" >/run/systemd/system/bare.service
    systemctl daemon-reload
    systemctl start bare.timer
    measure "$1"
    systemctl stop bare.timer
}

main() {
    local ours='[Unit]\nDefaultDependencies=no\nAfter=crontimer.service\n[Service]\nSlice=system-cron.slice\nStandardOutput=null'

    echo '| | PID 1 | journald | the service | all |'
    printf '[Timer]\nOnCalendar=minutely\nAccuracySec=1us\n' >/run/systemd/system/bare.timer
    bare floor '[Service]\nExecStart=/usr/bin/true'
    bare "with our unit settings" "$ours\nExecStart=/usr/bin/true"
    bare "and no accounting, keyring or pressure watch" \
        "$ours\nExecStart=/usr/bin/true\nKeyringMode=inherit\nMemoryAccounting=no\nTasksAccounting=no\nMemoryPressureWatch=skip"
    bare "our settings, and a shell" "$ours\nExecStart=/bin/sh -c /usr/bin/true"

    echo '* * * * * root /usr/bin/true' >/etc/cron.d/bench
    measure crontimer
    sed -i '1i # crontimer: MemoryMax=1G' /etc/cron.d/bench
    measure "crontimer, a job with settings"
    sed -i 1d /etc/cron.d/bench
    printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/crontimer
    rm /etc/pam.d/cron
    measure "crontimer, with an empty PAM stack"
    ok "the profile has run"
}
