"""A guest's disk: a range of its memory, in a nameless file that outlives QEMU but not the harness."""

import ctypes
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import product
from .host import CHECKOUT, GUEST_FILES, HarnessError, run
from .image import disk_image, vmctl

MB = 1 << 20
# Above the kernel; the disk has to end below the hole that a PC has under 4 GB.
DISK_OFFSET_MB = 128
MAX_DISK_MB = 2560
CLONE_NEWNS = 0x20000


@dataclass(frozen=True)
class Guest:
    suite: str = "bookworm"
    zone: str = "Etc/UTC"
    packages: tuple[str, ...] = ()
    crontimer: str | None = "debian"
    memory_mb: int = 512
    disk_mb: int = 768
    # The kernel has SELinux. The scenario brings the policy, and labels the tree.
    selinux: bool = False


def enter_private_mount_namespace() -> None:
    """For this thread only: no one else holds on to its mounts, and they go when it dies."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        raise HarnessError(f"Cannot make a mount namespace: {os.strerror(ctypes.get_errno())}")
    run("mount", "--make-rprivate", "/")


class Disk:
    """A guest with a script of shell functions, which run() calls on the host and qemu.boot() in the guest."""

    def __init__(self, guest: Guest, script: str) -> None:
        if guest.disk_mb > MAX_DISK_MB:
            raise HarnessError(f"A disk can have at most {MAX_DISK_MB} MB")
        self.guest = guest
        self.total_mb = guest.memory_mb + guest.disk_mb
        image = disk_image(guest.suite, guest.packages, guest.disk_mb)
        self._file = os.fdopen(os.memfd_create("guest"), "wb")
        self._file.truncate(self.total_mb * MB)
        self.path = Path(f"/proc/{os.getpid()}/fd/{self._file.fileno()}")
        self._copy_image(image)
        with self.mounted() as root:
            self._furnish(root, script)

    def close(self) -> None:
        self._file.close()

    def _copy_image(self, image: Path) -> None:
        with image.open("rb") as source:
            fd, end = source.fileno(), 0
            while True:
                try:
                    start = os.lseek(fd, end, os.SEEK_DATA)
                except OSError:  # Only a hole is left.
                    return
                self._file.seek(DISK_OFFSET_MB * MB + start)
                end = start + os.sendfile(self._file.fileno(), fd, start, os.lseek(fd, start, os.SEEK_HOLE) - start)

    def _furnish(self, root: Path, script: str) -> None:
        for name in ("step", "library.sh"):
            shutil.copy(GUEST_FILES / name, root / "scenario")
        (root / "scenario/script").write_text(script)
        shutil.copy(vmctl(), root / "usr/bin")
        (root / "usr/bin/probe").symlink_to("vmctl")

        zone = f"usr/share/zoneinfo/{self.guest.zone}"
        if not (root / zone).is_file():
            raise HarnessError(f"The guest has no zone {self.guest.zone}")
        (root / "etc/localtime").unlink(missing_ok=True)
        (root / "etc/localtime").symlink_to(f"../{zone}")
        (root / "etc/timezone").write_text(f"{self.guest.zone}\n")

        if self.guest.crontimer:
            product.install(root, self.guest.crontimer)

    @contextmanager
    def mounted(self) -> Iterator[Path]:
        """The guest's tree, between boots. Its absolute links lead to the host's files unless followed under chroot."""
        enter_private_mount_namespace()
        root = Path(tempfile.mkdtemp(prefix="crontimer-guest-"))
        try:
            options = f"loop,offset={DISK_OFFSET_MB * MB},sizelimit={self.guest.disk_mb * MB}"
            run("mount", "--no-canonicalize", "-t", "ext4", "-o", options, self.path, root)
            try:
                run("mount", "-t", "proc", "-o", "ro", "proc", root / "proc")
                yield root
            finally:
                run("umount", "--recursive", root)
        finally:
            root.rmdir()

    def read(self, path: str) -> str:
        with self.mounted() as root:
            return run("chroot", root, "cat", path)

    def journal(self) -> str:
        with self.mounted() as root:
            options = ("--directory=/var/log/journal", "--utc", "--output=short-iso-precise", "--all")
            return run("chroot", root, "journalctl", *options)

    def run(self, step: str) -> tuple[str, str]:
        """Call one of the script's functions under chroot, if it is there. Return its output and its report."""
        with self.mounted() as root:
            for name, source in (("checkout", CHECKOUT), ("shared", CHECKOUT.parent / "shared")):
                if source.is_dir():
                    run("mount", "--bind", "-o", "ro", source, root / "scenario" / name)
            report = root / "scenario/report"
            report.write_text("")
            # The PID namespace ends whatever the step leaves running.
            contained = ("unshare", "--pid", "--kill-child", "chroot", root, "env", "-i")
            output = run(*contained, "sh", "-c", '/scenario/step host "$0" 2>&1', step)
            return output, report.read_text(errors="replace")
