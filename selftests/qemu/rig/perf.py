# SPDX-License-Identifier: MIT
"""Debian's perf for a guest, where it judges the counts."""

import re
import shutil
import tempfile
from pathlib import Path

from .debian import Archive
from .host import CACHE, cached, call, install
from .table import SERIES, Arch

# A guest's command begins with this, and has for_guest() among its files.
UNPACK = "cp -r /opt/system/* /"


def copy_loaded(program: Path, packages: Path, into: Path) -> None:
    """Only the libraries that it loads, as the packages have much more."""
    for name in re.findall(r"\(NEEDED\).*\[(.*)\]",
                           call("readelf", "--dynamic", program)):
        if not (into / name).exists():
            shutil.copy(next(path for path in packages.glob(f"**/{name}")
                             if path.resolve().is_relative_to(packages)),
                        into / name)
            copy_loaded(into / name, packages, into)


def for_guest(arch: Arch, series: str) -> Path:
    """The perf that Debian has beside that series of Linux."""
    suite = SERIES[series].suite

    def fetch(root: Path) -> None:
        install("binutils")
        archive = Archive(suite, arch.debian, arch.debian)
        program = root / "system/usr/bin/perf"
        for folder in "usr/bin", "lib":
            (root / "system" / folder).mkdir(parents=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as packages:
            archive.unpack(Path(packages), *archive.closure("linux-perf"))
            shutil.copy(Path(packages, "usr/bin/perf"), program)
            copy_loaded(program, Path(packages), root / "system/lib")
        (root / "system/lib64").symlink_to("lib")

    return cached(f"perf-{arch.debian}", suite, fetch) / "system"
