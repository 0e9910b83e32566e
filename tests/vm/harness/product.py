"""How crontimer gets into a guest: as the Debian packages, built from the checkout or from a commit."""

import functools
import hashlib
import shutil
from pathlib import Path

from .host import CHECKOUT, cached, locked, run

DIALECTS = ("debian", "cronie")
BUILDS = CHECKOUT / "build-vm"
# Hosts may have this one, so it must be possible to upgrade from it.
OLDEST_RELEASE = "f8e06a0d96417118afe2103e8a476890b309151a"
RELEASE_0_2_0 = "89fda7a84da3b596383ef4b0d25472d89f06f9b4"
RELEASE_0_3_0 = "3a21fd11b8bf7f33f7947124af656866e871f379"
RELEASE_0_4_0 = "413ecc792b2984a5feaa339b70090e9e723c8c9f"
FLEET_PACKAGE = "crontimer-fleet*"
GUEST_PACKAGES = "scenario/packages"
# What takes time and changes nothing in the programs is left out. The scenario package-build leaves out nothing.
QUICK_BUILD = {
    "DEB_BUILD_OPTIONS": "nocheck nostrip noautodbgsym parallel=2",
    "DEB_CFLAGS_STRIP": "-g",
    "DPKG_DEB_COMPRESSOR_TYPE": "none",
}

# Set by --commit: this commit stands in for the working tree.
chosen_commit: str | None = None


def sources() -> list[Path]:
    return sorted(path for path in CHECKOUT.iterdir() if not path.name.startswith((".", "build")))


def fingerprint() -> str:
    tops = [path for path in sources() if path.name not in ("tests", "docs", "tools")]
    files = sorted(file for top in tops for file in (top, *top.rglob("*")) if file.is_file())
    return hashlib.sha256(repr([(file, file.stat().st_mtime_ns) for file in files]).encode()).hexdigest()


def build_in(tree: Path, dialect: str) -> None:
    run(CHECKOUT / "tools/install-deps", "package")
    settings = {"DIALECT": dialect, "DEB_RULES_REQUIRES_ROOT": "no"}
    run("debian/rules", "binary", cwd=tree, env=QUICK_BUILD | settings)


def read_packages(directory: Path) -> dict[str, bytes]:
    """Without crontimer-fleet, which needs libpq."""
    return {path.name: path.read_bytes() for path in directory.glob("*.deb") if not path.match(FLEET_PACKAGE)}


def build(place: Path, dialect: str) -> None:
    """Build in a tree of links to the checkout, whose object files are kept from one build to the next."""
    tree = place / "source"
    tree.mkdir(parents=True, exist_ok=True)
    for stale in (*place.glob("*.deb"), *(path for path in tree.iterdir() if path.is_symlink())):
        stale.unlink()
    shutil.rmtree(tree / "debian", ignore_errors=True)
    shutil.copytree(CHECKOUT / "debian", tree / "debian")
    for source in sources():
        if source.name != "debian":
            (tree / source.name).symlink_to(source)
    build_in(tree, dialect)


@functools.cache
def working_tree_packages(dialect: str) -> dict[str, bytes]:
    """They are brought up to date once per process."""
    place = BUILDS / f"{dialect}-packages"
    with locked(BUILDS / f"{dialect}-packages.lock"):
        stamp, wanted = place / "stamp", fingerprint()
        if not stamp.exists() or stamp.read_text() != wanted:
            stamp.unlink(missing_ok=True)
            build(place, dialect)
            stamp.write_text(wanted)
        if not (link := BUILDS / dialect).is_symlink():
            shutil.rmtree(link, ignore_errors=True)
            link.symlink_to(next(place.glob("source/obj-*")))
        return read_packages(place)


def commit_build(commit: str, dialect: str) -> Path:
    """A cached directory with a commit's packages, and their build directory as "obj"."""

    def build_commit(entry: Path) -> None:
        tree = entry / "source"
        tree.mkdir()
        run("git", "-C", CHECKOUT, "archive", "--output", entry / "source.tar", commit)
        run("tar", "--extract", "--file", entry / "source.tar", cwd=tree)
        (entry / "source.tar").unlink()
        build_in(tree, dialect)
        next(tree.glob("obj-*")).rename(entry / "obj")
        shutil.rmtree(tree)

    return cached("commit", (commit, dialect), build_commit)


def released_packages(commit: str = OLDEST_RELEASE, dialect: str = "debian") -> dict[str, bytes]:
    return read_packages(commit_build(commit, dialect))


def packages(dialect: str) -> dict[str, bytes]:
    """The packages under test, by file name."""
    return released_packages(chosen_commit, dialect) if chosen_commit else working_tree_packages(dialect)


def staged(dialect: str) -> Path:
    """The packages' build directory, up to date, for scenarios that run a program on the host."""
    if chosen_commit:
        return commit_build(chosen_commit, dialect) / "obj"
    working_tree_packages(dialect)
    return BUILDS / dialect


def fleet_package() -> bytes:
    staged("debian")
    place = commit_build(chosen_commit, "debian") if chosen_commit else BUILDS / "debian-packages"
    return next(place.glob("crontimer-fleet_*.deb")).read_bytes()


def supply(root: Path, files: dict[str, bytes]) -> list[str]:
    """Put package files into a guest, and return their paths there."""
    (root / GUEST_PACKAGES).mkdir(exist_ok=True)
    for name, content in files.items():
        (root / GUEST_PACKAGES / name).write_bytes(content)
    return [f"/{GUEST_PACKAGES}/{name}" for name in files]


def install(root: Path, dialect: str) -> None:
    run("chroot", root, "dpkg", "--install", *supply(root, packages(dialect)))
