# The service of a job with settings starts only for a real run, lasts as long as it does, and ends by its true result.
# shellcheck disable=SC2016

DAY=2027-06-01T

# drop_in NAME SECTION LINE...
# Like check_starts, to ten seconds, since many jobs start at once here.
check_starts_near() {
    check_equal "starts of $1" "$(starts "$1" | sed 's/.Z$/0Z/' | xargs)" "${*:2}"
}

drop_in() {
    printf '%s\n' "[$2]" "${@:3}" | put "/etc/systemd/system/cron-t-$1.service.d/$2.conf"
}

hooks() {
    drop_in "$1" Unit "OnSuccess=note@$1-ok.service" "OnFailure=note@$1-failed.service"
}

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    cp /scenario/checkout/tests/vm/common/records.sh /scenario
    printf '[Service]\nType=oneshot\nExecStart=probe %%i\n' | put /etc/systemd/system/note@.service
    printf '[Service]\nType=oneshot\nExecStart=false\n' | put /etc/systemd/system/broken.service
    printf '#!/bin/sh\ncat >>/var/log/mail\n' | put /usr/sbin/sendmail 755
    install -m 666 /dev/null /var/log/mail
    echo 'alice soft nofile 777' | put /etc/security/limits.d/test.conf
    {
        job long '0,1 12 * * *' 'probe long; echo kept >/tmp/f; sleep 90; probe "long-$(cat /tmp/f)"; exit 3'
        job daemon '0,2 12 * * *' 'echo kept >/tmp/f; (sleep 150; probe "daemon-$(cat /tmp/f)") &'
        job limited '0 12 * * *' 'sleep 9000'
        job timeout '0 12 * * *' 'sleep 9000' CRON_TIMEOUT=20s
        job stopped '0,1 12 * * *' 'sleep 9000'
        job hungry '0 12 * * *' 'exec tail /dev/zero'
        job condition '0 12 * * *' 'probe never'
        job needs '0 12 * * *' 'probe never'
        job prepared '0 12 * * *' 'probe never'
        job restart '0 12 * * *' 'probe restart; exit 1'
        job first '3,4 12 * * *' 'probe first'
        job second '0 0 1 1 *' 'probe second'
        job plain '0 0 1 1 *' 'probe plain'
        job waits '0,1 12 * * *' 'probe waits; mkdir /run/waits 2>/dev/null || exit 0; sleep 90' CRON_OVERLAP=wait
        job property '5 12 * * *' 'probe "property-$(cat /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/pids.max)"'
        job boot '@reboot' 'probe boot'
        echo '# name: user'
        echo '0 12 * * * alice echo "$LOGNAME $(ulimit -n) $(umask) $PWD $PATH $(cat /proc/self/loginuid)" >/dev/stdout'
    } | put /etc/cron.d/t

    drop_in long Service PrivateTmp=yes 'ExecStopPost=probe long-post-${EXIT_STATUS}'
    hooks long
    drop_in daemon Service PrivateTmp=yes
    drop_in limited Service RuntimeMaxSec=20
    drop_in timeout Service Restart=on-failure
    hooks stopped
    drop_in hungry Service MemoryMax=8M MemorySwapMax=0
    drop_in condition Unit ConditionPathExists=/missing OnSuccess=note@never.service
    drop_in needs Unit Requires=broken.service After=broken.service
    drop_in prepared Service ExecStartPre=false
    drop_in restart Service Restart=on-failure
    drop_in first Unit 'OnSuccess=cron-t-second.service cron-t-plain.service'
    hooks second
    drop_in waits Service Nice=3
    drop_in boot Service Nice=3
    drop_in user Service UMask=027 'SystemCallFilter=~@network-io @privileged @resources' RestrictAddressFamilies=none
}

first_minutes() {
    sleep_until ${DAY}12:01:20Z
    check_equal "an overlapping run has a twin" "$(systemctl is-active cron-t-long:1.service)" active
    systemctl stop cron-t-stopped.service

    sleep_until ${DAY}12:02:40Z
    check_starts_near long ${DAY}12:0{0,1}:00Z
    check_starts_near long-kept ${DAY}12:0{1,2}:30Z
    check_starts_near long-post-3 ${DAY}12:0{1,2}:30Z
    check_starts_near long-failed ${DAY}12:0{1,2}:30Z
    check_count long-ok 0
    check_records long '12:00 failure, 12:01 failure'

    check_records stopped '12:00 stopped, 12:01 stopped'
    check_count stopped-ok 0
    check_records limited '12:00 timeout'
    check_records timeout '12:00 timeout'
    check_records hungry '12:00 oom-kill'
    check_records condition '12:00 condition'
    check_records needs '12:00 dependency'
    check_records prepared '12:00 dependency'
    check_count never 0
    check_count restart 5
    check_records restart '12:00 failure'
    check_starts_near waits ${DAY}12:0{0:00,1:30}Z
    check_records waits '12:00 success, 12:01 success'
    check_count boot 1

    local seen='alice 777 0027 /home/alice /usr/bin:/bin 1000'
    check_contains "journalctl -u has the output" "$(journalctl -u cron-t-user.service)" "$seen"
    check_contains "and so has the mail" "$(</var/log/mail)" "$seen"
}

chains() {
    sleep_until ${DAY}12:03:10Z
    crontimer pause cron-t-second cron-t-plain
    sleep_until ${DAY}12:04:10Z
    check_records second '12:03 chained success, 12:04 chained paused'
    check_records plain '12:03 chained success, 12:04 chained paused'
    check_count second-ok 1
    check_count second-failed 0
}

by_hand() {
    crontimer run cron-t-second
    check_count second 2
    check_exit "crontimer run tells of a false condition" 75 crontimer run cron-t-condition
    systemctl start cron-t-boot.service
    systemctl start cron-t-stopped.service
    sleep 3
    check_count boot 2
    systemctl restart cron-t-stopped.service
    sleep 3
    check_equal "a restart leaves one shell" "$(pgrep -cfx 'sleep 9000')" 1
    systemctl stop cron-t-stopped.service
    sleep 3
    check_records stopped '12:00 stopped, 12:01 stopped, 12:04 manual stopped'
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/records.sh
    first_minutes
    chains
    by_hand
    systemctl set-property cron-t-property.service TasksMax=33

    sleep_until ${DAY}12:05:20Z
    check_count property-33 1
    check_starts_near daemon-kept ${DAY}12:0{2,4}:30Z
    check_records daemon '12:00 success, 12:02 success'
    check_equal "no twin is left" "$(find /run/systemd/{system,transient} -name 'cron-*')" ''
    check_exit "and no process of ours" 1 pgrep '^crontimer-'
}
