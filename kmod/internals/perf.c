// SPDX-License-Identifier: GPL-2.0
/* Creates the module's own perf events, and tells them from those of others. */
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "base/counter.h"
#include "base/refusal.h"
#include "internals/perf.h"

/* A disabled event, which the caller may refine. */
struct perf_event_attr pmcd_perf_attr(const struct pmcd_event *event)
{
	return (struct perf_event_attr){
		.type		= event->type,
		.config		= event->config,
		.config1	= event->config1,
		.exclude_user	= !(event->flags & PMCD_EVENT_USER),
		.exclude_kernel	= !(event->flags & PMCD_EVENT_KERNEL),
		.exclude_guest	= 1,
		.disabled	= 1,
	};
}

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
	caller = override_creds(kernel);
	event = perf_event_create_kernel_counter(attr, cpu, NULL, handler, context);
	revert_creds(caller);
	put_cred(kernel);
	return event;
}

/* An event that never counts, for what can be learnt from it. */
struct perf_event *pmcd_perf_probe(int cpu)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_CPU_CYCLES,
		.disabled	= 1,
		/* Or it cannot be had beside a guest that is lent the PMU. */
		.exclude_guest	= IS_ENABLED(CONFIG_X86),
	};

	return pmcd_perf_create(cpu, &attr, NULL, NULL);
}

/* No driver exports its PMU, but an event knows its own. -ENOENT if there is none. */
struct pmu *pmcd_perf_find_pmu(int cpu)
{
	struct perf_event *probe = pmcd_perf_probe(cpu);
	struct pmu *pmu;

	if (IS_ERR(probe))
		return ERR_CAST(probe);
	pmu = pmcd_perf_pmu(probe);
	perf_event_release_kernel(probe);
	return pmu;
}

/* Never called, as the events do not sample: it tells ours from all others. */
static void counter_marker(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
}

static u64 swap_age(struct perf_event_context *context, u64 age)
{
	raw_spin_lock_irq(&context->lock);
	swap(context->pinned_groups.index, age);
	raw_spin_unlock_irq(&context->lock);
	return age;
}

/* The pinned event for @counter, still disabled. */
struct perf_event *pmcd_perf_create_for(const struct pmcd_counter *counter,
					struct perf_event_attr *attr)
{
	attr->pinned = 1;
	return pmcd_perf_create(counter->cpu, attr, counter_marker, (void *)counter);
}

/*
 * perf hands out counters to the oldest event first, whenever it places them anew.
 * Those of open access must get the same ones each time, so they pass for older
 * than all, the watchdog included.
 */
static struct perf_event *create_oldest(const struct pmcd_counter *counter,
					struct perf_event_attr *attr)
{
	struct perf_event *probe = pmcd_perf_probe(counter->cpu), *event;
	u64 age;

	if (IS_ERR(probe))
		return probe;
	age = swap_age(probe->ctx, -1);
	event = pmcd_perf_create_for(counter, attr);
	swap_age(probe->ctx, age);
	perf_event_release_kernel(probe);
	return event;
}

static struct perf_event *enable(struct perf_event *event, u64 unwanted)
{
	if (IS_ERR(event))
		return event;
	event->hw.config &= ~unwanted;
	perf_event_enable(event);
	if (!pmcd_perf_is_off(event))
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(-ENOSPC);
}

/*
 * The running event that holds @counter, or -ENOSPC if there is no room for it.
 * @unwanted are bits to be taken out of the driver's encoding.
 */
struct perf_event *pmcd_perf_start_for(const struct pmcd_counter *counter,
				       struct perf_event_attr *attr, u64 unwanted)
{
	struct perf_event *event = enable(pmcd_perf_create_for(counter, attr), unwanted);

	if (IS_ERR(event) || !counter->open)
		return event;
	/* Only now do we know that going first pushes no other event out. */
	perf_event_release_kernel(event);
	return enable(create_oldest(counter, attr), unwanted);
}

/* The counter that @event holds, or NULL if it is someone else's. */
struct pmcd_counter *pmcd_perf_counter(const struct perf_event *event)
{
	return event->overflow_handler == counter_marker ? event->overflow_handler_context : NULL;
}

/* There is only one, and it marks the events of samplers. */
static perf_overflow_handler_t sampler_handler;

struct perf_event *pmcd_perf_create_sampler(int cpu, struct perf_event_attr *attr,
					    perf_overflow_handler_t handler, void *context)
{
	WRITE_ONCE(sampler_handler, handler);
	return pmcd_perf_create(cpu, attr, handler, context);
}

/* Whether @event holds one of our counters, or is a sampler's. */
bool pmcd_perf_is_ours(const struct perf_event *event)
{
	return pmcd_perf_counter(event) ||
	       (event->overflow_handler && event->overflow_handler == READ_ONCE(sampler_handler));
}

/* For when perf would not create or start an event. */
int pmcd_perf_refuse(int err, struct pmcd_refusal *why)
{
	if (err == -ENOENT || err == -EINVAL || err == -EOPNOTSUPP || err == -ENXIO)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	if (err == -ENOSPC)
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	return err == -EBUSY ? pmcd_refuse(why, PMCD_REASON_PMU_TAKEN) : err;
}
