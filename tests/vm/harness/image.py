"""Cached file system images: a Debian tree with extra packages, made ready for scenarios."""

from pathlib import Path

from .debian import base_tree, scratch_tree
from .host import GUEST_FILES, cached, run

# What crontimer-cron depends on, beyond the base tree.
DEPENDENCIES = ("cron-daemon-common", "sensible-utils")


def install_packages(tree: Path, packages: tuple[str, ...]) -> None:
    no_daemons = tree / "usr/sbin/policy-rc.d"
    no_daemons.write_text("#!/bin/sh\nexit 101\n")
    no_daemons.chmod(0o755)
    install = ("chroot", tree, "apt-get", "install", "--yes", "--no-install-recommends")
    run(*install, *packages, env={"DEBIAN_FRONTEND": "noninteractive"})
    # Debian's own jobs come only with a package that a scenario has asked for.
    wants_crontab = (tree / "etc/crontab").exists()
    run(*install, *DEPENDENCIES, env={"DEBIAN_FRONTEND": "noninteractive"})
    if not wants_crontab:
        (tree / "etc/crontab").unlink()
    no_daemons.unlink()


def disk_image(suite: str, packages: tuple[str, ...], size_mb: int) -> Path:
    base = base_tree(suite)
    prepare = (GUEST_FILES / "prepare").read_text()

    def build(entry: Path) -> None:
        with scratch_tree(suite) as tree:
            install_packages(tree, packages)
            run("chroot", tree, "sh", "-c", prepare)
            # Tables that are left uninitialised would be written by a kernel thread in every guest.
            run("mkfs.ext4", "-q", "-b4096", "-Elazy_itable_init=0", "-d", tree, entry / "image", f"{size_mb}M")

    inputs = (base.parent.name, prepare, sorted(packages), DEPENDENCIES, size_mb)
    return cached(f"{suite}-image", inputs, build) / "image"


def package_files(suite: str, packages: tuple[str, ...]) -> list[Path]:
    """For a guest to install by itself."""

    def build(entry: Path) -> None:
        with scratch_tree(suite) as tree:
            run("chroot", tree, "apt-get", "download", *packages)
            run("mv", *tree.glob("*.deb"), entry)

    return sorted(cached(f"{suite}-files", sorted(packages), build).glob("*.deb"))


def vmctl() -> Path:
    source = GUEST_FILES / "vmctl.c"

    def build(entry: Path) -> None:
        run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-static", "-s", "-o", entry / "vmctl", source)

    return cached("vmctl", source.read_bytes(), build) / "vmctl"
