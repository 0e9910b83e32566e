# shellcheck shell=bash
# Fails calls of the runner and of `crontimer apply`, `run`, `pause` and `resume`. SHARE, set before this text, is the
# most calls of a kind to try.

readonly SHIM=/usr/lib/failing-shim.so TALLY=/run/crontimer/tally GENERATED=/run/systemd/generator
readonly JOB=cron-alice-by-hand PROGRAMS=/usr/libexec/crontimer

write_site() {
    printf '%s\n' '# name: steady' '0 3 * * * root true' "# name: renamed-$1" '0 4 * * * root backup' \
        '# name: moved' "$1 5 * * * root move" "# name: only-$1" "$1 1$1 1 1 * root only$1" >/etc/cron.d/site
}

setup() {
    write_site 0
    printf '%s\n' CRON_TZ=Asia/Tokyo '# name: zoned' '0 6 * * * true' | put /var/spool/cron/crontabs/bob 600 bob
    echo '0 7 * * * root linked' | put /srv/crontab
    ln -s /srv/crontab /etc/cron.d/linked

    usermod --append --groups users,staff alice
    # shellcheck disable=SC2016
    printf '%s\n' TOKEN=kept '# name: who' '* * * * * echo "$(id) $TOKEN $PWD" >>/tmp/seen; echo output' |
        put /var/spool/cron/crontabs/alice 600 alice
    # shellcheck disable=SC2016
    printf '%s\n' SHELL=/bin/bash '# name: by-hand' '0 0 1 1 * echo $UID >>/tmp/seen; echo output' | put /srv/by-hand
    printf '[Service]\nEnvironmentFile=/run/failing\n' | put /etc/systemd/system/crontimer-user@.service.d/fail.conf

    # A drop-in would reach the job's command, and not the runner.
    mv $PROGRAMS/crontimer-run $PROGRAMS/real-run
    put $PROGRAMS/crontimer-run 755 <<EOF
#!/bin/sh
[ "\$1" != cron-alice-who ] || exec env \$(cat /run/failing) $PROGRAMS/real-run "\$@"
exec $PROGRAMS/real-run "\$@"
EOF
}

# Sets `crash`.
read_tally() {
    crash=$(od -An -td8 -j8 -N8 $TALLY)
    crash=${crash// /}
}

# choose WHAT KIND: after a run in which nothing has failed, sets `chosen` to the calls to fail: one from each of SHARE
# equal stretches. Of the allocations with the same stack, only the first counts.
choose() {
    local calls n_stacks all n step
    read -r calls _ n_stacks < <(od -An -td8 -w24 -N24 $TALLY)
    if [[ $2 == alloc ]]; then
        read -ra all < <(od -An -v -td8 -w32768 -j24 -N$((8 * n_stacks)) $TALLY)
    else
        mapfile -t all < <(seq "$calls")
    fi
    chosen=() step=$(((${#all[@]} + SHARE - 1) / SHARE))
    for ((n = 0; n < ${#all[@]}; n += step)); do chosen+=("${all[n + (n + 1) * 7919 % step]:-${all[n]}}"); done
    echo "tried: ${#chosen[@]} of $calls calls of the kind $2 in $1"
}

# arm_services KIND NUMBER
arm_services() {
    printf '%s\n' LD_PRELOAD=$SHIM "FAIL_KIND=$1" "FAIL_AT=$2" FAIL_TALLY=$TALLY >/run/failing
}

# failing KIND NUMBER COMMAND...
failing() {
    LD_PRELOAD=$SHIM FAIL_KIND=$1 FAIL_AT=$2 FAIL_TALLY=$TALLY "${@:3}"
}

# fire KIND NUMBER
fire() {
    arm_services "$@"
    : >/tmp/seen
    sleep $((80 - EPOCHSECONDS % 60))
    read_tally
    seen=$(</tmp/seen)
}

fail_runner() {
    local kind at chosen crash seen right ledger
    install -o alice /dev/null /tmp/seen
    sysctl -q fs.protected_regular=0
    right="$(id alice) kept /home/alice"
    fire alloc 0
    for kind in alloc write read; do
        fire $kind 0
        check_equal "the job runs when nothing fails" "$seen" "$right"
        choose runner $kind
        for at in "${chosen[@]}"; do
            fire $kind "$at"
            check_equal "runner, $kind $at: no crash" "$crash" 0
            # initgroups() skips a source that it cannot read, and does not tell.
            [[ $kind != alloc || $seen != "${right/,*users)/}" ]] || seen=$right
            check_equal "runner, $kind $at: once and as the user, or not at all" "${seen:-$right}" "$right"
            if [[ $kind == write && ! $seen ]]; then
                check_contains "runner, write $at: only PAM's own write may cost the run" \
                    "$(journalctl -q -n 1 -o cat _UID=0 CRONTIMER_JOB=cron-alice-who)" "PAM refused"
            fi
            for ledger in {/run,/var/lib}/crontimer/ledger/cron-alice-who; do
                check_contains "runner, $kind $at: the ledger is whole" "$(<"$ledger")" $'\nend\n'
            done
        done
    done
    fire alloc 0
    check_equal "the job still runs" "$seen" "$right"
    rm /var/spool/cron/crontabs/alice
    sleep 5
}

active_timers() {
    systemctl show -P Id --state=active 'cron-*.timer' | sort
}

# snapshot TIMERS
snapshot() {
    echo "$1"
    echo /run/crontimer/jobs/* /var/lib/crontimer/{ledger,paused}/cron-site-*
    cat $GENERATED/cron-* /run/crontimer/jobs/cron-{bob,linked,site-steady}* /var/lib/crontimer/ledger/cron-site-* |
        tr '\0' ' '
}

# edit_and_apply KIND NUMBER: one job is renamed, one moved, one removed and one added. Sets `status`.
edit_and_apply() {
    version=$((1 - version)) status=0
    write_site "$version"
    failing "$1" "$2" $PROGRAMS/crontimer-apply 2>/tmp/said || status=$?
    read_tally
}

check_snapshot() {
    local now
    now=$(snapshot "$timers")
    if [[ $now == "${right[version]}" ]]; then
        ok "$1"
    else
        not_ok "$1: $(</tmp/said) $(exits 1 diff <(echo "${right[version]}") <(echo "$now") | cut -c-300 | sed -n 1,8p)"
    fi
}

has_other_jobs() {
    [[ $1 == *cron-bob-zoned*cron-linked-linked*cron-site-steady* ]]
}

fail_apply() {
    local kind at chosen crash status version=0 right=() timers
    systemctl stop crontimer-watch.path
    crontimer pause cron-site-renamed-0
    printf 'crontimer-ledger 1\nend\n' >/var/lib/crontimer/ledger/cron-site-renamed-0
    for kind in alloc write read; do
        for _ in 1 2; do
            edit_and_apply $kind 0
            right[version]=$(snapshot "$(active_timers)")
        done
        check_contains "the pause follows the job" "${right[version]}" "paused/cron-site-renamed-$version"
        choose apply $kind
        for at in "${chosen[@]}"; do
            edit_and_apply $kind "$at"
            check_equal "apply, $kind $at: no crash" "$crash" 0
            timers=$(active_timers)
            check "apply, $kind $at: other jobs stay" has_other_jobs "$timers"
            if ((status != 0)); then
                crontimer apply
                timers=$(active_timers)
            fi
            check_snapshot "apply, $kind $at: all is right after it, or after the next if it failed ($status)"
        done
    done
}

# Sets `pauser` to root, alice or nobody.
find_pauser() {
    local marker
    pauser=nobody
    for marker in {/var/lib,/run}/crontimer/paused/"$JOB"; do
        if [[ -O $marker ]]; then pauser=root; elif [[ -e $marker && $pauser != root ]]; then pauser=alice; fi
    done
}

# ask CALLER VERB PAUSER KIND NUMBER: for alice, the calls of the service that answers her fail.
# Sets `status`, `said` and `state`.
ask() {
    local pauser seen
    find_pauser
    if [[ $pauser != "$3" ]]; then
        rm -f {/var/lib,/run}/crontimer/paused/"$JOB"
        [[ $3 == nobody ]] || install -o "$3" /dev/null "/var/lib/crontimer/paused/$JOB"
    fi

    status=0
    : >/tmp/seen
    if [[ $1 == root ]]; then
        failing "$4" "$5" crontimer "$2" $JOB &>/tmp/said || status=$?
    else
        arm_services "$4" "$5"
        setpriv --reuid alice --regid alice --clear-groups crontimer "$2" $JOB &>/tmp/said || status=$?
    fi
    sleep 3
    read_tally
    find_pauser
    said=$(</tmp/said) seen=$(</tmp/seen)
    state="paused by $pauser, run by ${seen:-nobody}"
}

# fail_request CALLER VERB PAUSER STATUS STATE: the pauser before, and what is right afterwards.
fail_request() {
    local kind at chosen crash status said state what before="paused by $3, run by nobody"
    for kind in alloc write read; do
        ask "$1" "$2" "$3" $kind 0
        check_equal "$2 by $1, $before" "$status, $state" "$4, $5"
        choose "$2 by $1, paused by $3" $kind
        for at in "${chosen[@]}"; do
            ask "$1" "$2" "$3" $kind "$at"
            what="$2 by $1, $before, $kind $at ($said)"
            check_equal "$what: no crash" "$crash" 0
            if ((status == 0)); then
                check_equal "$what: success is true" "$status, $state" "$4, $5"
            else
                check "$what: a failure is explained" test -n "$said"
                [[ $state == "$before" ]] || check_equal "$what: done wholly or not at all" "$state" "$5"
            fi
        done
    done
}

# fail_requests_of CALLER
fail_requests_of() {
    fail_request "$1" run nobody 0 "paused by nobody, run by $(id -u alice)"
    fail_request "$1" pause nobody 0 "paused by $1, run by nobody"
    fail_request "$1" resume "$1" 0 "paused by nobody, run by nobody"
}

fail_requests() {
    install -m 600 -o alice /srv/by-hand /var/spool/cron/crontabs/alice
    install -d -m 700 /var/lib/crontimer/paused
    crontimer apply
    SHARE=$((2 * SHARE)) fail_requests_of root

    # A start of the sandboxed service costs six times as much.
    ((SHARE > 100)) || return 0
    fail_requests_of alice
    fail_request alice run root 1 "paused by root, run by nobody"
    fail_request alice pause root 0 "paused by root, run by nobody"
    fail_request alice resume root 1 "paused by root, run by nobody"
}

main() {
    fail_runner
    fail_apply
    fail_requests
}
