# shellcheck shell=bash
# What one plain user at all the limits costs: 1000 jobs, 600 of them in one minute, 4 MiB of text and 16 MiB of variables.
# suites: trixie
# memory: 2048
# timeout: 1500

setup() {
    awk 'BEGIN {
        for (padding = "x"; length(padding) < 16000;) padding = padding padding
        print "LARGE=" substr(padding, 1, 16000)
        for (i = 0; i < 1000; i++) print i < 600 ? 3 : 30, "12 * * * /usr/bin/true --task", i, substr(padding, 1, 4000)
    }' | put /var/spool/cron/crontabs/alice 600 alice
    echo '3 12 * * * root probe bystander' | put /etc/cron.d/bystander
}

# The CPU time of cgroups, in ms.
cpu() {
    awk '$1 == "usage_usec" { sum += $2 } END { print int(sum / 1000) }' "${@/%//cpu.stat}"
}

main() {
    local pid1 all
    echo "boot: $(cut -d' ' -f1 /proc/uptime) s"
    echo "PID 1: $(grep VmRSS /proc/1/status)"
    check_equal "all jobs are within the limits" "$(systemctl list-units --state=active --no-legend 'cron-alice-*.timer' | wc -l)" 1000

    sleep_until 2027-06-01T12:02:50Z
    pid1=$(cpu /sys/fs/cgroup/init.scope) all=$(cpu /sys/fs/cgroup/{init.scope,*.slice})
    sleep 240
    echo "600 starts: $(($(cpu /sys/fs/cgroup/{init.scope,*.slice}) - all)) ms, $(($(cpu /sys/fs/cgroup/init.scope) - pid1)) of them in PID 1"
    echo "another job of that minute: $(</var/log/probe)"
    echo "/run: $(df --output=used /run | tail -1) kB"
    check_equal "all 600 have run" "$(cat /var/lib/crontimer/ledger/cron-alice-* | grep -c '^last .* timer .* success ')" 600
}
