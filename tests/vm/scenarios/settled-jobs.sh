# The pass for an edit skips the jobs that are as the last one left them. It must still end where a full pass would.
# clock: 2027-07-31T23:55:00Z

state() {
    (cd /run && grep -ra '' crontimer/jobs systemd/generator/cron-* | sort | sha256sum)
    systemctl list-units --all --no-legend --plain 'cron-*.timer' | awk '{ print $1, $3 }'
}

# after WHAT COMMAND...: lets the service see the change, which has to have an effect.
after() {
    local before seen
    touch /etc/cron.d/other
    sleep 2
    before=$(state)
    check "$1: the last pass counts" test -e /run/systemd/generator/crontimer.last-pass
    "${@:2}"
    touch /etc/cron.d/other
    sleep 3
    seen=$(state)
    check "$1: something changes" test "$seen" != "$before"
    crontimer apply >/dev/null
    check_equal "$1: a full pass has nothing to add" "$(state)" "$seen"
}

other_rules() {
    cp /usr/share/zoneinfo/America/New_York /usr/share/zoneinfo/Europe/Berlin
}

drop_in() {
    printf '[Service]\nNice=5\n' | put /run/systemd/system.control/cron-t-named.service.d/50-Nice.conf
}

damage() {
    truncate -s -9 /run/crontimer/last-pass
    sed -i '/true first/d' /etc/cron.d/t
}

setup() {
    put /etc/cron.d/t <<'EOF'
30 2 * * * root true first
30 2 * * * root true second
# name: named
40 2 * * * root true third
CRON_TZ=Europe/Berlin
30 2 * * * root true abroad
EOF
    echo '0 3 * * * root true other' | put /etc/cron.d/other
}

main() {
    sleep 5
    after "a new schedule" sed -i '2s/^30/31/' /etc/cron.d/t
    after "a line that gets a twin" sed -i '2a 5 5 * * * root true second' /etc/cron.d/t
    after "and loses it" sed -i 3d /etc/cron.d/t
    after "a variable" sed -i '1i A=b' /etc/cron.d/t
    after "another value" sed -i '1s/b/c/' /etc/cron.d/t
    after "a file that becomes private" chmod 600 /etc/cron.d/t
    after "a drop-in" drop_in
    after "its removal" rm -r /run/systemd/system.control/cron-t-named.service.d
    after "new rules of a zone" other_rules
    after "another zone" ln -sf /usr/share/zoneinfo/Australia/Sydney /etc/localtime
    after "a damaged file" damage
    sleep_until 2027-08-01T00:01:00Z
    local seen
    seen=$(state)
    crontimer apply >/dev/null
    check_equal "a new month: a full pass has nothing to add" "$(state)" "$seen"
}
