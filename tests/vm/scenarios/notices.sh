# Notices reach each kind of target once, as the right user, through outages and a power cut, and show no secret.
# clock: 2027-06-01T11:59:30Z

setup() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    put_notice_server
    put /usr/local/bin/tell 755 <<'SCRIPT'
#!/bin/sh
read -r notice
printf '%s\n' "$(id -u) $GREETING $(cat /proc/self/cgroup) $notice" >>/var/log/told
SCRIPT
    put /var/log/told 666 </dev/null
    put /etc/crontimer-notify.conf 600 <<'FILE'
CRON_NOTIFY=slack+http://127.0.0.1:8000/slack/hidden http://127.0.0.1:8000/slow/hidden
FILE
    put /var/spool/cron/crontabs/alice 600 alice <<'CRONTAB'
GREETING=hello
CRON_NOTIFY=http://127.0.0.1:8000/json/hidden /usr/local/bin/tell
# name: flaky
0-3 12 * * * probe flaky; echo private words; cat /run/mended
CRON_NOTIFY=/usr/local/bin/tell
# name: confined
0 12 * * * exit 2
CRON_NOTIFY=1
# name: plain
0 12 * * * exit $((CRON_NOTIFY + 6))
CRONTAB
    printf '[Service]\nNice=1\n' | put /etc/systemd/system/cron-alice-confined.service.d/admin.conf
    put /var/spool/cron/crontabs/bob 600 bob <<'CRONTAB'
CRON_NOTIFY=http://127.0.0.1:8000/json/hidden /usr/local/bin/tell
# name: expired
0 12 * * * true
CRONTAB
    chage -E 1 bob
    put /etc/cron.d/site 600 <<'CRONTAB'
CRON_NOTIFY=http://127.0.0.1:8000/down/hidden
0 12 * * * root false before
CRON_NOTIFY=http://127.0.0.1:8000/picky/hidden
# name: poison
0 12 * * * root false
# name: later
1 12 * * * root false
CRON_NOTIFY=http://127.0.0.1:8000/json/hidden
# name: ghost
0 12 * * * ghost true
# name: missed
0-2 12 * * * root true
# name: cut
5 12 * * * root sleep 3600
CRON_OVERLAP=skip
# name: holds
0,1 12 * * * root sleep 70
CRON_GRACE=20s
# name: long
0 12 * * * root sleep 40
CRON_NOTIFY=discord+http://127.0.0.1:8000/discord/hidden
CRON_NOTIFY_OUTPUT=yes
# name: loud
0 12 * * * root echo @everyone the disk is full; exit 1
CRONTAB
}

as() {
    setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}" 2>&1
}

queued() {
    find "$1/crontimer/notices" -type f -name '[0-9]*' | wc -l
}

main() {
    check_equal "nothing runs while there is no notice" \
        "$(systemctl show -P ExecMainStartTimestampMonotonic crontimer-notify.service)" 0
    touch /run/slow
    mkdir -p /var/lib/crontimer/notices
    mount --bind -o ro /var/lib/crontimer/notices /var/lib/crontimer/notices

    sleep_until 2027-06-01T12:00:12Z
    systemctl stop cron-site-missed.timer
    check_contains "the host's target is being tried" "$(ps -C crontimer-ping -o args=)" --notice
    {
        as alice ps axeww
        as alice sh -c 'cat /proc/[0-9]*/environ /etc/crontimer-notify.conf || true'
        as alice sh -c 'systemctl show "cron*"; cat /run/systemd/transient/*'
        cat /run/crontimer/notices/*
    } >/var/log/shown
    check_exit "a user cannot reach the courier's input" 1 as alice cat "/proc/$(pgrep -n crontimer-ping)/fd/0"
    check_exit "nor the queue" 2 as alice ls /run/crontimer/notices
    rm /run/slow
    umount /var/lib/crontimer/notices

    sleep_until 2027-06-01T12:01:30Z
    systemctl start cron-site-missed.timer
    sed -i 's/false before/true after/' /etc/cron.d/site
    sleep_until 2027-06-01T12:02:30Z
    touch /run/mended

    sleep_until 2027-06-01T12:05:30Z
    check_starts flaky 2027-06-01T12:0{0..3}:00Z
    check_equal "the queue is on disk once that is back" "$(queued /var/lib) $(queued /run)" "3 3"
    local status
    status=$(exits 1 crontimer status --json)
    check_contains "status tells of a dead server" "$status" "target 1 (a URL): the server answered with HTTP status 503"
    check_contains "and of a refused user" "$status" "target 2 (a program): PAM refused bob"
    status=$(exits 1 as alice crontimer status --json)
    check_contains "a user sees their own" "$status" "the job's service has a drop-in"
    check_lacks "and no other's" "$status" "503|bob"

    check_equal "a user's test goes to their own targets" "$(as alice crontimer notify --test flaky)" \
        $'Sent a test to the job\'s target 1 (a URL).\nSent a test to the job\'s target 2 (a program).'
    check_contains "never to the host's" "$(exits 1 as alice crontimer notify --test plain)" "no target of its own"
    check_contains "root's goes there too" "$(crontimer notify --test cron-alice-plain 2>&1)" \
        "Sent a test to the host's target 1 (Slack)."
    crontimer pause cron-alice-flaky
    check_contains "root's pause holds for a program" "$(exits 1 as alice crontimer notify --test flaky)" "root has paused"

    chmod 644 /etc/crontimer-notify.conf
    check_contains "a file that others can read is refused" "$(exits 1 crontimer status --json)" "has mode 0600"
    chmod 600 /etc/crontimer-notify.conf
    touch /etc/up
    rm /var/spool/cron/crontabs/bob
    sed -i 's|^CRON_NOTIFY=/usr.*|CRON_NOTIFY=http://127.0.0.1:8000/mended/hidden|' /var/spool/cron/crontabs/alice
    journalctl --sync
    sync
    cut_power_to after_the_cut +600
}

after_the_cut() {
    sleep 20
    check_equal "the queue is empty" "$(queued /var/lib) $(queued /run)" "0 0"
    check_exit "and nothing stays" 1 pgrep -f 'crontimer-(notify|ping|errand)'
    check_lacks "no unit of ours has failed" "$(systemctl --failed)" crontimer-

    echo CRON_NOTIFY=/usr/local/bin/tell >/etc/crontimer-notify.conf
    check_contains "the host's program runs where it cannot write" \
        "$(exits 1 crontimer notify --test cron-alice-plain 2>&1)" "(a program): it failed with status 2"
    journalctl --sync
}

verify() {
    # shellcheck source=tests/vm/common/notice-server.sh
    source /scenario/checkout/tests/vm/common/notice-server.sh
    local job
    for job in alice-flaky:"failed recovered test test" bob-expired:failed site-ghost:failed site-cut:failed \
        site-missed:"missed recovered" site-long:"stuck recovered" site-holds:"stuck recovered"; do
        check_equal "events of ${job%:*}" "$(taken json "\"job\":\"cron-${job%:*}\"" | events)" "${job#*:}"
    done
    check_equal "a user's URL is fetched as that user" "$(taken json cron-alice | cut -d' ' -f3 | sort -u)" 1000
    check_lacks "none as root" "$(cut -d' ' -f3 /var/log/requests)" '^0?$'
    check_lacks "the host's as no one's" "$(taken '(slack|slow)' | cut -d' ' -f3)" '^(100[01]|65534)$'
    check_lacks "a URL gets no command or output unasked" "$(taken '(json|slack|slow)')" 'private|"command"|disk is full'
    check_contains "but does if asked" "$(taken discord)" 'everyone the disk is full\n'
    check_equal "Discord's wait is obeyed" "$(grep ^discord /var/log/requests | cut -d' ' -f2 | xargs)" "429 200"
    check_exit "Slack's pace is kept" 1 grep '^slack 429' /var/log/requests

    check_equal "only the program that may run does" "$(events </var/log/told)" "failed recovered test"
    check "with the job's user, variables, slice and output" \
        grep -E '^1000 hello 0::/system.slice/system-cron.slice/system-cron-alice.slice/.*"output":"private words\\n' /var/log/told
    check_contains "a value that does not fit is a variable" "$(taken slow cron-alice-plain)" '"exit_status":7'
    check_equal "a kept notice outlasts a rename and a power cut" "$(taken down | events)" failed
    check_equal "and goes to a corrected target" "$(taken mended | events)" failed
    check_equal "one that is refused holds up no other" "$(taken picky | grep -o '"job":"[^"]*"')" '"job":"cron-site-later"'
    check_equal "the host's targets get each notice once" \
        "$(taken slack | wc -l) $(taken slack | cut -d' ' -f4- | sort -u | wc -l) $(taken slow | wc -l)" "18 18 18"

    check_contains "what a program says is in the journal" "$(journalctl -D /var/log/journal -t crontimer-ping)" \
        "/var/log/told: Read-only file system"
    journalctl -D /var/log/journal -o export >>/var/log/shown
    check "the lists hold a courier" grep -q 'Id=crontimer-send-' /var/log/shown
    check_exit "no process, unit, queue file or record has a URL" 1 grep -aE 'hidden|:8000' /var/log/shown
}
