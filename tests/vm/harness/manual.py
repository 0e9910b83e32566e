"""The examples in the README, the docs and the manual pages, and what runs each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .host import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("man/*.scd")])
NOT_RUN = "not run: "

# The first pattern that matches "PAGE LANGUAGE TEXT" names the runner, which asks for its examples by that name.
RUNNERS = {
    r"\S+ console \$ ": "host",
    r"\S+ console # ": "manual",
    r"\S+ crontab |man/crontab.5.scd  ": "crontabs",
    r"\S+ ini ": "units",
    r"\S+ sh tools/install\b": "install",
    r"\S+ sh (.*dpkg-buildpackage|tools/demo|meson setup build  |sudo meson)": "package-build",
    r"README.md sh (sudo|crontab|systemctl)|docs/how-to/switch.md sh ": "readme-walk",
    r"docs/how-to/several-hosts.md (sql|sh) ": "once",
    r"docs/how-to/install.md sh .*(dnf|meson dist|rpmbuild)": NOT_RUN + "it needs Fedora",
    r"docs/(how-to/\S+|reference/monitoring).md sh ": "manual",
    r'docs/reference/crontab.md  "-":1': "refusal",
    r"docs/reference/crontab.md  crontab: installing": "preview",
    r"docs/reference/check-ins.md  Cannot report": "failed check-in",
    r"docs/internals/state.md  crontimer-ledger": "ledger",
    r"docs/internals/testing.md (bash|python) ": "scenarios",
    r"README.md sh tools/test|CONTRIBUTING.md sh ": NOT_RUN + "it runs these tests",
    r"\S+ text ": NOT_RUN + "it is a picture",
}


@dataclass(frozen=True)
class Example:
    page: str
    language: str
    text: str
    output: str = ""

    def __str__(self) -> str:
        return f"{self.page}: {self.text.splitlines()[0]}"

    @property
    def command(self) -> str:
        return self.text[2:] if self.language == "console" else self.text

    @property
    def runner(self) -> str | None:
        subject = f"{self.page} {self.language} {self.text}"
        return next((runner for pattern, runner in RUNNERS.items() if re.match(pattern, subject)), None)


def split_block(page: str, language: str, block: str) -> Iterator[Example]:
    """Each command of a session, or of a list of commands, is an example. Other blocks stay whole."""
    if language == "console":
        for part in filter(None, re.split(r"^(?=[$#] )", block, flags=re.M)):
            command, _, output = part.partition("\n")
            yield Example(page, language, command, output)
    elif language == "sh" and not block.startswith("#!"):
        yield from (Example(page, language, line) for line in block.splitlines() if line)
    else:
        yield Example(page, language, block)


def all_examples() -> list[Example]:
    return [
        example
        for page in PAGES
        for _, language, block in re.findall(r"^([ \t]*)```(\w*)\n(.*?)^\1```$", page.read_text(), re.M | re.S)
        for example in split_block(str(page.relative_to(CHECKOUT)), language, block)
    ]


def examples_for(runner: str) -> list[Example]:
    found = [example for example in all_examples() if example.runner == runner]
    if not found:
        raise LookupError(f"No example is left for {runner}")
    return found


def lines_of(output: str) -> list[str]:
    """As they look on a terminal."""
    return [line.rstrip() for line in re.sub(r"\x1b\[[\d;]*m", "", output).rstrip().splitlines()]
