/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_METER_H
#define PMCD_TOOLS_STAT_METER_H

#include "stat/results.h"

/* What has been counted over some time: a tally for each open pass of each source. */
struct stretch {
	struct tally *tallies;
	uint64_t elapsed;
};

/**
 * struct meter - adds up what the sets count while it is on
 * @is_on: whether what was counted since the latest reading is wanted
 * @read_at: the time of that reading
 * @latest: its totals
 * @next: room for those of the next
 * @interval: what was wanted since the last report
 * @run: the same since the start
 */
struct meter {
	bool is_on;
	uint64_t read_at;
	struct tally *latest;
	struct tally *next;
	struct stretch interval;
	struct stretch run;
};

void start_meter(struct meter *meter, struct results *results);
void read_meter(struct meter *meter, struct results *results);
void store_stretch(struct stretch *stretch, struct results *results, unsigned int run);

#endif
