# shellcheck shell=bash
# Where the time goes when 1000 jobs are loaded or one is edited, and in a reload with and without them. Each sample is a
# millisecond.
# suites: trixie
# packages: linux-perf
# memory: 1024
# disk: 1500
# timeout: 1500

setup() {
    rm /etc/systemd/system-generators/*
    awk 'BEGIN { for (i = 0; i < 1000; i++) print i % 60, i % 10, "* * * root /usr/bin/true --task", i }' >/srv/many
    sed '500s/^[0-9]* /59 /' /srv/many >/srv/edited
}

# record NAME SETTLE COMMAND
record() {
    perf record --quiet --all-cpus --event cpu-clock:I --count 1000000 --call-graph dwarf,16384 --no-buildid \
        --no-bpf-event --output "/srv/$1.perf" -- sh -c "$3; sleep $2"
}

main() {
    sleep 5
    record reload-none 1 'systemctl daemon-reload'
    systemctl stop crontimer-reloaded.path
    record reload-none-without-apply 1 'systemctl daemon-reload'
    systemctl start crontimer-reloaded.path
    sleep 2
    record load 15 'cp /srv/many /etc/cron.d/many'
    record reload 2 'systemctl daemon-reload'
    record edit 2 'cp /srv/edited /etc/cron.d/.new; mv /etc/cron.d/.new /etc/cron.d/many'
    check "the timers are running" test "$(systemctl list-units --state=active --no-legend 'cron-many-*.timer' | wc -l)" = 1000
}

# Counts the samples by process, and PID 1's by the first of these functions on its stack.
verify() {
    local name
    for name in reload-none{,-without-apply} load reload edit; do
        echo "$name:"
        perf script --force --input "/srv/$name.perf" --fields comm,pid,ip,sym 2>/dev/null | awk -v RS= '
            $1 ~ /^[0-9]+$|^\(er-apply\)$/ { part["setting up our services"]++; next }
            $2 != 1 { part[$1 ~ /rontimer/ ? $1 : "other processes"]++; next }
            /bus_add_implementation|bus_slot_disconnect/ { part["PID 1: connections"]++; next }
            /unit_file_find_dropin_paths/ { part["PID 1: search for drop-ins"]++; next }
            /unit_add_family_to_cgroup_realize_queue/ { part["PID 1: cgroup masks of the siblings"]++; next }
            /bus_foreach_bus/ { part["PID 1: bus signals"]++; next }
            /unit_load_fragment / || /unit_load_fragment\n/ { part["PID 1: unit files"]++; next }
            { part["PID 1: the rest"]++ }
            END { for (name in part) print "  " name ": " part[name] }' | sort
    done
}
