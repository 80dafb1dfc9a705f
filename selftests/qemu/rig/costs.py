# SPDX-License-Identifier: MIT
"""Run selftests/costs in a guest of each architecture, beside its rivals."""

import re
import shutil
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

from . import RigError, build
from .debian import Archive, host_arch
from .guests import GUESTS
from .host import ROOT, cached, call, install
from .kernel import Kernel
from .machine import Machine
from .native import HOST
from .table import RISCV, SERIES, Arch

COLUMNS = {"arm64": "arm64", "x86-64": "x86-intel", "ARMv7": "armv7",
           "RISC-V": "riscv64"}

# Further ways to compile the inline reads.
VARIANTS = {"clang": "clang --target={} -O2", "-fPIC": "{}-gcc -O2 -fPIC",
            "-O0": "{}-gcc -O0"}

# A row's figure, or in parentheses why it has none.
Column = dict[str, int | str]
THROUGH_PERF = ", through perf"


def libperf(arch: Arch) -> list[str]:
    """Debian has it only as part of the kernel's source."""
    package = "linux-source-6.12"

    def fetch(root: Path) -> None:
        Archive(SERIES["6.12"].suite, host_arch()).unpack(root, package)
        call("tar", "-xf", f"usr/src/{package}.tar.xz", "--strip-components=1",
             *(f"{package}/tools/{name}" for name in (
                 "arch", "build", "include", "lib", "scripts")), cwd=root)
        shutil.rmtree(root / "usr")

    source = cached("libperf-source", package, fetch) / "tools/lib/perf"

    def compile_it(root: Path) -> None:
        call("make", "-C", source, f"O={root}", f"ARCH={arch.kernel}",
             f"CROSS_COMPILE={arch.triple}-",
             "EXTRA_CFLAGS=-O2 -ffunction-sections", f"{root}/libperf.a")

    built = cached(f"libperf-{arch.debian}", package, compile_it)
    return ["-DWITH_LIBPERF", f"-isystem {source}/include",
            f"{built}/libperf.a", "-Wl,--gc-sections"]


def papi(arch: Arch) -> list[str]:
    """Debian 13 has PAPI 7.1, the first that reads inline on arm64. It is
    not built for RISC-V, and 7.2 finds no PMU that it knows in that guest."""
    if arch == RISCV:
        return []
    suite = "trixie"
    libraries = [f"usr/lib/{arch.triple}/lib{name}.a"
                 for name in ("papi", "pfm")]

    def fetch(root: Path) -> None:
        Archive(suite, arch.debian).unpack(root, *(
            f"{name}:{arch.debian}" for name in ("libpapi-dev",
                                                 "libpfm4-dev")))
        # Debian 12's libc lacks C23's forms, which only add binary numbers.
        for library in libraries:
            call(f"{arch.triple}-objcopy", *(
                f"--redefine-sym=__isoc23_{name}={name}"
                for name in ("fscanf", "sscanf", "strtol")), root / library)

    root = cached(f"papi-{arch.debian}", suite, fetch)
    return ["-DWITH_PAPI", f"-isystem {root}/usr/include",
            *(f"{root}/{library}" for library in libraries)]


def variants(arch: Arch, out: Path) -> Iterator[Path]:
    """Only reads.c is compiled in the other way."""
    install("clang")
    flags = "-D_GNU_SOURCE", f"-I{ROOT}/include"
    folder = ROOT / "selftests/costs"
    for name, compiler in VARIANTS.items():
        program = out / f"with-rivals/costs{name}"
        call(*compiler.format(arch.triple).split(), *flags, "-c", "-o",
             f"{program}.o", folder / "reads.c")
        call(f"{arch.triple}-gcc", "-O2", "-static", *flags, "-o", program,
             f"{program}.o", *set(folder.glob("*.c")) - {folder / "reads.c"},
             out / "libpmcdirect.a", "-lm")
        yield program


def parse(output: str) -> Column:
    column: Column = {}
    for line in output.splitlines():
        what, value = (part.strip() for part in line.split("  ", 1))
        if what:
            column[what] = int(value) if value.strip("-").isdigit() else value
    return column


def in_guest(guest: str, script: str, files: Sequence[Path],
             cpus: int = 1) -> Column:
    """In the script, $costs runs the program. The module is not yet loaded."""
    arch = GUESTS[guest].arch
    output, errors = bytearray(), bytearray()
    machine = Machine(guest, arch.series, cpus, exact=True, load=False)
    if machine.run(
            "set -eo pipefail; cd /proc/sys/kernel; "
            "echo 0 >perf_cpu_time_max_percent; echo -1 >perf_event_paranoid; "
            f"costs='costs -e {2 ** arch.time_shift}'; {script}",
            files, output.extend, errors.extend):
        raise RigError(f"on {machine}:\n{(output + errors).decode()}")
    return parse(output.decode())


def without_rivals(arch: Arch) -> Path:
    return build.programs(arch, "costs", "RIVALS=") / "costs"


def some_rows(guest: str, option: str, cpus: int = 1) -> Column:
    """Only the rows that this option of the program chooses."""
    return in_guest(guest, f"modprobe pmcdirect; $costs {option}",
                    [without_rivals(GUESTS[guest].arch)], cpus)


def all_rows(guest: str) -> Column:
    arch = GUESTS[guest].arch
    build.programs(arch, "lib")
    (build.BUILD / arch.debian / "with-rivals").mkdir(exist_ok=True)
    program = build.BUILD / arch.debian / "with-rivals/costs"
    out = build.programs(arch, "costs", f"COSTS={program}",
                         f"RIVALS={' '.join(libperf(arch) + papi(arch))}")
    client = build.client_modules(Kernel(arch, SERIES[arch.series]))
    column = in_guest(
        guest, "unloaded=$($costs -s); modprobe pmcdirect; "
        "insmod /usr/local/bin/pmcdirect_client.ko; $costs -u $unloaded" +
        "".join(f"; costs{name} -e {2 ** arch.time_shift} -i | "
                f"sed 's/^/with {name}: /'" for name in VARIANTS),
        [program, *client, *variants(arch, out)])
    if guest != "arm64":
        return column
    many_cpus, rows = some_rows(guest, "-c", 8), list(column.items())
    after = 1 + list(column).index(next(iter(many_cpus)))
    return dict(rows[:after]) | many_cpus | dict(rows[after:])


def measure(names: Sequence[str] = tuple(COLUMNS),
            option: str = "") -> dict[str, Column]:
    def column(name: str) -> Column:
        guest = COLUMNS[name]
        return some_rows(guest, option) if option else all_rows(guest)

    with ThreadPool(2) as pool:
        return dict(zip(names, pool.map(column, names, chunksize=1)))


def measure_natively() -> dict[str, Column]:
    """Nanoseconds on this machine, under the name of its CPU."""
    cpu = re.search(r"^Model name: *(.+)", call("lscpu"), re.M)
    return {cpu[1] if cpu else HOST.debian:
            parse(call(without_rivals(HOST), "-n"))}
