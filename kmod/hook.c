// SPDX-License-Identifier: GPL-2.0
/* Probes on tracepoints that the kernel does not export by name. */
#include <linux/string.h>

#include "hook.h"

#ifndef CONFIG_TRACEPOINTS
#error "pmcdirect needs a kernel with CONFIG_TRACEPOINTS, which CONFIG_ENABLE_DEFAULT_TRACERS gives"
#endif

static void match(struct tracepoint *tracepoint, void *data)
{
	struct pmcd_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

/* Returns the name of one that the kernel lacks, or NULL. */
const char *pmcd_hooks_find(struct pmcd_hook *hooks)
{
	for (; hooks->name; hooks++) {
		for_each_kernel_tracepoint(match, hooks);
		if (!hooks->tracepoint)
			break;
	}
	return hooks->name;
}

static void unregister_before(const struct pmcd_hook *first, const struct pmcd_hook *hook)
{
	while (hook-- > first)
		tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
}

/* All of them, in order, or none. */
int pmcd_hooks_register(const struct pmcd_hook *hooks)
{
	const struct pmcd_hook *hook;

	for (hook = hooks; hook->name; hook++) {
		int err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);

		if (err) {
			unregister_before(hooks, hook);
			return err;
		}
	}
	return 0;
}

void pmcd_hooks_unregister(const struct pmcd_hook *hooks)
{
	const struct pmcd_hook *end = hooks;

	while (end->name)
		end++;
	unregister_before(hooks, end);
}
