# Users take turns at a target of the host, each in order, and a notice that it refuses holds up nobody for good.
# clock: 2027-06-01T11:59:40Z

setup() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    put_notice_server
    echo CRON_NOTIFY=http://127.0.0.1:8000/picky | put /etc/crontimer-notify.conf 600
    local job
    for job in alice:a1:0 alice:a2:0.3 alice:a3:0.6 alice:a4:0.9 bob:b1:1.2 bob:poison:1.5 bob:b2:1.8; do
        IFS=: read -r user name delay <<<"$job"
        printf '# name: %s\n0 12 * * * %s sleep %s; false\n' "$name" "$user" "$delay"
    done | put /etc/cron.d/site
}

main() {
    systemctl stop server.service
    sleep_until 2027-06-01T12:00:10Z
    systemctl start server.service
    sleep_until 2027-06-01T12:05:00Z
    # a3 is the notice that is tried out of turn, and then it is alice's turn again.
    check_equal "the order of arrival" "$(grep -oP '^picky 200 .*"job":"cron-site-\K\w+' /var/log/requests | xargs)" \
        "a1 b1 a2 a3 a4 b2"
    check_equal "the refused one has had four tries" "$(grep -c '^picky 400' /var/log/requests)" 4
    check_equal "the queue is empty" "$(find /{run,var/lib}/crontimer/notices -name '[0-9]*')" ""
}
