// SPDX-License-Identifier: GPL-2.0
/*
 * Samplers for kernel code. A sampler reloads its counter, so it shares none: it
 * has a pinned perf event of its own on each CPU, which also gets it the interrupt.
 */
#include <linux/export.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

#include "arch/perf.h"
#include "core.h"
#include "sampler.h"

/* All samplers together get one part in so many of a CPU's time. */
#define TIME_SHARE		4

/* A trial run shows that the interrupt is wired, and how fast the core is. */
#define TRIAL_PERIOD		500000
#define TRIAL_OVERFLOWS		2
#define TRIAL_LIMIT		(HZ / 10)
#define TRIALS			5

/**
 * struct part - a sampler on one CPU
 * @sampler: that sampler
 * @event: its counter, or NULL
 * @trial_left: how many overflows the trial run still waits for
 * @on_trial: whether that is so, or has only just been
 * @speed: that of the event
 * @delivered_at: local_clock() at the last sample
 * @quiet_ns: how long after that there is no time for another
 * @throttled: whether that, or perf's own limit, stands in the next one's way
 * @stats: its share of them
 * @frames: room for a call chain
 */
struct part {
	struct pmcd_sampler *sampler;
	struct perf_event *event;
	unsigned int trial_left;
	bool on_trial;
	struct pmcd_speed speed;
	u64 delivered_at;
	u64 quiet_ns;
	bool throttled;
	struct pmcd_sampler_stats stats;
	unsigned long frames[2 * PMCD_MAX_FRAMES];
};

struct pmcd_sampler {
	struct pmcd_sampler_options options;
	u32 interval_ns;
	bool started;
	struct part __percpu *parts;
	const char *owner;
	struct delayed_work check;
	struct pmcd_user user;
	struct cpumask cpus;
};

static DEFINE_PER_CPU(unsigned int, nr_parts);

static DEFINE_MUTEX(samplers_mutex);	/* see core.h */
static unsigned int nr_samplers;

static void deliver(struct part *part, struct pt_regs *regs)
{
	const struct pmcd_sampler_options *options = &part->sampler->options;
	unsigned long *user_frames = part->frames + PMCD_MAX_FRAMES;
	struct pmcd_sample sample = {
		.cpu		= smp_processor_id(),
		.time_ns	= ktime_get_mono_fast_ns(),
		.task		= current,
		.ip		= instruction_pointer(regs),
		.user_mode	= user_mode(regs),
		.kernel_frames	= part->frames,
		.user_frames	= user_frames,
	};

	if (!sample.user_mode)
		sample.nr_kernel_frames = pmcd_backend.sampling->kernel_frames(regs, part->frames);
	if (options->flags & PMCD_SAMPLE_USER_FRAMES)
		sample.nr_user_frames = pmcd_user_frames(regs, user_frames);
	if (sample.nr_user_frames)
		sample.flags |= PMCD_SAMPLE_USER_FRAMES;
	if (options->flags & PMCD_SAMPLE_MHZ && part->speed.mhz) {
		sample.flags |= PMCD_SAMPLE_MHZ;
		sample.mhz = part->speed.mhz;
	}

	WRITE_ONCE(part->stats.delivered, part->stats.delivered + 1);
	__this_cpu_inc(pmcd__callbacks);
	options->callback(&sample, options->context);
	__this_cpu_inc(pmcd__callbacks);
}

/*
 * By the clock, since a counter that is stopped for a slow callback does not even
 * overflow. Beyond what throttling can explain, the CPU must have been idle.
 */
static void count_lost(struct part *part, u64 elapsed)
{
	u32 interval = part->sampler->interval_ns;
	u64 due;

	elapsed = min(elapsed, part->quiet_ns + interval + TICK_NSEC);
	due = DIV_ROUND_CLOSEST_ULL(elapsed, interval);
	if (due)
		WRITE_ONCE(part->stats.lost, part->stats.lost + due - 1);
}

/* perf has reloaded the counter by now, so a new period is for the reload after. */
static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct part *part = event->overflow_handler_context;
	struct pmcd_sampler *sampler = part->sampler;
	u64 now = local_clock(), elapsed = now - part->delivered_at;

	pmcd_speed_update(&part->speed, local64_read(&event->count), now, part->throttled,
			  sampler->options.flags & PMCD_SAMPLE_MHZ);
	if (READ_ONCE(part->on_trial)) {
		if (part->trial_left)
			WRITE_ONCE(part->trial_left, part->trial_left - 1);
		return;
	}
	event->hw.sample_period = pmcd_speed_period(&part->speed, sampler->interval_ns);

	/* Pairs with the release in pmcd__sampler_start(). */
	if (!smp_load_acquire(&sampler->started))
		return;
	if (elapsed < part->quiet_ns) {
		part->throttled = true;
		return;
	}
	if (part->throttled)
		count_lost(part, elapsed);

	deliver(part, regs);
	part->delivered_at = now;
	part->speed.handler_ns = local_clock() - now;
	part->quiet_ns = part->speed.handler_ns * TIME_SHARE * __this_cpu_read(nr_parts);
	/* perf marks an event that it has stopped until the next tick. */
	part->throttled = part->quiet_ns > sampler->interval_ns || event->hw.interrupts == U64_MAX;
}

bool pmcd_is_sampler(const struct perf_event *event)
{
	return event->overflow_handler == on_overflow;
}

/* Keeps the CPU busy, with interrupts on. */
static void run_trial(void *data)
{
	unsigned long end = jiffies + TRIAL_LIMIT;
	struct part *part = data;

	while (READ_ONCE(part->trial_left) && time_before(jiffies, end))
		cond_resched();
}

/* One lost interrupt does not prove that none will come. */
static int await_interrupts(struct part *part, struct perf_event *event, int cpu)
{
	int trial, err = 0;

	for (trial = 0; trial < TRIALS && !err; trial++) {
		/* If it cannot run, something else keeps the CPU busy. */
		pmcd_cpu_run(cpu, run_trial, part, TRIAL_LIMIT);
		if (!READ_ONCE(part->trial_left))
			return 0;
		err = perf_event_period(event, TRIAL_PERIOD);
	}
	return err ?: -ETIMEDOUT;
}

static int start_event(struct part *part, struct perf_event *event, int cpu,
		       struct pmcd_refusal *why)
{
	u32 interval_ns = part->sampler->interval_ns;
	int err;

	perf_event_enable(event);
	if (READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE)
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	if (event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT)
		return pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	err = await_interrupts(part, event, cpu);
	if (err == -ETIMEDOUT)
		return pmcd_refuse(why, pmcd_backend.sampling->resource(event) ?
					PMCD_REASON_NO_INTERRUPT : PMCD_REASON_NO_COUNTER);
	if (err)
		return err;

	err = perf_event_period(event, pmcd_speed_period(&part->speed, interval_ns));
	WRITE_ONCE(part->on_trial, err);
	return err;
}

static int try_source(struct part *part, int cpu, const struct pmcd_source *source,
		      struct pmcd_refusal *why)
{
	struct perf_event_attr attr = {
		.type		= source->type,
		.config		= source->config,
		.sample_period	= TRIAL_PERIOD,
		/* Time in a guest would pass for a slow clock. */
		.exclude_guest	= source->pace != PMCD_PACE_TIMER,
		.pinned		= 1,
		.disabled	= 1,
	};
	struct perf_event *event;
	int err;

	part->on_trial = true;
	part->trial_left = TRIAL_OVERFLOWS;
	part->throttled = false;
	pmcd_speed_init(&part->speed, source);

	event = pmcd_perf_create(cpu, &attr, on_overflow, part);
	if (event == ERR_PTR(-EBUSY))
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	if (event == ERR_PTR(-ENOENT) || event == ERR_PTR(-EINVAL) || event == ERR_PTR(-EOPNOTSUPP))
		return pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	if (IS_ERR(event))
		return PTR_ERR(event);

	err = start_event(part, event, cpu, why);
	if (err)
		perf_event_release_kernel(event);
	else
		part->event = event;
	return err;
}

static struct part *part_of(struct pmcd_user *user, int cpu)
{
	return per_cpu_ptr(container_of(user, struct pmcd_sampler, user)->parts, cpu);
}

static int sampler_attach(struct pmcd_user *user, int cpu, struct pmcd_refusal *why)
{
	struct part *part = part_of(user, cpu);
	struct pmcd_source source;
	unsigned int rank = 0;
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	if (err || part->event)
		return err;

	per_cpu(nr_parts, cpu)++;
	err = pmcd_refuse(why, PMCD_REASON_NO_INTERRUPT);
	while ((err == -EBUSY || err == -EOPNOTSUPP) &&
	       pmcd_backend.sampling->source(cpu, rank++, &source)) {
		*why = PMCD_NO_REFUSAL;
		err = try_source(part, cpu, &source, why);
	}
	if (err)
		per_cpu(nr_parts, cpu)--;
	return err;
}

/* perf removes the event by an interrupt to its CPU, which cannot come during a callback. */
static void sampler_detach(struct pmcd_user *user, int cpu)
{
	struct part *part = part_of(user, cpu);

	if (!part->event)
		return;
	perf_event_release_kernel(part->event);
	part->event = NULL;
	per_cpu(nr_parts, cpu)--;
}

static void sampler_missed(struct pmcd_user *user, int cpu)
{
	struct pmcd_sampler_stats *stats = &part_of(user, cpu)->stats;

	WRITE_ONCE(stats->missed_cpus, stats->missed_cpus + 1);
}

static bool sampler_holds(struct pmcd_user *user, int cpu, struct pmcd_holder *holder)
{
	struct part *part = part_of(user, cpu);

	holder->kind = PMCD_HOLDER_KERNEL;
	strscpy(holder->comm, part->sampler->owner, sizeof(holder->comm));
	holder->slots = part->event ? pmcd_backend.sampling->resource(part->event) : 0;
	return holder->slots;
}

static bool reattach(struct pmcd_user *user, int cpu)
{
	struct pmcd_refusal why;

	sampler_detach(user, cpu);
	return !sampler_attach(user, cpu, &why);
}

/* Not every perf driver restores its counters. */
static void sampler_woken(struct pmcd_user *user, int cpu)
{
	if (part_of(user, cpu)->event && !reattach(user, cpu))
		sampler_missed(user, cpu);
}

static const struct pmcd_user_ops sampler_ops = {
	.attach	= sampler_attach,
	.detach	= sampler_detach,
	.missed	= sampler_missed,
	.woken	= sampler_woken,
	.holds	= sampler_holds,
};

/* An older pinned event that is enabled again can push ours out, and perf tells nobody. */
static void check_events(struct work_struct *work)
{
	struct pmcd_sampler *sampler = container_of(work, struct pmcd_sampler, check.work);
	int cpu;

	pmcd_lock();
	for_each_online_cpu(cpu) {
		struct perf_event *event = part_of(&sampler->user, cpu)->event;

		if (event && READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE) {
			sampler_missed(&sampler->user, cpu);
			reattach(&sampler->user, cpu);
		}
	}
	pmcd_unlock();
	schedule_delayed_work(&sampler->check, HZ);
}

static int count_in(void)
{
	int err;

	mutex_lock(&samplers_mutex);
	err = nr_samplers ? 0 : pmcd_speed_watch_idle();
	nr_samplers += !err;
	mutex_unlock(&samplers_mutex);
	return err;
}

static void count_out(void)
{
	mutex_lock(&samplers_mutex);
	if (!--nr_samplers)
		pmcd_speed_unwatch_idle();
	mutex_unlock(&samplers_mutex);
}

static void free_sampler(struct pmcd_sampler *sampler)
{
	free_percpu(sampler->parts);
	kfree(sampler);
}

static struct pmcd_sampler *alloc_sampler(const struct pmcd_sampler_options *options,
					  const char *owner)
{
	struct pmcd_sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	int cpu;

	if (!sampler)
		return NULL;
	sampler->parts = alloc_percpu(struct part);
	if (!sampler->parts) {
		free_sampler(sampler);
		return NULL;
	}

	sampler->options = *options;
	sampler->interval_ns = NSEC_PER_SEC / options->hz;
	sampler->owner = owner;
	INIT_DEFERRABLE_WORK(&sampler->check, check_events);
	sampler->user.ops = &sampler_ops;
	sampler->user.cpus = &sampler->cpus;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(sampler->parts, cpu)->sampler = sampler;
	return sampler;
}

static int take_counters(struct pmcd_sampler *sampler, struct pmcd_refusal *why)
{
	int err = count_in();

	if (err)
		return err;
	pmcd_lock();
	err = pmcd_choose_cpus(&sampler->cpus, sampler->options.cpus, why) ?: pmcd_engage(why) ?:
	      pmcd_user_add(&sampler->user, why);
	pmcd_unlock();
	if (err)
		count_out();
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
	pmcd_user_remove(&sampler->user);
	pmcd_unlock();
	count_out();
	free_sampler(sampler);
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stop);

struct pmcd_sampler_stats pmcd_sampler_stats(const struct pmcd_sampler *sampler)
{
	struct pmcd_sampler_stats sum = { };
	int cpu;

	for_each_cpu(cpu, &sampler->cpus) {
		const struct pmcd_sampler_stats *part = &per_cpu_ptr(sampler->parts, cpu)->stats;

		sum.delivered += READ_ONCE(part->delivered);
		sum.lost += READ_ONCE(part->lost);
		sum.missed_cpus += READ_ONCE(part->missed_cpus);
	}
	return sum;
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stats);
