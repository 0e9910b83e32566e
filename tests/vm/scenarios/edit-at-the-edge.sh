# A timer that an edit restarts in a minute's first milliseconds loses no slot, though the coarse clock lags then.
# clock: 2027-06-01T11:58:00Z

setup() {
    echo '* * * * * root probe edge' | put /etc/cron.d/edge
}

# Microseconds from the nearest minute to the timer's start.
start_of_timer() {
    local started
    started=$(journalctl -q -n 1 -o json --grep='^Started cron-edge.*timer' _PID=1 | grep -oP '__REALTIME_TIMESTAMP":"\K\d+')
    echo $(((started + 30000000) % 60000000 - 30000000))
}

main() {
    local minute lead=120000 offset close=0 fields=('0-59' '*')
    for ((minute = 0; minute < 59 && close < 4; minute++)); do
        sleep_until "$(printf '2027-06-01T12:%02d:59.%06dZ' "$minute" $((1000000 - lead)))"
        echo "${fields[minute % 2]} * * * * root probe edge" >/etc/cron.d/edge
        sleep 10
        offset=$(start_of_timer)
        echo "the timer started at $offset us"
        if ((offset >= 0 && offset < 4000)); then close=$((close + 1)); fi
        # Aims the next start at the middle of the first tick. A slow pass now and then must not spoil the aim.
        lead=$((lead + ((offset < 20000 ? offset : 20000) - 2000) / 2))
    done
    check "some starts came just after the edge ($close)" test "$close" -gt 0
    check_equal "each minute ran once" "$(starts edge | cut -c-16 | xargs)" \
        "2027-06-01T11:59 $(seq -s ' ' -f '2027-06-01T12:%02g' 0 "$minute")"
}
