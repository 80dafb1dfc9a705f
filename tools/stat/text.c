// SPDX-License-Identifier: MIT
/* The report of stat for people, whose lines are laid out as those of perf stat. */
#include <pmcdirect_text.h>

#include "stat/report.h"

#define COUNT_WIDTH	20
#define NAME_WIDTH	24
#define UNIT_WIDTH	15

struct pmcd_words time_in_words(double nanoseconds, int width)
{
	struct pmcd_words words;

	snprintf(words.text, sizeof(words.text), "%*.9f", width + 10, nanoseconds / SECOND);
	return words;
}

struct pmcd_words count_in_words(const struct pmcd_column *column, double count)
{
	struct pmcd_words words = { NOT_COUNTED };

	if (is_task_clock(column) && !isnan(count))
		snprintf(words.text, sizeof(words.text), "%.2f", count / 1e6);
	else if (!isnan(count))
		words = pmcd_all_digits(round(count), 0);
	return words;
}

struct pmcd_words verdict_on(const struct pmcd_series *first, const struct pmcd_series *second)
{
	struct pmcd_difference difference = difference_of(first, second);

	return pmcd_difference_words(&difference, first->figure.value);
}

static int width_of_subjects(const struct results *results)
{
	return results->sets->request->per_thread ? 24 : 8;
}

static void start_line(FILE *to, const struct results *results, size_t subject)
{
	const char *label = results->sets->subjects[subject].label;

	if (results->at)
		fputs(time_in_words(results->at, 6).text, to);
	if (label) {
		putc(' ', to);
		pmcd_put_plain(to, label, width_of_subjects(results));
	}
}

/* Returns how many columns the unit has taken. */
static int print_ratio(FILE *to, const struct ratio *ratio)
{
	bool is_percent = ratio->figure.unit[0] == '%';
	const char *mark = ratio->figure.doubt ? " (?)" : "";

	if (isnan(ratio->figure.value))
		fprintf(to, " # %6s", "-");
	else
		fprintf(to, " # %6.*f", ratio->places, ratio->figure.value);
	fputs(is_percent ? "" : " ", to);
	pmcd_put_plain(to, ratio->figure.unit, 0);
	fputs(mark, to);
	return !is_percent + strlen(ratio->figure.unit) + strlen(mark);
}

static void print_line(FILE *to, const struct results *results, size_t subject, unsigned int index)
{
	const struct pmcd_column *event = &results->report.plan->columns[index];
	const struct pmcd_series *series = series_of(results, subject, index);
	bool has_spread = results->nr_runs > 1 && !results->fault;
	const char *unit = is_task_clock(event) ? "msec" : "";
	int width = *unit ? COUNT_WIDTH - 1 - strlen(unit) : COUNT_WIDTH, used = -9;
	struct ratio ratio;
	bool has_ratio = find_ratio(results, subject, index, 0, &ratio);

	start_line(to, results, subject);
	fprintf(to, "%*s%s%s  ", width, count_in_words(event, series->figure.value).text,
		*unit ? " " : "", unit);
	pmcd_put_plain(to, event->label, has_ratio || has_spread ? NAME_WIDTH : 0);
	if (has_ratio)
		used = print_ratio(to, &ratio);
	if (has_spread)
		fprintf(to, "%*s  ( +- %5.2f%% )", used < UNIT_WIDTH ? UNIT_WIDTH - used : 0, "",
			error_percent_of(series));
	putc('\n', to);

	for (unsigned int i = 1; find_ratio(results, subject, index, i, &ratio); i++) {
		start_line(to, results, subject);
		fprintf(to, "%*s", COUNT_WIDTH + 2 + NAME_WIDTH, "");
		print_ratio(to, &ratio);
		putc('\n', to);
	}
}

static void print_command(FILE *to, const struct results *results)
{
	char **words = results->command + (results->sets->request->versus ? 2 : 0);

	for (char **word = words; *word; word++) {
		putc(word == words ? '\'' : ' ', to);
		pmcd_put_plain(to, *word, 0);
	}
	putc('\'', to);
}

static void print_heading(FILE *to, const struct results *results)
{
	const struct request *request = results->sets->request;
	const struct tasks *named = &results->sets->named;

	fputs("\n Counts for ", to);
	if (request->cpus) {
		fputs("CPUs ", to);
		pmcd_put_plain(to, request->cpus, 0);
		fputs(request->versus ? " during " : "", to);
	}
	for (size_t i = 0; i < named->count; i++)
		fprintf(to, "%s%s %d", i ? ", " : "", request->of_threads ? "thread" : "process",
			named->all[i].id);
	if (request->versus || (!request->cpus && !named->count))
		print_command(to, results);
	if (results->nr_runs > 1)
		fprintf(to, ", the mean of %u runs", results->nr_runs);
	fputs(results->properties & PMCD_UNFILTERED ? ":\n\n" :
	      " (user mode, unless a name says otherwise):\n\n", to);
}

static void print_times(FILE *to, const struct results *results)
{
	const struct pmcd_series *times = results->times;

	fprintf(to, "\n%s  seconds time elapsed",
		time_in_words(times[ELAPSED].figure.value, 10).text);
	if (results->nr_runs > 1)
		fprintf(to, "%30s( +- %5.2f%% )", "", error_percent_of(&times[ELAPSED]));
	fputs("\n\n", to);
	if (!has_default_events(results->sets->request) || !has_own_times(results))
		return;
	fprintf(to, "%s  seconds user\n", time_in_words(times[USER].figure.value, 10).text);
	fprintf(to, "%s  seconds sys\n\n", time_in_words(times[SYSTEM].figure.value, 10).text);
}

/* One line for each kind of reason. */
void print_left_out(FILE *to, const struct pmcd_plan *plan)
{
	struct pmcd_choice told = { };

	for_each_event(first, plan) {
		int result = plan->columns[first].left_out;

		if (!result || told.has[first])
			continue;
		fputs(" Left out:", to);
		for_each_event(i, plan) {
			if (plan->columns[i].left_out != result)
				continue;
			fprintf(to, "%s %s", i == first ? "" : ",", plan->columns[i].name);
			told.has[i] = true;
		}
		fputs(", because ", to);
		pmcd_put_plain(to, result == -EOPNOTSUPP ? "this CPU has no such event" :
				   result == -EBUSY ?
					   "no counter is left: --split makes further runs" :
				   plan->columns[first].reason, 0);
		fputs(".\n", to);
	}
}

void print_likeness(FILE *to, const struct results *results)
{
	const struct pmcd_plan *plan = results->report.plan;

	fprintf(to, " The events were split over %u runs, whose ", plan->nr_passes);
	pmcd_put_plain(to, plan->columns[results->common].label, 0);
	fprintf(to, " differ by %.2f%%.\n", unlikeness_of(results));
}

static void print_difference(FILE *to, const char *label, const struct pmcd_series *first,
			     const struct pmcd_series *second)
{
	double change = 100 * second->figure.value / first->figure.value - 100;

	fprintf(to, "%*s  ", COUNT_WIDTH,
		isfinite(change) ? pmcd_signed_words(change, "%").text : "-");
	pmcd_put_plain(to, label, NAME_WIDTH);
	fprintf(to, " %s\n", verdict_on(first, second).text);
}

static void print_differences(FILE *to, const struct results *results,
			      const struct results *baseline)
{
	putc(' ', to);
	print_command(to, results);
	fputs(" against ", to);
	print_command(to, baseline);
	fputs(", with the difference at 95%:\n\n", to);
	for_each_shown(i, results->report.plan)
		print_difference(to, results->report.plan->columns[i].label,
				 series_of(baseline, 0, i), series_of(results, 0, i));
	print_difference(to, "time elapsed", &baseline->times[ELAPSED], &results->times[ELAPSED]);
	putc('\n', to);
}

void print_text(FILE *to, const struct results *results, const struct results *baseline)
{
	if (!results->at)
		print_heading(to, results);
	for_each_shown(i, results->report.plan)
		for_each_subject(subject, results)
			print_line(to, results, subject, i);
	if (results->at)
		return;

	print_times(to, results);
	if (results->report.plan->nr_passes > 1 && !results->fault)
		print_likeness(to, results);
	if (baseline && !baseline->fault && !results->fault)
		print_differences(to, results, baseline);
}
