// SPDX-License-Identifier: MIT
/* Chooses the samples to keep, takes the overhead off, and compares each row with the first. */
#include <linux/perf_event.h>

#include "lib/bench/bench.h"
#include "lib/results/statistics.h"

/*
 * Samples with a context switch are dropped if enough samples had none: this many, or a quarter of
 * the valid ones.
 */
#define ENOUGH_CLEAN		30

/* Linux ticks at most once in a millisecond. The rest is for devices and for other CPUs' calls. */
#define MOST_INTERRUPTS_PER_MS	4

/**
 * struct event - one event of the current pass
 * @run: the benchmark
 * @place: the index of its count in the pass's set
 * @column: its column in the report
 * @doubt: that of its figures
 * @overlap: how much of an empty call is hidden behind the work of a longer one
 */
struct event {
	struct pmcd_bench_run *run;
	unsigned int place;
	unsigned int column;
	const char *doubt;
	double overlap;
};

static struct pmcd_bench_stats count_flags(const struct pmcd_job *job)
{
	struct pmcd_bench_stats stats = { .nr_samples = job->nr_samples, .flags = job->flags };

	for_each_in(flags, job->flags, job->nr_samples) {
		stats.nr_invalid += !!(*flags & PMCD_INVALID);
		stats.nr_switched += *flags & (PMCD_SWITCHED | PMCD_MIGRATED) &&
				     !(*flags & PMCD_INVALID);
	}
	return stats;
}

/* Returns -EIO if none is left. pmcd_error() then still has the reason for the last. */
static int choose_samples(struct pmcd_job *job)
{
	struct pmcd_bench_stats stats = count_flags(job);
	unsigned int valid = stats.nr_samples - stats.nr_invalid, clean = valid - stats.nr_switched;
	uint32_t unwanted = clean >= ENOUGH_CLEAN || 4 * clean >= valid ? ~0U : PMCD_INVALID;

	for_each_in(flags, job->flags, job->nr_samples)
		if (*flags & unwanted & ~PMCD_ROUGH)
			*flags |= PMCD_BENCH_DROPPED;
	return valid || !job->wanted ? 0 : -EIO;
}

static bool is_mostly_rough(const struct pmcd_job *job)
{
	int lead = 0;

	for_each_in(flags, job->flags, job->nr_samples)
		if (!(*flags & PMCD_BENCH_DROPPED))
			lead += *flags & PMCD_ROUGH ? 1 : -1;
	return lead >= 0;
}

static const uint64_t *counts_of(const struct event *event, const struct pmcd_job *job)
{
	return job->counts + (size_t)event->place * job->wanted;
}

/*
 * Gives @series the job's counts less @overhead, for each of @calls. A dropped sample leaves a gap.
 * Otherwise the later ones would be compared with earlier samples of another case.
 */
static int take_off(struct pmcd_series *series, const struct event *event,
		    const struct pmcd_job *job, uint64_t overhead, double calls)
{
	const uint64_t *counts = counts_of(event, job);

	series->samples = series->samples ?: calloc(job->nr_samples, sizeof(*series->samples));
	if (!series->samples)
		return pmcd_fail_for_samples();
	series->nr_samples = job->nr_samples;
	for (unsigned int i = 0; i < job->nr_samples; i++)
		series->samples[i] = job->flags[i] & PMCD_BENCH_DROPPED ? NAN :
				     counts[i] > overhead ? (counts[i] - overhead) / calls : 0;
	return 0;
}

/* Of whole samples, as they were read. @job is NULL for a baseline that the pass does without. */
static int summarize_job(struct pmcd_summary *summary, const struct event *event,
			 const struct pmcd_job *job)
{
	struct pmcd_series series = { };
	int err = 0;

	*summary = (struct pmcd_summary){ };
	if (job)
		err = take_off(&series, event, job, 0, 1) ?: pmcd_summarize(summary, &series);
	free(series.samples);
	return err;
}

/*
 * A CPU that executes out of order returns from a function while its last results are still on
 * their way. So a call costs less beside real work than it does with an empty function. What it
 * costs there is where the line through the two chains begins.
 */
static int find_overlap(struct event *event)
{
	const struct pmcd_results *results = event->run->results;
	const struct pmcd_job *chains = results->jobs + results->nr_rows;
	struct pmcd_summary empty, once, twice;
	int err;

	if (event->run->is_of_machine || !pmcd_is_timing(&results->plan.columns[event->column]))
		return 0;
	err = summarize_job(&empty, event, chains->baseline) ?:
	      summarize_job(&once, event, &chains[SHORT_CHAIN]) ?:
	      summarize_job(&twice, event, &chains[LONG_CHAIN]);
	if (!err && empty.median > 2 * once.median - twice.median)
		event->overlap = (empty.median - (2 * once.median - twice.median)) / chains->batch;
	return err;
}

/* A function that takes hardly longer than an empty one has hidden no more than that surplus. */
static double hidden_in(const struct event *event, const struct pmcd_job *job, double median,
			double empty)
{
	double hidden = event->overlap * job->batch;

	hidden = hidden < median - empty ? hidden : median - empty;
	return hidden < 0 ? 0 : (uint64_t)(hidden < empty ? hidden : empty);
}

static void fill_stats(struct pmcd_bench_stats *stats, const struct pmcd_summary *summary)
{
	stats->nr_kept = summary->count;
	stats->fine_minimum = summary->minimum;
	stats->fine_median = summary->median;
	stats->fine_maximum = summary->maximum;
	stats->fine_spread = summary->spread;
	stats->mean = summary->mean;
	stats->minimum = summary->minimum + 0.5;
	stats->median = summary->median + 0.5;
	stats->maximum = summary->maximum + 0.5;
	stats->spread = summary->spread + 0.5;
	stats->fixed_cost = NAN;
	stats->slope = NAN;
	stats->fit_error = NAN;
	stats->bytes_per_second = *stats->unit && stats->bytes && summary->median ?
				  stats->bytes * 1e9 / summary->median : NAN;
	for (unsigned int i = 0; i < stats->nr_samples; i++)
		stats->nr_below_overhead += !(stats->flags[i] & PMCD_BENCH_DROPPED) &&
					    stats->counts[i] < stats->overhead;
}

static int work_out_row(const struct event *event, unsigned int index)
{
	struct pmcd_results *results = event->run->results;
	const struct pmcd_column *column = &results->plan.columns[event->column];
	struct pmcd_bench_stats *stats = pmcd_stats_of(results, index, event->column);
	const struct pmcd_job *job = &results->jobs[index];
	struct pmcd_series *series = pmcd_need_series(&results->report, job->row, event->column);
	struct pmcd_summary empty, whole, summary;
	int err = summarize_job(&empty, event, job->baseline) ?: summarize_job(&whole, event, job);

	if (err || !series)
		return err ?: pmcd_fail_for_samples();
	*stats = count_flags(job);
	stats->name = job->row->name;
	stats->bytes = job->row->bytes;
	stats->value = job->row->value;
	stats->event = column->label;
	stats->unit = column->unit;
	stats->pass = column->pass;
	stats->properties = pmcd_properties(event->run->set);
	stats->doubt = event->doubt;
	stats->counts = counts_of(event, job);
	stats->batch = (uint64_t)job->batch * job->repeats;
	stats->overhead = empty.median - hidden_in(event, job, whole.median, empty.median);

	err = take_off(series, event, job, stats->overhead, stats->batch) ?:
	      pmcd_summarize(&summary, series);
	if (err)
		return err;
	fill_stats(stats, &summary);
	series->figure.value = summary.median;
	/* A count can be exactly zero. A time of zero only means too little to measure. */
	if (column->is_of_machine) {
		stats->bytes_per_second = NAN;
		stats->doubt = is_mostly_rough(job) ? pmcd_too_short : NULL;
	} else if (whole.median < stats->overhead + pmcd_is_timing(column)) {
		series->figure.doubt = pmcd_below_overhead;
	}
	series->figure.doubt = stats->doubt ?: series->figure.doubt;
	return 0;
}

/* An x86 CPU counts each interrupt and page fault as one more instruction, and as a branch. */
static bool counts_interrupts(const struct pmcd_event *event __attribute__((unused)))
{
#if defined(__x86_64__) || defined(__i386__)
	return event->type == PMCD_TYPE_HARDWARE &&
	       (event->config == PERF_COUNT_HW_INSTRUCTIONS ||
		event->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
#else
	return false;
#endif
}

/* The most that interrupts and page faults may have added to each of a row's figures. */
static double added_by_interrupts(const struct event *event, const struct pmcd_job *job)
{
	double milliseconds = job->spent / 1e6 / job->nr_samples / job->batch;

	if (!counts_interrupts(&event->run->results->plan.columns[event->column].parsed))
		return 0;
	return (milliseconds * MOST_INTERRUPTS_PER_MS + job->faults) / job->repeats;
}

static int compare_rows(struct pmcd_difference *difference, const struct event *event,
			const struct pmcd_job *first, const struct pmcd_job *job, double margin)
{
	const struct pmcd_series *ours = &job->row->series[event->column];
	const struct pmcd_series *theirs = &first->row->series[event->column];
	bool has_doubt = event->doubt || ours->figure.doubt == pmcd_too_short ||
			 theirs->figure.doubt == pmcd_too_short;

	return pmcd_compare_beyond(difference, theirs->samples,
				   has_doubt ? 0 : theirs->nr_samples, ours->samples,
				   ours->nr_samples, PMCD_IN_TURNS, margin);
}

/*
 * The overhead is an estimate, and is the same in all of a row's samples. So the samples cannot
 * show its error, and the interval has to allow for that where the two rows' overheads differ.
 */
static int compare_with_first(const struct event *event, unsigned int index)
{
	const struct pmcd_results *results = event->run->results;
	const struct pmcd_job *job = &results->jobs[index], *first = &results->jobs[job->first];
	const struct pmcd_bench_stats *base = pmcd_stats_of(results, job->first, event->column);
	struct pmcd_bench_stats *stats = pmcd_stats_of(results, index, event->column);
	struct pmcd_difference *difference = &stats->difference;
	struct pmcd_summary our_empty, their_empty;
	int err = summarize_job(&our_empty, event, job->baseline) ?:
		  summarize_job(&their_empty, event, first->baseline);
	double margin = fabs((double)stats->overhead - base->overhead) / stats->batch;
	double added;

	if (!err && job->baseline != first->baseline)
		margin = our_empty.spread / stats->batch + their_empty.spread / base->batch;
	err = err ?: compare_rows(difference, event, first, job, margin);
	if (err)
		return err;

	/*
	 * Of two rows that do the same, the slower one has more interrupts. If those could be all
	 * of the difference, the interval has to allow for them too.
	 */
	added = added_by_interrupts(event, difference->verdict == PMCD_MORE ? job : first);
	if ((difference->verdict == PMCD_MORE && difference->low <= added) ||
	    (difference->verdict == PMCD_LESS && difference->high >= -added))
		err = compare_rows(difference, event, first, job, margin + added);
	if (err)
		return err;
	pmcd_limit_fall(difference, difference->statistic ? base->mean : base->fine_median);
	return 0;
}

static void fit_line(const struct pmcd_results *results, unsigned int first, unsigned int column)
{
	struct pmcd_line line = pmcd_fit_line(results->jobs[first].row, results->nr_values, column);

	for (unsigned int row = first; row < first + results->nr_values; row++) {
		struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, column);

		stats->fixed_cost = line.fixed_cost;
		stats->slope = line.slope;
		stats->fit_error = line.error;
	}
}

static int work_out_event(struct pmcd_bench_run *run, unsigned int place)
{
	const struct pmcd_results *results = run->results;
	struct event event = { run, place, run->pass->columns[place] };
	int err = find_overlap(&event);

	if (!pmcd_is_software(&results->plan.columns[event.column], PMCD_SOFTWARE_TIME))
		event.doubt = run->doubt;
	for_each_case(row, results) {
		err = err ?: work_out_row(&event, row) ?: compare_with_first(&event, row);
		if (!err && results->nr_values && (row + 1) % results->nr_values == 0)
			fit_line(results, row + 1 - results->nr_values, event.column);
	}
	return err;
}

int pmcd_work_out_figures(struct pmcd_bench_run *run)
{
	int err = 0;

	for_each_in(job, run->results->jobs, run->nr_jobs)
		err = err ?: choose_samples(job);
	for (unsigned int place = 0; !err && place < run->pass->count; place++)
		err = work_out_event(run, place);
	return err;
}
