# SPDX-License-Identifier: MIT
"""Which selftests run on which machine, and what each may skip there."""

from dataclasses import dataclass, replace
from functools import partial

from . import machine
from .guests import ABOUT, GUESTS
from .table import SERIES

# Far more than any of these needs, and little enough to leave CI its answer.
Machine = partial(machine.Machine, timeout=400)

# What a guest does before its tests. Emulated interrupts are so slow that perf
# would throttle them.
PREPARE = """export PMCDIRECT_GUEST=1
insmod /usr/local/bin/pmcdirect_test.ko || exit
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"""


@dataclass(frozen=True)
class Boot:
    machine: machine.Machine
    programs: tuple[str, ...]
    may_skip: tuple[str, ...] = ()
    # A line for the shell, before the programs.
    settings: str = ""

    def __str__(self) -> str:
        return f"{self.machine}, from {self.programs[0]}"


# These need two CPUs. The first six need no perf driver.
ALONE = ("abi", "scopes", "misuse", "coroutines", "rights", "twins")
REAL_PROGRAMS = ("daemons", "mixed")
NO_HOTPLUG = (*ALONE, *REAL_PROGRAMS, "names", "sharing", "exclusive",
              "cleanup", "open_access")
COMMON = (*NO_HOTPLUG, "power", "open_power", "regions", "attach")
# The kernel API: on two CPUs with an overflow interrupt, and on an exact one.
KERNEL = ("kernel_count", "kernel_samplers")
KERNEL_EXACT = ("kernel_exact", "kernel_sample")
EXACT = ("exact", "limits", "many_sets", "bench", "stat_exact", *KERNEL_EXACT,
         "bench_methods", "regions_exact", "several")
# Bad input, bad luck and bad manners.
ROUGH = ("page", "fuzz", "protocol")


def through_perf(*programs: str) -> tuple[str, ...]:
    return tuple(f"{name}_perf" for name in programs)


# These need no module, root or counters, so the build machine runs them too.
ANYWHERE = through_perf("scopes", "misuse", "coroutines", *REAL_PROGRAMS,
                        "software_events", "regions", "clocks") + (
                            "neighbourly",)
IN_CPU_SCOPE = ("scopes_perf.cpu_scope_counts_everyone_on_its_cpus",
                "scopes_perf.a_cpu_scope_sample_is_of_one_cpu",
                "scopes_perf.all_is_for_every_scope")
# On RISC-V, QEMU leaves a second general counter for the same event at zero,
# and sets through perf share no counter.
TWO_SETS_OF_WORK = (*IN_CPU_SCOPE,
                    "regions_perf.regions.threads_outside_regions_*",
                    "daemons_perf.a_close_leaves_a_reused_descriptor_alone")
# A 32-bit program never trusts the clock, and in x86 guests Linux may not.
NEEDS_TRUSTED_CLOCK = ("clocks*.a_clock_that_parts_from_linuxs_*",)
NOT_ON_BUILD_MACHINES = (
    *NEEDS_TRUSTED_CLOCK, "clocks_perf.tsc_is_read_inline",
    "neighbourly.a_stopped_tsc_does_not_count_a_sleep",
    *IN_CPU_SCOPE,
    "scopes_perf.counting_ends_at_a_privileged_exec",
    "daemons_perf.heir.of_a_cpu.cannot_end_its_parents_set",
    "daemons_perf.a_set_of_cpus_outlives_the_thread_that_opened_it",
    "software_events_perf."
    "what_the_kernel_keeps_from_a_user_is_refused_and_not_zero")
# perf can leave out the children of a process from Linux 5.13 on.
WITHOUT_CHILDREN = (
    "software_events.each_scope_has_its_own",
    "software_events_perf.each_scope_has_its_own",
    "scopes_perf.process_scope_counts_threads_present_future_and_ended",
    "daemons_perf.heir.of_a_process.cannot_end_its_parents_set",
    "mixed_perf.mixed.each_count_is_right_or_flagged_and_most_are_right")
WITHOUT_MODULE = (*ANYWHERE, *through_perf("names", "commands"), "fallback",
                  "competition", *through_perf("attach", "stat_options"))
EXACT_WITHOUT_MODULE = through_perf("exact", "bench", "stat_exact", "several",
                                    "regions_exact")

NO_DRIVER = (
    "exclusive.it_is_refused_while_perf_has_pinned_an_event",
    "power.power.with_perf.hotplug", "power.power.with_perf.hibernation",
    "power.power.with_perf.suspend")
NO_PERF_SWITCH = (
    "open_perf.open.while_perf_gives_and_takes_its_own_user_access",)
NO_USER_READS = NO_PERF_SWITCH + tuple(
    f"beside_perf.perf.user_reads_{order}.{case}"
    for order in ("first", "second") for case in (
        "both_are_right", "we_go_on_when_perf_ends",
        "perf_goes_on_when_we_end"))
# QEMU's boards do not connect the PMU's interrupt.
NO_INTERRUPT = tuple(f"beside_perf.perf.sampling_{order}.both_are_right"
                     for order in ("first", "second"))


def arm_beside_perf(guest: str, series: str, *more: str) -> Boot:
    return Boot(Machine(guest, series, cpus=2, exact=True),
                ("beside_perf", "open_perf", *more),
                NO_USER_READS * (series == "5.10"))


def arm64(series: str, *slow: str, guest: str = "arm64") -> list[Boot]:
    return [
        Boot(Machine(guest, series), (
            *COMMON, "arm64", "any_arm_open", "commands", "stat_options",
            "doctor", *ROUGH, "quotas", "lockdown"),
            ("arm64.turning_off_perfs_user_access_leaves_ours_on",) *
            (series == "5.10")),
        Boot(Machine(guest, series, exact=True),
             (*EXACT, *("arm64_cycles",) * (series != "5.10"), *slow)),
        arm_beside_perf(guest, series, *KERNEL),
    ]


def armv7(series: str) -> list[Boot]:
    return [
        Boot(Machine("armv7", series),
             (*COMMON, "armv7", "armv7_reads", "any_arm_open", *ROUGH)),
        Boot(Machine("armv7", series, exact=True),
             ("exact", "regions_exact", "several", *KERNEL_EXACT)),
    ]


def x86(guest: str, series: str, *slow: str) -> list[Boot]:
    needs_zen = (
        "x86_open.open.it_comes_back_after_an_event_that_needed_its_counter",)
    return [
        Boot(Machine(guest, series),
             ("x86_model", *COMMON, "beside_perf", "open_perf", "x86",
              "x86_losses", "x86_open", "kernel_suspend", "commands",
              "stat_options", "doctor", *KERNEL, *ROUGH, "quotas", "lockdown"),
             NO_PERF_SWITCH + needs_zen * (guest == "x86-intel")),
        Boot(Machine(guest, series, exact=True), (*EXACT, *slow)),
    ]


def riscv(guest: str, series: str) -> list[Boot]:
    no_alarm = ("power.power.alone.suspend", "power.power.with_perf.suspend",
                "open_power.open.over_suspend")
    return [
        Boot(Machine(guest, series),
             (*ALONE, *REAL_PROGRAMS, "exclusive", "cleanup", "power",
              "open_access", "open_power", "open_perf", "riscv",
              "kernel_count", "attach", *ROUGH),
             no_alarm),
        Boot(Machine(guest, series, exact=True),
             ("riscv_exact", "bench", *KERNEL_EXACT)),
    ]


def without_module(guest: str, series: str) -> list[Boot]:
    return [Boot(Machine(guest, series), ("software_events", "clocks",
                                          *WITHOUT_MODULE),
                 WITHOUT_CHILDREN * (series == "5.10") + NEEDS_TRUSTED_CLOCK),
            Boot(Machine(guest, series, exact=True), tuple(
                name for name in EXACT_WITHOUT_MODULE
                if (name, series) != ("regions_exact_perf", "5.10")))]


def with_filters(boot: Boot) -> Boot:
    """kernel_exact would need one event on two general counters."""
    return replace(without(boot, "kernel_exact"),
                   settings="export FILTERS_WORK=1")


def load(guest: str, series: str, seconds: int, reloads: int) -> Boot:
    return Boot(Machine(guest, series, cpus=4, timeout=3000), ("kernel_load",),
                settings=f"export LOAD_SECONDS={seconds} "
                f"LOAD_RELOADS={reloads}")


def debug(boot: Boot) -> list[Boot]:
    """In parts, as it is slow. Lockdown would hide kmemleak's report."""
    names = without(boot, "lockdown").programs
    parts = (names[first:first + 7] for first in range(0, len(names), 7))
    slow = replace(boot.machine, timeout=2000)
    return [replace(boot, programs=(*part, "leaks"), machine=slow)
            for part in parts]


def long_fuzz(guest: str, series: str) -> Boot:
    return Boot(Machine(guest, series, timeout=1300), ("fuzz",),
                settings="export FUZZ_SEED=2 FUZZ_CALLS=10000")


def long_mix(guest: str, series: str) -> Boot:
    return Boot(Machine(guest, series, timeout=1300), ("mixed",),
                settings="export MIXED_SEED=100 MIXED_ROUNDS=60")


def only(boot: Boot, *programs: str) -> Boot:
    return replace(boot, programs=programs)


def without(boot: Boot, *programs: str) -> Boot:
    return only(boot, *(name for name in boot.programs
                        if name not in programs))


def plus(boot: Boot, *programs: str) -> Boot:
    return only(boot, *boot.programs, *programs)


RASPI3 = Boot(Machine("raspi3", "6.1"), (*NO_HOTPLUG, "kernel_no_interrupt"))
RASPI2 = Boot(
    Machine("raspi2", "6.1"),
    (*NO_HOTPLUG, "armv7", "armv7_reads", "beside_perf", "open_perf"),
    NO_USER_READS + NO_INTERRUPT)
ARMV7_NODRIVER = Boot(
    Machine("armv7-nodriver", "6.1"),
    (*COMMON, "armv7", "armv7_reads", "any_arm_open"), NO_DRIVER)
ARM64_MAX = Boot(
    Machine("arm64-max", "7.3"),
    (*COMMON, "arm64", "arm64_kvm", "any_arm_open"),
    tuple(f"arm64.{case}" for case in (
        "a_stall_is_flagged_only_if_it_may_hide_a_wrap",
        "a_short_stall_is_flagged_if_the_overflow_flag_shows_a_wrap",
        "a_long_stall_is_flagged_even_if_it_does_not",
        "a_term_that_jumps_by_half_a_wrap_does_not_pass_for_a_rebase")))
HYBRID = ("x86_model", "x86", "x86_hybrid", "scopes", "open_access",
          "open_power")

# Short enough to run whole every time.
SMALL = [
    Boot(Machine("armv7-nodriver", "6.1", exact=True), ("exact", "bench"),
         ("exact.perf_agrees",)),
    Boot(Machine("arm64-compat", "6.1"),
         (*ALONE, "names", "armv7_reads", "any_arm_open", "doctor", "fuzz")),
    Boot(Machine("x86-intel-nodriver", "6.1"),
         (*ALONE, "x86_nodriver", "kernel_no_interrupt")),
    Boot(Machine("x86-nopmu", "6.1"), ("no_pmu",)),
]

BASICS_THROUGH_PERF = through_perf("scopes", "misuse")

# The longest come first, so that the two queues end together.
QUICK = [
    without(x86("x86-intel", "6.1")[0], "open_power", "kernel_suspend",
            "protocol", "fuzz", "doctor", "commands", "names", "twins",
            "regions", "attach", "stat_options"),
    *(without(boot, "open_power", "limits") for boot in arm64("6.1")),
    only(without_module("arm64", "6.1")[0], *BASICS_THROUGH_PERF,
         "software_events", "fallback", "competition", "attach_perf",
         "neighbourly", "clocks"),
    only(x86("x86-amd", "7.3")[0], "scopes", "x86", "x86_open", "kernel_load",
         *BASICS_THROUGH_PERF),
    only(riscv("riscv64", "6.12")[0], *ALONE, "open_access", "riscv",
         "misuse_perf"),
    only(RASPI2, "abi", "misuse", "rights", "names", "armv7", "misuse_perf"),
    only(ARMV7_NODRIVER, "scopes", "armv7_reads", "any_arm_open"),
    only(RASPI3, "scopes", "misuse", "kernel_no_interrupt"),
    plus(without(x86("x86-intel", "6.1")[1], "limits", "many_sets", "bench"),
         "exact_perf"),
    only(riscv("riscv64", "6.12")[1], "riscv_exact", "bench"),
    Boot(Machine("x86-intel-fast", "6.1"), ("x86_reload",)),
    *SMALL,
]

# All of them on one kernel, and on the others those that kernels bear on.
MATRIX = [
    *arm64("6.1", "wraps", "arm64_hour"), *x86("x86-intel", "6.1"),
    *(Boot(Machine(guest, "6.1", exact=True, timeout=1000), ("many_targets",))
      for guest in ("arm64", "x86-intel")),
    *armv7("6.1"), *riscv("riscv64", "6.12"),
    *map(with_filters, riscv("riscv64-aia", "6.12")),
    *(without(boot, "names", "doctor", "commands", "fuzz", "protocol", "bench",
              "stat_exact", "limits", "many_sets", "bench_methods", "regions",
              "regions_exact", "stat_options")
      for boot in (
        *arm64("5.10"), *arm64("6.1-rt"), *arm64("6.12"), *arm64("7.3"),
        *x86("x86-intel", "5.10"), *x86("x86-amd", "6.1-rt"),
        *x86("x86-intel", "6.12"), *x86("x86-amd", "7.3"),
        *armv7("5.10"), *armv7("6.1-rt"), *armv7("6.12"))),
    *(Boot(Machine(guest, "7.2"), ("scopes", "rights", "exclusive", "cleanup",
                                   "open_access", "beside_perf", *more))
      for guest, *more in (("arm64", "arm64"), ("x86-intel", "x86"))),
    Boot(Machine("x86-intel-v6", "7.2"), ("x86_v6",)),
]

ODD = [
    RASPI3, RASPI2, ARMV7_NODRIVER, ARM64_MAX,
    arm_beside_perf("arm64-max", "7.3"),
    Boot(Machine("arm64-nodriver", "6.1"),
         (*COMMON, "kernel_no_interrupt", "kernel_stall"), NO_DRIVER),
    Boot(Machine("arm64-a76", "7.3-16k"), (*ALONE, "page")),
    Boot(Machine("arm64-uneven", "7.3"),
         (*ALONE, "exclusive", "cleanup", "open_access", "power",
          "open_power", "arm64_little")),
    Boot(Machine("arm64", "6.1-noperf"),
         (*COMMON, "any_arm_open", "kernel_count", "kernel_no_interrupt"),
         NO_DRIVER),
    Boot(Machine("arm64", "6.1-noperf", exact=True), ("exact", "wraps"),
         ("exact.perf_agrees",)),
    Boot(Machine("arm64-apple", "6.1"), ("arm64_apple",)),
    *(Boot(Machine(guest, "6.12", exact=True),
           ("riscv_exact", "kernel_no_interrupt"))
      for guest in ("riscv64-plain", "riscv64-nodriver")),
    *(Boot(Machine(guest, series), programs) for guest, series, programs in (
        ("x86-intel-nehalem", "6.1", ("x86_model", "x86", "x86_reload")),
        ("x86-intel-hybrid", "7.3", HYBRID),
        ("x86-intel-server", "6.1", ("x86_model", "x86")),
        ("x86-amd-zen4", "7.3", ("x86_model", "x86")),
        ("x86-cloud", "6.1", ("x86_model",)),
        ("x86-intel-v6", "7.3", ("x86_v6", "exclusive")),
        ("x86-intel-zeros", "6.1", ("x86_zeros", "x86_zeros_perf")),
        *((guest, "6.1", ("x86_open_alone", "open_access"))
          for guest in ("x86-intel-alone", "x86-amd-alone")),
        ("x86-intel-faulting", "6.1", ("no_pmu",)),
        ("x86-intel-stopped", "6.1", ("no_pmu",)),
        ("x86-intel-fast", "6.1", ("x86_reload",)),
        ("x86-amd-k8", "6.1", ("x86_model", "x86")),
        ("x86-amd-v2", "6.1", ("x86_model", "x86")),
        ("x86-amd-nodriver", "6.1", ("x86_nodriver",)),
        ("x86-hygon", "6.1", ("x86",)))),
    Boot(Machine("x86-amd-k8", "6.1", exact=True), ("kernel_sample",)),
    Boot(Machine("riscv64", "6.12"), ("kernel_faults",)),
    Boot(Machine("riscv64-choosy", "6.12"), ("riscv_choosy",)),
]

OLD_CORES = [
    Boot(Machine("raspi0", "6.1"), ("arm11", "doctor_full")),
    Boot(Machine("raspi0-nodriver", "6.1"), ("arm11",),
         ("arm11.linuxs_own_driver_accepts_the_model",)),
    *(Boot(Machine(guest, "6.1", exact=True), ("armv7_unfiltered", *more))
      for guest, *more in (("cortex-a5",), ("cortex-a8",),
                           ("cortex-a9", "doctor_full"),
                           ("cortex-a9-nodriver",))),
    Boot(Machine("cortex-a9-locked", "6.1", exact=True), ("armv7_locked",)),
    *(Boot(Machine("armv8-32", series),
           ("scopes", "rights", "armv7_reads", "any_arm_open"))
      for series in ("6.1", "6.12")),
]

# In the order of enum pmcd_hook.
HOOKS = ("tracepoints", "thread_notifier", "perf", "preempt_notifier",
         "kprobe", "none")


def with_hook(hook: str, where: machine.Machine, *more: str) -> Boot:
    return Boot(where, ("hooks", *more),
                ("hooks.threads.*",) * (hook == "none"),
                f"export HOOK={HOOKS.index(hook)}")


NO_TRACEPOINTS = [
    with_hook("thread_notifier", Machine("armv7", "6.1-bare", cpus=1)),
    *(with_hook("perf", Machine(guest, series), "open_access", "kernel_count")
      for guest, series in (("arm64", "6.1-lean"), ("x86-intel", "6.1-lean"),
                            ("riscv64", "6.12-lean"))),
    *(with_hook(hook, Machine(guest, "6.1", hook=hook), "kernel_count")
      for guest in ("arm64", "x86-amd")
      for hook in ("preempt_notifier", "kprobe", "none")),
    with_hook("perf", Machine("arm64", "7.3", hook="perf")),
]

OTHER_BUILDS = [
    *(without(boot, "lockdown")
      for boot in arm64("6.1-clang", guest="arm64-nmi")),
    *armv7("6.1-thumb"),
    # mixed and coroutines need makecontext(), which musl lacks.
    Boot(Machine("x86-musl", "6.1"),
         ("abi", "scopes", "misuse", "rights", "twins", "daemons",
          "names", "commands", "doctor", "doctor_full", "software_events",
          *through_perf("scopes", "misuse", "commands"), "fallback")),
    Boot(Machine("x86-musl", "6.1", exact=True),
         ("exact", "bench", "stat_exact")),
]

DOCTOR = [
    Boot(where, ("doctor_full",)) for where in (
        Machine("arm64", "6.1", cpus=2, exact=True),
        Machine("x86-intel-hybrid", "7.3", cpus=2),
        # With two CPUs that count exactly, it does not finish booting.
        Machine("riscv64", "6.12", exact=True))]

# Without --exact, an Arm guest's cycles are the time of the busy host.
NOISE = [
    *(Boot(where, ("noise", "doctor_full")) for where in (
        Machine("x86-intel", "6.1", noise=1),
        Machine("arm64", "6.1", cpus=2, exact=True, noise=1))),
    Boot(Machine("x86-intel", "6.1", noise=2), through_perf("noise")),
]

STRESS = [
    *debug(load("arm64", "6.1-debug", 600, 10)),
    *debug(load("x86-intel", "6.1-debug", 600, 10)),
    load("x86-amd", "6.1-rt", 600, 200),
    load("armv7", "6.1-rt", 600, 200),
    load("riscv64-aia", "6.12", 600, 200),
    load("arm64", "6.1", 30, 200),
    *debug(without(arm64("6.1-debug")[0], "power")),
    # Hibernation stalls this kernel, and 32-bit counters would be flagged.
    *debug(Boot(Machine("arm64-max", "6.1-debug"), ("power",))),
    *debug(Boot(Machine("arm64", "6.1-debug"),
                ("beside_perf", "open_perf", *KERNEL, "kernel_faults"))),
    *debug(Boot(Machine("arm64", "6.1-debug", exact=True), ("bench",))),
    *debug(without(x86("x86-intel", "6.1-debug")[0], "x86_model", "doctor")),
    *debug(Boot(Machine("x86-intel", "6.1-debug"), ("kernel_faults",))),
    long_fuzz("arm64-compat", "6.1"), long_fuzz("x86-amd", "6.1"),
    long_mix("arm64", "6.1"), long_mix("x86-amd", "6.1"),
]

PERF = [
    *(boot for guest, series in (
        ("arm64", "6.1"), ("arm64", "5.10"), ("arm64", "7.3"),
        ("x86-intel", "6.1"), ("x86-amd", "7.3"))
      for boot in without_module(guest, series)),
    *(Boot(Machine(guest, series, timeout=1500), ("protocol_perf",))
      for guest, series in (("arm64", "6.1"), ("x86-intel", "6.1"),
                            ("riscv64", "6.12"))),
    # The guest armv7 counts instructions only if it is exact.
    without_module("armv7-a7", "6.1")[0],
    without(without_module("armv7", "6.1")[1], "stat_exact_perf",
            "several_perf", "regions_exact_perf"),
    replace(without(without_module("riscv64", "6.12")[0], "names_perf",
                    "mixed_perf", "stat_options_perf"),
            may_skip=TWO_SETS_OF_WORK),
    *(Boot(Machine(guest, "6.12", exact=True),
           through_perf("riscv_exact", "bench"))
      for guest in ("riscv64", "riscv64-plain")),
    *(Boot(Machine(guest, series), ("core_kinds", "scopes_perf"))
      for guest, series in (("arm64-uneven", "7.3"),
                            ("arm64-uneven", "6.1"),
                            ("x86-intel-hybrid", "7.3"))),
]

# Short boots come first, to show a fault early, and last, to end together.
ALL = [*OLD_CORES, *NO_TRACEPOINTS, *DOCTOR, *NOISE, *OTHER_BUILDS,
       *PERF, *ODD, *STRESS, *MATRIX, *SMALL]


# test_cpus.py, test_machine.py and their long tests boot these.
REAL_CORES = {
    "quick": (("x86-intel", "6.1"), ("arm64-a76", "6.1"),
              ("x86-intel-sockets", "6.1")),
    "all": (("x86-intel-hybrid", "7.3"), ("x86-intel-sockets", "7.3"),
            ("x86-amd-sockets", "7.3"), *((guest, "6.1") for guest in """
        x86-intel-server x86-cloud x86-amd x86-amd-zen4 raspi3 arm64 arm64-v1
        arm64-cloud arm64-cloud-filtered arm64-big-little
        arm64-big-little-vendor""".split()))}


def table() -> str:
    """In Markdown, which guest runs which kernels."""
    def series(boots: list[Boot], cores: str, guest: str) -> list[str]:
        return [name for name in SERIES
                if (guest, name) in REAL_CORES[cores] or any(
                    (boot.machine.guest, boot.machine.series) == (guest, name)
                    for boot in boots)]

    lines = ["| Guest | What it is | `make test` | `make test-all` adds |",
             "|---|---|---|---|"]
    for name in GUESTS:
        quick = series(QUICK, "quick", name)
        more = [other for other in series(ALL, "all", name)
                if other not in quick]
        lines.append(f"| `{name}` | {ABOUT[name]} | {', '.join(quick)} "
                     f"| {', '.join(more)} |")
    return "\n".join(lines) + "\n"
