"""At most two VMs on the whole machine, first come, first served."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from .host import locked

SLOTS = 2
LOCKS = Path("/run/lock/crontimer-vm")
this_thread = threading.local()


@contextmanager
def head_of_queue() -> Iterator[None]:
    """Each waiter locks a ticket, and waits for the earlier ones. A waiter's death frees its lock."""
    queue = LOCKS / "queue"
    with ExitStack() as stack:
        with locked(LOCKS / "ticket-machine"):
            earlier = list(queue.glob("*"))
            ticket = queue / f"{time.monotonic_ns()}-{os.getpid()}"
            stack.enter_context(locked(ticket))
            stack.callback(ticket.unlink, missing_ok=True)
        for other in earlier:
            with suppress(FileNotFoundError), other.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                other.unlink()
        yield


def take_slot() -> IO[str]:
    """Wait for a slot. It is held until every process has closed the returned file."""
    with head_of_queue():
        while True:
            for number in range(SLOTS):
                file = (LOCKS / f"slot-{number}").open("a")
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    file.close()
                else:
                    return file
            time.sleep(0.1)


@contextmanager
def held_slot() -> Iterator[IO[str]]:
    """Boots inside share one slot, so that a scenario with many of them queues only once."""
    if slot := getattr(this_thread, "slot", None):
        yield slot
        return
    with take_slot() as this_thread.slot:
        try:
            yield this_thread.slot
        finally:
            this_thread.slot = None
