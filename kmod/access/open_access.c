// SPDX-License-Identifier: GPL-2.0
/* Open access: counters in places that every program knows, and that all may read. */
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "access/open_access.h"
#include "base/access.h"
#include "base/assumptions.h"
#include "base/backend.h"
#include "base/counter.h"
#include "base/cpu_work.h"
#include "base/refusal.h"
#include "core/clients.h"
#include "core/counters.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "core/validate.h"
#include "task/hook.h"
#include "task/switch.h"

#define MAX_STANDARD	2
#define MAX_COUNTERS	(MAX_STANDARD + PMCD_MAX_OPEN_EVENTS)
#define BOTH_MODES	(PMCD_EVENT_USER | PMCD_EVENT_KERNEL)

/* The standard events come first. All zeros means off. */
struct setting {
	u32 flags;
	unsigned int nr_events;
	struct pmcd_event events[MAX_COUNTERS];
};

static const struct setting off;

struct open_cpu {
	unsigned int nr_counters;
	struct pmcd_counter *counters[MAX_COUNTERS];
};

static DEFINE_MUTEX(open_mutex);	/* see core/lock.h */

/* Changed under pmcd_mutex as well. The first CPU decides on the slots. */
static struct setting setting;
static unsigned int slots[MAX_COUNTERS], nr_slots;
static DEFINE_PER_CPU(struct open_cpu, open_cpus);

static unsigned int nr_standard(void)
{
	return 1 + pmcd_backend.open_instructions;
}

struct grant {
	const struct setting *setting;
	bool possible;
};

static void grant_here(void *data)
{
	struct grant *grant = data;
	u32 granted = grant->setting->flags;
	unsigned int access = granted ? PMCD_ACCESS_STANDARD : 0;
	unsigned long flags;

	if (grant->setting->nr_events > nr_standard())
		access |= PMCD_ACCESS_READ;
	if (granted & PMCD_OPEN_WRITABLE)
		access |= PMCD_ACCESS_WRITE;

	local_irq_save(flags);
	grant->possible = !pmcd_backend.set_open_access || pmcd_backend.set_open_access(granted);
	__this_cpu_write(pmcd_cpus.open_access, access);
	pmcd_cpu_apply();
	/* The backend may have found that a program spoilt the counters of sets. */
	pmcd_accumulate_and_notify();
	local_irq_restore(flags);
}

/*
 * A thread on that CPU is tried first, because an interrupt might come while KVM has lent the
 * access register to a guest.
 */
static bool grant(int cpu, const struct setting *granted)
{
	struct grant request = { .setting = granted };

	if (!pmcd_backend.restore_user_access || !pmcd_run_on_cpu(cpu, grant_here, &request, HZ))
		smp_call_function_single(cpu, grant_here, &request, true);
	return request.possible;
}

/* A CPU keeps its access while it goes offline, since tasks may run there to the last. */
void pmcd_open_access_forget(int cpu)
{
	if (per_cpu(pmcd_cpus, cpu).open_access)
		grant(cpu, &off);
}

static void keep_first(int cpu, unsigned int count)
{
	struct open_cpu *open = per_cpu_ptr(&open_cpus, cpu);

	while (open->nr_counters > count)
		pmcd_counter_put(open->counters[--open->nr_counters]);
}

static void check_slots_here(void *in_place)
{
	struct open_cpu *open = this_cpu_ptr(&open_cpus);
	unsigned int i;

	for (i = 0; i < open->nr_counters; i++) {
		struct pmcd_counter *counter = open->counters[i];

		pmcd_backend.update(counter);
		if (!pmcd_counter_is_readable(counter))
			break;
		if (i == nr_slots)
			slots[nr_slots++] = counter->slot;
		if (counter->slot != slots[i])
			break;
	}
	*(unsigned int *)in_place = i;
}

/* How many of the CPU's counters, from the first, are where programs look for them. */
static unsigned int count_in_place(int cpu)
{
	unsigned int in_place = 0;

	smp_call_function_single(cpu, check_slots_here, &in_place, true);
	return in_place;
}

static int check_slots(int cpu, struct pmcd_refusal *why)
{
	unsigned int in_place = count_in_place(cpu);

	if (in_place == setting.nr_events)
		return 0;
	why->cpu = cpu;
	why->event = in_place;
	return pmcd_refuse(why, PMCD_REASON_OPEN_DISPLACED);
}

static void reclaim_slots(struct work_struct *work);
static DECLARE_DELAYED_WORK(reclaim_work, reclaim_slots);

static void reclaim_soon(struct irq_work *work)
{
	schedule_delayed_work(&reclaim_work, HZ / 10);
}

static DEFINE_IRQ_WORK(moved_work, reclaim_soon);

static void on_displaced(void)
{
	irq_work_queue(&moved_work);
}

/* Takes what this CPU lacks, or has in the wrong place. Readers of the rest notice nothing. */
static int take_counters(int cpu, struct pmcd_refusal *why)
{
	struct open_cpu *open = per_cpu_ptr(&open_cpus, cpu);

	keep_first(cpu, count_in_place(cpu));
	while (open->nr_counters < setting.nr_events) {
		const struct pmcd_event *event = &setting.events[open->nr_counters];
		struct pmcd_counter *counter = pmcd_counter_get_open(cpu, event, on_displaced, why);

		if (IS_ERR(counter)) {
			why->cpu = cpu;
			why->event = open->nr_counters;
			return PTR_ERR(counter);
		}
		open->counters[open->nr_counters++] = counter;
	}
	return check_slots(cpu, why);
}

static int open_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why)
{
	int err = take_counters(cpu, why);

	if (pmcd_failed_assumptions() & PMCD_OPEN_ACCESS_ASSUMES)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	if (!err && !grant(cpu, &setting))
		return pmcd_refuse(why, PMCD_REASON_OPEN_OPTION);
	return err;
}

/* perf leaves an event that it has moved where it is, even when the cause has gone. */
static void reclaim_slots(struct work_struct *work)
{
	struct pmcd_refusal why;
	bool displaced = false;
	int cpu;

	pmcd_lock();
	for_each_online_cpu(cpu)
		displaced |= setting.flags && take_counters(cpu, &why);
	pmcd_unlock();
	if (!displaced)
		return;
	pr_warn_once("a perf event has displaced open access, which reads wrong until it ends\n");
	schedule_delayed_work(to_delayed_work(work), HZ);
}

static void open_detach(struct pmcd_client *client, int cpu)
{
	keep_first(cpu, 0);
}

static void open_attach_failed(struct pmcd_client *client, int cpu)
{
	pr_warn("no open access on CPU %d: run 'pmcdirect enable' to learn why\n", cpu);
}

static bool open_describe(struct pmcd_client *client, int cpu, struct pmcd_holder *holder)
{
	struct open_cpu *open = per_cpu_ptr(&open_cpus, cpu);
	unsigned int i;

	holder->kind = PMCD_HOLDER_OPEN_ACCESS;
	for (i = 0; i < open->nr_counters; i++)
		holder->slots |= READ_ONCE(open->counters[i]->used_mask);
	return open->nr_counters;
}

static const struct pmcd_client_ops open_ops = {
	.attach		= open_attach,
	.detach		= open_detach,
	.attach_failed	= open_attach_failed,
	.describe	= open_describe,
};

static struct pmcd_client open_client = { .ops = &open_ops, .cpus = cpu_possible_mask };

/* This goes on after a failure, so that a return to the last setting restores all that it can. */
static int change_to(const struct setting *wanted, struct pmcd_refusal *why)
{
	struct pmcd_refusal later;
	unsigned int kept = 0;
	int cpu, err = 0;

	while (kept < min(setting.nr_events, wanted->nr_events) &&
	       !memcmp(&setting.events[kept], &wanted->events[kept], sizeof(*wanted->events)))
		kept++;
	setting = *wanted;
	nr_slots = min(nr_slots, kept);

	for_each_online_cpu(cpu) {
		int result;

		if (!setting.flags)
			pmcd_open_access_forget(cpu);
		keep_first(cpu, kept);
		if (!setting.flags)
			continue;
		result = pmcd_client_attach(&open_client, cpu, err ? &later : why);
		err = err ?: result;
	}
	return err;
}

static void turn_off(void)
{
	if (pmcd_backend.disable_global_access)
		pmcd_backend.disable_global_access();
	pmcd_lock();
	change_to(&off, NULL);
	pmcd_client_remove(&open_client);
	pmcd_unlock();
	pmcd_hook_put_for_open_access();
}

/* The setting is still empty, so adding the client takes no counter. */
static int add_client(struct pmcd_refusal *why)
{
	int err = pmcd_hook_get_for_open_access();

	if (err)
		return err;
	pmcd_lock();
	err = pmcd_prepare_cpus(why) ?: pmcd_client_add(&open_client, why);
	pmcd_unlock();
	if (err)
		pmcd_hook_put_for_open_access();
	return err;
}

static int turn_on(const struct setting *wanted, struct pmcd_refusal *why)
{
	struct setting before = setting;
	struct pmcd_refusal ignored;
	int err = before.flags ? 0 : add_client(why);

	if (err)
		return err;

	pmcd_lock();
	err = pmcd_validate_events(wanted->events, wanted->nr_events, cpu_possible_mask, why) ?:
	      change_to(wanted, why);
	if (err)
		change_to(&before, &ignored);
	pmcd_unlock();

	if (!err && pmcd_backend.enable_global_access)
		err = pmcd_backend.enable_global_access(why);
	if (err && !before.flags)
		turn_off();
	return err;
}

static int apply(u32 flags, const struct pmcd_event *further, unsigned int nr_further,
		 struct pmcd_refusal *why)
{
	struct setting wanted = {
		.flags		= flags | pmcd_backend.open_flags_forced,
		.nr_events	= nr_standard() + nr_further,
		.events		= {
			{ PMCD_TYPE_HARDWARE, BOTH_MODES, PERF_COUNT_HW_CPU_CYCLES },
			{ PMCD_TYPE_HARDWARE, BOTH_MODES, PERF_COUNT_HW_INSTRUCTIONS },
		},
	};
	unsigned int i;

	lockdep_assert_held(&open_mutex);

	if (!flags) {
		if (setting.flags)
			turn_off();
		return 0;
	}
	if (flags & ~(PMCD_OPEN_ON | pmcd_backend.open_flags))
		return pmcd_refuse(why, PMCD_REASON_OPEN_OPTION);
	for (i = 0; i < nr_further; i++)
		wanted.events[nr_standard() + i] = further[i];
	return turn_on(&wanted, why);
}

/* The caller's numbering leaves out the standard events. */
static void renumber(struct pmcd_refusal *why)
{
	why->event = max(why->event - (int)nr_standard(), -1);
}

int pmcd_open_access_set(struct pmcd_open_access *request)
{
	int err;

	if (request->flags)
		pmcd_make_trials();
	mutex_lock(&open_mutex);
	err = apply(request->flags, request->events, request->nr_events, &request->refusal);
	mutex_unlock(&open_mutex);
	renumber(&request->refusal);
	return err;
}

u32 pmcd_open_access_flags(void)
{
	u32 flags;

	mutex_lock(&open_mutex);
	flags = setting.flags;
	mutex_unlock(&open_mutex);
	return flags;
}

static u32 properties_on(int cpu)
{
	struct open_cpu *open = per_cpu_ptr(&open_cpus, cpu);
	u32 properties = 0;
	unsigned int i;

	for (i = 0; i < open->nr_counters; i++)
		properties |= pmcd_counter_properties(open->counters[i], &setting.events[i]);
	return properties;
}

void pmcd_open_access_get(struct pmcd_open_access *answer)
{
	unsigned int i;
	int cpu;

	pmcd_lock();
	answer->flags = setting.flags;
	answer->nr_events = setting.flags ? setting.nr_events - nr_standard() : 0;
	answer->cycle_slot = setting.flags ? slots[0] : PMCD_NO_SLOT;
	answer->instruction_slot = setting.flags && nr_standard() > 1 ? slots[1] : PMCD_NO_SLOT;
	for (i = 0; i < answer->nr_events; i++) {
		answer->events[i] = setting.events[nr_standard() + i];
		answer->slots[i] = slots[nr_standard() + i];
	}
	for_each_online_cpu(cpu) {
		answer->properties |= properties_on(cpu);
		if (setting.flags && !answer->refusal.reason)
			check_slots(cpu, &answer->refusal);
	}
	pmcd_unlock();
	renumber(&answer->refusal);
}

void pmcd_open_access_exit(void)
{
	mutex_lock(&open_mutex);
	if (setting.flags)
		turn_off();
	mutex_unlock(&open_mutex);
	irq_work_sync(&moved_work);
	cancel_delayed_work_sync(&reclaim_work);
}
