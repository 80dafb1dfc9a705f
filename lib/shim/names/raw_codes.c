// SPDX-License-Identifier: MIT
/* Why a raw code is refused, with the module and through perf alike. Each returns -@code. */
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

int pmcd_explain_invalid_code(int code, const struct pmcd_event *event UNUSED,
			      const char *name)
{
#ifdef X86_CONTROL
	if (event->type == PMCD_TYPE_RAW && event->config & X86_CONTROL)
		return pmcd_fail(code, "'%.80s' has bits that control the counter, and are no part "
				 "of an event: type r%llx, with :u or :k for the mode",
				 name, event->config & ~(unsigned long long)X86_CONTROL);
#endif
	return pmcd_fail(code, "'%.80s' is not an event code on this architecture: look it up in "
			 "the CPU's manual", name);
}

int pmcd_explain_ambiguous_code(int code, int cpu, const char *name)
{
	return pmcd_fail(code, "CPU %d is another kind of core than the set's first, and '%.80s' "
			 "may mean something else there: name a kind, as in cpu_core/EVENT/, or "
			 "add the modifier f if their manuals agree", cpu, name);
}

int pmcd_explain_unlisted_code(int code, int cpu, const char *name)
{
	return pmcd_fail(code, "CPU %d cannot say whether it implements the event '%.80s', and "
			 "would count zeros if not: if its manual lists that code, add the "
			 "modifier f, as in r40:f or r40:ukf", cpu, name);
}

int pmcd_explain_new_code(int code, const char *name)
{
	return pmcd_fail(code, "perf's driver would drop the UMASK2 or EQ of '%.80s': boot Linux "
			 "6.11 or later, on a CPU that has them", name);
}
