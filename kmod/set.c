// SPDX-License-Identifier: GPL-2.0
/* The life of a set, over all of its CPUs and their comings and goings. */
#include <linux/cpu.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

DEFINE_MUTEX(pmcd_mutex);	/* see core.h */
static LIST_HEAD(sets);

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

static void lock_sets(void)
{
	cpus_read_lock();
	mutex_lock(&pmcd_mutex);
}

static void unlock_sets(void)
{
	if (list_empty(&sets))
		pmcd_backend.disengage();
	mutex_unlock(&pmcd_mutex);
	cpus_read_unlock();
}

static int engage_and_vet(struct pmcd_set *set, struct pmcd_refusal *why)
{
	unsigned int i;
	int cpu, err;

	for_each_online_cpu(cpu) {
		err = pmcd_backend.engage(cpu, why);
		if (err) {
			why->cpu = cpu;
			return err;
		}
	}
	for (i = 0; pmcd_backend.vet && i < set->nr_events; i++) {
		err = pmcd_backend.vet(&set->events[i], set->cpus, why);
		if (err) {
			why->event = i;
			return err;
		}
	}
	return 0;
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

	lock_sets();
	err = engage_and_vet(set, why) ?: resolve_all(set, why);
	unlock_sets();
	return err;
}

static bool needs_reservation(const struct pmcd_set *set)
{
	return set->flags & PMCD_EXCLUSIVE && pmcd_backend.reserve;
}

static void detach(struct pmcd_set *set)
{
	int cpu;

	for_each_cpu(cpu, set->cpus)
		pmcd_share_detach(set, cpu);
	list_del(&set->node);
	if (needs_reservation(set))
		pmcd_backend.unreserve();
}

static int attach(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int cpu, err;

	err = needs_reservation(set) ? pmcd_backend.reserve(set->cpus, why) : 0;
	if (err)
		return err;

	list_add_tail(&set->node, &sets);
	for_each_cpu_and(cpu, set->cpus, cpu_online_mask) {
		err = pmcd_share_attach(set, cpu, why);
		if (err) {
			why->cpu = cpu;
			detach(set);
			break;
		}
	}
	return err;
}

static int lock_and_attach(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = needs_reservation(set) ? pmcd_backend.admit(why) : 0;

	if (err)
		return err;
	lock_sets();
	err = engage_and_vet(set, why) ?: attach(set, why);
	unlock_sets();
	if (needs_reservation(set))
		pmcd_backend.dismiss(set->mm);
	return err;
}

static void lock_and_detach(struct pmcd_set *set)
{
	lock_sets();
	detach(set);
	unlock_sets();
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

/* Never fails: no count is worth a CPU, or a resume. The sets are flagged instead. */
int pmcd_set_cpu_online(unsigned int cpu)
{
	struct pmcd_refusal why;
	struct pmcd_set *set;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(set, &sets, node) {
		int err = pmcd_backend.engage(cpu, &why);

		if (!cpumask_test_cpu(cpu, set->cpus))
			continue;
		err = err ?: pmcd_share_attach(set, cpu, &why);
		/* The other scopes miss nothing until their tasks run here. */
		if (err && set->scope == PMCD_SCOPE_CPUS)
			pmcd_set_gap(set, PMCD_GAP_HOTPLUG);
	}
	mutex_unlock(&pmcd_mutex);
	return 0;
}

int pmcd_set_cpu_offline(unsigned int cpu)
{
	struct pmcd_set *set;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(set, &sets, node)
		pmcd_share_detach(set, cpu);
	mutex_unlock(&pmcd_mutex);
	return 0;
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

/* Returns the new length of @holders, which has one entry for each process. */
static int add_holder(struct pmcd_holder *holders, int found, struct pmcd_set *set, int cpu)
{
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);
	struct pmcd_holder *holder = holders;
	pid_t pid = pid_vnr(set->pid);
	unsigned int i;

	if (!share->attached)
		return found;

	while (holder < holders + found && holder->pid != pid)
		holder++;
	holder->kind = set->flags & PMCD_EXCLUSIVE ? PMCD_HOLDER_EXCLUSIVE : PMCD_HOLDER_SETS;
	holder->pid = pid;
	if (pid)
		strscpy_pad(holder->comm, set->comm, sizeof(holder->comm));
	for (i = 0; i < set->nr_events; i++)
		holder->slots |= READ_ONCE(share->tallies[i].counter->resource);
	return found + (holder == holders + found);
}

/* Returns the length of *@holders, which the caller frees with kvfree(). */
int pmcd_set_holders(int cpu, struct pmcd_holder **holders)
{
	struct pmcd_set *set;
	size_t room = PMCD_MAX_OTHER_HOLDERS;
	int found = 0;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(set, &sets, node)
		room++;
	*holders = kvcalloc(room, sizeof(**holders), GFP_KERNEL_ACCOUNT);
	if (!*holders) {
		mutex_unlock(&pmcd_mutex);
		return -ENOMEM;
	}

	list_for_each_entry(set, &sets, node)
		found = add_holder(*holders, found, set, cpu);
	found += pmcd_backend.holders(cpu, *holders + found);
	mutex_unlock(&pmcd_mutex);
	return found;
}
