# SPDX-License-Identifier: LGPL-2.1-or-later
# Commands and flags are read from --help, so they are always those of the installed program.

function __crontimer_candidates
    set -l words (commandline -opc)
    if test (count $words) -eq 1
        $words[1] --help | string replace -rf '^  ([a-z]+) +(.*)' '$1\t$2'
        return
    end

    set -l help ($words[1] $words[2] --help 2>/dev/null)
    set -l previous (string escape --style=regex -- $words[-1])
    set -l kind (string replace -rf -- "^ +(?:(?:-. )?$previous|$previous --\S+) ([A-Z]+) .*" '$1' $help)
    switch "$kind"
        case FILE DIR
            __fish_complete_path (commandline -ct)
        case FORMAT
            printf '%s\n' user system anacron
        case DIALECT
            printf '%s\n' debian cronie
        case ZONE
            string replace -rf '^(?:Z|L \S+) (\S+).*' '$1' </usr/share/zoneinfo/tzdata.zi
        case SCHEDULER
            printf '%s\n' debian cronie busybox systemd kubernetes github eventbridge quartz3 quartz4 hangfire celery \
                cloud-scheduler
        case ''
            if string match -q -- '-*' (commandline -ct)
                string replace -rf -- '^ .{4}(--[a-z-]+) [A-Z]* +(.*)' '$1\t$2' $help
            else if string match -q '*JOB*' $help[1]
                $words[1] list --json 2>/dev/null | string match -rag '"job":"([A-Za-z0-9_.-]*)"'
            else if string match -q '*TIMER*' $help[1]
                systemctl list-unit-files --type=timer --no-legend 2>/dev/null | string match -rg '^(?!cron(?:timer)?-)(\S+)'
            else
                __fish_complete_path (commandline -ct)
            end
    end
end

complete -c crontimer -f -a '(__crontimer_candidates)'
