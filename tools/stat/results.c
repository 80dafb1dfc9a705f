// SPDX-License-Identifier: MIT
/* Keeps the counts of all runs in a report, and finds what stands beside them. */
#include <linux/perf_event.h>

#include "base/util.h"
#include "common/event_tables.h"
#include "stat/results.h"

#define LONGEST_TICK	(SECOND / 100.0)
/* The standard error, as a fraction, above which GHz of one mode is not shown. */
#define SPEED_ERROR	0.05

void prepare_results(struct results *results)
{
	struct pmcd_report *report = &results->report;

	results->rows = must(calloc(results->sets->subjects.count, sizeof(*results->rows)));
	results->turns = must(calloc(results->sets->subjects.count,
				     report->plan->nr_passes * sizeof(*results->turns)));
	for (unsigned int i = 0; i < results->sets->subjects.count; i++) {
		results->rows[i] = must(pmcd_need_row(report, (struct pmcd_row){
			&report->root, results->sets->subjects.all[i].label ?: "",
			.namesake = i }));
		must(pmcd_need_series(report, results->rows[i], 0));
	}
}

/* Replaces the sample at @index, or adds it. */
void store_sample(struct pmcd_series *series, size_t index, double sample)
{
	series->nr_samples = index;
	must_work(pmcd_add_sample(series, sample));
}

void store_cost(struct results *results, unsigned int run, enum cost cost, double amount)
{
	store_sample(&results->costs[cost], (size_t)run * runs_per_count(results) +
		     (results->sets->passes - results->report.plan->passes), amount);
}

static double nanoseconds_in(struct timeval time)
{
	return time.tv_sec * 1e9 + time.tv_usec * 1e3;
}

/* Returns a negative number for an event that the sets count. */
static double used(const struct pmcd_column *column, const struct rusage *usage)
{
	if (pmcd_is_software(column, PMCD_SOFTWARE_USER_TIME))
		return usage ? nanoseconds_in(usage->ru_utime) : NAN;
	if (pmcd_is_software(column, PMCD_SOFTWARE_SYSTEM_TIME))
		return usage ? nanoseconds_in(usage->ru_stime) : NAN;
	return usage && pmcd_is_software(column, PERF_COUNT_SW_CONTEXT_SWITCHES) &&
	       !strcmp(column->name, FROM_USAGE) ? usage->ru_nvcsw + usage->ru_nivcsw : -1;
}

/* Call this after the counts are stored. @usage is NULL if no command has ended. */
void store_usage(struct results *results, unsigned int run, const struct rusage *usage)
{
	for_each_in(pass, results->sets->passes, results->sets->nr_passes) {
		for_each_in(column, pass->columns, pass->count) {
			double amount = used(&results->report.plan->columns[*column], usage);

			if (!(amount < 0))
				store_sample(&results->rows[0]->series[*column], run, amount);
		}
	}
	if (!usage)
		return;
	store_cost(results, run, USER, nanoseconds_in(usage->ru_utime));
	store_cost(results, run, SYSTEM, nanoseconds_in(usage->ru_stime));
	store_cost(results, run, PEAK_MEMORY, usage->ru_maxrss * 1024.0);
}

void store_times(struct results *results, size_t subject, const struct pmcd_pass *pass,
		 unsigned int run, struct pmcd_times times)
{
	const struct pmcd_plan *plan = results->report.plan;
	struct pmcd_times *sum = &results->turns[subject * plan->nr_passes + (pass - plan->passes)];

	sum->enabled = (run ? sum->enabled : 0) + times.enabled;
	sum->running = (run ? sum->running : 0) + times.running;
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
	for (int i = 0; i < NR_COSTS; i++)
		finish_series(&results->costs[i],
			      (size_t)results->nr_runs * runs_per_count(results), NULL);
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
	double own = results->costs[is_user ? USER : SYSTEM].figure.value;
	double other = results->costs[is_user ? SYSTEM : USER].figure.value;
	double ticks = own * results->nr_runs / LONGEST_TICK;

	if (cycles->parsed.flags & PMCD_EVENT_PMU_MASK ||
	    !counts_whole_command(results->sets->request) ||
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
	const struct pmcd_pass *pass = results->sets->takes_turns ?
				       plan->passes : &plan->passes[plan->columns[event].pass];
	double count = series_of(results, subject, event)->figure.value;

	if (is_task_clock(&plan->columns[event])) {
		count /= results->costs[ELAPSED].figure.value;
		*ratio = (struct ratio){ "cpus_utilized", { count, "CPUs utilized" }, 3 };
		return true;
	}
	if (plan->columns[event].is_of_machine)
		return false;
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
		if (is_rough(results, event))
			ratio->figure.doubt = ratio->figure.doubt ?: "the run was too short for it";
		return true;
	}
	return !index && find_rate(results, subject, event, ratio);
}

/* The share of the time for which the event had a counter. Below 100, its count is an estimate. */
double counted_percent(const struct results *results, size_t subject, unsigned int event)
{
	const struct pmcd_plan *plan = results->report.plan;
	size_t turn = subject * plan->nr_passes + plan->columns[event].pass;
	struct pmcd_times times = results->turns[turn];

	if (!takes_turns(&plan->columns[event]) || plan->columns[event].left_out ||
	    times.running >= times.enabled)
		return 100;
	return fmin(99.99, 100.0 * times.running / times.enabled);
}

bool is_rough(const struct results *results, unsigned int event)
{
	return results->report.plan->columns[event].is_of_machine &&
	       results->costs[ELAPSED].figure.value < results->rough_ns;
}

/* An estimate, or a rough count, gets no verdict. */
bool may_judge(const struct results *results, const struct results *baseline, unsigned int event)
{
	return counted_percent(results, 0, event) == 100 && !is_rough(results, event) &&
	       counted_percent(baseline, 0, event) == 100 && !is_rough(baseline, event);
}

bool has_estimates(const struct results *results)
{
	for_each_shown(i, results->report.plan)
		for_each_subject(subject, results)
			if (counted_percent(results, subject, i) < 100)
				return true;
	return false;
}

/* As for perf, each name after -G is for the event in its place, unless it is the only one. */
bool is_for(const struct results *results, size_t subject, unsigned int event)
{
	const struct subjects *subjects = &results->sets->subjects;

	/* Only one CPU or core of each socket has its count. */
	if (results->report.plan->columns[event].is_of_machine && subjects->count > 1 &&
	    !results->report.plan->columns[event].left_out && !results->fault)
		return !isnan(series_of(results, subject, event)->figure.value);
	return !results->sets->request->pairs_cgroups || subjects->nr_cgroups == 1 ||
	       event >= subjects->nr_cgroups ||
	       !strcmp(subjects->cgroups[event], subjects->all[subject].cgroup);
}
