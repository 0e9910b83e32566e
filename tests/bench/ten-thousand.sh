# shellcheck shell=bash
# A boot with 10,000 jobs.
# suites: trixie
# memory: 2048
# timeout: 3000

setup() {
    awk 'BEGIN { for (i = 1; i < 10000; i++) print i % 60, i % 10, "* * * root /usr/bin/true --task", i }' | put /etc/cron.d/many
    echo '* * * * * root probe minute' | put /etc/cron.d/minute
}

# since TITLE MICROSECONDS
since() {
    echo "$1: $(((${EPOCHREALTIME/./} - $2) / 1000)) ms"
}

main() {
    local began
    echo "boot: $(cut -d' ' -f1 /proc/uptime) s"
    echo "PID 1: $(grep VmRSS /proc/1/status)"
    echo "/run: $(df --output=used /run | tail -1) kB"

    sleep $((150 - EPOCHSECONDS % 60))
    tail -1 /var/log/probe
    check "a job fires" test -s /var/log/probe

    began=${EPOCHREALTIME/./}
    crontimer apply
    since "a pass of apply" "$began"

    began=${EPOCHREALTIME/./}
    systemctl daemon-reload
    since daemon-reload "$began"
    check_equal "all timers run" "$(systemctl list-units --state=active --no-legend 'cron-m*.timer' | wc -l)" 10000
}
