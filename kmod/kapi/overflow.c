// SPDX-License-Identifier: GPL-2.0
/* A sampler's overflow handler: it delivers the sample, or throttles. */
#include <linux/ktime.h>
#include <linux/sched/clock.h>

#include "base/backend.h"
#include "base/frames.h"
#include "internals/perf.h"
#include "kapi/overflow.h"
#include "kapi/sampler_cpu.h"
#include "kapi/speed.h"

/* All samplers together get one part in so many of a CPU's time. */
#define TIME_SHARE		4

DEFINE_PER_CPU(unsigned int, pmcd_samplers_on_cpu);

static void deliver(struct pmcd_sampler_cpu *state, struct pt_regs *regs)
{
	const struct pmcd_sampler_options *options = &state->sampler->options;
	unsigned long *user_frames = state->frames + PMCD_MAX_FRAMES;
	struct pmcd_sample sample = {
		.cpu		= smp_processor_id(),
		.time_ns	= ktime_get_mono_fast_ns(),
		.task		= current,
		.ip		= instruction_pointer(regs),
		.user_mode	= user_mode(regs),
		.kernel_frames	= state->frames,
		.user_frames	= user_frames,
	};

	if (!sample.user_mode)
		sample.nr_kernel_frames = pmcd_backend.sampling->kernel_frames(regs, state->frames);
	if (options->flags & PMCD_SAMPLE_USER_FRAMES)
		sample.nr_user_frames = pmcd_user_frames(regs, user_frames);
	if (sample.nr_user_frames)
		sample.flags |= PMCD_SAMPLE_USER_FRAMES;
	if (options->flags & PMCD_SAMPLE_MHZ && state->speed.mhz) {
		sample.flags |= PMCD_SAMPLE_MHZ;
		sample.mhz = state->speed.mhz;
	}

	WRITE_ONCE(state->stats.delivered, state->stats.delivered + 1);
	options->callback(&sample, options->context);
}

/*
 * Lost samples are counted by the clock, because a counter that is stopped for a slow callback
 * does not even overflow. Any time beyond what throttling can explain was idle, and loses no
 * sample.
 */
static void count_lost(struct pmcd_sampler_cpu *state, u64 elapsed)
{
	u32 interval = state->sampler->interval_ns;
	u64 due;

	elapsed = min(elapsed, state->quiet_ns + interval + TICK_NSEC);
	due = DIV_ROUND_CLOSEST_ULL(elapsed, interval);
	if (due)
		WRITE_ONCE(state->stats.lost, state->stats.lost + due - 1);
}

void pmcd_on_overflow(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct pmcd_sampler_cpu *state = pmcd_perf_handler_context(event);
	struct pmcd_sampler *sampler = state->sampler;
	u64 now = local_clock(), elapsed = now - state->delivered_at;

	pmcd_speed_update(&state->speed, pmcd_perf_count(event), now, state->throttled,
			  sampler->options.flags & PMCD_SAMPLE_MHZ);
	if (READ_ONCE(state->on_trial)) {
		if (state->trial_left)
			WRITE_ONCE(state->trial_left, state->trial_left - 1);
		return;
	}
	pmcd_perf_set_period(event, pmcd_speed_period(&state->speed, sampler->interval_ns));

	/* Pairs with the release in pmcd__sampler_start(). */
	if (!smp_load_acquire(&sampler->started))
		return;
	if (elapsed < state->quiet_ns) {
		state->throttled = true;
		return;
	}
	if (state->throttled)
		count_lost(state, elapsed);

	deliver(state, regs);
	state->delivered_at = now;
	state->speed.handler_ns = local_clock() - now;
	state->quiet_ns = state->speed.handler_ns * TIME_SHARE *
			  __this_cpu_read(pmcd_samplers_on_cpu);
	state->throttled = state->quiet_ns > sampler->interval_ns || pmcd_perf_is_throttled(event);
}
