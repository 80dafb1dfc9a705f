# SPDX-License-Identifier: MIT
"""The architectures, kernels and guests that the rig knows."""

from dataclasses import dataclass, replace

from .emulator import FOR_ARM, WITH_X86_PMU, Emulator, PackagedForRiscv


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

# QEMU 7.2's CMPXCHG16B can leave part of a pointer in EFLAGS.
X86_CPU = "qemu64,-cx16"
NO_DRIVER = "initcall_blacklist=init_hw_perf_events"


def x86(name: str, vendor: str, family: int, model: int, pmu: str,
        options: str = "") -> Guest:
    level = 0x23 if "version=6" in pmu else 0x1a
    return Guest(name, X86, "pc",
                 f"{X86_CPU},vendor={vendor},family={family},model={model},"
                 f"level={level},xlevel=0x80000022,-svm,+rdtscp,+arat",
                 WITH_X86_PMU, f"-device x86-pmu,{pmu}",
                 f"tsc=reliable {options}")


def intel(name: str, model: int, pmu: str, options: str = "") -> Guest:
    return x86(name, "GenuineIntel", 6, model, pmu, options)


def amd(name: str, family: int, pmu: str, options: str = "") -> Guest:
    return x86(name, "AuthenticAMD", family, 1, pmu, options)


def pmu_node(cpu: int, core: str) -> tuple[str, ...]:
    """Its interrupt is one that nothing raises."""
    return (f"-p -ts /pmu{cpu} compatible arm,{core}-pmu",
            f"/pmu{cpu} interrupts 0 {200 + cpu} 4",
            f"/pmu{cpu} interrupt-affinity &/cpus/cpu@{cpu}")


def pmu_of_virt(*drivers: str) -> tuple[str, ...]:
    """QEMU wires the PMU's interrupt, but leaves it out of the device tree."""
    return (f"-p -ts /pmu compatible {' '.join(drivers)}",
            "/pmu interrupts 1 7 3844")


def raspi0(name: str, *tree_edits: str) -> Guest:
    """QEMU lacks its power controller."""
    return Guest(name, ARMV6, "raspi0", "arm1176", board_cpus=1, megabytes=512,
                 device_tree="bcm2835-rpi-zero.dtb", counts_exactly=False,
                 tree_edits=("-r /soc/watchdog@7e100000", *tree_edits))


def cortex_a9(name: str, secure: str, *tree_edits: str) -> Guest:
    return Guest(name, ARM, f"vexpress-a9,secure={secure}", "cortex-a9",
                 qemu_options="-audiodev none,id=none "
                 "-global pl041.audiodev=none",
                 board_cpus=1, device_tree="vexpress-v2p-ca9.dtb",
                 tree_edits=(*(f"-r /cpus/cpu@{n}" for n in (1, 2, 3)),
                             *tree_edits))


A15_PMU = pmu_of_virt("arm,cortex-a15-pmu")

GUESTS = {guest.name: guest for guest in (
    Guest("arm64", ARM64, "virt", "cortex-a72"),
    Guest("arm64-max", ARM64, "virt,virtualization=on", "max,pauth-impdef=on"),
    Guest("arm64-a76", ARM64, "virt", "cortex-a76"),
    Guest("arm64-compat", ARM64, "virt", "cortex-a72", user_arch=ARM),
    Guest("arm64-nodriver", ARM64, "virt", "cortex-a72",
          tree_edits=("-r /pmu",)),
    Guest("arm64-big-little", ARM64, "virt", "cortex-a76",
          environment=("ODD_CPUS_ARE_LITTLE=1",),
          tree_edits=("-r /pmu", *pmu_node(0, "cortex-a76"),
                      *pmu_node(1, "cortex-a55"))),
    Guest("arm64-apple", ARM64, "virt", "cortex-a72,midr=0x611f0221,pmu=off"),
    Guest("arm64-nmi", ARM64, "virt,gic-version=3", "cortex-a72",
          kernel_options="irqchip.gicv3_pseudo_nmi=1"),
    Guest("armv7", ARM, "virt,highmem=off", "cortex-a15", tree_edits=A15_PMU),
    Guest("armv7-nodriver", ARM, "virt,highmem=off", "cortex-a15"),
    Guest("armv8-32", ARM, "virt,highmem=off", "max32",
          tree_edits=pmu_of_virt("arm,armv8-pmuv3", "arm,cortex-a7-pmu")),
    Guest("cortex-a5", ARM, "virt,highmem=off", "cortex-a7,midr=0x410fc051",
          tree_edits=pmu_of_virt("arm,cortex-a5-pmu")),
    Guest("cortex-a8", ARM, "cubieboard", "cortex-a8", board_cpus=1,
          kernel_options="console=ttyS0",
          device_tree="sun4i-a10-cubieboard.dtb"),
    cortex_a9("cortex-a9", "off", "-d /pmu interrupt-affinity",
              "/pmu interrupts 0 60 4"),
    cortex_a9("cortex-a9-nodriver", "off", "-r /pmu"),
    cortex_a9("cortex-a9-locked", "on", "-r /pmu"),
    # Bluetooth would keep the serial line for itself.
    Guest("raspi3", ARM64, "raspi3b", "cortex-a53", board_cpus=4,
          kernel_options="console=ttyAMA1",
          device_tree="bcm2837-rpi-3-b.dtb",
          tree_edits=("-r /soc/serial@7e201000/bluetooth",)),
    # With read-only modules, each load flushes 200,000 pages from all TLBs one
    # by one, and QEMU stops all four CPUs for each. On a busy host that took
    # long enough for a soft lockup.
    Guest("raspi2", ARM, "raspi2b", "cortex-a7", board_cpus=4,
          kernel_options="rodata=off",
          device_tree="bcm2836-rpi-2-b.dtb", counts_exactly=False),
    raspi0("raspi0"),
    raspi0("raspi0-nodriver", "-r /arm-pmu"),

    Guest("riscv64", RISCV, "virt", "rv64,sscofpmf=true"),
    # With AIA the kernel flushes other harts' TLBs itself. OpenSBI can wait
    # for ever for one that is going offline.
    Guest("riscv64-aia", RISCV, "virt,aia=aplic-imsic", "rv64,sscofpmf=true",
          PackagedForRiscv("trixie-backports")),
    # The first and last event, and a bit for each counter that they may use.
    Guest("riscv64-choosy", RISCV, "virt", "rv64,sscofpmf=true", tree_edits=(
        "-tx /pmu riscv,event-to-mhpmcounters "
        "1 1 1 2 2 4 10019 10019 10 1001b 1001b 18",)),
    Guest("riscv64-plain", RISCV, "virt", "rv64"),
    Guest("riscv64-nodriver", RISCV, "virt", "rv64", kernel_options=(
        "initcall_blacklist=pmu_sbi_devinit,riscv_pmu_legacy_devinit")),

    intel("x86-intel", 0x5e, "version=4"),
    replace(intel("x86-musl", 0x5e, "version=4"), user_arch=X86_MUSL),
    intel("x86-intel-nehalem", 0x1a, "version=3,full-width=off"),
    intel("x86-intel-hybrid", 0x97,
          "version=5,general=6,any-thread=off,hybrid=on"),
    intel("x86-intel-v6", 0xdd, "version=6,general=8,any-thread=off"),
    intel("x86-intel-nodriver", 0x5e, "version=4,firmware=on", NO_DRIVER),
    intel("x86-intel-alone", 0x5e, "version=4", NO_DRIVER),
    intel("x86-intel-zeros", 0x5e, "version=4,user-zeros=on"),
    intel("x86-intel-faulting", 0x5e, "version=4,faulting=on"),
    intel("x86-intel-stopped", 0x5e, "version=4,scale=0"),
    # Its clocks run a million times too fast, and wrap 48 bits in a second.
    intel("x86-intel-fast", 0x5e, "version=4,scale=1000000", "nmi_watchdog=0"),
    amd("x86-amd", 0x17, "general=6"),
    amd("x86-amd-k8", 0xf, "general=4,aperf=off"),
    amd("x86-amd-v2", 0x19, "version=2,general=6"),
    amd("x86-amd-nodriver", 0x17, "general=6,firmware=on", NO_DRIVER),
    amd("x86-amd-alone", 0x17, "general=6", NO_DRIVER),
    x86("x86-hygon", "HygonGenuine", 0x18, 0, "general=6"),
    Guest("x86-nopmu", X86, "pc", X86_CPU, threads="single"),
)}

ABOUT = {
    "arm64": "Cortex-A72: 32-bit counters. Has `instructions` only with "
    "`--exact`.",
    "arm64-max": "PMUv3p5: 64-bit counters, kernel at EL2, KVM",
    "arm64-a76": "the Pi 5's core",
    "arm64-compat": "32-bit programs on a 64-bit kernel",
    "arm64-nodriver": "a PMU that perf does not drive",
    "arm64-big-little": "CPU 1 has fewer counters and events",
    "arm64-apple": "an Apple core's name, and no Arm PMU",
    "arm64-nmi": "the overflow interrupt is a pseudo-NMI",
    "armv7": "Cortex-A15 with perf's driver and its interrupt",
    "armv7-nodriver": "Cortex-A15 with no perf driver or interrupt",
    "armv8-32": "an ARMv8 core under a 32-bit kernel",
    "cortex-a5": "no mode filter",
    "cortex-a8": "one core, no mode filter",
    "cortex-a9": "no mode filter, and another event for instructions",
    "cortex-a9-nodriver": "the same with no perf driver",
    "cortex-a9-locked": "the same, and only the cycle counter runs",
    "raspi3": "four Cortex-A53, no overflow interrupt",
    "raspi2": "four Cortex-A7, no overflow interrupt. It has no `--exact`, "
    "and so no `instructions`.",
    "raspi0": "the Pi Zero's ARM1176",
    "raspi0-nodriver": "the same with no perf driver",
    "riscv64": "OpenSBI 1.1's counters, with Sscofpmf",
    "riscv64-aia": "a newer QEMU and OpenSBI: AIA, and mode filters that work",
    "riscv64-choosy": "firmware that allows an event only certain counters",
    "riscv64-plain": "like the U74: no overflow interrupt, no mode filters",
    "riscv64-nodriver": "no perf driver",
    "x86-intel": "Skylake",
    "x86-musl": "the same, with programs that are built for musl",
    "x86-intel-nehalem": "no full-width writes",
    "x86-intel-hybrid": "Alder Lake: two kinds of core, no AnyThread",
    "x86-intel-v6": "perfmon version 6",
    "x86-intel-nodriver": "no perf driver, and firmware holds counters",
    "x86-intel-alone": "no perf driver, and all counters are free",
    "x86-intel-zeros": "a hypervisor that answers RDPMC in user mode with 0",
    "x86-intel-faulting": "advertises counters and faults on them",
    "x86-intel-stopped": "has counters that take writes, and count no cycles",
    "x86-intel-fast": "clocks that wrap 48 bits in a second",
    "x86-amd": "Zen, six counters",
    "x86-amd-k8": "four counters, no APERF or MPERF",
    "x86-amd-v2": "PerfMonV2",
    "x86-amd-nodriver": "no perf driver, and firmware holds counters",
    "x86-amd-alone": "no perf driver, and all counters are free",
    "x86-hygon": "Hygon",
    "x86-nopmu": "stock QEMU: no counters",
}
