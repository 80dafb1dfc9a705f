# SPDX-License-Identifier: MIT
"""The file system of a guest: BusyBox, the module and the user's files."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import RigError, build
from .debian import Archive
from .host import ROOT, cached, call, install
from .table import SERIES, Arch


def busybox(arch: Arch) -> Path:
    suite = SERIES[arch.series].suite

    def fetch(root: Path) -> None:
        Archive(suite, arch.debian).unpack(
            root, f"busybox-static:{arch.debian}")

    return next(cached(f"busybox-{arch.debian}", suite, fetch).glob(
        "**/bin/busybox"))


def add_files(arch: Arch, files: Sequence[Path], tree: Path) -> None:
    """A file goes on the guest's PATH, and a directory into its /opt."""
    for file in files:
        into = tree / ("opt" if file.is_dir() else "usr/local/bin")
        target = into / file.name.removesuffix(".c")
        if target.exists():
            raise RigError(f"two added files would both be '{target.name}' in "
                           "the guest: rename one")
        if file.is_dir():
            shutil.copytree(file, target)
        elif file.suffix == ".c":
            build.compile_for_guest(arch, file.resolve(), target)
        else:
            shutil.copy(file, target)
        target.chmod(0o755)


def add_module(tree: Path, release: str, module: Path, load: bool) -> None:
    modules = tree / "lib/modules" / release
    modules.mkdir(parents=True)
    shutil.copy(module, modules / "pmcdirect.ko")
    (modules / "modules.dep").write_text("pmcdirect.ko:\n")
    if load:
        (tree / "etc/load-module").touch()


def add_drivers(tree: Path, drivers: Sequence[Path]) -> None:
    """setup.sh loads them."""
    (tree / "etc/drivers").mkdir()
    for driver in drivers:
        shutil.copy(driver, tree / "etc/drivers")


def fill(tree: Path, arch: Arch, files: Sequence[Path], command: str) -> None:
    for name in ("bin", "sbin", "usr/bin", "usr/sbin", "usr/local/bin", "dev",
                 "proc", "sys", "tmp", "root", "etc"):
        (tree / name).mkdir(parents=True)

    add_files(arch, files, tree)
    shutil.copy(busybox(arch), tree / "bin")
    programs = build.programs(arch, "guest-init", "command")
    shutil.copy(programs / "selftests/qemu/init", tree)
    shutil.copy(programs / "pmcdirect", tree / "usr/bin")
    shutil.copy(ROOT / "selftests/qemu/setup.sh", tree / "etc")
    (tree / "etc/command").write_bytes(
        command.encode(errors="surrogateescape"))


def pack(tree: Path) -> Path:
    install("cpio")
    # Whatever the umask here, unprivileged users there need to get in.
    call("chmod", "-R", "a+rX", tree)
    archive = tree.with_suffix(".cpio")
    call("cpio", "--create", "--null", "--format=newc", "--owner=0:0", "-O",
         archive, cwd=tree, stdin=call("find", ".", "-print0", cwd=tree))
    return archive


def with_libraries(root: Path, *programs: Path) -> None:
    """Copies what these programs of the host load into that tree."""
    for name in re.findall(r"\s(/(?:usr/)?lib\S+) \(",
                           call("ldd", *programs)):
        (root / name[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(name, root / name[1:])
