/* SPDX-License-Identifier: MIT */
/*
 * Part of libpmcdirect: figures that are worked out from counts. A metric, such as instructions
 * per cycle, is a formula over events. A difference is the verdict on two lists of samples.
 */
#ifndef PMCDIRECT_METRICS_H
#define PMCDIRECT_METRICS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The metrics that can be worked out from one list of events. */
struct pmcd_metrics;

/**
 * struct pmcd_metric - one formula. It may grow at the end.
 * @name: what JSON and CSV call it, such as "instructions_per_cycle"
 * @unit: what follows its value in a table, such as "insn per cycle"
 * @group: what else chooses it, such as "branch"
 * @formula: numbers and events, with + - * /, parentheses, min() and max(). A minus needs blanks
 *	round it, and an event that has slashes stands in braces.
 * @source: where a vendor's manual defines it, or NULL for the caller's own
 * @event: from pmcd_metrics_get(), the index of the formula's first event
 */
struct pmcd_metric {
	const char *name;
	const char *unit;
	const char *group;
	const char *formula;
	const char *source;
	size_t event;
};

/**
 * pmcd_metrics_list() - go through some metrics, and say what events each needs
 * @wanted: groups, names of metrics and NAME=FORMULA, with commas between. The group "all" has
 *	every metric that is built in for this CPU, and NULL stands for that.
 * @visit: is called for each metric, with its events as a list for pmcd_open(). The arguments
 *	last until it returns.
 * @context: is passed on to @visit
 *
 * Return: 0 or a negative errno.
 */
int pmcd_metrics_list(const char *wanted,
		      void (*visit)(const struct pmcd_metric *metric, const char *events,
				    void *context),
		      void *context);

/**
 * pmcd_metrics_find() - find the metrics for events that were counted together
 * @metrics: receives them, or NULL after a failure
 * @events: the name of each event, as from pmcd_event_name()
 * @nr_events: the length of @events, which is at most PMCD_MAX_EVENTS
 * @wanted: as for pmcd_metrics_list()
 *
 * A metric is left out unless all of its events are there, for the same modes and cores. If they
 * are there more than once, as for user mode and for kernel mode, so is the metric. Each further
 * one has "@" and its first event after its name.
 *
 * Return: 0 or a negative errno.
 */
int pmcd_metrics_find(struct pmcd_metrics **metrics, const char * const *events,
		      unsigned int nr_events, const char *wanted);

/**
 * pmcd_metrics_get() - one of the metrics that were found
 * @metrics: from pmcd_metrics_find(), or NULL
 * @index: which
 *
 * Return: a description that lasts as long as @metrics, or NULL if @index is past the end.
 */
const struct pmcd_metric *pmcd_metrics_get(const struct pmcd_metrics *metrics, unsigned int index);

/**
 * pmcd_metrics_value() - work a metric out
 * @metrics: from pmcd_metrics_find()
 * @index: which
 * @counts: one for each of the events that pmcd_metrics_find() was given
 *
 * Return: the value, or NaN after a division by zero.
 */
double pmcd_metrics_value(const struct pmcd_metrics *metrics, unsigned int index,
			  const double *counts);

/**
 * pmcd_metrics_free() - free metrics
 * @metrics: from pmcd_metrics_find(), or NULL
 */
void pmcd_metrics_free(struct pmcd_metrics *metrics);

/**
 * enum pmcd_verdict - how some samples compare with others
 * @PMCD_TOO_FEW_SAMPLES: there is no interval
 * @PMCD_NO_DIFFERENCE_SEEN: the interval contains zero
 * @PMCD_LESS: the interval is below zero
 * @PMCD_MORE: the interval is above zero
 */
enum pmcd_verdict {
	PMCD_TOO_FEW_SAMPLES	= 0,
	PMCD_NO_DIFFERENCE_SEEN	= 1,
	PMCD_LESS		= 2,
	PMCD_MORE		= 3
};

/**
 * enum pmcd_statistic - what an interval is about
 * @PMCD_OF_MEDIAN: the typical sample
 * @PMCD_OF_MEAN: the mean, which differs though the medians agree
 * @PMCD_OF_TAIL: what the greatest quarter of the samples adds to the mean, which differs
 *	though no difference is seen in the other two
 */
enum pmcd_statistic {
	PMCD_OF_MEDIAN	= 0,
	PMCD_OF_MEAN	= 1,
	PMCD_OF_TAIL	= 2
};

/**
 * struct pmcd_difference - by how much some samples exceed others
 * @low: the lower end of the 95% confidence interval, in the samples' own unit
 * @high: its upper end
 * @verdict: an enum pmcd_verdict
 * @statistic: an enum pmcd_statistic
 */
struct pmcd_difference {
	double low;
	double high;
	uint32_t verdict;
	uint32_t statistic;
};

#define PMCD_IN_TURNS	(1U << 0)	/* both lists cover the same time, so drift cancels out */

/**
 * pmcd_compare() - find out whether two lists of samples differ
 * @difference: receives the interval for @second less @first
 * @first: samples in the order of their taking
 * @nr_first: the length of @first
 * @second: the other samples, likewise
 * @nr_second: the length of @second
 * @flags: PMCD_IN_TURNS
 *
 * An interval takes six samples in each list, or without PMCD_IN_TURNS four. Put NAN in the place
 * of a sample that is to be left out, so that the two lists stay in step. With PMCD_IN_TURNS and
 * 40 samples or more, the means and the tails are compared too.
 *
 * Return: 0 or a negative errno.
 */
int pmcd_compare(struct pmcd_difference *difference, const double *first, size_t nr_first,
		 const double *second, size_t nr_second, unsigned int flags);

/**
 * pmcd_describe_difference() - put a difference into words, such as "+4.80% to +5.10%"
 * @text: receives the words
 * @size: the size of @text. 64 bytes are enough.
 * @difference: from pmcd_compare()
 * @base: what stands for 100%. With 0, the interval is given in the samples' own unit.
 */
void pmcd_describe_difference(char *text, size_t size, const struct pmcd_difference *difference,
			      double base);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
