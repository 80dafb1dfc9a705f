/* SPDX-License-Identifier: GPL-2.0 */
/* A client is anything that holds counters: a set, a kernel set, a sampler, or open access. */
#ifndef PMCD_CORE_CLIENTS_H
#define PMCD_CORE_CLIENTS_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <uapi/pmcdirect.h>

struct pmcd_account;

/**
 * struct pmcd_client - something that holds counters
 * @ops: how it takes them and gives them back
 * @cpus: the CPUs on which it wants counters, online or not
 * @extra_cpus: those of them that it can do without, or NULL
 * @account: the quota of the user who owns it, or NULL if there are no limits
 * @gave_way: it has just been detached from one of @extra_cpus for another client
 * @node: in pmcd_clients
 */
struct pmcd_client {
	const struct pmcd_client_ops *ops;
	const struct cpumask *cpus;
	const struct cpumask *extra_cpus;
	struct pmcd_account *account;
	bool gave_way;
	struct list_head node;
};

/**
 * struct pmcd_client_ops - what a client does for one CPU. All run under pmcd_mutex.
 * @attach: Take the client's counters there.
 * @detach: Give back any that it has there.
 * @attach_failed: Optional. The CPU has come online, and the client did not get its counters.
 * @resume: Optional. The CPU has slept without going offline, as the boot CPU does.
 * @describe: Fill in @holder, and return whether the client has any counters there.
 */
struct pmcd_client_ops {
	int (*attach)(struct pmcd_client *client, int cpu, struct pmcd_refusal *why);
	void (*detach)(struct pmcd_client *client, int cpu);
	void (*attach_failed)(struct pmcd_client *client, int cpu);
	void (*resume)(struct pmcd_client *client, int cpu);
	bool (*describe)(struct pmcd_client *client, int cpu, struct pmcd_holder *holder);
};

extern struct list_head pmcd_clients;	/* under pmcd_mutex */

int pmcd_client_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why);
struct pmcd_client *pmcd_client_find(bool (*matches)(struct pmcd_client *client, u64 id), u64 id);
int pmcd_client_add(struct pmcd_client *client, struct pmcd_refusal *why);
void pmcd_client_remove(struct pmcd_client *client);

#endif
