# Each problem is caused once, and status names exactly that one. Users see their own, and cannot forge any.
# packages: jq

setup() {
    put /etc/cron.d/p <<'EOF'
# name: healthy
0 12 * * * root true
# name: failed
0 12 * * * alice echo why; exit 3
# name: missed
0 12 * * * root true
# name: late
0 12 * * * root true
# name: overlapping
0,5 12 * * * root sleep 1000
# name: stopped
0 12 * * * root true
# name: masked
0 12 * * * root true
# name: paused
0 12 * * * root true
# name: doubled
5 12 * * * root true
# name: damaged
0 12 * * * root true
# name: dropped
0 12 * * * root true
# name: unbooted
@reboot root true
61 * * * * root true
CRON_GRACE=2m
# name: stuck
0 12 * * * root sleep 5000
EOF
    printf '# name: v\n0 12 * * * root true\n' | put /etc/cron.d/gone
    printf '# name: cut\n10 12 * * * root sleep 1000\n# name: night\n0 14 * * * root true\n' | put /etc/cron.d/q
    printf '# name: private\n0 12 * * * alice echo s3cret\n0 25 * * * alice s3cret\n' | put /etc/cron.d/secret 600
    printf '# name: mine\n0 12 * * * echo hello\n' | put /var/spool/cron/crontabs/alice 600 alice
    printf '# name: his\n0 12 * * * false\nnonsense\n' | put /var/spool/cron/crontabs/bob 600 bob

    # On a job's own service these would be on record as meant, so they go on its supervisor.
    local name units=/etc/systemd/system
    for name in missed unbooted late; do
        printf '[Service]\nNice=1\n' | put "$units/cron-p-$name.service.d/x.conf"
    done
    printf '[Unit]\nConditionPathExists=/nonexistent\n' | put $units/crontimer@cron-p-missed.service.d/x.conf
    cp -r $units/crontimer@cron-p-{missed,unbooted}.service.d
    printf '[Service]\nExecStartPre=sleep 80\n' | put $units/crontimer@cron-p-late.service.d/x.conf
    mkdir -p /var/lib/prometheus/node-exporter
    chown bob /var/lib/prometheus/node-exporter
}

alice() {
    setpriv --reuid alice --regid alice --clear-groups "$@"
}

# found problems|notes [RUNNER]
found() {
    exits 1 "${@:2}" crontimer status --json |
        jq -r "[.$1[] | \"\(.kind):\(.job // .file // \"host\")\"] | sort | join(\" \")"
}

# kinds_of JOB: the kinds of its problems, of which there must be some.
kinds_of() {
    exits 1 crontimer status "$1" --json | jq -c '[.problems[].kind]'
}

forge() {
    printf '%s\n' "MESSAGE=forged" CRONTIMER_TRIGGER=timer CRONTIMER_SLOT=2027-06-01T12:00:00Z CRONTIMER_USER=alice "$@" |
        alice logger --journald
}

what_alice_sees() {
    check_equal "alice's problems" "$(found problems alice)" failed:cron-p-failed
    check_equal "alice's jobs" "$(alice crontimer list --json | jq -c 'map([.job, .command])')" \
        '[["cron-alice-mine","echo hello"],["cron-p-failed","echo why; exit 3"],["cron-secret-private",null]]'
    check_equal "alice's history" "$(alice crontimer history --json | jq -c '[.runs[].job] | sort')" \
        '["cron-alice-mine","cron-p-failed","cron-secret-private"]'
    check_contains "alice's output" "$(alice crontimer history --output mine)" hello
    check_exit "the output of a private line" 1 alice crontimer history --output private
    check_exit "bob's history" 2 alice crontimer history cron-bob-his
    check_exit "bob's status" 2 alice crontimer status cron-bob-his
    check_lacks "no private text in the list" "$(alice crontimer list 2>&1)" s3cret
    check_lacks "nor in the host's status" "$(exits 1 alice crontimer status 2>&1)" s3cret
    check_lacks "nor in the job's" "$(alice crontimer status private 2>&1)" s3cret
}

main() {
    wait_for 20 "crontimer is up" systemctl -q is-active crontimer.service
    systemctl mask cron-p-masked.service
    sleep 10
    systemctl stop cron-p-stopped.timer
    crontimer pause paused

    sleep_until 2027-06-01T12:05:01Z
    rm /{run,var/lib}/crontimer/ledger/cron-p-doubled
    date -s 12:04:50
    systemctl restart cron-p-doubled.timer
    sleep_until 2027-06-01T12:06:00Z
    rm /etc/cron.d/gone
    sed -i '/name: dropped/,+1d' /etc/cron.d/p
    echo '@reboot root true too late for this boot' | put /etc/cron.d/later
    echo rubbish | tee /{run,var/lib}/crontimer/ledger/cron-p-damaged

    forge MESSAGE_ID=58be21f6c93d47a0b2e7f4d605a18c07 CRONTIMER_JOB=cron-forged-job CRONTIMER_FILE=/etc/cron.d/forged
    forge MESSAGE_ID=4c0f6f2d8a5b4e1c9d37b1a6e25c7f01 CRONTIMER_JOB=cron-alice-mine \
        CRONTIMER_RUN_ID=cron-alice-mine@2027-06-01T12:00:00Z
    forge MESSAGE_ID=a04d7c6e25b149f38c1a96e3d7b05208 CRONTIMER_RUN_ID=cron-bob-his@2027-06-01T12:00:00Z
    sleep 70
    check_equal "the forgeries arrived" "$(journalctl -q -o cat MESSAGE=forged | wc -l)" 3
    check_contains "forged output" "$(crontimer history --output his)" "no output"

    check_exit "status exits 1" 1 crontimer status
    check "status of a healthy job exits 0" crontimer status healthy
    local expected=(
        damaged:cron-p-damaged doubled:cron-p-doubled failed:cron-bob-his failed:cron-p-failed late:cron-p-late
        masked:cron-p-masked missed:cron-p-missed missed:cron-p-unbooted not-loaded:/etc/cron.d/p
        not-loaded:/etc/cron.d/secret not-loaded:/var/spool/cron/crontabs/bob overlapping:cron-p-overlapping
        stopped:cron-p-stopped stuck:cron-p-stuck vanished:cron-gone-v
    )
    check_equal "problems" "$(found problems)" "${expected[*]}"
    check_equal "notes" "$(found notes)" "paused:cron-p-paused removed:cron-p-dropped"
    check_contains "the catalog" "$(journalctl -x -u cron-p-failed.service)" "has ended: failure"
    what_alice_sees

    systemctl start crontimer-metrics.service
    check "metrics are written" grep -q 'crontimer_problems{kind="failed"} 2' \
        /var/lib/prometheus/node-exporter/crontimer.prom

    rm /etc/cron.d/{p,secret} /var/spool/cron/crontabs/*
    crontimer apply
    sleep 10 # for the passes of apply that the watch has set going
    # No edit is noticed from here on, so the next boot is the first to miss this file.
    systemctl stop crontimer-watch.path
    rm /etc/cron.d/later
    check_contains "a stopped watch" "$(found problems)" stopped:host
    sync
    cut_power_at 2027-06-01T12:11:00Z after_the_cut +3600
}

after_the_cut() {
    wait_for 20 "crontimer is up" systemctl -q is-active crontimer.service
    check_equal "the cut run" "$(kinds_of cut)" '["interrupted"]'
    check_equal "the crontab that went in between" \
        "$(exits 1 crontimer status --json | jq -c '[.problems[] | select(.file == "/etc/cron.d/later").kind]')" '["vanished"]'
    check_equal "each removal is on record once" \
        "$(journalctl -q -o cat CRONTIMER_REASON=file | sort | uniq -c | awk '{ print $1 }' | sort -u)" 1
    check_equal "its history" "$(crontimer history cut --json | jq -c '[.runs[].result]')" '["interrupted"]'

    cp /bin/sleep /tmp/cron
    /tmp/cron 100 &
    echo $! >/run/crond.pid
    sleep 1
    check_equal "a second cron" "$(kinds_of night)" '["doubled"]'
    kill $!

    systemctl stop cron.service
    check_equal "stopped cron" "$(kinds_of night)" '["stopped"]'
    systemctl mask --runtime crontimer.service
    check_equal "masked cron" "$(kinds_of night)" '["masked"]'
}
