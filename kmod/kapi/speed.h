/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_KAPI_SPEED_H
#define PMCD_KAPI_SPEED_H

#include "base/sampling.h"

/**
 * struct pmcd_speed - how fast one sampler's event goes on one CPU
 * @source: that event
 * @handler_ns: how long the last overflow took to handle
 * @khz: the best estimate
 * @mhz: the core's speed over the last interval, or 0 if it is not known
 * @events: the event's count at the last overflow
 * @time: local_clock() then
 * @idles: how often the CPU had been idle by then
 * @actual: the core's clock then
 * @nominal: the constant one
 */
struct pmcd_speed {
	struct pmcd_sample_event source;
	u64 handler_ns;
	unsigned int khz;
	unsigned int mhz;
	u64 events;
	u64 time;
	unsigned long idles;
	u64 actual;
	u64 nominal;
};

int pmcd_speed_watch_idle(void);
void pmcd_speed_unwatch_idle(void);
void pmcd_speed_init(struct pmcd_speed *speed, const struct pmcd_sample_event *source);
void pmcd_speed_update(struct pmcd_speed *speed, u64 events, u64 now, bool disturbed,
		       bool wants_mhz);
u64 pmcd_speed_period(const struct pmcd_speed *speed, u32 interval_ns);

#endif
