// SPDX-License-Identifier: MIT
/* Keeps the counts of all runs in a report, and finds what stands beside them. */
#include <linux/perf_event.h>

#include "base/util.h"
#include "stat/results.h"

#define LONGEST_TICK	(SECOND / 100.0)
/* The standard error, as a fraction, above which GHz of one mode is not shown. */
#define SPEED_ERROR	0.05

void prepare_results(struct results *results)
{
	struct pmcd_report *report = &results->report;

	results->rows = must(calloc(results->sets->nr_subjects, sizeof(*results->rows)));
	for (unsigned int i = 0; i < results->sets->nr_subjects; i++) {
		results->rows[i] = must(pmcd_need_row(report, (struct pmcd_row){
			&report->root, results->sets->subjects[i].label ?: "", .namesake = i }));
		must(pmcd_need_series(report, results->rows[i], 0));
	}
}

/* Replaces the sample at @index, or adds it. */
void store_sample(struct pmcd_series *series, size_t index, double sample)
{
	series->nr_samples = index;
	must_work(pmcd_add_sample(series, sample));
}

/* The samples of a run that was stopped are dropped. */
static void finish_series(struct pmcd_series *series, size_t most, const char *fault)
{
	series->nr_samples = series->nr_samples < most ? series->nr_samples : most;
	series->figure.value = fault ? NAN : series->nr_samples ? pmcd_mean(series) : 0;
	series->figure.doubt = fault;
}

/* Works the means out. Call this before each report. */
void finish_results(struct results *results)
{
	for_each_row(row, &results->report)
		for_each_in(series, row->series, row->nr_series)
			finish_series(series, results->fault ? 0 : results->nr_runs,
				      results->fault);
	for (int i = 0; i < NR_TIMES; i++)
		finish_series(&results->times[i],
			      (size_t)results->nr_runs * results->report.plan->nr_passes, NULL);
}

/* As for perf: the standard error of the mean, in percent of it. */
double error_percent_of(const struct pmcd_series *series)
{
	return series->figure.value ? 100 * pmcd_error_of_mean(series) / series->figure.value : 0;
}

/* Compares the samples of two commands, whose runs were taken in turns. */
struct pmcd_difference difference_of(const struct pmcd_series *first,
				     const struct pmcd_series *second)
{
	size_t count = fmin(first->nr_samples, second->nr_samples);
	struct pmcd_difference difference;

	must_work(!pmcd_compare(&difference, first->samples, count, second->samples, count,
				PMCD_IN_TURNS));
	pmcd_limit_fall(&difference, first->figure.value);
	return difference;
}

double common_count(const struct results *results, const struct pmcd_pass *pass)
{
	double sum = 0;

	for_each_in(column, pass->columns, pass->count)
		if (results->report.plan->columns[*column].event == results->common)
			for_each_row(row, &results->report)
				sum += row->series[*column].figure.value;
	return round(sum);
}

/* How far apart the passes' counts of their common event are, in percent of the greatest. */
double unlikeness_of(const struct results *results)
{
	double least = INFINITY, most = 0;

	for_each_pass(pass, results->report.plan) {
		least = fmin(least, common_count(results, pass));
		most = fmax(most, common_count(results, pass));
	}
	return most ? 100 * (most - least) / most : 0;
}

/* perf shows it in milliseconds, and everything else as it is counted. */
bool is_task_clock(const struct pmcd_column *column)
{
	return pmcd_is_software(column, PERF_COUNT_SW_TASK_CLOCK);
}

/*
 * task-clock has both modes. Linux parts the command's time by the mode that it finds at each tick,
 * which is good enough only if there were many, or if nearly all found the same.
 */
static bool find_speed(const struct results *results, const struct pmcd_column *cycles,
		       double count, struct ratio *ratio)
{
	bool is_user = cycles->parsed.flags == PMCD_EVENT_USER;
	double own = results->times[is_user ? USER : SYSTEM].figure.value;
	double other = results->times[is_user ? SYSTEM : USER].figure.value;
	double ticks = own * results->nr_runs / LONGEST_TICK;

	if (cycles->parsed.flags & PMCD_EVENT_PMU_MASK || !has_own_times(results) ||
	    (cycles->parsed.flags & PMCD_EVENT_USER && cycles->parsed.flags & PMCD_EVENT_KERNEL) ||
	    results->properties & PMCD_UNFILTERED ||
	    !(sqrt((other + LONGEST_TICK) / (own + other) / ticks) < SPEED_ERROR))
		return false;
	*ratio = (struct ratio){ "ghz", { count / own, "GHz" }, 3 };
	return true;
}

/* What perf shows beside a count that has no metric, if task-clock was counted with it. */
static bool find_rate(const struct results *results, size_t subject, unsigned int event,
		      struct ratio *ratio)
{
	static const char * const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	const struct pmcd_plan *plan = results->report.plan;
	const struct pmcd_pass *pass = &plan->passes[plan->columns[event].pass];
	double count = series_of(results, subject, event)->figure.value;

	if (is_task_clock(&plan->columns[event])) {
		count /= results->times[ELAPSED].figure.value;
		*ratio = (struct ratio){ "cpus_utilized", { count, "CPUs utilized" }, 3 };
		return true;
	}
	if (plan->columns[event].parsed.type == PMCD_TYPE_HARDWARE &&
	    plan->columns[event].parsed.config == PERF_COUNT_HW_CPU_CYCLES)
		return find_speed(results, &plan->columns[event], count, ratio);
	for_each_in(column, pass->columns, pass->count) {
		size_t scale = 0;

		if (!is_task_clock(&plan->columns[*column]))
			continue;
		count *= SECOND / series_of(results, subject, *column)->figure.value;
		for (; isfinite(count) && count > 1000 && scale + 1 < ARRAY_SIZE(units); scale++)
			count /= 1000;
		*ratio = (struct ratio){ NULL, { isfinite(count) ? count : NAN, units[scale] }, 3 };
		return true;
	}
	return false;
}

/* Goes through the metrics that stand beside an event's count. Returns false past the last. */
bool find_ratio(const struct results *results, size_t subject, unsigned int event,
		unsigned int index, struct ratio *ratio)
{
	const struct pmcd_plan *plan = results->report.plan;
	unsigned int found = 0;

	if (results->fault || pmcd_next_shown(plan, event) != event)
		return false;
	for_each_metric(derived, plan) {
		const struct pmcd_metric *metric = derived->metric;

		if (derived->event != event || found++ != index)
			continue;
		*ratio = (struct ratio){
			metric->name,
			pmcd_metric_of(&results->report, results->rows[subject], derived),
			!metric->source || !strcmp(metric->unit, "GHz") ? 3 : 2
		};
		return true;
	}
	return !index && find_rate(results, subject, event, ratio);
}

/* Whether the command's user and system time are those of what was counted. */
bool has_own_times(const struct results *results)
{
	const struct request *request = results->sets->request;

	return *results->command && !request->cpus && !request->tasks && !request->delay &&
	       !request->interval;
}
