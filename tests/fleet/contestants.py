"""The schedulers that the campaign can try."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Protocol

from fleet import helper, host
from fleet.servers import Postgres, conninfo

LEASE = 3


class Contestant(Protocol):
    periods: dict[str, int]
    commit_reply: bytes

    def prepare(self, directory: Path, server: Postgres) -> None: ...

    def command(self, directory: Path, name: str, port: int) -> tuple[list[object], dict[str, str]]: ...

    def repair(self, server: Postgres) -> int:
        """Does what an admin would have to do for the job to go on at all. Returns how often."""

    def records(self, server: Postgres) -> dict[tuple[str, int], str]:
        """What the database says of each job's slots."""


class Crontimer:
    commit_reply = b'"won"'

    def __init__(self, sabotage: tuple[str, str] = ("", "")) -> None:
        self.periods = {name: job.period for name, job in host.JOBS.items()}
        self.schema = helper.SCHEMA.read_text()
        assert sabotage[0] in self.schema
        self.schema = self.schema.replace(*sabotage)

    def prepare(self, directory: Path, server: Postgres) -> None:
        server.sql(f"{self.schema} UPDATE crontimer.fleet SET lease = '{LEASE} s'", user="cron")

    def command(self, directory: Path, name: str, port: int) -> tuple[list[object], dict[str, str]]:
        environment = {"PYTHONPATH": str(Path(__file__).parents[1])}
        return [sys.executable, "-m", "fleet.host", directory, name, conninfo(port)], dict(os.environ) | environment

    def repair(self, server: Postgres) -> int:
        return 0

    def records(self, server: Postgres) -> dict[tuple[str, int], str]:
        rows = server.sql(
            "SELECT replace(job, 'cron-shop-', ''), extract(epoch FROM slot)::bigint, coalesce(reason, result)"
            " FROM crontimer.history ORDER BY asked"
        )
        return {(job, int(slot)): result for job, slot, result in (row.split("|") for row in rows.splitlines())}


class Quartz:
    commit_reply = b"COMMIT"
    JARS = tuple(
        f"/usr/share/java/{name}.jar" for name in ("quartz2", "postgresql", "HikariCP", "slf4j-api", "slf4j-nop")
    )

    def __init__(self) -> None:
        self.periods = {"plain": 1}

    def prepare(self, directory: Path, server: Postgres) -> None:
        with zipfile.ZipFile(self.JARS[0]) as jar:
            tables = jar.read("org/quartz/impl/jdbcjobstore/tables_postgres.sql").decode()
        server.sql(f"SET client_min_messages = error; {tables}", user="cron")
        source = Path(__file__).with_name("Node.java")
        subprocess.run(["javac", "-cp", ":".join(self.JARS), "-d", str(directory), str(source)], check=True)

    def command(self, directory: Path, name: str, port: int) -> tuple[list[object], dict[str, str]]:
        clock = helper.with_faketime(
            FAKETIME_TIMESTAMP_FILE=str(directory / f"clock-{name}"),
            FAKETIME_CACHE_DURATION="1",
            FAKETIME_FORCE_MONOTONIC_FIX="0",
        )
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx64m"]
        classes = ":".join([*self.JARS, str(directory)])
        return [*java, "-cp", classes, "Node", directory, name, port, host.JOB_SCRIPT], dict(os.environ) | clock

    def repair(self, server: Postgres) -> int:
        """A trigger that is in error, or acquired by no node, never fires again."""
        freed = server.sql(
            "UPDATE qrtz_triggers SET trigger_state = 'WAITING' WHERE (trigger_name, next_fire_time) IN ("
            " SELECT trigger_name, next_fire_time FROM qrtz_triggers WHERE trigger_state <> 'WAITING' AND"
            " NOT EXISTS (SELECT FROM qrtz_fired_triggers WHERE state = 'ACQUIRED') FOR UPDATE SKIP LOCKED) RETURNING 1"
        )
        return len(freed.split())

    def records(self, server: Postgres) -> dict[tuple[str, int], str]:
        rows = server.sql("SELECT sched_time / 1000 FROM qrtz_fired_triggers")
        return {("plain", int(slot)): "fired" for slot in rows.split()}
