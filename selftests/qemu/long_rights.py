# SPDX-License-Identifier: MIT
"""For each rule of docs/security.md, a test fails once its check is gone."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from rig import build
from rig.host import call
from rig.kernel import Kernel
from rig.machine import Machine
from rig.table import GUESTS, SERIES

MORE = "rights anything_more_needs_cap_perfmon"
NAMESPACE = "rights a_user_namespace_does_not_give_it"
PAGE = "abi maps_one_page_and_never_for_writing"

# The test; and in a file of kmod/, the check and what takes its place.
ARM64 = (
    ("rights the_device_is_for_root_and_its_group",
     "main.c", "0660", "0666"),
    (MORE, "ioctl.c", "PMCD_EVENT_KERNEL && !is_privileged()", "0"),
    (MORE, "ioctl.c", "PMCD_SCOPE_CPUS && !is_privileged()", "99"),
    (MORE, "ioctl.c", "PMCD_EXCLUSIVE && !is_privileged()", "0"),
    (NAMESPACE, "ioctl.c", "perfmon_capable()",
     "ns_capable(current_user_ns(), CAP_PERFMON)"),
    (NAMESPACE, "ioctl.c", "capable(CAP_SYS_ADMIN)",
     "ns_capable(current_user_ns(), CAP_SYS_ADMIN)"),
    ("rights the_parameter_for_open_access_needs_cap_sys_admin_too",
     "open_parameters.c", "capable(CAP_SYS_ADMIN)", "true"),
    ("rights being_counted_gives_no_access",
     "ioctl.c", "set->scope != PMCD_SCOPE_PROCESS && config->reader", "true"),
    ("rights exec_ends_access_even_if_the_file_stays_open",
     "follow.c", "drop_all(task);\n\tfor_each_link", "for_each_link"),
    ("rights exec_ends_access_even_if_the_file_stays_open",
     "follow.c", "kind == PMCD_TARGET_SIBLINGS", "kind == 99"),
    ("rights only_its_own_process_ends_a_set_or_shares_its_access",
     "set.c", " && set->pid == task_tgid(current)", ""),
    ("scopes samples_are_invalid_for_as_long_as_such_a_program_runs",
     "tally.c", "+ 1);\n\t\t\tcontinue;", "+ 1);"),
    ("scopes counting_ends_at_a_privileged_exec",
     "follow.c", "binary->secureexec ||", "false &&"),
    ("arm64 access_is_for_one_thread_and_read_only",
     "arch/arm64_regs.h", "access & PMCD_ACCESS_WRITE", "access"),
    ("arm64 a_raw_code_is_checked_against_what_the_core_lists",
     "arch/arm_events.c", "raw && event->config > PMEVTYPER_EVENT", "false"),
    (PAGE, "page.c", "vma->vm_flags & VM_WRITE", "false"),
    (PAGE, "page.c", "VM_MAYWRITE", "0"),
    ("rights a_file_that_is_passed_on_brings_no_rights",
     "page.c", "vma->vm_mm == pmcd_file_set(file)->mm", "true"),
    ("rights holders_have_no_names_in_another_pid_namespace",
     "set.c", "pid_vnr", "pid_nr"),
    ("quotas sets_are_counted_for_each_user",
     "quota.c", "ns_capable_noaudit(&init_user_ns, CAP_PERFMON)",
     "ns_capable_noaudit(current_user_ns(), CAP_PERFMON)"),
    ("quotas so_are_counters", "quota.c", "cpu) > most", "cpu) > 99"),
    ("quotas counters_can_be_kept_for_perf",
     "quota.c", "cpu) < kept", "cpu) > 99"),
    ("quotas kernel_memory_is_charged_to_the_caller",
     "set.c", "_ACCOUNT", ""),
)
X86 = (
    ("x86 the_whole_core_needs_cap_perfmon",
     "arch/x86_events.c", "RAW && event->config & SELECT_ANY_THREAD",
     "RAW + 9"),
    ("rights a_process_without_a_set_faults",
     "arch/x86_access.c", "if (find_admission(parent))", "if (false)"),
)


class Rights(unittest.TestCase):
    def build_without(self, kernel, source, name, check, instead):
        file = source / "kmod" / name
        whole = file.read_text()
        self.assertIn(check, whole)
        file.write_text(whole.replace(check, instead))
        call("make", "-j2", "module", "OUT=out", *kernel.make_variables,
             cwd=source)
        file.write_text(whole)
        return source / "out/kmod/pmcdirect.ko"

    def check(self, guest, rules):
        arch = GUESTS[guest].arch
        kernel = Kernel(arch, SERIES["6.1"])
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = build.release(scratch)
        files = [build.test_module(kernel), *build.selftests(
            arch, *{rule[0].split()[0] for rule in rules})]
        script = "cd /usr/local/bin; insmod pmcdirect_test.ko\n"
        for number, (test, *change) in enumerate(rules):
            files.append(shutil.copy(
                self.build_without(kernel, source, *change),
                scratch / f"{number}.ko"))
            script += (f"rmmod pmcdirect; insmod {number}.ko; chgrp pmcdirect "
                       f"/dev/pmcdirect; {test.replace(' ', ' -t ')} 2>&1\n")

        output = bytearray()
        Machine(guest, "6.1").run(script, files, output.extend, output.extend)
        self.assertEqual(
            [("not ok", rule[0].split()[1]) for rule in rules],
            re.findall(r"^(ok|not ok) 1 \w+\.(\w+)", output.decode(), re.M))

    def test_on_arm64(self):
        self.check("arm64", ARM64)

    def test_on_x86(self):
        self.check("x86-intel", X86)
