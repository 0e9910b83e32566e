# A job gains, changes and loses settings without losing a slot, and its drop-ins follow it through each rename.
# clock: 2027-06-01T11:58:00Z

readonly UNITS=/etc/systemd/system

setup() {
    # Notes the job's nice level, which stands for any setting.
    put /usr/bin/level 755 <<'END'
#!/bin/sh
probe "$1-$(nice)"
END
    cp /usr/bin/level /usr/bin/other
    printf '%s\n' '# crontimer: Nice=1' '* * * * * root level line' | put /etc/cron.d/line
    printf '%s\n' '# name: job' '* * * * * root level property' | put /etc/cron.d/property
    printf '%s\n' '# name: job' '* * * * * root level long; sleep 45' | put /etc/cron.d/long
    printf '%s\n' '# name: one' '* * * * * root level named' | put /etc/cron.d/named
    printf '[Service]\nNice=5\n' | put $UNITS/cron-named-one.service.d/nice.conf
    printf '[Unit]\nDescription=kept\n' | put $UNITS/cron-named-one.timer.d/text.conf
    echo '* * * * * root level prefixed' | put /etc/cron.d/prefixed
    printf '[Service]\nNice=6\n' | put $UNITS/cron-prefixed-level-.service.d/nice.conf
}

# ran NAME: "minute:level" for each start.
ran() {
    sed -n "s/^$1-\([0-9]*\) [^:]*:\(..\).*/\2:\1/p" /var/log/probe | xargs
}

reloads() {
    journalctl -q -b -o cat _PID=1 | matching -c '^Reloading\.\.*$'
}

main() {
    sleep_until 2027-06-01T11:59:20Z
    sed -i s/Nice=1/Nice=2/ /etc/cron.d/line
    sed -i s/one/two/ /etc/cron.d/named
    sed -i s/level/other/ /etc/cron.d/prefixed
    sleep 5
    systemctl set-property cron-property-job.service MemoryMax=100M
    sleep 5
    check_equal "set-property gives the job a runner of its own" "$(systemctl show -P Unit cron-property-job.timer)" \
        crontimer@cron-property-job.service
    check_equal "the directories have moved" "$(cd $UNITS && echo cron-named-*)" \
        "cron-named-two.service.d cron-named-two.timer.d"
    check_equal "the timer has its drop-in" "$(systemctl show -P Description cron-named-two.timer)" kept

    sleep_until 2027-06-01T12:00:20Z
    sed -i /crontimer:/d /etc/cron.d/line
    sleep 5
    check_equal "none of that took a reload" "$(reloads)" 0

    printf '[Service]\nNice=4\n' | put $UNITS/cron-long-job.service.d/nice.conf
    systemctl daemon-reload

    sleep_until 2027-06-01T12:01:20Z
    rm -r $UNITS/cron-long-job.service.d
    systemctl daemon-reload
    mount --bind -o ro $UNITS $UNITS
    sleep_until 2027-06-01T12:01:59.98Z
    sed -i '1i # crontimer: Nice=3' /etc/cron.d/line
    sed -i s/two/three/ /etc/cron.d/named

    sleep_until 2027-06-01T12:02:50Z
    check_equal "a setting on the line counts from the next slot" "$(ran line)" "59:1 00:2 01:0 02:3"
    check_equal "set-property costs no slot" "$(ran property)" "59:0 00:0 01:0 02:0"
    check_equal "nor does a reload under a running job" "$(ran long)" "59:0 00:0 01:4 02:0"
    check_equal "a prefix's drop-in follows" "$(ran prefixed)" "59:6 00:6 01:6 02:6"
    check_equal "so does the job's own, also from a read-only disk" "$(ran named)" "59:5 00:5 01:5 02:5"

    systemctl stop crontimer.service
    sed -i s/three/four/ /etc/cron.d/named
    reboot_to after_boot 2027-06-01T12:10:30Z
}

after_boot() {
    sleep_until 2027-06-01T12:11:10Z
    check_equal "and across a boot" "$(ran named)" "59:5 00:5 01:5 02:5 11:5"
    check_equal "which has finished the move" "$(echo $UNITS/cron-named-* /run/systemd/system/cron-named-*)" \
        "$UNITS/cron-named-four.service.d $UNITS/cron-named-four.timer.d /run/systemd/system/cron-named-*"

    # Configuration management puts back the old directory, and brings one for the new name.
    printf '[Service]\nNice=5\n' | put $UNITS/cron-named-one.service.d/nice.conf
    printf '[Service]\nNice=7\n' | put $UNITS/cron-named-five.service.d/nice.conf
    sed -i s/four/five/ /etc/cron.d/named
    sleep_until 2027-06-01T12:12:10Z
    check_equal "a file for the new name wins" "$(ran named)" "59:5 00:5 01:5 02:5 11:5 12:7"
    check "and no other is lost" test -e $UNITS/cron-named-one.service.d/nice.conf -a \
        -e $UNITS/cron-named-four.service.d/nice.conf -a -e $UNITS/cron-named-five.timer.d/text.conf
    check_equal "nothing has failed" "$(systemctl list-units --failed --no-legend)" ""
}
