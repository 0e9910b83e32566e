"""The examples in the README, the docs and the manual pages, and what runs each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .host import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("man/*.scd")])
NOT_RUN = "not run: "

# A runner asks for its examples by its name. A line "<!-- runner: NAME -->" above a block names it; otherwise the first
# pattern does that matches "PAGE LANGUAGE TEXT".
RUNNERS = {
    r"\S+ console \$ ": "host",
    r"\S+ console # ": "manual",
    r"\S+ crontab |man/crontab.5.scd  ": "crontabs",
    r"\S+ ini ": "units",
    r"\S+ text ": NOT_RUN + "it is a picture",
    r"\S+ sh tools/install\b": "install",
    r"\S+ sh tools/demo": "package-build",
    r"\S+ sh tools/test": NOT_RUN + "it runs these tests",
    r"docs/\S+ sh ": "manual",
}
BLOCK = re.compile(r"^(?:<!-- runner: ([^\n]+) -->\n)?([ \t]*)```(\w*)\n(.*?)^\2```$", re.M | re.S)


@dataclass(frozen=True)
class Example:
    page: str
    language: str
    text: str
    output: str = ""
    named_runner: str = ""

    def __str__(self) -> str:
        return f"{self.page}: {self.text.splitlines()[0]}"

    @property
    def command(self) -> str:
        return self.text[2:] if self.language == "console" else self.text

    @property
    def runner(self) -> str:
        subject = f"{self.page} {self.language} {self.text}"
        usual = (runner for pattern, runner in RUNNERS.items() if re.match(pattern, subject))
        return self.named_runner or next(usual, "")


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
        replace(example, named_runner=runner)
        for page in PAGES
        for runner, _, language, block in BLOCK.findall(page.read_text())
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
