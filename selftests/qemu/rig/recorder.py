# SPDX-License-Identifier: MIT
"""pmcdirect record for a guest, with Debian's elfutils for its CPU."""

import shutil
from pathlib import Path

from . import build
from .debian import Archive
from .host import cached, install
from .perf import copy_loaded
from .table import SERIES, Arch


def elfutils(arch: Arch) -> Path:
    """It lacks the headers of the C library, as the compiler has its own."""
    suite = SERIES[arch.series].suite

    def fetch(root: Path) -> None:
        archive = Archive(suite, arch.debian, arch.debian)
        archive.unpack(root, *(
            name for name in archive.closure("libdw-dev")
            if not name.startswith(("libc6-dev", "linux-libc-dev"))))

    return cached(f"elfutils-{arch.debian}", suite, fetch)


def add_to(system: Path, arch: Arch) -> None:
    """Fill a tree that session.run() can lay over the guest's own."""
    install("pkgconf", "binutils")
    packages = elfutils(arch)
    out = build.programs(arch, "lib")
    command = out / "with-elfutils/pmcdirect"
    libraries = f"usr/lib/{arch.triple}"
    # The linker gets only elfutils, which may need a later C library than the
    # compiler's. The guest has that one.
    linked = command.with_name("libraries")
    linked.mkdir(parents=True, exist_ok=True)
    for name in "libdw.so", "libelf.so":
        shutil.copy(packages / libraries / name, linked)
    build.make(out, *build.compiler(arch), f"COMMAND={command}",
               f"PKG_CONFIG=PKG_CONFIG_LIBDIR={packages}/{libraries}/"
               "pkgconfig pkgconf", "PACKAGES=libdw",
               f"CPPFLAGS=-isystem {packages}/usr/include",
               f"LDFLAGS=-L{linked} -Wl,--allow-shlib-undefined", "command")
    for folder in "usr/bin", "lib":
        (system / folder).mkdir(parents=True, exist_ok=True)
    (system / "lib64").symlink_to("lib")
    for program in command, command.with_name("pmcdirect-record"):
        shutil.copy(program, system / "usr/bin")
        copy_loaded(program, packages, system / "lib")
