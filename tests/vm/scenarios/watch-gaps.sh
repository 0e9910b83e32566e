# No edit is missed while a path unit is blind: in a storm of them, and when PID 1 is slow to watch again.
# packages: strace
# tier: all

save() {
    echo "0 3 * * * root /usr/bin/true $1" | put /etc/cron.d/t
}

is_stored() {
    grep -qaF "/usr/bin/true $1" /run/crontimer/jobs/cron-t-*
}

passes() {
    journalctl --sync
    journalctl -u crontimer-apply.service -o cat | matching -c '^Started'
}

# late_watch SECONDS: PID 1 takes that long to watch again, and an edit comes just before it does.
late_watch() {
    strace -o /dev/null -p 1 -e trace=inotify_init1 -e "inject=inotify_init1:delay_enter=${1}s:when=1" &
    sleep 1
    save "first-$1"
    sleep "$2"
    save "second-$1"
    wait_for 10 "an edit in a gap of $1 s counts" is_stored "second-$1"
    kill $!
    wait $! || true
}

main() {
    local before pause i
    sleep 5
    before=$(passes)
    echo "0 3 * * * root /usr/bin/true saved" >/etc/cron.d/.t
    mv /etc/cron.d/.t /etc/cron.d/t
    sleep 2
    check "an edit counts" is_stored saved
    check_equal "and its steps take one pass" "$(($(passes) - before))" 1
    check_equal "with no other process" "$(systemctl show -P ExecMainPID crontimer-changed.service)" 0
    check_lacks "no timer is left over" "$(systemctl list-timers --no-legend)" crontimer-changed.timer

    for pause in 0 0.013 0.047; do
        for i in {1..100}; do
            save "storm-$pause-$i"
            sleep $pause
        done
        sleep 3
        check "the last edit of a storm counts, with pauses of $pause s" is_stored "storm-$pause-100"
    done
    before=$(passes)
    for i in {1..100}; do
        touch /etc/cron.daily/storm
        sleep 0.013
    done
    sleep 3
    check "a storm among the scripts has passes too" test "$(passes)" -gt "$before"
    check_equal "no unit has met a limit" "$(systemctl list-units --failed --no-legend)" ""

    late_watch 0.2 0.15
    late_watch 3 2

    before=$(passes)
    systemctl start crontimer-changed.service
    sleep 2
    check_equal "the service asks for one pass too" "$(($(passes) - before))" 1
    check_equal "PID 1 has nothing to warn of" "$(journalctl -q -p warning _PID=1 -u 'crontimer*')" ""
}
