# A linked crontab or the spool on a mount that does not answer keeps its jobs, and holds up no edit, reload or boot.
import lzma
import shutil
from pathlib import Path

from harness import debian
from harness.host import CHECKOUT, cached
from harness.trial import Trial


def fuse_files(suite: str) -> Path:
    """The kernel's FUSE module, unless it is built in, and a program to load it."""

    def build(entry: Path) -> None:
        unpacked = entry / "unpacked"
        debian.fetch_boot_packages(suite, unpacked)
        shutil.copy(next(unpacked.glob("**/bin/busybox")), entry)
        for module in unpacked.rglob("fuse.ko*"):
            data = module.read_bytes()
            (entry / "fuse.ko").write_bytes(lzma.decompress(data) if module.suffix == ".xz" else data)
        shutil.rmtree(unpacked)

    return cached(f"{suite}-fuse", debian.boot_files(suite).name, build)


def main(trial: Trial) -> None:
    disk = trial.disk((CHECKOUT / "tests/vm/fixtures/dead-mounts.sh").read_text())
    with disk.mounted() as root:
        shutil.copytree(fuse_files(trial.guest.suite), root / "fuse")
    trial.boot(disk)
