# SPDX-License-Identifier: MIT
"""Which selftests run on which machine, and what each may skip there."""

from dataclasses import dataclass

from .machine import Machine


@dataclass(frozen=True)
class Boot:
    machine: Machine
    programs: tuple[str, ...]
    may_skip: tuple[str, ...] = ()


# These need two CPUs, and the others need exact instruction counts.
COMMON = ("abi", "names", "scopes", "misuse", "sharing", "exclusive",
          "beside_perf", "rights", "power", "cleanup")


def arm64(series: str) -> list[Boot]:
    return [
        Boot(Machine("arm64", series), (*COMMON, "arm64")),
        Boot(Machine("arm64", series, exact=True), ("exact", "arm64_hour")),
    ]


def arm64_max(series: str) -> list[Boot]:
    return [Boot(Machine("arm64-max", series),
                 (*COMMON, "arm64", "arm64_kvm"),
                 ("arm64.a_stall_is_flagged_only_if_it_may_hide_a_wrap",))]


QUICK = [*arm64("6.1"), *arm64("7.3"), *arm64_max("7.3")]
ALL = [*QUICK, *arm64("6.12"), *arm64("6.1-rt"), *arm64_max("6.1")]
