# A job that loses or changes its settings at the moment of a slot, or while a run waits, runs that slot once.
# shellcheck disable=SC2016

DAY=2027-06-01T

setup() {
    cp /scenario/checkout/tests/vm/common/records.sh /scenario
    printf '# name: %s\n# crontimer: Nice=%s\n%s\n' \
        edge 1 '0,1 12 * * * root probe "edge-$(nice)"' \
        paused 2 '0,1 12 * * * root probe paused' \
        changed 3 '0,1 12 * * * root probe "changed-$(nice)"' | put /etc/cron.d/t
    printf '%s\n' CRON_OVERLAP=wait '# name: waits' '# crontimer: Nice=4' \
        '0,1 12 * * * root probe waits; mkdir /run/waits || exit 0; sleep 90' >>/etc/cron.d/t
}

main() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/records.sh
    crontimer pause cron-t-paused
    sleep_until ${DAY}11:59:59.98Z
    sed -i -e '/Nice=[12]/d' -e s/Nice=3/Nice=5/ /etc/cron.d/t
    sleep_until ${DAY}12:01:10Z
    sed -i /Nice=4/d /etc/cron.d/t

    sleep_until ${DAY}12:01:50Z
    check_records edge '12:00 success, 12:01 success'
    check_count edge-0 2
    check_records paused '12:00 paused, 12:01 paused'
    check_count paused 0
    check_count changed-5 2
    check_records waits '12:00 success, 12:01 success'
    check_count waits 2
    check_equal "no unit has failed" "$(systemctl list-units --failed --no-legend)" ""
    check_equal "no twin is left" "$(find /run/systemd/{system,transient} -name 'cron-*')" ''

    systemctl start cron-t-edge.service
    sleep 2
    check_count edge-0 3
}
