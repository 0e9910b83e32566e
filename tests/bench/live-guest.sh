# shellcheck shell=bash
# Runs in the guest for live.py, which sets BURST and PARTS and writes the crontabs. It follows stopwatch.sh.

setup() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    put_notice_server
    put /etc/systemd/system/crontimer-notify.service.d/cpu.conf <<'UNIT'
[Service]
ExecStopPost=/usr/local/bin/note-cpu
UNIT
    put /usr/local/bin/note-cpu 755 <<'SCRIPT'
#!/bin/sh
read -r _ now </sys/fs/cgroup/system.slice/crontimer-notify.service/cpu.stat
read -r before </run/notify-cpu
echo $((before + now)) >/run/notify-cpu
SCRIPT
}

alice() {
    setpriv --reuid alice --regid alice --clear-groups "$@"
}

# both ARGUMENT...: times crontimer as root and as alice.
both() {
    measure "root: $*" crontimer "$@"
    measure "alice: $*" alice crontimer "$@"
}

# cpu_of GROUP...: in milliseconds.
cpu_of() {
    local group value total=0
    for group; do
        read -r _ value <"/sys/fs/cgroup/$group/cpu.stat"
        total=$((total + value))
    done
    echo $((total / 1000))
}

# cost TITLE COMMAND...: the whole machine's CPU time for each of the BURST runs that the command waits for.
cost() {
    local before
    before=$(cpu_of init.scope system.slice)
    "${@:2}" >/dev/null
    echo "= $((($(cpu_of init.scope system.slice) - before) / BURST)) ms: $1"
}

commands() {
    local command
    for command in list status; do
        both "$command"
        both "$command" --json
    done
    both list 'alice-task1*'
    both status cron-alice-confined
    both explain cron-alice-confined
    both shell cron-alice-plain -- true
    both shell cron-alice-confined -- true
    both notify --test cron-alice-plain
    both backfill cron-alice-plain --all --dry-run --from "$((2027 - BURST / 20))-06-01"

    TRIES=1 measure "alice: pause all hers" alice crontimer pause 'alice-*' --for 1h --reason test
    TRIES=1 measure "alice: resume them" alice crontimer resume 'alice-*'
    TRIES=1 measure "root: pause half of the jobs" crontimer pause 'site*' --for 1h --reason test
    measure "root: status with those pauses" crontimer status
    TRIES=1 measure "root: resume them" crontimer resume 'site*'
}

runs_of() {
    crontimer list --json "$1" | grep -oP '"runs": *\K\d+' | awk '{ n += $1 } END { print n }'
}

past_slots() {
    local from
    from=$(date -ud "2027-05-31 - $((BURST - 1)) days" +%F)
    cost "a slot of backfill" crontimer backfill cron-alice-plain --all --from "$from" --to 2027-06-01
    cost "a slot of backfill -j 4, as alice" \
        alice crontimer backfill cron-alice-plain --all -j 4 --from "$from" --to 2027-06-01
    check_equal "both backfills have run" "$(runs_of cron-alice-plain)" $((2 * BURST))
}

bursts() {
    sleep_until 2027-06-01T12:19:50Z
    cost "a run of many that are due at once" sleep_until 2027-06-01T12:29:00Z
    cost "the same under one CRON_LOCK" sleep_until 2027-06-01T12:39:00Z
    check_equal "all have had the lock" "$(runs_of 'locked-*')" "$BURST"

    echo 0 >/run/notify-cpu
    echo CRON_NOTIFY=http://127.0.0.1:8000/host | put /etc/crontimer-notify.conf 600
    cost "the same, failing, with a notice" sleep_until 2027-06-01T12:49:00Z
    echo "= $(($(</run/notify-cpu) / 1000 / BURST)) ms: of that, in crontimer-notify"
    check_equal "the host's target has all notices" "$(grep -c '^host 200' /var/log/requests)" $((BURST + 1))
    local sent
    sent=$(journalctl -u crontimer-notify -o short-unix --grep 'about cron-bob' | cut -d. -f1)
    echo "= $((sent - $(date -d 2027-06-01T12:41:00Z +%s))) s: until another user's notice is sent, a minute later"
}

# The timer's first slot after the stop finds those that were missed.
catch_up() {
    sleep_until 2027-06-01T12:49:30Z
    printf 'PERSISTENT=all\n# name: job\n* * * * * root true\n' >/etc/cron.d/owed
    sleep_until 2027-06-01T12:51:10Z
    systemctl stop cron-owed-job.timer
    sleep $((BURST * 60))
    systemctl start cron-owed-job.timer
    cost "a slot that PERSISTENT=all makes up" sleep 80
    check_equal "all slots are made up" "$(runs_of cron-owed-job)" $((BURST + 3))
}

main() {
    local part
    wait_for 200 "crontimer is up" systemctl -q is-active crontimer.service
    sleep 60
    for part in $PARTS; do
        "$part"
    done
}
