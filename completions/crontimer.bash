# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# Commands and flags are read from --help, so they are always those of the installed program.

_crontimer_jobs() {
    "$1" list --json 2>/dev/null | grep -o '"job":"[A-Za-z0-9_.-]*"' | cut -d'"' -f4
}

_crontimer() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} help kind words=

    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    else
        help=$("$program" "$command" --help 2>/dev/null) || return
        kind=$(awk -v flag="$previous" '/^ / { short = $1; if ($1 !~ /^--/) $0 = substr($0, 6) }
            /^ / && (short == flag || $1 == flag) && $2 ~ /^[A-Z]+$/ { print $2 }' <<<"$help")
        case $kind in
        FILE | DIR) return ;;
        FORMAT) words='user system anacron' ;;
        DIALECT) words='debian cronie' ;;
        ZONE) words=$(awk '$1 == "Z" { print $2 } $1 == "L" { print $3 }' /usr/share/zoneinfo/tzdata.zi) ;;
        SCHEDULER)
            words='debian cronie busybox systemd kubernetes github eventbridge quartz3 quartz4 hangfire celery
                cloud-scheduler'
            ;;
        '')
            if [[ $current == -* ]]; then
                words=$(grep -o '^ .\{4\}--[a-z-]*' <<<"$help" | cut -c6-)
            elif [[ ${help%%$'\n'*} == *JOB* ]]; then
                words=$(_crontimer_jobs "$program")
            elif [[ ${help%%$'\n'*} == *TIMER* ]]; then
                words=$(systemctl list-unit-files --type=timer --no-legend 2>/dev/null | awk '!/^cron(timer)?-/ { print $1 }')
            fi
            ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _crontimer crontimer
