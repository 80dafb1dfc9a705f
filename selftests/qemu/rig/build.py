# SPDX-License-Identifier: MIT
"""Build the project for a guest, with the project's own Makefile."""

import os
from pathlib import Path

from .debian import cross_package, host_arch
from .host import ROOT, call, install, locked
from .kernel import Kernel, source_tools
from .table import Arch

BUILD = ROOT / "build"


def make(out: Path, *arguments: str) -> Path:
    install("make")
    with locked(out):
        call("make", "-sC", ROOT, f"-j{os.cpu_count()}", "WERROR=1",
             f"OUT={out.relative_to(ROOT)}", *arguments)
    return out


def modules(kernel: Kernel, *arguments: str) -> Path:
    """Make module targets, and return the directory that holds them."""
    return make(BUILD / kernel.root.name, *kernel.make_variables, *arguments)


def module(kernel: Kernel) -> Path:
    return modules(kernel, "module") / "kmod/pmcdirect.ko"


def test_module(kernel: Kernel) -> Path:
    return (modules(kernel, "test-module") /
            "selftests/module/pmcdirect_test.ko")


def client_modules(kernel: Kernel) -> list[Path]:
    """The users of the kernel API."""
    out = modules(kernel, "client-modules")
    return [*out.glob("examples/kernel/*.ko"),
            *out.glob("selftests/client/*.ko")]


def faulty_module(kernel: Kernel) -> Path:
    return modules(kernel, "faulty-module") / "faulty/kmod/pmcdirect.ko"


def programs(arch: Arch, *targets: str) -> Path:
    """Make user-space targets, and return the directory that holds them."""
    install(cross_package("gcc", arch),
            "libc6-dev" if arch.debian == host_arch()
            else f"libc6-dev-{arch.debian}-cross")
    return make(BUILD / arch.debian, f"CROSS_COMPILE={arch.triple}-",
                "LDFLAGS=-static", *targets)


def selftests(arch: Arch, *names: str) -> list[Path]:
    paths = [BUILD / arch.debian / "selftests" / name for name in names]
    programs(arch, f"KSELFTEST={source_tools()}",
             *(str(path.relative_to(ROOT)) for path in paths))
    return paths


def release(into: Path) -> Path:
    """Unpack what "make dist" makes, and return its directory."""
    into.mkdir(parents=True, exist_ok=True)
    call("make", "-sC", ROOT, "dist", f"TARBALL={into}/release.tar.gz")
    call("tar", "-xf", "release.tar.gz", cwd=into)
    return next(into.glob("pmcdirect-*"))


def compile_for_guest(arch: Arch, source: Path, program: Path) -> None:
    library = programs(arch, "lib") / "libpmcdirect.a"
    call(f"{arch.triple}-gcc", "-static", "-O2", "-pthread",
         f"-I{ROOT}/include", "-o", program, source, library, "-lm")
