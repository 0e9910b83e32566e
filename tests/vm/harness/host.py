"""Commands, locks and the cache on the host."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

VM_DIR = Path(__file__).resolve().parent.parent
CHECKOUT = VM_DIR.parent.parent
GUEST_FILES = VM_DIR / "guest"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crontimer"


class HarnessError(Exception):
    """A scenario could not be run to its end."""


def run(*argv: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """Return a command's standard output, or raise with all that it said."""
    result = subprocess.run(
        argv,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        command = " ".join(str(word).partition("\n")[0] for word in argv)
        raise HarnessError(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def find_commit(name: str) -> str:
    return run("git", "-C", CHECKOUT, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()


def last_commit() -> str:
    return find_commit("HEAD")


def clone_into(directory: Path) -> None:
    run("git", "clone", f"file://{CHECKOUT}", directory)


@contextmanager
def locked(path: Path) -> Iterator[IO[str]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def cached(name: str, inputs: object, build: Callable[[Path], None]) -> Path:
    """Return a directory that build() has filled, once for these inputs however many processes ask."""
    entry = CACHE / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    with locked(CACHE / "locks" / entry.name):
        if not entry.exists():
            print(f"building {entry}\n", end="", flush=True)
            partial = CACHE / f"{entry.name}.partial"
            # A killed builder may have left mounts behind.
            run("rm", "-rf", "--one-file-system", partial)
            partial.mkdir()
            build(partial)
            shutil.move(partial, entry)
    return entry
