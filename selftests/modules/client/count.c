// SPDX-License-Identifier: GPL-2.0
/* Counts for the selftests. */
#include <linux/delay.h>
#include <linux/nmi.h>
#include <linux/sched/signal.h>

#include "client.h"

noinline void client_measure(struct client *client)
{
	struct client_request *request = &client->request;
	struct pmcd_snapshot before, after;

	pmcd_start(client->set, &before);
	spin(request->turns);
	if (request->delay_ms)
		mdelay(request->delay_ms);
	pmcd_stop(client->set, &after);
	request->flags = pmcd_delta(client->set, &before, &after, request->counts);
}

/* For a callback. */
void client_measure_if_asked(struct client *client)
{
	if (READ_ONCE(client->measure_in_callback)) {
		client_measure(client);
		WRITE_ONCE(client->measure_in_callback, false);
	}
}

#ifdef CONFIG_X86
static DEFINE_PER_CPU(struct client *, nmi_client);

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct client *client = this_cpu_xchg(nmi_client, NULL);

	if (!client)
		return NMI_DONE;
	if (client->request.context == IN_NMI)
		client_measure(client);
	return NMI_HANDLED;
}

static void raise_nmi(struct client *client)
{
	__this_cpu_write(nmi_client, client);
	asm volatile("int $2" : : : "memory");
}

static void measure_round_nmi(struct client *client)
{
	struct pmcd_snapshot before, after;

	pmcd_start(client->set, &before);
	raise_nmi(client);
	pmcd_stop(client->set, &after);
	client->request.flags = pmcd_delta(client->set, &before, &after, client->request.counts);
}

static int measure_with_nmi(struct client *client)
{
	int err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);

	if (err)
		return err;
	if (client->request.context == IN_NMI) {
		local_irq_disable();
		raise_nmi(client);
		local_irq_enable();
	} else {
		err = client_with_pmu_disabled(client, measure_round_nmi);
	}
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return err;
}
#else
static int measure_with_nmi(struct client *client)
{
	return -EOPNOTSUPP;
}
#endif

static int measure(struct client *client)
{
	switch (client->request.context) {
	case IN_NMI:
	case ROUND_AN_NMI:
		return measure_with_nmi(client);
	case WITH_PMU_DISABLED:
		return client_with_pmu_disabled(client, client_measure);
	case IN_CALLBACK:
		WRITE_ONCE(client->measure_in_callback, true);
		while (READ_ONCE(client->measure_in_callback) && !signal_pending(current))
			cond_resched();
		return 0;
	case WITHOUT_INTERRUPTS:
		local_irq_disable();
		client_measure(client);
		local_irq_enable();
		return 0;
	default:
		client_measure(client);
		return 0;
	}
}

static int end_with_another_set(struct client *client)
{
	struct client_request *request = &client->request;
	struct pmcd_snapshot after;
	struct pmcd *another;
	int err = pmcd_open(&another, request->events, NULL, &client->why);

	if (err)
		return err;
	pmcd_stop(another, &after);
	request->flags = pmcd_delta(another, &client->before, &after, request->counts);
	pmcd_close(another);
	return 0;
}

int client_count(struct client *client, unsigned int command)
{
	struct client_request *request = &client->request;
	struct pmcd_snapshot after;
	int err;

	if (command == CLIENT_OPEN) {
		pmcd_close(client->set);
		err = pmcd_open(&client->set, request->events, request->cpus ? &client->cpus : NULL,
				&client->why);
		request->flags = err ? 0 : pmcd_properties(client->set);
		return err;
	}
	if (!client->set)
		return -EBADFD;
	if (command == CLIENT_MEASURE)
		return measure(client);
	if (command == CLIENT_END_OF_ANOTHER)
		return end_with_another_set(client);

	if (command == CLIENT_BEGIN) {
		pmcd_start(client->set, &client->before);
	} else {
		pmcd_stop(client->set, &after);
		request->flags = pmcd_delta(client->set, &client->before, &after, request->counts);
	}
	return 0;
}
