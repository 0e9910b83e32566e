# Files that are written slowly, cannot be read, or are gone for a while cost no run and hold up no other file.
# Neither does a timer that fails to start, a full /run or a frozen disk.
# clock: 2027-06-01T11:58:00Z

readonly SPOOL=/var/spool/cron/crontabs

write_remade() {
    {
        job blink '5 12 * * *' 'probe blink'
        job skipped '10 12 * * *' 'probe skipped'
        job made-up '10 12 * * *' 'probe made-up' PERSISTENT=yes
    } >/etc/cron.d/t
}

# write_drawn VERSION: each version of a command draws another minute.
write_drawn() {
    local i
    {
        for i in {1..6}; do echo "0~20 13 * * * root probe tilde$i; : $1"; done
        echo RANDOM_DELAY=20
        for i in {1..6}; do echo "0 13 * * * root probe delay$i; : $1"; done
    } >/etc/cron.d/drawn
}

setup() {
    cp /scenario/checkout/tests/vm/common/records.sh /records.sh
    # shellcheck source=tests/vm/common/records.sh
    . /records.sh
    useradd web-data && useradd web_data
    write_remade
    write_drawn 1
    echo '@200 root probe rest' | put /etc/cron.d/rest
    echo '* * * * * root probe before-slow' | put /etc/cron.d/slow
    echo '* * * * * probe before-slow-user' | put $SPOOL/alice 600 alice
    printf '# name: sync\n0 3 * * * probe first\n' | put $SPOOL/web_data 600 web_data
    printf '[Unit]\nAssertPathExists=/run/may-start\n' | put /etc/systemd/system/cron-stubborn-job.timer.d/assert.conf
}

minutes() {
    starts "$1" | cut -c12-16 | xargs
}

timers() {
    systemctl list-units --state=active --plain --no-legend "cron-$1-*.timer" | cut -d' ' -f1 | xargs
}

# slowly START FILE
slowly() {
    { printf '* * * * * %s' "$1" && sleep 20 && printf -- -whole; } >"$2"
}

unfinished_files() {
    sleep_until 2027-06-01T11:59:50Z
    slowly 'root probe slow' /etc/cron.d/slow &
    slowly 'root probe new' /etc/cron.d/new &
    slowly 'probe user' $SPOOL/alice &
    sleep 5
    systemctl daemon-reload
    wait
    sleep_until 2027-06-01T12:01:05Z
    check_equal "half a line never runs" "$(starts slow && starts new && starts user)" ""
    check_equal "the old text runs meanwhile" "$(minutes before-slow), $(minutes before-slow-user)" "11:59 12:00, 11:59 12:00"
    check_equal "the finished text runs, without a final newline" \
        "$(minutes slow-whole), $(minutes new-whole), $(minutes user-whole)" "12:01, 12:01, 12:01"
}

unreadable_files() {
    local kept
    kept=$(timers slow)
    ln -sfn /proc/self/mem /etc/cron.d/slow
    ln -s "/$(printf %0300d 0)" /etc/cron.d/long
    systemctl stop "$(timers drawn | cut -d' ' -f1)"
    sleep 5
    systemctl daemon-reload
    sleep 5
    rm /etc/cron.d/new
    crontab -u alice -r
    sleep_until 2027-06-01T12:02:20Z
    check_equal "other files' jobs can be removed" "$(minutes new-whole), $(minutes user-whole)" "12:01, 12:01"
    check_equal "an unreadable file keeps its jobs, also over a reload" "$(timers slow) $(minutes slow-whole)" "$kept 12:01 12:02"
    check_equal "the retries leave a stopped timer alone" "$(timers drawn | wc -w)" 11
    rm /etc/cron.d/{slow,long}
    sleep 2
    crontimer apply --start
}

failing_timer() {
    printf '# name: job\n0 3 * * * root true\n' >/etc/cron.d/stubborn
    sleep 5
    check "a timer that fails to start fails the pass" systemctl -q is-failed crontimer-apply.service
    touch /run/may-start
    sleep 35
    check_equal "and is tried again" "$(timers stubborn)" cron-stubborn-job.timer
}

shared_origin() {
    printf '# name: sync\n0 3 * * * probe second\n' | put $SPOOL/web-data 600 web-data
    sleep 5
    check_contains "a later crontab takes no name" "$(systemctl show -P Description cron-web_data-sync.service)" /web_data
    check_equal "but is scheduled" "$(timers web_data | wc -w)" 2
}

# remake FILE SECONDS
remake() {
    mv "$1" /root/remade && sleep "$2" && mv /root/remade "$1"
}

absences() {
    sleep_until 2027-06-01T12:04:00Z
    remake /etc/cron.d/rest 1
    sleep_until 2027-06-01T12:04:59.5Z
    remake /etc/cron.d/t 0.7
    sleep_until 2027-06-01T12:06:00Z
    remake /etc/cron.d/rest 1
    sleep_until 2027-06-01T12:08:00Z
    remake /etc/cron.d/rest 1
    : >/etc/cron.d/t
    sleep_until 2027-06-01T12:11:00Z
    write_remade
    sleep 5
    rm /etc/cron.d/rest
    check_records blink "12:05 success"
    check_records skipped "12:10 removed"
    check_records made-up "12:10 catch-up success"
    check_equal "a rest goes on through a remade file" "$(minutes rest)" "12:01 12:04 12:08"
}

new_draws() {
    local name counts=()
    sleep_until 2027-06-01T13:06:30Z
    write_drawn 2
    sleep_until 2027-06-01T13:12:30Z
    write_drawn 3
    sleep_until 2027-06-01T13:22:10Z
    for name in tilde{1..6} delay{1..6}; do counts+=("$(starts "$name" | wc -l)"); done
    check_equal "each job has run once, whatever it drew" "${counts[*]}" "1 1 1 1 1 1 1 1 1 1 1 1"
}

full_run() {
    printf '%s\n' '* * * * * root probe old-name' >/etc/cron.d/renamed
    printf '%s\n' '* * * * * root probe doomed' >/etc/cron.d/doomed
    sleep_until 2027-06-01T13:23:10Z
    exits 1 cat /dev/zero >/run/filler
    sed -i s/old-name/new-name/ /etc/cron.d/renamed
    sleep 5
    rm /etc/cron.d/doomed
    sleep_until 2027-06-01T13:24:10Z
    rm /run/filler /etc/cron.d/renamed
    check_equal "a removal and a rename work with a full /run" \
        "$(minutes doomed), $(minutes old-name), $(minutes new-name)" "13:23, 13:23, 13:24"
}

frozen_disk() {
    local paused
    mount -t tmpfs -o mode=755 tmpfs /etc/cron.d
    printf '%s\n' '# name: one' '0 3 * * * root true' >/etc/cron.d/paused
    echo '0 3 * * * root true' >/etc/cron.d/doomed
    sleep 5
    check_equal "a directory that is mounted is read and watched" "$(timers paused) $(timers drawn)" "cron-paused-one.timer "
    crontimer pause cron-paused-one

    fsfreeze --freeze /
    printf '%s\n' '# name: two' '0 3 * * * root true' >/etc/cron.d/paused
    sleep 5
    rm /etc/cron.d/doomed
    printf '%s\n' '# name: three' '0 3 * * * root true' >/etc/cron.d/paused
    sleep 1
    paused="$(timers paused) $(timers doomed)$(echo /run/crontimer/paused/*)"
    fsfreeze --unfreeze /
    check_equal "a frozen disk holds up no edit or removal, and ends no pause" "$paused" \
        "cron-paused-three.timer /run/crontimer/paused/cron-paused-three"
    sleep 40
    check_equal "the pause moves on the disk after the thaw" "$(find /{run,var/lib}/crontimer/paused -type f)" \
        /var/lib/crontimer/paused/cron-paused-three
    umount /etc/cron.d
    sleep 5
    check_equal "an unmount is seen" "$(timers paused)$(timers drawn | wc -w)" 12
    sleep 70
    check_equal "an idle host without links polls nothing" \
        "$(systemctl show -P ActiveState crontimer-{poll,retry}.timer | xargs)" "inactive inactive"
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /records.sh
    unfinished_files
    unreadable_files
    failing_timer
    shared_origin
    absences
    new_draws
    full_run
    frozen_disk
}
