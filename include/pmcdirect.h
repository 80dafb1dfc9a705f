/* SPDX-License-Identifier: MIT */
/*
 * libpmcdirect: read the CPU's performance counters just before and just after some code.
 *
 * pmcd_open() starts counting a set of events. pmcd_start() and pmcd_stop() each take a
 * snapshot of the set's counters, and pmcd_delta() turns the two snapshots into a sample:
 * one count for each event, and flags that say whether the counts can be trusted.
 *
 * The module counts if the caller can open /dev/pmcdirect, and perf_event_open counts if not.
 * PMCDIRECT_BACKEND=module or PMCDIRECT_BACKEND=perf in the environment allows only that way.
 * The event "time" needs neither.
 *
 * A function that returns int returns 0 or a negative errno. After a failure, pmcd_error()
 * returns the cause and the remedy. Names that begin with pmcd__ or PMCD__ are private.
 *
 * This file has the everyday calls. It includes the others:
 *
 *   <pmcdirect/windows.h>  pmcd_enter() and pmcd_leave(), for the shortest code
 *   <pmcdirect/machine.h>  what this machine can count, and open access
 *   <pmcdirect/names.h>    the names of events
 *   <uapi/pmcdirect.h>     the flags, and the structures that the module fills in
 */
#ifndef PMCDIRECT_H
#define PMCDIRECT_H

#include <stddef.h>
#include <stdint.h>

#include "uapi/pmcdirect.h"
#include "pmcdirect/arch.h"
#include "pmcdirect/version.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The reads are inline. The library defines this as nothing, to export them too. */
#ifndef PMCD_CALL
#define PMCD_CALL	PMCD_INLINE
#endif

/* A set: a list of events that are being counted for a thread, a process or some CPUs. */
struct pmcd;

/**
 * struct pmcd_options - how a set counts. Zeros are the defaults.
 * @size: sizeof(struct pmcd_options)
 * @flags: PMCD_EXCLUSIVE, PMCD_CHILDREN, PMCD_FROM_EXEC
 * @scope: whose events to count, as an enum pmcd_scope. The default is the calling thread's.
 * @reserved: must be zero
 * @cpus: the CPUs to count on: a list as for "taskset -c", such as "0,2-3", or "all" for
 *	every CPU that the process may use. What NULL means depends on @scope. In CPU scope
 *	it is every CPU. In thread scope it is the caller's affinity mask. In process scope
 *	it is that mask, and any other CPU of "all" that has the events and spare counters.
 * @pid: if not zero, the set attaches to that thread, or in process scope to its process, and
 *	counts it in place of the caller. That takes the right that ptrace(2) needs for reading.
 *	Such a set is read by system call, in any thread, and NULL for @cpus means every CPU.
 * @padding: must be zero
 */
struct pmcd_options {
	uint32_t size;
	uint32_t flags;
	uint32_t scope;
	uint32_t reserved;
	const char *cpus;
	int32_t pid;
	uint32_t padding;
};

struct pmcd__reading {
	uint64_t base, prev, mask;
	PMCD__VALUE value;
};

/* One end of a measurement, for pmcd_delta(). The fields are private. */
struct pmcd_snapshot {
	struct pmcd_marks marks;
	uint32_t state;
	uint32_t retried;
	struct pmcd__reading terms[PMCD_MAX_EVENTS];
};

/* A property of a set that has only the event "time", and uses neither the module nor perf. */
#define PMCD_TIME_ONLY	(1U << 16)

/**
 * pmcd_open() - start counting
 * @set: receives the new set, or NULL after a failure
 * @events: names with commas between, such as "cycles,instructions:uk,r11"
 * @options: how to count, or NULL to count the calling thread
 *
 * Return: 0 or a negative errno.
 */
int pmcd_open(struct pmcd **set, const char *events, const struct pmcd_options *options);

/**
 * pmcd_close() - give a set's counters back
 * @set: a set that no thread is reading, or NULL
 *
 * In a forked child this frees only the child's copy, and the parent's set goes on counting.
 */
void pmcd_close(struct pmcd *set);

/**
 * pmcd_error() - explain this thread's last failure, or its last PMCD_INVALID sample
 *
 * Return: the cause and the remedy, in a text that lasts until the thread's next failure.
 */
const char *pmcd_error(void);

/**
 * pmcd_start() - take the snapshot before the code to be measured
 * @set: a set that this thread opened, one that counts its process, or an attached one
 * @snapshot: receives the snapshot
 *
 * The counters are read as the last step, and the first event's counter last of all. The
 * reads are inline, and make no system call unless the set has PMCD_READS_BY_SYSCALL.
 */
PMCD_CALL void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot);

/**
 * pmcd_stop() - take the snapshot after the code to be measured
 * @set: as for pmcd_start()
 * @snapshot: receives the snapshot
 *
 * It waits for the measured code to finish, and then reads the counters as its first step.
 */
PMCD_CALL void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot);

/**
 * pmcd_delta() - the counts between two snapshots
 * @set: the set that both snapshots were taken of
 * @before: from pmcd_start()
 * @after: from pmcd_stop()
 * @counts: receives one count for each name given to pmcd_open(), in that
 *	order; zeros if the sample is invalid
 *
 * Return: 0 if nothing disturbed the sample, or else any of PMCD_SWITCHED, PMCD_MIGRATED,
 *	PMCD_ROUGH and PMCD_INVALID. The counts are right unless PMCD_INVALID is set, and then
 *	pmcd_error() says why they are not. PMCD_ROUGH is only about events of the whole machine.
 */
unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, uint64_t *counts);

/**
 * pmcd_overhead() - what each event counts between a pmcd_start() and a pmcd_stop() just after it
 * @set: as for pmcd_start()
 * @overhead: receives the least count of each event, to be subtracted from samples
 *
 * The call is inline, so it measures the reads as your own compiler and its options make them.
 *
 * Return: 0, or -EIO if no sample was valid.
 */
PMCD_CALL int pmcd_overhead(const struct pmcd *set, uint64_t *overhead);

/**
 * pmcd_read() - the 64-bit totals since the open
 * @set: a set that counts the caller, whole CPUs, or a thread or process that has ended; or an
 *	attached set
 * @counts: receives one count for each event
 *
 * The read is unordered: the CPU may overlap it with the code before and after it. In thread
 * scope it is inline, and makes no system call unless the set has PMCD_READS_BY_SYSCALL.
 *
 * Return: 0 or a negative errno. -EIO means that the set has missed events. -EPERM means that
 *	it counts another thread or process, or has stopped counting its CPUs.
 */
PMCD_CALL int pmcd_read(const struct pmcd *set, uint64_t *counts);

/**
 * pmcd_read_n() - the totals of a set's first events, in fewer instructions than pmcd_read()
 * @set: as for pmcd_read()
 * @n: how many events. It should be a constant, of at most PMCD_MAX_WINDOW_EVENTS.
 * @counts: receives @n counts
 *
 * Return: as for pmcd_read(), or -EINVAL if the set has fewer events.
 */
PMCD_CALL int pmcd_read_n(const struct pmcd *set, unsigned int n, uint64_t *counts);

/**
 * pmcd_read_cpu() - the totals since the open, by system call, from any thread
 * @set: the set
 * @cpu: PMCD_ALL_CPUS for the sum; or the number of a CPU, or PMCD_THIS_CPU, for what was
 *	counted on that CPU alone
 * @counts: receives one count for each event
 *
 * Return: 0 or a negative errno, which is -EIO if the set has missed events.
 */
int pmcd_read_cpu(const struct pmcd *set, int cpu, uint64_t *counts);

/**
 * pmcd_properties() - how a set works on this machine
 * @set: the set
 *
 * Return: any of PMCD_THROUGH_PERF, PMCD_TIME_ONLY, PMCD_READS_BY_SYSCALL, PMCD_UNFILTERED and
 *	PMCD_CUT_SHORT. The last is set once a counted process has become a privileged program,
 *	which goes uncounted. The samples during which that program ran are invalid.
 */
unsigned int pmcd_properties(const struct pmcd *set);

/**
 * pmcd_nr_events() - how many counts a set gives
 * @set: the set
 *
 * Return: the number of names given to pmcd_open().
 */
unsigned int pmcd_nr_events(const struct pmcd *set);

/**
 * pmcd_event_name() - what a count is called
 * @set: the set
 * @index: which count
 *
 * Return: the name as it was typed, with the modifiers of its group if it is in
 *	one; or NULL past the last name.
 */
const char *pmcd_event_name(const struct pmcd *set, unsigned int index);

#include "pmcdirect/machine.h"
#include "pmcdirect/names.h"
#include "pmcdirect/windows.h"

/* The code of the inline calls. */
#include "pmcdirect/samples.h"
#include "pmcdirect/totals.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
