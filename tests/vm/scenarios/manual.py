# The manual's examples for a live host, on the host that they describe.
# zone: Europe/Berlin
# clock: 2027-06-01T00:59:00Z
# suites: bookworm
import re
import shlex

from harness.host import CHECKOUT
from harness.manual import Example, examples_for, lines_of
from harness.trial import Trial

TOUR = "docs/start.md"
HOST = r"""
setup() {
    printf '#!/bin/sh\necho "pg_dump: error: could not write to output file: No space left on device"; exit 1\n' |
        put /usr/bin/pg_dump 755
    printf '%s\n' '# name: db' '0 3 * * * root pg_dump shop' | put /etc/cron.d/backup
    printf '%s\n' '# name: feeds' '*/30 * * * * root fetch-feeds' | put /etc/cron.d/web
    printf '%s\n' '# name: report' '0 6 * * mon-fri send-report' | put /var/spool/cron/crontabs/alice 600 alice:crontab
    printf '%s\n' '[Timer]' 'OnCalendar=04:30' | put /etc/systemd/system/tidy.timer
    printf '%s\n' '[Service]' 'ExecStart=true' | put /etc/systemd/system/tidy.service
    systemctl add-wants timers.target tidy.timer
    ln -s true /usr/bin/fetch-feeds
    ln -s true /usr/bin/send-report
    ln -s env /usr/bin/sudo
    rm /etc/cron.daily/*
    echo '#!/bin/sh' | put /etc/cron.daily/tidy 755
    mkdir -p /var/lib/prometheus/node-exporter
}

typed() {
    local status=0
    echo '<<<'
    COLUMNS=80 LANG=C.UTF-8 SYSTEMD_PAGER=cat SYSTEMD_EDITOR=true bash -c "$1" 2>&1 || status=$?
    echo ">>>$status"
}

next_minute() {
    sleep $((65 - EPOCHSECONDS % 60))
}

main() {
    sleep_until 2027-06-01T06:10:30Z
    type_all
    wait_for 90 "the metrics are written" test -s /var/lib/prometheus/node-exporter/crontimer.prom
}
"""


def commands_of_the_overview() -> list[str]:
    """The headings of crontimer(7) that are commands, but for the one that needs a person."""
    headings = re.findall(r"^\*(?:systemctl|journalctl) .*", (CHECKOUT / "man/crontimer.7.scd").read_text(), re.M)
    commands = [re.sub(r"\\(.)|\*", r"\1", heading).replace("_JOB_", "cron-web-feeds") for heading in headings]
    return [command for command in commands if " edit " not in command]


def turn(example: Example) -> int:
    """Output that a page shows is that of the untouched host. The tour cleans up after itself, and recipes do not."""
    return 1 if example.page == TOUR else 0 if example.output else 2


def call(example: Example) -> str:
    """The tour's reader takes a moment for each command, and is twice told to wait for the next minute."""
    line = f"typed {shlex.quote(example.command)}\n"
    if example.page != TOUR:
        return line
    return line + ("next_minute\n" if example.command.startswith(("systemctl list-timers", "sed ")) else "sleep 2\n")


def without_durations(output: str) -> list[str]:
    return lines_of(re.sub(r"after \d+ms", "after SPAN", output))


def main(trial: Trial) -> None:
    examples = sorted(examples_for("manual"), key=turn)
    examples += [Example("man/crontimer.7.scd", "sh", command) for command in commands_of_the_overview()]
    calls = "".join(map(call, examples))
    output = trial.boot(trial.disk(f"{HOST}\ntype_all() {{\n{calls}}}")).output

    for example, (screen, status) in zip(examples, re.findall(r"<<<\n(.*?)>>>(\d+)", output, re.S), strict=True):
        if example.output:
            trial.check(f"{example} shows:\n{screen}", without_durations(screen) == without_durations(example.output))
            trial.check_equal(f"the status of {example}", status, "1" if "1 problem" in example.output else "0")
        else:
            found_nothing = re.search(r"No entries|No runs|\b0 timers", screen)
            trial.check(f"{example} works:\n{screen}", status == "0" and not found_nothing)
