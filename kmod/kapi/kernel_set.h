/* SPDX-License-Identifier: GPL-2.0 */
/* A set that kernel code has opened. */
#ifndef PMCD_KAPI_KERNEL_SET_H
#define PMCD_KAPI_KERNEL_SET_H

#include <linux/pmcdirect.h>

#include "base/counter.h"
#include "core/clients.h"
#include "core/cpu.h"

/**
 * struct pmcd_kernel_context - a kernel set on one CPU
 * @set: that set
 * @attached: whether it has @counters, and is among the CPU's subscribers
 * @attachments: how often it has been; the counters' totals start afresh each time
 * @counters: one for each event
 * @subscriber: keeps the set's view of this CPU up to date
 */
struct pmcd_kernel_context {
	struct pmcd *set;
	bool attached;
	unsigned int attachments;
	struct pmcd_counter *counters[PMCD_MAX_KERNEL_EVENTS];
	struct pmcd_subscriber subscriber;
};

struct pmcd {
	struct pmcd__head head;
	struct pmcd_kernel_context __percpu *contexts;
	struct pmcd_event events[PMCD_MAX_KERNEL_EVENTS];
	unsigned int properties;
	const char *owner;
	struct pmcd_client client;
	struct cpumask cpus;
};

#endif
