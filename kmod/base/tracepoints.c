// SPDX-License-Identifier: GPL-2.0
/* Attaches functions to tracepoints that the kernel does not export by name. */
#include <linux/string.h>

#include "base/tracepoints.h"

static void match(struct tracepoint *tracepoint, void *data)
{
	struct pmcd_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

/* Looks up each probe's tracepoint. Returns the name of one that the kernel lacks, or NULL. */
const char *pmcd_probes_find(struct pmcd_probe *probes)
{
	for (; probes->name; probes++) {
		for_each_kernel_tracepoint(match, probes);
		if (!probes->tracepoint)
			break;
	}
	return probes->name;
}

static void unregister_before(const struct pmcd_probe *first, const struct pmcd_probe *probe)
{
	while (probe-- > first)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

/* Registers all of the probes, in order. After a failure, none is registered. */
int pmcd_probes_register(const struct pmcd_probe *probes)
{
	const struct pmcd_probe *probe;

	for (probe = probes; probe->name; probe++) {
		int err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);

		if (err) {
			unregister_before(probes, probe);
			return err;
		}
	}
	return 0;
}

void pmcd_probes_unregister(const struct pmcd_probe *probes)
{
	const struct pmcd_probe *end = probes;

	while (end->name)
		end++;
	unregister_before(probes, end);
}
