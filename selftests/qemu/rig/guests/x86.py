# SPDX-License-Identifier: MIT
"""The guests with x86 cores."""

from dataclasses import replace

from ..emulator import WITH_X86_PMU
from ..host import ROOT
from ..table import X86, X86_MUSL, Guest

# QEMU 7.2's CMPXCHG16B can leave part of a pointer in EFLAGS.
X86_CPU = "qemu64,-cx16"
NO_DRIVER = "initcall_blacklist=init_hw_perf_events"
CORES = ROOT / "selftests/qemu/cores/x86"
SKYLAKE = "core=skylake,version=4"
ZEN = "core=zen1,general=6"
ZEN_4 = "core=zen4,version=2,general=6"
SERVER = "core=sapphire-rapids,version=5,general=8,fixed=4,any-thread=off"


def x86(name: str, vendor: str, family: int, model: int, pmu: str,
        options: str = "") -> Guest:
    level = 0x23 if "version=6" in pmu else 0x1a
    return Guest(name, X86, "pc",
                 f"{X86_CPU},vendor={vendor},family={family},model={model},"
                 f"level={level},xlevel=0x80000022,-svm,+rdtscp,+arat,"
                 "hypervisor=off",
                 WITH_X86_PMU, f"-device x86-pmu,{pmu}",
                 f"tsc=reliable {options}", (f"PMU_CORES={CORES}",))


def intel(name: str, model: int, pmu: str, options: str = "") -> Guest:
    return x86(name, "GenuineIntel", 6, model, pmu, options)


def amd(name: str, family: int, pmu: str, options: str = "") -> Guest:
    return x86(name, "AuthenticAMD", family, 1, pmu, options)


def virtual(guest: Guest, properties: str = "") -> Guest:
    """The same CPU, as a hypervisor shows it."""
    return replace(guest, cpu=guest.cpu.replace(
        "hypervisor=off", f"hypervisor=on{properties}"))


GUESTS = (
    intel("x86-intel", 0x5e, f"{SKYLAKE},smt=on"),
    replace(intel("x86-musl", 0x5e, SKYLAKE), user_arch=X86_MUSL),
    intel("x86-intel-nehalem", 0x1a,
          "core=plain-intel,version=3,full-width=off"),
    intel("x86-intel-hybrid", 0x97, "core=golden-cove,little=gracemont,"
          "version=5,general=6,any-thread=off"),
    intel("x86-intel-server", 0x8f, SERVER),
    replace(intel("x86-intel-sockets", 0x8f, f"{SERVER},energy=on"),
            sockets=2, drivers=("rapl",), stand_ins=("pmcdirect_test_imc",)),
    # KVM offers version 2, and no APERF. The host's watchdog holds one of the
    # four counters, and a filter denies the two events of the last cache.
    # Linux leaves its own watchdog off when it finds KVM.
    virtual(intel("x86-cloud", 0x55, "core=cascade-lake,version=2,aperf=off,"
                  "any-thread=off,unbacked=0x8,hidden=0x18",
                  "nmi_watchdog=0"), ",stepping=7"),
    intel("x86-intel-v6", 0xdd,
          "core=plain-intel,version=6,general=8,any-thread=off"),
    intel("x86-intel-nodriver", 0x5e, f"{SKYLAKE},firmware=on", NO_DRIVER),
    intel("x86-intel-alone", 0x5e, SKYLAKE, NO_DRIVER),
    virtual(intel("x86-intel-zeros", 0x5e, f"{SKYLAKE},user-zeros=on")),
    virtual(intel("x86-intel-faulting", 0x5e, f"{SKYLAKE},faulting=on")),
    virtual(intel("x86-intel-stopped", 0x5e, f"{SKYLAKE},scale=0")),
    # Its clocks run a million times too fast, and wrap 48 bits in a second.
    intel("x86-intel-fast", 0x5e, f"{SKYLAKE},scale=1000000",
          "nmi_watchdog=0"),
    amd("x86-amd", 0x17, ZEN),
    x86("x86-amd-zen4", "AuthenticAMD", 0x19, 0x11, ZEN_4),
    replace(x86("x86-amd-sockets", "AuthenticAMD", 0x19, 0x11,
                f"{ZEN_4},energy=on,umcs=3"), sockets=2, drivers=("rapl",)),
    amd("x86-amd-k8", 0xf, "core=plain-amd,general=4,aperf=off"),
    amd("x86-amd-v2", 0x19, "core=plain-amd,version=2,general=6"),
    amd("x86-amd-nodriver", 0x17, f"{ZEN},firmware=on", NO_DRIVER),
    amd("x86-amd-alone", 0x17, ZEN, NO_DRIVER),
    x86("x86-hygon", "HygonGenuine", 0x18, 0, ZEN),
    Guest("x86-nopmu", X86, "pc", X86_CPU, threads="single"),
)

ABOUT = {
    "x86-intel": "Skylake with Hyper-Threading: CPUs 0 and 1 are one core",
    "x86-musl": "Skylake, with programs that are built for musl",
    "x86-intel-nehalem": "no full-width writes",
    "x86-intel-hybrid": "Alder Lake: two kinds of core, no AnyThread",
    "x86-intel-server": "Sapphire Rapids: eight counters, and PERF_METRICS",
    "x86-intel-sockets": "two such sockets, with energy and memory counters",
    "x86-cloud": "a KVM guest on Cascade Lake: hidden events, a dead counter",
    "x86-intel-v6": "perfmon version 6",
    "x86-intel-nodriver": "no perf driver, and firmware holds counters",
    "x86-intel-alone": "no perf driver, and all counters are free",
    "x86-intel-zeros": "a hypervisor that answers RDPMC in user mode with 0",
    "x86-intel-faulting": "advertises counters and faults on them",
    "x86-intel-stopped": "has counters that take writes, and count no cycles",
    "x86-intel-fast": "clocks that wrap 48 bits in a second",
    "x86-amd": "Zen, six counters",
    "x86-amd-zen4": "Zen 4",
    "x86-amd-sockets": "two such sockets, with energy and memory counters",
    "x86-amd-k8": "four counters, no APERF or MPERF",
    "x86-amd-v2": "PerfMonV2",
    "x86-amd-nodriver": "no perf driver, and firmware holds counters",
    "x86-amd-alone": "no perf driver, and all counters are free",
    "x86-hygon": "Hygon",
    "x86-nopmu": "stock QEMU: no counters",
}
