"""A crontab's text, and the name of its file, stay text wherever a command shows them."""

import pytest

ODD = "x\033[2J\u202e\r\x9b"


@pytest.mark.parametrize(
    "command", ["check", "list", "list --json", "status", "status --prometheus", f"check /missing/{ODD}"]
)
def test_no_control_is_printed(crontimer, tree, command):
    tree.write(f"/etc/cron.d/{ODD}\nname", f"0 3 * * * root {ODD}\n{ODD} * * * * root true\n")
    result = crontimer(*command.split(" "), "--root", tree, "--dialect", "cronie", status=None)
    text = result.stdout + result.stderr
    assert "1b[2j" in text.lower()
    assert all(line.isprintable() and not line.startswith("name") for line in text.split("\n"))
