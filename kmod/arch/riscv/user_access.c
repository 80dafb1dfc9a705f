// SPDX-License-Identifier: GPL-2.0
/* Keeps scounteren, which says which counters user mode may read. perf writes it too. */
#include <linux/smp.h>
#include <asm/csr.h>

#include "arch/riscv/method.h"
#include "arch/riscv/user_access.h"
#include "base/access.h"
#include "base/tracepoints.h"
#include "core/cpu.h"

#define TIME_SLOT	1

struct user_access {
	unsigned int ours;	/* PMCD_ACCESS_* */
	unsigned long perfs;	/* while there are any, what scounteren would hold without us */
};

static DEFINE_PER_CPU(struct user_access, accesses);

/* A reader gets every counter, since its own may move while it reads. */
void pmcd_riscv_set_user_access(unsigned int ours)
{
	struct user_access *access = this_cpu_ptr(&accesses);
	unsigned long slots = 0;

	if (ours == access->ours)
		return;
	if (!access->ours)
		access->perfs = csr_read(CSR_SCOUNTEREN);
	access->ours = ours;

	if (ours & PMCD_ACCESS_READ)
		slots = U32_MAX & ~BIT(TIME_SLOT);
	else if (ours & PMCD_ACCESS_STANDARD)
		slots = FIXED_SLOTS;
	csr_write(CSR_SCOUNTEREN, access->perfs | slots);
}

static void before_call(void *data, smp_call_func_t function, call_single_data_t *call)
{
	pmcd_riscv_set_user_access(0);
}

static void after_call(void *data, smp_call_func_t function, call_single_data_t *call)
{
	pmcd_riscv_set_user_access(pmcd_cpu_access());
}

/*
 * perf also writes scounteren by cross-calls, under the feet of running readers:
 * when kernel.perf_user_access changes, and when an event is mapped or unmapped.
 * Kprobes cannot reach those functions, so every cross-call finds only perf's
 * part of the register.
 */
static struct pmcd_probe call_probes[] = {
	{ "csd_function_exit", after_call },
	{ "csd_function_entry", before_call },
	{ }
};

int pmcd_riscv_user_access_init(void)
{
	/* An older kernel has neither these tracepoints nor such cross-calls. */
	if (pmcd_probes_find(call_probes))
		call_probes[0].name = NULL;
	return pmcd_probes_register(call_probes);
}

/* The caller then waits with tracepoint_synchronize_unregister(). */
void pmcd_riscv_user_access_exit(void)
{
	pmcd_probes_unregister(call_probes);
}
