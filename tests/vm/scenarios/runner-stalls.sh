# No stall of the disk, PAM, a client or PID 1 costs a run, and neither does a full /run, a killed supervisor or a
# shutdown.
# shellcheck disable=SC2016

DAY=2027-06-01T

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    cp /scenario/checkout/tests/vm/common/records.sh /scenario
    put /usr/bin/hang-once 755 <<'END'
#!/bin/sh
[ "$PAM_TYPE" = open_session ] && [ -e /run/hang ] || exit 0
exec sleep 9000
END
    echo 'session optional pam_exec.so /usr/bin/hang-once' >>/etc/pam.d/crontimer
    put /usr/bin/clean-up 755 <<'END'
#!/bin/sh
trap 'sleep 5; if mountpoint -q /srv; then probe still-mounted; else probe unmounted; fi; exit' TERM
sleep 9000 &
wait
END
    echo 'tmpfs /srv tmpfs defaults 0 0' >>/etc/fstab

    {
        job hang-timeout '0 12 * * *' 'probe hang-timeout' CRON_TIMEOUT=30s
        job hang-deadline '0 12 * * *' 'probe hang-deadline' CRON_DEADLINE=30s
        job hang-replace '0,1 12 * * *' 'probe hang-replace' CRON_OVERLAP=replace
        job reexec '2 12 * * *' 'sleep 9001 & sleep 5'
        job full '3 12 * * *' 'sleep 9002 & sleep 5'
        job overlap '3,4 12 * * *' 'probe overlap; sleep 80'
        job orphan '5-8 12 * * *' 'probe orphan; mkdir /run/orphan || exit 0; sleep 150' CRON_OVERLAP=skip
        job frozen '9,10,11 12 * * *' 'echo $EPOCHSECONDS >>/run/frozen' SHELL=/bin/bash | sed '$s|=.*|=/bin/sh|'
        job paged '0 0 1 1 *' 'head -c 1M /dev/zero & sleep 2; exit 1' CRON_RETRIES=5 CRON_TIMEOUT=30s
        job renamed '13,14 12 * * *' 'probe renamed; mkdir /run/renamed || exit 0; sleep 90' CRON_OVERLAP=wait
        job window '16,17 12 * * *' 'echo "$CRONTIMER_LAST_SUCCESS" >>/var/log/window'
        job shutdown '18 12 * * *' clean-up
        job many '@every 2s' 'sleep 9000' | sed 's/^/#/'
    } | put /etc/cron.d/t
}

hanging_pam() {
    touch /run/hang
    sleep_until ${DAY}12:00:20Z
    rm /run/hang
    sleep_until ${DAY}12:01:20Z
    check_records hang-timeout '12:00 timeout'
    check_records hang-deadline '12:00 deadline'
    check_records hang-replace '12:00 replaced, 12:01 success'
    check_starts hang-replace ${DAY}12:01:00Z
    check_exit "nothing is left of the modules that hung" 1 pgrep -fx 'sleep 9000'
}

# A generator that sleeps keeps PID 1 busy for as long as a large host's would.
run_ends_during_reexecution() {
    printf '#!/bin/sh\nsleep 6\n' | put /run/systemd/system-generators/slow 755
    sleep_until ${DAY}12:02:04Z
    systemctl daemon-reexec
    rm /run/systemd/system-generators/slow
    sleep_until ${DAY}12:02:40Z
    check "a daemon outlives a run that ends while systemd executes itself anew" pgrep -fx 'sleep 9001'
}

full_run_directory() {
    sleep_until ${DAY}12:03:02Z
    exits 1 cat /dev/zero >/run/filler
    sleep_until ${DAY}12:04:10Z
    rm /run/filler
    check "a daemon outlives a run that ends while /run is full" pgrep -fx 'sleep 9002'
    check_starts overlap ${DAY}12:0{3,4}:00Z
}

killed_supervisor() {
    sleep_until ${DAY}12:06:10Z
    kill -KILL "$(awk '$1 == "open" { print $5; exit }' /run/crontimer/ledger/cron-t-orphan)"
    sleep_until ${DAY}12:08:10Z
    check_starts orphan ${DAY}12:0{5,8}:00Z
    check_records orphan '12:05 interrupted, 12:06 overlap, 12:07 overlap, 12:08 success'
}

frozen_disk() {
    sleep_until ${DAY}12:08:50Z
    echo 2 >/proc/sys/vm/drop_caches
    fsfreeze --freeze /
    sleep_until ${DAY}12:11:30Z
    local seconds start=$((EPOCHSECONDS - 150)) late=()
    fsfreeze --unfreeze /
    while read -r seconds; do
        late+=($((seconds - start <= 3)))
        start=$((start + 60))
    done </run/frozen
    check_equal "each job starts within three seconds on a frozen disk" "${late[*]}" '1 1 1'
}

client_that_does_not_read() {
    { exits 124 crontimer run paged; } | {
        sleep 50
        check_contains "a timeout ends a run whose client does not read" "$(records paged)" 'manual timeout'
        cat >/dev/null
    }
    check_equal "the ledger in /var has caught up" "$(grep watermark /var/lib/crontimer/ledger/cron-t-frozen)" \
        "watermark $(date -d ${DAY}12:11:00Z +%s) 0"
}

rename_under_a_waiting_slot() {
    sleep_until ${DAY}12:14:10Z
    sed -i 's/name: renamed/name: other/' /etc/cron.d/t
    sleep_until ${DAY}12:15:00Z
    check_starts renamed ${DAY}12:{13:00,14:30}Z
}

wrong_clock() {
    sleep_until ${DAY}12:16:10Z
    date -s 2035-06-01T12:15:50Z
    sleep 20
    date -s ${DAY}12:16:30Z
    sleep_until ${DAY}12:17:10Z
    check_equal "the last success is never after the window" "$(sed -n '$p' /var/log/window)" ${DAY}12:16:00Z
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/records.sh
    hanging_pam
    run_ends_during_reexecution
    full_run_directory
    killed_supervisor
    frozen_disk
    client_that_does_not_read
    rename_under_a_waiting_slot
    wrong_clock

    sleep_until ${DAY}12:18:10Z
    systemctl stop cron.service
    reboot_to many_runs
}

many_runs() {
    check_count still-mounted 1
    sed -i 's/^##/#/; s/^#@/@/' /etc/cron.d/t
    sleep 45
    crontimer pause cron-t-many
    sleep 5
    pgrep -cfx 'sleep 9000' >/var/log/open-runs
    check "over 16 runs are open" test "$(</var/log/open-runs)" -gt 16
    sync
    cut_power_to after_the_cut
}

after_the_cut() {
    sleep 10
    check_equal "each run that the power cut ended is interrupted" \
        "$(journalctl -q -o cat _UID=0 CRONTIMER_JOB=cron-t-many CRONTIMER_RESULT=interrupted | wc -l)" "$(</var/log/open-runs)"
}
