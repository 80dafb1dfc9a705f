// SPDX-License-Identifier: MIT
/* Says why perf refused, with the remedy for perf and the way to the module. */
#include "lib/shim/perf/perf.h"

bool pmcd_perf_is_denial(int code)
{
	return code == EACCES || code == EPERM || code == ENOSYS;
}

/* If neither way can count at all, the errno is the device's, which programs already know. */
static int offer_module(int code, enum pmcd_why_not_module why_not)
{
	if (!why_not || why_not == MODULE_IS_UNFIT)
		return -code;
	pmcd_error_append("; or %s", pmcd_how_to_get_module(why_not));
	return why_not == MODULE_IS_UNWANTED ? -code : -pmcd_errno_without_module(why_not);
}

int pmcd_perf_explain_no_pmu(enum pmcd_why_not_module why_not, const char *cause)
{
	pmcd_fail(ENODEV, "%s: in a virtual machine, ask the host to pass the PMU through; on a "
		  "board, use a kernel and device tree that give perf the PMU", cause);
	return offer_module(ENODEV, why_not);
}

static int explain_denial(int code, enum pmcd_why_not_module why_not,
			  enum pmcd_perf_right needed, const char *name)
{
	bool wholly = pmcd_perf_try_event(&pmcd_perf_dummy);
	char text[16] = "";
	int paranoid = pmcd_read_line("/proc/sys/kernel/perf_event_paranoid", "", text,
				      sizeof(text)) ? atoi(text) : -1;

	if (needed == MAY_COUNT_CPUS)
		pmcd_fail(code, "perf will not count whole CPUs, ");
	else
		pmcd_fail(code, "perf will not count '%.80s'%s, ", name,
			  needed == MAY_COUNT_KERNEL ? ", which takes in kernel mode" : "");

	/* Some kernels answer EPERM at the highest levels, as a seccomp filter does. */
	if (code != ENOSYS && paranoid > (int)needed && (code == EACCES || paranoid > 2))
		pmcd_error_append("as kernel.perf_event_paranoid is %d: get %s, or run "
				  "'sudo sysctl kernel.perf_event_paranoid=%d'",
				  paranoid, paranoid > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON", needed);
	else if (code == ENOSYS && !*text)
		pmcd_error_append("as this kernel has no perf_event_open: use one with "
				  "CONFIG_PERF_EVENTS");
	else
		pmcd_error_append("as a seccomp filter or a security module forbids "
				  "perf_event_open: start the container with --cap-add PERFMON");

	code = offer_module(wholly ? code : EPERM, why_not);
	return wholly ? code : -EPERM;
}

/* For the failure to open the event @name, whatever kind of event that is. */
int pmcd_perf_explain(int code, enum pmcd_why_not_module why_not, enum pmcd_perf_right needed,
		      const char *name)
{
	if (pmcd_perf_is_denial(code))
		return explain_denial(code, why_not, needed, name);
	if (code == EMFILE)
		return pmcd_fail_with(code, pmcd_no_descriptors);
	if (code == EBUSY)
		return pmcd_fail(code, "an exclusive set, or another tool, keeps perf off the "
				 "counters: wait for that to end");
	if (code == ENOENT || code == EINVAL || code == EOPNOTSUPP || code == ENXIO)
		return pmcd_fail(EOPNOTSUPP, NOT_IMPLEMENTED, name);
	return pmcd_fail(code, "perf cannot count '%.80s': %s", name, strerror(code));
}
