# shellcheck shell=bash
# What scenarios call; docs/internals/testing.md describes it. Builtins are preferred, since each program costs host time.

report() {
    printf '%s\n' "${*//$'\n'/\\n}" >>"$REPORT"
}

ok() {
    echo "ok - $1"
    report "ok $1"
}

not_ok() {
    echo "not ok - $1"
    report "not-ok $1"
}

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}"; then ok "$1"; else not_ok "$1"$'\n'"failed: ${*:2}"; fi
}

# check_exit DESCRIPTION STATUS COMMAND...: a refusal has its own status, which a crash or a missing command does not.
check_exit() {
    local actual_status=0
    "${@:3}" || actual_status=$?
    if [[ $actual_status == "$2" ]]; then ok "$1"; else not_ok "$1"$'\n'"exit status $actual_status, not $2: ${*:3}"; fi
}

# exits STATUS COMMAND...: succeeds if the command ends with just that status. It is for $(...), pipelines and wait_for.
exits() {
    local actual_status=0
    "${@:2}" || actual_status=$?
    [[ $actual_status != "$1" ]] || return 0
    echo "exit status $actual_status, not $1: ${*:2}" >&2
    return 1
}

# matching ARGUMENT...: grep, for which finding nothing is no failure.
matching() {
    grep "$@" || (($? == 1))
}

# check_equal DESCRIPTION ACTUAL EXPECTED
check_equal() {
    # Bash calls no trap for $(<FILE) or $(COMMAND && ...), but their status is still here.
    if (($? != 0)) && [[ -z $3 ]]; then
        not_ok "$1"$'\n'"what should have printed nothing has failed"
        return
    fi
    if [[ $2 == "$3" ]]; then ok "$1"; else not_ok "$1"$'\n'"expected: $3"$'\n'"actual:   $2"; fi
}

# check_contains DESCRIPTION TEXT PART: every text contains an empty part, so that shows nothing and fails.
check_contains() {
    if [[ $3 && $2 == *"$3"* ]]; then ok "$1"; else not_ok "$1"$'\n'"expected: $3"$'\n'"in:       $2"; fi
}

# check_lacks DESCRIPTION TEXT REGEX: an empty text lacks everything, so it shows nothing and fails.
check_lacks() {
    if [[ $2 ]]; then check_exit "$1" 1 grep -aE -- "$3" <<<"$2"; else not_ok "$1"$'\n'"the text is empty"; fi
}

# wait_for SECONDS DESCRIPTION COMMAND...: tries ten more times, evenly spaced, and passes at the first success.
wait_for() {
    local try pause=$(($1 / 10)).$(($1 % 10))
    for try in {0..10}; do
        ((try == 0)) || sleep "$pause"
        if "${@:3}"; then
            ok "$2"
            return
        fi
    done
    not_ok "$2"$'\n'"still failing after $1 s: ${*:3}"
}

# sleep_until INSTANT
sleep_until() {
    vmctl sleep-until "$1"
}

# starts NAME: the second of each "probe NAME", one a line. It fails if there is no log.
starts() {
    local name time _
    while read -r name time _; do
        if [[ $name == "$1" ]]; then echo "${time%.*}Z"; fi
    done </var/log/probe
}

# check_starts NAME [INSTANT...]: "probe NAME" ran in just these seconds.
check_starts() {
    local actual
    actual=$(starts "$1") || actual="no log"
    check_equal "starts of $1" "${actual//$'\n'/ }" "${*:2}"
}

# check_count NAME NUMBER: "probe NAME" ran this often.
check_count() {
    local found number="no log"
    mapfile -t found < <(starts "$1")
    if [[ -r /var/log/probe ]]; then number=${#found[@]}; fi
    check_equal "number of starts of $1" "$number" "$2"
}

# put PATH [MODE [OWNER[:GROUP]]]: writes standard input to a file.
put() {
    mkdir -p "${1%/*}/" && cat >"$1" && chown "${3:-root}" "$1" && chmod "${2:-644}" "$1"
}

# reboot_to FUNCTION [+SECONDS|INSTANT]: shuts down cleanly; the next boot comes so much later, or with that clock.
reboot_to() {
    report "next $1 ${2:-+0}"
    trap - EXIT
    systemctl start --no-block --job-mode=replace-irreversibly poweroff.target
    exit
}

# cut_power_to FUNCTION [+SECONDS|INSTANT]: likewise, but at once, and what is not synced is lost.
cut_power_to() {
    report "next $1 ${2:-+0}"
    vmctl cut-power
}

# cut_power_at INSTANT FUNCTION [+SECONDS|INSTANT]: likewise, after sleeping until the instant.
cut_power_at() {
    report "next $2 ${3:-+0}"
    vmctl cut-power "$1"
}
