// SPDX-License-Identifier: GPL-2.0
/* Creates the module's own perf events, and tells them from those of others. */
#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "base/assumptions.h"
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
 * An event on @cpu, or with -1 on the calling thread.
 *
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
	event = perf_event_create_kernel_counter(attr, cpu, cpu < 0 ? current : NULL, handler,
						 context);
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

#define OLDEST_ATTEMPTS	5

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
	int attempts = OLDEST_ATTEMPTS;

	if (IS_ERR(probe))
		return probe;
	do {
		u64 age = swap_age(probe->ctx, -1);

		event = pmcd_perf_create_for(counter, attr);
		swap_age(probe->ctx, age);
		if (IS_ERR(event) || !event->group_index)
			break;
		/* Someone else's new event may have come in between. */
		perf_event_release_kernel(event);
		event = ERR_PTR(-EPROTO);
	} while (--attempts);

	pmcd_assume(PMCD_ASSUME_GROUP_INDEX, attempts);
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
	/* The event has fitted in last place, so it pushes no other out by going first. */
	perf_event_release_kernel(event);
	return enable(create_oldest(counter, attr), unwanted);
}

/* The counter that @event holds, or NULL if it is someone else's. */
struct pmcd_counter *pmcd_perf_counter(const struct perf_event *event)
{
	return event->overflow_handler == counter_marker ? event->overflow_handler_context : NULL;
}

/* All samplers have this one handler, so it tells their events from all others. */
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

/* Turns the error with which perf refused to create or start an event into a reason. */
int pmcd_perf_refuse(int err, struct pmcd_refusal *why)
{
	if (err == -ENOENT || err == -EINVAL || err == -EOPNOTSUPP || err == -ENXIO)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	if (err == -EPROTO)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	if (err == -ENOSPC)
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	return err == -EBUSY ? pmcd_refuse(why, PMCD_REASON_PMU_TAKEN) : err;
}

/* Never called: it tells the events of our own PMU from any that user space asks for. */
static void own_marker(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
}

static int init_own_event(struct perf_event *event)
{
	return event->overflow_handler == own_marker ? 0 : -ENOENT;
}

static void start_or_stop_nothing(struct perf_event *event, int flags)
{
}

static void read_nothing(struct perf_event *event)
{
}

/* Registers a PMU that counts nothing. The caller has filled in its add and del. */
int pmcd_perf_register_own_pmu(struct pmu *pmu, const char *name)
{
	pmu->task_ctx_nr = perf_sw_context;
	pmu->event_init = init_own_event;
	pmu->start = start_or_stop_nothing;
	pmu->stop = start_or_stop_nothing;
	pmu->read = read_nothing;
	return perf_pmu_register(pmu, name, -1);
}

/* An event of such a PMU, on the calling thread. */
struct perf_event *pmcd_perf_create_own(const struct pmu *pmu)
{
	struct perf_event_attr attr = { .type = pmu->type, .pinned = 1 };

	return pmcd_perf_create(-1, &attr, own_marker, NULL);
}

/*
 * Waits until perf has left all callbacks that we had replaced. Some run preemptibly, while an
 * event is being opened. Without RCU for tasks, only removing a PMU waits for those.
 */
void pmcd_perf_wait_for_callbacks(void)
{
	static struct pmu passing;

	if (IS_ENABLED(CONFIG_TASKS_RCU) || !IS_ENABLED(CONFIG_PREEMPTION)) {
		synchronize_rcu_tasks();
	} else {
		while (pmcd_perf_register_own_pmu(&passing, KBUILD_MODNAME "_unload"))
			msleep(100);
		perf_pmu_unregister(&passing);
	}
	synchronize_rcu();
}

void pmcd_perf_note_stuck_callback(void)
{
	pmcd_assume(PMCD_ASSUME_CALLBACKS, false);
	if (try_module_get(THIS_MODULE))
		pr_warn("another module has replaced a callback of ours, so we have to stay loaded\n");
}
