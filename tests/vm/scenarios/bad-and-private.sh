# Bad lines and files cost only themselves, and a private crontab stays private.

setup() {
    printf '* * * * * root probe above\n0 25 * * * root probe bad\n* * * * * root probe below\n' | put /etc/cron.d/mixed
    mkfifo /etc/cron.d/fifo
    ln -s /nowhere /etc/cron.d/dangling
    ln -s /dev/zero /etc/cron.d/endless
    head -c 300000 /usr/bin/bash | put /etc/cron.d/binary
    truncate -s 10G /etc/cron.d/huge

    put /etc/cron.d/private 600 <<'EOF'
TOKEN=hunter2
* * * * * root probe private; echo "$TOKEN"; cat; exit 1 # hunter2%hunter2
hunter2 * * * * root probe bad
EOF
    printf 'TOKEN=hunter2\n* * * * * probe spooled; echo hunter2\n' | put /var/spool/cron/crontabs/alice 600 alice
    echo '* * * * * probe stolen' | put /var/spool/cron/crontabs/root 600 bob
}

# All that bob can learn. The journal has its own readers' group, which he is not in.
# The status is that of cat, which is refused the environments of others.
snoop() {
    # shellcheck disable=SC2016
    exits 1 runuser -u bob -- sh -c '
        for verb in show cat status; do systemctl "$verb" --all "cron-*" "crontimer*"; done
        journalctl --no-pager -o verbose
        find /run /var/lib/crontimer /var/tmp /tmp -type f -readable -size -999k -exec cat {} + -o -type l -printf "%l\n"
        cat /proc/[0-9]*/environ' 2>/dev/null | tr -d '\0'
}

main() {
    sleep_until 2027-06-01T12:00:10Z
    local name seen log
    for name in above below private spooled; do check_starts $name 2027-06-01T12:00:00Z; done
    check_count stolen 0

    systemctl daemon-reload
    sleep 5
    log=$(journalctl -o cat -t crontimer)
    check_equal "the bad line is in the journal once" "$(grep -c '^/etc/cron.d/mixed:2:3: hour 25 is outside' <<<"$log")" 1
    for name in fifo dangling endless binary huge private:3:1; do
        check_contains "$name is reported" "$log" "/etc/cron.d/$name:"
    done
    check "a binary file does not flood the journal" test "$(grep -c binary <<<"$log")" -le 11
    check_lacks "our records hold nothing private" "$log" hunter2
    check_contains "check reports the line" "$(exits 1 crontimer check | grep mixed)" "/etc/cron.d/mixed:2:3: error"

    seen=$(snoop)
    check "bob sees the units" grep -q 'ExecStart=.*crontimer-run cron-private-probe' <<<"$seen"
    check_lacks "but nothing from the crontabs" "$seen" hunter2

    with_full_store edited true
    with_full_store restarted systemctl restart crontimer.service
}

# with_full_store NAME COMMAND...: a job that is added while the store takes no files runs once it does again.
with_full_store() {
    local store=/run/crontimer/jobs
    mount --bind -o ro $store $store
    echo "* * * * * root probe $1" >"/etc/cron.d/$1"
    sleep 1
    "${@:2}"
    sleep 40
    check "$1: apply fails, and waits to try again" systemctl -q is-active crontimer-retry.timer
    umount $store
    sleep 95
    check "$1: the job runs with no further edit" test -n "$(starts "$1")"
    check_equal "$1: the tries have ended" "$(systemctl show -P ActiveState crontimer-retry.timer)" inactive
}
