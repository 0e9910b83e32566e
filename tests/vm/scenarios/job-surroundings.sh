# What a job finds and leaves: PAM, late users, its output in the journal, bad mailers, daemons, and the variables of
# cronie and systemd-cron.
# packages: libnss-extrausers

write_accounts() {
    useradd --create-home --expiredate 2020-01-01 expired
    useradd --create-home barred
    echo '-:barred:cron' >>/etc/security/access.conf
    useradd --create-home timed
    echo 'cron;*;timed;!Al0000-2400' >>/etc/security/time.conf
    printf 'account required %s\n' pam_access.so pam_time.so >>/etc/pam.d/crontimer
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$PAM_USER" != www-data ] || probe "$PAM_SERVICE-$PAM_TYPE"\n' | put /usr/bin/note-session 755
    echo 'session optional pam_exec.so /usr/bin/note-session' >>/etc/pam.d/crontimer
    echo 'www-data soft nofile 777' | put /etc/security/limits.d/test.conf
    echo FROM_PAM=yes >/etc/environment
    sed -i -E 's/^(passwd|group|shadow):.*/& extrausers/' /etc/nsswitch.conf

    put /etc/cron.d/accounts <<'END'
# name: expired
0 12 * * * expired probe never
# name: barred
0 12 * * * barred probe never
# name: timed
0 12 * * * timed probe never
0 12 * * * www-data probe "limit-$(ulimit -n)-$FROM_PAM"
# name: late
0,2 12 * * * carol probe "late-$(id -u)-$(id -Gn | tr ' ' -)"
LD_PRELOAD=/missing.so
TZ=Asia/Tokyo
ONLY_FOR_JOB=yes
0 12 * * * root cat /proc/$PPID/environ /proc/$PPID/comm >/tmp/runner 2>/dev/null; env >/tmp/job 2>/dev/null
END
}

write_output_jobs() {
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncat >"/tmp/mail-$CASE"\n' | put /usr/bin/mail-keeps 755
    printf '#!/bin/sh\necho no route >&2; exit 75\n' | put /usr/bin/mail-fails 755
    printf '#!/bin/sh\nsleep 1000000\n' | put /usr/bin/mail-hangs 755

    put /var/spool/cron/crontabs/alice 600 alice <<'END'
# name: no-mailer
0 12 * * * echo private words
# name: logging
30 14 * * * seq 400 | logger -t flood
# name: chatty
3 12 * * * seq 30000
SENDMAIL=/usr/bin/mail-fails
# name: failing
0 12 * * * echo for a failing mailer
SENDMAIL=/usr/bin/mail-hangs
# name: hanging
0,1 12 * * * echo for a hanging mailer; probe hanging
# name: writer
0 12 * * * echo started; (sleep 5; head -c 200000 /dev/zero; probe not-blocked) &
SENDMAIL=/usr/bin/mail-keeps
CASE=daemon
# name: daemon
0 12 * * * echo started; setsid sh -c 'sleep 2h; echo still here && probe daemon' &
CASE=large
# name: large
4 12 * * * yes 0123456789abcde | head -c 16M; sleep 20
END
}

write_variable_jobs() {
    put /etc/crontab <<'END'
CRON_INHERIT_VARIABLES=SENDMAIL SHARED
SENDMAIL=/usr/bin/mail-keeps
SHARED=shared
KEPT=kept
END
    put /etc/cron.d/variables <<'END'
0 12 * * * bob probe "inherited-$SHARED-$KEPT"
10~20 12 * * * bob probe tilde
CRON_MAIL_SUCCESS=always
CASE=always
0 12 * * * bob true
CRON_MAIL_SUCCESS=never
CASE=never
0 12 * * * bob echo fine
CASE=failure
0 12 * * * bob exit 3
CRON_MAIL_SUCCESS=nonempty
CRON_MAIL_FORMAT=normal
CASE=metadata
0 12 * * * bob echo text
BATCH=yes
0 12 * * * bob probe "batch-$(ionice)-$(chrt -p $$ | grep -o 'SCHED_.*')"
BATCH=no
DELAY=7
START_HOURS_RANGE=13-20
@daily bob probe nickname
RANDOM_DELAY=50
0 12,13 * * * bob probe random
END
}

setup() {
    install -d -o www-data /var/www
    write_accounts
    write_output_jobs
    write_variable_jobs
    sed -i '1i SENDMAIL=' /var/spool/cron/crontabs/alice
}

# field JOB NAME: that field of each of the job's records.
field() {
    journalctl --output=cat --output-fields="$2" _UID=0 "CRONTIMER_JOB=cron-$1"
}

as() {
    setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"
}

check_accounts() {
    check_count never 0
    check_contains "an expired account is on record" "$(field accounts-expired MESSAGE)" "PAM refused expired"
    check_equal "so is one that pam_access bars" "$(field accounts-barred CRONTIMER_REASON)" account
    check_equal "and one that time.conf bars from cron" "$(field accounts-timed CRONTIMER_REASON)" account
    check_count limit-777-yes 1
    check_count cron-open_session 1
    check_count cron-close_session 1
    check_contains "a user who is not there yet" "$(field accounts-late MESSAGE)" "there is no user carol"
    check_starts late-5000-users-remote 2027-06-01T12:02:00Z

    check_contains "the job has the crontab's variables" "$(</tmp/job)" LD_PRELOAD=/missing.so
    check "its parent is the runner" grep -aq crontimer-run /tmp/runner
    check_exit "which has none of them" 1 grep -aE 'LD_PRELOAD|Tokyo|ONLY_FOR_JOB' /tmp/runner
}

check_output() {
    local unit=cron-alice-no-mailer.service
    check_contains "without a mailer, journalctl -u has the output" "$(journalctl -u $unit)" "private words"
    check_contains "also for its owner" "$(as alice journalctl -q -u $unit)" "private words"
    check_equal "but not for another user" "$(exits 1 as bob journalctl -q --grep="private words")" ""
    check_equal "and the job has succeeded" "$(field alice-no-mailer CRONTIMER_RESULT)" success

    check_equal "a chatty job's end is on record" "$(field alice-chatty CRONTIMER_RESULT)" success
    check_equal "and all of its lines" "$(journalctl -t cron-alice-chatty --output=cat | md5sum)" "$(seq 30000 | md5sum)"

    local failing
    failing=$(journalctl -u cron-alice-failing.service)
    check_contains "a failing mailer leaves the output" "$failing" "for a failing mailer"
    check_contains "and is reported" "$failing" "failed with status 75"
    check_equal "and is not the job's failure" "$(field alice-failing CRONTIMER_RESULT)" success

    check_count hanging 2
    check_equal "a hanging mailer holds up no run" "$(field alice-hanging CRONTIMER_RESULT)" $'success\nsuccess'
    check_contains "and leaves the output" "$(journalctl -t cron-alice-hanging)" "for a hanging mailer"
    check_count not-blocked 1

    check_equal "a job that starts a daemon ends" "$(exits 3 systemctl is-active cron-alice-daemon.service)" inactive
    check_contains "and is mailed at once" "$(</tmp/mail-daemon)" $'\n\nstarted'
    check_equal "a large mail is whole" "$(grep -c '^0123456789abcde$' /tmp/mail-large)" $((1 << 20))
}

check_variables() {
    check_count inherited-shared- 1
    check_contains "CRON_MAIL_SUCCESS=always" "$(</tmp/mail-always)" succeeded
    check "CRON_MAIL_SUCCESS=never" test ! -e /tmp/mail-never
    check_contains "but for a failure" "$(</tmp/mail-failure)" "failed with status 3"
    check_contains "CRON_MAIL_FORMAT=normal" "$(</tmp/mail-metadata)" "succeeded after"
    check_count batch-idle-SCHED_IDLE 1
    check_starts nickname 2027-06-01T13:07:00Z

    local random
    mapfile -t random < <(starts random)
    check "10~20 is one of those minutes" grep -qxE '2027-06-01T12:(1[0-9]|20):00Z' <<<"$(starts tilde)"
    check_count tilde 1
    check_equal "RANDOM_DELAY is the same each time" "${random[*]}" "${random[0]} ${random[0]/T12/T13}"
    check "and within its bound" grep -qE 'T12:(0[1-9]|[1-4][0-9]|50):' <<<"${random[0]}"
}

main() {
    sleep_until 2027-06-01T12:01:30Z
    echo carol:x:5000:100::/tmp:/bin/sh >/var/lib/extrausers/passwd
    echo remote:x:5001:carol >/var/lib/extrausers/group
    echo 'carol:*:20000::::::' >/var/lib/extrausers/shadow

    sleep_until 2027-06-01T12:04:15Z
    local pid memory=0
    while read -r pid; do
        [[ $(<"/proc/$pid/comm") != crontimer-run ]] ||
            memory=$((memory + $(awk '/^Pss:/ { print $2 }' "/proc/$pid/smaps_rollup")))
    done </sys/fs/cgroup/system.slice/system-cron.slice/system-cron-alice.slice/cron-alice-large.service/cgroup.procs
    check "after 16 MB of output, the runner's processes hold $memory kB" test $((memory > 0 && memory < 10000)) = 1

    sleep_until 2027-06-01T12:10:00Z
    check_accounts
    check_output

    sleep_until 2027-06-01T14:10:00Z
    check_variables
    check_count daemon 1
    check_contains "the daemon's output is in the journal" "$(journalctl -u 'cron-alice-daemon*')" "still here"
    check_equal "hanging mailers are given up" "$(journalctl --output=cat --grep='hangs, and' | wc -l)" 3
    check_exit "and nothing is left of them, or of any run" 1 pgrep 'sleep|crontimer-run'

    # A low limit, since tens of thousands of entries would cost the host a minute.
    printf '[Journal]\nRateLimitBurst=20\n' | put /etc/systemd/journald.conf.d/low.conf
    systemctl restart systemd-journald.service
    sleep_until 2027-06-01T14:31:00Z
    check_equal "a job that floods the journal has its end on record" "$(field alice-logging CRONTIMER_RESULT)" success
    check_equal "and loses no entry" "$(journalctl -t flood --output=cat | wc -l)" 400
}
