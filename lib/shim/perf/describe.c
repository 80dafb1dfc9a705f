// SPDX-License-Identifier: MIT
/* What perf can tell of one CPU's counters. */
#define _GNU_SOURCE
#include <sched.h>

#include "lib/shim/perf/perf.h"

/* An event that every general counter can count, and no fixed one. */
#if defined(__x86_64__) || defined(__i386__)
#define GENERAL_EVENT	0xc4
#else
#define GENERAL_EVENT	0
#endif

/* Arm's driver leaves out of its check a leader that is never to be enabled. */
static bool fits(struct pmcd_group *group, const struct pmcd_event *event)
{
	struct perf_event_attr attr = {
		.disabled = !group->nr_events, .enable_on_exec = !group->nr_events
	};

	return group->nr_events < PMCD_MAX_EVENTS && !pmcd_group_add(group, &attr, event, 0);
}

/* perf refuses a group that could never be on the counters, except on RISC-V. */
static void count_counters(struct pmcd_info *info, const struct pmcd_kind *kind,
			   struct pmcd_event cycles)
{
	struct pmcd_event general = { kind->type, cycles.flags, GENERAL_EVENT };
	struct pmcd_group group = { .cpu = -1 };

#ifdef __riscv
	return;
#endif
	while (fits(&group, &general))
		info->general_counters++;
	info->fixed_counters = fits(&group, &cycles);
	if (cycles.type == PERF_TYPE_HARDWARE) {
		struct pmcd_event instructions = cycles, reference = cycles;

		instructions.config |= PERF_COUNT_HW_INSTRUCTIONS;
		reference.config |= PERF_COUNT_HW_REF_CPU_CYCLES;
		info->fixed_counters += fits(&group, &instructions);
		info->fixed_counters += fits(&group, &reference);
	}
	pmcd_group_close(&group, true);
}

/* As the module gives it where that is known, and otherwise just different for each kind. */
static uint32_t core_type_of(int cpu, const struct pmcd_kind *kind, unsigned int nr_kinds)
{
	char path[96], text[32];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1",
		 cpu);
	if (pmcd_read_line(path, "", text, sizeof(text)))
		return strtoul(text, NULL, 16);
	if (!strcmp(kind->name, "cpu_core"))
		return 0x40U << 24;
	if (!strcmp(kind->name, "cpu_atom"))
		return 0x20U << 24;
	return nr_kinds > 1 ? kind->type : 0;
}

static int describe_kind(struct pmcd_info *info, const struct pmcd_plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_kinds; i++) {
		if (!pmcd_has_cpu(plan->kinds[i].cpus, info->cpu))
			continue;
		memcpy(info->pmu, plan->kinds[i].name, sizeof(info->pmu));
		info->core_type = core_type_of(info->cpu, &plan->kinds[i], plan->nr_kinds);
		count_counters(info, &plan->kinds[i], plan->groups[i].cycles);
		return 0;
	}
	return pmcd_fail(ENODEV, "perf has no driver for the counters of CPU %d: use the module, "
			 "or another CPU", info->cpu);
}

/* @info is zeros, except for its size and its CPU. */
int pmcd_perf_describe(struct pmcd_info *info, enum pmcd_why_not_module why_not)
{
	uint8_t online[MAX_CPUS / 8];
	struct pmcd_plan plan = { .request = {
		.events = { 1, { { PMCD_TYPE_HARDWARE, PMCD_EVENT_USER } }, { "cycles" } },
		.cpus = online, .why_not = why_not,
	} };
	int err = pmcd_online_cpus(online);

	info->nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	info->cpu = info->cpu == PMCD_THIS_CPU ? sched_getcpu() : info->cpu;
	if (err)
		return err;
	if (!pmcd_has_cpu(online, info->cpu)) {
		info->refusal = (struct pmcd_refusal){ PMCD_REASON_CPU_OFFLINE, -1, info->cpu };
		return pmcd_fail(ENXIO, NO_SUCH_CPU, info->cpu);
	}
	return pmcd_make_plan(&plan) ?: describe_kind(info, &plan);
}
