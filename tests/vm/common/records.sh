# shellcheck shell=bash
# What became of the jobs in /etc/cron.d/t, each of which has a "# name:" comment.

# job NAME SCHEDULE COMMAND [VARIABLE...]: the variables hold for this line alone.
job() {
    local variable
    for variable in "${@:4}"; do echo "$variable"; done
    printf '# name: %s\n%s root %s\n' "$1" "$2" "$3"
    for variable in "${@:4}"; do echo "${variable%%=*}=\"\""; done
}

# records NAME: "HH:MM result" for each run that ended, and "HH:MM reason" for each slot that was skipped, by slot.
# A trigger other than the timer stands before the result.
records() {
    # journalctl takes a directory without journals for an empty journal.
    compgen -G '/var/log/journal/*/system*.journal*' >/dev/null || return
    journalctl --directory=/var/log/journal --output=export _UID=0 "CRONTIMER_JOB=cron-t-$1" | awk -F= '
        NF { field[$1] = $2; next }
        ("CRONTIMER_SLOT" in field) && ("CRONTIMER_REASON" in field || field["MESSAGE_ID"] ~ /^9b1e53c7/) {
            trigger = field["CRONTIMER_TRIGGER"] == "timer" ? "" : field["CRONTIMER_TRIGGER"] " "
            print substr(field["CRONTIMER_SLOT"], 12, 5), trigger field["CRONTIMER_RESULT"] field["CRONTIMER_REASON"]
        }
        { delete field }' | sort -s -k1,1 | paste -sd, | sed 's/,/, /g'
}

check_records() {
    check_equal "records of $1" "$(records "$1")" "$2"
}
