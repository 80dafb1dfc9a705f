// SPDX-License-Identifier: GPL-2.0
/* What a region's begin and end cost for two events, here and in PAPI. */
#include <pmcdirect_regions.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_PAPI
#include <papi.h>
#endif

#include "costs.h"

#define EVENTS	"cycles,instructions"
#define MANY	10000

static char names[MANY][16];
static long next_name;

DEFINE_REPEATER(repeat_literal, void *, pmcd_region_begin("one"); pmcd_region_end("one"))

static inline void pass_through_next(long nr_names)
{
	const char *name = names[next_name];

	next_name = next_name + 1 < nr_names ? next_name + 1 : 0;
	pmcd_region_begin(name);
	pmcd_region_end(name);
}

DEFINE_REPEATER(repeat_names, long, pass_through_next(subject))

/* Where nothing can count, regions go on with time, which would look very cheap. */
static void choose_events(const char *events)
{
	pmcd_close(open_set(events, NULL));
	setenv("PMCDIRECT_EVENTS", events, true);
}

/* This program has had threads, so its regions read those until that proves too dear. */
static void measure_literal_with(const char *what, const char *events)
{
	choose_events(events);
	repeat_literal(NULL, MANY);
	print_cost(what, measure_read(repeat_literal, NULL));
}

static void measure_literal(void)
{
	measure_literal_with("a region: pmcdirect", EVENTS);
}

static void measure_with_time(void)
{
	measure_literal_with("a region: pmcdirect, with time", EVENTS ",time");
}

void measure_region(void)
{
	in_child(measure_literal);
	in_child(measure_with_time);
}

static void measure_names(void)
{
	choose_events(EVENTS);
	for (int i = 0; i < MANY; i++)
		sprintf(names[i], "name %04d", i);
	repeat_names((void *)10, 10 * MANY);
	print_cost("a region: pmcdirect, 10 names in variables",
		   measure_read(repeat_names, (void *)10));
	repeat_names((void *)MANY, 4 * MANY);
	print_cost("a region: pmcdirect, 10000 names in variables",
		   measure_read(repeat_names, (void *)MANY));
}

#ifdef WITH_PAPI
DEFINE_REPEATER(repeat_papi, void *, PAPI_hl_region_begin("one"); PAPI_hl_region_end("one"))

static void measure_papi(void)
{
	int err;

	setenv("PAPI_EVENTS", "perf::CYCLES,perf::INSTRUCTIONS", true);
	err = PAPI_hl_region_begin("one") ?: PAPI_hl_region_end("one");
	if (err)
		print_absent("a region: PAPI", PAPI_strerror(err));
	else
		print_cost("a region: PAPI", measure(repeat_papi, NULL, 20));
}
#else
static void measure_papi(void)
{
	print_absent("a region: PAPI", "not to be had");
}
#endif

void compare_regions(void)
{
	in_child(measure_names);
	in_child(measure_papi);
}
