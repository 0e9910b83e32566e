#!/usr/bin/python3
"""fleet_commands.py BUILD: CPU time of the commands that take --fleet, against a PostgreSQL of its own.

Run it as root, in a mount namespace of its own: it lays crontabs, users and crontimer-fleet over the host's files.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workload

from fleet import helper, servers

REPEATS = 4
# Jobs, the users that they run as, and hosts.
SIZES = ((30, 3, 3), (300, 30, 30))
REPORTS = (
    "list",
    "list --json",
    "status",
    "status --json",
    "history",
    "history --json",
    "history --failed",
    "history cron-shop-job0",
)
CHANGES = ("pause cron-shop-* --for 1h", "resume cron-shop-*")

# A month of runs, which is what is kept. One job in ten runs every five minutes, and the others every hour.
FILL = """
TRUNCATE crontimer.jobs, crontimer.runs, crontimer.hosts;
INSERT INTO crontimer.jobs (job) SELECT 'cron-shop-job' || n FROM generate_series(0, {jobs} - 1) n;
INSERT INTO crontimer.hosts
SELECT job, 'host' || n, now(), now() + '1 hour', '0', '0 * * * *', 'digest', '0.3.0'
FROM crontimer.jobs, generate_series(1, {hosts}) n;
INSERT INTO crontimer.runs
    (token, job, slot, kind, turn, trigger, backlog, host, state, outcome, status, asked, started, ended)
SELECT job || slot, job, slot, 'once', 1, 'timer', false, 'host1', 'ended',
       CASE WHEN hashtext(job || slot) % 1000 = 0 THEN 'failure' ELSE 'success' END, 0, slot, slot, slot
FROM crontimer.jobs, generate_series(date_trunc('hour', now()) - interval '30 days', now(),
                                     CASE WHEN job LIKE '%0' THEN interval '5 min' ELSE interval '1 hour' END) slot
ORDER BY slot;
VACUUM ANALYZE;
"""


def lay_over(directory: str, scratch: Path) -> None:
    upper, work = (tempfile.mkdtemp(dir=scratch) for _ in range(2))
    Path(upper).chmod(0o755)
    options = f"lowerdir={directory},upperdir={upper},workdir={work}"
    subprocess.run(["mount", "-t", "overlay", "-o", options, "overlay", directory], check=True)


def prepare_host(build: Path, scratch: Path) -> Path:
    """Returns a copy of crontimer that all users can run."""
    for directory in ("/etc", "/usr/local"):
        lay_over(directory, scratch)
    for number in range(max(users for _, users, _ in SIZES)):
        workload.add_user(Path("/"), f"user{number}", workload.FIRST_UID + number)

    installed = Path(re.findall(r'FLEET_PATH "(/usr/local/.*)"', (build / "config.h").read_text())[0])
    installed.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(build / "src/fleet/crontimer-fleet", installed)
    return Path(shutil.copy(build / "src/cli/crontimer", installed.parent))


def cpu_seconds(server: servers.Postgres) -> float:
    """Of the commands that have ended, and of the server's processes for them."""
    assert server.process
    time.sleep(0.1)
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[15:17]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def milliseconds(command: list[str], user: str, server: servers.Postgres) -> str:
    before = cpu_seconds(server)
    for _ in range(REPEATS):
        result = subprocess.run(command, user=user, cwd="/", capture_output=True, text=True, check=False)
        if result.returncode > ("status" in command) or "Cannot ask" in result.stdout:
            sys.exit(f"{' '.join(command)} failed: {result.stdout}{result.stderr}")
    return f"{(cpu_seconds(server) - before) / REPEATS * 1000:.0f} ms"


def main(build: str) -> None:
    if os.readlink("/proc/self/ns/mnt") == os.readlink(f"/proc/{os.getppid()}/ns/mnt"):
        sys.exit("This needs a mount namespace of its own. Use: tests/bench/run fleet")

    rows: dict[str, list[str]] = {}
    with servers.scratch() as directory, tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        program = str(prepare_host(Path(build), Path(scratch)))
        server = servers.Postgres(directory).create()
        try:
            server.sql("ALTER SYSTEM SET autovacuum = off; SELECT pg_reload_conf()")
            server.sql(helper.SCHEMA.read_text(), user="cron")
            for jobs, users, hosts in SIZES:
                server.sql(FILL.format(jobs=jobs, hosts=hosts))
                # The plain user's file has only the lines that crontimer-userd would show them.
                for user, step, commands in (("root", 1, REPORTS + CHANGES), ("user0", users, REPORTS)):
                    lines = "".join(f"# name: job{n}\n0 * * * * user{n % users} true\n" for n in range(0, jobs, step))
                    workload.put(Path("/"), "etc/cron.d/shop", f"CRON_FLEET={servers.conninfo(server.port)}\n{lines}")
                    for command in commands:
                        figure = milliseconds([program, *command.split(), "--fleet"], user, server)
                        rows.setdefault(f"`{command}`, as {user}", []).append(figure)
        finally:
            server.destroy()
    for title, figures in rows.items():
        print(f"| {title} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main(sys.argv[1])
