// SPDX-License-Identifier: MIT
/* What the module has found out about the kernel that it runs in. */
#include <pmcdirect.h>

#include "base/util.h"
#include "doctor/findings.h"
#include "doctor/kernel.h"

#define BY_SYSCALL	"sets are read by system call, and there is no open access"
#ifdef __x86_64__
#define WITHOUT_CALLBACKS	BY_SYSCALL
#else
#define WITHOUT_CALLBACKS	"the module refuses to count"
#endif

static const struct {
	uint32_t bit;
	const char *fault;
	const char *consequence;
} assumptions[] = {
	{ PMCD_ASSUME_DRIVER, "perf's driver is not of the kind that the module knows",
	  "the module refuses to count" },
	{ PMCD_ASSUME_CALLBACKS, "perf does not call the callbacks that the module replaces",
	  WITHOUT_CALLBACKS },
	{ PMCD_ASSUME_EVICTION, "perf does not leave a counter that the module reserves",
	  "a set is refused while perf has the counter that it needs" },
	{ PMCD_ASSUME_REVOKE, "no kprobe shows the module when perf revokes user access",
	  "writing 0 to kernel.perf_user_access kills the programs that are reading" },
	{ PMCD_ASSUME_NOTIFIERS, "the scheduler calls its notifiers in an unexpected way",
	  BY_SYSCALL },
	{ PMCD_ASSUME_NMI, "perf's interrupt is no NMI that the module sees after perf, as under "
	  "Xen PV", BY_SYSCALL },
	{ PMCD_ASSUME_RDPMC, "the module cannot let one process use RDPMC",
	  "sets are read by system call, and none is exclusive" },
	{ PMCD_ASSUME_NO_ZEROING, "perf zeroes counters that are in use, for want of the fix "
	  "\"perf/x86: Fix out of range data\"", BY_SYSCALL },
	{ PMCD_ASSUME_GROUP_INDEX, "the module cannot make an event pass for perf's oldest",
	  "there is no open access" },
	{ PMCD_ASSUME_CROSS_CALLS, "no tracepoint shows the module when perf changes user access",
	  "sets are read by system call, and perf's users can interrupt open access" },
	{ PMCD_ASSUME_HOOK, "the module's hook shows it no context switch",
	  "the module counts only whole CPUs" },
	{ PMCD_ASSUME_PROC_LINK, "/proc gives no error for a link that the caller may not follow",
	  "other programs may take that for a right, though the module does not: upgrade the "
	  "kernel" },
};

static void explain_hook(enum pmcd_hook hook)
{
	static const char * const hooks[] = {
		[PMCD_HOOK_THREAD_NOTIFIER]	= "Arm's thread notifier",
		[PMCD_HOOK_PERF]		= "perf",
		[PMCD_HOOK_PREEMPT_NOTIFIER]	= "preempt notifiers",
		[PMCD_HOOK_KPROBE]		= "a kprobe",
		[PMCD_HOOK_NONE]		= "nothing",
	};

	if (hook == PMCD_HOOK_TRACEPOINTS || hook >= ARRAY_SIZE(hooks))
		return;
	report(NOTE, "no_tracepoints", NULL, "this kernel has no tracepoints, and shows context "
	       "switches through %s, so the module counts %swhole CPUs but no process: build the "
	       "kernel with CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS",
	       hooks[hook], hook == PMCD_HOOK_NONE ? "" : "threads and ");
}

/* The module checks each assumption when it first needs it, so this comes after counting. */
void check_hook_and_assumptions(void)
{
	struct pmcd_info info = { .size = sizeof(info) };

	pmcd_get_info(PMCD_THIS_CPU, &info);
	explain_hook(info.hook);
	for (size_t i = 0; i < ARRAY_SIZE(assumptions); i++)
		if (info.failed_assumptions & assumptions[i].bit)
			report(NOTE, "assumption", NULL, "%s, so %s", assumptions[i].fault,
			       assumptions[i].consequence);
}
