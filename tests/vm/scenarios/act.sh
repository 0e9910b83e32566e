# run, pause and resume, for root and for plain users.
# shellcheck disable=SC2016

setup() {
    put /etc/cron.d/jobs <<'EOF'
# name: talk
0 3 * * * alice echo "out $LOGNAME $CRONTIMER_RUN_ID $CRONTIMER_WINDOW_START"; printf 'a\033[2Jb' >&2; exit 3
# name: slow
0 3 * * * root probe slow; sleep 100; probe slow-end
# name: daemon
0 3 * * * root sleep 500 & echo left
# name: flood
0 3 * * * root printf '\%600000s' x
# name: boot
@reboot root true
*/5 * * * * root probe tick
CRON_OVERLAP=skip
# name: single
0 3 * * * root sleep 30
EOF
    printf '# name: private\n0 3 * * * alice true s3cret\n' | put /etc/cron.d/private 600
    printf '# name: mine\n0 3 * * * id -un; exit 4\n# name: nap\n0 3 * * * sleep 100\n' |
        put /var/spool/cron/crontabs/alice 600 alice
    printf '# name: his\n0 3 * * * probe his\n' | put /var/spool/cron/crontabs/bob 600 bob
}

# expect STATUS PART COMMAND...
expect() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    check_equal "status of ${*:3}" "$status" "$1"
    check_contains "output of ${*:3}" "$output" "$2"
}

alice() {
    setpriv --reuid alice --regid alice --clear-groups "$@"
}

runs_by_root() {
    expect 3 'out alice cron-jobs-talk@2027-06-01T11:59' crontimer run talk
    expect 3 $'a\033[2Jb' crontimer run jobs:2
    expect 3 'a\x1b[2Jb' script -qec 'crontimer run talk' /dev/null
    expect 3 'cron-jobs-talk@2027-05-30T03:00:00Z 2027-05-29T03:00:00Z' crontimer run talk --slot '2027-05-30 03:00'
    expect 2 'The last one before it is Sun 2027-05-30 03:00:00 UTC' crontimer run talk --slot '2027-05-30 03:01'
    expect 2 'is no past slot' crontimer run talk --slot '2027-06-02 03:00'
    expect 2 'has no slots' crontimer run boot --slot yesterday
    expect 2 'No job fits' crontimer run nonesuch
    expect 0 left timeout 20 crontimer run daemon
    check_equal "a slow reader gets all output" \
        "$(crontimer run flood | perl -e '$n += length $_, sleep 1 while sysread STDIN, $_, 16384; print $n')" 600000

    systemctl start cron-jobs-slow.service
    sleep 2
    expect 130 'was stopped' timeout --preserve-status --foreground -s INT 10 crontimer run slow
    check_count slow 2
    systemctl start cron-jobs-single.service
    sleep 2
    expect 75 'an earlier run was still going' crontimer run single
    sleep 110
    check_count slow-end 1
}

runs_by_alice() {
    expect 4 alice alice crontimer run mine
    expect 130 'was stopped' alice timeout --preserve-status --foreground -s INT 10 crontimer run nap
    expect 2 'No job fits' alice crontimer run cron-bob-his
    expect 2 'No job fits' alice crontimer pause cron-bob-his
    expect 2 'No job fits' alice crontimer run s3cret
    expect 1 'only root can' alice crontimer run private
    expect 1 'only root can' alice crontimer pause talk
    check_count his 0
    expect 0 /crontabs/alice alice crontimer explain mine

    expect 0 'Paused cron-alice-nap' alice crontimer pause --all
    check_equal "alice paused only her crontab" "$(ls -m /var/lib/crontimer/paused)" 'cron-alice-mine, cron-alice-nap'
    expect 0 'Paused cron-alice-mine' crontimer pause mine
    expect 0 'paused already' alice crontimer pause mine
    expect 1 'only root can resume' alice crontimer resume mine
    expect 1 'only root can run' alice crontimer run mine
    expect 0 'Resumed cron-alice-nap' alice crontimer resume nap
}

# raw_request BYTES: prints the server's reply.
raw_request() {
    alice perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new("/run/crontimer/user.socket") or die;
        $SIG{PIPE} = "IGNORE"; syswrite $s, "x" x $ARGV[0]; print <$s>' "$1"
}

limits_of_the_socket() {
    local size
    for size in 0 5 100000; do
        expect 0 'no request of this version' raw_request "$size"
    done

    # Four answers are held up by the lock on pauses, so alice's fifth request is one too many.
    flock /run/crontimer/requests/pause.lock sleep 20 &
    sleep 1
    for _ in 1 2 3 4; do
        alice crontimer resume nap &
    done
    sleep 10
    expect 1 'requests under way already' alice crontimer list
    expect 0 cron-bob-his setpriv --reuid bob crontimer list
    wait
    expect 0 cron-alice-nap alice crontimer list
    check_equal "no instance has failed" "$(systemctl --failed --no-legend list-units 'crontimer-user*')" ''
}

main() {
    local old
    wait_for 20 "crontimer is up" systemctl -q is-active crontimer.service
    runs_by_alice
    runs_by_root
    limits_of_the_socket

    sleep_until 2027-06-01T12:05:10Z
    expect 0 Paused crontimer pause 'probe tick'
    old=$(basename /run/crontimer/jobs/cron-jobs-probe-*)
    sed -i 's/probe tick/probe tock/' /etc/cron.d/jobs
    sleep_until 2027-06-01T12:10:10Z
    expect 0 "$(basename /run/crontimer/jobs/cron-jobs-probe-*)" crontimer history "$old"
    reboot_to after_reboot
}

after_reboot() {
    sleep_until 2027-06-01T12:15:20Z
    expect 0 Resumed crontimer resume 'probe tock'
    sleep_until 2027-06-01T12:21:00Z
    expect 0 'Paused all' crontimer pause --all
    expect 1 'stays paused' alice crontimer resume nap
    expect 1 'only root can run' alice crontimer run nap
    sleep_until 2027-06-01T12:25:20Z
    expect 0 'cron-alice-mine has a pause of its own' crontimer resume --all
    expect 1 'only root can resume' alice crontimer resume mine
    sleep_until 2027-06-01T12:31:00Z
    check_starts tick 2027-06-01T12:00:00Z 2027-06-01T12:05:00Z
    check_starts tock 2027-06-01T12:20:00Z 2027-06-01T12:30:00Z
}
