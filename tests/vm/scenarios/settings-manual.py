# The manual's confined backup and its chain of jobs; and what a plain user's settings can and cannot do.
# clock: 2027-06-01T02:29:20Z
from harness.manual import examples_for
from harness.trial import Trial

SCRIPT = r"""
setup() {
    put /usr/bin/server 755 <<'END'
#!/usr/bin/perl
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1:8000', Listen => 8) or die $!;
$| = 1;
while (my $client = $server->accept) {
    sysread $client, my $request, 4096;
    print $request =~ /^POST ([^? ]+)/, "\n";
    print $client "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
}
END
    put /usr/bin/backup 755 <<'END'
#!/bin/sh
tar -cf "$4/home.tar" -C "$3" . && echo "saved with $(cat "$2")"
for path in /home/alice/x /etc/x /run/crontimer/x /var/lib/crontimer/x; do
    if touch $path 2>/dev/null; then echo "changed $path"; fi
done
END
    printf '#!/bin/sh\n{ echo "$@"; cat; } >>/var/mail/sent\n' | put /usr/sbin/sendmail 755
    put /var/mail/sent 666 </dev/null
    echo sesame | put /etc/backup/password 600
    echo dear | put /home/alice/diary 600 alice

    useradd postgres --home-dir /
    printf '[Service]\nExecStart=sleep infinity\nExecStartPre=probe database\n' |
        put /etc/systemd/system/postgresql.service
    printf '#!/bin/sh\nsleep 5; probe dump\n' | put /usr/bin/dump-shop 755
    printf '#!/bin/sh\nprobe upload\n' | put /usr/bin/upload-dump 755

    echo 'alice - priority 10' | put /etc/security/limits.d/alice.conf
    printf '[Service]\nMemoryMax=100M\n' | put /etc/systemd/system/cron-alice-.service.d/cap.conf
    printf '# crontimer: MemoryMax=1Gb\n30 2 * * * root probe unconfined\n' | put /etc/cron.d/typo
    put /home/alice/table <<'END'
# name: keen
# crontimer: Nice=5
# crontimer: MemoryMax=1G
30 2 * * * probe "keen-$(nice)-$(cat /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.max)"
# name: meek
# crontimer: Nice=15
# crontimer: ProtectHome=read-only
30 2 * * * touch x 2>/dev/null || probe "meek-$(nice)-$(sed -n 's/NoNewPrivs:\t//p' /proc/self/status)"
END
}

as_alice() {
    setpriv --reuid=alice --regid=alice --clear-groups "$@"
}

main() {
    server >/tmp/requests &
    check "a user's settings are installed" as_alice crontab /home/alice/table
    check_contains "one that is root's is refused" \
        "$(printf '# crontimer: User=root\n@daily true\n' | exits 1 as_alice crontab - 2>&1)" "only root may set User="

    sleep_until 2027-06-01T02:31:00Z
    check_contains "the backup has read a private file" "$(tar -xOf /var/lib/backup/home.tar ./alice/diary)" dear
    check_contains "its mail is sent" "$(</var/mail/sent)" ops@example.org
    check_contains "it has had its credential" "$(</var/mail/sent)" "saved with sesame"
    check_lacks "it could change nothing" "$(</var/mail/sent)" "^changed"
    check_equal "it has checked in" "$(paste -sd' ' /tmp/requests)" "/your-uuid/start /your-uuid"
    check_contains "its run is on record" "$(crontimer history cron-backup-home --json)" '"success"'
    check_lacks "its units hold nothing private" \
        "$(systemctl show '*cron-backup-home*'; systemctl cat cron-backup-home)" 'your-uuid|sesame|password-file'
    check "it scores 2.0 or better" RATE --threshold=20 >/var/log/rating

    check_count keen-10-104857600 1
    check_count meek-15-1 1
    check_count unconfined 0
    check_contains "status names the typo" "$(exits 1 crontimer status)" "MemoryMax= does not take this value"

    sleep_until 2027-06-01T03:01:00Z
    check_equal "the chain" "$(matching -oE '^(database|dump|upload)' /var/log/probe | xargs)" "database dump upload"
}
"""


def main(trial: Trial) -> None:
    backup, rate, chain = examples_for("backup")
    disk = trial.disk(SCRIPT.replace("RATE", rate.text))
    with disk.mounted() as root:
        (root / "etc/cron.d/backup").write_text(backup.text.replace("https://hc-ping.com", "http://127.0.0.1:8000"))
        (root / "etc/cron.d/backup").chmod(0o600)
        (root / "etc/cron.d/shop").write_text(chain.text)
    trial.boot(disk)
    trial.note(next(line for line in disk.read("/var/log/rating").splitlines() if "Overall" in line))
