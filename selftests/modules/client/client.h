/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CLIENT_H
#define PMCD_CLIENT_H

#include <linux/pmcdirect.h>

#include "requests.h"

struct client {
	struct client_request request;
	struct pmcd_refusal why;
	struct cpumask cpus;

	struct pmcd *set;
	struct pmcd_snapshot before;

	struct pmcd_sampler *sampler;
	struct perf_event *rival;
	struct pmcd_snapshot sampled[CLIENT_CPUS];
	unsigned int delay_ms;
	bool measure_in_callback;
	atomic_t running;
	struct client_seen seen;
};

/* Exactly two instructions for each turn. */
static __always_inline void spin(unsigned long turns)
{
#if defined(CONFIG_X86)
	asm volatile("1: dec %0; jnz 1b" : "+r" (turns) : : "cc");
#elif defined(CONFIG_RISCV)
	asm volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r" (turns));
#else
	asm volatile("1: subs %0, %0, #1; bne 1b" : "+r" (turns) : : "cc");
#endif
}

void client_count_sample(const struct pmcd_sample *sample, void *context);
int client_start_rival(struct client *client);
void client_measure_if_asked(struct client *client);
int client_with_pmu_disabled(struct client *client, void (*function)(struct client *client));
void client_stop(struct client *client);
void client_measure(struct client *client);
int client_count(struct client *client, unsigned int command);
int client_sample(struct client *client, unsigned int command);

#endif
