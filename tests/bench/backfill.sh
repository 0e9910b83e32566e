# shellcheck shell=bash
# Time and memory after each tenth of a long backfill. Every tenth slot fails, so the job's ledger grows to its limit.
# suites: bookworm
# timeout: 3000

SLOTS=10000

setup() {
    printf '%s\n' '# name: job' '0 3 * * * root . /usr/local/lib/slot' | put /etc/cron.d/bulk
    # Only the shell's own commands, but for the ten samples.
    put /usr/local/lib/slot <<SCRIPT
read -r n </run/count
echo \$((n += 1)) >/run/count
[ \$((n % $((SLOTS / 10)))) != 0 ] || /usr/local/bin/sample \$n >>/run/samples
[ \$((n % 10)) != 0 ]
SCRIPT
    put /usr/local/bin/sample 755 <<'SCRIPT'
#!/bin/sh
read -r uptime _ </proc/uptime
rss() { awk '/^Rss:/ { print $2 }' "/proc/$1/smaps_rollup"; }
echo "$1" "$uptime" "$(rss "$(pgrep -xo crontimer-run)")" "$(rss "$(pgrep -x crontimer)")" "$(rss 1)" \
    "$(wc -c </run/crontimer/ledger/cron-bulk-job)"
SCRIPT
}

main() {
    local began
    wait_for 60 "crontimer is up" systemctl -q is-active crontimer.service
    sleep 10
    echo 0 >/run/count
    read -r began _ </proc/uptime
    check_contains "all slots have run" \
        "$(exits 1 crontimer backfill cron-bulk-job --from "$(date -d "2027-05-01 - $SLOTS days" +%F)" --to 2027-05-01)" \
        "$SLOTS of $SLOTS done, $((SLOTS / 10)) failed"

    echo '| slots | seconds | resident kB: runner | crontimer backfill | PID 1 | bytes of ledger |'
    awk -v began="$began" '{ printf "| %d | %.1f | %d | %d | %d | %d |\n", $1, $2 - began, $3, $4, $5, $6 }' /run/samples
}
