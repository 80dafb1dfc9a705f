// SPDX-License-Identifier: MIT
/* Keeps the counts of all runs, and works means, spreads and metrics out from them. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "stat/results.h"

static size_t counts_in_run(const struct results *results)
{
	return results->sets->nr_subjects * results->plan->nr_counts;
}

void prepare_results(struct results *results)
{
	unsigned int runs = results->sets->request->runs;

	results->counts = must(calloc(runs, counts_in_run(results) * sizeof(uint64_t)));
	results->times = must(calloc(runs, results->plan->nr_passes * NR_TIMES * sizeof(uint64_t)));
}

/* Returns an array with a count for each event of the pass. */
uint64_t *counts_of(const struct results *results, unsigned int run, size_t subject,
		    const struct pass *pass)
{
	return results->counts + run * counts_in_run(results) + subject * results->plan->nr_counts +
	       pass->first;
}

/* The nanoseconds of each enum time_kind. */
uint64_t *times_of(const struct results *results, unsigned int run, const struct pass *pass)
{
	const struct plan *plan = results->plan;

	return results->times + ((size_t)run * plan->nr_passes + (pass - plan->passes)) * NR_TIMES;
}

/* Returns the pass from which the report takes that event's count, or NULL if it has none. */
const struct pass *pass_of(const struct plan *plan, unsigned int event)
{
	for_each_pass(pass, plan)
		if (pass->events.has[event] && !plan->events.all[event].is_hidden)
			return pass;
	return NULL;
}

static struct samples samples_at(const struct results *results, size_t subject,
				 const struct pass *pass, unsigned int place)
{
	return (struct samples){ counts_of(results, 0, subject, pass) + place,
				 counts_in_run(results), results->nr_runs };
}

struct samples event_samples(const struct results *results, size_t subject, unsigned int event)
{
	const struct pass *pass = pass_of(results->plan, event);

	return samples_at(results, subject, pass, pass->places[event]);
}

/* Returns the times of every pass of every run. */
struct samples time_samples(const struct results *results, enum time_kind kind)
{
	return (struct samples){ results->times + kind, NR_TIMES,
				 (size_t)results->nr_runs * results->plan->nr_passes };
}

/* Returns the rounded mean. It never forms the sum, which could overflow. */
uint64_t mean_of(struct samples samples)
{
	uint64_t whole = 0, rest = samples.count / 2;

	for (size_t i = 0; i < samples.count; i++) {
		whole += samples.first[i * samples.stride] / samples.count;
		rest += samples.first[i * samples.stride] % samples.count;
	}
	return whole + rest / samples.count;
}

static double fine_mean_of(struct samples samples)
{
	double sum = 0;

	for (size_t i = 0; i < samples.count; i++)
		sum += samples.first[i * samples.stride];
	return sum / samples.count;
}

/* As for perf: the standard error of the mean, in percent of it. */
double spread_of(struct samples samples)
{
	double mean = fine_mean_of(samples), squares = 0, runs = samples.count;

	for (size_t i = 0; i < samples.count; i++)
		squares += pow(samples.first[i * samples.stride] - mean, 2);
	return mean && runs > 1 ? 100 * sqrt(squares / (runs - 1) / runs) / mean : 0;
}

/* Compares the samples of two commands, whose runs were taken in turns. */
struct pmcd_difference difference_of(struct samples first, struct samples second)
{
	size_t count = first.count < second.count ? first.count : second.count;
	double *both = must(calloc(2 * count, sizeof(*both)));
	struct pmcd_difference difference;

	for (size_t i = 0; i < count; i++) {
		both[i] = first.first[i * first.stride];
		both[count + i] = second.first[i * second.stride];
	}
	pmcd_compare(&difference, both, count, both + count, count, PMCD_IN_TURNS);
	free(both);
	return difference;
}

uint64_t common_count(const struct results *results, const struct pass *pass)
{
	unsigned int place = pass->places[results->plan->common];
	uint64_t sum = 0;

	for (size_t subject = 0; subject < results->sets->nr_subjects; subject++)
		sum += mean_of(samples_at(results, subject, pass, place));
	return sum;
}

/* How far apart the passes' counts of their common event are, in percent of the greatest. */
double unlikeness_of(const struct results *results)
{
	double least = INFINITY, most = 0;

	for_each_pass(pass, results->plan) {
		least = fmin(least, common_count(results, pass));
		most = fmax(most, common_count(results, pass));
	}
	return most ? 100 * (most - least) / most : 0;
}

static struct ratio metric_in(const struct results *results, size_t subject,
			      const struct pass *pass, unsigned int index)
{
	const struct pmcd_metric *metric = pmcd_metrics_get(pass->metrics, index);
	double counts[PMCD_MAX_EVENTS];

	for (unsigned int place = 0; place < pass->count; place++)
		counts[place] = fine_mean_of(samples_at(results, subject, pass, place));
	return (struct ratio){ metric->name, metric->unit,
			       pmcd_metrics_value(pass->metrics, index, counts),
			       !metric->source || !strcmp(metric->unit, "GHz") ? 3 : 2 };
}

static bool is_in_earlier_pass(const struct plan *plan, const struct pass *pass, const char *name)
{
	const struct pmcd_metric *metric;

	for (const struct pass *earlier = plan->passes; earlier < pass; earlier++)
		for (unsigned int i = 0; (metric = pmcd_metrics_get(earlier->metrics, i)); i++)
			if (!strcmp(metric->name, name))
				return true;
	return false;
}

/* What perf shows beside a count that has no metric, if task-clock was counted with it. */
static bool find_rate(const struct results *results, size_t subject, unsigned int event,
		      struct ratio *ratio)
{
	static const char * const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	const struct events *events = &results->plan->events;
	const struct pass *pass = pass_of(results->plan, event);
	double count = fine_mean_of(event_samples(results, subject, event));

	if (events->all[event].is_clock) {
		*ratio = (struct ratio){ "cpus_utilized", "CPUs utilized",
					 count / fine_mean_of(time_samples(results, ELAPSED)), 3 };
		return true;
	}
	for_each_event(i, events) {
		if (!events->all[i].is_clock || !pass->events.has[i])
			continue;
		count *= SECOND / fine_mean_of(samples_at(results, subject, pass, pass->places[i]));
		*ratio = (struct ratio){ NULL, *units, isfinite(count) ? count : NAN, 3 };
		for (size_t n = 1; n < ARRAY_SIZE(units) && ratio->value > 1000; n++)
			*ratio = (struct ratio){ NULL, units[n], ratio->value / 1000, 3 };
		return true;
	}
	return false;
}

/* Goes through the metrics that stand beside an event's count. Returns false past the last. */
bool find_ratio(const struct results *results, size_t subject, unsigned int event,
		unsigned int index, struct ratio *ratio)
{
	const struct pmcd_metric *metric;
	unsigned int found = 0;

	if (results->fault || !pass_of(results->plan, event))
		return false;
	for_each_pass(pass, results->plan) {
		for (unsigned int i = 0; (metric = pmcd_metrics_get(pass->metrics, i)); i++) {
			if (!pass->events.has[event] || metric->event != pass->places[event] ||
			    is_in_earlier_pass(results->plan, pass, metric->name) ||
			    found++ != index)
				continue;
			*ratio = metric_in(results, subject, pass, i);
			return true;
		}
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
