# A job under BATCH=yes leaves the CPU to a service, also where the kernel shares it among sessions first.

setup() {
    {
        echo BATCH=yes
        printf '%s\n' '# name: plain' '0 0 1 1 * alice exec sha1sum /dev/zero'
        for name in one two; do
            printf '%s\n' "# name: $name" '# crontimer: ProtectSystem=strict' '0 0 1 1 * alice exec sha256sum /dev/zero'
        done
    } | put /etc/cron.d/t
}

# The CPU time of all processes whose names match, in ticks.
ticks() {
    pgrep -x "$1" | sed 's|.*|/proc/&/stat|' | xargs cat | awk '{ sum += $14 + $15 } END { print sum }'
}

main() {
    local jobs
    echo 1 >/proc/sys/kernel/sched_autogroup_enabled
    systemd-run --quiet md5sum /dev/zero
    systemctl start cron-t-{plain,one,two}.service
    sleep 2
    pkill -STOP 'sum$'
    check_equal "all three run" "$(pgrep -cx 'sha[0-9]+sum')" 3
    jobs=$(ticks 'sha[0-9]+sum')
    check "with a tenth of the service's time at most" test $((10 * jobs)) -le "$(ticks md5sum)"
    pkill -KILL 'sum$'
}
