"""host.py DIRECTORY NAME DATABASE: a host of the campaign, in a process group that the faults kill or freeze.

It stands in for the timers and the runner, but has no gate: it asks again for every slot that its clock comes back to.
"""

import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from fleet.helper import Claim, stored_job

JOB_SCRIPT = Path(__file__).with_name("job")


@dataclass(frozen=True)
class Job:
    period: int
    seconds: float
    variables: dict[str, str]


JOBS = {
    "plain": Job(1, 0.3, {}),
    "alone": Job(2, 1.5, {"CRON_OVERLAP": "wait"}),
    "retried": Job(3, 0.8, {"CRON_RETRIES": "1"}),
}


@dataclass
class Host:
    directory: Path
    name: str
    database: str

    def note(self, event: str, job: str, slot: int, detail: str) -> None:
        with (self.directory / "log").open("a") as log:
            log.write(f"{event} {job} {slot} {self.name} {time.time()} {detail}\n")

    def run(self, name: str, slot: int, ahead: int) -> None:
        job = JOBS[name]
        stored = stored_job(self.database, name, CRON_DEADLINE="10m", **job.variables)
        claim = Claim(stored, slot, self.name, ahead=ahead)
        words = claim.verdict(None)
        if words[0] == "skip":
            self.note("skip", name, slot, words[1])
            claim.end()
            return

        fence, until, result = words[1], int(words[4]) / 1e6, "success"
        self.note("won", name, slot, fence)
        log = self.directory / "log"
        with subprocess.Popen(list(map(str, [JOB_SCRIPT, log, name, slot, self.name, fence, job.seconds]))) as process:
            while process.poll() is None:
                if news := claim.line(0.05):
                    until = int(news[1]) / 1e6
                elif time.monotonic() >= until:
                    process.kill()
                    process.wait()
                    self.note("cut", name, slot, fence)
                    result = "interrupted"
        claim.end(result)

    def serve(self) -> None:
        self.note("up", "-", 0, str(os.getpid()))
        done = int(time.time())
        while True:
            time.sleep(1 - time.time() % 1)
            now, ahead = int(time.time()), int((self.directory / f"clock-{self.name}").read_text())
            for slot in range(done + 1 + ahead, now + 1 + ahead):
                for name, job in JOBS.items():
                    if slot % job.period == 0:
                        threading.Thread(target=self.run, args=(name, slot, ahead)).start()
            done = now


if __name__ == "__main__":
    Host(Path(sys.argv[1]), sys.argv[2], sys.argv[3]).serve()
