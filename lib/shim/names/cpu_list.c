// SPDX-License-Identifier: MIT
/* Parses a list of CPUs, such as "0,2-3". */
#define _GNU_SOURCE
#include <ctype.h>
#include <sched.h>

#include "lib/shim/names/names.h"

/* Leaves *@text at the next thing after the number. */
static bool parse_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return *number < MAX_CPUS;
}

static bool skip(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool parse_range(const char **text, uint8_t *mask)
{
	unsigned long cpu, last, stride = 1;

	if (!parse_number(text, &cpu))
		return false;
	last = cpu;
	if (skip(text, '-')) {
		if (!parse_number(text, &last) || last < cpu)
			return false;
		if (skip(text, ':') && (!parse_number(text, &stride) || !stride))
			return false;
	}
	for (; cpu <= last; cpu += stride)
		mask[cpu / 8] |= 1 << cpu % 8;
	return true;
}

int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8])
{
	const char *rest = text;

	memset(mask, 0, MAX_CPUS / 8);
	while (parse_range(&rest, mask)) {
		if (!*rest)
			return 0;
		if (!skip(&rest, ','))
			break;
	}
	return pmcd_fail(EINVAL, "'%.80s' is not a list of CPUs: write numbers below %d and "
			 "ranges, such as \"0,2-3\", or \"all\"", text, MAX_CPUS);
}

int pmcd_online_cpus(uint8_t mask[MAX_CPUS / 8])
{
	char list[MAX_CPUS / 2];

	if (!pmcd_read_line("/sys/devices/system/cpu/online", "", list, sizeof(list)))
		return pmcd_fail(ENOENT, "without /sys there is no telling which CPUs are online: "
				 "mount it");
	return pmcd_parse_cpus(list, mask);
}

/* The first in @mask from @cpu on, or MAX_CPUS if there is none. */
int pmcd_next_cpu(const uint8_t *mask, int cpu)
{
	static uint8_t none[MAX_CPUS / 8];

	for (; cpu < MAX_CPUS && !pmcd_has_cpu(mask, cpu); cpu++)
		if (cpu % 8 == 0 && !memcmp(mask + cpu / 8, none, sizeof(none) - cpu / 8))
			return MAX_CPUS;
	return cpu;
}

/* The CPUs that must be able to count, by the rules of &pmcd_config.cpus. */
int pmcd_needed_cpus(const struct pmcd_config *config, uint8_t mask[MAX_CPUS / 8])
{
	const uint8_t *named = (const uint8_t *)(uintptr_t)config->cpus;
	int err;

	if (!config->cpus_size || config->flags & PMCD_EXTRA_CPUS) {
		named = NULL;
		if (config->scope != PMCD_SCOPE_CPUS && !config->pid &&
		    !sched_getaffinity(0, MAX_CPUS / 8, (cpu_set_t *)(void *)mask))
			return 0;
	}
	err = pmcd_online_cpus(mask);
	if (err || !named)
		return err;
	for_each_cpu(cpu, named)
		if (!pmcd_has_cpu(mask, cpu))
			return pmcd_fail(ENXIO, NO_SUCH_CPU, cpu);
	memcpy(mask, named, MAX_CPUS / 8);
	return 0;
}
