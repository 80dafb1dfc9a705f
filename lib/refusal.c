// SPDX-License-Identifier: MIT
/* Turns a failed open into a sentence: what, why, and what to do. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "internal.h"

#define MAX_HOLDERS_NAMED	4

#define NEEDS_PERFMON \
	"needs CAP_PERFMON: run as root, or ask for the module parameter require_perfmon=0"

int pmcd_explain_device(int code)
{
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return pmcd_fail(code, "there is no " PMCD_DEVICE ": load the module with 'sudo "
				 "modprobe pmcdirect'");
	if (code == EACCES)
		return pmcd_fail(code, "no permission to open " PMCD_DEVICE ": join its group "
				 "with 'sudo usermod -aG pmcdirect $USER', and log in again");
	return pmcd_fail(code, "cannot open " PMCD_DEVICE ": %s", strerror(code));
}

static void append_holder(struct pmcd_holder *holder)
{
	char *letter;

	/* Another user chose this name, and it may end up on a terminal. */
	for (letter = holder->comm; *letter; letter++)
		if (*letter < ' ' || *letter > '~')
			*letter = '?';

	if (holder->kind == PMCD_HOLDER_PERF)
		pmcd_error_append("pinned perf events hold");
	else if (holder->pid)
		pmcd_error_append("process %d (%s) holds", holder->pid, holder->comm);
	else
		pmcd_error_append("processes in other namespaces hold");

	if (holder->kind == PMCD_HOLDER_EXCLUSIVE)
		pmcd_error_append(" all");
	else
		pmcd_error_append(" %d", __builtin_popcountll(holder->slots));
}

/* Returns how many others hold counters on @cpu. */
static unsigned int append_counters(int fd, int cpu)
{
	struct pmcd_holder holders[MAX_HOLDERS_NAMED];
	struct pmcd_info info = { .size = sizeof(info), .cpu = cpu };
	struct pmcd_holders query = {
		.size = sizeof(query),
		.cpu = cpu,
		.nr_holders = ARRAY_SIZE(holders),
		.holders = (uintptr_t)holders,
	};
	unsigned int i;

	if (ioctl(fd, PMCD_IOC_INFO, &info) || ioctl(fd, PMCD_IOC_HOLDERS, &query))
		return 0;

	pmcd_error_append(": CPU %d has %u counters (%u general, %u fixed)", cpu,
			  info.general_counters + info.fixed_counters, info.general_counters,
			  info.fixed_counters);
	for (i = 0; i < query.nr_holders && i < ARRAY_SIZE(holders); i++) {
		pmcd_error_append(i ? ", " : "; ");
		append_holder(&holders[i]);
	}
	if (query.nr_holders > i)
		pmcd_error_append(", and there are %u more holders", query.nr_holders - i);
	return query.nr_holders;
}

int pmcd_explain_refusal(int code, const struct pmcd_private *set, const struct pmcd_refusal *why)
{
	const char *name = (unsigned int)why->event < set->events.count ?
			   set->events.names[why->event] : "";

	switch (why->reason) {
	case PMCD_REASON_NO_PMU:
		return pmcd_fail(code, "CPU %d has no performance counters of a kind that "
				 "pmcdirect knows; in a virtual machine, ask the host to pass the "
				 "PMU through",
				 why->cpu);
	case PMCD_REASON_NO_DRIVER:
		return pmcd_fail(code, "perf has no driver for the counters of CPU %d: boot a "
				 "kernel with CONFIG_HW_PERF_EVENTS and a device tree that has "
				 "the PMU",
				 why->cpu);
	case PMCD_REASON_CPU_OFFLINE:
		return pmcd_fail(code, "CPU %d is offline or does not exist: choose from "
				 "/sys/devices/system/cpu/online",
				 why->cpu);
	case PMCD_REASON_EVENT_INVALID:
		return pmcd_fail(code, "'%.80s' is not an event code on this architecture: look "
				 "it up in the CPU's manual",
				 name);
	case PMCD_REASON_EVENT_MISSING:
		return pmcd_fail(code, "CPU %d does not implement the event '%.80s': choose "
				 "another; /sys/bus/event_source/devices/*/events has those that "
				 "it does",
				 why->cpu, name);
	case PMCD_REASON_EVENT_UNLISTED:
		return pmcd_fail(code, "CPU %d cannot say whether it implements the event "
				 "'%.80s', and would count zeros if not: if its manual lists that "
				 "code, add the modifier f, as in r40:f or r40:ukf",
				 why->cpu, name);
	case PMCD_REASON_NO_COUNTER:
		pmcd_fail(code, "no counter is left for '%.80s'", name);
		pmcd_error_append(append_counters(set->fd, why->cpu) ?
				  "; count fewer events at a time, or end one of those" :
				  "; count fewer events at a time");
		return -code;
	case PMCD_REASON_PMU_TAKEN:
	case PMCD_REASON_PMU_SHARED:
		pmcd_fail(code, why->reason == PMCD_REASON_PMU_TAKEN ?
				"an exclusive set has the counters" :
				"an exclusive set needs every counter");
		append_counters(set->fd, why->cpu);
		pmcd_error_append("; wait for that to end, or choose other CPUs");
		return -code;
	case PMCD_REASON_DENIED_KERNEL:
		return pmcd_fail(code, "'%.80s' counts kernel mode, which " NEEDS_PERFMON, name);
	case PMCD_REASON_DENIED_SCOPE:
		return pmcd_fail(code, "counting whole CPUs " NEEDS_PERFMON);
	case PMCD_REASON_DENIED_EXCLUSIVE:
		return pmcd_fail(code, "an exclusive set " NEEDS_PERFMON);
	case PMCD_REASON_TOO_MANY_SETS:
		return pmcd_fail(code, "a thread or process may have %d sets: close some",
				 PMCD_MAX_SETS);
	}
	return pmcd_fail(code, "the pmcdirect module refused the set: %s", strerror(code));
}
