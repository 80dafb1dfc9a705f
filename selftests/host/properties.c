// SPDX-License-Identifier: MIT
/* For libFuzzer: what has to hold for any list of events, and for any values of a counter. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/span.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/names/cpu_list.h"
#include "lib/shim/names/events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool are_same(const struct pmcd_events *one, const struct pmcd_events *other)
{
	return one->count == other->count &&
	       !memcmp(one->events, other->events, one->count * sizeof(*one->events));
}

static void check_events(const char *text)
{
	static struct pmcd_events events, again;
	char respelt[2 * MAX_EVENT_TEXT], *end = respelt;
	int result = pmcd_parse_events(text, &events);

	if (result) {
		assert(result == -EINVAL || result == -E2BIG || result == -EOPNOTSUPP);
		assert(strchr(pmcd_error(), ':'));
		return;
	}

	/* Case, blanks and a last comma change nothing. */
	for (unsigned int i = 0; i < events.count; i++) {
		assert(events.events[i].flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL));
		end += sprintf(end, " %s ,", events.names[i]);
	}
	for (end = respelt; *end; end++)
		*end = toupper((unsigned char)*end);
	result = pmcd_parse_events(respelt, &again);
	assert(result ? strlen(respelt) > MAX_EVENT_TEXT : are_same(&events, &again));
}

static void check_cpus(const char *text)
{
	static const uint8_t none[MAX_CPUS / 8];
	uint8_t mask[MAX_CPUS / 8];

	assert(pmcd_parse_cpus(text, mask) || memcmp(mask, none, sizeof(mask)));
}

/* The page as the module would have it @lead events before or after the counter is read. */
static void take(struct pmcd_snapshot *snapshot, uint64_t mask, uint64_t total, uint64_t value,
		 int64_t lead)
{
	*snapshot = (struct pmcd_snapshot){ .marks.set = 1 };
	snapshot->terms[0].mask = mask;
	snapshot->terms[0].base = total - lead;
	snapshot->terms[0].prev = (value - lead) & mask;
	snapshot->terms[0].value = value & mask;
}

static void check_wraps(const uint64_t random[6])
{
	static struct {
		struct pmcd_handle handle;
		struct pmcd_page page;
	} set = { .handle.events.count = 1, .handle.id = 1 };
	uint64_t mask = UINT64_MAX >> random[0] % 33, total = random[1] >> 2;
	uint64_t events = random[2] >> 2, counted;
	struct pmcd_snapshot before, after;

	take(&before, mask, total, random[3], (random[4] & mask) - mask / 2 - 1);
	take(&after, mask, total + events, random[3] + events, (random[5] & mask) - mask / 2 - 1);
	assert(!pmcd_delta((struct pmcd *)&set.page, &before, &after, &counted));
	assert(counted == events);
	assert(!events || pmcd_delta((struct pmcd *)&set.page, &after, &before, &counted));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	uint64_t random[6] = { };

	check_events(text);
	check_cpus(text);
	free(text);
	memcpy(random, data, size < sizeof(random) ? size : sizeof(random));
	check_wraps(random);
	return 0;
}
