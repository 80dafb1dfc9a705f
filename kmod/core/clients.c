// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches clients to their CPUs. A client that can do without a CPU makes way for one that
 * cannot.
 */
#include <linux/sched.h>

#include "base/refusal.h"
#include "core/clients.h"
#include "core/lock.h"

LIST_HEAD(pmcd_clients);

static bool can_do_without(const struct pmcd_client *client, int cpu)
{
	return client->extra_cpus && cpumask_test_cpu(cpu, client->extra_cpus);
}

/* The bits of the counters that @client has on @cpu, and ANY_COUNTER if it is attached there. */
#define ANY_COUNTER	BIT_ULL(63)

static u64 held_by(struct pmcd_client *client, int cpu)
{
	struct pmcd_holder holder = { };

	return client->ops->describe(client, cpu, &holder) ? holder.slots | ANY_COUNTER : 0;
}

/*
 * Whether detaching @client could help @refused. If that has reached a limit of its account,
 * only a client of the same account can.
 */
static bool could_give_way(const struct pmcd_client *client, const struct pmcd_client *refused,
			   int cpu, int err)
{
	return can_do_without(client, cpu) &&
	       (err != -EDQUOT || client->account == refused->account);
}

/* Detaches those who can do without @cpu and would free a counter. Returns whether any did. */
static bool make_way_for(struct pmcd_client *refused, int cpu, int err)
{
	struct pmcd_client *client;
	u64 staying = 0;
	bool any = false;

	list_for_each_entry(client, &pmcd_clients, node) {
		if (err == -EBUSY && !can_do_without(client, cpu))
			staying |= held_by(client, cpu);
	}
	list_for_each_entry(client, &pmcd_clients, node) {
		client->gave_way = could_give_way(client, refused, cpu, err) &&
				 held_by(client, cpu) & ~staying;
		if (client->gave_way)
			client->ops->detach(client, cpu);
		any |= client->gave_way;
		cond_resched();
	}
	return any;
}

/* Without a limit, a request that is refused again and again could keep the lock for long. */
#define MOST_REATTACHED	64

static void reattach_those_who_gave_way(int cpu)
{
	unsigned int left = MOST_REATTACHED;
	struct pmcd_refusal unwanted;
	struct pmcd_client *client;

	list_for_each_entry(client, &pmcd_clients, node) {
		if (client->gave_way && left) {
			client->ops->attach(client, cpu, &unwanted);
			left--;
		}
	}
}

int pmcd_client_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why)
{
	int err = client->ops->attach(client, cpu, why);

	lockdep_assert_held(&pmcd_mutex);

	if (err && can_do_without(client, cpu)) {
		*why = PMCD_NO_REFUSAL;
		return 0;
	}
	if ((err != -EBUSY && err != -EDQUOT) || !make_way_for(client, cpu, err))
		return err;

	*why = PMCD_NO_REFUSAL;
	err = client->ops->attach(client, cpu, why);
	reattach_those_who_gave_way(cpu);
	return err;
}

struct pmcd_client *pmcd_client_find(bool (*matches)(struct pmcd_client *client, u64 id), u64 id)
{
	struct pmcd_client *client;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(client, &pmcd_clients, node) {
		if (matches(client, id))
			return client;
	}
	return NULL;
}

/* Attaches @client to all of the online CPUs that it needs, or to none. */
int pmcd_client_add(struct pmcd_client *client, struct pmcd_refusal *why)
{
	int cpu, err;

	lockdep_assert_held(&pmcd_mutex);

	list_add_tail(&client->node, &pmcd_clients);
	pmcd_backend_get();
	for_each_cpu_and(cpu, client->cpus, cpu_online_mask) {
		err = pmcd_client_attach(client, cpu, why);
		if (err) {
			why->cpu = cpu;
			pmcd_client_remove(client);
			return err;
		}
	}
	return 0;
}

void pmcd_client_remove(struct pmcd_client *client)
{
	int cpu;

	lockdep_assert_held(&pmcd_mutex);

	for_each_cpu_and(cpu, client->cpus, cpu_online_mask)
		client->ops->detach(client, cpu);
	list_del(&client->node);
	pmcd_backend_put();
}
