# A job that fails each minute for two days gives three notices, and one more when it recovers.
# clock: 2027-06-01T11:59:30Z
# suites: bookworm
# timeout: 3000
# tier: all

setup() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    put_notice_server
    printf '%s\n' 'CRON_NOTIFY=http://127.0.0.1:8000/json' '* * * * * alice . /run/mended' | put /etc/cron.d/site 600
}

main() {
    sleep_until 2027-06-03T12:05:30Z
    touch /run/mended
    sleep_until 2027-06-03T12:10:30Z
    check_contains "each minute's run has failed" "$(crontimer list --json)" '"failures":2886'
}

verify() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    check_equal "the notices" "$(taken json | events)" "failed failed failed recovered"
    check_contains "the last one counts the failures" "$(taken json recovered)" '"count":2886'
}
