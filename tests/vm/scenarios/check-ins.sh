# Check-ins run as the job's user, never hold up or fail the job, and show their URL and key nowhere.
# An idle run and an excepted slot send no success.
# clock: 2027-06-01T11:59:30Z

setup() {
    # Notes each request, and answers as its path says.
    put /usr/local/bin/server 755 <<'SCRIPT'
#!/usr/bin/perl
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1:8000', Listen => 32) or die $!;
my @open;
$| = 1;
while (my $client = $server->accept) {
    sysread $client, my $request, 4096;
    my ($target) = $request =~ /^POST (\S+)/;
    print "$target\n";
    push @open, $client;
    print $client 'HTTP/1.1 ', ($target =~ /errs/ ? 500 : 200), " X\r\nContent-Length: 0\r\n\r\n" if $target !~ /hangs/;
}
SCRIPT
    put /var/spool/cron/crontabs/alice 600 alice <<'CRONTAB'
CRON_PING=http://127.0.0.1:8000/hidden/hangs
# name: hangs
0,1 12 * * * probe hangs
CRON_PING=http://127.0.0.1:8000/hidden/errs
# name: errs
0 12 * * * probe errs
CRON_PING=http://127.0.0.1:hidden/
# name: typo
0 12 * * * sleep 1; probe typo
CRON_PING=http://ck_app_hidden@127.0.0.1:8000/ping/hidden
CRON_TZ=America/New_York
# name: fails
0 8 * * * sleep 20; exit 3
CRON_PING=http://127.0.0.1:8000/hidden/stopped
# name: stopped
0 8 * * * sleep 600
CRON_PING=http://127.0.0.1:8000/hidden/timeout
CRON_TIMEOUT=15s
# name: timeout
0 8 * * * sleep 600
CRON_TIMEOUT=""
CRON_PING=http://127.0.0.1:8000/hidden/guarded
# name: guarded
0,1 8 * * * [ -e /run/mounted ] && probe guarded
CRON_PING=http://127.0.0.1:8000/hidden/holiday
CRON_EXCEPT=/etc/holidays
# name: holiday
0,1 8 * * * probe holiday
CRONTAB
    echo 2027-06-01 | put /etc/holidays
}

# told PATH: the requests to that check, without their run ids.
told() {
    sed -nE "\|^$1|{s|^$1||; s/(rid|run_id)=[^&]+/\1/; p}" /tmp/requests | paste -sd' '
}

main() {
    server >/tmp/requests &
    sleep_until 2027-06-01T12:00:04Z
    check_equal "they run as the user" "$(ps -C crontimer-ping -o ruser=,euser=,rgroup= | sort -u | xargs)" \
        "alice alice alice"
    {
        ps axww
        setpriv --reuid bob --regid bob --clear-groups ps axeww
        systemctl show 'cron-*'
        cat /run/systemd/generator/cron-*.*
    } >/var/log/shown
    systemctl stop cron-alice-stopped.service

    sleep_until 2027-06-01T12:00:50Z
    check_equal "an idle run sends no success" "$(told /hidden/guarded)" "/start?rid"
    check_contains "it is on record" "$(crontimer history guarded)" idle
    check_equal "an excepted slot sends nothing" "$(told /hidden/holiday)" ""
    check_contains "it is on record" "$(crontimer history holiday)" excepted
    touch /run/mounted
    : >/etc/holidays

    sleep_until 2027-06-01T12:01:15Z
    check_starts hangs 2027-06-01T12:0{0,1}:00Z
    check_count errs 1
    check_count typo 1
    check_equal "only jobs that failed by themselves have failed" \
        "$(systemctl --failed --plain --no-legend | cut -d' ' -f1 | xargs)" \
        "cron-alice-fails.service cron-alice-timeout.service"
    check_exit "no check-in is left" 1 pgrep crontimer-ping

    check_equal "hangs" "$(told /hidden/hangs)" "/start?rid ?rid /start?rid ?rid"
    check_equal "errs" "$(told /hidden/errs)" "/start?rid ?rid"
    check_equal "stopped" "$(told /hidden/stopped)" "/start?rid /fail?rid"
    check_equal "timeout" "$(told /hidden/timeout)" "/start?rid /fail?rid"
    check_equal "guarded, once its test is true" "$(told /hidden/guarded)" "/start?rid /start?rid ?rid"
    check_equal "holiday, once the date is no longer excepted" "$(told /hidden/holiday)" "/start?rid ?rid"
    local query='schedule=0+12+*+*+*&gracePeriod=3660&run_id'
    check_equal "fails" "$(told /ping/hidden | sed 's/%2a/*/gI')" \
        "/start?$query /fail?$query&message=failed+with+status+3"
    journalctl --sync
}

verify() {
    local complaints
    complaints=$(journalctl -D /var/log/journal -t crontimer-ping _UID=1000 -o short-iso)
    check "it gives up after five seconds" grep -E ':01:05.* start of cron-alice-hangs@.*Timeout' <<<"$complaints"
    check_contains "an error is logged" "$complaints" "HTTP status 500"
    check_contains "so is a bad URL" "$complaints" "not a valid URL"

    journalctl -D /var/log/journal -o export >>/var/log/shown
    check "the lists hold the check-ins" grep -q 'crontimer-ping 0' /var/log/shown
    check_exit "no process list, unit or journal field has a URL or key" 1 grep -aE 'hidden|:8000' /var/log/shown
}
