// SPDX-License-Identifier: MIT
/* The part that counts the event "time". Any thread may read it, and its opener does so inline. */
#include <signal.h>

#include "lib/base/clock.h"
#include "lib/shim/part/part.h"

struct time_part {
	struct pmcd_part part;
	uint64_t opened;
	struct pmcd_page page;
};

static bool try_totals(struct pmcd_part *part, uint64_t *counts)
{
	*counts = pmcd_clock_now() - ((struct time_part *)part)->opened;
	return true;
}

static int read_time(struct pmcd_part *part, int cpu UNUSED, enum pmcd_purpose purpose,
		     struct pmcd_totals *totals)
{
	totals->state = 0;
	totals->marks = (struct pmcd_marks){ };
	totals->counts[0] = pmcd_clock_now() -
			    (purpose == FOR_TOTALS ? ((struct time_part *)part)->opened : 0);
	return 0;
}

/* An inline reading is in ticks, and has a mask. Any other is in nanoseconds. */
static uint64_t ns_of(const struct pmcd__reading *reading)
{
	return reading->mask ? pmcd_clock_ns_at(reading->value) : reading->base;
}

/* Returns false if the ticks have proved unreliable. Later samples then do without them. */
bool pmcd_time_between(struct pmcd_part *part, const struct pmcd__reading *before,
		       const struct pmcd__reading *after, uint64_t *ns)
{
	uint64_t from = (before->mask ? before : after)->value;
	uint64_t to = (after->mask ? after : before)->value;

	if ((before->mask || after->mask) && !pmcd_clock_covers(from, to)) {
		((struct time_part *)part)->page.window_reader = 0;
		return false;
	}
	if (before->mask && after->mask)
		*ns = from <= to ? pmcd_clock_ns_in(to - from) : UINT64_MAX;
	else
		*ns = ns_of(after) - ns_of(before);
	return true;
}

static void close_time(struct pmcd_part *part)
{
	free(part);
}

static const struct pmcd_way by_the_clock = {
	.try_totals	= try_totals,
	.read		= read_time,
	.close		= close_time,
};

int pmcd_open_time_part(struct pmcd_part **part, const struct pmcd_config *config)
{
	uint8_t cpus[MAX_CPUS / 8] __attribute__((aligned(sizeof(long))));
	int err = config->cpus_size ? pmcd_needed_cpus(config, cpus) : 0;
	struct time_part *time;

	if (err)
		return err;
	if (config->pid && kill(config->pid, 0) && errno == ESRCH)
		return pmcd_fail(ESRCH, NO_SUCH_TASK, config->pid);
	time = calloc(1, sizeof(*time));
	if (!time)
		return pmcd_fail_for_memory(ENOMEM);
	time->opened = pmcd_clock_now();
	time->page.nr_events = 1;
#ifdef PMCD__CLOCK_SLOT
	time->page.terms[0].mask = UINT64_MAX;
	time->page.terms[0].place = pmcd__place(PMCD__CLOCK_SLOT);
	time->page.window_reader = pmcd_clock_trusts_ticks() ? pmcd__thread() : 0;
#endif
	time->part = (struct pmcd_part){ &by_the_clock, pmcd_view_of(&time->page), 1 };
	time->part.properties = PMCD_TIME_ONLY;
	*part = &time->part;
	return 0;
}
