"""The pager and colour follow systemd's variables."""

import pytest
from terminal import on_terminal


@pytest.fixture
def paged(crontimer, tmp_path):
    for name in ("less", "other"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "{name}:$LESS:$LESSSECURE"; exec cat\n')
        (tmp_path / name).chmod(0o755)

    def run(*flags, **variables):
        call = ("next", "@daily", "--from", "@0", "--zone", "UTC", *flags)
        output = on_terminal(crontimer, 80, *call, PATH=f"{tmp_path}:/usr/bin:/bin", **variables)
        assert "1970-01-06T00:00:00Z" in output
        return output.split()[0]

    return run


@pytest.mark.parametrize(
    ("variables", "first_word"),
    [
        ({"SYSTEMD_PAGERSECURE": "no"}, "less:FRSXMK:"),
        ({"SYSTEMD_PAGERSECURE": "0", "PAGER": "less", "SYSTEMD_PAGER": "other", "SYSTEMD_LESS": "R"}, "other:R:"),
        ({"SYSTEMD_PAGERSECURE": "false", "PAGER": "other", "SUDO_UID": "1000"}, "other:FRSXMK:"),
        ({"PAGER": "other", "SUDO_UID": "1000"}, "less:FRSXMK:1"),
        ({"PAGER": "other", "SYSTEMD_PAGERSECURE": "1"}, "less:FRSXMK:1"),
        ({"PAGER": ""}, "Fri"),
        ({"TERM": "dumb"}, "Fri"),
    ],
)
def test_choice_of_pager(paged, variables, first_word):
    assert paged(**variables) == first_word


def test_flags_turn_the_pager_off(paged):
    assert (paged("--no-pager"), paged("--json")[0]) == ("Fri", "[")


@pytest.mark.parametrize(("value", "coloured"), [("1", True), ("256", True), ("no", False)])
def test_colour_can_be_forced(crontimer, value, coloured):
    assert ("\033[" in crontimer("explain", "@daily", env={"SYSTEMD_COLORS": value}).stdout) == coloured
