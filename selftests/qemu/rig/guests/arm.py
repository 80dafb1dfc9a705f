# SPDX-License-Identifier: MIT
"""The guests with Arm cores."""

from ..host import ROOT
from ..table import ARM, ARM64, ARMV6, Guest

CORES = ROOT / "selftests/qemu/cores/arm"
FIRST_SPI = 200


def cores(*names: str) -> str:
    """The real cores that the CPUs stand for, in turn: see arm_model/."""
    return "PMU_CORES=" + ":".join(f"{CORES / name}.txt" for name in names)


def pmu_node(cpu: int, core: str) -> tuple[str, ...]:
    """Nothing raises its interrupt, unless the guest has PMU_FIRST_SPI."""
    return (f"-p -ts /pmu{cpu} compatible arm,{core}-pmu",
            f"/pmu{cpu} interrupts 0 {FIRST_SPI + cpu} 4",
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


def neoverse_v1(name: str, *environment: str) -> Guest:
    """QEMU lacks this core, so all but its name and its PMU is an A76's."""
    return Guest(name, ARM64, "virt", "cortex-a76",
                 environment=(cores("neoverse-v1"), *environment))


A15_PMU = pmu_of_virt("arm,cortex-a15-pmu")
NODE_FOR_EACH_KIND = ("-r /pmu", *pmu_node(0, "cortex-a76"),
                      *pmu_node(1, "cortex-a55"))
# SW_INCR, L1D_CACHE_REFILL, L1D_CACHE, INST_RETIRED, BR_MIS_PRED, CPU_CYCLES,
# BR_PRED and CHAIN.
HOSTS_FILTER = "PMU_ALLOWED=0x00,0x03,0x04,0x08,0x10,0x11,0x12,0x1e"

GUESTS = (
    Guest("arm64", ARM64, "virt", "cortex-a72",
          environment=(cores("cortex-a72"),)),
    Guest("arm64-max", ARM64, "virt,virtualization=on", "max,pauth-impdef=on"),
    Guest("arm64-a76", ARM64, "virt", "cortex-a76",
          environment=(cores("cortex-a76"),)),
    neoverse_v1("arm64-v1"),
    neoverse_v1("arm64-cloud", "PMU_UNDER_KVM=1"),
    neoverse_v1("arm64-cloud-filtered", "PMU_UNDER_KVM=1", HOSTS_FILTER),
    Guest("arm64-compat", ARM64, "virt", "cortex-a72", user_arch=ARM),
    Guest("arm64-nodriver", ARM64, "virt", "cortex-a72",
          tree_edits=("-r /pmu",)),
    Guest("arm64-big-little", ARM64, "virt", "cortex-a76",
          environment=(cores("cortex-a76", "cortex-a55"),
                       f"PMU_FIRST_SPI={FIRST_SPI}"),
          tree_edits=NODE_FOR_EACH_KIND),
    Guest("arm64-big-little-vendor", ARM64, "virt", "cortex-a76",
          environment=(cores("cortex-a55", "cortex-a76"),)),
    Guest("arm64-uneven", ARM64, "virt", "cortex-a76",
          environment=("ODD_CPUS_ARE_LITTLE=1",),
          tree_edits=NODE_FOR_EACH_KIND),
    Guest("arm64-apple", ARM64, "virt", "cortex-a72,midr=0x611f0221,pmu=off"),
    Guest("arm64-nmi", ARM64, "virt,gic-version=3", "cortex-a72",
          kernel_options="irqchip.gicv3_pseudo_nmi=1"),
    Guest("armv7", ARM, "virt,highmem=off", "cortex-a15", tree_edits=A15_PMU),
    Guest("armv7-a7", ARM, "virt,highmem=off", "cortex-a7",
          environment=(cores("cortex-a7"),),
          tree_edits=pmu_of_virt("arm,cortex-a7-pmu")),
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
          environment=(cores("cortex-a53"),),
          kernel_options="console=ttyAMA1",
          device_tree="bcm2837-rpi-3-b.dtb",
          tree_edits=("-r /soc/serial@7e201000/bluetooth",)),
    # With read-only modules, each load flushes 200,000 pages from all TLBs one
    # by one, and QEMU stops all four CPUs for each. On a busy host that took
    # long enough for a soft lockup.
    Guest("raspi2", ARM, "raspi2b", "cortex-a7", board_cpus=4,
          environment=(cores("cortex-a7"),), kernel_options="rodata=off",
          device_tree="bcm2836-rpi-2-b.dtb", counts_exactly=False),
    raspi0("raspi0"),
    raspi0("raspi0-nodriver", "-r /arm-pmu"),
)

ABOUT = {
    "arm64": "the Pi 4's Cortex-A72: 32-bit counters",
    "arm64-max": "PMUv3p5: 64-bit counters, kernel at EL2, KVM",
    "arm64-a76": "the Pi 5's Cortex-A76",
    "arm64-v1": "Neoverse V1, with its events for slots",
    "arm64-cloud": "a KVM guest on a Neoverse V1: no events for slots, and "
    "the last counter never counts",
    "arm64-cloud-filtered": "the same, and the host allows only eight events",
    "arm64-compat": "32-bit programs on a 64-bit kernel",
    "arm64-nodriver": "a PMU that perf does not drive",
    "arm64-big-little": "RK3588: CPU 0 is a Cortex-A76, and CPU 1 an A55",
    "arm64-big-little-vendor": "the same with one PMU node, and CPU 0 is the "
    "A55",
    "arm64-uneven": "CPU 1 has fewer counters and events",
    "arm64-apple": "an Apple core's name, and no Arm PMU",
    "arm64-nmi": "the overflow interrupt is a pseudo-NMI",
    "armv7": "Cortex-A15 with perf's driver and its interrupt",
    "armv7-a7": "the same with a Cortex-A7, which has all its events",
    "armv7-nodriver": "Cortex-A15 with no perf driver or interrupt",
    "armv8-32": "an ARMv8 core under a 32-bit kernel",
    "cortex-a5": "no mode filter",
    "cortex-a8": "one core, no mode filter",
    "cortex-a9": "no mode filter, and another event for instructions",
    "cortex-a9-nodriver": "the same with no perf driver",
    "cortex-a9-locked": "the same, and only the cycle counter runs",
    "raspi3": "four Cortex-A53, no overflow interrupt",
    "raspi2": "four Cortex-A7, no overflow interrupt. It has no `--exact`.",
    "raspi0": "the Pi Zero's ARM1176",
    "raspi0-nodriver": "the same with no perf driver",
}
