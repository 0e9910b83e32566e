"""The manual pages name all that users can type, and the docs name nothing else."""

import re

import pytest
from conftest import BUILD, CHECKOUT, Program

DOCS = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]
# Read from the environment, but set by systemd, sudo or the terminal.
NOT_THE_USERS = {"INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_SCOPE", "SUDO_UID", "TERM", "USER", "LOGNAME"}


def page(name):
    return (CHECKOUT / "man" / f"{name}.scd").read_text()


def source(*folders):
    return "".join(file.read_text() for folder in folders for file in (CHECKOUT / "src" / folder).rglob("*.c"))


def missing(words, text):
    assert words
    return sorted(word for word in set(words) if f"*{word}*" not in text)


def flags(help_text):
    return re.findall(r"(?<![\w-])(--[a-z][a-z-]+|-[A-Za-z])(?![\w-])", help_text)


def test_each_command_has_its_flags_in_its_section(crontimer):
    text = page("crontimer.1")
    general = text[text.index("# OPTIONS") : text.index("# LOOKING AHEAD")]
    commands = re.findall(r"^  ([a-z]+) ", crontimer("--help").stdout, re.M)
    assert len(commands) >= 13
    for command in commands:
        section = re.search(rf"^## {command}\b.*?(?=^#)", text, re.M | re.S)
        assert section, command
        options = "".join(re.findall(r"^ .{4}--\S+", crontimer(command, "--help").stdout, re.M))
        assert missing(flags(options), general + section[0]) == [], command


@pytest.mark.parametrize(
    ("program", "name"),
    [("spool/crontab", "crontab.1"), ("generator/crontimer-generator", "crontimer-generator.8")],
)
def test_other_programs_flags(program, name):
    assert missing(flags(Program(BUILD / "src" / program)("--help").stdout), page(name)) == []


def test_each_program_has_a_page():
    built = "".join(file.read_text() for file in (CHECKOUT / "src").rglob("meson.build"))
    programs = re.findall(r"executable\(\s*'([\w-]+)'", built)
    assert len(programs) >= 6
    assert [name for name in programs if not list((CHECKOUT / "man").glob(f"{name}.[18].scd"))] == []


def test_each_crontab_variable_and_nickname():
    code = source("crontab", "runner", "ping")
    names = re.findall(r'\{"([A-Z_]+)", parse_', code) + re.findall(r'env_[gs]et\([^,]+, "([A-Z_]+)"', code)
    nicknames = re.findall(r'^    \{"([a-z-]+)",', (CHECKOUT / "src/schedule/parse.c").read_text(), re.M)
    assert missing(set(names) - NOT_THE_USERS, page("crontab.5")) == []
    assert missing([f"@{name}" for name in nicknames], page("crontab.5")) == []


@pytest.mark.parametrize(("folder", "name"), [("cli", "crontimer.1"), ("spool", "crontab.1")])
def test_each_environment_variable(folder, name):
    assert missing(set(re.findall(r'getenv\("(\w+)"', source(folder))) - NOT_THE_USERS, page(name)) == []


def test_each_unit_points_to_a_page():
    kinds = ("service", "socket", "timer", "path", "slice")
    files = [*(CHECKOUT / "units").iterdir(), *(CHECKOUT / "src").rglob("*")]
    units = [file for file in files if file.name.removesuffix(".in").endswith(kinds) and file.is_file()]
    assert len(units) >= 12
    for unit in units:
        pages = re.findall(r"man:([\w-]+)\((\d)\)", unit.read_text())
        assert pages and all(page(f"{name}.{section}") for name, section in pages), unit


def test_commands_in_running_text_have_such_flags(crontimer):
    text = "".join(doc.read_text() for doc in DOCS)
    calls = re.findall(r"`(?:sudo )?crontimer ([a-z]+)([^`|]*)", text)
    assert len(calls) >= 20
    known = {command: flags(crontimer(command, "--help").stdout) for command in {command for command, _ in calls}}
    assert [(command, flag) for command, rest in calls for flag in flags(rest) if flag not in known[command]] == []


def test_each_page_is_in_a_table_of_contents():
    contents = (CHECKOUT / "README.md").read_text() + (CHECKOUT / "CONTRIBUTING.md").read_text()
    pages = [doc.relative_to(CHECKOUT) for doc in DOCS if doc.parent != CHECKOUT]
    assert pages
    assert [page for page in pages if f"]({page})" not in contents] == []


def test_links_between_docs():
    links = [(doc, *link) for doc in DOCS for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", doc.read_text())]
    assert links
    for doc, path, anchor in links:
        headings = re.findall(r"^#+ (.*)", (doc.parent / path if path else doc).read_text(), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
            doc
        )
