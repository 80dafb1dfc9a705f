// SPDX-License-Identifier: MIT
/* The report of stat as one JSON object. */
#include "stat/report.h"

static void write_seconds(struct pmcd_writer *writer, const char *key, double nanoseconds)
{
	pmcd_write_figure(writer, key, pmcd_figure(nanoseconds / SECOND, "s"));
}

static void write_difference(struct pmcd_writer *writer, const char *key,
			     const struct pmcd_series *first, const struct pmcd_series *second)
{
	struct pmcd_difference difference = difference_of(first, second);

	pmcd_begin_record(writer, key);
	pmcd_write_text(writer, "verdict", pmcd_verdict_word(&difference));
	pmcd_write_figure(writer, "low", pmcd_figure(difference.low, ""));
	pmcd_write_figure(writer, "high", pmcd_figure(difference.high, ""));
	pmcd_write_text(writer, "statistic", pmcd_statistic_word(&difference));
	pmcd_end_record(writer);
}

static void write_ratios(struct pmcd_writer *writer, const char *key, const struct results *results,
			 size_t subject, unsigned int event, typeof(pmcd_write_figure) *write)
{
	struct ratio ratio;

	pmcd_begin_record(writer, key);
	for (unsigned int i = 0; find_ratio(results, subject, event, i, &ratio) && ratio.name; i++)
		write(writer, ratio.name, ratio.figure);
	pmcd_end_record(writer);
}

static void write_event(struct pmcd_writer *writer, const struct results *results,
			const struct results *baseline, size_t index, unsigned int event)
{
	const struct pmcd_column *column = &results->report.plan->columns[event];
	const struct pmcd_series *series = series_of(results, index, event);
	const struct subject *subject = &results->sets->subjects.all[index];
	double percent = counted_percent(results, index, event);
	struct pmcd_figure mean = series->figure;

	pmcd_begin_record(writer, NULL);
	pmcd_write_text(writer, "name", column->label);
	pmcd_write_figure(writer, "count", pmcd_like(mean, round(mean.value)));
	pmcd_write_figure(writer, "spread_percent", pmcd_figure(error_percent_of(series), "%"));
	pmcd_begin_list(writer, "counts");
	for_each_in(run, series->samples, series->nr_samples)
		pmcd_write_figure(writer, NULL, pmcd_like(mean, *run));
	pmcd_end_list(writer);
	pmcd_write_whole(writer, "pass", column->pass);
	write_ratios(writer, "metrics", results, index, event, pmcd_write_figure);
	write_ratios(writer, "metric_doubts", results, index, event, pmcd_write_doubt);

	if (subject->cpu != PMCD_ALL_CPUS)
		pmcd_write_whole(writer, "cpu", subject->cpu);
	if (subject->label && subject->cpu == PMCD_ALL_CPUS && !subject->thread)
		pmcd_write_text(writer, "subject", subject->label);
	if (subject->cgroup)
		pmcd_write_text(writer, "cgroup", subject->cgroup);
	if (subject->thread) {
		pmcd_write_whole(writer, "thread", subject->thread->id);
		pmcd_write_text(writer, "thread_name", subject->thread->name);
	}
	if (column->is_of_machine) {
		pmcd_write_text(writer, "scope", "machine");
		pmcd_write_truth(writer, "rough", is_rough(results, event));
	}
	if (baseline && may_judge(results, baseline, event))
		write_difference(writer, "difference", series_of(baseline, index, event), series);
	pmcd_write_text(writer, "unit", mean.unit);
	pmcd_write_truth(writer, "estimate", percent < 100);
	pmcd_write_figure(writer, "counted_percent", pmcd_figure(percent, "%"));
	pmcd_end_record(writer);
}

static struct pmcd_figure instructions_per_cycle(const struct results *results)
{
	for_each_metric(derived, results->report.plan) {
		struct pmcd_figure figure =
			pmcd_metric_of(&results->report, *results->rows, derived);

		if (results->sets->subjects.count == 1 && !strcmp(figure.unit, "insn per cycle") &&
		    !results->report.plan->columns[derived->event].is_hidden &&
		    !isnan(figure.value))
			return figure;
	}
	return NO_FIGURE;
}

static void write_plan(struct pmcd_writer *writer, const struct results *results)
{
	const struct pmcd_plan *plan = results->report.plan;

	pmcd_begin_list(writer, "left_out");
	for_each_in(column, plan->columns, plan->nr_events) {
		if (!column->left_out)
			continue;
		pmcd_begin_record(writer, NULL);
		pmcd_write_text(writer, "name", column->name);
		pmcd_write_text(writer, "reason", column->reason);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	pmcd_write_whole(writer, "passes", plan->nr_passes);
	pmcd_write_truth(writer, "takes_turns", results->sets->takes_turns);
	if (runs_per_count(results) == 1 || results->fault)
		return;

	pmcd_begin_record(writer, "common_event");
	pmcd_write_text(writer, "name", plan->columns[results->common].label);
	pmcd_begin_list(writer, "counts");
	for_each_pass(pass, plan)
		pmcd_write_whole(writer, NULL, common_count(results, pass));
	pmcd_end_list(writer);
	pmcd_write_figure(writer, "difference_percent", pmcd_figure(unlikeness_of(results), "%"));
	pmcd_end_record(writer);
}

static void write_runs(struct pmcd_writer *writer, const struct results *results)
{
	size_t nr_words = 0;

	while (results->command[nr_words])
		nr_words++;
	pmcd_write_texts(writer, "command", results->command, nr_words);
	pmcd_write_text(writer, "cpus", results->sets->request->cpus);
	if (results->at)
		write_seconds(writer, "interval_end", results->at);
	if (!results->at || results->has_ended)
		pmcd_write_whole(writer, "exit_status", results->status);
	if (!results->at) {
		pmcd_write_whole(writer, "failed_runs", results->nr_failed);
		pmcd_write_truth(writer, "timed_out", results->was_stopped);
	}
	pmcd_write_whole(writer, "runs", results->nr_runs);
	write_seconds(writer, "seconds", results->costs[ELAPSED].figure.value);
}

void print_json(FILE *to, const struct results *results, const struct results *baseline,
		const struct pmcd_texts *warnings)
{
	struct pmcd_writer json = pmcd_json_writer(to), *writer = &json;
	const struct tasks *named = &results->sets->subjects.named;
	struct pmcd_context context;

	if (results->fault || (baseline && baseline->fault))
		baseline = NULL;
	writer->is_one_line = true;
	pmcd_begin_record(writer, NULL);
	write_runs(writer, results);
	pmcd_begin_list(writer, "events");
	for_each_shown(i, results->report.plan)
		for_each_subject(subject, results)
			if (is_for(results, subject, i))
				write_event(writer, results, baseline, subject, i);
	pmcd_end_list(writer);
	pmcd_write_figure(writer, "instructions_per_cycle", instructions_per_cycle(results));
	pmcd_write_text(writer, "modes", pmcd_default_modes == PMCD_EVENT_USER ? "u" :
					 pmcd_default_modes == PMCD_EVENT_KERNEL ? "k" : "uk");
	pmcd_write_truth(writer, "through_perf", results->properties & PMCD_THROUGH_PERF);
	pmcd_write_truth(writer, "unfiltered", results->properties & PMCD_UNFILTERED);
	pmcd_write_truth(writer, "cut_short", results->properties & PMCD_CUT_SHORT);
	pmcd_write_text(writer, "error", results->fault);

	if (counts_whole_command(results->sets->request)) {
		write_seconds(writer, "user_seconds", results->costs[USER].figure.value);
		write_seconds(writer, "system_seconds", results->costs[SYSTEM].figure.value);
		pmcd_write_figure(writer, "peak_memory_bytes",
				  pmcd_figure(round(results->costs[PEAK_MEMORY].figure.value), ""));
	}
	if (baseline)
		write_difference(writer, "nanoseconds_difference", &baseline->costs[ELAPSED],
				 &results->costs[ELAPSED]);
	write_plan(writer, results);
	if (named->count) {
		pmcd_begin_list(writer, "attached");
		for_each_in(task, named->all, named->count)
			pmcd_write_whole(writer, NULL, task->id);
		pmcd_end_list(writer);
	}
	pmcd_write_texts(writer, "warnings", warnings->all, warnings->count);
	pmcd_context_find(&context, NULL, results->properties);
	pmcd_write_context(writer, &context);
	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_end_record(writer);
}
