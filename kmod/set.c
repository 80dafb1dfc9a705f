// SPDX-License-Identifier: GPL-2.0
/* The life of a set, over all of its CPUs. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

/* The bits of &pmcd_set.held. */
enum { HELD_HOOKS, HELD_ADMISSION };

static struct pmcd_set *set_of(struct pmcd_user *user)
{
	return container_of(user, struct pmcd_set, user);
}

static int set_attach(struct pmcd_user *user, int cpu, struct pmcd_refusal *why)
{
	unsigned int general = pmcd_quota_general(cpu);
	struct pmcd_set *set = set_of(user);
	int err = pmcd_share_attach(set, cpu, why) ?: pmcd_quota_check(set, cpu, general, why);

	if (err)
		pmcd_share_detach(set, cpu);
	return err;
}

static void set_detach(struct pmcd_user *user, int cpu)
{
	pmcd_share_detach(set_of(user), cpu);
}

/* The other scopes miss nothing until their tasks run there. */
static void set_missed(struct pmcd_user *user, int cpu)
{
	if (set_of(user)->scope == PMCD_SCOPE_CPUS)
		pmcd_set_gap(set_of(user), PMCD_GAP_HOTPLUG);
}

static bool set_holds(struct pmcd_user *user, int cpu, struct pmcd_holder *holder)
{
	struct pmcd_set *set = set_of(user);
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);

	if (!share->attached)
		return false;

	holder->kind = set->flags & PMCD_EXCLUSIVE ? PMCD_HOLDER_EXCLUSIVE : PMCD_HOLDER_SETS;
	holder->pid = pid_vnr(set->pid);
	if (holder->pid)
		strscpy(holder->comm, set->comm, sizeof(holder->comm));
	holder->slots = pmcd_share_resources(share);
	return true;
}

static const struct pmcd_user_ops set_ops = {
	.attach	= set_attach,
	.detach	= set_detach,
	.missed	= set_missed,
	.holds	= set_holds,
};

struct pmcd_set *pmcd_set_alloc(unsigned int nr_events)
{
	static atomic64_t last_id;
	struct pmcd_share *share;
	struct pmcd_set *set;
	int cpu;

	set = kzalloc(struct_size(set, events, nr_events) + nr_events * sizeof(*set->totals),
		      GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;
	set->nr_events = nr_events;
	set->totals = (u64 *)&set->events[nr_events];
	set->id = atomic64_inc_return(&last_id);
	set->followed.set = set;
	set->owner.set = set;
	set->siblings.set = set;

	set->opener = get_task_struct(current);
	set->pid = get_pid(task_tgid(current));
	get_task_comm(set->comm, current);
	set->mm = current->mm;
	mmgrab(set->mm);

	set->page = (void *)get_zeroed_page(GFP_MAPPABLE);
	set->shares = __alloc_percpu_gfp(struct_size(share, counts, nr_events),
					 __alignof__(*share), GFP_KERNEL_ACCOUNT);
	if (!set->page || !set->shares || !zalloc_cpumask_var(&set->cpus, GFP_KERNEL_ACCOUNT) ||
	    !zalloc_cpumask_var(&set->extra_cpus, GFP_KERNEL_ACCOUNT)) {
		pmcd_set_free(set);
		return NULL;
	}

	set->user.ops = &set_ops;
	set->user.cpus = set->cpus;
	set->user.extra_cpus = set->extra_cpus;
	set->page->nr_events = nr_events;
	set->page->marks.set = set->id;
	for_each_possible_cpu(cpu) {
		share = per_cpu_ptr(set->shares, cpu);
		share->set = set;
		share->cpu = cpu;
		seqcount_init(&share->seq);
	}
	return set;
}

static void free_memory(struct rcu_head *rcu)
{
	struct pmcd_set *set = container_of(rcu, struct pmcd_set, rcu);

	free_cpumask_var(set->cpus);
	free_cpumask_var(set->extra_cpus);
	free_percpu(set->shares);
	free_page((unsigned long)set->page);
	kfree(set);
}

void pmcd_set_free(struct pmcd_set *set)
{
	bool reader_may_run = set->target && set->reader && current != set->opener;

	if (set->mapped_file)
		fput(set->mapped_file);
	mmdrop(set->mm);
	put_pid(set->pid);
	/* A reader's target has a reference too, for as long as a switch needs one. */
	put_task_struct(set->opener);
	if (set->target)
		pmcd_target_put(set->target);

	if (reader_may_run)
		call_rcu(&set->rcu, free_memory);
	else
		free_memory(&set->rcu);
}

static int vet(struct pmcd_set *set, struct pmcd_refusal *why)
{
	return pmcd_vet(set->events, set->nr_events, set->cpus, why);
}

static int engage_and_vet(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = pmcd_engage(why) ?: vet(set, why);

	if (why->reason != PMCD_REASON_EVENT_AMBIGUOUS || cpumask_empty(set->extra_cpus))
		return err;
	/* Some of the extra CPUs may be of the kind that makes it so. */
	cpumask_andnot(set->cpus, set->cpus, set->extra_cpus);
	cpumask_clear(set->extra_cpus);
	*why = PMCD_NO_REFUSAL;
	return vet(set, why);
}

static int resolve_all(struct pmcd_set *set, struct pmcd_refusal *why)
{
	unsigned int i;
	int cpu, err;

	for_each_cpu_and(cpu, set->cpus, cpu_online_mask) {
		if (cpumask_test_cpu(cpu, set->extra_cpus))
			continue;
		for (i = 0; i < set->nr_events; i++) {
			err = pmcd_counter_check(cpu, &set->events[i], why);
			if (err) {
				why->cpu = cpu;
				why->event = i;
				return err;
			}
		}
	}
	return 0;
}

/* Whether the set's CPUs have its events. It takes no counter. */
int pmcd_set_check(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err;

	pmcd_lock();
	err = engage_and_vet(set, why) ?: resolve_all(set, why);
	pmcd_unlock();
	return err;
}

static bool needs_reservation(const struct pmcd_set *set)
{
	return set->flags & PMCD_EXCLUSIVE && pmcd_backend.reserve;
}

static enum pmcd_target_kind kind_of(const struct pmcd_set *set)
{
	if (set->scope != PMCD_SCOPE_PROCESS)
		return PMCD_TARGET_THREAD;
	return set->flags & PMCD_CHILDREN ? PMCD_TARGET_FAMILY : PMCD_TARGET_PROCESS;
}

static int join_targets(struct pmcd_set *set, struct pmcd_refusal *why)
{
	bool whole_cpus = set->scope == PMCD_SCOPE_CPUS;
	int cpu, err;

	err = pmcd_target_join(&set->followed, kind_of(set), set->flags & PMCD_FROM_EXEC, why);
	if (err)
		return err;
	set->target = set->followed.target;
	kref_get(&set->target->references);
	set->lost_children = atomic_read(&set->target->lost_children);
	set->privileged_execs = atomic_read(&set->target->privileged_execs);

	for_each_possible_cpu(cpu) {
		struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);

		share->counted = whole_cpus ? &per_cpu(pmcd_cpus, cpu).everything :
					      per_cpu_ptr(set->target->cpus, cpu);
		share->seen_barred_runs = READ_ONCE(share->counted->barred_runs);
	}
	return whole_cpus ? pmcd_target_join(&set->owner, PMCD_TARGET_OWNER, false, why) : 0;
}

static int take_counters(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.reserve(set->cpus, why) : 0;

	if (err)
		return err;
	err = pmcd_user_add(&set->user, why);
	if (err && needs_reservation(set))
		pmcd_backend.unreserve();
	return err;
}

static void leave_targets_and_account(struct pmcd_set *set)
{
	pmcd_target_leave(&set->followed);
	pmcd_target_leave(&set->owner);
	pmcd_quota_leave(set);
}

static int begin(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = pmcd_quota_join(set, why) ?: engage_and_vet(set, why) ?:
		  join_targets(set, why) ?: take_counters(set, why);
	int cpu;

	if (err) {
		leave_targets_and_account(set);
		return err;
	}

	/* What ran outside its CPUs until now was not its business. */
	for_each_possible_cpu(cpu) {
		struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);

		share->seen_runs = READ_ONCE(share->counted->runs);
	}
	/* From here on, a run on such a CPU is a gap. */
	smp_store_release(&set->counting, true);
	pmcd_target_give_access(&set->followed, set->access);
	return 0;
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
	pmcd_user_remove(&set->user);
	pmcd_reader_remove(set);
	if (needs_reservation(set))
		pmcd_backend.unreserve();
	leave_targets_and_account(set);
}

static int lock_and_begin(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.admit(why) : 0;

	if (err)
		return err;
	pmcd_lock();
	err = begin(set, why);
	pmcd_unlock();
	if (needs_reservation(set))
		pmcd_backend.dismiss(set->mm);
	return err;
}

static int admit(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err;

	if (!set->reader || !pmcd_backend.admit)
		return 0;
	err = pmcd_backend.admit(why);
	if (!err)
		set_bit(HELD_ADMISSION, &set->held);
	return err;
}

int pmcd_set_start(struct pmcd_set *set, struct pmcd_refusal *why)
{
	/* First, so that no fork goes unseen while the process has access. */
	int err = pmcd_follow_get();

	if (err)
		return err;
	set_bit(HELD_HOOKS, &set->held);

	err = lock_and_begin(set, why) ?: admit(set, why);
	if (err)
		pmcd_set_stop(set);
	else
		pmcd_reader_add(set);
	return err;
}

/* Gives back all but its memory. It may be called again. */
void pmcd_set_stop(struct pmcd_set *set)
{
	/* Only one who finds the hooks held can find anything else. */
	if (!test_and_clear_bit(HELD_HOOKS, &set->held))
		return;

	pmcd_lock();
	end(set);
	pmcd_target_leave(&set->siblings);
	pmcd_unlock();
	if (test_bit(HELD_ADMISSION, &set->held))
		pmcd_backend.dismiss(set->mm);
	pmcd_follow_put();
}

/* A set in CPU scope outlives the thread that reads it. */
static bool decides_life(const struct pmcd_member *member)
{
	const struct pmcd_set *set = member->set;

	return member == (set->scope == PMCD_SCOPE_CPUS ? &set->owner : &set->followed);
}

/* Ends the sets that have nobody left to count for. */
void pmcd_sets_reap(void)
{
	struct pmcd_target *target, *next_target;
	struct pmcd_member *member, *next_member;

	llist_for_each_entry_safe(target, next_target, pmcd_targets_take_ended(), ended) {
		list_for_each_entry_safe(member, next_member, &target->members, node) {
			if (decides_life(member))
				end(member->set);
			cond_resched();
		}
		pmcd_target_put(target);
	}
}

static bool is_callers(const struct pmcd_set *set, u64 id)
{
	return set && set->id == id && set->pid == task_tgid(current);
}

static bool user_is_callers(struct pmcd_user *user, u64 id)
{
	return user->ops == &set_ops && is_callers(set_of(user), id);
}

/* A program may have closed the set's descriptor, and have only its mapping. */
static struct pmcd_set *find_set(struct pmcd_set *own, u64 id)
{
	struct pmcd_user *user;

	if (is_callers(own, id))
		return own;
	user = pmcd_user_find(user_is_callers, id);
	return user ? set_of(user) : NULL;
}

/* These two do their ioctls. @own is the set of the file that was used, or NULL. */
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
	if (set->siblings.target || !pmcd_backend.set_access)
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
