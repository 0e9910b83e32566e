# shellcheck shell=bash
# How late another user's jobs are, a plain one and one with a setting, while alice keeps the host busy.
# memory: 2048
# timeout: 1500

setup() {
    awk 'BEGIN {
        for (i = 0; i < 100; i++) print "1-3 12 * * * sleep 80 #", i
        for (i = 0; i < 600; i++) print "7 12 * * * /usr/bin/true --task", i
        for (i = 0; i < 300; i++) print "# crontimer: MemoryMax=1G\n9 12 * * * /usr/bin/true --confined", i
    }' | put /var/spool/cron/crontabs/alice 600 alice
    printf '%s\n' '1-3,7,9 12 * * * probe plain' '# crontimer: MemoryMax=1G' '1-3,7,9 12 * * * probe confined' |
        put /var/spool/cron/crontabs/bob 600 bob
}

# The CPU time of cgroups, in ms.
cpu() {
    awk '$1 == "usage_usec" { sum += $2 } END { print int(sum / 1000) }' "${@/%//cpu.stat}"
}

# minute TITLE MINUTE: from ten seconds before it.
minute() {
    local pid1 all
    sleep_until "2027-06-01T12:0$(($2 - 1)):50Z"
    pid1=$(cpu /sys/fs/cgroup/init.scope) all=$(cpu /sys/fs/cgroup/{init.scope,*.slice})
    sleep_until "2027-06-01T12:0$2:49Z"
    echo "$1: $(($(cpu /sys/fs/cgroup/{init.scope,*.slice}) - all)) ms of CPU, $(($(cpu /sys/fs/cgroup/init.scope) - pid1)) of them in PID 1"
    awk -F '[ :Z]' -v minute="$2" '$3 == minute { printf "  bob, %s: %.0f ms late\n", $1, $4 * 1000 }' /var/log/probe
}

main() {
    minute "100 starts" 1
    minute "100 runs outlast their slot, and 100 start" 2
    minute "the same again" 3
    minute "600 starts" 7
    minute "300 starts of jobs with a setting" 9
    check_count plain 5
    check_count confined 5
    check_equal "all of alice's have run" "$(cat /var/lib/crontimer/ledger/cron-alice-* | grep -c '^last .* timer .* success ')" 1000
}
