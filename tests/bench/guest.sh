# shellcheck shell=bash
# Runs in the guest for compare.py, which sets CONTENDER, JOBS and PREFIX and writes the crontabs and pairs below /srv/bench.
# Each figure is printed as "= NAME MICROSECONDS", or kB for memory.

cpu() {
    local file key value total=0
    for file in /sys/fs/cgroup/{init.scope,*.slice}/cpu.stat; do
        read -r key value <"$file"
        [[ $key == usage_usec ]] && total=$((total + value))
    done
    CPU=$total
}

# cost NAME DIVISOR SETTLE COMMAND...: the whole machine's CPU time for the command and what it sets going.
cost() {
    cpu
    local before=$CPU
    "${@:4}"
    sleep "$3"
    cpu
    echo "= $1 $(((CPU - before) / $2))"
}

next_half_minute() {
    sleep $((90 - EPOCHSECONDS % 60))
}

# load SET: makes these the only jobs.
load() {
    if [[ $CONTENDER == *floor ]]; then
        systemctl stop "$PREFIX*.timer"
        rm -rf /run/systemd/system/{"$PREFIX"*,timers.target.wants}
        cp -a "/srv/bench/$1.units/." /run/systemd/system/
        systemctl daemon-reload
        systemctl restart timers.target
    else
        cp "/srv/bench/$1" /etc/cron.d/.new
        mv /etc/cron.d/.new /etc/cron.d/bench
    fi
}

# lateness SET: a classic cron sleeps whole seconds, so its lateness follows from the fraction at which it started.
lateness() {
    local fraction
    load "$1"
    next_half_minute
    sleep 120
    : >/var/log/probe
    for fraction in 125 375 625 875; do
        if [[ $CONTENDER == cron || $CONTENDER == cronie ]]; then
            sleep "1.$(printf %03d $(((1000 + fraction - 10#${EPOCHREALTIME: -6:3}) % 1000)))"
            systemctl restart "$CONTENDER.service"
        fi
        next_half_minute
    done
    sed "s/^/$1 /" /var/log/probe
}

firings() {
    lateness one
    lateness twenty

    load silent
    next_half_minute
    sleep 120
    cost firing 10 600 true
    if [[ $CONTENDER == crontimer || $CONTENDER == *floor ]]; then
        load confined
        next_half_minute
        sleep 120
        cost confined 10 600 true
    fi
    load none
    next_half_minute
}

time_generator() {
    local generator began
    for generator in /usr/lib/systemd/system-generators/{crontimer,systemd-crontab}-generator; do
        [[ -x $generator ]] || continue
        mkdir /run/bench
        began=${EPOCHREALTIME/./}
        "$generator" /run/bench /run/bench /run/bench
        echo "= generator $((${EPOCHREALTIME/./} - began))"
        rm -r /run/bench
    done
}

many_jobs() {
    local memory
    cost load 1 120 load many
    if [[ $CONTENDER != cron && $CONTENDER != cronie ]]; then
        check "the timers are running" test "$(systemctl list-units --state=active --no-legend '*.timer' | wc -l)" -ge "$JOBS"
        cost reload-many 1 120 systemctl daemon-reload
        read -r _ memory _ < <(grep VmRSS /proc/1/status)
        echo "= memory $memory"
        # A reload's cost depends on the order of PID 1's table of units, which each execution draws anew.
        for _ in 2 3 4; do
            systemctl daemon-reexec
            sleep 120
            cost reload-many 1 120 systemctl daemon-reload
        done
        time_generator
    fi
    if [[ $CONTENDER != *floor ]]; then
        cost edit 1 120 load edited
    fi
}

main() {
    load none
    next_half_minute
    cost reload-none 1 20 systemctl daemon-reload
    firings
    many_jobs
    ok "the benchmark has run"
}
