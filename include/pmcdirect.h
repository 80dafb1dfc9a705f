/* SPDX-License-Identifier: MIT */
/*
 * libpmcdirect: read the CPU's performance counters round a few lines of code.
 *
 * Functions that return int give 0 or a negative errno, and pmcd_error() then
 * has the story. Names with two underscores are private.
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

/* A set of events. */
struct pmcd;

/**
 * struct pmcd_options - how a set counts. Zeros are the defaults.
 * @size: sizeof(struct pmcd_options)
 * @flags: PMCD_EXCLUSIVE, PMCD_CHILDREN, PMCD_FROM_EXEC
 * @scope: an enum pmcd_scope
 * @reserved: zero
 * @cpus: where to count: a list as for "taskset -c", such as "0,2-3"; or "all"
 *	for every CPU that the process may use. NULL means every CPU in CPU scope,
 *	and the caller's affinity mask in thread scope. In process scope it means
 *	that mask, and as many more of "all" as have the events and counters to spare.
 */
struct pmcd_options {
	uint32_t size;
	uint32_t flags;
	uint32_t scope;
	uint32_t reserved;
	const char *cpus;
};

/* One end of a measurement, for pmcd_delta(). The fields are private. */
struct pmcd_snapshot {
	struct pmcd_marks marks;
	uint32_t state;
	uint32_t retried;
	struct {
		uint64_t base;
		uint64_t prev;
		uint64_t mask;
		PMCD__VALUE value;
	} terms[PMCD_MAX_EVENTS];
};

/* A measurement under way, from pmcd_enter() to pmcd_leave(). The fields are private. */
struct pmcd_window {
	unsigned long place;
	uint64_t mask;
	uint64_t earlier;
	uint32_t first;
	uint32_t seq;
	uint32_t gaps;
	uint32_t switches;
};

/**
 * pmcd_open() - start counting
 * @set: receives the new set, or NULL
 * @events: names with commas between, such as "cycles,instructions:uk,r11"
 * @options: NULL counts the calling thread
 *
 * Return: 0 or a negative errno.
 */
int pmcd_open(struct pmcd **set, const char *events, const struct pmcd_options *options);

/**
 * pmcd_close() - give a set's counters back
 * @set: a set that no thread is reading, or NULL
 *
 * In a forked child it only drops the child's copy, and the parent's set goes on.
 */
void pmcd_close(struct pmcd *set);

/**
 * pmcd_error() - explain this thread's last failure or PMCD_INVALID
 *
 * Return: a sentence, good until the thread's next failure.
 */
const char *pmcd_error(void);

/**
 * pmcd_delta() - the counts between two snapshots
 * @set: the set that both were taken of
 * @before: from pmcd_start()
 * @after: from pmcd_stop()
 * @counts: receives one count for each name given to pmcd_open(), in that
 *	order; zeros if the sample is invalid
 *
 * Return: 0 if undisturbed, or PMCD_SWITCHED, PMCD_MIGRATED and PMCD_INVALID.
 *	The first two alone leave the counts right; for the last, see pmcd_error().
 */
unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, uint64_t *counts);

/**
 * pmcd_read_cpu() - the totals since the open, by system call, from any thread
 * @set: the set
 * @cpu: PMCD_ALL_CPUS, or a CPU or PMCD_THIS_CPU for what was counted there
 * @counts: receives one count for each event
 *
 * Return: 0 or a negative errno, which is -EIO if the set has missed events.
 */
int pmcd_read_cpu(const struct pmcd *set, int cpu, uint64_t *counts);

/**
 * pmcd_properties() - how a set works on this machine
 * @set: the set
 *
 * Return: any of PMCD_READS_BY_SYSCALL and PMCD_UNFILTERED; and in process scope
 *	PMCD_CUT_SHORT, once a privileged program has gone uncounted, which also makes
 *	the samples invalid during which it ran.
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

/**
 * pmcd_event_label() - what a report should call a count
 * @set: the set
 * @index: which count
 *
 * Return: "foo" for a name such as "cycles/name=foo/", and otherwise the same as
 *	pmcd_event_name().
 */
const char *pmcd_event_label(const struct pmcd *set, unsigned int index);

/**
 * pmcd_check() - whether the CPUs have these events, without taking a counter
 * @events: as for pmcd_open()
 * @options: likewise
 *
 * Return: 0 or a negative errno.
 */
int pmcd_check(const char *events, const struct pmcd_options *options);

/**
 * pmcd_parse_event() - what one name means
 * @name: with any modifiers
 * @event: receives it
 *
 * Return: 0 or a negative errno.
 */
int pmcd_parse_event(const char *name, struct pmcd_event *event);

/**
 * pmcd_split_events() - go through the names in a list of events
 * @events: the list, as for pmcd_open()
 * @visit: is called for each name, in order, with the texts that pmcd_event_name() and
 *	pmcd_event_label() would return. The texts last until @visit returns.
 * @context: is passed on to @visit
 *
 * Return: 0, or a negative errno if the list cannot be parsed. Then @visit is not called.
 */
int pmcd_split_events(const char *events,
		      void (*visit)(const char *name, const char *label, void *context),
		      void *context);

/**
 * pmcd_kernel_event_name() - spell an event so that the module can parse it
 * @name: the name of one event, with any modifiers
 * @text: receives a name for the same event that the module parameter open_events takes
 * @size: the size of @text. 96 bytes are always enough.
 *
 * The module knows most names, and those are kept. It does not know the names that come
 * from libpfm4, so those become raw codes such as "cpu/config=0x1c2/u".
 *
 * Return: 0 or a negative errno, which is -EOPNOTSUPP if the event has no such spelling.
 */
int pmcd_kernel_event_name(const char *name, char *text, size_t size);

/**
 * pmcd_list_events() - go through the events that work on the caller's CPUs
 * @visit: is called for each, with texts that last until it returns
 * @context: for @visit
 *
 * Return: 0 or a negative errno.
 */
int pmcd_list_events(void (*visit)(const char *name, const char *description, void *context),
		     void *context);

/**
 * pmcd_get_info() - what counters one CPU has
 * @cpu: a CPU, or PMCD_THIS_CPU
 * @info: receives the answer; its size must be filled in
 *
 * Return: 0 or a negative errno, which is -ENXIO if the CPU is offline.
 */
int pmcd_get_info(int cpu, struct pmcd_info *info);

/**
 * pmcd_get_holders() - who has the counters of one CPU
 * @cpu: that CPU
 * @holders: receives them
 * @room: for how many
 *
 * Return: how many there are, even if that is more than @room; or a negative errno.
 */
int pmcd_get_holders(int cpu, struct pmcd_holder *holders, unsigned int room);

/**
 * pmcd_version() - which library this is
 *
 * Return: its PMCD_VERSION, which may be later than the caller's.
 */
const char *pmcd_version(void);

/**
 * pmcd_enable_open_access() - let every process read the cycle counter, with no set
 * @events: further events to count, as for pmcd_open(), or NULL
 * @flags: PMCD_OPEN_WRITABLE, PMCD_OPEN_DIVIDE
 *
 * It replaces any earlier setting, outlives the caller, and needs CAP_SYS_ADMIN.
 *
 * Return: 0 or a negative errno, and then the setting is as it was.
 */
int pmcd_enable_open_access(const char *events, unsigned int flags);

/**
 * pmcd_disable_open_access() - end open access, if it is on
 *
 * Return: 0 or a negative errno.
 */
int pmcd_disable_open_access(void);

/**
 * pmcd_get_open_access() - whether open access is on, and where its counters are
 * @access: receives the setting; its size must be filled in
 *
 * Return: 0 or a negative errno.
 */
int pmcd_get_open_access(struct pmcd_open_access *access);

/* Not private to the linker: programs built with this header call them for ever. */
int pmcd__read_again(const struct pmcd *set, uint64_t *counts);
void pmcd__snapshot_by_ioctl(const struct pmcd *set, struct pmcd_snapshot *snapshot);
void pmcd__stop_again(const struct pmcd *set, struct pmcd_snapshot *snapshot);
int pmcd__prepare_window(const struct pmcd *set);
unsigned int pmcd__end_window(const struct pmcd *set, uint32_t seq, uint32_t gaps,
			      uint32_t switches);

/* Before a read turns to the kernel. Under a debugger that steps, every attempt fails. */
#define PMCD__ATTEMPTS	4

/* A set's address is that of its page, which saves a load. */
PMCD_INLINE const struct pmcd_page *pmcd__page(const struct pmcd *set)
{
	return (const struct pmcd_page *)(const void *)set;
}

/*
 * The compiler would keep the address of a thread-local variable while a
 * coroutine moves to another thread, so the thread pointer is fetched each time.
 */
PMCD_INLINE int pmcd__is_me(uint64_t reader)
{
	return (unsigned long)reader == pmcd__thread();
}

/* The library's own part of a set ends with this word. */
PMCD_INLINE int pmcd__windows_prepared(const struct pmcd *set)
{
	return ((const uint64_t *)(const void *)set)[-1] != 0;
}

/* No access to memory, and no read of a counter, moves across this. */
PMCD_INLINE uint32_t pmcd__seq(const struct pmcd_page *page)
{
	uint32_t seq;

	__asm__ __volatile__("" : : : "memory");
	seq = page->seq;
	__asm__ __volatile__("" : : : "memory");
	return seq;
}

PMCD_INLINE int pmcd__changed(const struct pmcd_page *page, uint32_t seq)
{
	__asm__ __volatile__("" : : : "memory");
	return page->seq != seq;
}

PMCD_INLINE void pmcd__copy_terms(const struct pmcd_page *page, struct pmcd_snapshot *snapshot)
{
	uint32_t i;

	snapshot->marks = page->marks;
	snapshot->state = 0;
	snapshot->retried = 0;
	for (i = 0; i < page->nr_events; i++) {
		snapshot->terms[i].base = page->terms[i].base;
		snapshot->terms[i].prev = page->terms[i].prev;
		snapshot->terms[i].mask = page->terms[i].mask;
	}
}

/**
 * pmcd_start() - take the snapshot before the code to be measured
 * @set: a set that this thread opened, or one that counts its process
 * @snapshot: receives it
 *
 * Reading the counters is the last thing it does, the first event's last of
 * all. It is inline and makes no system call, unless pmcd_properties() says so.
 */
PMCD_INLINE void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	const struct pmcd_page *page = pmcd__page(set);
	uint32_t attempts = 0, seq, i;

	do {
		seq = pmcd__seq(page);
		if (pmcd__unlikely(!pmcd__is_me(page->window_reader) ||
				   attempts++ == PMCD__ATTEMPTS)) {
			pmcd__snapshot_by_ioctl(set, snapshot);
			break;
		}
		pmcd__copy_terms(page, snapshot);
		pmcd__fence();
		for (i = page->nr_events; i > 1; i--)
			snapshot->terms[i - 1].value = pmcd__read_any(page->terms[i - 1].place);
		snapshot->terms[0].value = pmcd__read_any(page->terms[0].place);
	} while (pmcd__unlikely(pmcd__changed(page, seq)));
	pmcd__fence();
}

/* Returns whether it worked. */
PMCD_INLINE int pmcd__try_stop(const struct pmcd_page *page, struct pmcd_snapshot *snapshot)
{
	uint32_t seq = pmcd__seq(page), copied, i;

	if (pmcd__unlikely(!pmcd__is_me(page->window_reader)))
		return 0;
	snapshot->terms[0].value = pmcd__read_any(page->terms[0].place);
	for (i = 1; i < page->nr_events; i++)
		snapshot->terms[i].value = pmcd__read_any(page->terms[i].place);

	/* Reading again would count this attempt, and after a rebase there is no need. */
	do {
		copied = pmcd__seq(page);
		if (pmcd__unlikely(copied - seq > PMCD_SEQ_REBASE))
			return 0;
		pmcd__copy_terms(page, snapshot);
	} while (pmcd__unlikely(pmcd__changed(page, copied)));
	return 1;
}

/**
 * pmcd_stop() - take the snapshot after the code to be measured
 * @set: as for pmcd_start()
 * @snapshot: receives it
 *
 * It waits for that code to finish, and reads the counters before anything else.
 */
PMCD_INLINE void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	pmcd__fence();
	if (pmcd__unlikely(!pmcd__try_stop(pmcd__page(set), snapshot)))
		pmcd__stop_again(set, snapshot);
}

/* Returns whether there is another. */
PMCD_INLINE int pmcd__read_term(const struct pmcd_page *page, uint32_t i, uint64_t *counts)
{
	const struct pmcd_term *term = &page->terms[i];
	PMCD__VALUE step = pmcd__read_any(term->place) - (PMCD__VALUE)term->prev;

	/* No counter has fewer than 32 bits. */
	counts[i] = term->base + (sizeof(step) > 4 ? step & term->mask : step);
	return page->nr_events > i + 1;
}

/* The first few go without a loop, which would cost instructions for each. */
PMCD_INLINE void pmcd__read_further(const struct pmcd_page *page, uint64_t *counts)
{
	uint32_t i = 4;

	/* Or the compiler warns of an array that has room for only this set's counts. */
	__asm__("" : "+r" (counts));
	if (pmcd__read_term(page, 1, counts) && pmcd__read_term(page, 2, counts) &&
	    pmcd__read_term(page, 3, counts)) {
		while (pmcd__read_term(page, i, counts))
			i++;
	}
}

/* Returns whether it worked. */
PMCD_INLINE int pmcd__try_read(const struct pmcd_page *page, uint64_t *counts)
{
	uint32_t seq = pmcd__seq(page);

	if (pmcd__unlikely(!pmcd__is_me(page->totals_reader)))
		return 0;
	if (pmcd__read_term(page, 0, counts))
		pmcd__read_further(page, counts);
	return !pmcd__changed(page, seq);
}

/**
 * pmcd_read() - the 64-bit totals since the open
 * @set: a set that counts the caller, or CPUs, or something that has ended
 * @counts: receives one count for each event
 *
 * The read is unordered: the CPU may overlap it with the code round it. In
 * thread scope it is inline and makes no system call, with the same exception.
 *
 * Return: 0 or a negative errno, which is -EIO if the set has missed events and
 * -EPERM if it counts another thread or process, or has stopped counting its CPUs.
 */
PMCD_INLINE int pmcd_read(const struct pmcd *set, uint64_t *counts)
{
	if (pmcd__unlikely(!pmcd__try_read(pmcd__page(set), counts)))
		return pmcd__read_again(set, counts);
	return 0;
}

/**
 * pmcd_enter() - begin the tightest measurement there is, of the first event alone
 * @set: a set that this thread opened, and that is read inline
 * @window: a local variable, for pmcd_leave()
 *
 * All checks come before this read and after the next. So call pmcd_leave() only
 * if this has succeeded, and not in a child forked since, which would get a signal.
 * On Arm and RISC-V a set's first call asks the kernel to spare other threads that.
 *
 * Return: 0 or a negative errno.
 */
PMCD_INLINE __attribute__((__warn_unused_result__))
int pmcd_enter(const struct pmcd *set, struct pmcd_window *window)
{
	const struct pmcd_page *page = pmcd__page(set);

	window->seq = pmcd__seq(page);
	while (pmcd__unlikely(!pmcd__is_me(page->window_reader) || !pmcd__windows_prepared(set) ||
			      pmcd__is_clock(page->terms[0].place))) {
		int err = pmcd__prepare_window(set);

		/* So that the compiler sees that the window begins only below. */
		if (err)
			return err < 0 ? err : -1;
		window->seq = pmcd__seq(page);
	}
	window->switches = page->marks.switches;
	window->gaps = page->marks.gaps;
	window->mask = page->terms[0].mask;
	window->place = page->terms[0].place;

	/* Keeping all of a value may take instructions. The rest follows from this one. */
	window->earlier = pmcd__read_at(window->place);
	__asm__ __volatile__("" : "+r" (window->earlier));
	pmcd__fence();
	window->first = (uint32_t)pmcd__read_at(window->place);
	pmcd__fence();
	return 0;
}

/**
 * pmcd_leave() - end what pmcd_enter() began
 * @set: the same
 * @window: likewise
 * @count: receives the first event's count, or zero
 *
 * Return: 0; or PMCD_INVALID in another thread, after any switch or migration, and
 *	where the counter has 32 bits, possibly after 50 ms.
 */
PMCD_INLINE unsigned int pmcd_leave(const struct pmcd *set, const struct pmcd_window *window,
				    uint64_t *count)
{
	unsigned int flags;
	uint64_t last;

	pmcd__fence();
	last = pmcd__read_at(window->place);
	flags = pmcd__end_window(set, window->seq, window->gaps, window->switches);
	*count = flags ? 0 : (last - window->earlier -
			      (uint32_t)(window->first - window->earlier)) & window->mask;
	return flags;
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
