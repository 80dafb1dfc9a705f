// SPDX-License-Identifier: GPL-2.0
/* Keeps the clients attached as CPUs come and go, and as the machine sleeps. */

#include "base/backend.h"
#include "core/clients.h"
#include "core/hotplug.h"
#include "core/lock.h"

/*
 * This never fails, since that would keep the CPU offline or abort a resume. A client that gets
 * no counters is told instead.
 */
int pmcd_clients_attach_cpu(unsigned int cpu)
{
	struct pmcd_refusal why;
	struct pmcd_client *client;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(client, &pmcd_clients, node) {
		int err = pmcd_backend.prepare_cpu(cpu, &why);

		if (!cpumask_test_cpu(cpu, client->cpus))
			continue;
		err = err ?: pmcd_client_attach(client, cpu, &why);
		if (err && client->ops->attach_failed)
			client->ops->attach_failed(client, cpu);
	}
	pmcd_end_request();
	mutex_unlock(&pmcd_mutex);
	return 0;
}

int pmcd_clients_detach_cpu(unsigned int cpu)
{
	struct pmcd_client *client;

	mutex_lock(&pmcd_mutex);
	list_for_each_entry(client, &pmcd_clients, node) {
		if (cpumask_test_cpu(cpu, client->cpus))
			client->ops->detach(client, cpu);
	}
	mutex_unlock(&pmcd_mutex);
	return 0;
}

void pmcd_clients_resume(void)
{
	struct pmcd_client *client;

	pmcd_lock();
	list_for_each_entry(client, &pmcd_clients, node) {
		if (client->ops->resume)
			client->ops->resume(client, cpumask_first(cpu_online_mask));
	}
	pmcd_unlock();
}
