// SPDX-License-Identifier: MIT
/* Says why a sample is invalid. The messages are constant, and so safe in a signal handler. */
#include "lib/shim/sets/sets.h"

const char pmcd_lost_file[] =
	"the set's file descriptor no longer works: do not close descriptors that pmcdirect opened";
const char pmcd_foreign_reader[] =
	"the set belongs to another thread or process: open one in each that measures, or read its "
	"totals with pmcd_read_cpu()";

const char *pmcd_explain_gap(uint32_t gap)
{
	switch (gap) {
	case PMCD_GAP_CPU:
		return "a counted thread ran on a CPU where the set has no counters: choose its "
		       "affinity before counting starts, or count on more CPUs";
	case PMCD_GAP_HOTPLUG:
		return "one of the set's CPUs came online without a counter for it: start counting "
		       "anew to learn why";
	case PMCD_GAP_WRAP:
		return "a CPU stalled for so long that a 32-bit counter may have wrapped unseen: "
		       "measure again, and for totals start counting anew";
	case PMCD_GAP_CHILD:
		return "the kernel had no memory to follow a new child process: free some, and "
		       "start counting anew";
	case PMCD_GAP_COUNTER:
		return "something else took or reset one of the set's counters: stop tools that "
		       "write the CPU's registers, and start counting anew";
	case PMCD_GAP_EXEC:
		return "a process went uncounted after it executed a program with other privileges "
		       "(set-user-ID, unreadable, or after seteuid): count whole CPUs instead";
	case GAP_OFF_COUNTERS:
		return "perf had the set's events off the counters for a time: end other users of "
		       "perf or count fewer events, and for totals start counting anew";
	case GAP_CPU_ENDED:
		return "perf has stopped counting one of the set's CPUs, as it does when one goes "
		       "offline, or after a prctl() that stops its events: start counting anew";
	case GAP_STOPPED:
		return "the program stopped or started perf's events with prctl(): leave that "
		       "call out or use the module, and for totals start counting anew";
	case GAP_CLOCK:
		return "the CPU's clock has parted from Linux's, as in a suspend: measure again";
	case GAP_UNWATCHED:
		return "perf could not report every program that the children ran, and it does not "
		       "count privileged ones: call pmcd_properties() every 10 ms, in the opener";
	}
	return "the set has missed events: start counting anew";
}

/* Why a read with these PMCD_STATE_* is of no use in a sample, or NULL. */
const char *pmcd_explain_state(uint32_t state)
{
	if (state & STATE_UNREAD)
		return pmcd_lost_file;
	if (state & PMCD_STATE_FOREIGN)
		return pmcd_foreign_reader;
	if (state & PMCD_STATE_OUTSIDE)
		return pmcd_explain_gap(PMCD_GAP_CPU);
	if (state & PMCD_STATE_UNCOUNTED)
		return pmcd_explain_gap(PMCD_GAP_HOTPLUG);
	return NULL;
}
