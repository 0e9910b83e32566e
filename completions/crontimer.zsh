#compdef crontimer
# SPDX-License-Identifier: LGPL-2.1-or-later
# Commands and flags are read from --help, so they are always those of the installed program.

local program=$words[1] line action
local -a lines specs match mbegin mend
local -A actions=(
    FILE _files
    DIR '_files -/'
    FORMAT '(user system anacron)'
    DIALECT '(debian cronie)'
    ZONE _time_zone
    SCHEDULER '(debian cronie busybox systemd kubernetes github eventbridge quartz3 quartz4 hangfire celery cloud-scheduler)'
)

if (( CURRENT == 2 )); then
    for line in ${(f)"$($program --help)"}; do
        [[ $line == (#b)'  '([a-z]##)' '##(*) ]] && specs+=("$match[1]:$match[2]")
    done
    _describe command specs
    return
fi

lines=(${(f)"$($program $words[2] --help 2>/dev/null)"})
for line in $lines; do
    [[ $line == (#b)' '????(--[a-z-]##)' '([A-Z]#)' '##(*) ]] || continue
    action=${match[2]:+:$match[2]:${actions[$match[2]]:- }}
    specs+=("*$match[1][${match[3]//[][]/}]$action")
done

if [[ $lines[1] == *JOB* ]]; then
    specs+=("*:job:($($program list --json 2>/dev/null | grep -o '"job":"[A-Za-z0-9_.-]*"' | cut -d'"' -f4 | xargs))")
elif [[ $lines[1] == *TIMER* ]]; then
    specs+=("*:timer:($(systemctl list-unit-files --type=timer --no-legend 2>/dev/null | awk '!/^cron(timer)?-/ { print $1 }' | xargs))")
else
    specs+=('*:file:_files')
fi

shift words
(( CURRENT-- ))
_arguments $specs
