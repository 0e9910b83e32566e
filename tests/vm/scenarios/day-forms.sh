# Jobs and exported timers keep the last days, the nearest weekdays and the first Monday, over the end of a month.
# zone: Europe/Berlin
# clock: 2027-07-29T03:00:00Z
# tier: all

# July 2027 ends on a Saturday.
declare -A DAYS=(
    [last]='L * *' [before]='L-2 * *' [weekday]='LW * *' [near]='1W * *' [back]='L-1W * *' [friday]='* * 5L'
    [first]='1-7 * +mon' [either]='L * mon'
)
declare -A STARTS=(
    [last]=07-31 [before]=07-29 [weekday]=07-30 [near]=08-02 [back]=07-30 [friday]=07-30 [first]=08-02
    [either]='07-31 08-02'
)

# Through the 28 years in which every month has every shape.
check_with_this_systemd() {
    local lines expected found

    mapfile -t lines < <(crontimer explain "0 12 $1" --zone UTC | sed -n 's/.*OnCalendar=//p')
    expected=$(crontimer next "0 12 $1" --zone UTC --from 2027-01-01 -n 800 | awk '$2 < "2055" { print $2 }')
    found=$(TZ=UTC systemd-analyze calendar --base-time=2027-01-01 --iterations=800 "${lines[@]}" |
        awk '/ UTC$/ && $(NF - 2) < "2055" { print $(NF - 2) }' | sort -u)
    check "systemd finds the days of $1, and no others" test "${found:-none}" = "$expected"
}

setup() {
    local name days

    for name in "${!DAYS[@]}"; do
        echo "0 6 ${DAYS[$name]} alice probe $name" >>/etc/cron.d/days
        echo "0 6 ${DAYS[$name]} alice probe exported-$name" >>/var/tmp/exported
    done
    crontimer export --format system /var/tmp/exported -o /etc/systemd/system

    for days in L L-3 L-27 L-28 L-30 LW L-3W L-26W L-28W 1W 15W 28W 29W 31W 1,L; do
        check_with_this_systemd "$days * *"
    done
    check_with_this_systemd '* * 5L'
}

main() {
    local name day expected

    cd /etc/systemd/system || return
    systemctl start exported-*.timer
    sleep_until 2027-08-03T05:00:00Z
    for name in "${!DAYS[@]}"; do
        expected=()
        for day in ${STARTS[$name]}; do expected+=("2027-${day}T04:00:00Z"); done
        check_starts "$name" "${expected[@]}"
        check_equal "starts of exported-$name" "$(starts "exported-$name" | cut -c1-16 | xargs)" "${expected[*]%:00Z}"
    done
    check "status finds no problem" crontimer status

    check_contains "a rollback names the form that cron would refuse" \
        "$(crontimer migrate --rollback --dry-run 2>&1)" "line 1 has a"
}
