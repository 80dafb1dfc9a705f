/* SPDX-License-Identifier: MIT */
/* What the library adds to the module's kinds of gap, and to its states of a set. */
#ifndef PMCD_BASE_GAPS_H
#define PMCD_BASE_GAPS_H

#include <uapi/pmcdirect.h>

/* Beside enum pmcd_gap, for sets that count through perf. */
#define GAP_OFF_COUNTERS	0x100	/* perf gave the counters to other events */
#define GAP_STOPPED		0x101	/* perf has ended the events of a CPU */
#define GAP_UNWATCHED		0x102	/* a privileged exec could have gone unnoticed */

/* Beside PMCD_STATE_* in a snapshot: the kernel could not be asked. */
#define STATE_UNREAD		(1U << 31)

#endif
