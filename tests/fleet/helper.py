"""Starts crontimer-fleet as the runner does."""

import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CRONTIMER_BUILD", CHECKOUT / "build")).resolve() / "src/fleet/crontimer-fleet"
NO_VARIABLES: dict[str, str] = {}
SCHEMA = CHECKOUT / "src/fleet/schema.sql"


def utc(instant: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(instant))


def with_faketime(**settings: str) -> dict[str, str]:
    """Moves one process's wall clock. The sanitizers would object to a library that comes before theirs."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    return {
        "LD_PRELOAD": str(library),
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    } | settings


def stored_job(database: str, name: str = "billing", schedule: str = "* * * * *", **variables: str) -> bytes:
    entries = ["version=1", f"name=cron-shop-{name}", "path=/etc/cron.d/shop", "format=system", "dialect=debian"]
    entries += ["user=app", f"schedule={schedule}", "command=true", "host-zone=UTC"]
    entries += [f"{key}=0" for key in ("line", "owner", "public", "seed", "quirks", "armed", "armed-monotonic")]
    entries += ["renewal=0", f"label={name}"]
    entries += [f"variable={k}={v}" for k, v in ({"CRON_FLEET": database, "CRON_TZ": "UTC"} | variables).items()]
    return "".join(entry + "\0" for entry in entries).encode()


class Claim:
    def __init__(
        self, job: bytes, slot: int, host: str = "a", trigger: str = "timer", ahead: int = 0, late: float = 0
    ) -> None:
        self.pending = b""
        with open(os.memfd_create("job"), "w+b", buffering=0) as file:
            file.write(job)
            self.process = subprocess.Popen(
                ["sh", "-c", f'exec "$@" 3</dev/fd/{file.fileno()}', "sh", str(PROGRAM), "claim"]
                + [host, trigger, utc(slot), str(int(late * 1e6))],
                pass_fds=[file.fileno()],
                env=with_faketime(FAKETIME=f"{ahead:+}") if ahead else NO_VARIABLES,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
            )

    def line(self, seconds: float | None = 60) -> list[str] | None:
        """Its words; none once the helper has gone, and None if the time is up."""
        assert self.process.stdout
        output = select.poll()
        output.register(self.process.stdout, select.POLLIN)
        while b"\n" not in self.pending:
            if not output.poll(None if seconds is None else seconds * 1000):
                return None
            if not (data := self.process.stdout.read(4096)):
                return []
            self.pending += data
        line, self.pending = self.pending.split(b"\n", 1)
        return line.decode().split()

    def verdict(self, seconds: float | None = 60) -> list[str]:
        while (words := self.line(seconds)) and words[0] == "wait":
            pass
        assert words, "there is no verdict"
        return words

    def end(self, result: str = "success", status: int = 0, skip: str = "none", trouble: str = "0,0,0,0,0") -> None:
        self.process.communicate(f"{skip} {trouble}\n{result} {status} 1000\n".encode())
        assert self.process.returncode == 0

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


def ask(database: str, function: str, **request: object) -> Any:
    question = json.dumps({"database": database, "function": function, "request": request})
    reply = json.loads(subprocess.check_output([PROGRAM, "ask"], input=question.encode(), env=NO_VARIABLES))
    assert "error" not in reply, reply["error"]
    return reply["answer"]
