// SPDX-License-Identifier: GPL-2.0
/* The lock that every request takes, and what happens as it is taken and dropped. */
#include <linux/cpu.h>

#include "base/backend.h"
#include "core/lock.h"

DEFINE_MUTEX(pmcd_mutex);	/* see lock.h */

static LLIST_HEAD(deferred_list);
static unsigned int backend_users;

/* For atomic code. The function runs when the lock is next taken, before that request. */
void pmcd_defer_to_lock(struct pmcd_deferred *deferred)
{
	llist_add(&deferred->node, &deferred_list);
}

void pmcd_lock(void)
{
	struct pmcd_deferred *deferred, *next;

	cpus_read_lock();
	mutex_lock(&pmcd_mutex);
	llist_for_each_entry_safe(deferred, next, llist_del_all(&deferred_list), node)
		deferred->function(deferred);
}

void pmcd_unlock(void)
{
	if (!backend_users)
		pmcd_backend.unprepare();
	pmcd_end_request();
	mutex_unlock(&pmcd_mutex);
	cpus_read_unlock();
}

void pmcd_end_request(void)
{
	if (pmcd_backend.end_request)
		pmcd_backend.end_request();
}

/* A request has to call this before it asks about an event, or takes a counter. */
int pmcd_prepare_cpus(struct pmcd_refusal *why)
{
	int cpu, err;

	lockdep_assert_held(&pmcd_mutex);

	for_each_online_cpu(cpu) {
		err = pmcd_backend.prepare_cpu(cpu, why);
		if (err) {
			why->cpu = cpu;
			return err;
		}
	}
	return 0;
}

/* From a get to its put, the CPUs stay prepared even while the lock is dropped. */
void pmcd_backend_get(void)
{
	lockdep_assert_held(&pmcd_mutex);
	backend_users++;
}

void pmcd_backend_put(void)
{
	lockdep_assert_held(&pmcd_mutex);
	backend_users--;
}

/*
 * The caller must not hold the lock. A failure to prepare the CPUs is ignored here, because the
 * request itself will meet it again and report it.
 */
void pmcd_make_trials(void)
{
	struct pmcd_refusal unwanted;
	static bool prepared;

	if (!pmcd_backend.make_trials)
		return;
	/* The backend learns whether perf has a driver when the CPUs are first prepared. */
	if (!smp_load_acquire(&prepared)) {
		pmcd_lock();
		/* A caller that finds @prepared set must also see what the backend has learnt. */
		smp_store_release(&prepared, !pmcd_prepare_cpus(&unwanted));
		pmcd_unlock();
	}
	pmcd_backend.make_trials();
}
