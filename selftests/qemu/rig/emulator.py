# SPDX-License-Identifier: MIT
"""Other QEMUs from Debian, for machines that the host's own lacks."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import patches, patches_arm, patches_x86
from .debian import Archive, host_arch, make_runnable
from .host import ROOT, cached, call, install

CONFIGURE = (
    "--without-default-features", "--without-default-devices", "--enable-tcg",
    "--disable-werror", "--disable-debug-info", "--enable-fdt=system",
    "--disable-stack-protector",
    "--disable-install-blobs", "--with-git-submodules=ignore",
    "--firmwarepath=/usr/share/qemu:/usr/share/seabios")

# The optimisation of files in which no guest spends time, and which are most.
NEVER_HOT = re.compile(
    r"(: c_COMPILER (?!\S*(tcg|fpu|softmmu|target|util|qom|replay|cpu|intc|"
    r"timer|irq)\b)\S+.*\n(?: .*\n)*? ARGS = .*? )-O2")


@dataclass(frozen=True)
class Emulator:
    """One target of Debian's QEMU source, with the rig's changes."""

    target: str
    devices: tuple[str, ...]
    directory: str
    changes: patches.Patches
    # Patterns for files in selftests/qemu, and where they go below directory.
    added: tuple[str, ...]
    added_to: str = ""

    def added_files(self) -> list[Path]:
        return sorted(file for pattern in self.added
                      for file in (ROOT / "selftests/qemu").glob(pattern))

    def patch(self, source: Path) -> None:
        patches.insert(self.changes, source / self.directory)
        for file in self.added_files():
            shutil.copy(file, source / self.directory / self.added_to)
        (source / f"configs/devices/{self.target}-softmmu/rig.mak").write_text(
            "".join(f"CONFIG_{device}=y\n" for device in self.devices))

    @property
    def program(self) -> str:
        return f"qemu-system-{self.target}"

    def command(self) -> list[str]:
        added = [file.read_bytes() for emulator in BUILT
                 for file in emulator.added_files()]
        root = cached("qemu", (BUILT, patches.TRANSLATOR, CONFIGURE, added),
                      compile_all, 8)
        return [f"{root}/{self.program}"]


def compile_all(root: Path) -> None:
    """In one build, since the targets share most of their code."""
    source = root / "source"
    install("gcc", "make", "dpkg-dev", "meson", "ninja-build", "pkgconf",
            "libglib2.0-dev", "libpixman-1-dev", "libfdt-dev", "zlib1g-dev")
    Archive("bookworm", "source").unpack_source(source, "qemu")
    patches.insert(patches.TRANSLATOR, source / "accel/tcg")
    for emulator in BUILT:
        emulator.patch(source)
    targets = [emulator.target for emulator in BUILT]
    call("./configure", *CONFIGURE,
         f"--target-list={','.join(f'{name}-softmmu' for name in targets)}",
         *(f"--with-devices-{name}=rig" for name in targets), cwd=source)
    rules = source / "build/build.ninja"
    rules.write_text(NEVER_HOT.sub(r"\1-O0", rules.read_text()))
    call("ninja", f"-j{os.cpu_count()}",
         *(emulator.program for emulator in BUILT), cwd=source / "build")
    for emulator in BUILT:
        (source / "build" / emulator.program).rename(root / emulator.program)
    shutil.rmtree(source)


@dataclass(frozen=True)
class PackagedForRiscv:
    """The QEMU and OpenSBI of another suite. On RISC-V, version 7.2 ignores
    the mode filters, and Debian 13's 10.0 raises no overflow interrupt."""

    suite: str

    def fetch(self, root: Path) -> None:
        archive = Archive(self.suite, host_arch())
        archive.unpack(root, *archive.closure("qemu-system-riscv", "opensbi"))
        make_runnable(root)

    def command(self) -> list[str]:
        root = cached("qemu-for-riscv", self, self.fetch)
        return [f"{root}/usr/bin/qemu-system-riscv64", "-bios",
                f"{root}/usr/lib/riscv64-linux-gnu/opensbi/generic/"
                "fw_dynamic.bin"]


WITH_X86_PMU = Emulator(
    "x86_64", ("I440FX", "GENERIC_LOADER"), "target/i386", patches_x86.X86,
    ("pmu_model/*", "stale_code/stale_int3.c"), "tcg/sysemu")

FOR_ARM = Emulator("aarch64", (
    "ARM_VIRT", "RASPI", "OR_IRQ", "UNIMP", "ARM_GICV3_TCG", "ARM_V7M",
    "SEMIHOSTING", "ARM_COMPATIBLE_SEMIHOSTING", "VEXPRESS", "CUBIEBOARD",
    "IDE_QDEV", "ALLWINNER_H3"), "target/arm", patches_arm.ARM,
    ("arm_model/*", "old_cores/*", "stale_code/stale_icache.c"))

BUILT = (WITH_X86_PMU, FOR_ARM)
