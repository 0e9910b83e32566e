# Our services do their work inside their sandboxes, jobs have none, and removed jobs leave only so much behind.

setup() {
    # shellcheck disable=SC2016
    echo '0 12 * * * grep -E "^(NoNewPrivs|Seccomp|CapBnd):" /proc/self/status >/tmp/free' |
        put /var/spool/cron/crontabs/alice 600 alice
    install -d -o bob /var/lib/prometheus/node-exporter
}

is_scheduled() {
    systemctl -q is-active "cron-$1.timer"
}

check_links() {
    local directory
    chmod 700 /home/alice
    for directory in /home/alice /root /tmp; do
        printf '# name: job\n0 3 * * * root true\n' | put "$directory/table"
        ln -s "$directory/table" "/etc/cron.d/${directory##*/}_link"
        wait_for 5 "a link into $directory is followed" is_scheduled "${directory##*/}_link-job"
    done
}

check_read_only_state() {
    mount --bind -o ro /var/lib /var/lib
    printf '# name: job\n@hourly root true\n' | put /etc/cron.d/frozen
    wait_for 5 "an edit counts while /var/lib is read-only" is_scheduled frozen-job
    check "a user can pause then" runuser -u alice -- crontimer pause --all
    umount /var/lib
}

check_turns() {
    flock --shared /run/crontimer/jobs sleep 10 &
    sleep 1
    printf '# name: job\n0 3 * * * alice true\n' | put /etc/cron.d/waiting
    sleep 3
    check_contains "a user's request does not pass a waiting apply" "$(runuser -u alice -- crontimer list)" cron-waiting
    wait
}

check_leftovers() {
    local n left
    for n in {1..1010}; do : >"/run/crontimer/ledger/cron-bob-gone-$n"; done
    touch -d '-1 day' /run/crontimer/ledger/cron-bob-gone-{1..10} /var/lib/crontimer/ledger/cron-alice-gone
    touch -d '-91 days' /run/crontimer/paused/{all,cron-alice-ancient}
    check "a reload of the service works" systemctl reload crontimer.service
    left=(/run/crontimer/ledger/cron-bob-gone-*)
    check_equal "of one user's removed jobs, 1000 are remembered" ${#left[@]} 1000
    check "the oldest go first" test ! -e /run/crontimer/ledger/cron-bob-gone-10
    check "another user's stay" test -e /var/lib/crontimer/ledger/cron-alice-gone
    check "a pause goes 90 days after its job" test ! -e /run/crontimer/paused/cron-alice-ancient
    check "but not that of the host" test -e /run/crontimer/paused/all
}

# Prints the guest's microseconds from the start of the service's process to its end.
time_apply() {
    local began ended
    systemctl start crontimer-apply.service
    sleep 2
    began=$(systemctl show -P ExecMainStartTimestampMonotonic crontimer-apply.service)
    ended=$(systemctl show -P ExecMainExitTimestampMonotonic crontimer-apply.service)
    echo $((ended - began))
}

print_cost_of_sandbox() {
    local own=/run/systemd/system/crontimer-apply.service
    echo "apply as shipped: $(time_apply) us"
    printf '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=crontimer apply\n' >$own
    systemctl daemon-reload && sleep 2
    echo "apply without a sandbox: $(time_apply) us"
    printf 'ProtectSystem=strict\nProtectHome=read-only\nReadWritePaths=/run /var/lib\n' >>$own
    systemctl daemon-reload && sleep 2
    echo "apply with a mount namespace alone: $(time_apply) us"
}

main() {
    sleep_until 2027-06-01T12:00:10Z
    check_equal "a job has no sandbox" "$(</tmp/free)" "$(grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/1/status)"
    check "metrics are written" systemctl start crontimer-metrics.service
    check "with the job" grep -q cron-alice-grep /var/lib/prometheus/node-exporter/crontimer.prom
    check_contains "a user sees their history" "$(runuser -u alice -- crontimer history)" cron-alice-grep
    check "and can install a crontab" runuser -u bob -- crontab - <<<'0 3 * * * true'
    check_links
    check_read_only_state
    check_turns
    check_leftovers
    check_equal "nothing has failed" "$(systemctl list-units --failed --no-legend)" ""
    print_cost_of_sandbox
}
