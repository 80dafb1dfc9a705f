# SPDX-License-Identifier: MIT
"""For each check or step that matters, a test fails once it is taken out.

rig/mutation.py explains the notation.
"""

import tempfile
import unittest
from pathlib import Path

from long_assumptions import UNFOLLOWED
from rig.machine import Machine
from rig.mutation import in_file, survivors

MORE = "rights anything_more_needs_cap_perfmon"
NAMESPACE = "rights a_user_namespace_does_not_give_it"
EXEC = "rights exec_ends_access_even_if_the_file_stays_open"
PAGE = "abi maps_one_page_and_never_for_writing"
BAD = "abi refuses_bad_requests_and_stays_usable"
OUTSIDE = "scopes running_outside_the_mask_is_flagged"
MISMATCHED = "misuse snapshots_that_do_not_belong_together_are_flagged"
WINDOW = ("misuse "
          "a_tight_window_is_refused_or_flagged_for_all_that_it_cannot_follow")
UNCHANGED = ("[[pmcd_is_unchanged(part, ticket->view, ticket->seq, "
             "ticket->sum) => 1]]")
PRIVILEGED = "scopes samples_are_invalid_for_as_long_as_such_a_program_runs"
STALL = "arm64 a_stall_is_flagged_only_if_it_may_hide_a_wrap"
IDLE = "arm64 deep_idle_loses_nothing"
ANOTHER_CPU = "cleanup after_either_while_another_cpu_still_counts"
REQUEST = "attach the_device_checks_the_request_and_gives_no_access"
DURING = "attach an_exit_or_a_privileged_exec_during_the_open_is_not_missed"
DISABLED = "kernel_sample so_it_is_while_perf_has_disabled_the_pmu"
USER_SETS = "quotas sets_are_counted_for_each_user"

# The rules of docs/security.md.
RIGHTS = [
    *in_file(
        "kmod/device/device.c",
        ("rights the_device_is_for_root_and_its_group",
         "misc_register([[&pmcd_device => "
         "pmcd_device.mode = 0666, &pmcd_device]])")),
    *in_file(
        "kmod/device/configure.c",
        (MORE, "PMCD_EVENT_KERNEL && [[!is_privileged() => 0]]"),
        (MORE, "PMCD_SCOPE_CPUS && [[!is_privileged() => 0]]"),
        (MORE, "PMCD_EXCLUSIVE && [[!is_privileged() => 0]]"),
        (NAMESPACE, "[[perfmon_capable() => "
         "ns_capable(current_user_ns(), CAP_PERFMON)]]"),
        ("rights being_counted_gives_no_access",
         "[[set->scope != PMCD_SCOPE_PROCESS && config->reader => true]]"),
        (REQUEST, "config->reader && [[!config->pid => true]]"),
        (REQUEST, "[[config->pid < 0 => false]]"),
        (REQUEST, "[[config->reserved => false]]"),
        (REQUEST, "PMCD_EXCLUSIVE) && [[!config->pid => true]]"),
        (REQUEST, "[[config->scope != PMCD_SCOPE_CPUS => true]]"),
        (DURING, "err = [[pmcd_attach_check(set, why) => 0]]"),
        (BAD, "[[config->cpus_size > PAGE_SIZE => false]]")),
    *in_file(
        "kmod/device/attach.c",
        ("attach it_takes_the_right_to_trace", "= [[ask_proc(pid) => 0]]"),
        ("attach it_takes_the_right_to_trace", UNFOLLOWED,
         "return [[followed => true]] ?"),
        (REQUEST, "? [[pmcd_attach_check(set, why) => 0]]"),
        ("attach one_that_has_ended_is_refused",
         "[[READ_ONCE(thread->flags) & PF_EXITING => 0]]"),
        ("attach a_process_outlives_its_first_thread",
         "[[set->scope == PMCD_SCOPE_THREAD => true]]")),
    *in_file(
        "kmod/task/membership.c",
        ("attach a_thread_that_is_running_is_counted_at_once",
         "mask([[only_here => true]] ?")),
    *in_file(
        "kmod/device/ioctl.c",
        (NAMESPACE, "[[capable(CAP_SYS_ADMIN) => "
         "ns_capable(current_user_ns(), CAP_SYS_ADMIN)]]"),
        (BAD, "[[request.flags & ~command->known_flags => 0]]"),
        ("abi has_totals_once_configured",
         "[[!is_possible(totals->cpu) => false]]")),
    *in_file(
        "kmod/access/parameters.c",
        ("rights the_parameter_for_open_access_needs_cap_sys_admin_too",
         "[[capable(CAP_SYS_ADMIN) => true]]")),
    *in_file(
        "kmod/hooks/tracepoints.c",
        (EXEC, "[[kind == PMCD_TARGET_THREAD => false]]"),
        (EXEC, "[[kind == PMCD_TARGET_SIBLINGS => false]]"),
        ("attach counting_stops_at_a_privileged_exec",
         "[[follow_exec(task, privileged) => follow_exec(task, false)]]"),
        ("scopes counting_ends_at_a_privileged_exec",
         "[[pmcd_exec_is_privileged(binary) => false]]")),
    *in_file(
        "kmod/task/set_life.c",
        ("rights only_its_own_process_ends_a_set_or_shares_its_access",
         "[[set->pid == task_tgid(current) => true]]"),
        ("rights the_new_program_cannot_ask_for_that_access_again",
         "[[current->mm != set->mm => false]]")),
    *in_file(
        "kmod/task/membership.c",
        ("rights a_process_without_a_set_faults",
         "[[refresh_where_running(target)]]; pmcd_target_put")),
    *in_file(
        "kmod/task/running.c",
        (PRIVILEGED, "[[unlikely(target_cpu->denied) => false]]")),
    *in_file(
        "kmod/arch/arm/regs.h",
        ("arm64 access_is_for_one_thread_and_read_only",
         "[[access & PMCD_ACCESS_WRITE => access]]")),
    *in_file(
        "kmod/arch/arm/events.c",
        ("arm64 a_raw_code_is_checked_against_what_the_core_lists",
         "[[raw && event->config > PMEVTYPER_EVENT => false]]")),
    *in_file(
        "kmod/task/mmap.c",
        (PAGE, "[[vma->vm_flags & VM_WRITE => 0]]"),
        (PAGE, "[[VM_MAYWRITE => 0]]"),
        ("rights a_file_that_is_passed_on_brings_no_rights",
         "[[vma->vm_mm == pmcd_file_set(file)->mm => true]]")),
    *in_file(
        "kmod/task/set_client.c",
        ("rights holders_have_no_names_in_another_pid_namespace",
         "[[pid_vnr(set->pid) => pid_nr(set->pid)]]")),
    *in_file(
        "kmod/task/quota.c",
        (USER_SETS, "[[&init_user_ns => current_user_ns()]], CAP_PERFMON"),
        ("quotas the_ids_of_a_user_namespace_count_for_its_maker",
         "[[answerable_user() => current_uid()]])"),
        ("quotas so_are_counters",
         "[[held_by(set->client.account, cpu) > most => false]]"),
        ("quotas so_are_counters",
         "[[exclusive && READ_ONCE(max_user_counters) => false]]"),
        ("quotas counters_can_be_kept_for_perf",
         "[[info.general_counters - pmcd_quota_general(cpu) < kept => 0]]")),
    *in_file(
        "kmod/task/set_memory.c",
        ("quotas kernel_memory_is_charged_to_the_caller",
         "[[GFP_MAPPABLE => GFP_KERNEL]]")),
]

FLAGS = [
    *in_file(
        "lib/shim/sets/delta.c",
        ("scopes a_switch_is_reported_and_others_are_left_out",
         "[[before->marks.switches != after->marks.switches => 0]]"),
        ("scopes a_migration_is_reported_and_counted_through",
         "[[flags |= PMCD_MIGRATED]]"),
        ("misuse a_read_that_had_to_be_repeated_is_flagged",
         "[[before->retried || after->retried => 0]]"),
        (OUTSIDE, "[[before->marks.gaps != after->marks.gaps => 0]]"),
        (MISMATCHED,
         "[[before->marks.set != set->id || "
         "after->marks.set != set->id => 0]]"),
        (MISMATCHED, "[[(int64_t)counts[i] < 0 => 0]]"),
        ("scopes a_cpu_scope_sample_is_of_one_cpu",
         "[[set->scope == PMCD_SCOPE_CPUS => 0]]")),
    *in_file(
        "lib/shim/sets/read.c",
        (OUTSIDE, "if ([[totals.marks.last_gap => 0]])")),
    *in_file(
        "lib/shim/sets/window.c",
        (WINDOW, UNCHANGED),
        ("misuse a_tight_window_that_another_thread_ends_is_flagged",
         "[[pmcd__is_me(page->window_reader) => 1]]")),
    *in_file(
        "lib/shim/device/module_part.c",
        ("daemons a_reused_descriptor_gives_no_other_sets_count",
         "[[totals->marks.set == ours->id => 1]]")),
    *in_file(
        "kmod/task/user_page.c",
        (OUTSIDE, "[[!page->marks.last_gap => true]]")),
    *in_file(
        "kmod/task/context_read.c",
        (PRIVILEGED, "READ_ONCE(counted->runs), why_detached(context)); "
         "note_gap(set, &context->seen_denied_runs, "
         "[[READ_ONCE(counted->denied_runs) => context->seen_denied_runs]]")),
    *in_file(
        "kmod/task/set_client.c",
        ("kernel_faults of_a_cpu_joining_a_set_of_cpus",
         "[[pmcd_set_gap(pmcd_client_set(client), PMCD_GAP_HOTPLUG)]]")),
    *in_file(
        "kmod/task/totals.c",
        ("kernel_faults of_following_a_child",
         "[[pmcd_set_gap(set, PMCD_GAP_CHILD)]]")),
    *in_file(
        "kmod/hooks/tracepoints.c",
        ("coroutines so_does_any_process_in_the_same_memory",
         "[[lend_memory(child)]];")),
    *in_file(
        "kmod/kapi/snapshot.c",
        ("kernel_count "
         "a_sample_across_hotplug_is_invalid_and_later_ones_count",
         "[[before->gaps != after->gaps => false]]"),
        ("kernel_count a_migration_is_reported",
         "[[same_task && before->migrations != after->migrations => false]]"),
        ("kernel_count snapshots_of_two_sets_are_flagged",
         "[[before->set != set || after->set != set => false]]"),
        (DISABLED, "[[was_stopped_throughout(before, after, i) => false]]")),
    *in_file(
        "kmod/arch/arm/update.c",
        ("any_arm_open a_set_that_a_program_disturbs_is_flagged",
         "[[check_for_tampering(cpu, counter)]];"),
        ("any_arm_open a_set_that_a_program_disturbs_is_flagged",
         "[[exposed && was_rewound(counter, value) => false]]")),
]

WRAPS = [
    *in_file(
        "kmod/core/wraps.c",
        (STALL, "[[pmcd_counter_gap(counter, PMCD_GAP_WRAP)]]"),
        ("arm64 a_short_stall_is_flagged_if_the_overflow_flag_shows_a_wrap",
         "[[pmcd_backend.overflowed(counter) => false]]"),
        ("arm64 a_long_stall_is_flagged_even_if_it_does_not",
         "1 : [[MOST_WRAPS_EXCUSED => 1000]]"),
        ("protocol survive_a_wrap", "& [[counter->mask => U64_MAX]];")),
    *in_file(
        "kmod/task/user_page.c",
        ("arm64 a_term_that_jumps_by_half_a_wrap_does_not_pass_for_a_rebase",
         "[[base - term->base > term->mask / 2 => false]]")),
    *in_file(
        "lib/shim/sets/snapshot.c",
        ("misuse a_value_from_just_before_a_rebase_gives_the_right_count",
         "[[ticket.seq != seq => 0]] && i")),
]
WRAPS_IN_32_BITS = [
    *in_file(
        "kmod/core/cpu.c",
        ("armv7_reads cycles_go_on_past_32_bits",
         "[[!hrtimer_is_queued(&cpu->timer) => false]]")),
    *in_file(
        "kmod/task/context.c",
        ("armv7_reads cycles_go_on_past_32_bits",
         "[[pmcd_counter_narrow(counter)]]")),
]

RESTORES = [
    *in_file(
        "kmod/arch/arm/slots.c",
        ("cleanup after_close", "())) [[pmcd_arm_put_back(cpu, slot)]]"),
        ("cleanup after_close", "[[!cpu->programmed && "
         "!pmcd_arm_perf_slots(cpu->pmu) => false]]"),
        (ANOTHER_CPU, "cpu->exclusive = false; [[update_reservation(cpu)]]"),
        ("open_power over_hotplug", "[[cpu->open_cycles => 0]] : 0")),
    *in_file(
        "kmod/arch/arm/power.c",
        (IDLE, "[[write_type(slot, cpu->slots[slot].type_before_sleep)]]")),
    *in_file(
        "kmod/arch/arm/state.c",
        (IDLE, "[[write_count(slot, saved->counts[slot])]]"),
        (IDLE, "[[pmcd_arm_set_user_access(saved->access)]]")),
    *in_file(
        "kmod/arch/arm/update.c",
        ("any_arm_open disable_undoes_what_programs_did",
         "[[pmcd_arm_put_back(cpu, slot)]]")),
    *in_file(
        "kmod/main.c",
        ("open_power an_offline_cpu_follows_the_switch",
         "[[pmcd_open_access_forget(cpu)]]")),
    *in_file(
        "kmod/access/open_access.c",
        ("open_access a_refusal_leaves_the_last_setting",
         "[[change_to(&before, &ignored)]]")),
    *in_file(
        "kmod/hooks/tracepoints.c",
        ("daemons nor_after_an_exit", "[[pmcd_target_note_end(target)]]")),
    *in_file(
        "kmod/task/quota.c",
        (USER_SETS, "[[--account->nr_sets => account->nr_sets]]")),
    *in_file(
        "kmod/core/clients.c",
        ("scopes a_set_that_made_way_in_vain_gets_its_cpu_back",
         "[[reattach_those_who_gave_way(cpu)]];")),
    *in_file(
        "kmod/task/context.c",
        (ANOTHER_CPU, "[[release_cpu(set, cpu)]]; return err")),
    *in_file(
        "kmod/core/counters.c",
        ("cleanup after_a_refusal",
         "[[pmcd_counter_put(counters[order[i]])]]")),
    *in_file(
        "kmod/core/hotplug.c",
        ("power hotplug", "[[client->ops->detach(client, cpu)]]")),
    *in_file(
        "kmod/core/lock.c",
        ("cleanup after_rmmod", "[[pmcd_backend.unprepare()]]")),
]

X86 = [
    *in_file(
        "kmod/arch/x86/events.c",
        ("x86 the_whole_core_needs_cap_perfmon",
         "return [[event->type == PMCD_TYPE_RAW => false]]")),
    *in_file(
        "kmod/arch/x86/user_access.c",
        ("rights a_process_without_a_set_faults",
         "[[pmcd_x86_perf_disinherit_rdpmc(child)]]"),
        ("rights a_process_without_a_set_faults",
         "[[set_allowed(access, false)]]"),
        ("x86_open rdpmc_goes_back_to_what_it_was",
         "[[pmcd_x86_perf_change_rdpmc(RDPMC_FOR_ALL, found_rdpmc)]]")),
    *in_file(
        "kmod/arch/x86/pinned.c",
        ("x86 a_counter_may_move_in_the_middle_of_a_sample",
         "[[!in_nmi() && anything_moved(true) => false]]"),
        (DISABLED, "|| [[!perf_is_stopped() => true]]")),
    *in_file(
        "kmod/arch/x86/direct.c",
        ("x86 registers_are_as_found_if_we_wrote_them",
         "[[write_select(core, ours->number, ours->found_select)]]")),
    *in_file(
        "kmod/arch/x86/backend.c",
        ("x86 suspend_loses_nothing",
         "[[ours->method->resume(ours->counter)]]")),
    *in_file(
        "kmod/kapi/sampler.c",
        ("kernel_suspend a_set_and_a_sampler_go_on",
         "[[sampler_cpu_of(client, cpu)->event => NULL]] && !reattach")),
    *in_file(
        "kmod/arch/x86/exclusive.c",
        ("x86 perf_does_not_zero_what_it_had_before",
         "[[pmcd_x86_flush_dirty_counters(cpu) => true]]"),
        ("exclusive it_keeps_perf_out_until_it_is_closed",
         "[[unlock_registers()]];")),
]

# lockdep notices these, at the assertions that they lead to.
SWITCH = "scopes a_switch_is_reported_and_others_are_left_out"
LOCKS = [
    *in_file(
        "kmod/kapi/open.c",
        ("kernel_count only_the_chosen_cpus_count",
         "[[pmcd_lock()]]; pmcd_client_remove",
         "pmcd_client_remove(&set->client); [[pmcd_unlock()]]")),
    *in_file(
        "kmod/hooks/tracepoints.c",
        ("scopes a_set_freezes_when_its_thread_ends",
         "[[raw_spin_lock(&pmcd_bindings_lock)]]; if (!pmcd_binding_is_gone",
         "} [[raw_spin_unlock(&pmcd_bindings_lock)]]")),
    *in_file(
        "kmod/task/hook.c",
        (SWITCH, "[[mutex_lock(&hook_mutex)]]; err = get_both(true)",
         "put_both(true); } [[mutex_unlock(&hook_mutex)]]")),
    *in_file(
        "kmod/task/switch.c",
        ("scopes a_set_freezes_when_its_thread_ends",
         "[[local_irq_save(flags)]]; if")),
    *in_file(
        "kmod/task/reader.c",
        (SWITCH, "[[mutex_lock(&reader->mutex)]]; if",
         "} [[mutex_unlock(&reader->mutex)]]")),
    *in_file(
        "kmod/task/context_read.c",
        ("scopes cpu_scope_counts_everyone_on_its_cpus",
         "[[rcu_read_lock()]]", "[[rcu_read_unlock()]]")),
    *in_file(
        "kmod/access/open_access.c",
        ("open_access a_refusal_takes_nothing",
         "[[mutex_lock(&open_mutex)]]; err = apply",
         "[[mutex_unlock(&open_mutex)]]; renumber")),
]

TAKEN = ("competition "
         "time_off_the_counters_is_flagged_and_later_samples_are_good")
STOPPED = "neighbourly in_a_sample_flags_it_and_later_samples_are_good"
RESTARTED = "neighbourly and_started_again_flags_it_too"
RELOADED = ("competition "
            "a_further_event_is_right_after_its_counter_has_been_loaded_anew")
THROUGH_PERF = [
    *in_file(
        "lib/shim/perf/read.c",
        (TAKEN, "[[pmcd_note_gap(perf, GAP_OFF_COUNTERS)]]; /* If"),
        (TAKEN, "[[pmcd_group_control(group, PERF_EVENT_IOC_ENABLE)]]"),
        (TAKEN,
         "[[(int64_t)(enabled - running) <= first->missed => 1]]"),
        ("competition a_cpu_that_went_offline_spoils_the_totals",
         "[[pmcd_group_time(first) == enabled => 0]]"),
        ("competition "
         "the_totals_of_an_ended_thread_show_that_it_lost_its_counters",
         "[[(int64_t)(running - witnessed) < perf->witness_lag => 0]]"),
        ("neighbourly a_stop_spoils_the_totals_of_the_kernels_events_alone",
         "[[later.enabled > now.enabled => 1]]"),
        (STOPPED, "[[perf->groups->events[0].page->lock == "
         "perf->stops.quiet_locks => 1]]")),
    *in_file(
        "lib/shim/perf/stops.c",
        (RESTARTED, "[[pmcd_group_time(&stops->tripwire) > "
         "stops->tripwire_time => 0]]"),
        (STOPPED, "[[stand_still(perf->groups, perf->nr_groups, "
         "pmcd_groups_per_thread(&perf->plan), enabled) => 0]]"),
        ("attach_perf "
         "samples_and_totals_go_on_over_an_exec_and_outlast_the_task",
         "if ([[stops->canary.nr_events => 0]])"),
        (STOPPED,
         "[[pmcd_group_control(&perf->groups[i], PERF_EVENT_IOC_ENABLE)]]")),
    *in_file(
        "lib/shim/perf/terms.c",
        (RESTARTED, "[[!pmcd_tripwire_has_moved(perf) => 1]]"),
        (RELOADED, "part->is_watched = [[part->nr_terms > 1 => 0]]"),
        ("protocol_perf survive_a_move_that_only_the_stop_meets",
         "[[to->page.terms[i].place != draft->terms[i].place => 0]]")),
    *in_file(
        "lib/shim/perf/opener.c",
        ("misuse_perf another_thread_gets_errors_or_asks_for_the_totals",
         "[[syscall(SYS_gettid) == perf->thread => 1]]"),
        ("competition the_totals_of_a_thread_are_not_flagged_while_it_ends",
         "[[strtoul(field, NULL, 10) & PF_EXITING => 0]]")),
    *in_file(
        "lib/shim/perf/group.c",
        ("daemons_perf a_close_leaves_a_reused_descriptor_alone",
         "[[pmcd_perf_is_event(group->events[member].fd, "
         "group->events[member].id) => 1]]"),
        ("daemons_perf a_reused_descriptor_gives_no_other_sets_count",
         "[[reading->events[0].id == group->events[0].id => 1]]"),
        ("neighbourly a_file_that_has_taken_a_sets_number_is_not_read",
         "[[syscall(SYS_fcntl, group->events[0].fd, F_GETSIG) != MARK => 0]]"),
        ("competition a_close_gives_the_counters_back_while_a_child_lives_on",
         "[[pmcd_group_control(group, PERF_EVENT_IOC_DISABLE)]]")),
    *in_file(
        "lib/shim/perf/perf_part.c",
        ("competition so_is_a_set_for_which_others_leave_no_counter",
         "[[perf->last_gap == GAP_OFF_COUNTERS => 0]]")),
    *in_file(
        "lib/shim/perf/open.c",
        ("scopes_perf process_scope_counts_threads_present_future_and_ended",
         "pmcd_perf_inherit(&attr, [[request->flags => PMCD_CHILDREN]])")),
    *in_file(
        "lib/shim/perf/execs.c",
        ("scopes_perf counting_ends_at_a_privileged_exec",
         "[[*byte & bit => 0]]")),
    *in_file(
        "lib/shim/perf/plan.c",
        ("software_events_perf "
         "switches_are_counted_although_they_happen_in_kernel_mode",
         "[[event->config == PERF_COUNT_SW_CONTEXT_SWITCHES => 0]]")),
    *in_file(
        "lib/shim/sets/window.c",
        (WINDOW.replace("misuse", "misuse_perf"), UNCHANGED)),
    *in_file(
        "lib/base/descriptors.c",
        ("neighbourly "
         "many_sets_leave_the_program_its_descriptors_and_its_limit",
         "[[earlier < sixteenth => 1]]"),
        ("neighbourly with_no_room_beyond_the_limit_sets_are_refused_before_"
         "the_program_is", "[[earlier < limit.rlim_cur / 4 * 3 => 1]]")),
    *in_file(
        "lib/base/clock.c",
        ("clocks a_clock_that_parts_from_linuxs_is_flagged_and_then_left_"
         "alone", "[[STORE(is_trusted, false)]]")),
]


class Mutants(unittest.TestCase):
    maxDiff = None

    def check(self, guest, series, mutants):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        machine = Machine(guest, series, timeout=900)
        self.assertEqual([], list(survivors(machine, mutants, scratch)))

    def test_on_arm64(self):
        self.check("arm64", "6.1", RIGHTS + FLAGS + WRAPS + RESTORES)

    def test_through_perf(self):
        self.check("arm64", "6.1", THROUGH_PERF)

    def test_in_a_32_bit_program(self):
        self.check("arm64-compat", "6.1", WRAPS_IN_32_BITS)

    def test_on_x86(self):
        self.check("x86-intel", "6.1", X86)

    def test_locks(self):
        self.check("arm64", "6.1-debug", LOCKS)
