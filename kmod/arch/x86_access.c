// SPDX-License-Identifier: GPL-2.0
/*
 * Lets a process use RDPMC. The kernel derives CR4.PCE from a count in the
 * address space whenever it loads one, so we raise that count, as perf does for
 * a mapped event, and have the CPUs that run the process look again.
 */
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/hashtable.h>
#include <linux/kthread.h>
#include <linux/mmap_lock.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "x86.h"

/**
 * struct admission - the right of one address space to use RDPMC
 * @mm: that address space
 * @users: how many sets have it or are getting it; under admissions_mutex
 * @mutex: held to change the next four, which may take as long as the process likes
 * @pmu: perf's driver when the count was raised, or NULL
 * @sets: how many have it
 * @raised: whether the count may be raised. Fork reads it under RCU.
 * @busy_cpu: one that may not know of that yet, or -1
 * @node: in the table
 * @rcu: for freeing it
 */
struct admission {
	struct mm_struct *mm;
	unsigned int users;
	struct mutex mutex;	/* outside mmap_lock and cpus_read_lock() */
	struct pmu *pmu;
	unsigned int sets;
	bool raised;
	int busy_cpu;
	struct hlist_node node;
	struct rcu_head rcu;
};

/* Twice what the kernel lets real-time tasks take at a stretch, unless told otherwise. */
#define PATIENCE	(2 * HZ)

#define RDPMC_FOR_NONE	'0'
#define RDPMC_FOR_ALL	'2'

/* What perf's rdpmc file held before open access, or 0. Under admissions_mutex. */
static char found_rdpmc;

static DEFINE_HASHTABLE(admissions, 6);
/* All processes need it, so nobody waits for one of them under it. Fork reads under RCU. */
static DEFINE_MUTEX(admissions_mutex);

/* perf's mapping operations look at no more of an event than its flag for user reads. */
static struct perf_event readable_event = { .hw.flags = -1 };

static struct admission *find_admission(const struct mm_struct *mm)
{
	struct admission *admission;

	hash_for_each_possible_rcu(admissions, admission, node, (unsigned long)mm,
				   !preemptible() || lockdep_is_held(&admissions_mutex)) {
		if (admission->mm == mm)
			return admission;
	}
	return NULL;
}

/* In a kernel thread: whichever process runs here next has to be loaded afresh. */
static void forget_mm(void *unused)
{
	local_irq_disable();
	leave_mm();
	local_irq_enable();
}

/* perf does it by IPI. Otherwise each CPU has to schedule; returns one that did not, or -1. */
static int set_allowed(struct admission *admission, bool allowed)
{
	struct mm_struct *mm = admission->mm;
	int cpu, busy = -1;

	if (admission->pmu && allowed) {
		mmap_write_lock(mm);
		admission->pmu->event_mapped(&readable_event, mm);
		mmap_write_unlock(mm);
	} else if (admission->pmu) {
		admission->pmu->event_unmapped(&readable_event, mm);
	} else {
		atomic_add(allowed ? 1 : -1, &mm->context.perf_rdpmc_allowed);
		cpus_read_lock();
		for_each_cpu_and(cpu, mm_cpumask(mm), cpu_online_mask)
			if (!pmcd_cpu_run(cpu, forget_mm, NULL, PATIENCE))
				busy = cpu;
		cpus_read_unlock();
	}
	return busy;
}

/* Whichever kind of core it is for: they share what matters here. */
static struct pmu *any_pmu(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (x86_core(cpu)->pmu)
			return x86_core(cpu)->pmu;
	}
	return NULL;
}

static struct admission *get_admission(struct mm_struct *mm)
{
	struct admission *admission;

	mutex_lock(&admissions_mutex);
	admission = find_admission(mm);
	if (!admission) {
		admission = kzalloc(sizeof(*admission), GFP_KERNEL_ACCOUNT);
		if (admission) {
			admission->mm = mm;
			mutex_init(&admission->mutex);
			hash_add_rcu(admissions, &admission->node, (unsigned long)mm);
		}
	}
	if (admission)
		admission->users++;
	mutex_unlock(&admissions_mutex);
	return admission;
}

static void put_admission(struct admission *admission)
{
	mutex_lock(&admissions_mutex);
	if (!--admission->users) {
		hash_del_rcu(&admission->node);
		kfree_rcu(admission, rcu);
	}
	mutex_unlock(&admissions_mutex);
}

/* What only open access allows would end under the reader's feet. */
static bool is_rdpmc_enabled(void)
{
	bool enabled;

	mutex_lock(&admissions_mutex);
	enabled = __read_cr4() & X86_CR4_PCE && found_rdpmc != RDPMC_FOR_NONE;
	mutex_unlock(&admissions_mutex);
	return enabled;
}

int pmcd_x86_admit(struct pmcd_refusal *why)
{
	struct admission *admission = get_admission(current->mm);
	int busy_cpu;

	if (!admission)
		return -ENOMEM;

	mutex_lock(&admission->mutex);
	if (!admission->sets++) {
		admission->pmu = any_pmu();
		WRITE_ONCE(admission->raised, true);
		admission->busy_cpu = set_allowed(admission, true);
	}
	busy_cpu = admission->busy_cpu;
	mutex_unlock(&admission->mutex);

	if (busy_cpu < 0 && is_rdpmc_enabled())
		return 0;
	pmcd_x86_dismiss(current->mm);
	why->cpu = busy_cpu;
	return pmcd_refuse(why, busy_cpu < 0 ? PMCD_REASON_READS_DISABLED : PMCD_REASON_CPU_BUSY);
}

void pmcd_x86_dismiss(struct mm_struct *mm)
{
	struct admission *admission;

	mutex_lock(&admissions_mutex);
	admission = find_admission(mm);
	mutex_unlock(&admissions_mutex);

	mutex_lock(&admission->mutex);
	if (!--admission->sets) {
		set_allowed(admission, false);
		WRITE_ONCE(admission->raised, false);
	}
	mutex_unlock(&admission->mutex);
	put_admission(admission);
}

/* Fork copies the count. The child has not run yet. */
void pmcd_x86_forked(struct mm_struct *parent, struct mm_struct *child)
{
	struct admission *admission = find_admission(parent);

	if (admission && READ_ONCE(admission->raised))
		atomic_dec_if_positive(&child->context.perf_rdpmc_allowed);
}

/* The switch behind that file is not exported, so we use the file's own operations. */
static struct device_attribute *find_rdpmc(const struct pmu *pmu)
{
	const struct attribute_group * const *group;
	struct attribute * const *attribute;

	for (group = pmu->attr_groups; group && *group; group++)
		for (attribute = (*group)->attrs; attribute && *attribute; attribute++)
			if (!strcmp((*attribute)->name, "rdpmc"))
				return container_of(*attribute, struct device_attribute, attr);
	return NULL;
}

/* Sets it to @to if it is @from, or @from is 0. Returns what it was, or an error. */
static int change_rdpmc(char from, char to)
{
	struct pmu *pmu = any_pmu();
	struct device_attribute *rdpmc = find_rdpmc(pmu);
	char text[] = { to, 0 }, *page;
	ssize_t result;

	if (!rdpmc)
		return -ENOENT;
	page = (char *)get_zeroed_page(GFP_KERNEL | __GFP_NOFAIL);
	result = rdpmc->show(pmu->dev, rdpmc, page);
	if (result > 0 && (!from || *page == from))
		result = rdpmc->store(pmu->dev, rdpmc, text, 1);
	if (result >= 0)
		result = *page;
	free_page((unsigned long)page);
	return result;
}

int pmcd_x86_admit_all(struct pmcd_refusal *why)
{
	int found;

	mutex_lock(&admissions_mutex);
	found = change_rdpmc(0, RDPMC_FOR_ALL);
	if (found > 0 && found != RDPMC_FOR_ALL)
		found_rdpmc = found;
	mutex_unlock(&admissions_mutex);
	return found < 0 ? pmcd_refuse(why, PMCD_REASON_OPEN_NEEDS_PERF) : 0;
}

/* If the administrator has changed it since, that stands. */
void pmcd_x86_dismiss_all(void)
{
	mutex_lock(&admissions_mutex);
	if (found_rdpmc)
		change_rdpmc(RDPMC_FOR_ALL, found_rdpmc);
	found_rdpmc = 0;
	mutex_unlock(&admissions_mutex);
}

static void load_mm(void *mm)
{
	forget_mm(NULL);
	kthread_use_mm(mm);
	kthread_unuse_mm(mm);
}

/*
 * perf zeroes the counters that it has used when it next loads a process that
 * may read them, and by then they could be ours. So load the caller's now,
 * which has been admitted. Returns whether that CPU got round to it.
 */
bool pmcd_x86_flush_dirty_counters(int cpu)
{
	return pmcd_cpu_run(cpu, load_mm, current->mm, PATIENCE);
}
