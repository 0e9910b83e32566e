"""The manual's examples that need no running systemd. The scenarios `manual*` and `readme-walk` have the others."""

import os
import re
import socket
import subprocess

import pytest
import test_ping
from conftest import BUILD, CHECKOUT, Program, Tree, needs_debian_dialect
from test_crontab import Crontab

from harness.manual import NOT_RUN, all_examples, examples_for, lines_of

# The files that the examples of each page speak of.
FILES = {
    "docs/reference/checking.md": {"backup": "0 4 * * * root tar -czf /srv/etc-$(date +%F).tgz /etc\n"},
    "docs/how-to/export.md": {"backup": "# name: nightly\n30 2 * * * alice backup --tag $(date +\\%F)\n"},
    "docs/how-to/switch.md": {
        "old-host/usr/sbin/cron": "",
        "old-host/etc/cron.d/reports": "0 7 * * 1 root /opt/reports/send\n# The end\nMAILTO=ops",
        "old-host/etc/cron.d/sync": "CRON_TIMEOUT=1h\n17 * * * * root sync-photos\n",
        "old-host/etc/crontab": "17 * * * * root run-parts /etc/cron.hourly\n",
    },
}


def each(runner):
    return pytest.mark.parametrize("example", examples_for(runner), ids=str)


def type_in(example, tree):
    for name, content in FILES.get(example.page, {}).items():
        tree.write(name, content)
    environment = {"PATH": f"{BUILD}/src/cli:{BUILD}/src/spool:{os.defpath}", "LC_ALL": "C.UTF-8"}
    return Program("sh")("-c", f"exec 2>&1; {example.command}", cwd=tree.path, env=environment, status=None).stdout


def without_times(text):
    return re.sub(r"\w{3} [\d-]{10} [\d:]{8} \w+, in .*", "TIME", text)


def without_locale(unit):
    """An export also unsets this host's locale."""
    return re.sub(r" (LANG|LC_)\w*=\S+|\nUnsetEnvironment=", "", unit).replace(" ", "")


def test_each_example_has_a_runner():
    assert [str(example) for example in all_examples() if not example.runner] == [], "see harness/manual.py"
    assert sum(page.read_text().count("```") for page in (CHECKOUT / "man").glob("*.scd")) == 2 * sum(
        example.page.endswith(".scd") for example in all_examples()
    )


@pytest.mark.parametrize("runner", sorted({example.runner for example in all_examples() if example.runner}))
def test_each_runner_asks_for_its_examples(runner):
    code = "".join(file.read_text() for folder in ("cli", "vm") for file in (CHECKOUT / "tests" / folder).rglob("*.py"))
    assert runner.startswith(NOT_RUN) or re.search(rf'(each|examples_for)\("{runner}"\)', code)


@needs_debian_dialect
@each("host")
def test_command(example, tree):
    assert lines_of(type_in(example, tree)) == lines_of(example.output)


@each("crontabs")
def test_crontab(example, crontimer):
    # Their programs are made up, and any zone has some hour that its clocks skip.
    arguments = ("--strict", "--ignore=command-not-found,no-mailer", "--zone=UTC", "--dialect=debian")
    crontimer("check", *arguments, "-", input=example.text)


@needs_debian_dialect
@each("units")
def test_unit_text_is_what_the_programs_write(example, generator, tree, tmp_path):
    for command in examples_for("host"):
        if command.page == example.page:
            type_in(command, tree)
    shop = Tree(tmp_path / "shop")
    shop.set_zone("America/New_York")
    shop.write("etc/cron.d/shop", (CHECKOUT / "examples/shop").read_text())
    generator("--root", shop, "--now", "2027-01-01T00:00:00Z", shop)

    units = [unit for unit in (*tmp_path.rglob("*.timer"), *tmp_path.rglob("*.service")) if unit.is_file()]
    found = [unit for unit in units if without_locale(example.text) in without_locale(unit.read_text())]
    assert found
    verify = ("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", found[0])
    result = subprocess.run(verify, capture_output=True, text=True, check=False)
    # The runner is not installed here.
    assert [line for line in result.stderr.splitlines() if found[0].stem in line and "crontimer-run" not in line] == []


@each("refusal")
def test_refusal(example, tree):
    line = example.text.splitlines()[2].lstrip()
    assert Crontab(tree, "debian")("-", input=f"{line}\n", status=1).stderr == example.text


@each("preview")
def test_preview(example, tree):
    crontab = Crontab(tree, "debian")
    _, screen = crontab.at_terminal("-e", env=crontab.editor("printf '#\\n* * * * * poll\\n' >\"$1\""))
    assert without_times(screen).endswith(without_times(example.text))


@each("failed check-in")
def test_failed_check_in(example):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url, run_id = f"http://127.0.0.1:{silent.getsockname()[1]}/x", re.search(r"\S+@\S+Z", example.text)[0]
        with test_ping.start(url, run_id=run_id) as ping:
            said = ping.stdout.readline()
            ping.kill()
    assert said == example.text


@each("ledger")
def test_ledger(example, crontimer, tree):
    tree.write("etc/cron.d/t", "# name: job\n*/15 * * * * root true\n")
    tree.write("var/lib/crontimer/ledger/cron-t-job", example.text)
    (job,) = crontimer.json("list", "--root", tree)
    assert f"counts {job['runs']} {job['failures']} {job['skips']}\n" in example.text
