// SPDX-License-Identifier: MIT
/* For libFuzzer: what has to hold for any list of events, and for any values of a counter. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/span.h"
#include "lib/shim/perf/perf.h"
#include "lib/shim/sets/sets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool are_same(const struct pmcd_events *one, const struct pmcd_events *other)
{
	return one->count == other->count &&
	       !memcmp(one->events, other->events, one->count * sizeof(*one->events));
}

static void check_events(const char *text)
{
	static struct pmcd_event_list list, again;
	const struct pmcd_events *events = &list.all;
	char respelt[2 * MAX_EVENT_TEXT], *end = respelt;
	int result = pmcd_parse_events(text, &list);

	if (result) {
		assert(result == -EINVAL || result == -E2BIG || result == -EOPNOTSUPP);
		assert(strchr(pmcd_error(), ':'));
		return;
	}

	for (unsigned int i = 0; i < events->count; i++)
		assert(events->events[i].flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL));

	/* Case, blanks and a last comma change nothing. */
	for (unsigned int i = 0; i < list.count; i++)
		end += sprintf(end, " %s ,", list.names[i]);
	for (end = respelt; *end; end++)
		*end = toupper((unsigned char)*end);
	result = pmcd_parse_events(respelt, &again);
	assert(result ? strlen(respelt) > MAX_EVENT_TEXT : are_same(events, &again.all));
}

static void check_cpus(const char *text)
{
	static const uint8_t none[MAX_CPUS / 8];
	uint8_t mask[MAX_CPUS / 8];

	assert(pmcd_parse_cpus(text, mask) || memcmp(mask, none, sizeof(mask)));
}

/* The page as the module would have it @lead events before the counter is read. */
static void take(struct pmcd_snapshot *snapshot, uint64_t mask, uint64_t total, uint64_t value,
		 uint64_t lead)
{
	*snapshot = (struct pmcd_snapshot){ .marks.set = 1 };
	snapshot->terms[0].mask = mask;
	snapshot->terms[0].base = total - lead;
	snapshot->terms[0].prev = (value - lead) & mask;
	snapshot->terms[0].value = value & mask;
}

static void check_wraps(const uint64_t random[6])
{
	static struct pmcd set = { .events.all.count = 1, .id = 1 };
	uint64_t mask = UINT64_MAX >> random[0] % 33, total = random[1] >> 2;
	uint64_t events = random[2] >> 2, counted;
	struct pmcd_snapshot before, after;

	take(&before, mask, total, random[3], random[4] & mask);
	take(&after, mask, total + events, random[3] + events, random[5] & mask);
	assert(!pmcd_delta(&set, &before, &after, &counted));
	assert(counted == events);
	assert(!events || pmcd_delta(&set, &after, &before, &counted));
}

#ifdef __x86_64__
/* The big cores of Lunar Lake lack the fixed counters 4 to 6, and would fault on them. */
static void check_slots(uint64_t random)
{
	for (uint32_t fixed = 0; fixed < 7; fixed++)
		assert(pmcd_every_kind_has_slot(1U << 30 | fixed, random % PMCD_MAX_EVENTS + 1) ==
		       (fixed < 3));
}
#else
#define check_slots(random)	((void)(random))
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	uint64_t random[6] = { };

	check_events(text);
	check_cpus(text);
	free(text);
	memcpy(random, data, size < sizeof(random) ? size : sizeof(random));
	check_wraps(random);
	check_slots(random[0]);
	return 0;
}
