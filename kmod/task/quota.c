// SPDX-License-Identifier: GPL-2.0
/* What one user without CAP_PERFMON may hold. All of this runs under pmcd_mutex. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "task/context_read.h"
#include "task/quota.h"
#include "task/set.h"

static unsigned int max_user_sets = 16384;
module_param(max_user_sets, uint, 0644);
MODULE_PARM_DESC(max_user_sets, "Sets that a user without CAP_PERFMON may have (default: 16384)");

static unsigned int max_user_counters;
module_param(max_user_counters, uint, 0644);
MODULE_PARM_DESC(max_user_counters, "Counters of each CPU that a user without CAP_PERFMON may hold (default: 0, any)");

static unsigned int perf_counters;
module_param(perf_counters, uint, 0644);
MODULE_PARM_DESC(perf_counters, "General counters of each CPU that users without CAP_PERFMON must leave to perf (default: 0)");

struct pmcd_account {
	kuid_t uid;
	unsigned int nr_sets;
	struct list_head sets;
	struct list_head node;
};

static LIST_HEAD(accounts);

/* Whoever makes a user namespace answers for all the IDs in it. */
static kuid_t answerable_user(void)
{
	struct user_namespace *space = current_user_ns();
	kuid_t uid = current_uid();

	for (; space->parent; space = space->parent)
		uid = space->owner;
	return uid;
}

static struct pmcd_account *find_account(kuid_t uid)
{
	struct pmcd_account *account;

	list_for_each_entry(account, &accounts, node) {
		if (uid_eq(account->uid, uid))
			return account;
	}

	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	if (account) {
		account->uid = uid;
		INIT_LIST_HEAD(&account->sets);
		list_add(&account->node, &accounts);
	}
	return account;
}

/* Even if this fails, pmcd_quota_leave() has to follow. */
int pmcd_quota_join(struct pmcd_set *set, struct pmcd_refusal *why)
{
	bool exclusive = set->flags & PMCD_EXCLUSIVE;

	lockdep_assert_held(&pmcd_mutex);

	if (ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	    ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return 0;

	set->client.account = find_account(answerable_user());
	if (!set->client.account)
		return -ENOMEM;
	list_add(&set->by_account, &set->client.account->sets);

	if (++set->client.account->nr_sets > READ_ONCE(max_user_sets))
		return pmcd_refuse(why, PMCD_REASON_USER_SETS);
	if (exclusive && READ_ONCE(max_user_counters))
		return pmcd_refuse(why, PMCD_REASON_USER_COUNTERS);
	if (exclusive && READ_ONCE(perf_counters))
		return pmcd_refuse(why, PMCD_REASON_KEPT_FOR_PERF);
	return 0;
}

void pmcd_quota_leave(struct pmcd_set *set)
{
	struct pmcd_account *account = set->client.account;

	lockdep_assert_held(&pmcd_mutex);

	if (!account)
		return;
	set->client.account = NULL;
	list_del(&set->by_account);
	if (--account->nr_sets)
		return;
	list_del(&account->node);
	kfree(account);
}

static unsigned int held_by(struct pmcd_account *account, int cpu)
{
	struct pmcd_set *set;
	u64 used_mask = 0;

	list_for_each_entry(set, &account->sets, by_account)
		used_mask |= pmcd_context_used_mask(per_cpu_ptr(set->contexts, cpu));
	return hweight64(used_mask);
}

/* How many of the CPU's general counters all clients together have. */
unsigned int pmcd_quota_general(int cpu)
{
	struct pmcd_counter *counter;
	u64 used_mask = 0;

	list_for_each_entry(counter, &per_cpu(pmcd_cpus, cpu).counters, node)
		used_mask |= READ_ONCE(counter->used_mask);
	return hweight64(used_mask & pmcd_backend.general_mask);
}

/*
 * Checks that @set may keep the counters that it has just got on @cpu. @general is what
 * pmcd_quota_general() returned before it got them.
 */
int pmcd_quota_check(struct pmcd_set *set, int cpu, unsigned int general, struct pmcd_refusal *why)
{
	unsigned int most = READ_ONCE(max_user_counters), kept = READ_ONCE(perf_counters);
	struct pmcd_info info = { };
	int err;

	if (!set->client.account)
		return 0;
	if (most && held_by(set->client.account, cpu) > most)
		return pmcd_refuse(why, PMCD_REASON_USER_COUNTERS);
	if (!kept || pmcd_quota_general(cpu) <= general)
		return 0;

	err = pmcd_backend.describe(cpu, &info);
	if (!err && info.general_counters - pmcd_quota_general(cpu) < kept)
		return pmcd_refuse(why, PMCD_REASON_KEPT_FOR_PERF);
	return err;
}
