# Plain users reach their own crontab through the socket, and nobody else's.
# timeout: 900

SPOOL=/var/spool/cron/crontabs

setup() {
    groupadd --force --system crontab
    install -d -m 1730 -g crontab $SPOOL
    # What cron's dpkg-statoverride would leave.
    chgrp crontab /usr/bin/crontab
    chmod 2755 /usr/bin/crontab
    useradd --uid 1002 carol
    echo carol | put /etc/cron.deny
    echo 'root-secret' | put /root/secret 600
    printf '# bob-secret\n0 0 1 1 * probe bobs\n' | put $SPOOL/bob 600 bob:crontab

    put /usr/local/bin/editor 755 <<'SCRIPT'
#!/bin/sh
grep -hE '^(Uid|Gid)' /proc/$$/status /proc/$PPID/status | cut -f2- | tr '\t' '\n' | sort -u >/tmp/editor-ids
echo '* * * * * root=1; probe edited' >>"$1"
SCRIPT
    put /usr/local/bin/race 755 <<'SCRIPT'
#!/usr/bin/perl
chdir shift;
until (-e "/tmp/stop") {
    symlink $i++ % 2 ? "bob" : "/root/secret", ".link";
    rename ".link", "alice";
    select undef, undef, undef, 0.02;
    unlink "alice";
    select undef, undef, undef, 0.01;
}
SCRIPT
    # Holds so many connections open without a word. Prints how many were refused at once, and when the last was closed.
    put /usr/local/bin/stall 755 <<'SCRIPT'
#!/usr/bin/perl
my (@connections, $refused);
for (1 .. $ARGV[0]) {
    socket(my $connection, 1, 1, 0);
    connect($connection, pack('S Z108', 1, '/run/crontimer/crontab.socket')) or die $!;
    push @connections, $connection;
}
my $start = time;
$refused += sysread($_, my $answer, 8) > 0 for @connections;
print $refused, ' ', time - $start, "\n";
SCRIPT
}

as() {
    setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"
}

# refused DESCRIPTION MESSAGE USER COMMAND...
refused() {
    local output status=0
    output=$(as "${@:3}" 2>&1) || status=$?
    check_contains "$1" "$status $output" "$2"
    check_equal "$1: status" "$status" 1
}

own_crontab() {
    # A line that is added in the first two seconds of a minute would run in that minute too.
    sleep 3
    refused "none yet" "no crontab for alice" alice crontab -l
    echo 'LOGNAME=root' | as alice env USER=bob LOGNAME=bob crontab
    check_equal "the file is as cron wants it" "$(stat -c '%U:%G %a %h' $SPOOL/alice)" "alice:crontab 600 1"
    EDITOR=editor as alice crontab -e
    check_equal "neither crontab nor the editor has the file's group" "$(</tmp/editor-ids)" 1000
    check_equal "list" "$(as alice crontab -u alice -l)" $'LOGNAME=root\n* * * * * root=1; probe edited'
    sleep_until 2027-06-01T12:00:30Z
    check_equal "the job runs, as alice" "$(cut -d' ' -f1,4 /var/log/probe)" "edited 1000"
    as alice crontab -r
}

others_crontabs() {
    refused "-u" "must be privileged to use -u" alice crontab -u bob -l
    refused "--root gives nothing" "Permission denied" alice crontab --root / -l
    refused "nor for writing" "Permission denied" alice crontab --root / /dev/null
    refused "a file is read as the caller" "Permission denied" alice crontab $SPOOL/bob
    refused "a draft that turns into a link" "cannot read" alice env EDITOR="ln -sf $SPOOL/bob" crontab -e
    refused "cron.deny" "You (carol) are not allowed to use this program (crontab)" carol crontab /dev/null
    local job
    job=$(systemctl list-units --plain --no-legend 'cron-bob-*.timer')
    check_contains "bob's job is scheduled" "$job" .timer
    check_exit "alice cannot start it" 4 as alice systemctl --no-ask-password start "${job%%.timer*}.service"
}

# works_or_refuses ARGUMENT: in a race, alice's crontab may do either.
works_or_refuses() {
    as alice crontab "$1" 2>&1 || (($? == 1))
}

links_and_races() {
    ln -s /root/secret $SPOOL/alice
    refused "a symbolic link" "is a link" alice crontab -l
    ln -f /root/secret $SPOOL/alice
    refused "a hard link" "is a link" alice crontab -l
    rm $SPOOL/alice

    # As a member of the crontab group could, with links that come and go during the calls.
    setpriv --reuid alice --regid crontab --clear-groups race $SPOOL &
    local racer=$! output='' round
    for round in {1..30}; do
        output+=$(works_or_refuses /dev/null; works_or_refuses -l)
        if ((round >= 3)) && [[ $output == *"is a link"* ]]; then break; fi
    done
    touch /tmp/stop
    wait $racer
    check_contains "the calls meet a link" "$output" "is a link"
    check_lacks "nothing leaks in a race" "$output" secret
    check_equal "nothing is written through a link" "$(cat /root/secret $SPOOL/bob)" \
        $'root-secret\n# bob-secret\n0 0 1 1 * probe bobs'
    check_equal "or changes hands" "$(stat -c %U /root/secret $SPOOL/bob)" $'root\nbob'
}

limits() {
    as alice stall 10 >/tmp/stalled &
    local staller=$! refusals seconds
    sleep 3
    check_contains "bob is served while alice stalls" "$(as bob crontab -l)" bob-secret
    check "bob did not wait for her" kill -0 $staller
    refused "alice waits her turn" "no crontab for alice" alice crontab -l
    wait $staller
    read -r refusals seconds </tmp/stalled
    check_equal "connections past eight are refused" "$refusals" 2
    check "silent ones end after ten seconds ($seconds)" test "$seconds" -le 13

    perl -e 'print pack "q", 1e10' >/run/crontimer/crontab/1000
    refused "the rate of edits" "after 1000 in a row, one a second" alice crontab /dev/null
    check "bob's is his own" as bob crontab -r
}

# Forty connections are fewer than either socket takes in all.
shares_of_the_sockets() {
    local name
    for name in crontab user; do
        # shellcheck disable=SC2016
        as alice perl -MIO::Socket::UNIX -e 'push @held, IO::Socket::UNIX->new($ARGV[0]) for 1 .. 40; sleep 20' \
            /run/crontimer/$name.socket
        check "one user cannot take all of the $name socket" \
            test "$(systemctl show --value --property=NRefused crontimer-$name.socket)" -gt 0
    done
}

main() {
    own_crontab
    others_crontabs
    if (($(systemctl --version | awk '{ print $2; exit }') >= 256)); then shares_of_the_sockets; fi
    systemctl stop crontimer.service
    links_and_races
    limits
    check_count bobs 0
    check_equal "no file is left" "$(ls -A $SPOOL)" ""
    check_equal "no unit has failed" "$(systemctl --failed --no-legend)" ""

    systemctl stop crontimer-crontab.socket
    refused "without the socket" "crontimer-crontab.socket is not active" alice crontab -l
    check "root needs none" crontab -u bob /dev/null
    journalctl --sync
}

verify() {
    local log
    log=$(journalctl -D /var/log/journal -t crontab -o cat)
    check_contains "edits are logged" "$log" "(alice) REPLACE (alice)"
    check_contains "root's too" "$log" "(root) REPLACE (bob)"
    check_contains "and refusals" "$log" "(carol) AUTH (crontab command not allowed)"
}
