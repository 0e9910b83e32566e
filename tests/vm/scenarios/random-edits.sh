# After seeded random edits, what `apply` has left without a reload is what a reload gives.
# clock: 2027-06-01T12:00:00Z

setup() {
    : >/etc/cron.d/one
    : >/etc/cron.d/two
    put /var/spool/cron/crontabs/alice 600 alice </dev/null
}

SCHEDULES=('30 2 * * *' '0 9 * * mon' '*/20 3 * * *' '0 8 13 * fri' '5 * * * *' '@daily' '@reboot' '@every 25h' '@9000')
FILES=(/etc/cron.d/one /etc/cron.d/two /var/spool/cron/crontabs/alice)

random_line() {
    LINE="${SCHEDULES[RANDOM % ${#SCHEDULES[@]}]}"$'\t'"$1task$((RANDOM % 4)) $((RANDOM % 2))"
}

random_edit() {
    local file=${FILES[RANDOM % 3]} user='root ' lines at
    [[ $file == /etc/* ]] || user=
    mapfile -t lines <"$file"
    at=$((RANDOM % (${#lines[@]} + 1)))
    random_line "$user"

    case $((RANDOM % 10)) in
    0) lines=("${lines[@]:0:at}" "${lines[@]:at+1}") ;;
    1) lines=("${lines[@]:at}" "${lines[@]:0:at}") ;;
    2) lines[at]=${LINE%$'\t'*}$'\t'${lines[at]+${lines[at]#*$'\t'}} ;;
    3) lines[at]=${lines[at]+${lines[at]%$'\t'*}}$'\t'${LINE#*$'\t'} ;;
    4) lines=("${lines[@]:0:at}" "# name: job$((RANDOM % 3))" "${lines[@]:at}") ;;
    5) lines=("${lines[@]:0:at}" "CRON_TZ=Asia/Tokyo" "${lines[@]:at}") ;;
    6) [[ -z $user ]] || chmod $((RANDOM % 2 ? 644 : 600)) "$file" ;;
    *) lines=("${lines[@]:0:at}" "$LINE" "${lines[@]:at}") ;;
    esac
    printf '%s\n' "${lines[@]}" >"$file"
}

# The files, and what PID 1 makes of them. It lists a timer's lines in no fixed order, and forgets an @reboot service.
state() {
    grep -r '' /run/systemd/generator --include='cron-*' | sort
    systemctl show 'cron-*.timer' -p Id,Description,ActiveState,LoadState,NeedDaemonReload,TimersCalendar,NextElapseUSecRealtime |
        sed 's/ ; next_elapse.*//' | awk -v RS= -F'\n' '{ match($0, /Id=[^\n]*/)
            for (i = 1; i <= NF; i++) print substr($0, RSTART, RLENGTH), $i }' | sort
    systemctl list-units --all --plain --no-legend 'cron-*.service' | sort
}

main() {
    local round edit before pauses=(0 0 0.01 0.03 0.1 0.5) rounds=${ROUNDS:-4}
    RANDOM=${SEED:-7}

    for ((round = 1; round <= rounds; round++)); do
        for ((edit = 0; edit < 15; edit++)); do
            random_edit
            sleep "${pauses[RANDOM % 6]}"
        done
        sleep 2
        before=$(state)
        check_equal "round $round: each timer on disk is running" \
            "$(grep -c '\.timer ActiveState=active' <<<"$before")" "$(grep -c 'timer:\[Timer\]' <<<"$before")"

        systemctl daemon-reload
        sleep 2
        check_equal "round $round: a reload changes nothing" "$(diff <(echo "$before") <(state))" ""
    done

    check "the edits made jobs" test "$(grep -c ActiveState=active <<<"$before")" -ge 8
    check_equal "apply never reloaded" "$(journalctl -q -o cat -t crontimer | matching -c '^Reloading')" 0
    check_equal "nothing started" "$(journalctl -q -o cat MESSAGE_ID=4c0f6f2d8a5b4e1c9d37b1a6e25c7f01)" ""

    # PID 1 never forgets a timer that another unit names.
    echo $'# name: held\n0 1 * * * root task' >/etc/cron.d/held
    sleep 2
    systemd-run -q -p After=cron-held-held.timer sleep 100
    sed -i 's/^0 1/0 2/' /etc/cron.d/held
    sleep 3
    check_contains "a held timer is changed by a reload" "$(systemctl show -P TimersCalendar cron-held-held.timer)" 02:00:00

    systemctl stop cron-held-held.timer
    sed -i 's/^0 2/0 3/' /etc/cron.d/held
    sleep 3
    check_equal "a timer that the admin stopped stays so" "$(systemctl show -P ActiveState cron-held-held.timer)" inactive
}
