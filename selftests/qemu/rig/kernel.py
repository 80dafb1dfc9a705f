# SPDX-License-Identifier: MIT
"""Debian's kernels, with what it takes to build modules for them."""

import lzma
import os
import shutil
from pathlib import Path

from .debian import Archive, cross_package, host_arch, make_runnable
from .guests import GUESTS
from .host import cached, call, install
from .source import Objects, source
from .table import SERIES, Arch, Series

# Raise this when the contents of a cached directory change.
RECIPE = 3
XZ_MAGIC = b"\xfd7zXZ\0\0"


def decompress(image: Path) -> None:
    """That would take a guest 15 seconds at every boot. QEMU starts the ELF
    file inside at its entry point for PVH."""
    packed = image.read_bytes()
    image.write_bytes(lzma.LZMADecompressor().decompress(
        packed[packed.index(XZ_MAGIC):]))


class Kernel:
    """An image, its headers and the compiler that built it."""

    def __init__(self, arch: Arch, series: Series) -> None:
        self.arch = arch
        self.series = series
        self.device_trees = sorted({
            guest.device_tree for guest in GUESTS.values()
            if guest.device_tree and guest.arch == arch
            and not series.options})
        self.root = cached(
            f"linux-{series.name}-{arch.debian}",
            (RECIPE, series, arch.triple, arch.flavour, *self.device_trees),
            self.compile if series.options else self.fetch,
            15 if series.is_debug else 6 * bool(series.options))
        self.image = self.root / "vmlinuz"
        self.headers = next(
            self.root.glob("usr/src/linux-headers-*/.config")).parent
        self.release = self.headers.name.removeprefix("linux-headers-")
        self.make_variables = [
            f"KDIR={self.headers}", *series.toolchain(arch, "ccache "),
            f"PATH={self.root}/usr/bin:{os.defpath}"]
        install("ccache")
        if series.is_debug:
            self.make_variables += ["GCOV_PROFILE=y", "UBSAN_SANITIZE=y"]

    def fetch(self, root: Path) -> None:
        archive = Archive(self.series.suite, self.arch.debian)
        flavour = self.series.flavour.format(self.arch.flavour)
        foreign = f":{self.arch.debian}"

        # Names with an ABI number vanish from mirrors; meta packages stay.
        headers = (
            archive.newest(f"^linux-headers-{self.series.name}[.][^-]*-"
                           f"{flavour}$") if self.series.superseded
            else archive.needed(f"linux-headers-{flavour}{foreign}",
                                r"linux-headers-\d[^:>\s]*")) + foreign
        archive.unpack(root, *archive.closure(
            cross_package(self.series.compiler, self.arch),
            archive.needed(headers, r"linux-kbuild-[^:>\s]*")))
        make_runnable(root)
        archive.unpack(root, headers, archive.needed(
            headers, r"linux-headers-[^:>\s]*-common(?:-rt)?"))
        for makefile in root.glob("usr/src/linux-headers-*/Makefile"):
            makefile.write_text(makefile.read_text().replace(
                "/usr/src/linux-headers-", f"{root}/usr/src/linux-headers-"))
            # Without this, kbuild spends no time on type information.
            makefile.with_name("vmlinux").unlink(missing_ok=True)

        image = headers.replace("-headers-", "-image-")
        binary = archive.dependency(image, r"linux-binary-[^:>\s]*")
        archive.unpack(root / "image", binary + foreign if binary else image)
        next(path for path in (root / "image").rglob("vmlinu[xz]*")
             if not path.is_symlink()).rename(root / "vmlinuz")
        if self.arch.kernel == "x86" and "CONFIG_KERNEL_XZ=y" in next(
                root.glob("usr/src/linux-headers-*/.config")).read_text():
            decompress(root / "vmlinuz")
        for tree in (root / "image").rglob("*.dtb"):
            if tree.name in self.device_trees:
                shutil.copy(tree, root)
        shutil.rmtree(root / "image")

    def drivers(self, names: tuple[str, ...]) -> list[Path]:
        """Those modules of Debian's. A kernel from source has none."""
        def fetch(root: Path) -> None:
            archive = Archive(self.series.suite, self.arch.debian)
            foreign = f":{self.arch.debian}"
            image = f"linux-image-{self.release}"
            modules = archive.dependency(image + foreign,
                                         r"linux-modules-[^:>\s]*")
            archive.unpack(root / "all", (modules or image) + foreign)
            for name in names:
                found = next((root / "all").rglob(f"{name}.ko*"))
                data = found.read_bytes()
                (root / f"{name}.ko").write_bytes(
                    lzma.decompress(data) if found.suffix == ".xz" else data)
            shutil.rmtree(root / "all")

        if not names or self.series.options:
            return []
        root = cached(f"drivers-{self.release}", names, fetch)
        return [root / f"{name}.ko" for name in names]

    def compile(self, root: Path) -> None:
        """Leaves the same layout as fetch(), but uses the host's compiler."""
        objects = Objects(source(self.series), root / "objects", self.arch,
                          self.series)
        objects.configure()
        shutil.copy(objects.build(), root / "vmlinuz")
        (root / "usr/src").mkdir(parents=True)
        objects.path.rename(root / f"usr/src/linux-headers-{objects.release}")


def source_tools() -> Path:
    """A kernel tree with only kselftest's own files and checkpatch."""
    series = SERIES["6.12"]
    package = f"linux-source-{series.name}"
    wanted = (*(f"tools/testing/selftests/{name}" for name in (
        "kselftest.h", "kselftest_harness.h", "lib.mk", "run_kselftest.sh",
        "kselftest")), "scripts/checkpatch.pl", "scripts/spelling.txt",
        "scripts/const_structs.checkpatch")

    def fetch(root: Path) -> None:
        install("xz-utils")
        Archive(series.suite, host_arch()).unpack(root, package)
        call("tar", "-xf", f"usr/src/{package}.tar.xz", "--strip-components=1",
             *(f"{package}/{name}" for name in wanted), cwd=root)
        shutil.rmtree(root / "usr")

    return cached("linux-tools", (package, wanted), fetch)


def kselftest() -> Path:
    """With rsync, by which its rules install the tests."""
    install("rsync")
    return source_tools() / "tools/testing/selftests"
