# SPDX-License-Identifier: MIT
"""The architectures and kernels that the rig knows, and what a guest is."""

from dataclasses import dataclass, replace

from .emulator import FOR_ARM, Emulator, PackagedForRiscv


@dataclass(frozen=True)
class Arch:
    debian: str
    kernel: str
    triple: str
    flavour: str
    qemu: str
    qemu_package: str
    console: str
    # With exact counting, an instruction takes 2 to this power nanoseconds.
    time_shift: int = 0
    # The series that it boots unless told, whose suite has its BusyBox too.
    series: str = "6.1"
    qemu_options: str = ""
    kernel_options: str = ""
    # If the boot itself can hang, as with OpenSBI 1.1 on a busy host: the
    # seconds after which to try it again.
    boots_within: float | None = None
    # Unless a guest has its own.
    emulator: Emulator | None = None


@dataclass(frozen=True)
class Series:
    name: str
    suite: str
    compiler: str
    flavour: str = "{}"
    # If there are any, the kernel is built from source with only these.
    options: tuple[str, ...] = ()
    # The suite's meta packages stand for a later series.
    superseded: bool = False

    @property
    def is_debug(self) -> bool:
        return "GCOV_KERNEL" in self.options

    def toolchain(self, arch: Arch, launcher: str = "") -> list[str]:
        """The variables with which make builds a kernel or a module."""
        name, version = self.compiler.split("-")
        return [f"ARCH={arch.kernel}", f"CROSS_COMPILE={arch.triple}-", *(
            (f"LLVM=-{version}", f"CC={launcher}{self.compiler}")
            if name == "clang" else
            (f"CC={launcher}{arch.triple}-{self.compiler}",))]


@dataclass(frozen=True)
class Guest:
    name: str
    arch: Arch
    machine: str
    cpu: str
    emulator: Emulator | PackagedForRiscv | None = None
    qemu_options: str = ""
    kernel_options: str = ""
    environment: tuple[str, ...] = ()
    # Stock QEMU for x86 is safe only with one: see stale_code/stale_int3.c.
    threads: str = "multi"
    # A board has its own number of CPUs, and its device tree is the kernel's.
    board_cpus: int = 0
    device_tree: str = ""
    # Arguments for fdtput. &PATH stands for that node's phandle.
    tree_edits: tuple[str, ...] = ()
    # If it is not the kernel's.
    user_arch: Arch | None = None
    counts_exactly: bool = True
    megabytes: int = 1024
    # A number of CPUs that does not divide among them is in one socket.
    sockets: int = 1
    # Modules of the kernel's own package, and of selftests/modules/helper.
    drivers: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()

    @property
    def programs_arch(self) -> Arch:
        return self.user_arch or self.arch


ARM64 = Arch("arm64", "arm64", "aarch64-linux-gnu", "arm64",
             "qemu-system-aarch64", "qemu-system-arm", "ttyAMA0",
             emulator=FOR_ARM)
ARM = Arch("armhf", "arm", "arm-linux-gnueabihf", "armmp",
           "qemu-system-arm", "qemu-system-arm", "ttyAMA0",
           emulator=FOR_ARM)
ARMV6 = Arch("armel", "arm", "arm-linux-gnueabi", "rpi",
             "qemu-system-arm", "qemu-system-arm", "ttyAMA0",
             emulator=FOR_ARM)
RISCV = Arch("riscv64", "riscv", "riscv64-linux-gnu", "riscv64",
             "qemu-system-riscv64", "qemu-system-misc", "ttyS0",
             series="6.12", boots_within=60)
# Two nanoseconds make the TSC agree with the model's reference cycles.
#
# On waking from S3, SeaBIOS starts the other CPUs at 0x10000 and takes its
# code away again without waiting for them. One that comes late has to find
# "cli; hlt" there, or it runs wild and may reset the machine.
X86 = Arch("amd64", "x86", "x86_64-linux-gnu", "amd64",
           "qemu-system-x86_64", "qemu-system-x86", "ttyS0", 1,
           qemu_options="-device loader,addr=0x10000,data=0xfdebf4fa,"
           "data-len=4",
           kernel_options="memmap=4K$0x10000")
# Debian's compiler for musl is a script round the host's own.
X86_MUSL = replace(X86, triple="x86_64-linux-musl")

# What a guest needs of a kernel.
BARE = tuple("""
    HIGH_RES_TIMERS MODULES MODULE_UNLOAD PRINTK BUG KALLSYMS
    MULTIUSER POSIX_TIMERS FUTEX SIGNALFD ADVISE_SYSCALLS SHMEM TMPFS
    BINFMT_ELF BINFMT_SCRIPT BLK_DEV_INITRD DEVTMPFS PROC_FS PROC_SYSCTL SYSFS
    CGROUPS MEMCG TTY SLUB""".split())
# Like the defconfigs: perf, but no tracepoints or kprobes.
LEAN = (*BARE, "SMP", "HOTPLUG_CPU", "PREEMPT", "PERF_EVENTS")
# What all of the selftests need.
SMALLEST = (*BARE, *"""
    SMP HOTPLUG_CPU NAMESPACES PID_NS USER_NS SUSPEND PM_DEBUG BLOCK SWAP
    HIBERNATION FTRACE ENABLE_DEFAULT_TRACERS""".split())
PL011 = "SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE RTC_CLASS RTC_DRV_PL031"
BOARD = {
    "arm": f"{PL011} MMU ARCH_MULTIPLATFORM ARCH_MULTI_V7 ARCH_VIRT AEABI VFP "
    "NEON COMPAT_32BIT_TIME KERNEL_GZIP",
    "arm64": PL011,
    "riscv": "MMU NONPORTABLE=n FPU RISCV_ISA_C RISCV_ISA_FALLBACK ARCH_VIRT "
    "SERIAL_8250 SERIAL_8250_CONSOLE SERIAL_OF_PLATFORM",
    "x86": "64BIT PCI ACPI SERIAL_8250 SERIAL_8250_CONSOLE RTC_CLASS "
    "RTC_DRV_CMOS HARDLOCKUP_DETECTOR UNWINDER_FRAME_POINTER KERNEL_GZIP",
}
WITH_PERF = ("PERF_EVENTS", "KPROBES")
DEBUG = tuple("""
    KASAN KASAN_INLINE PROVE_LOCKING DEBUG_ATOMIC_SLEEP PREEMPT DEBUG_PREEMPT
    UBSAN DEBUG_KMEMLEAK DEBUG_LIST DEBUG_OBJECTS DEBUG_OBJECTS_FREE
    DEBUG_OBJECTS_TIMERS DEBUG_OBJECTS_WORK DEBUG_FS GCOV_KERNEL
    DEBUG_KMEMLEAK_MEM_POOL_SIZE=100000""".split())

SERIES = {series.name: series for series in (
    Series("5.10", "bullseye", "gcc-10"),
    Series("6.1", "bookworm", "gcc-12"),
    Series("6.1-rt", "bookworm", "gcc-12", "rt-{}"),
    Series("6.12", "trixie", "gcc-14"),
    Series("7.2", "trixie-backports", "gcc-14", superseded=True),
    Series("7.3", "trixie-backports", "gcc-14"),
    Series("7.3-16k", "trixie-backports", "gcc-14", "{}-16k"),
    Series("6.1-noperf", "bookworm", "gcc-12", options=SMALLEST),
    Series("6.1-debug", "bookworm", "gcc-12",
           options=(*SMALLEST, *WITH_PERF, *DEBUG)),
    Series("6.1-bare", "bookworm", "gcc-12", options=BARE),
    Series("6.1-lean", "bookworm", "gcc-12", options=LEAN),
    Series("6.12-lean", "trixie", "gcc-12", options=LEAN),
    Series("6.1-thumb", "bookworm", "gcc-12",
           options=(*SMALLEST, *WITH_PERF, "THUMB2_KERNEL")),
    Series("6.1-clang", "bookworm", "clang-16", options=(
        *SMALLEST, *WITH_PERF, "LTO_CLANG_THIN", "CFI_CLANG",
        "ARM64_64K_PAGES", "ARM64_PSEUDO_NMI")),
)}
