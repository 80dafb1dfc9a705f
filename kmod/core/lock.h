/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The order of the module's locks:
 *
 *   samplers_mutex (sampler.c); or kernel_param_lock(), then open_mutex (open_access.c)
 *     hook_mutex (hook.c); or a backend's mutex for its trials (zeroing.c, perf_revoke.c)
 *       cpus_read_lock()
 *         pmcd_mutex		the list of clients, and who has which counter
 *           &pmcd_reader.mutex	also taken inside a page fault's mmap_lock
 *           pmcd_bindings_lock
 *
 * Counting takes no lock. Counters, event counts, CPU contexts and struct pmcd_cpu belong
 * to one CPU. They change only there, with interrupts off; other CPUs ask by IPI.
 */
#ifndef PMCD_CORE_LOCK_H
#define PMCD_CORE_LOCK_H

#include <linux/llist.h>
#include <linux/mutex.h>
#include <uapi/pmcdirect.h>

struct pmcd_deferred {
	void (*function)(struct pmcd_deferred *deferred);
	struct llist_node node;
};

extern struct mutex pmcd_mutex;

void pmcd_defer_to_lock(struct pmcd_deferred *deferred);
void pmcd_lock(void);
void pmcd_unlock(void);
void pmcd_end_request(void);
int pmcd_prepare_cpus(struct pmcd_refusal *why);
void pmcd_make_trials(void);
void pmcd_backend_get(void);
void pmcd_backend_put(void);

#endif
