// SPDX-License-Identifier: GPL-2.0
/* Kernel perf events, for the backends that get their counters through them. */
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "perf.h"

/*
 * perf lets only the privileged have an event on a CPU, even in the kernel. The
 * event is the module's own, and the caller's rights have been checked already.
 */
struct perf_event *pmcd_perf_create(int cpu, struct perf_event_attr *attr,
				    perf_overflow_handler_t handler, void *context)
{
	struct cred *kernel = prepare_kernel_cred(&init_task);
	const struct cred *caller;
	struct perf_event *event;

	if (!kernel)
		return ERR_PTR(-ENOMEM);

	attr->size = sizeof(*attr);
	attr->exclude_guest = 1;
	caller = override_creds(kernel);
	event = perf_event_create_kernel_counter(attr, cpu, NULL, handler, context);
	revert_creds(caller);
	put_cred(kernel);
	return event;
}
