# shellcheck shell=bash
# For the benchmarks that time commands in a guest.

# measure TITLE COMMAND...: prints the least wall time of TRIES tries. Finding problems is no failure here.
measure() {
    local try began took best=
    for ((try = 0; try < ${TRIES:-2}; try++)); do
        began=${EPOCHREALTIME/./}
        "${@:2}" >/tmp/output 2>&1 || [[ $? == 1 && $1 == *status* ]] || not_ok "$1: $(</tmp/output)"
        took=$((${EPOCHREALTIME/./} - began))
        [[ $best && $best -le $took ]] || best=$took
    done
    echo "= $((best / 1000)) ms: $1"
}
