# SPDX-License-Identifier: MIT
"""Build the project for a guest, with the project's own Makefile."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from .debian import cross_package, host_arch
from .host import ROOT, call, install, locked
from .kernel import Kernel, kselftest
from .table import X86, X86_MUSL, Arch

BUILD = ROOT / "build"
# What the subcommands compare, report, plot and record need.
PACKAGES = ("pkgconf", "libjansson-dev", "libcairo2-dev", "libdw-dev")


@cache
def make(out: Path, *arguments: str) -> Path:
    """Once in a run, since even a make with nothing to do takes a second."""
    install("make", "ccache")
    with locked(out):
        call("make", "-sC", ROOT, f"-j{os.cpu_count()}", "WERROR=1",
             f"OUT={out.relative_to(ROOT)}", *arguments)
    return out


def modules(kernel: Kernel, *arguments: str) -> Path:
    """Make module targets, and return the directory that holds them."""
    return make(BUILD / kernel.root.name, *kernel.make_variables,
                "KCFLAGS=-g0", *arguments)


def module(kernel: Kernel) -> Path:
    return modules(kernel, "module") / "kmod/pmcdirect.ko"


def module_with_hook(kernel: Kernel, hook: str) -> Path:
    return (modules(kernel, "module-with-hook", f"HOOK={hook}") /
            f"hooks/{hook}.ko")


def test_module(kernel: Kernel) -> Path:
    return (modules(kernel, "test-module") /
            "selftests/modules/helper/pmcdirect_test.ko")


def client_modules(kernel: Kernel) -> list[Path]:
    """The users of the kernel API."""
    out = modules(kernel, "client-modules")
    return [*out.glob("examples/kernel/*.ko"),
            *out.glob("selftests/modules/client/*.ko")]


def faulty_module(kernel: Kernel) -> Path:
    return modules(kernel, "faulty-module") / "faulty/kmod/pmcdirect.ko"


def compiler_packages(arch: Arch) -> list[str]:
    return [cross_package("gcc", arch), *["musl-dev"] * (arch == X86_MUSL),
            "libc6-dev" if arch.debian == host_arch()
            else f"libc6-dev-{arch.debian}-cross"]


def install_compiler(arch: Arch) -> None:
    install(*compiler_packages(arch))


def compiler(arch: Arch) -> tuple[str, ...]:
    """For make. With ccache, a fresh checkout compiles only what is new.
    Debugging information would take a quarter of the time."""
    install_compiler(arch)
    install("ccache")
    # musl has no headers of the kernel, and finds glibc's only after its own.
    for_musl = ("AR=ar", "CPPFLAGS=-idirafter /usr/include "
                f"-idirafter /usr/include/{X86.triple}") * (arch == X86_MUSL)
    return (f"CROSS_COMPILE={arch.triple}-", f"CC=ccache {arch.triple}-gcc",
            "CFLAGS=-O2", *for_musl)


def programs(arch: Arch, *targets: str) -> Path:
    """Make user-space targets, and return the directory that holds them."""
    return make(BUILD / ("musl" if arch == X86_MUSL else arch.debian),
                *compiler(arch), "LDFLAGS=-static", "PACKAGES=", *targets)


def command_objects(out: Path) -> list[Path]:
    return [out / name
            for name in (out / "pmcdirect.objects").read_text().split()]


def whole_command(arch: Arch) -> Path:
    """For this machine, with its packages. It shares the other's objects."""
    install(*PACKAGES)
    out = programs(arch, "lib")
    make(out, *compiler(arch), f"COMMAND={out}/with-packages/pmcdirect",
         "command")
    return out / "with-packages/pmcdirect"


def selftests(arch: Arch, *names: str) -> list[Path]:
    """The programs themselves, and last of all their helper, bare."""
    out = programs(arch, "selftests", f"KSELFTEST={kselftest()}",
                   f"TESTS={' '.join(names)}")
    return [out / "selftests" / name for name in (*names, "bare")]


def kselftest_tree(arch: Arch, tree: Path, names: Sequence[str],
                   out: Path | None = None, more: Sequence[str] = ()) -> Path:
    """Install these tests in the form that a board gets."""
    library = programs(arch, "lib")
    make(out or library, "-C", "selftests", f"OUT={out or library}", "install",
         *compiler(arch), "LDFLAGS=-static",
         f"KSELFTEST={kselftest()}", f"TESTS={' '.join(names)}",
         f"INSTALL_PATH={tree}", *more)
    return tree


def release(into: Path) -> Path:
    """Unpack what "make dist" makes, and return its directory."""
    into.mkdir(parents=True, exist_ok=True)
    call("make", "-sC", ROOT, "dist", f"TARBALL={into}/release.tar.gz")
    call("tar", "-xf", "release.tar.gz", cwd=into)
    return next(into.glob("pmcdirect-*"))


def earlier_release(into: Path, commit: str) -> Path:
    """Unpack that commit from the repository, and return its directory."""
    source = into / f"release-{commit}"
    source.mkdir(parents=True)
    call("git", "archive", "-o", f"{source}.tar", commit, cwd=ROOT)
    call("tar", "-xf", f"{source}.tar", cwd=source)
    return source


def compile_for_guest(arch: Arch, source: Path, program: Path) -> None:
    library = programs(arch, "lib") / "libpmcdirect.a"
    call(f"{arch.triple}-gcc", "-static", "-O2", "-pthread",
         f"-I{ROOT}/include", "-o", program, source, library, "-lm")
