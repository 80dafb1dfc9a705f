// SPDX-License-Identifier: GPL-2.0
/*
 * Starts and stops samplers for kernel code. A sampler reloads its counter, so it shares
 * none: it has a pinned perf event of its own on each CPU, which also gets it the
 * interrupt.
 */
#include <linux/export.h>
#include <linux/slab.h>

#include "base/backend.h"
#include "base/cpu_work.h"
#include "base/refusal.h"
#include "base/sampling.h"
#include "core/clients.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "core/validate.h"
#include "internals/perf.h"
#include "kapi/overflow.h"
#include "kapi/sampler_cpu.h"
#include "kapi/speed.h"

/* A trial run shows that the interrupt is wired, and how fast the core is. */
#define TRIAL_PERIOD		500000
#define TRIAL_OVERFLOWS		2
#define TRIAL_LIMIT		(HZ / 10)
#define TRIALS			5

static DEFINE_MUTEX(samplers_mutex);	/* see core/lock.h */
static unsigned int nr_samplers;

/* Keeps the CPU busy, with interrupts on. */
static void run_trial(void *data)
{
	unsigned long end = jiffies + TRIAL_LIMIT;
	struct pmcd_sampler_cpu *state = data;

	while (READ_ONCE(state->trial_left) && time_before(jiffies, end))
		cond_resched();
}

/* One lost interrupt does not prove that none will come. */
static int await_interrupts(struct pmcd_sampler_cpu *state, struct perf_event *event, int cpu)
{
	int trial, err = 0;

	for (trial = 0; trial < TRIALS && !err; trial++) {
		/* If the trial gets no turn, another task keeps the CPU busy, which will do. */
		pmcd_run_on_cpu(cpu, run_trial, state, TRIAL_LIMIT);
		if (!READ_ONCE(state->trial_left))
			return 0;
		err = perf_event_period(event, TRIAL_PERIOD);
	}
	return err ?: -ETIMEDOUT;
}

static int start_event(struct pmcd_sampler_cpu *state, struct perf_event *event, int cpu,
		       struct pmcd_refusal *why)
{
	u32 interval_ns = state->sampler->interval_ns;
	int err;

	perf_event_enable(event);
	if (pmcd_perf_is_off(event))
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	if (!pmcd_perf_can_interrupt(event))
		return pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	err = await_interrupts(state, event, cpu);
	if (err == -ETIMEDOUT)
		return pmcd_refuse(why, pmcd_backend.sampling->used_mask(event) ?
					PMCD_REASON_NO_INTERRUPT : PMCD_REASON_NO_COUNTER);
	if (err)
		return err;

	err = perf_event_period(event, pmcd_speed_period(&state->speed, interval_ns));
	WRITE_ONCE(state->on_trial, err);
	return err;
}

static int try_source(struct pmcd_sampler_cpu *state, int cpu,
		      const struct pmcd_sample_event *source, struct pmcd_refusal *why)
{
	struct perf_event_attr attr = {
		.type		= source->type,
		.config		= source->config,
		.sample_period	= TRIAL_PERIOD,
		/* If the event is timed, leaving guests out would make its clock seem slow. */
		.exclude_guest	= source->rate != PMCD_RATE_TIMED,
		.pinned		= 1,
		.disabled	= 1,
	};
	struct perf_event *event;
	int err;

	state->on_trial = true;
	state->trial_left = TRIAL_OVERFLOWS;
	state->throttled = false;
	pmcd_speed_init(&state->speed, source);

	event = pmcd_perf_create_sampler(cpu, &attr, pmcd_on_overflow, state);
	if (event == ERR_PTR(-EBUSY))
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	if (event == ERR_PTR(-ENOENT) || event == ERR_PTR(-EINVAL) || event == ERR_PTR(-EOPNOTSUPP))
		return pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	if (IS_ERR(event))
		return PTR_ERR(event);

	err = start_event(state, event, cpu, why);
	if (err)
		perf_event_release_kernel(event);
	else
		state->event = event;
	return err;
}

static struct pmcd_sampler_cpu *sampler_cpu_of(struct pmcd_client *client, int cpu)
{
	return per_cpu_ptr(container_of(client, struct pmcd_sampler, client)->states, cpu);
}

static int sampler_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_sampler_cpu *state = sampler_cpu_of(client, cpu);
	struct pmcd_sample_event source;
	unsigned int rank = 0;
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	if (err || state->event)
		return err;

	per_cpu(pmcd_samplers_on_cpu, cpu)++;
	err = pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	while ((err == -EBUSY || err == -EOPNOTSUPP) && pmcd_backend.sampling &&
	       pmcd_backend.sampling->source(cpu, rank++, &source)) {
		*why = PMCD_NO_REFUSAL;
		err = try_source(state, cpu, &source, why);
	}
	if (err)
		per_cpu(pmcd_samplers_on_cpu, cpu)--;
	return err;
}

/* perf removes the event by an interrupt to its CPU, which cannot come during a callback. */
static void sampler_detach(struct pmcd_client *client, int cpu)
{
	struct pmcd_sampler_cpu *state = sampler_cpu_of(client, cpu);

	if (!state->event)
		return;
	perf_event_release_kernel(state->event);
	state->event = NULL;
	per_cpu(pmcd_samplers_on_cpu, cpu)--;
}

static void note_missed_cpu(struct pmcd_client *client, int cpu)
{
	struct pmcd_sampler_stats *stats = &sampler_cpu_of(client, cpu)->stats;

	WRITE_ONCE(stats->missed_cpus, stats->missed_cpus + 1);
}

static bool sampler_describe(struct pmcd_client *client, int cpu, struct pmcd_holder *holder)
{
	struct pmcd_sampler_cpu *state = sampler_cpu_of(client, cpu);

	holder->kind = PMCD_HOLDER_KERNEL;
	strscpy(holder->comm, state->sampler->owner, sizeof(holder->comm));
	holder->slots = state->event ? pmcd_backend.sampling->used_mask(state->event) : 0;
	return holder->slots;
}

static bool reattach(struct pmcd_client *client, int cpu)
{
	struct pmcd_refusal why;

	sampler_detach(client, cpu);
	return !sampler_attach(client, cpu, &why);
}

/* Not every perf driver restores its counters. */
static void sampler_resume(struct pmcd_client *client, int cpu)
{
	if (sampler_cpu_of(client, cpu)->event && !reattach(client, cpu))
		note_missed_cpu(client, cpu);
}

static const struct pmcd_client_ops sampler_ops = {
	.attach		= sampler_attach,
	.detach		= sampler_detach,
	.attach_failed	= note_missed_cpu,
	.resume		= sampler_resume,
	.describe	= sampler_describe,
};

/* An older pinned event that is enabled again can push ours out, and perf tells nobody. */
static void check_events(struct work_struct *work)
{
	struct pmcd_sampler *sampler = container_of(work, struct pmcd_sampler, check.work);
	int cpu;

	pmcd_lock();
	for_each_online_cpu(cpu) {
		struct perf_event *event = sampler_cpu_of(&sampler->client, cpu)->event;

		if (event && pmcd_perf_is_off(event)) {
			note_missed_cpu(&sampler->client, cpu);
			reattach(&sampler->client, cpu);
		}
	}
	pmcd_unlock();
	schedule_delayed_work(&sampler->check, HZ);
}

static int get_idle_watch(void)
{
	int err;

	mutex_lock(&samplers_mutex);
	err = nr_samplers ? 0 : pmcd_speed_watch_idle();
	nr_samplers += !err;
	mutex_unlock(&samplers_mutex);
	return err;
}

static void put_idle_watch(void)
{
	mutex_lock(&samplers_mutex);
	if (!--nr_samplers)
		pmcd_speed_unwatch_idle();
	mutex_unlock(&samplers_mutex);
}

static void free_sampler(struct pmcd_sampler *sampler)
{
	free_percpu(sampler->states);
	kfree(sampler);
}

static struct pmcd_sampler *alloc_sampler(const struct pmcd_sampler_options *options,
					  const char *owner)
{
	struct pmcd_sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	int cpu;

	if (!sampler)
		return NULL;
	sampler->states = alloc_percpu(struct pmcd_sampler_cpu);
	if (!sampler->states) {
		free_sampler(sampler);
		return NULL;
	}

	sampler->options = *options;
	sampler->interval_ns = NSEC_PER_SEC / options->hz;
	sampler->owner = owner;
	INIT_DEFERRABLE_WORK(&sampler->check, check_events);
	sampler->client.ops = &sampler_ops;
	sampler->client.cpus = &sampler->cpus;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(sampler->states, cpu)->sampler = sampler;
	return sampler;
}

static int take_counters(struct pmcd_sampler *sampler, struct pmcd_refusal *why)
{
	int err = get_idle_watch();

	if (err)
		return err;
	pmcd_lock();
	err = pmcd_choose_cpus(&sampler->cpus, sampler->options.cpus, why) ?:
	      pmcd_prepare_cpus(why) ?:
	      pmcd_client_add(&sampler->client, why);
	pmcd_unlock();
	if (err)
		put_idle_watch();
	return err;
}

int pmcd__sampler_start(struct pmcd_sampler **result, const struct pmcd_sampler_options *options,
			struct pmcd_refusal *why, const char *owner)
{
	struct pmcd_sampler *sampler;
	struct pmcd_refusal unwanted;
	int err;

	why = why ?: &unwanted;
	*why = PMCD_NO_REFUSAL;
	*result = NULL;
	if (!options->callback || options->flags & ~(PMCD_SAMPLE_USER_FRAMES | PMCD_SAMPLE_MHZ))
		return pmcd_refuse(why, PMCD_REASON_SAMPLER_OPTIONS);
	if (!options->hz || options->hz > PMCD_SAMPLER_MAX_HZ)
		return pmcd_refuse(why, PMCD_REASON_FREQUENCY);

	sampler = alloc_sampler(options, owner);
	if (!sampler)
		return -ENOMEM;
	err = take_counters(sampler, why);
	if (err) {
		free_sampler(sampler);
		return err;
	}

	schedule_delayed_work(&sampler->check, HZ);
	*result = sampler;
	/* The callback may use *@result. */
	smp_store_release(&sampler->started, true);
	return 0;
}
EXPORT_SYMBOL_GPL(pmcd__sampler_start);

void pmcd_sampler_stop(struct pmcd_sampler *sampler)
{
	if (!sampler)
		return;
	cancel_delayed_work_sync(&sampler->check);
	pmcd_lock();
	pmcd_client_remove(&sampler->client);
	pmcd_unlock();
	put_idle_watch();
	free_sampler(sampler);
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stop);

struct pmcd_sampler_stats pmcd_sampler_stats(const struct pmcd_sampler *sampler)
{
	struct pmcd_sampler_stats sum = { };
	int cpu;

	for_each_cpu(cpu, &sampler->cpus) {
		const struct pmcd_sampler_stats *state = &per_cpu_ptr(sampler->states, cpu)->stats;

		sum.delivered += READ_ONCE(state->delivered);
		sum.lost += READ_ONCE(state->lost);
		sum.missed_cpus += READ_ONCE(state->missed_cpus);
	}
	return sum;
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stats);
