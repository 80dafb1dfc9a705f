/* SPDX-License-Identifier: MIT */
/*
 * Part of libpmcdirect: counts the named phases of a program, and reports on them when it exits,
 * or when a signal such as SIGTERM ends it.
 *
 * The environment chooses what is counted, and where the report goes:
 *
 *   PMCDIRECT_EVENTS    the events, as for pmcd_open(). The default is cycles, instructions and
 *                       time.
 *   PMCDIRECT_METRICS   further metrics, as for pmcd_metrics_list()
 *   PMCDIRECT_OUTPUT    a file in place of standard error. An ending .json or .csv chooses that
 *                       format.
 *
 * What cannot be counted is left out, and one line on standard error says why. No call may be made
 * in a signal handler, except pmcd_region_report().
 */
#ifndef PMCDIRECT_REGIONS_H
#define PMCDIRECT_REGIONS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * pmcd_region_begin() - enter a region, inside the one that this thread is in
 * @name: what the report calls it. The text is copied. A string literal costs least.
 */
void pmcd_region_begin(const char *name);

/**
 * pmcd_region_end() - leave a region that this thread has entered
 * @name: the same text as for pmcd_region_begin()
 *
 * Regions that were entered later stay open, so two regions may overlap.
 */
void pmcd_region_end(const char *name);

/**
 * pmcd_region_add() - declare work that the current region does
 * @quantity: what it is called, such as "bytes" or "flops". A process may have eight such names.
 * @amount: how much to add
 *
 * The report gives each quantity with its rate, and a formula in PMCDIRECT_METRICS can name it.
 */
void pmcd_region_add(const char *quantity, double amount);

/**
 * struct pmcd_region_total - what a region has counted of one event
 * @event: its name, which lasts as long as the library is loaded
 * @count: the sum over @calls, without the cost of the begins and ends
 * @others: what threads outside regions counted meanwhile, if the caller is the main thread
 * @calls: how many calls are in @count. That is fewer than all if some are invalid, or if the
 *	events take turns.
 * @is_rough: whether the cost that was taken off leaves @count uncertain by more than 3%
 * @reserved: zero
 */
struct pmcd_region_total {
	const char *event;
	double count;
	double others;
	uint64_t calls;
	uint32_t is_rough;
	uint32_t reserved;
};

/**
 * pmcd_region_read() - what this thread's regions of one name have counted so far
 * @name: that name. All paths are added up, and calls that have not ended are left out.
 * @totals: receives one total for each event, in the order of the report
 * @most: how many @totals has room for
 *
 * Return: the number of events, which may exceed @most; or a negative errno, which is -ENOENT if
 *	this thread has no such region.
 */
int pmcd_region_read(const char *name, struct pmcd_region_total *totals, unsigned int most);

/**
 * pmcd_region_reset() - forget what this thread's regions of one name have counted so far
 * @name: that name, or NULL for all. The regions inside them are reset too.
 *
 * The report then lacks those calls, as it should after a warm-up. A call under way goes on.
 */
void pmcd_region_reset(const char *name);

/**
 * pmcd_region_report() - write the report now, for a process that will end by _exit() or exec
 *
 * The report is written only once, so nothing that is counted afterwards appears anywhere.
 */
void pmcd_region_report(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
