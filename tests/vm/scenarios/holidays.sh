# CRON_EXCEPT skips the listed dates in the job's zone. Its file is read as the job's user, and trouble stops no job.
# clock: 2027-12-24T14:57:30Z
# suites: bookworm

setup() {
    printf '\xef\xbb\xbf25 Dec 2027 Christmas\r\n' | put /etc/holidays
    printf '%s\n' 'Dec 24' 'a secret' | put /root/private 600
    echo 'Dec 24' | put /home/alice/own 600 alice
    mkfifo /etc/fifo
    put /etc/cron.d/days <<'END'
CRON_EXCEPT=/etc/holidays
# name: utc
* 14,15 * * * alice probe utc
CRON_TZ=Asia/Tokyo
# name: tokyo
* 23,0 * * * alice probe tokyo
CRON_TZ=
CRON_EXCEPT=/root/private
# name: private
59 14 * * * alice probe private
# name: partly
59 14 * * * root probe partly
CRON_EXCEPT=/etc/fifo
# name: fifo
59 14 * * * bob probe fifo
CRON_EXCEPT=~/own
# name: own
* 14,15 * * * alice probe own
CRON_EXCEPT=/etc/holidays
# name: confined
# crontimer: MemoryMax=200M
1 15,16 * * * alice probe confined
PERSISTENT=yes
# name: persistent
30 15 * * * alice probe persistent
END
}

main() {
    local status

    status=$(exits 1 crontimer status | xargs -0 | tr -s ' \n' ' ')
    check_contains "root is told what the user cannot read" "$status" "/root/private cannot be read (Permission denied)"
    check_contains "and of a bad line" "$status" "/root/private has no clear date in line 2"
    check_contains "and of a FIFO" "$status" "/etc/fifo is not a regular file"

    status=$(exits 1 runuser -u alice -- crontimer status --json)
    check_contains "the user is told too" "$status" "/root/private cannot be read (Permission denied)"
    check_lacks "and learns nothing of the file" "$status" "secret|line 2|/home/alice/own|~/own"
    check_contains "list leaves out the user's own dates" "$(runuser -u alice -- crontimer list | matching -- -own)" "2027-12-25 14:00"

    mkdir -p /var/lib/prometheus/node-exporter
    systemctl start crontimer-metrics.service
    check_equal "the metrics have just those problems" \
        "$(matching -c '^crontimer_problem{.*kind="except-file".* 1$' /var/lib/prometheus/node-exporter/crontimer.prom)" 3

    sleep_until 2027-12-24T15:00:30Z
    : >/home/alice/own
    sleep_until 2027-12-24T15:01:30Z
    check_count utc 4
    check_starts tokyo 2027-12-24T14:58:00Z 2027-12-24T14:59:00Z
    check_starts own 2027-12-24T15:01:00Z
    check_count private 1
    check_count fifo 1
    check_count partly 0
    check_contains "the skip is on record" "$(crontimer history tokyo)" "skipped"
    check "a skip is no problem" crontimer status tokyo

    check "a start by hand is not skipped" crontimer run tokyo
    check_count tokyo 3

    reboot_to christmas 2027-12-25T16:00:00Z
}

christmas() {
    sleep_until 2027-12-25T16:01:30Z
    check_starts confined 2027-12-24T15:01:00Z
    check_count persistent 1
    check_contains "the slot before the holiday is made up" "$(matching persistent /var/log/probe)" "@2027-12-24T15:30"
}
