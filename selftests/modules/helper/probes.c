// SPDX-License-Identifier: GPL-2.0
/* Watches perf's x86 driver, or makes it behave like that of another kernel. */
#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "commands.h"

#define RDPMC_USER_DISABLE	BIT_ULL(37)

static struct kprobe probe;
static atomic_t hits;

static int count_hit(struct kprobe *unused, struct pt_regs *regs)
{
	atomic_inc(&hits);
	return 0;
}

static int hide_event(struct kprobe *unused, struct pt_regs *regs)
{
	struct perf_event *event = (void *)regs_get_kernel_argument(regs, 0);

	event->hw.config |= RDPMC_USER_DISABLE;
	return count_hit(unused, regs);
}

long test_probe_command(unsigned int command, bool begin)
{
	bool hide = command == TEST_HIDE_AT_START;

	if (probe.addr)
		unregister_kprobe(&probe);
	probe = (struct kprobe){ };
	if (!begin)
		return atomic_xchg(&hits, 0);

	probe.symbol_name = hide ? "intel_pmu_enable_event" : "reserve_ds_buffers";
	probe.pre_handler = hide ? hide_event : count_hit;
	return register_kprobe(&probe);
}
