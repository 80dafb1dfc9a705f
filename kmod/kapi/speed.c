// SPDX-License-Identifier: GPL-2.0
/* Follows a core's speed, so that a sampler's period stays the same length of time. */
#include <linux/math64.h>
#include <trace/events/power.h>

#include "base/backend.h"
#include "base/sampling.h"
#include "base/tracepoints.h"
#include "kapi/speed.h"

#define GUESSED_KHZ	1000000
#define LEAST_KHZ	1000
#define MOST_KHZ	20000000
/* However wrong the estimate is, the CPU must get some work done between two interrupts. */
#define LEAST_PERIOD	10000

static DEFINE_PER_CPU(unsigned long, idles);

static void on_idle(void *data, unsigned int state, unsigned int cpu)
{
	__this_cpu_inc(idles);
}

static struct pmcd_probe probes[] = { { "cpu_idle", on_idle }, { } };

/* Neither of these two may be called under cpus_read_lock(). */
int pmcd_speed_watch_idle(void)
{
	check_trace_callback_type_cpu_idle(on_idle);
	return pmcd_probes_find(probes) ? -ENOENT : pmcd_probes_register(probes);
}

void pmcd_speed_unwatch_idle(void)
{
	pmcd_probes_unregister(probes);
	tracepoint_synchronize_unregister();
}

void pmcd_speed_init(struct pmcd_speed *speed, const struct pmcd_sample_event *source)
{
	const struct pmcd_sampling *sampling = pmcd_backend.sampling;

	*speed = (struct pmcd_speed){ .source = *source };
	speed->khz = (sampling->nominal_khz ? sampling->nominal_khz() : 0) ?: GUESSED_KHZ;
}

static u64 paused_ns(const struct pmcd_speed *speed)
{
	return speed->source.pauses ? speed->handler_ns : 0;
}

/* These two return the core's speed since the last call, or 0 if they cannot tell. */
static u64 khz_by_ratio(struct pmcd_speed *speed)
{
	const struct pmcd_sampling *sampling = pmcd_backend.sampling;
	u64 actual, nominal, khz = 0;

	if (!sampling->read_clocks(&actual, &nominal))
		return 0;
	/* Other code may reset the two clocks, and then this interval tells nothing. */
	if (speed->nominal && nominal > speed->nominal && actual > speed->actual)
		khz = div64_u64((actual - speed->actual) * sampling->nominal_khz(),
				nominal - speed->nominal);
	speed->actual = actual;
	speed->nominal = nominal;
	return khz;
}

static u64 khz_by_timer(struct pmcd_speed *speed, u64 events, u64 now, bool disturbed)
{
	unsigned long idled = __this_cpu_read(idles);
	u64 began = speed->time + paused_ns(speed), khz = 0;

	if (speed->time && now > began && !disturbed)
		khz = div64_u64((events - speed->events) * NSEC_PER_MSEC, now - began);
	/* Cycles may stop while the CPU is idle, so the figure is then only a lower bound. */
	if (idled != speed->idles) {
		speed->khz = clamp_t(u64, khz, speed->khz, MOST_KHZ);
		khz = 0;
	}
	speed->events = events;
	speed->time = now;
	speed->idles = idled;
	return khz;
}

/*
 * At each overflow, with the event's count and local_clock(). @disturbed says that
 * the counter may have been stopped for much of the interval.
 */
void pmcd_speed_update(struct pmcd_speed *speed, u64 events, u64 now, bool disturbed,
		       bool wants_mhz)
{
	bool timed = speed->source.rate == PMCD_RATE_TIMED;
	u64 khz = 0;

	if (timed)
		khz = khz_by_timer(speed, events, now, disturbed);
	else if (speed->source.rate == PMCD_RATE_RATIO || wants_mhz)
		khz = khz_by_ratio(speed);
	if (khz < LEAST_KHZ || khz > MOST_KHZ)
		khz = 0;

	if (khz && speed->source.rate != PMCD_RATE_CONSTANT)
		speed->khz = khz;
	/* On an x86 without APERF and MPERF, the timer may itself follow the core's speed. */
	speed->mhz = timed && pmcd_backend.sampling->read_clocks ? 0 :
		     DIV_ROUND_CLOSEST((unsigned int)khz, 1000);
}

u64 pmcd_speed_period(const struct pmcd_speed *speed, u32 interval_ns)
{
	/* A handler that takes longer than this is throttled. */
	u64 counting_ns = interval_ns - min_t(u64, paused_ns(speed), interval_ns / 4);

	return max_t(u64, div_u64(speed->khz * counting_ns, NSEC_PER_MSEC), LEAST_PERIOD);
}
