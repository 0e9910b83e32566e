"""Fixtures that run the built programs. `meson test` says where they are."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CRONTIMER_BUILD", CHECKOUT / "build")).resolve()
SHARED = Path(os.environ.get("CRONTIMER_SHARED", CHECKOUT.parent / "shared"))

needs_debian_dialect = pytest.mark.skipif(
    "DIALECT_CRONIE" in (BUILD / "config.h").read_text(), reason="this build follows cronie"
)


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __call__(self, *arguments: object, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs it and expects that exit status; None allows 0, 1 and 2."""
        options.setdefault("timeout", 60)
        result = subprocess.run(
            [str(self.path), *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
            **options,
        )
        assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
        assert result.returncode in ((0, 1, 2) if status is None else (status,)), result.stdout + result.stderr
        return result

    def json(self, *arguments: object, **options: Any) -> Any:
        return json.loads(self(*arguments, "--json", **options).stdout)


class Tree:
    """A host's files, for --root."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for directory in ("etc/cron.d", "var/spool/cron/crontabs"):
            (path / directory).mkdir(parents=True)

    def __str__(self) -> str:
        return str(self.path)

    def write(self, name: str, content: str | bytes, mode: int | None = None) -> Path:
        file = self.path / name.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        file.chmod(mode or (0o600 if "spool" in name else 0o644))
        return file

    def set_zone(self, zone: str) -> None:
        link = self.path / "etc/localtime"
        link.unlink(missing_ok=True)
        link.symlink_to(f"/usr/share/zoneinfo/{zone}")


@pytest.fixture(scope="session")
def crontimer() -> Program:
    return Program(BUILD / "src/cli/crontimer")


@pytest.fixture(scope="session")
def generator() -> Program:
    return Program(BUILD / "src/generator/crontimer-generator")


@pytest.fixture
def tree(tmp_path: Path) -> Tree:
    return Tree(tmp_path / "root")


@pytest.fixture(scope="session")
def shared() -> Path:
    if not (SHARED / "cron").is_dir():
        pytest.skip("the outside test data is not there")
    return SHARED
