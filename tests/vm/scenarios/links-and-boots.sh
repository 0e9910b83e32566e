# What a link resolves to is what runs. A boot's work is done once: with links, after a failed pass, in a container that
# is started again, under a stale clock, and with crontabs and a machine id that changed while the machine was off.
# clock: 2027-06-01T11:58:00Z

setup() {
    echo '* * * * * root probe blue' | put /srv/app/blue/cron
    echo '* * * * * root probe green' | put /srv/app/green/cron
    ln -s blue /srv/app/current
    ln -s /srv/app/current/cron /etc/cron.d/app
    echo '* * * * * root probe mounted' | put /srv/stock/cron
    mkdir /srv/volume
    ln -s /srv/volume/cron /etc/cron.d/volume
    ln -s ../../srv/relative /etc/cron.d/relative

    printf '%s\n' '@reboot root probe boot' PERSISTENT=yes '45 12 * * * root probe caught-up' | put /etc/cron.d/boot
    printf '%s\n' '# name: before' '0 3 * * * root true' | put /etc/cron.d/named
    for i in {1..8}; do echo "0~20 13 * * * root probe drawn$i"; done | put /etc/cron.d/drawn
    echo '7 2 weekly probe weekly' | put /etc/anacrontab
    echo 20270531 | put /var/spool/anacron/weekly 600

    put /etc/systemd/system/spoiler.service <<'END'
[Unit]
Before=crontimer.service
ConditionPathExists=/spoil
[Service]
Type=oneshot
ExecStart=mount --mkdir -t tmpfs -o ro tmpfs /run/crontimer/jobs
[Install]
WantedBy=multi-user.target
END
    systemctl enable spoiler.service
}

minutes() {
    starts "$1" | cut -c12-16 | xargs
}

restart_container() {
    systemctl stop crontimer.service 'cron-*.timer'
    rm -r /run/crontimer/{jobs,ledger} /run/cron{,d}.reboot
    systemd-tmpfiles --create --boot --prefix=/run/crontimer
    systemctl start crontimer.service
}

main() {
    check "a link and an @reboot job do not stall the boot" test "$(cut -d. -f1 /proc/uptime)" -lt 20
    # From the next half minute, so that a boot that was slow spoils no other check.
    local base=$((EPOCHSECONDS / 60 * 60 + 60)) at=() i
    for i in {0..3}; do at+=("$(date -u -d "@$((base + 60 * i))" +%H:%M)"); done

    sleep_until "2027-06-01T${at[0]}:30Z"
    ln -sfn green /srv/app/current
    mount --bind /srv/stock /srv/volume
    echo '* * * * * root probe relative' >/srv/relative
    sleep_until "2027-06-01T${at[1]}:59.98Z"
    ln -sfn blue /srv/app/current
    sleep 30
    umount /srv/volume
    rm /srv/relative
    sleep_until "2027-06-01T${at[3]}:10Z"
    check_equal "a swapped link counts for the next minute" "$(minutes blue), $(minutes green)" \
        "${at[0]} ${at[*]:2}, ${at[1]}"
    check_equal "so do a mount and a new target" "$(minutes mounted), $(minutes relative)" "${at[*]:1:2}, ${at[*]:1:2}"
    rm /etc/cron.d/{app,volume,relative}
    sleep 1

    check_count boot 1
    restart_container
    sleep 5
    check_count boot 2

    crontimer pause cron-named-before
    systemctl stop crontimer-watch.path
    sed -i s/before/after/ /etc/cron.d/named
    touch /spoil
    reboot_to after_failed_pass 2027-06-01T12:58:00Z
}

after_failed_pass() {
    rm /spoil
    sleep 5
    umount /run/crontimer/jobs
    sleep 40
    check_count boot 3
    check_count caught-up 1
    check_equal "a pause follows an edit that no pass saw" "$(ls /var/lib/crontimer/paused)" cron-named-after

    sleep_until 2027-06-01T13:10:20Z
    systemctl stop crontimer-watch.path
    echo 0123456789abcdef0123456789abcdef >/etc/machine-id
    reboot_to with_new_machine_id
}

with_new_machine_id() {
    local i counts=()
    sleep_until 2027-06-01T13:22:00Z
    for i in {1..8}; do counts+=("$(starts "drawn$i" | wc -l)"); done
    check_equal "a new machine id loses and doubles no slot" "${counts[*]}" "1 1 1 1 1 1 1 1"
    reboot_to with_stale_clock 2027-05-01T14:00:00Z
}

with_stale_clock() {
    sleep 40
    date -s 2027-06-01T14:00:00Z
    sleep 300
    check_count weekly 0

    # A stamp that stays in the future is from a clock that was wrong then.
    echo 20350101 >/var/spool/anacron/weekly
    sleep 800
    check_count weekly 1
}
