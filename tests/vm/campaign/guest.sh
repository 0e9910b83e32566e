# shellcheck shell=bash
# The campaign's jobs and faults. Each fault notes itself with probe, in the log that the jobs write.

# write_jobs SCHEDULE WORD: both are for the job "edited", which a new word renames. The word "confined" gives it
# a setting too. evidence.py knows the order.
write_jobs() {
    local comment='# no setting'
    [[ $2 != confined ]] || comment='# crontimer: NoNewPrivileges=yes'
    cat >/etc/cron.d/.new <<END
1-56/5 0-22 * * * root probe fixed
$comment
$1 root probe edited; : $2
CRON_OVERLAP=skip
@every 2m root probe slow; sleep 150; probe slow-end
# crontimer: PrivateTmp=yes
*/3 * * * * root probe slow-confined; sleep 200; probe slow-confined-end
PERSISTENT=yes
*/3 * * * * root probe persistent
# name: drop-in
*/5 * * * * root probe persistent-confined
END
    sync /etc/cron.d/.new
}

setup() {
    # Other jobs, and PID 1's two lines for each start, would only cost time.
    rm -rf /etc/crontab /etc/cron.{d,daily,weekly}/*
    printf '[Manager]\nLogLevel=notice\n' | put /etc/systemd/system.conf.d/quiet.conf
    printf '[Service]\nProtectSystem=full\n' | put /etc/systemd/system/cron-jobs-drop-in.service.d/confine.conf
    write_jobs '*/2 * * * *' first
    mv /etc/cron.d/.new /etc/cron.d/jobs
    # The deadline keeps a step of years cheap.
    put /etc/cron.d/more <<END
PERSISTENT=all
CRON_DEADLINE=45m
# name: each
*/10 * * * * root probe each; sleep 3
PERSISTENT=no
CRON_DEADLINE=""
CRON_LOCK=disk:1
# name: locked-a
*/5 * * * * root probe locked-a; sleep 65; probe locked-a-end
# name: locked-b
*/5 * * * * root probe locked-b; sleep 65; probe locked-b-end
# name: locked-confined
# crontimer: NoNewPrivileges=yes
*/5 * * * * root probe locked-confined; sleep 65; probe locked-confined-end
END
}

# Under chroot, after each boot.
harvest() {
    sed 's/^/probe /' /var/log/probe
    # A power cut may have torn the journal's end.
    journalctl --directory=/var/log/journal --output=json _UID=0 SYSLOG_IDENTIFIER=crontimer 2>/dev/null |
        sed 's/^/journal /' || true
    (cd /var/lib/crontimer/ledger && grep -aHE '^(last|skipped) ' -- * | sed 's/^/ledger /') || true
    : >/var/log/probe
    rm -rf /var/log/journal/*/*
    # Every other boot, the lock has room for two.
    sed -i '/^CRON_LOCK=/y/12/21/' /etc/cron.d/more
}

# edge MILLISECONDS: sets $instant so far from the turn of a minute.
edge() {
    local ms=$((((EPOCHSECONDS + 2) / 60 + 1) * 60000 + $1))
    TZ=UTC printf -v instant '%(%FT%T)T.%03dZ' $((ms / 1000)) $((ms % 1000))
}

near() {
    edge "$1"
    sleep_until "$instant"
}

set_clock() {
    probe @step-from
    date -s "$1" >/dev/null
    probe @step-to
}

step() {
    set_clock "$1 seconds"
}

zone() {
    probe "@zone=$1"
    ln -sfn "../usr/share/zoneinfo/$1" /etc/localtime
    sync /etc
}

# edit SCHEDULE WORD COMMAND...: takes effect when the command has ended.
edit() {
    write_jobs "$1" "$2"
    "${@:3}"
    probe @edit
    mv /etc/cron.d/.new /etc/cron.d/jobs
    sync /etc/cron.d
}

# kill_runners N: kills every Nth process of the runner.
kill_runners() {
    local file pid name n=0
    probe @kill
    shopt -s globstar
    for file in /sys/fs/cgroup/system.slice/**/cgroup.procs; do
        while read -r pid; do
            read -r name <"/proc/$pid/comm" || continue
            if [[ $name == crontimer-run ]] && ((++n % $1 == 0)); then kill -KILL "$pid" || true; fi
        done <"$file" || true
    done 2>/dev/null
}

# Kills the supervisors that hold the lock, once a slot of its jobs has come, and leaves the others time to notice.
kill_holders() {
    local file key pid started
    sleep $((305 - EPOCHSECONDS % 300))
    probe @kill
    for file in /run/crontimer/ledger/cron-more-locked-*; do
        while read -r key _ _ _ pid started _; do
            if [[ $key == open ]] && ((started != 0)); then kill -KILL "$pid" || true; fi
        done <"$file"
    done
    sleep 30
}

# pause JOB for|until SECONDS: JOB is a name in the crontab "more", or "all".
pause() {
    local target=cron-more-$1 end=$3
    [[ $1 != all ]] || target=--all
    [[ $2 == for ]] || TZ=UTC printf -v end '%(%FT%T)TZ' $((EPOCHSECONDS + $3))
    probe "@pause=$1=$3"
    crontimer pause "$target" "--$2" "$end"
}

full_disk() {
    # After a step back, journald begins a new file with the next entry, and gives up for good if it has no room.
    logger "The disk fills up."
    journalctl --sync
    fallocate --keep-size --length 1M /var/log/probe
    sync
    fallocate --length 1G /var/filler 2>/dev/null || true
    cat /dev/zero >/var/filler-rest 2>/dev/null || true
    check_exit "the disk is full" 1 eval '{ echo >/var/filler-test; } 2>/dev/null'
    near 5000
    rm -f /var/filler*
    near 1000
}

# The logs stay writable, or there would be nothing to check.
read_only_var() {
    sleep 3
    probe @read-only
    mount --bind /var /var
    # A job with PrivateTmp= that starts now keeps this /var, and must not lose the logs with the unmount.
    mount --make-private /var
    mount --bind /var/log /var/log
    mount -o remount,bind,ro /var
    check "/var is read-only" test -d /var/lib/crontimer -a ! -w /var/lib/crontimer
    near 5000
    umount --lazy /var
    near 1000
}

# The journal is synced beforehand: how much of it a power cut loses is up to journald.
power_cut() {
    near -5000
    journalctl --sync
    edge "$1"
    cut_power_at "$instant" unused
}

shut_down() {
    probe @down
    reboot_to unused
}
