/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_HOOK_H
#define PMCD_HOOK_H

#include <linux/tracepoint.h>

/* A probe for one of the kernel's tracepoints. Lists of them end with an empty one. */
struct pmcd_hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
};

const char *pmcd_hooks_find(struct pmcd_hook *hooks);
int pmcd_hooks_register(const struct pmcd_hook *hooks);
void pmcd_hooks_unregister(const struct pmcd_hook *hooks);

#endif
