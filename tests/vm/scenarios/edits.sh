# Edits and reloads start nothing, lose nothing and kill nothing, and each job keeps its own state.
# clock: 2027-06-01T11:58:00Z

setup() {
    put /etc/cron.d/site <<'EOF'
* * * * * alice probe steady
* * * * * alice probe renamed; true first
*/2 * * * * root probe long; sleep 170; probe long-ended
0 12 * * * root probe moved
7 7 * * * root probe twin
* * * * * root probe twin
* * * * * root probe hung; sleep 3000
EOF
    printf '[Service]\nMemoryMax=200M\nCPUQuota=900%%\n' | put /etc/systemd/system/cron-site-.service.d/limits.conf
    for i in {1..43}; do echo "$i 3 * * * root probe filler $i"; done | put /etc/cron.d/filler
    echo '* * * * * bob probe linked' | put /srv/app/crontab
    ln -s /srv/app/crontab /etc/cron.d/linked
}

name_of() {
    local file
    file=$(grep -l "^Description=$1\$" /run/systemd/generator/cron-*.service)
    file=${file##*/}
    echo "${file%.service}"
}

next_of() {
    systemctl show --timestamp=utc -P NextElapseUSecRealtime "$1.timer"
}

main() {
    local steady renamed twin
    steady=$(name_of "probe steady")
    renamed=$(name_of "probe renamed; true first")
    check_contains "list-timers shows the name and the next start" "$(systemctl list-timers "$steady.timer")" \
        "Tue 2027-06-01 11:59:00 UTC"
    check_contains "the name says what it runs" "$steady" cron-site-probe-

    # Each edit lands at another distance from the minute's edge.
    sleep_until 2027-06-01T11:59:59.9Z
    sed -i '1i 30 4 * * * root probe inserted' /etc/cron.d/site
    sleep_until 2027-06-01T12:00:01.9Z
    check_equal "a new line is scheduled within 2 s" "$(next_of "$(name_of "probe inserted")")" "Wed 2027-06-02 04:30:00 UTC"

    sleep_until 2027-06-01T12:00:59.95Z
    tac /etc/cron.d/site >/tmp/site && cp /tmp/site /etc/cron.d/site
    sleep 10
    sed -i '/probe long/d; s/^0 12/1 12/' /etc/cron.d/site

    sleep_until 2027-06-01T12:01:59.9Z
    systemctl daemon-reload
    sleep 10
    check_equal "no reload but ours" "$(journalctl -q -o cat _PID=1 | grep -c '^Reloading\.\.*$')" 1
    twin=$(grep -l 'probe twin' /run/systemd/generator/*.service | sed 's/service$/timer/' | xargs grep -l '^Description=\*')
    twin=${twin##*/}
    mkdir -p /var/lib/crontimer/paused && touch "/var/lib/crontimer/paused/${twin%.timer}"
    sed -i '/^7 7/d' /etc/cron.d/site

    sleep_until 2027-06-01T12:02:59.9Z
    sed -i 's/true first/true second/' /etc/cron.d/site
    sleep_until 2027-06-01T12:03:59.8Z
    sed -i 's/true second/true third/; s/^\* \(.*steady\)/0-59 \1/' /etc/cron.d/site
    sleep 10
    echo '* * * * * bob probe relinked' >/srv/app/new && mv /srv/app/new /srv/app/crontab

    sleep_until 2027-06-01T12:04:59.99Z
    systemctl daemon-reexec
    sleep_until 2027-06-01T12:06:10Z

    local minutes=(2027-06-01T11:59 2027-06-01T12:0{0..6}) name
    for name in steady renamed hung; do
        check_equal "$name ran once in each minute" "$(starts $name | cut -c-16 | xargs)" "${minutes[*]}"
    done
    check_equal "the twin that stayed kept its pause" "$(starts twin | cut -c-16 | xargs)" "${minutes[*]:0:4}"
    check_equal "a link's target is watched" "$(starts relinked | cut -c-16 | xargs)" "${minutes[*]:6}"
    check_count moved 1
    check_count long 1
    check_count long-ended 1
    check_equal "all hung runs go on" "$(pgrep -cfx 'sleep 3000')" 8
    check_equal "with their service's limits" \
        "$(pgrep -fx 'sleep 3000' | xargs ps -o unit:200= | xargs systemctl show -p MemoryMax,CPUQuotaPerSecUSec | sort -u | xargs)" \
        "CPUQuotaPerSecUSec=9s MemoryMax=209715200"
    check "an edited command keeps its ledger" grep -q '^counts 8 ' "/var/lib/crontimer/ledger/$(name_of "probe renamed; true third")"
    check_contains "the rename is logged" "$(journalctl -o cat -t crontimer)" "$renamed is now named"
    check_equal "journalctl -u shows the firings" "$(journalctl -o cat -u "$steady" | grep -c ' succeeded after ')" 8
    check_equal "nothing has failed" "$(systemctl list-units --failed --no-legend)" ""
    check_equal "no unit is stale" "$(systemctl show -P NeedDaemonReload 'cron-site-*' | sort -u | xargs)" no
}
