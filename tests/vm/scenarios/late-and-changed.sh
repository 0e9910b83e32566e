# A /var/spool that comes late, a new zone, new tzdata and an edit of a timer that PID 1 holds on to are picked up.

setup() {
    echo '* * * * * probe late' | put /srv/spool/cron/crontabs/alice 600 alice
    put /etc/systemd/system/slow-disk.service <<'EOF'
[Unit]
DefaultDependencies=no
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=sleep 20
EOF
    echo '/srv/spool /var/spool none bind,nofail,x-systemd.requires=slow-disk.service 0 0' >>/etc/fstab

    put /etc/cron.d/zones <<'EOF'
# name: past-there
0 17 * * * root probe past-there
# name: ahead-there
50 17 * * * root probe ahead-there
# name: hourly
55 * * * * root probe hourly
CRON_TZ=Africa/Abidjan
# name: ruled
57 * * * * root probe ruled
EOF

    printf 'CRON_TZ=UTC\n# name: held\n0 3 * * * root probe held\n' | put /etc/cron.d/pinned
    printf '[Unit]\nWants=cron-pinned-held.timer\n' | put /etc/systemd/system/multi-user.target.d/pin.conf
}

main() {
    sleep_until 2027-06-01T12:01:10Z
    check_starts late 2027-06-01T12:00:00Z 2027-06-01T12:01:00Z
    rm /var/spool/cron/crontabs/alice

    # 12:01 UTC is 17:46 there.
    ln -sfn /usr/share/zoneinfo/Asia/Kathmandu /etc/localtime
    sleep 5
    # As a package update does it: the zone moves by the same 45 minutes.
    cp /usr/share/zoneinfo/Asia/Kathmandu /usr/share/zoneinfo/Africa/new
    mv /usr/share/zoneinfo/Africa/{new,Abidjan}
    touch /usr/share/zoneinfo/tzdata.zi

    sleep 5
    sed -i 's/^0 3/30 12/' /etc/cron.d/pinned

    sleep_until 2027-06-01T13:05:00Z
    check_starts held 2027-06-01T12:30:00Z
    check_equal "that took one reload" "$(journalctl -q -o cat --since '2027-06-01 12:01:18 UTC' | grep -c 'since it holds on to a unit')" 1
    check_count late 2
    check_count past-there 0
    check_starts ahead-there 2027-06-01T12:05:00Z
    check_starts hourly 2027-06-01T12:10:00Z
    check_starts ruled 2027-06-01T12:12:00Z
}
