// SPDX-License-Identifier: GPL-2.0
/* The life of a set, over all of its CPUs. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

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

	set = kzalloc(struct_size(set, events, nr_events), GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;
	set->nr_events = nr_events;
	set->id = atomic64_inc_return(&last_id);
	INIT_LIST_HEAD(&set->links);

	set->opener = get_task_struct(current);
	set->pid = get_pid(task_tgid(current));
	get_task_comm(set->comm, current);
	set->mm = current->mm;
	mmgrab(set->mm);

	set->page = (void *)get_zeroed_page(GFP_MAPPABLE);
	set->shares = __alloc_percpu_gfp(struct_size(share, tallies, nr_events),
					 __alignof__(*share), GFP_KERNEL_ACCOUNT);
	if (!set->page || !set->shares || !zalloc_cpumask_var(&set->cpus, GFP_KERNEL_ACCOUNT)) {
		pmcd_set_free(set);
		return NULL;
	}

	set->user.ops = &set_ops;
	set->user.cpus = set->cpus;
	set->page->nr_events = nr_events;
	set->page->marks.set = set->id;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(set->shares, cpu)->set = set;
	return set;
}

void pmcd_set_free(struct pmcd_set *set)
{
	free_cpumask_var(set->cpus);
	free_percpu(set->shares);
	free_page((unsigned long)set->page);
	mmdrop(set->mm);
	put_pid(set->pid);
	put_task_struct(set->opener);
	kfree(set);
}

static int engage_and_vet(struct pmcd_set *set, struct pmcd_refusal *why)
{
	return pmcd_engage(why) ?: pmcd_vet(set->events, set->nr_events, set->cpus, why);
}

static int resolve_all(struct pmcd_set *set, struct pmcd_refusal *why)
{
	unsigned int i;
	int cpu, err;

	for_each_cpu_and(cpu, set->cpus, cpu_online_mask) {
		for (i = 0; i < set->nr_events; i++) {
			struct pmcd_counter counter = { .cpu = cpu, .event = set->events[i] };

			err = pmcd_backend.resolve(&counter, why);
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

static int attach(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.reserve(set->cpus, why) : 0;

	if (err)
		return err;
	err = pmcd_user_add(&set->user, why);
	if (err && needs_reservation(set))
		pmcd_backend.unreserve();
	return err;
}

static int lock_and_attach(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.admit(why) : 0;

	if (err)
		return err;
	pmcd_lock();
	err = pmcd_quota_join(set, why) ?: engage_and_vet(set, why) ?: attach(set, why);
	if (err)
		pmcd_quota_leave(set);
	pmcd_unlock();
	if (needs_reservation(set))
		pmcd_backend.dismiss(set->mm);
	return err;
}

static void lock_and_detach(struct pmcd_set *set)
{
	pmcd_lock();
	pmcd_user_remove(&set->user);
	pmcd_quota_leave(set);
	if (needs_reservation(set))
		pmcd_backend.unreserve();
	pmcd_unlock();
}

static bool needs_admission(const struct pmcd_set *set)
{
	return set->reader && pmcd_backend.admit;
}

int pmcd_set_start(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err;

	err = lock_and_attach(set, why);
	if (err)
		return err;

	err = pmcd_follow(set, why);
	if (err)
		goto detach;

	/* After that, so that no fork goes unseen while the process has access. */
	err = needs_admission(set) ? pmcd_backend.admit(why) : 0;
	if (!err)
		return 0;

	pmcd_unfollow(set);
detach:
	lock_and_detach(set);
	return err;
}

void pmcd_set_stop(struct pmcd_set *set)
{
	if (needs_admission(set))
		pmcd_backend.dismiss(set->mm);
	pmcd_unfollow(set);
	lock_and_detach(set);
}

static void settle_on_cpu(void *share)
{
	pmcd_share_settle(share);
}

static void add_share(struct pmcd_set *set, int cpu, struct pmcd_totals *totals)
{
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);
	unsigned int i;

	/* If the CPU has gone offline meanwhile, it settled on its way. */
	if (pmcd_share_is_counting(share))
		smp_call_function_single(cpu, settle_on_cpu, share, true);
	for (i = 0; i < set->nr_events; i++)
		totals->counts[i] += atomic64_read(&share->tallies[i].sum);
}

void pmcd_set_read(struct pmcd_set *set, struct pmcd_totals *totals)
{
	int cpu;

	totals->state = pmcd_follow_ended(set) ? PMCD_STATE_ENDED : 0;
	if (READ_ONCE(set->cut_short))
		totals->state |= PMCD_STATE_CUT_SHORT;
	memset(totals->counts, 0, sizeof(totals->counts));
	if (totals->cpu == PMCD_ALL_CPUS) {
		for_each_possible_cpu(cpu)
			add_share(set, cpu, totals);
	}

	/* The marks must belong to the CPU that PMCD_THIS_CPU stood for. */
	preempt_disable();
	if (totals->cpu != PMCD_ALL_CPUS) {
		cpu = totals->cpu == PMCD_THIS_CPU ? smp_processor_id() : totals->cpu;
		add_share(set, cpu, totals);
		if (!cpumask_test_cpu(cpu, set->cpus))
			totals->state |= PMCD_STATE_OUTSIDE;
		if (!READ_ONCE(per_cpu_ptr(set->shares, cpu)->attached))
			totals->state |= PMCD_STATE_UNCOUNTED;
	}
	if (!this_cpu_ptr(set->shares)->running)
		totals->state |= PMCD_STATE_FOREIGN;
	pmcd_set_marks(set, current, &totals->marks);
	preempt_enable();
}
