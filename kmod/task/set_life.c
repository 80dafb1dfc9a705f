// SPDX-License-Identifier: GPL-2.0
/* Starts a set on all of its CPUs, and ends it. */
#include <linux/sched/signal.h>

#include "base/access.h"
#include "base/assumptions.h"
#include "base/backend.h"
#include "core/clients.h"
#include "core/lock.h"
#include "task/hook.h"
#include "task/membership.h"
#include "task/quota.h"
#include "task/reader.h"
#include "task/running.h"
#include "task/set.h"
#include "task/set_check.h"
#include "task/set_client.h"
#include "task/set_life.h"
#include "task/target.h"
#include "task/totals.h"

/* The bits of &pmcd_set.held. */
enum { HELD_HOOK, HELD_USER_ACCESS };

static bool needs_reservation(const struct pmcd_set *set)
{
	return set->flags & PMCD_EXCLUSIVE && pmcd_backend.reserve_hardware;
}

static enum pmcd_target_kind kind_of(const struct pmcd_set *set)
{
	/* Without a hook there is only CPU scope, and its opener reads by system call. */
	if (!pmcd_hook_follows_threads())
		return PMCD_TARGET_OWNER;
	if (set->scope != PMCD_SCOPE_PROCESS)
		return set->attached_to ? PMCD_TARGET_ATTACHED_THREAD : PMCD_TARGET_THREAD;
	return set->flags & PMCD_CHILDREN ? PMCD_TARGET_FAMILY : PMCD_TARGET_PROCESS;
}

static void leave_targets_and_account(struct pmcd_set *set)
{
	pmcd_target_leave(&set->followed);
	pmcd_target_leave(&set->owner);
	pmcd_quota_leave(set);
}

/* Gives the counters back. The totals stay for whoever still has the file. */
static void end(struct pmcd_set *set)
{
	lockdep_assert_held(&pmcd_mutex);

	if (!set->counting)
		return;
	pmcd_totals_find_last_gaps(set);
	WRITE_ONCE(set->counting, false);

	/* In this order, so that switches look after the page until it names no reader. */
	pmcd_client_remove(&set->client);
	pmcd_reader_remove(set);
	if (needs_reservation(set))
		pmcd_backend.release_hardware();
	leave_targets_and_account(set);
}

static int join_targets(struct pmcd_set *set, struct pmcd_refusal *why)
{
	bool whole_cpus = set->scope == PMCD_SCOPE_CPUS;
	int cpu, err;

	/* A set in CPU scope outlives the thread that reads it, and ends with its process. */
	(whole_cpus ? &set->owner : &set->followed)->on_end = end;
	err = pmcd_target_join(&set->followed, kind_of(set), set->flags & PMCD_FROM_EXEC, why);
	if (err)
		return err;
	set->target = set->followed.target;
	kref_get(&set->target->references);
	set->lost_children = atomic_read(&set->target->lost_children);
	set->privileged_execs = atomic_read(&set->target->privileged_execs);

	for_each_possible_cpu(cpu) {
		struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);

		context->counted = whole_cpus ? &per_cpu(pmcd_running, cpu).everything :
					      per_cpu_ptr(set->target->cpus, cpu);
		context->seen_denied_runs = READ_ONCE(context->counted->denied_runs);
	}
	return whole_cpus ? pmcd_target_join(&set->owner, PMCD_TARGET_OWNER, false, why) : 0;
}

static int take_counters(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.reserve_hardware(set->cpus, why) : 0;

	if (err)
		return err;
	err = pmcd_client_add(&set->client, why);
	if (err && needs_reservation(set))
		pmcd_backend.release_hardware();
	return err;
}

static void read_by_syscall(struct pmcd_set *set)
{
	set->reader = 0;
	set->access &= ~PMCD_ACCESS_READ;
	set->properties |= PMCD_READS_BY_SYSCALL;
}

static bool may_read_inline(void)
{
	return pmcd_hook_follows_threads() &&
	       !(pmcd_failed_assumptions() & PMCD_INLINE_READS_ASSUME);
}

static int begin(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = pmcd_quota_join(set, why) ?: pmcd_set_validate(set, why) ?:
		  join_targets(set, why) ?: take_counters(set, why);
	int cpu;

	if (err) {
		leave_targets_and_account(set);
		return err;
	}

	/* Taking the counters has put the assumptions to the test. */
	if (!may_read_inline())
		read_by_syscall(set);

	/* The target may have run outside the set's CPUs before the set began. That is no gap. */
	for_each_possible_cpu(cpu) {
		struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);

		context->seen_runs = READ_ONCE(context->counted->runs);
	}
	/* From here on, a run on such a CPU is a gap. */
	smp_store_release(&set->counting, true);
	pmcd_target_give_access(&set->followed, set->access);
	return 0;
}

static int lock_and_begin(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.enable_user_access(why) : 0;

	if (err)
		return err;
	pmcd_lock();
	err = begin(set, why);
	pmcd_unlock();
	if (needs_reservation(set))
		pmcd_backend.disable_user_access(set->mm);
	return err;
}

static int enable_user_access(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err;

	if (!set->reader || !pmcd_backend.enable_user_access)
		return 0;
	err = pmcd_backend.enable_user_access(why);
	if (err)
		return err;
	set_bit(HELD_USER_ACCESS, &set->held);
	if (!may_read_inline())
		read_by_syscall(set);
	return 0;
}

int pmcd_set_start(struct pmcd_set *set, struct pmcd_refusal *why)
{
	/* The hook comes first, so that no fork goes unseen while the process has access. */
	int err = pmcd_hook_get(&set->watch);

	if (err)
		return err;
	set_bit(HELD_HOOK, &set->held);

	pmcd_make_trials();
	err = lock_and_begin(set, why) ?: enable_user_access(set, why);
	if (err)
		pmcd_set_stop(set);
	else
		pmcd_reader_add(set);
	return err;
}

/* Gives back all that the set holds, except its memory. A second call does nothing. */
void pmcd_set_stop(struct pmcd_set *set)
{
	/* The hook is the first thing that a set takes, so without it there is nothing to undo. */
	if (!test_and_clear_bit(HELD_HOOK, &set->held))
		return;

	pmcd_lock();
	end(set);
	pmcd_target_leave(&set->siblings);
	pmcd_unlock();
	if (test_bit(HELD_USER_ACCESS, &set->held))
		pmcd_backend.disable_user_access(set->mm);
	pmcd_hook_put(set->watch);
}

static bool is_callers(const struct pmcd_set *set, u64 id)
{
	return set && set->id == id && set->pid == task_tgid(current);
}

static bool client_is_callers(struct pmcd_client *client, u64 id)
{
	return client->ops == &pmcd_set_client_ops && is_callers(pmcd_client_set(client), id);
}

/* A program may have closed the set's descriptor, and have only its mapping. */
static struct pmcd_set *find_set(struct pmcd_set *own, u64 id)
{
	struct pmcd_client *client;

	if (is_callers(own, id))
		return own;
	client = pmcd_client_find(client_is_callers, id);
	return client ? pmcd_client_set(client) : NULL;
}

/* Carries out PMCD_IOC_END. @own is the set of the file that was used, or NULL. */
int pmcd_set_end(struct pmcd_set *own, u64 id)
{
	struct pmcd_set *set;

	if (is_callers(own, id)) {
		pmcd_set_stop(own);
		return 0;
	}

	pmcd_lock();
	set = find_set(own, id);
	if (set)
		end(set);
	pmcd_unlock();
	return set ? 0 : -ESRCH;
}

static int share_access(struct pmcd_set *set)
{
	struct pmcd_refusal unwanted;
	int err;

	/* A process that has exec'd has lost the right to its old sets' counters. */
	if (!set || !set->counting || !set->reader || current->mm != set->mm)
		return -ESRCH;
	if (set->siblings.target || !pmcd_backend.set_user_access || !pmcd_hook_follows_processes())
		return 0;

	err = pmcd_target_join(&set->siblings, PMCD_TARGET_SIBLINGS, false, &unwanted);
	if (!err)
		pmcd_target_give_access(&set->siblings, PMCD_ACCESS_READ);
	return err;
}

int pmcd_set_share_access(struct pmcd_set *own, u64 id)
{
	int err;

	pmcd_lock();
	err = share_access(find_set(own, id));
	pmcd_unlock();
	return err;
}
