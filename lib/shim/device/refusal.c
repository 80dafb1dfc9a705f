// SPDX-License-Identifier: MIT
/* Turns a failed request into a sentence: what failed, why, and what to do. */
#include <sys/ioctl.h>

#include "lib/shim/device/device.h"

#define MAX_HOLDERS_NAMED	4

#define NEEDS_PERFMON \
	"needs CAP_PERFMON: run as root, or ask for the module parameter require_perfmon=0"

#define RELOAD_MODULE	"sudo rmmod pmcdirect && sudo modprobe pmcdirect"

/* The refusals whose words never vary. */
static const char * const fixed_messages[] = {
	[PMCD_REASON_PERF_UNLOCKABLE] = "on this CPU the kernel cannot keep perf off the "
		"counters: open the set without PMCD_EXCLUSIVE",
	[PMCD_REASON_READS_DISABLED] = "the administrator has turned RDPMC off: turn it on with "
		"'echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc'",
	[PMCD_REASON_DENIED_OPEN] = "changing open access needs CAP_SYS_ADMIN: use sudo",
	[PMCD_REASON_OPEN_OPTION] = "only Arm's counters can be made writable, and only those of "
		"its cores that run 32-bit code divide: leave that option out",
	[PMCD_REASON_OPEN_NEEDS_PERF] = "perf's driver will not let every process use RDPMC on "
		"this CPU: use 'pmcdirect stat'",
	[PMCD_REASON_NO_USER_READS] = "this core cannot safely let programs read its counters: "
		"use 'pmcdirect stat', or the library",
	[PMCD_REASON_ASSUMPTION] = "this kernel differs from what the module assumes: 'pmcdirect "
		"doctor' says how; try PMCDIRECT_BACKEND=perf",
	[PMCD_REASON_LEFT_OUT] = "the module was built without open access: build it with "
		"CONFIG_PMCDIRECT_OPEN_ACCESS=y",
};

static void append_holder(struct pmcd_holder *holder)
{
	char *letter;

	/* Another user chose this name, and it may end up on a terminal. */
	for (letter = holder->comm; *letter; letter++)
		if (*letter < ' ' || *letter > '~')
			*letter = '?';

	if (holder->kind == PMCD_HOLDER_PERF)
		pmcd_error_append("pinned perf events hold");
	else if (holder->kind == PMCD_HOLDER_WATCHDOG)
		pmcd_error_append("the NMI watchdog holds");
	else if (holder->kind == PMCD_HOLDER_OTHER)
		pmcd_error_append("firmware or a tool that writes the registers holds");
	else if (holder->kind == PMCD_HOLDER_OPEN_ACCESS)
		pmcd_error_append("open access (see 'pmcdirect disable') holds");
	else if (holder->kind == PMCD_HOLDER_KERNEL)
		pmcd_error_append("the kernel module %s holds", holder->comm);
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

/* The number in a file, or 0. */
static int read_setting(const char *directory, const char *name)
{
	char path[96], text[32];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return pmcd_read_line(path, "", text, sizeof(text)) ? atoi(text) : 0;
}

static int explain_quota(int code, const char *parameter, const char *what)
{
	return pmcd_fail(code, "%d %s, or ask the administrator to change the module parameter %s",
			 read_setting("/sys/module/pmcdirect/parameters", parameter), what,
			 parameter);
}

static int explain_perf_in_use(int code)
{
	if (read_setting("/proc/sys/kernel", "nmi_watchdog"))
		return pmcd_fail(code, "an exclusive set needs every counter, and the NMI "
				 "watchdog has one: run 'sudo sysctl kernel.nmi_watchdog=0', and "
				 "set it back only after the set is closed");
	return pmcd_fail(code, "an exclusive set needs every counter, and someone has a perf "
			 "event open: end that program; \"sudo find /proc/*/fd -lname "
			 "'*perf_event*'\" shows which");
}

static int explain_no_pmu(int code, int fd, int cpu)
{
	struct pmcd_info info = { .size = sizeof(info), .cpu = cpu };

	ioctl(fd, PMCD_IOC_INFO, &info);
	cpu = info.cpu;
	if (info.pmu[0])
		return pmcd_fail(code, "CPU %d is a core of the kind %s, whose counters "
				 "the module does not support: try PMCDIRECT_BACKEND=perf",
				 cpu, info.pmu);
	return pmcd_fail(code, "CPU %d has no performance counters of a kind that pmcdirect "
			 "knows; in a virtual machine, ask the host to pass the PMU through", cpu);
}

static unsigned int module_version(int fd)
{
	struct pmcd_info info = {
		.size		= INFO_V1_SIZE,
		.cpu		= PMCD_THIS_CPU,
		.abi_version	= PMCD_ABI_VERSION,
	};

	ioctl(fd, PMCD_IOC_INFO, &info);
	return info.abi_version;
}

/* Each side works with any version of the other, until it uses something that is new. */
static int explain_unknown(int code, int fd, unsigned int reason)
{
	unsigned int version = module_version(fd);

	pmcd_fail(code, "the pmcdirect module refused: %s", strerror(code));
	if (version < PMCD_ABI_VERSION && (code == E2BIG || code == EINVAL || code == ENOTTY))
		pmcd_error_append("; it is too old for this request of libpmcdirect " PMCD_VERSION
				  ": upgrade it, and run '" RELOAD_MODULE "'");
	else if (version > PMCD_ABI_VERSION && reason)
		pmcd_error_append("; libpmcdirect " PMCD_VERSION " is too old to know its reason "
				  "%u: upgrade the library", reason);
	return -code;
}

int pmcd_explain_refusal(int code, const struct pmcd_request *request)
{
	const struct pmcd_config *config = &request->config;
	const struct pmcd_refusal *why = &config->refusal;
	unsigned int blamed = (unsigned int)why->event < request->events.count ? why->event : 0;
	const char *name = request->events.names[blamed];

	if (why->reason < ARRAY_SIZE(fixed_messages) && fixed_messages[why->reason])
		return pmcd_fail(code, "%s", fixed_messages[why->reason]);
	switch (why->reason) {
	case PMCD_REASON_NO_PMU:
		return explain_no_pmu(code, request->fd, why->cpu);
	case PMCD_REASON_CPU_OFFLINE:
		return pmcd_fail(code, NO_SUCH_CPU, why->cpu);
	case PMCD_REASON_EVENT_INVALID:
		return pmcd_explain_invalid_code(code, &request->events.events[blamed], name);
	case PMCD_REASON_NO_SUCH_PMU:
		return pmcd_fail(code, "no CPU that has been online has the PMU of '%.80s': bring "
				 "one online, or leave the event out", name);
	case PMCD_REASON_EVENT_MISSING:
		return pmcd_explain_missing(code, request);
	case PMCD_REASON_EVENT_AMBIGUOUS:
		return pmcd_explain_ambiguous_code(code, why->cpu, name);
	case PMCD_REASON_EVENT_UNPLACED:
		return pmcd_fail(code, "'%.80s' may work only on certain counters, and here perf "
				 "cannot choose one: if the CPU's manual allows it, add the "
				 "modifier f; general counters are given out from 0", name);
	case PMCD_REASON_EVENT_NEEDS_PERF:
		return pmcd_fail(code, "the code of '%.80s' depends on the CPU's model, and %s: "
				 "give the raw code from the CPU's manual",
				 name, config->flags & PMCD_EXCLUSIVE ?
				 "an exclusive set cannot ask perf" : "perf has no driver to ask");
	case PMCD_REASON_EVENT_UNLISTED:
		return pmcd_explain_unlisted_code(code, why->cpu, name);
	case PMCD_REASON_NO_COUNTER:
		pmcd_fail(code, "no counter is left for '%.80s'", name);
		pmcd_error_append(append_counters(request->fd, why->cpu) ?
				  "; count fewer events at a time, or end one of those" :
				  "; count fewer events at a time");
		return -code;
	case PMCD_REASON_PMU_TAKEN:
	case PMCD_REASON_PMU_SHARED:
		pmcd_fail(code, why->reason == PMCD_REASON_PMU_TAKEN ?
				"an exclusive set has the counters" :
				"an exclusive set needs every counter");
		append_counters(request->fd, why->cpu);
		pmcd_error_append("; wait for that to end");
		return -code;
	case PMCD_REASON_PERF_IN_USE:
		return explain_perf_in_use(code);
	case PMCD_REASON_DENIED_SIBLING:
		return pmcd_fail(code, "'%.80s' counts the whole core, which " NEEDS_PERFMON, name);
	case PMCD_REASON_DENIED_KERNEL:
		return pmcd_fail(code, "'%.80s' counts kernel mode, which " NEEDS_PERFMON, name);
	case PMCD_REASON_DENIED_SCOPE:
		return pmcd_fail(code, "counting whole CPUs " NEEDS_PERFMON);
	case PMCD_REASON_DENIED_EXCLUSIVE:
		return pmcd_fail(code, "an exclusive set " NEEDS_PERFMON);
	case PMCD_REASON_NO_HOOK:
		return pmcd_fail(code, "this kernel shows a module no context switch: count whole "
				 "CPUs, or build it with CONFIG_PERF_EVENTS, CONFIG_KPROBES or "
				 "CONFIG_KVM, or best with " TRACEPOINT_OPTIONS);
	case PMCD_REASON_NO_TRACEPOINTS:
		return pmcd_fail(code, "the module cannot follow a process on this kernel: %s",
				 pmcd_how_to_get_module(MODULE_LACKS_TRACEPOINTS));
	case PMCD_REASON_COUNTERS_STILL:
		return pmcd_fail(code, "the general counters stand still, as firmware forbids "
				 "non-invasive debug: count only cycles, and not '%.80s'", name);
	case PMCD_REASON_EVENT_TOO_NEW:
		return pmcd_explain_new_code(code, name);
	case PMCD_REASON_OPEN_DISPLACED:
		return pmcd_fail(code, "'%.80s' cannot be on one readable counter on all CPUs, as "
				 "CPU %d shows: end the programs that use perf, or choose another",
				 name, why->cpu);
	case PMCD_REASON_CPU_BUSY:
		return pmcd_fail(code, "a real-time task leaves CPU %d no time to get ready: open "
				 "the set before that starts, or leave that CPU out", why->cpu);
	case PMCD_REASON_USER_SETS:
		return explain_quota(code, "max_user_sets", "sets are all that a user may have: "
				     "close some");
	case PMCD_REASON_USER_COUNTERS:
		return explain_quota(code, "max_user_counters", "counters of a CPU are all that a "
				     "user may hold: count fewer events at a time");
	case PMCD_REASON_KEPT_FOR_PERF:
		return explain_quota(code, "perf_counters", "general counters of each CPU are "
				     "kept for perf: count fewer events at a time");
	case PMCD_REASON_NO_SUCH_TASK:
		return pmcd_fail(code, NO_SUCH_TASK, config->pid);
	case PMCD_REASON_DENIED_TASK:
		return pmcd_fail(code, DENIED_TASK, config->pid);
	case PMCD_REASON_TOO_MANY_SETS:
		return pmcd_fail(code, "a thread or process may have %d sets: close some",
				 PMCD_MAX_SETS);
	}
	return explain_unknown(code, request->fd, why->reason);
}
