# SPDX-License-Identifier: MIT
"""The guests with RISC-V cores."""

from ..emulator import PackagedForRiscv
from ..table import RISCV, Guest

GUESTS = (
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
)

ABOUT = {
    "riscv64": "OpenSBI 1.1's counters, with Sscofpmf",
    "riscv64-aia": "a newer QEMU and OpenSBI: AIA, and mode filters that work",
    "riscv64-choosy": "firmware that allows an event only certain counters",
    "riscv64-plain": "like the U74: no overflow interrupt, no mode filters",
    "riscv64-nodriver": "no perf driver",
}
