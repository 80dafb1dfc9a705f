// SPDX-License-Identifier: GPL-2.0
/* Lists who has the counters of a CPU: the module's clients, and everyone else. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "base/backend.h"
#include "core/clients.h"
#include "core/holders.h"
#include "core/lock.h"

/* Returns the new length of @holders, which has one entry for each process or module. */
static int add_holder(struct pmcd_holder *holders, int found, const struct pmcd_holder *new)
{
	struct pmcd_holder *old;

	for (old = holders; old < holders + found; old++) {
		if (old->kind == new->kind && old->pid == new->pid &&
		    (new->pid || !strcmp(old->comm, new->comm))) {
			old->slots |= new->slots;
			return found;
		}
	}
	*old = *new;
	return found + 1;
}

/* To the backend, a sampler is just another pinned event. */
static int add_others(struct pmcd_holder *holders, int found, int cpu)
{
	struct pmcd_holder others[PMCD_MAX_OTHER_HOLDERS] = { };
	int i, nr_others = pmcd_backend.holders(cpu, others);
	u64 ours = 0;

	for (i = 0; i < found; i++)
		ours |= holders[i].slots;
	for (i = 0; i < nr_others; i++) {
		others[i].slots &= ~ours;
		if (others[i].slots)
			holders[found++] = others[i];
	}
	return found;
}

/* Returns the length of *@holders, which the caller frees with kvfree(). */
int pmcd_list_holders(int cpu, struct pmcd_holder **holders)
{
	size_t room = PMCD_MAX_OTHER_HOLDERS;
	struct pmcd_client *client;
	int found = 0;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(client, &pmcd_clients, node)
		room++;
	*holders = kvcalloc(room, sizeof(**holders), GFP_KERNEL_ACCOUNT);
	if (!*holders)
		return -ENOMEM;

	list_for_each_entry(client, &pmcd_clients, node) {
		struct pmcd_holder holder = { };

		if (client->ops->describe(client, cpu, &holder))
			found = add_holder(*holders, found, &holder);
	}
	return add_others(*holders, found, cpu);
}
