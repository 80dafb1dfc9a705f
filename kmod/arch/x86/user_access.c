// SPDX-License-Identifier: GPL-2.0
/* Lets a process use RDPMC, or with open access every process. */
#include <linux/cpu.h>
#include <linux/hashtable.h>
#include <linux/kthread.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "arch/x86/identify.h"
#include "arch/x86/open_rdpmc.h"
#include "arch/x86/perf_driver.h"
#include "arch/x86/user_access.h"
#include "base/assumptions.h"
#include "base/cpu_work.h"
#include "base/refusal.h"
#include "compat/compat.h"

/**
 * struct mm_access - the right of one address space to use RDPMC
 * @mm: that address space
 * @users: how many sets have it or are getting it; under accesses_mutex
 * @mutex: held to change the next four, which may take as long as the process likes
 * @by_perf: whether perf's driver has raised the address space's count of readers
 * @sets: how many have it
 * @raised: whether the count may be raised. Fork reads it under RCU.
 * @busy_cpu: one that may not know of that yet, or -1
 * @node: in the table
 * @rcu: for freeing it
 */
struct mm_access {
	struct mm_struct *mm;
	unsigned int users;
	struct mutex mutex;	/* outside mmap_lock and cpus_read_lock() */
	bool by_perf;
	unsigned int sets;
	bool raised;
	int busy_cpu;
	struct hlist_node node;
	struct rcu_head rcu;
};

/* Twice what the kernel lets real-time tasks take at a stretch, unless told otherwise. */
#define CPU_TIMEOUT	(2 * HZ)

#define RDPMC_FOR_NONE	'0'
#define RDPMC_FOR_ALL	'2'
#define RDPMC_NEVER_IS	'?'

/* What perf's rdpmc file held before open access, or 0. Under accesses_mutex. */
static char found_rdpmc;

static DEFINE_HASHTABLE(accesses, 6);
/*
 * Every process needs this mutex, so never wait for any one process's locks while holding it.
 * Fork reads the table under RCU.
 */
static DEFINE_MUTEX(accesses_mutex);

static struct mm_access *find_access(const struct mm_struct *mm)
{
	struct mm_access *access;

	hash_for_each_possible_rcu(accesses, access, node, (unsigned long)mm,
				   !preemptible() || lockdep_is_held(&accesses_mutex)) {
		if (access->mm == mm)
			return access;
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

/* Has @cpus look at a count of readers again. Returns one that found no time for it, or -1. */
static int reload_mm(const struct cpumask *cpus)
{
	int cpu, busy = -1;

	cpus_read_lock();
	for_each_cpu_and(cpu, cpus, cpu_online_mask)
		if (!pmcd_run_on_cpu(cpu, forget_mm, NULL, CPU_TIMEOUT))
			busy = cpu;
	cpus_read_unlock();
	return busy;
}

/* perf tells the process's CPUs by IPI. Without its driver, each has to run a thread of ours. */
static int set_allowed(struct mm_access *access, bool allowed)
{
	pmcd_x86_perf_allow_rdpmc(access->by_perf, access->mm, allowed);
	return access->by_perf ? -1 : reload_mm(mm_cpumask(access->mm));
}

static struct mm_access *get_access(struct mm_struct *mm)
{
	struct mm_access *access;

	mutex_lock(&accesses_mutex);
	access = find_access(mm);
	if (!access) {
		access = kzalloc(sizeof(*access), GFP_KERNEL_ACCOUNT);
		if (access) {
			access->mm = mm;
			mutex_init(&access->mutex);
			hash_add_rcu(accesses, &access->node, (unsigned long)mm);
		}
	}
	if (access)
		access->users++;
	mutex_unlock(&accesses_mutex);
	return access;
}

static void put_access(struct mm_access *access)
{
	mutex_lock(&accesses_mutex);
	if (!--access->users) {
		hash_del_rcu(&access->node);
		kfree_rcu(access, rcu);
	}
	mutex_unlock(&accesses_mutex);
}

static bool may_use_rdpmc(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

/*
 * Whether the administrator has turned RDPMC off. Open access overrides that, but may end at
 * any time under a reader's feet, so it is the earlier setting that matters.
 */
static bool is_rdpmc_forbidden(void)
{
	bool forbidden;

	mutex_lock(&accesses_mutex);
	forbidden = found_rdpmc == RDPMC_FOR_NONE ||
		    (!may_use_rdpmc() && pmcd_x86_has_driver() &&
		     pmcd_x86_perf_change_rdpmc(RDPMC_NEVER_IS, 0) == RDPMC_FOR_NONE);
	mutex_unlock(&accesses_mutex);
	return forbidden;
}

int pmcd_x86_enable_user_access(struct pmcd_refusal *why)
{
	struct mm_access *access = get_access(current->mm);
	int busy_cpu;

	if (!access)
		return -ENOMEM;

	mutex_lock(&access->mutex);
	if (!access->sets++) {
		access->by_perf = pmcd_x86_has_driver();
		WRITE_ONCE(access->raised, true);
		access->busy_cpu = set_allowed(access, true);
	}
	busy_cpu = access->busy_cpu;
	mutex_unlock(&access->mutex);

	if (busy_cpu < 0 && !is_rdpmc_forbidden()) {
		pmcd_assume(PMCD_ASSUME_RDPMC, may_use_rdpmc());
		return 0;
	}
	pmcd_x86_disable_user_access(current->mm);
	why->cpu = busy_cpu;
	return pmcd_refuse(why, busy_cpu < 0 ? PMCD_REASON_READS_DISABLED : PMCD_REASON_CPU_BUSY);
}

void pmcd_x86_disable_user_access(struct mm_struct *mm)
{
	struct mm_access *access;

	mutex_lock(&accesses_mutex);
	access = find_access(mm);
	mutex_unlock(&accesses_mutex);

	mutex_lock(&access->mutex);
	if (!--access->sets) {
		set_allowed(access, false);
		WRITE_ONCE(access->raised, false);
	}
	mutex_unlock(&access->mutex);
	put_access(access);
}

void pmcd_x86_forked(struct mm_struct *parent, struct mm_struct *child)
{
	struct mm_access *access = find_access(parent);

	if (access && READ_ONCE(access->raised))
		pmcd_x86_perf_disinherit_rdpmc(child);
}

static int open_without_driver(struct pmcd_refusal *why)
{
	pmcd_x86_open_rdpmc(true);
	why->cpu = reload_mm(cpu_online_mask);
	if (why->cpu >= 0)
		return pmcd_refuse(why, PMCD_REASON_CPU_BUSY);
	return pmcd_require(PMCD_ASSUME_RDPMC, !current->mm || may_use_rdpmc(), why);
}

int pmcd_x86_enable_global_access(struct pmcd_refusal *why)
{
	int found;

	if (!pmcd_x86_has_driver())
		return open_without_driver(why);

	mutex_lock(&accesses_mutex);
	found = pmcd_x86_perf_change_rdpmc(0, RDPMC_FOR_ALL);
	if (found > 0 && found != RDPMC_FOR_ALL)
		found_rdpmc = found;
	mutex_unlock(&accesses_mutex);
	return found < 0 ? pmcd_refuse(why, PMCD_REASON_OPEN_NEEDS_PERF) : 0;
}

/* Puts the file rdpmc back, unless the administrator has changed it since. */
void pmcd_x86_disable_global_access(void)
{
	if (!pmcd_x86_has_driver()) {
		pmcd_x86_open_rdpmc(false);
		reload_mm(cpu_online_mask);
		return;
	}

	mutex_lock(&accesses_mutex);
	if (found_rdpmc)
		pmcd_x86_perf_change_rdpmc(RDPMC_FOR_ALL, found_rdpmc);
	found_rdpmc = 0;
	mutex_unlock(&accesses_mutex);
}

static void load_mm(void *mm)
{
	forget_mm(NULL);
	kthread_use_mm(mm);
	kthread_unuse_mm(mm);
}

/*
 * perf clears stale counters when a CPU switches to a process that may use RDPMC, and by
 * then they could be ours. So this forces that switch, to the caller, which has been given
 * access. Returns whether the CPU got round to it.
 */
bool pmcd_x86_flush_dirty_counters(int cpu)
{
	return pmcd_run_on_cpu(cpu, load_mm, current->mm, CPU_TIMEOUT);
}
