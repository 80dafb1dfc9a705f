# SPDX-License-Identifier: MIT
"""Which selftests run on which machine, and what each may skip there."""

from dataclasses import dataclass
from functools import partial

from . import machine
from .table import ABOUT, GUESTS, SERIES

# Far more than any of these needs, and little enough to leave CI its answer.
Machine = partial(machine.Machine, timeout=400)


@dataclass(frozen=True)
class Boot:
    machine: machine.Machine
    programs: tuple[str, ...]
    may_skip: tuple[str, ...] = ()


# These need two CPUs. The first five need no perf driver.
ALONE = ("abi", "scopes", "misuse", "rights", "twins")
NO_HOTPLUG = (*ALONE, "names", "sharing", "exclusive", "cleanup",
              "open_access")
COMMON = (*NO_HOTPLUG, "power", "open_power")
# The kernel API: on two CPUs with an overflow interrupt, and on an exact one.
KERNEL = ("kernel_count", "kernel_samplers", "kernel_faults")
KERNEL_EXACT = ("kernel_exact", "kernel_sample")
EXACT = ("exact", "limits", "bench", "stat_exact", *KERNEL_EXACT)

NO_DRIVER = (
    "exclusive.it_is_refused_while_perf_has_pinned_an_event",
    "power.power.with_perf.hotplug", "power.power.with_perf.hibernation",
    "power.power.with_perf.suspend")
NO_PERF_SWITCH = (
    "open_perf.open.while_perf_gives_and_takes_its_own_user_access",)


def arm_beside_perf(guest: str, series: str, *more: str) -> Boot:
    """Otherwise QEMU's overflow timer can race with a return to user mode,
    and zero every counter."""
    return Boot(Machine(guest, series, cpus=2, exact=True),
                ("beside_perf", "open_perf", *more))


def arm64(series: str, *slow: str) -> list[Boot]:
    return [
        Boot(Machine("arm64", series), (*COMMON, "arm64", "any_arm_open",
                                        "commands", "doctor", "lockdown")),
        Boot(Machine("arm64", series, exact=True),
             (*EXACT, *slow)),
        arm_beside_perf("arm64", series, *KERNEL),
    ]


def arm64_max(series: str) -> list[Boot]:
    return [
        Boot(Machine("arm64-max", series),
             (*COMMON, "arm64", "arm64_kvm", "any_arm_open"),
             ("arm64.a_stall_is_flagged_only_if_it_may_hide_a_wrap",)),
        arm_beside_perf("arm64-max", series),
    ]


def boards(series: str) -> list[Boot]:
    # QEMU's boards do not connect the PMU's interrupt.
    no_interrupt = tuple(f"beside_perf.perf.sampling_{order}.both_are_right"
                         for order in ("first", "second"))
    no_user_reads = tuple(
        f"beside_perf.perf.user_reads_{order}.{case}"
        for order in ("first", "second") for case in (
            "both_are_right", "we_go_on_when_perf_ends",
            "perf_goes_on_when_we_end"))
    return [
        Boot(Machine("raspi3", series), (*NO_HOTPLUG, "kernel_no_interrupt")),
        Boot(Machine("raspi2", series),
             (*NO_HOTPLUG, "armv7", "armv7_reads", "beside_perf", "open_perf"),
             no_interrupt + no_user_reads + NO_PERF_SWITCH),
        Boot(Machine("armv7-nodriver", series),
             (*COMMON, "armv7", "armv7_reads", "any_arm_open"), NO_DRIVER),
        Boot(Machine("armv7-nodriver", series, exact=True), ("exact", "bench"),
             ("exact.perf_agrees",)),
        Boot(Machine("armv7", series, exact=True), KERNEL_EXACT),
        Boot(Machine("arm64-nodriver", series),
             (*COMMON, "kernel_no_interrupt", "kernel_stall"), NO_DRIVER),
        Boot(Machine("arm64-compat", series),
             (*ALONE, "names", "armv7_reads", "any_arm_open", "doctor")),
        Boot(Machine("arm64-apple", series), ("any_arm_other",)),
    ]


def riscv(series: str) -> list[Boot]:
    no_alarm = ("power.power.alone.suspend", "power.power.with_perf.suspend",
                "open_power.open.over_suspend")
    return [
        Boot(Machine("riscv64", series),
             (*ALONE, "exclusive", "cleanup", "power", "open_access",
              "open_power", "open_perf", "riscv", "kernel_count"), no_alarm),
        Boot(Machine("riscv64", series, exact=True),
             ("riscv_exact", "bench", *KERNEL_EXACT)),
        *(Boot(Machine(guest, series, exact=True),
               ("riscv_exact", "kernel_no_interrupt"))
          for guest in ("riscv64-plain", "riscv64-nodriver")),
    ]


def x86(guest: str, series: str, *slow: str) -> list[Boot]:
    needs_zen = (
        "x86_open.open.it_comes_back_after_an_event_that_needed_its_counter",)
    return [
        Boot(Machine(guest, series),
             ("x86_model", *COMMON, "beside_perf", "open_perf", "x86",
              "x86_open", "kernel_suspend", "commands", "doctor",
              *KERNEL, "lockdown"),
             NO_PERF_SWITCH + needs_zen * (guest == "x86-intel")),
        Boot(Machine(guest, series, exact=True),
             (*EXACT, *slow)),
    ]


def odd_x86(series: str) -> list[Boot]:
    return [Boot(Machine(guest, series), programs) for guest, programs in (
        ("x86-intel-nehalem", ("x86_model", "x86", "x86_reload")),
        ("x86-intel-hybrid", ("x86_model", "x86", "x86_hybrid", "scopes",
                              "open_access", "open_power")),
        ("x86-intel-nodriver", (*ALONE, "x86_nodriver",
                                "kernel_no_interrupt")),
        ("x86-intel-faulting", ("no_pmu",)),
        ("x86-intel-fast", ("x86_reload",)),
        ("x86-amd-k8", ("x86_model", "x86")),
        ("x86-amd-v2", ("x86_model", "x86")),
        ("x86-amd-nodriver", ("x86_nodriver",)),
        ("x86-hygon", ("x86",)),
        ("x86-nopmu", ("no_pmu",)),
    )]


QUICK = [
    *arm64("6.1", "wraps", "arm64_hour"), *arm64_max("7.3"),
    *x86("x86-intel", "6.1"), *x86("x86-amd", "7.3"), *odd_x86("6.1"),
    Boot(Machine("x86-intel-v6", "7.3"), ("x86_v6",)),
    *boards("6.1"), Boot(Machine("arm64-a76", "7.3-16k"), ALONE),
    *riscv("6.12"),
    Boot(Machine("x86-amd-k8", "6.1", exact=True), ("kernel_sample",)),
]
ALL = [
    *QUICK, *arm64("6.12", "wraps", "arm64_hour"), *arm64("6.1-rt"),
    *arm64("7.3"),
    *arm64_max("6.1"), *x86("x86-intel", "7.3", "wraps"),
    *x86("x86-amd", "6.1"), *x86("x86-intel", "6.12"),
    *x86("x86-amd", "6.1-rt"), *odd_x86("7.3"), *boards("6.12"),
    *(Boot(Machine("arm64-big-little", series),
           (*ALONE, "exclusive", "cleanup", "open_access", "power",
            "open_power", "arm64_little")) for series in ("6.1", "7.3")),
    Boot(Machine("arm64", "6.1-noperf"),
         (*COMMON, "any_arm_open", "kernel_count", "kernel_no_interrupt"),
         NO_DRIVER),
    Boot(Machine("arm64", "6.1-noperf", exact=True), ("exact", "wraps"),
         ("exact.perf_agrees",)),
    Boot(Machine("raspi0", "6.1"), ("any_arm_other",)),
]


def table() -> str:
    """In Markdown, which guest runs which kernels."""
    def series(boots: list[Boot], guest: str) -> list[str]:
        return [name for name in SERIES if any(
            (boot.machine.guest, boot.machine.series) == (guest, name)
            for boot in boots)]

    lines = ["| Guest | Is | `make test` | `make test-all` adds |",
             "|---|---|---|---|"]
    for name in GUESTS:
        quick = series(QUICK, name)
        more = [other for other in series(ALL, name) if other not in quick]
        lines.append(f"| `{name}` | {ABOUT[name]} | {', '.join(quick)} "
                     f"| {', '.join(more)} |")
    return "\n".join(lines) + "\n"
