"""Debian trees and kernels, fetched once and cached."""

import lzma
import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .host import GUEST_FILES, cached, run

SUITES = ("bookworm", "trixie")
PACKAGES = (
    "systemd,systemd-sysv,dbus,tzdata,libpam-systemd,libpam-runtime,passwd,procps,"
    "libmd0,libjansson4,libsmartcols1,libcurl4"
)
PMEM_MODULES = ("libnvdimm", "nd_btt", "nd_pmem", "nd_e820")
DECOMPRESSORS = {b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd", b"\x02\x21\x4c\x18": "lz4"}


def host_mirror() -> list[str]:
    """The host's Debian mirror, or nothing to leave the choice to mmdebstrap."""
    return run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[:1]


def base_tree(suite: str) -> Path:
    options = [
        "--variant=apt",
        "--skip=cleanup/apt/lists",
        f"--include={PACKAGES}",
        "--dpkgopt=force-unsafe-io",
        "--dpkgopt=path-exclude=/usr/share/locale/*",
        "--dpkgopt=path-exclude=/usr/share/doc/*",
    ]

    def build(entry: Path) -> None:
        # Another scenario that makes its mount namespace meanwhile would keep this tree's /proc mounted for good.
        run("unshare", "--mount", "mmdebstrap", *options, suite, entry / "tree", *host_mirror())

    return cached(suite, options, build) / "tree"


@contextmanager
def scratch_tree(suite: str) -> Iterator[Path]:
    """A copy of the base tree with fresh package lists, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="crontimer-tree-") as scratch:
        tree = Path(scratch, "tree")
        run("cp", "-a", base_tree(suite), tree)
        run("chroot", tree, "apt-get", "update")
        yield tree


def fetch_boot_packages(suite: str, into: Path) -> None:
    """Unpack the suite's cloud kernel and busybox, without installing them anywhere."""
    with scratch_tree(suite) as tree:
        depends = run("chroot", tree, "apt-cache", "depends", "linux-image-cloud-amd64")
        image = re.findall(r"Depends: (linux-image-\S+)", depends)[0]
        run("chroot", tree, "apt-get", "download", image, "busybox-static")
        for package in tree.glob("*.deb"):
            run("dpkg-deb", "--extract", package, into)


def decompress_kernel(image: bytes) -> bytes:
    """Take the ELF file out of a bzImage (see the x86 boot protocol), to spare each guest the decompression."""
    offset, length = struct.unpack_from("<II", image, 0x248)
    start = (image[0x1F1] + 1) * 512 + offset
    payload = image[start : start + length - 4]  # The last four bytes hold the size.
    return subprocess.run([DECOMPRESSORS[payload[:4]], "-dc"], input=payload, capture_output=True, check=True).stdout


def boot_files(suite: str) -> Path:
    """A directory with vmlinux, and an initrd that mounts the top of memory as the root file system."""
    init = GUEST_FILES / "init"

    def build(entry: Path) -> None:
        unpacked, initrd = entry / "unpacked", entry / "initrd.d"
        fetch_boot_packages(suite, unpacked)
        (entry / "vmlinux").write_bytes(decompress_kernel(next(unpacked.glob("boot/vmlinuz-*")).read_bytes()))
        initrd.mkdir()
        shutil.copy(init, initrd)
        shutil.copy(next(unpacked.glob("**/bin/busybox")), initrd)
        for name in PMEM_MODULES:
            module = next(unpacked.rglob(f"{name}.ko*"))
            data = module.read_bytes()
            (initrd / f"{name}.ko").write_bytes(lzma.decompress(data) if module.suffix == ".xz" else data)
        run("sh", "-ec", "find . | cpio --create --format=newc >../initrd", cwd=initrd)
        shutil.rmtree(unpacked)
        shutil.rmtree(initrd)

    return cached(f"{suite}-boot", init.read_bytes(), build)
