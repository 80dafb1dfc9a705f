// SPDX-License-Identifier: GPL-2.0
/* All who hold counters, and how they follow CPUs that come and go. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "core.h"

DEFINE_MUTEX(pmcd_mutex);	/* see core.h */
static LIST_HEAD(users);

void pmcd_lock(void)
{
	cpus_read_lock();
	mutex_lock(&pmcd_mutex);
	/* Whoever has seen a program exit must find its counters free. */
	pmcd_sets_reap();
}

static void finish_and_unlock(void)
{
	if (pmcd_backend.finish)
		pmcd_backend.finish();
	mutex_unlock(&pmcd_mutex);
}

void pmcd_unlock(void)
{
	if (list_empty(&users))
		pmcd_backend.disengage();
	finish_and_unlock();
	cpus_read_unlock();
}

/* Comes before anything is asked about events, or counters are taken. */
int pmcd_engage(struct pmcd_refusal *why)
{
	int cpu, err;

	lockdep_assert_held(&pmcd_mutex);

	for_each_online_cpu(cpu) {
		err = pmcd_backend.engage(cpu, why);
		if (err) {
			why->cpu = cpu;
			return err;
		}
	}
	return 0;
}

/* Whether each event means one thing on all of @cpus. */
int pmcd_vet(const struct pmcd_event *events, unsigned int nr_events, const struct cpumask *cpus,
	     struct pmcd_refusal *why)
{
	unsigned int i;
	int err;

	/* They were chosen before hotplug was locked out. */
	if (!cpumask_intersects(cpus, cpu_online_mask)) {
		why->cpu = cpumask_first(cpus);
		return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
	}

	for (i = 0; i < nr_events; i++) {
		if (events[i].flags & PMCD_EVENT_PMU_MASK)
			err = pmcd_pmu_vet(&events[i], why);
		else
			err = pmcd_backend.vet ? pmcd_backend.vet(&events[i], cpus, why) : 0;
		if (err) {
			why->event = i;
			return err;
		}
	}
	return 0;
}

/* For kernel code, which may give NULL for all. */
int pmcd_choose_cpus(struct cpumask *chosen, const struct cpumask *given, struct pmcd_refusal *why)
{
	cpumask_and(chosen, given ?: cpu_possible_mask, cpu_possible_mask);
	if (!cpumask_intersects(chosen, cpu_online_mask))
		return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
	return 0;
}

static bool can_do_without(const struct pmcd_user *user, int cpu)
{
	return user->extra_cpus && cpumask_test_cpu(cpu, user->extra_cpus);
}

/* The bits of the counters that @user has on @cpu, and ANY_COUNTER if it is attached there. */
#define ANY_COUNTER	BIT_ULL(63)

static u64 held_by(struct pmcd_user *user, int cpu)
{
	struct pmcd_holder holder = { };

	return user->ops->holds(user, cpu, &holder) ? holder.slots | ANY_COUNTER : 0;
}

/* Only such a user's leaving could get @refused past a limit of its account. */
static bool could_give_way(const struct pmcd_user *user, const struct pmcd_user *refused, int cpu,
			   int err)
{
	return can_do_without(user, cpu) && (err != -EDQUOT || user->account == refused->account);
}

/* Detaches those who can do without @cpu and would free a counter. Returns whether any did. */
static bool make_way_for(struct pmcd_user *refused, int cpu, int err)
{
	struct pmcd_user *user;
	u64 staying = 0;
	bool any = false;

	list_for_each_entry(user, &users, node) {
		if (err == -EBUSY && !can_do_without(user, cpu))
			staying |= held_by(user, cpu);
	}
	list_for_each_entry(user, &users, node) {
		user->gave_way = could_give_way(user, refused, cpu, err) &&
				 held_by(user, cpu) & ~staying;
		if (user->gave_way)
			user->ops->detach(user, cpu);
		any |= user->gave_way;
		cond_resched();
	}
	return any;
}

/* Or one who is refused again and again could keep the lock for long each time. */
#define MOST_READMITTED	64

static void readmit(int cpu)
{
	unsigned int left = MOST_READMITTED;
	struct pmcd_refusal unwanted;
	struct pmcd_user *user;

	list_for_each_entry(user, &users, node) {
		if (user->gave_way && left) {
			user->ops->attach(user, cpu, &unwanted);
			left--;
		}
	}
}

/* Those who can do without @cpu make way for one who cannot. */
int pmcd_user_attach(struct pmcd_user *user, int cpu, struct pmcd_refusal *why)
{
	int err = user->ops->attach(user, cpu, why);

	lockdep_assert_held(&pmcd_mutex);

	if (err && can_do_without(user, cpu)) {
		*why = PMCD_NO_REFUSAL;
		return 0;
	}
	if ((err != -EBUSY && err != -EDQUOT) || !make_way_for(user, cpu, err))
		return err;

	*why = PMCD_NO_REFUSAL;
	err = user->ops->attach(user, cpu, why);
	readmit(cpu);
	return err;
}

struct pmcd_user *pmcd_user_find(bool (*matches)(struct pmcd_user *user, u64 id), u64 id)
{
	struct pmcd_user *user;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(user, &users, node) {
		if (matches(user, id))
			return user;
	}
	return NULL;
}

/* Attaches @user to all of the online CPUs that it needs, or to none. */
int pmcd_user_add(struct pmcd_user *user, struct pmcd_refusal *why)
{
	int cpu, err;

	lockdep_assert_held(&pmcd_mutex);

	list_add_tail(&user->node, &users);
	for_each_cpu_and(cpu, user->cpus, cpu_online_mask) {
		err = pmcd_user_attach(user, cpu, why);
		if (err) {
			why->cpu = cpu;
			pmcd_user_remove(user);
			return err;
		}
	}
	return 0;
}

void pmcd_user_remove(struct pmcd_user *user)
{
	int cpu;

	lockdep_assert_held(&pmcd_mutex);

	for_each_cpu_and(cpu, user->cpus, cpu_online_mask)
		user->ops->detach(user, cpu);
	list_del(&user->node);
}

/* Never fails: no count is worth a CPU, or a resume. The users are told instead. */
int pmcd_users_cpu_online(unsigned int cpu)
{
	struct pmcd_refusal why;
	struct pmcd_user *user;

	mutex_lock(&pmcd_mutex);
	pmcd_open_access_forget(cpu);
	list_for_each_entry(user, &users, node) {
		int err = pmcd_backend.engage(cpu, &why);

		if (!cpumask_test_cpu(cpu, user->cpus))
			continue;
		err = err ?: pmcd_user_attach(user, cpu, &why);
		if (err && user->ops->missed)
			user->ops->missed(user, cpu);
	}
	finish_and_unlock();
	return 0;
}

int pmcd_users_cpu_offline(unsigned int cpu)
{
	struct pmcd_user *user;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(user, &users, node) {
		if (cpumask_test_cpu(cpu, user->cpus))
			user->ops->detach(user, cpu);
	}
	mutex_unlock(&pmcd_mutex);
	return 0;
}

int pmcd_users_on_sleep(struct notifier_block *block, unsigned long change, void *data)
{
	struct pmcd_user *user;

	if (change != PM_POST_SUSPEND && change != PM_POST_HIBERNATION)
		return NOTIFY_DONE;

	pmcd_lock();
	list_for_each_entry(user, &users, node) {
		if (user->ops->woken)
			user->ops->woken(user, cpumask_first(cpu_online_mask));
	}
	pmcd_unlock();
	return NOTIFY_OK;
}

/* Returns the new length of @holders, which has one entry for each process or module. */
static int add_holder(struct pmcd_holder *holders, int found, const struct pmcd_holder *new)
{
	struct pmcd_holder *old;

	for (old = holders; old < holders + found; old++) {
		if (old->kind == new->kind && old->pid == new->pid &&
		    (new->pid || !strcmp(old->comm, new->comm))) {
			old->slots |= new->slots;
			return found;
		}
	}
	*old = *new;
	return found + 1;
}

/* To the backend, a sampler is just another pinned event. */
static int add_others(struct pmcd_holder *holders, int found, int cpu)
{
	struct pmcd_holder others[PMCD_MAX_OTHER_HOLDERS] = { };
	int i, nr_others = pmcd_backend.holders(cpu, others);
	u64 ours = 0;

	for (i = 0; i < found; i++)
		ours |= holders[i].slots;
	for (i = 0; i < nr_others; i++) {
		others[i].slots &= ~ours;
		if (others[i].slots)
			holders[found++] = others[i];
	}
	return found;
}

/* Returns the length of *@holders, which the caller frees with kvfree(). */
int pmcd_users_holders(int cpu, struct pmcd_holder **holders)
{
	size_t room = PMCD_MAX_OTHER_HOLDERS;
	struct pmcd_user *user;
	int found = 0;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(user, &users, node)
		room++;
	*holders = kvcalloc(room, sizeof(**holders), GFP_KERNEL_ACCOUNT);
	if (!*holders)
		return -ENOMEM;

	list_for_each_entry(user, &users, node) {
		struct pmcd_holder holder = { };

		if (user->ops->holds(user, cpu, &holder))
			found = add_holder(*holders, found, &holder);
	}
	return add_others(*holders, found, cpu);
}
