"""Debian's PostgreSQL and PgBouncer, in a scratch directory and on the loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

BIN = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), default=Path("/usr/bin"))
PGBOUNCER = Path("/usr/sbin/pgbouncer")
INSTALLED = (BIN / "postgres").exists() and PGBOUNCER.exists()
# Neither server runs as root.
AS_SERVER: dict[str, Any] = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}


def eventually(condition: Callable[[], T], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return value


def free_port() -> int:
    """Below the range from which the kernel gives ports to clients, one of which could take it during a restart."""
    while True:
        port = 10000 + int.from_bytes(os.urandom(2)) % 20000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


def conninfo(port: int, user: str = "cron", database: str = "ops") -> str:
    return f"postgresql://{user}@127.0.0.1:{port}/{database}"


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="crontimer-fleet-") as name:
        if AS_SERVER:
            shutil.chown(name, AS_SERVER["user"])
        yield Path(name)


class Postgres:
    """Has the database ops, whose owner cron has no other rights."""

    def __init__(self, directory: Path) -> None:
        self.port = free_port()
        self.data = directory / f"postgres-{self.port}"
        self.process: subprocess.Popen[bytes] | None = None

    @staticmethod
    def tool(name: str, *arguments: object) -> None:
        subprocess.run([BIN / name, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, **AS_SERVER)

    def create(self, fsync: bool = False) -> "Postgres":
        """The faults kill processes and not the machine, so only measurements need fsync."""
        self.tool("initdb", "-NA", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--wal-segsize=1", self.data)
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"fsync = {fsync}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            settings.write("wal_retrieve_retry_interval = 100ms\nwal_keep_size = 32MB\n")
        self.start()
        self.sql("CREATE ROLE cron LOGIN; CREATE DATABASE ops OWNER cron", database="postgres")
        return self

    def standby(self, through_port: int | None = None) -> "Postgres":
        copy = Postgres(self.data.parent)
        source = conninfo(through_port or self.port, "postgres")
        self.tool("pg_basebackup", "-NR", "--checkpoint=fast", "--no-manifest", "-d", source, "-D", copy.data)
        copy.start()
        eventually(lambda: self.sql("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'"))
        return copy

    def start(self) -> None:
        with self.data.with_suffix(".log").open("a") as log:
            command = [BIN / "postgres", "-D", self.data, "-p", str(self.port)]
            self.process = subprocess.Popen(list(map(str, command)), stderr=log, **AS_SERVER)
        eventually(
            lambda: subprocess.call([BIN / "pg_isready", "-qd", conninfo(self.port, "postgres", "postgres")]) == 0
        )

    def stop(self, crash: bool = True) -> None:
        if self.process:
            self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self.process.wait()
            self.process = None

    def destroy(self) -> None:
        self.stop()
        shutil.rmtree(self.data, ignore_errors=True)

    def promote(self) -> None:
        self.tool("pg_ctl", "promote", "--no-wait", "-D", self.data)
        eventually(lambda: self.sql("SELECT pg_is_in_recovery()") == "f")

    def make_synchronous(self) -> None:
        self.sql("ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf()")
        eventually(lambda: self.sql("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"))

    def cancel_waiting_commits(self) -> bool:
        return bool(self.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"))

    def sql(self, text: str, user: str = "postgres", database: str = "ops") -> str:
        command = [str(BIN / "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", conninfo(self.port, user, database)]
        return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout.strip()


@contextmanager
def pool(directory: Path, server_port: int) -> Iterator[int]:
    """PgBouncer in transaction mode. Yields its port."""
    port = free_port()
    users, settings = directory / f"pool-{port}.users", directory / f"pool-{port}.ini"
    users.write_text('"cron" ""\n')
    settings.write_text(
        f"[databases]\nops = host=127.0.0.1 port={server_port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = trust\nauth_file = {users}\npool_mode = transaction\n"
        "max_client_conn = 2000\nserver_login_retry = 0.3\nignore_startup_parameters = extra_float_digits\n"
        "log_connections = 0\nlog_disconnections = 0\n"
    )

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([PGBOUNCER, "--quiet", settings], **AS_SERVER) as process:
        try:
            eventually(listens)
            yield port
        finally:
            process.kill()
