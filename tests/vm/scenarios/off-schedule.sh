# What admins do between slots starts nothing off schedule, and loses no slot without a record.
# clock: 2027-06-01T09:59:00Z

DAY=2027-06-01T

setup() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    {
        job five '*/5 * * * *' 'probe five'
        job edge '0,5,10 10 * * *' 'probe edge; sleep 20'
        job timer '*/5 * * * *' 'probe timer'
        job fixed '7 10 * * *' 'probe fixed'
        job damaged '*/10 * * * *' 'probe damaged'
        job long '20 10 * * *' 'sleep 900; probe long'
        job every '@every 10m' 'probe every'
        job odd '@every 77s' 'probe odd'
        job rests '@300' 'probe rests; sleep 30'
        job paused '*/10 * * * *' 'probe paused' PERSISTENT=yes
        job persistent '5 10 * * *' 'probe persistent' PERSISTENT=yes
        job all '4,6 10 * * *' 'probe all' PERSISTENT=all
        job held '5 10 * * *' 'probe held' PERSISTENT=yes
    } | put /etc/cron.d/t

    local name
    for name in gone recent; do
        printf 'crontimer-ledger 1\nend\n' | put /var/lib/crontimer/ledger/cron-t-$name 600
        put /var/lib/crontimer/paused/cron-t-$name 600 </dev/null
    done
    touch -d 2027-02-01 /var/lib/crontimer/ledger/cron-t-gone
    touch -d 2027-05-01 /var/lib/crontimer/ledger/cron-t-recent
}

at() {
    sleep_until "$DAY$1Z"
    "${@:2}"
}

main() {
    at 10:02:00 systemctl start cron-t-{five,every,odd}.service
    at 10:03:00 systemctl daemon-reload
    at 10:03:30 systemctl stop cron-t-{timer,fixed,persistent,all,held}.timer
    at 10:04:58 systemctl start cron-t-edge.service
    at 10:06:00 systemctl daemon-reload
    at 10:07:30 crontimer run cron-t-fixed
    at 10:08:00 systemctl start cron-t-{timer,fixed,persistent,all}.timer
    at 10:09:59.8 systemctl start cron-t-edge.service

    at 10:11:00 tee /{run,var/lib}/crontimer/ledger/cron-t-damaged <<<rubbish
    at 10:12:00 systemctl restart cron-t-damaged.timer
    at 10:13:00 systemctl start cron-t-rests.service
    at 10:14:00 systemctl restart cron
    at 10:16:00 crontimer pause cron-t-paused
    at 10:21:00 crontimer resume cron-t-paused

    at 10:24:00 systemctl stop cron
    at 10:26:00 systemctl start cron
    at 10:29:00 systemctl mask --runtime cron
    at 10:31:00 systemctl unmask --runtime cron
    at 10:41:00 journalctl --sync
}

verify() {
    # shellcheck source=tests/vm/common/records.sh
    . /scenario/checkout/tests/vm/common/records.sh
    check_starts five ${DAY}10:{00,02,05,10,15,20,35,40}:00Z
    check_records five "$(printf '10:%s, ' '00 success' '02 manual success' {05,10,15,20}' success' {25,30}' stopped' \
        '35 success')10:40 success"
    check_records edge '10:00 success, 10:04 manual success, 10:05 success, 10:09 manual success, 10:10 success'
    check_equal "a slot just after a manual start is on time" "$(starts edge | grep -c :00Z)" 3
    check_starts timer ${DAY}10:{00,10,15,20,35,40}:00Z
    check_contains "a slot of a stopped timer is on record" "$(records timer)" '10:05 missed'
    check_starts fixed ${DAY}10:07:30Z
    check_records fixed '10:07 missed, 10:07 manual success'
    check_records persistent '10:05 catch-up success'
    check_starts persistent ${DAY}10:08:00Z
    check_records all '10:04 catch-up success, 10:06 catch-up success'
    check_starts held ${DAY}10:14:00Z
    check_starts long ${DAY}10:35:00Z
    check_starts paused ${DAY}10:{00,10,40}:00Z
    check_contains "a paused slot is on record" "$(records paused)" '10:20 paused'

    check_starts damaged ${DAY}10:{00,10,20,40}:00Z
    check_equal "the damage is reported once" \
        "$(journalctl --directory=/var/log/journal --quiet --grep='ledger of cron-t-damaged is damaged' | wc -l)" 1
    check_equal "only a long-gone job is forgotten" "$(cd /var/lib/crontimer && echo ./*/cron-t-{gone,recent})" \
        './*/cron-t-gone ./ledger/cron-t-recent ./paused/cron-t-recent'

    check_starts every ${DAY}10:{00,02,10,20,40}:00Z
    check_odd_period
    # Each start is 300 s after an end. The manual one at 10:13 moves the rest; cron is stopped at 10:24:00.
    check_equal "@300 counts from the last end" "$(starts rests | cut -c15-18 | sed -n 1,4p | xargs)" '04:0 09:3 13:0 18:3'
    check_equal "@300 goes on after cron is back" "$(starts rests | tail -1 | cut -c15)" 3
}

# Every multiple of 77 s, but for those while cron was stopped or masked, and one manual run.
check_odd_period() {
    local ten t expected=("${DAY}10:02:00Z")
    ten=$(date -d ${DAY}10:00:00Z +%s)
    for ((t = ((ten - 55) / 77 + 1) * 77; t < ten + 41 * 60; t += 77)); do
        case $(((t - ten) / 60)) in
        24 | 25 | 29 | 30) ;;
        *) expected+=("$(date -u -d @$t +%FT%TZ)") ;;
        esac
    done
    mapfile -t expected < <(printf '%s\n' "${expected[@]}" | sort)
    check_starts odd "${expected[@]}"
}
