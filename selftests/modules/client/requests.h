/* SPDX-License-Identifier: GPL-2.0 */
/* What tests may ask of pmcdirect_client.ko. Each open file has one set and one sampler. */
#ifndef PMCD_CLIENT_REQUESTS_H
#define PMCD_CLIENT_REQUESTS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define CLIENT_DEVICE	"/dev/pmcdirect_client"
#define CLIENT_CPUS	4

enum client_command {
	CLIENT_OPEN = _IO(0xbe, 0),	/* events, cpus */
	CLIENT_BEGIN,			/* the first snapshot */
	CLIENT_END,			/* the second; gives flags and counts */
	CLIENT_END_OF_ANOTHER,		/* the same, but with a new set of the same events */
	CLIENT_MEASURE,			/* both, round turns of a loop and delay_ms, in a context */
	CLIENT_START,			/* hz, cpus, flags, delay_ms */
	CLIENT_STOP,
	CLIENT_SEEN,			/* gives seen, and starts it afresh */
	CLIENT_CHAIN,			/* outer() calls middle(), and that heavy() and light() */
	CLIENT_START_PLAIN,		/* like CLIENT_START, but the callback only counts */
	CLIENT_START_RIVAL,		/* the same with a perf event, and without pmcdirect */
};

enum client_context {
	IN_TASK,
	WITHOUT_INTERRUPTS,
	IN_NMI,
	IN_CALLBACK,		/* of the sampler, or of a rival that was started with this */
	WITH_PMU_DISABLED,	/* as while perf places events; needs a rival */
	ROUND_AN_NMI,		/* the same, and an NMI comes between the snapshots */
};

/* What the callback has been given. */
struct client_seen {
	__u32 samples[CLIENT_CPUS];
	__u32 malformed;
	__u32 in_nmi;
	__u32 in_user_mode;
	__u32 with_mhz;
	__u32 mhz;		/* the latest */
	__u32 pid;		/* likewise */
	__u32 running;
	__u32 nr_user_frames;
	__aligned_u64 user_frames[2][8];	/* the latest in kernel mode, and in user mode */
	__aligned_u64 time_ns;
	/* Since the start. */
	__u32 delivered;
	__u32 lost;
	__u32 missed_cpus;
	/* How many samples of the file's set, from one callback to the next, were sound. */
	__u32 sound_deltas;
};

struct client_request {
	char events[256];
	__u32 cpus;		/* a mask, or 0 for NULL */
	__u32 context;
	__u32 turns;
	__u32 hz;
	__u32 flags;
	__u32 delay_ms;
	__aligned_u64 counts[8];
	__s32 event;		/* at fault */
	__s32 cpu;
	char reason[128];
	struct client_seen seen;
};

#endif
