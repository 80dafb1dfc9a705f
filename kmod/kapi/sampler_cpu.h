/* SPDX-License-Identifier: GPL-2.0 */
/* A sampler, and its state on each CPU. */
#ifndef PMCD_KAPI_SAMPLER_CPU_H
#define PMCD_KAPI_SAMPLER_CPU_H

#include <linux/pmcdirect.h>
#include <linux/workqueue.h>

#include "core/clients.h"
#include "kapi/speed.h"

/**
 * struct pmcd_sampler_cpu - a sampler on one CPU
 * @sampler: that sampler
 * @event: its counter, or NULL
 * @trial_left: how many overflows the trial run still waits for
 * @on_trial: whether the trial run is under way, or has only just ended
 * @speed: that of the event
 * @delivered_at: local_clock() at the last sample
 * @quiet_ns: how long after that there is no time for another
 * @throttled: whether that, or perf's own limit, stands in the next one's way
 * @stats: this CPU's part of the sampler's statistics
 * @frames: room for a call chain
 */
struct pmcd_sampler_cpu {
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
	struct pmcd_sampler_cpu __percpu *states;
	const char *owner;
	struct delayed_work check;
	struct pmcd_client client;
	struct cpumask cpus;
};

#endif
