# The manual's examples for a live host, on the host that they describe.
# zone: Europe/Berlin
# clock: 2027-06-01T00:59:00Z
# suites: bookworm
import re
import shlex

from harness.host import CHECKOUT
from harness.manual import examples_for, lines_of
from harness.trial import Trial

HOST = r"""
setup() {
    printf '#!/bin/sh\necho "pg_dump: error: could not write to output file: No space left on device"; exit 1\n' |
        put /usr/bin/pg_dump 755
    printf '%s\n' '# name: db' '0 3 * * * root pg_dump shop' | put /etc/cron.d/backup
    printf '%s\n' '# name: feeds' '*/30 * * * * root fetch-feeds' | put /etc/cron.d/web
    printf '%s\n' '# name: report' '0 6 * * mon-fri send-report' | put /var/spool/cron/crontabs/alice 600 alice:crontab
    ln -s true /usr/bin/fetch-feeds
    ln -s true /usr/bin/send-report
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


def main(trial: Trial) -> None:
    examples = examples_for("manual")
    commands = [example.command for example in examples] + commands_of_the_overview()
    calls = "".join(f"typed {shlex.quote(command)}\n" for command in commands)
    output = trial.boot(trial.disk(f"{HOST}\ntype_all() {{\n{calls}}}")).output
    results = dict(enumerate(re.findall(r"<<<\n(.*?)>>>(\d+)", output, re.S)))

    for number, command in enumerate(commands):
        screen, status = results[number]
        if number < len(examples) and examples[number].output:
            shown, expected = lines_of(screen), lines_of(examples[number].output)
            trial.check(f"{examples[number]} shows:\n" + "\n".join(shown), shown == expected)
        else:
            trial.check(f"{command} works:\n{screen}", status == "0" and "No entries" not in screen)
