// SPDX-License-Identifier: MIT
/* Spells an event for the module, which cannot ask libpfm4. */
#include <ctype.h>

#include "lib/shim/names/names.h"

/* Keeps only what is safe on a line of modprobe.d, and on the kernel's command line. */
static void copy_plain(const char *name, char *plain, size_t size)
{
	char *end = plain;

	for (; *name && end < plain + size - 1; name++)
		if (isalnum((unsigned char)*name) || strchr("_-.:/=,", *name))
			*end++ = *name;
	*end = 0;
}

static bool module_parses_as(const char *name, const struct pmcd_event *event)
{
	struct pmcd_name parsed;

	return !pmcd_name_parse(name, PMCD_EVENT_USER, &parsed) &&
	       !memcmp(&parsed.event, event, sizeof(*event));
}

static void spell_raw(const struct pmcd_event *event, char *text, size_t size)
{
	char config1[32] = "";

	if (event->config1)
		sprintf(config1, ",config1=%#llx", (unsigned long long)event->config1);
	snprintf(text, size, "cpu/config=%#llx%s/%s%s%s", (unsigned long long)event->config,
		 config1, event->flags & PMCD_EVENT_USER ? "u" : "",
		 event->flags & PMCD_EVENT_KERNEL ? "k" : "",
		 event->flags & PMCD_EVENT_FORCE ? "f" : "");
}

int pmcd_kernel_event_name(const char *name, char *text, size_t size)
{
	struct pmcd_event event;
	int err = pmcd_parse_event(name, &event);
	char spelling[96];

	if (err)
		return err;
	if (pmcd_is_kernels(&event))
		return pmcd_fail(EOPNOTSUPP, KERNELS_EVENT, name);
	if (event.flags & PMCD_EVENT_PMU_MASK)
		return pmcd_fail(EOPNOTSUPP, "'%.80s' is for one kind of core, and open_events is "
				 "the same on all: leave the PMU's name out", name);

	copy_plain(name, spelling, sizeof(spelling));
	if (!module_parses_as(spelling, &event)) {
		if (event.type != PMCD_TYPE_RAW)
			return pmcd_fail(EOPNOTSUPP, "the module knows '%s' only by the name that "
					 "'pmcdirect list' has for it", spelling);
		spell_raw(&event, spelling, sizeof(spelling));
	}
	if (strlen(spelling) >= size)
		return pmcd_fail(E2BIG, "the name needs %zu bytes: give a larger buffer",
				 strlen(spelling) + 1);
	memcpy(text, spelling, strlen(spelling) + 1);
	return 0;
}
