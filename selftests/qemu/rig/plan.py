# SPDX-License-Identifier: MIT
"""Which selftests run on which machine, and what each may skip there."""

from dataclasses import dataclass
from functools import partial

from . import machine

# Far more than any of these needs, and little enough to leave CI its answer.
Machine = partial(machine.Machine, timeout=400)


@dataclass(frozen=True)
class Boot:
    machine: machine.Machine
    programs: tuple[str, ...]
    may_skip: tuple[str, ...] = ()


# These need two CPUs. The first four need no perf driver.
ALONE = ("abi", "scopes", "misuse", "rights")
COMMON = (*ALONE, "names", "sharing", "exclusive", "power", "cleanup")


def arm_beside_perf(guest: str, series: str) -> Boot:
    """Otherwise QEMU's overflow timer can race with a return to user mode,
    and zero every counter."""
    return Boot(Machine(guest, series, cpus=2, exact=True), ("beside_perf",))


def arm64(series: str, *slow: str) -> list[Boot]:
    return [
        Boot(Machine("arm64", series), (*COMMON, "arm64")),
        Boot(Machine("arm64", series, exact=True), ("exact", *slow)),
        arm_beside_perf("arm64", series),
    ]


def arm64_max(series: str) -> list[Boot]:
    return [
        Boot(Machine("arm64-max", series), (*COMMON, "arm64", "arm64_kvm"),
             ("arm64.a_stall_is_flagged_only_if_it_may_hide_a_wrap",)),
        arm_beside_perf("arm64-max", series),
    ]


def x86(guest: str, series: str, *slow: str) -> list[Boot]:
    return [
        Boot(Machine(guest, series),
             ("x86_model", *COMMON, "beside_perf", "x86")),
        Boot(Machine(guest, series, exact=True), ("exact", *slow)),
    ]


def odd_x86(series: str) -> list[Boot]:
    return [Boot(Machine(guest, series), programs) for guest, programs in (
        ("x86-intel-nehalem", ("x86_model", "x86", "x86_reload")),
        ("x86-intel-hybrid", ("x86_model", "x86", "x86_hybrid", "scopes")),
        ("x86-intel-nodriver", (*ALONE, "x86_nodriver")),
        ("x86-intel-faulting", ("no_pmu",)),
        ("x86-intel-fast", ("x86_reload",)),
        ("x86-amd-k8", ("x86_model", "x86")),
        ("x86-amd-v2", ("x86_model", "x86")),
        ("x86-amd-nodriver", ("x86_nodriver",)),
        ("x86-hygon", ("x86",)),
        ("x86-nopmu", ("no_pmu",)),
    )]


QUICK = [
    *arm64("6.1", "wraps", "arm64_hour"), *arm64("7.3"), *arm64_max("7.3"),
    *x86("x86-intel", "6.1"), *x86("x86-amd", "7.3"), *odd_x86("6.1"),
    Boot(Machine("x86-intel-v6", "7.3"), ("x86_v6",)),
]
ALL = [
    *QUICK, *arm64("6.12", "wraps", "arm64_hour"), *arm64("6.1-rt"),
    *arm64_max("6.1"), *x86("x86-intel", "7.3", "wraps"),
    *x86("x86-amd", "6.1"), *x86("x86-intel", "6.12"),
    *x86("x86-amd", "6.1-rt"), *odd_x86("7.3"),
]
