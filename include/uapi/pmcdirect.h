/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/pmcdirect.
 *
 * An open file becomes a set of counted events with PMCD_IOC_CONFIGURE. Its
 * totals come from PMCD_IOC_READ, or without a system call from the counters
 * themselves and the page that mmap() gives.
 *
 * Each ioctl's structure begins with its own size, and may grow. Fields that
 * either side does not know must be zero, as must those named reserved.
 *
 * These words have a fixed meaning here:
 *
 *   set          a list of events that one open file counts
 *   scope        whose events a set counts: a thread's, a process's, or those of whole CPUs
 *   slot         the number of a hardware counter
 *   reader       the one thread that may read a set's counters without a system call
 *   token        a number, chosen by the reader, that stands for it in the page
 *   term         the numbers that turn a counter's value into the count of one event
 *   gap          a time in which a set missed events
 *   marks        numbers that change with each context switch, migration and gap
 *   holder       someone who has counters: a process, a module, perf or firmware
 *   open access  a switch that lets every process read the cycle counter, with no set
 */
#ifndef _UAPI_PMCDIRECT_H
#define _UAPI_PMCDIRECT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMCD_DEVICE		"/dev/pmcdirect"
#define PMCD_ABI_VERSION	3	/* grows with each addition to this file */
#define PMCD_MAX_EVENTS		32
#define PMCD_MAX_SETS		2048	/* that count one thread, or one process */

#define PMCD_IOC_TYPE		0xbc
#define PMCD_IOC_INFO		_IO(PMCD_IOC_TYPE, 0)	/* struct pmcd_info */
#define PMCD_IOC_CONFIGURE	_IO(PMCD_IOC_TYPE, 1)	/* struct pmcd_config */
#define PMCD_IOC_READ		_IO(PMCD_IOC_TYPE, 2)	/* struct pmcd_totals */
#define PMCD_IOC_HOLDERS	_IO(PMCD_IOC_TYPE, 3)	/* struct pmcd_holders */
#define PMCD_IOC_SET_OPEN	_IO(PMCD_IOC_TYPE, 4)	/* struct pmcd_open_access */
#define PMCD_IOC_GET_OPEN	_IO(PMCD_IOC_TYPE, 5)	/* struct pmcd_open_access */
#define PMCD_IOC_END		_IO(PMCD_IOC_TYPE, 6)	/* struct pmcd_set_request */
#define PMCD_IOC_SHARE_ACCESS	_IO(PMCD_IOC_TYPE, 7)	/* struct pmcd_set_request */

/* In place of a CPU number. */
#define PMCD_THIS_CPU		(-1)
#define PMCD_ALL_CPUS		(-2)

/**
 * enum pmcd_reason - why a request was refused, and the errno that goes with it
 * @PMCD_REASON_NONE: there is no reason beyond the errno
 * @PMCD_REASON_NO_PMU: ENODEV; the CPU has no counters of a supported kind
 * @PMCD_REASON_CPU_OFFLINE: ENXIO; a chosen CPU is offline or does not exist
 * @PMCD_REASON_EVENT_INVALID: EINVAL; that is no event on this architecture
 * @PMCD_REASON_EVENT_MISSING: EOPNOTSUPP; the CPU does not implement the event
 * @PMCD_REASON_EVENT_UNLISTED: EOPNOTSUPP; the raw code needs PMCD_EVENT_FORCE here
 * @PMCD_REASON_NO_COUNTER: EBUSY; every suitable counter is taken
 * @PMCD_REASON_PMU_TAKEN: EBUSY; an exclusive set has the CPU's counters
 * @PMCD_REASON_PMU_SHARED: EBUSY; others have counters that an exclusive set needs
 * @PMCD_REASON_DENIED_KERNEL: EPERM; counting kernel mode needs CAP_PERFMON
 * @PMCD_REASON_DENIED_SCOPE: EPERM; CPU scope needs CAP_PERFMON
 * @PMCD_REASON_DENIED_EXCLUSIVE: EPERM; an exclusive set needs CAP_PERFMON
 * @PMCD_REASON_TOO_MANY_SETS: EMFILE; see PMCD_MAX_SETS
 * @PMCD_REASON_DENIED_SIBLING: EPERM; counting the whole core needs CAP_PERFMON
 * @PMCD_REASON_EVENT_AMBIGUOUS: EOPNOTSUPP; a raw code was given for different kinds of core
 * @PMCD_REASON_EVENT_NEEDS_PERF: EOPNOTSUPP; only perf's driver knows the event's code
 * @PMCD_REASON_PERF_IN_USE: EBUSY; perf has events, so it cannot be locked out
 * @PMCD_REASON_PERF_UNLOCKABLE: EOPNOTSUPP; on this CPU, perf can never be locked out
 * @PMCD_REASON_READS_DISABLED: EACCES; the administrator forbids user-mode reads
 * @PMCD_REASON_EVENT_UNPLACED: EOPNOTSUPP; only perf knows which counters suit the raw code
 * @PMCD_REASON_DENIED_OPEN: EPERM; changing open access needs CAP_SYS_ADMIN
 * @PMCD_REASON_OPEN_OPTION: EOPNOTSUPP; the hardware lacks an option of open access
 * @PMCD_REASON_OPEN_NEEDS_PERF: EOPNOTSUPP; open access needs perf's driver here
 * @PMCD_REASON_OPEN_DISPLACED: EBUSY; the event is not on the same counter on every CPU
 * @PMCD_REASON_NAME_UNKNOWN: EINVAL; kernel code named an unknown event
 * @PMCD_REASON_TOO_MANY_EVENTS: E2BIG; kernel code gave over PMCD_MAX_KERNEL_EVENTS
 * @PMCD_REASON_SAMPLER_OPTIONS: EINVAL; a sampler has no callback, or an unknown flag
 * @PMCD_REASON_FREQUENCY: EINVAL; a sampler's rate is zero, or beyond PMCD_SAMPLER_MAX_HZ
 * @PMCD_REASON_NO_INTERRUPT: EOPNOTSUPP; the counters have no overflow interrupt
 * @PMCD_REASON_LEFT_OUT: EOPNOTSUPP; the module was built without that feature
 * @PMCD_REASON_CPU_BUSY: ETIMEDOUT; a real-time task leaves a CPU no time to get ready
 * @PMCD_REASON_USER_SETS: EDQUOT; see the module parameter max_user_sets
 * @PMCD_REASON_USER_COUNTERS: EDQUOT; see the module parameter max_user_counters
 * @PMCD_REASON_KEPT_FOR_PERF: EBUSY; see the module parameter perf_counters
 * @PMCD_REASON_NO_SUCH_PMU: EINVAL; no CPU has the PMU that the event names
 * @PMCD_REASON_NO_HOOK: EOPNOTSUPP; the kernel shows a module no context switch
 * @PMCD_REASON_NO_TRACEPOINTS: EOPNOTSUPP; process scope and attaching need tracepoints
 * @PMCD_REASON_ASSUMPTION: EOPNOTSUPP; see &pmcd_info.failed_assumptions
 * @PMCD_REASON_COUNTERS_STILL: EOPNOTSUPP; firmware keeps the general counters from counting
 * @PMCD_REASON_EVENT_TOO_NEW: EOPNOTSUPP; perf's driver would drop some bits of the raw code
 * @PMCD_REASON_NO_USER_READS: EOPNOTSUPP; this core cannot safely let user mode read
 * @PMCD_REASON_NO_SUCH_TASK: ESRCH; the process or thread to attach to does not exist, or has ended
 * @PMCD_REASON_DENIED_TASK: EPERM; attaching needs the right that ptrace(2) needs for reading
 */
enum pmcd_reason {
	PMCD_REASON_NONE		= 0,
	PMCD_REASON_NO_PMU		= 1,
	PMCD_REASON_CPU_OFFLINE		= 2,
	PMCD_REASON_EVENT_INVALID	= 3,
	PMCD_REASON_EVENT_MISSING	= 4,
	PMCD_REASON_EVENT_UNLISTED	= 5,
	PMCD_REASON_NO_COUNTER		= 6,
	PMCD_REASON_PMU_TAKEN		= 7,
	PMCD_REASON_PMU_SHARED		= 8,
	PMCD_REASON_DENIED_KERNEL	= 9,
	PMCD_REASON_DENIED_SCOPE	= 10,
	PMCD_REASON_DENIED_EXCLUSIVE	= 11,
	PMCD_REASON_TOO_MANY_SETS	= 12,
	PMCD_REASON_DENIED_SIBLING	= 13,
	PMCD_REASON_EVENT_AMBIGUOUS	= 14,
	PMCD_REASON_EVENT_NEEDS_PERF	= 15,
	PMCD_REASON_PERF_IN_USE		= 16,
	PMCD_REASON_PERF_UNLOCKABLE	= 17,
	PMCD_REASON_READS_DISABLED	= 18,
	PMCD_REASON_EVENT_UNPLACED	= 19,
	PMCD_REASON_DENIED_OPEN		= 20,
	PMCD_REASON_OPEN_OPTION		= 21,
	PMCD_REASON_OPEN_NEEDS_PERF	= 22,
	PMCD_REASON_OPEN_DISPLACED	= 23,
	PMCD_REASON_NAME_UNKNOWN	= 24,
	PMCD_REASON_TOO_MANY_EVENTS	= 25,
	PMCD_REASON_SAMPLER_OPTIONS	= 26,
	PMCD_REASON_FREQUENCY		= 27,
	PMCD_REASON_NO_INTERRUPT	= 28,
	PMCD_REASON_LEFT_OUT		= 29,
	PMCD_REASON_CPU_BUSY		= 30,
	PMCD_REASON_USER_SETS		= 31,
	PMCD_REASON_USER_COUNTERS	= 32,
	PMCD_REASON_KEPT_FOR_PERF	= 33,
	PMCD_REASON_NO_SUCH_PMU		= 34,
	PMCD_REASON_NO_HOOK		= 35,
	PMCD_REASON_NO_TRACEPOINTS	= 36,
	PMCD_REASON_ASSUMPTION		= 37,
	PMCD_REASON_COUNTERS_STILL	= 38,
	PMCD_REASON_EVENT_TOO_NEW	= 39,
	PMCD_REASON_NO_USER_READS	= 40,
	PMCD_REASON_NO_SUCH_TASK	= 41,
	PMCD_REASON_DENIED_TASK		= 42,
};

/**
 * struct pmcd_refusal - what went wrong, written back when an ioctl fails
 * @reason: an enum pmcd_reason; later versions add more
 * @event: the index of the event at fault, or -1
 * @cpu: the CPU at fault, or -1
 * @reserved: zero
 */
struct pmcd_refusal {
	__u32 reason;
	__s32 event;
	__s32 cpu;
	__u32 reserved;
};

/**
 * enum pmcd_hook - how the module sees context switches. Only tracepoints give process scope.
 * @PMCD_HOOK_TRACEPOINTS: through the scheduler's tracepoints
 * @PMCD_HOOK_THREAD_NOTIFIER: through 32-bit Arm's thread notifier
 * @PMCD_HOOK_PERF: through a perf event of each counted thread
 * @PMCD_HOOK_PREEMPT_NOTIFIER: through a preempt notifier of each counted thread
 * @PMCD_HOOK_KPROBE: through a kprobe in the scheduler
 * @PMCD_HOOK_NONE: it sees none, so there is only CPU scope
 */
enum pmcd_hook {
	PMCD_HOOK_TRACEPOINTS		= 0,
	PMCD_HOOK_THREAD_NOTIFIER	= 1,
	PMCD_HOOK_PERF			= 2,
	PMCD_HOOK_PREEMPT_NOTIFIER	= 3,
	PMCD_HOOK_KPROBE		= 4,
	PMCD_HOOK_NONE			= 5,
};

/* What the module assumes of the kernel, and checks at first use. docs/design.md has more. */
#define PMCD_ASSUME_DRIVER	(1U << 0)	/* perf's driver is of the kind that we know */
#define PMCD_ASSUME_CALLBACKS	(1U << 1)	/* perf calls the callbacks that we replace */
#define PMCD_ASSUME_EVICTION	(1U << 2)	/* Arm: perf leaves a counter that we reserve */
#define PMCD_ASSUME_REVOKE	(1U << 3)	/* Arm: we can see perf revoke user access */
#define PMCD_ASSUME_NOTIFIERS	(1U << 4)	/* arm64: we can follow KVM in a switch */
#define PMCD_ASSUME_NMI		(1U << 5)	/* x86: our NMI handler runs after perf's */
#define PMCD_ASSUME_RDPMC	(1U << 6)	/* x86: we can let one process use RDPMC */
#define PMCD_ASSUME_NO_ZEROING	(1U << 7)	/* x86: perf zeroes no counter that is in use */
#define PMCD_ASSUME_GROUP_INDEX	(1U << 8)	/* an event can be made to pass for the oldest */
#define PMCD_ASSUME_CROSS_CALLS	(1U << 9)	/* RISC-V: we can see perf change user access */
#define PMCD_ASSUME_HOOK	(1U << 10)	/* the hook shows a context switch */
#define PMCD_ASSUME_PROC_LINK	(1U << 11)	/* /proc fails a link that it will not follow */

/**
 * struct pmcd_info - what one CPU can count with
 * @size: in: sizeof(struct pmcd_info)
 * @flags: in: zero
 * @cpu: in: a CPU or PMCD_THIS_CPU; out: the CPU described
 * @abi_version: the module's PMCD_ABI_VERSION, given even on refusal
 * @nr_cpus: one more than the highest possible CPU number, given even on refusal
 * @general_counters: how many counters can count any event
 * @general_bits: their width
 * @fixed_counters: how many can count one particular event
 * @fixed_bits: their width
 * @core_type: differs between kinds of core: MIDR on Arm, leaf 0x1a of CPUID on a
 *	hybrid Intel CPU, and otherwise zero
 * @pmu: the name of the CPU's kind of PMU. With PMCD_REASON_NO_PMU, the name of
 *	the core if it is known to have another kind, or else empty.
 * @refusal: why there is no description
 * @hook: an enum pmcd_hook, given even on refusal
 * @failed_assumptions: the PMCD_ASSUME_* that have proved false so far, given even on refusal
 */
struct pmcd_info {
	__u32 size;
	__u32 flags;
	__s32 cpu;
	__u32 abi_version;
	__u32 nr_cpus;
	__u32 general_counters;
	__u32 general_bits;
	__u32 fixed_counters;
	__u32 fixed_bits;
	__u32 core_type;
	char pmu[32];
	struct pmcd_refusal refusal;
	__u32 hook;
	__u32 failed_assumptions;
};

/* Except for PMCD_TYPE_CLOCK, the type and its config are as for perf_event_open(2). */
enum pmcd_event_type {
	PMCD_TYPE_HARDWARE	= 0,
	PMCD_TYPE_SOFTWARE	= 1,	/* only the library counts these: the device refuses them */
	PMCD_TYPE_CACHE		= 3,
	PMCD_TYPE_RAW		= 4,
	PMCD_TYPE_CLOCK		= 0x100,
};

/* The config of PMCD_TYPE_SOFTWARE for the event "time", which is not one of perf's. */
#define PMCD_SOFTWARE_TIME	0x10000

/* The configs of PMCD_TYPE_CLOCK, on x86. They take no counter, and always count both modes. */
enum pmcd_clock {
	PMCD_CLOCK_TSC		= 0,
	PMCD_CLOCK_APERF	= 1,
	PMCD_CLOCK_MPERF	= 2,
};

#define PMCD_EVENT_USER		(1U << 0)	/* count in user mode */
#define PMCD_EVENT_KERNEL	(1U << 1)	/* count in kernel mode */
#define PMCD_EVENT_FORCE	(1U << 2)	/* accept a raw code that the CPU cannot confirm */

/*
 * Count on one kind of core only, and nothing on the others. @type is that of the
 * kind's PMU to perf, as in /sys/bus/event_source/devices/NAME/type.
 */
#define PMCD_EVENT_PMU(type)	((__u32)(type) << 16)
#define PMCD_EVENT_PMU_MASK	PMCD_EVENT_PMU(0x7fff)

/**
 * struct pmcd_event - one thing to count
 * @type: an enum pmcd_event_type
 * @flags: PMCD_EVENT_*, with at least one mode
 * @config: which event of that type
 * @config1: for a raw x86 event with a second register, its value as for perf; or zero
 */
struct pmcd_event {
	__u32 type;
	__u32 flags;
	__aligned_u64 config;
	__aligned_u64 config1;
};

/**
 * enum pmcd_scope - whose events a set counts
 * @PMCD_SCOPE_THREAD: the configuring thread's, until it exits or execs
 * @PMCD_SCOPE_CPUS: those of all that runs on the set's CPUs
 * @PMCD_SCOPE_PROCESS: those of all threads of the configuring process
 */
enum pmcd_scope {
	PMCD_SCOPE_THREAD	= 0,
	PMCD_SCOPE_CPUS		= 1,
	PMCD_SCOPE_PROCESS	= 2,
};

/* The flags of struct pmcd_config. */
#define PMCD_EXCLUSIVE		(1U << 0)	/* nobody else may count on the set's CPUs */
#define PMCD_CHILDREN		(1U << 1)	/* process scope: count new children too */
#define PMCD_CHECK_ONLY		(1U << 2)	/* only ask whether the CPUs have the events */
#define PMCD_READER_32_BITS	(1U << 3)	/* the reader sees only 32 bits of a counter */
#define PMCD_FROM_EXEC		(1U << 4)	/* process scope: count only after an exec */
#define PMCD_EXTRA_CPUS		(1U << 5)	/* see &pmcd_config.cpus */

/* Properties: how a set works on this machine. */
#define PMCD_READS_BY_SYSCALL	(1U << 0)	/* the set cannot be read inline */
#define PMCD_UNFILTERED		(1U << 1)	/* an event for one mode may count in both */
#define PMCD_CUT_SHORT		(1U << 2)	/* see PMCD_STATE_CUT_SHORT */
#define PMCD_THROUGH_PERF	(1U << 3)	/* from the library: perf_event_open counts it */

/**
 * struct pmcd_config - makes a file into a set, once, and starts counting
 * @size: sizeof(struct pmcd_config)
 * @flags: PMCD_EXCLUSIVE, PMCD_CHILDREN, PMCD_CHECK_ONLY, PMCD_READER_32_BITS,
 *	PMCD_FROM_EXEC, PMCD_EXTRA_CPUS
 * @scope: an enum pmcd_scope
 * @nr_events: from 1 to PMCD_MAX_EVENTS
 * @events: the address of that many struct pmcd_event
 * @cpus: the address of a mask with CPU n in bit n % 8 of byte n / 8. With
 *	PMCD_EXTRA_CPUS, the set must get the CPUs of the caller's affinity mask, and
 *	also takes counters on the CPUs of this mask where it can, until someone else
 *	needs them. That flag is for process scope without PMCD_EXCLUSIVE.
 * @cpus_size: the size of the mask in bytes. Zero means every CPU in CPU scope, and
 *	otherwise the caller's affinity mask.
 * @properties: out: PMCD_READS_BY_SYSCALL, PMCD_UNFILTERED
 * @reader: a token that stands for the calling thread in struct pmcd_page.
 *	With zero, the thread gets no access to the counters.
 * @refusal: out: why there is no set
 * @table: if not zero, &pmcd_term.place is this plus @stride times the slot, for
 *	a reader that has to jump to a different instruction for each
 * @stride: the distance in bytes between two of those instructions
 * @pid: if not zero, the set attaches to that thread, or in process scope to its process, and
 *	counts it in place of the caller. Such a set is read by system call, and has every CPU
 *	unless @cpus says otherwise. It goes on over an exec, unless that is a privileged one.
 * @reserved: zero
 */
struct pmcd_config {
	__u32 size;
	__u32 flags;
	__u32 scope;
	__u32 nr_events;
	__aligned_u64 events;
	__aligned_u64 cpus;
	__u32 cpus_size;
	__u32 properties;
	__aligned_u64 reader;
	struct pmcd_refusal refusal;
	__aligned_u64 table;
	__aligned_u64 stride;
	__s32 pid;
	__u32 reserved;
};

/**
 * enum pmcd_gap - how a set came to miss events
 * @PMCD_GAP_NONE: it has missed none
 * @PMCD_GAP_CPU: a counted thread ran on a CPU that is not one of the set's
 * @PMCD_GAP_HOTPLUG: one of its CPUs came online and had no counter to give
 * @PMCD_GAP_WRAP: a counter went unread for long enough to wrap twice
 * @PMCD_GAP_CHILD: there was no memory to follow a new child
 * @PMCD_GAP_COUNTER: someone else took or reset one of its counters
 * @PMCD_GAP_EXEC: one of its processes ran on, uncounted, after a privileged exec
 */
enum pmcd_gap {
	PMCD_GAP_NONE		= 0,
	PMCD_GAP_CPU		= 1,
	PMCD_GAP_HOTPLUG	= 2,
	PMCD_GAP_WRAP		= 3,
	PMCD_GAP_CHILD		= 4,
	PMCD_GAP_COUNTER	= 5,
	PMCD_GAP_EXEC		= 6,
};

/**
 * struct pmcd_marks - compare those of two reads, to learn what happened in between
 * @set: a number that no other set has
 * @switches: changes when the reading thread is switched out
 * @migrations: changes when it is moved to another CPU
 * @gaps: changes when events are missed
 * @last_gap: an enum pmcd_gap. Unless it is PMCD_GAP_NONE, the totals are too
 *	low for good, but differences between reads with equal @gaps are right.
 */
struct pmcd_marks {
	__aligned_u64 set;
	__u32 switches;
	__u32 migrations;
	__u32 gaps;
	__u32 last_gap;
};

/* The flags of a sample, from pmcd_delta(). The counts are right unless PMCD_INVALID is set. */
#define PMCD_SWITCHED	(1U << 0)	/* something else ran meanwhile */
#define PMCD_MIGRATED	(1U << 1)	/* the thread changed CPUs */
#define PMCD_INVALID	(1U << 2)	/* do not use the counts */
#define PMCD_ROUGH	(1U << 3)	/* too short for its events of the whole machine */

/* The state of a set, in struct pmcd_totals. */
#define PMCD_STATE_FOREIGN	(1U << 0)	/* it counts its opener, but not the caller */
#define PMCD_STATE_ENDED	(1U << 1)	/* the tasks that it counted have all ended */
#define PMCD_STATE_OUTSIDE	(1U << 2)	/* the CPU asked for is not one of the set's */
#define PMCD_STATE_UNCOUNTED	(1U << 3)	/* the set has no counters on that CPU now */
#define PMCD_STATE_CUT_SHORT	(1U << 4)	/* a privileged exec has gone uncounted */
#define PMCD_STATE_STOPPED	(1U << 5)	/* the set has given its counters back for good */

/**
 * struct pmcd_totals - the counts since the set was configured
 * @size: in: sizeof(struct pmcd_totals)
 * @flags: in: zero
 * @cpu: in: PMCD_ALL_CPUS for the sum, or a CPU or PMCD_THIS_CPU for that CPU's part.
 *	Zero is CPU 0, so a structure that is merely zeroed does not give the sum.
 * @state: out: PMCD_STATE_*
 * @marks: out: as of this read, for the calling thread
 * @counts: out: one for each event, in the order of &pmcd_config.events
 */
struct pmcd_totals {
	__u32 size;
	__u32 flags;
	__s32 cpu;
	__u32 state;
	struct pmcd_marks marks;
	__aligned_u64 counts[PMCD_MAX_EVENTS];
};

/**
 * struct pmcd_set_request - names a set that the calling process configured
 * @size: sizeof(struct pmcd_set_request)
 * @flags: zero
 * @set: its &pmcd_marks.set
 *
 * PMCD_IOC_END stops the set and gives its counters back, even if other processes
 * still have its file. They can go on reading the final totals.
 *
 * PMCD_IOC_SHARE_ACCESS lets every thread of the process execute a counter read
 * without a signal, until the set is closed. It is for readers that check their
 * token only after a read.
 *
 * Both work on any open file of the device, and fail with ESRCH for a set of
 * another process.
 */
struct pmcd_set_request {
	__u32 size;
	__u32 flags;
	__aligned_u64 set;
};

enum pmcd_holder_kind {
	PMCD_HOLDER_SETS	= 0,	/* the sets that one process opened */
	PMCD_HOLDER_EXCLUSIVE	= 1,	/* the exclusive set of one process */
	PMCD_HOLDER_PERF	= 2,	/* pinned perf events */
	PMCD_HOLDER_WATCHDOG	= 3,	/* the NMI watchdog, where it can be told apart */
	PMCD_HOLDER_OTHER	= 4,	/* firmware, or a tool that writes the registers */
	PMCD_HOLDER_OPEN_ACCESS	= 5,
	PMCD_HOLDER_KERNEL	= 6,	/* the sets and samplers of one module */
};

/**
 * struct pmcd_holder - someone who keeps counters from a new set
 * @kind: an enum pmcd_holder_kind; later versions add more
 * @pid: the process, or 0 if there is none in the caller's namespace
 * @slots: a bit for each counter held; holders may share counters
 * @comm: the name of the thread that opened the set, or empty like @pid;
 *	or that of the module
 * @reserved: zero
 */
struct pmcd_holder {
	__u32 kind;
	__s32 pid;
	__aligned_u64 slots;
	char comm[16];
	__aligned_u64 reserved[2];
};

/**
 * struct pmcd_holders - who has the counters of one CPU
 * @size: sizeof(struct pmcd_holders)
 * @flags: zero
 * @cpu: the CPU
 * @nr_holders: in: the room at @holders; out: how many there are
 * @holders: the address of an array of struct pmcd_holder, to be filled
 */
struct pmcd_holders {
	__u32 size;
	__u32 flags;
	__s32 cpu;
	__u32 nr_holders;
	__aligned_u64 holders;
};

/* On Arm, slot n is event counter n, except for this one. */
#define PMCD_ARM_CYCLE_SLOT	31
/* On x86, a slot is RDPMC's operand, except for this one. */
#define PMCD_X86_TSC_SLOT	0xffffffff
/* On RISC-V, slot n is CSR 0xc00 + n. Everywhere, this one stands for no counter. */
#define PMCD_NO_SLOT		0xfffffffe

#define PMCD_MAX_OPEN_EVENTS	8

#define PMCD_OPEN_ON		(1U << 0)
#define PMCD_OPEN_WRITABLE	(1U << 1)	/* Arm: programs may also set the PMU up */
#define PMCD_OPEN_DIVIDE	(1U << 2)	/* Arm: the cycle counter ticks once in 64 cycles */

/**
 * struct pmcd_open_access - counters that every process may read, with no set
 * @size: sizeof(struct pmcd_open_access)
 * @flags: PMCD_OPEN_*, or zero for off. Where access cannot be read-only,
 *	PMCD_OPEN_WRITABLE is added.
 * @nr_events: how many further events there are
 * @cycle_slot: out: where cycles are counted, in both modes; or PMCD_NO_SLOT
 * @instruction_slot: out: where instructions are counted, on RISC-V; or PMCD_NO_SLOT
 * @properties: out: PMCD_UNFILTERED
 * @refusal: out: why the request failed. After a success it names a CPU, if
 *	there is one, on which an event is not in its slot at present.
 * @slots: out: where each further event is counted
 * @events: the further events
 *
 * PMCD_IOC_SET_OPEN replaces the setting, or fails and leaves it as it was. The
 * setting outlives the file. For PMCD_IOC_GET_OPEN, all but @size is output.
 */
struct pmcd_open_access {
	__u32 size;
	__u32 flags;
	__u32 nr_events;
	__u32 cycle_slot;
	__u32 instruction_slot;
	__u32 properties;
	struct pmcd_refusal refusal;
	__u32 slots[PMCD_MAX_OPEN_EVENTS];
	struct pmcd_event events[PMCD_MAX_OPEN_EVENTS];
};

/**
 * struct pmcd_term - turns a counter's value into a count
 * @base: the count when the counter read @prev; add (value - @prev) & @mask
 * @prev: the counter's value when the term was written
 * @mask: a bit for each bit that the counter has
 * @place: which counter to read: its slot, unless struct pmcd_config says otherwise
 */
struct pmcd_term {
	__aligned_u64 base;
	__aligned_u64 prev;
	__aligned_u64 mask;
	__aligned_u64 place;
};

/* What &pmcd_page.seq grows by when a term's base and prev merely move forward. */
#define PMCD_SEQ_REBASE		1

/**
 * struct pmcd_page - the read-only page at offset 0 of a set's file
 * @totals_reader: like @window_reader, but also zero unless the terms give
 *	the set's complete totals
 * @seq: grows at every change to the page: by PMCD_SEQ_REBASE if each term
 *	only advanced, by less than half of its mask, and otherwise by more
 * @nr_events: how many terms are in use
 * @window_reader: the configuring thread's token while it is running and may
 *	read the counters. Any other thread that reads them may get SIGILL.
 * @marks: as of the last change to the page
 * @reserved: zero
 * @terms: one for each event. In CPU scope they give this CPU's part.
 *
 * Load @seq, compare a reader field with the thread's token, load the terms and
 * read their counters, and start again if @seq has changed. The page changes
 * only while its reader is interrupted, so compiler barriers are enough. If the
 * token differs, use PMCD_IOC_READ. Do so after a few attempts too, since each
 * step of a debugger changes @seq. In other processes the page is all zeros.
 */
struct pmcd_page {
	__aligned_u64 totals_reader;
	__u32 seq;
	__u32 nr_events;
	__aligned_u64 window_reader;
	struct pmcd_marks marks;
	__aligned_u64 reserved[2];
	struct pmcd_term terms[PMCD_MAX_EVENTS];
};

#endif /* _UAPI_PMCDIRECT_H */
