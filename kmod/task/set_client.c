// SPDX-License-Identifier: GPL-2.0
/* A set as a client of the core: what it does as it is attached to each CPU. */

#include "core/clients.h"
#include "task/context.h"
#include "task/context_read.h"
#include "task/quota.h"
#include "task/set.h"
#include "task/set_client.h"

static int set_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why)
{
	unsigned int general = pmcd_quota_general(cpu);
	struct pmcd_set *set = pmcd_client_set(client);
	int err = pmcd_context_attach(set, cpu, why) ?: pmcd_quota_check(set, cpu, general, why);

	if (err)
		pmcd_context_detach(set, cpu);
	return err;
}

static void set_detach(struct pmcd_client *client, int cpu)
{
	pmcd_context_detach(pmcd_client_set(client), cpu);
}

/* Only CPU scope has a gap at once. Other scopes miss nothing until their tasks run there. */
static void set_attach_failed(struct pmcd_client *client, int cpu)
{
	if (pmcd_client_set(client)->scope == PMCD_SCOPE_CPUS)
		pmcd_set_gap(pmcd_client_set(client), PMCD_GAP_HOTPLUG);
}

static bool set_describe(struct pmcd_client *client, int cpu, struct pmcd_holder *holder)
{
	struct pmcd_set *set = pmcd_client_set(client);
	struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);

	if (!context->attached)
		return false;

	holder->kind = set->flags & PMCD_EXCLUSIVE ? PMCD_HOLDER_EXCLUSIVE : PMCD_HOLDER_SETS;
	holder->pid = pid_vnr(set->pid);
	if (holder->pid)
		strscpy(holder->comm, set->comm, sizeof(holder->comm));
	holder->slots = pmcd_context_used_mask(context);
	return true;
}

const struct pmcd_client_ops pmcd_set_client_ops = {
	.attach		= set_attach,
	.detach		= set_detach,
	.attach_failed	= set_attach_failed,
	.describe	= set_describe,
};
