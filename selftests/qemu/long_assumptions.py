# SPDX-License-Identifier: MIT
"""Each assumption about the kernel is broken in turn, and nothing miscounts.

The kernel stays as it is. The module is changed so that it meets what it
would meet in another kernel. rig/mutation.py explains the notation.
"""

import tempfile
import unittest
from pathlib import Path

from rig.machine import Machine
from rig.mutation import in_file, unmet

ZEROING = ("[[pmcd_x86_flush_dirty_counters(cpu) => "
           "!wrmsrl_on_cpu(cpu, last->hw.event_base, 0)]]")
# The same one step later, because two mutants cannot share a place.
LATE_ZEROING = ("count = perf_event_read_value([[last => "
                "wrmsrl_on_cpu(cpu, last->hw.event_base, 0), last]]")
# As in Linux 5.15.215: where ptrace's check fails, the open succeeds and gives
# the link's directory.
UNFOLLOWED = ("[[file_open_root_mnt(proc, name, O_PATH, 0) => ({ "
              "struct file *link = file_open_root_mnt(proc, name, O_PATH, 0); "
              "if (link == ERR_PTR(-EACCES)) { *strrchr(name, '/') = 0; "
              "link = file_open_root_mnt(proc, name, O_PATH, 0); } link; })]]")


def never_called(callback, saved, ours):
    return ("assumptions callbacks",
            *(f"[[pmcd_perf_{verb}({where}, {saved}, {ours})]]"
              for verb, where in zip(("replace", "put_back"), callback)))


ARM = [
    *in_file(
        "kmod/arch/arm/perf_driver.c",
        ("assumptions driver", '!strncmp([[pmu->name => "other"]], "armv"'),
        ("assumptions driver", "to_slots([[BIT(index) => BIT(index + 1)]]);"),
        never_called(["pmu->get_event_idx"] * 2, "driver->get_event_idx",
                     "wrapped_get_event_idx"),
        never_called(["pmu->pmu.pmu_enable"] * 2, "driver->pmu_enable",
                     "wrapped_pmu_enable"),
        never_called(["pmu->handle_irq"] * 2, "driver->handle_irq",
                     "wrapped_handle_irq")),
    *in_file("kmod/arch/arm/slots.c",
             ("assumptions eviction", "[[pmcd_arm_perf_evict(cpu) => 0]]")),
    *in_file("kmod/arch/arm/perf_revoke.c",
             ("assumptions revoking",
              "= [[register_kretprobe(&revoke_probe) => -ENOENT]]")),
    *in_file("kmod/internals/sched.c",
             ("assumptions notifiers", "[[irqs_disabled() => false]]")),
    *in_file("kmod/hooks/tracepoints.c",
             ("assumptions hook", '[[pmcd_probes_find(probes) => "one"]]')),
    *in_file("kmod/device/attach.c",
             ("attach a_link_that_was_not_followed_gives_no_right",
              UNFOLLOWED)),
]

X86 = [
    *in_file(
        "kmod/arch/x86/perf_driver.c",
        never_called(("pmu->pmu_enable", "wrapped[i]->pmu_enable"),
                     "pmcd_x86_perf_enable", "wrapper"),
        ("assumptions rdpmc", "[[mappable->pmu->event_mapped(mappable, mm)]]",
         "[[mappable->pmu->event_unmapped(mappable, mm)]]")),
    *in_file("kmod/arch/x86/pinned.c",
             ("assumptions nmi", ": register_nmi_handler([[NMI_LOCAL => "
              "NMI_SERR]]", "unregister_nmi_handler([[NMI_LOCAL => "
              "NMI_SERR]]")),
    *in_file("kmod/arch/x86/zeroing.c",
             ("assumptions no_zeroing", ZEROING),
             ("assumptions no_zeroing_with_open_access_first",
              LATE_ZEROING)),
    *in_file("kmod/internals/perf.c",
             ("assumptions group_index", "(probe->ctx, [[-1 => 1000]])")),
    *in_file("kmod/hooks/tracepoints.c",
             ("assumptions the_doctor_finds_a_miscount_that_no_check_foresaw",
              "[[pmcd_switch_to(next) => "
              "pmcd_switch_to(pmcd_binding_first(next) ? next : "
              "next->real_parent)]]")),
]

RISCV = [
    *in_file(
        "kmod/arch/riscv/perf_driver.c",
        ("assumptions driver", '!strcmp([[pmu->name => "other"]], "cpu")'),
        ("assumptions driver",
         "int irq = [[per_cpu_ptr(found->hw_events, cpu)->irq => 0]]"),
        never_called(["driver->ctr_start"] * 2, "perf_start",
                     "wrapped_start")),
    *in_file("kmod/arch/riscv/user_access.c",
             ("assumptions cross_calls",
              '[[pmcd_probes_find(call_probes) => "one"]]')),
]


class Assumptions(unittest.TestCase):
    def check(self, guest, series, mutants):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        failures = unmet(Machine(guest, series, timeout=900), mutants, scratch)
        self.assertFalse(failures, "".join(failures))

    def test_on_arm64(self):
        self.check("arm64", "6.1", ARM)

    def test_on_x86(self):
        self.check("x86-intel", "6.1", X86)

    def test_on_riscv(self):
        self.check("riscv64", "6.12", RISCV)
