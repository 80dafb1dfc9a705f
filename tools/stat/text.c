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
	double factor = pmcd_unit_of(&column->parsed)->factor;
	struct pmcd_words words = { NOT_COUNTED };

	if (is_not_supported(column))
		words = (struct pmcd_words){ "<not supported>" };
	else if (column->left_out || isnan(count))
		return words;
	else if (is_task_clock(column))
		snprintf(words.text, sizeof(words.text), "%.2f", count / 1e6);
	else if (factor != 1)
		snprintf(words.text, sizeof(words.text), "%.*f", count < factor ? 6 : 2,
			 count / factor);
	else
		words = pmcd_all_digits(round(count), 0);
	return words;
}

const char *unit_of(const struct pmcd_column *column)
{
	return is_task_clock(column) ? "msec" :
	       column->is_of_machine ? pmcd_unit_of(&column->parsed)->kernels : column->unit;
}

const char *estimates_note(const struct request *request)
{
	return *request->operands && !request->interval ?
	       "the events took turns on the counters, so some counts are estimates: --split runs "
	       "the command again for exact ones" :
	       "the events took turns on the counters, so some counts are estimates: for exact "
	       "ones count fewer, or give --split a command and no -I";
}

static struct pmcd_words with_commas(struct pmcd_words plain)
{
	size_t digits = strspn(plain.text, "0123456789");
	struct pmcd_words words = { };
	char *end = words.text;

	for (size_t i = 0; plain.text[i] && end + 2 < words.text + sizeof(words.text); i++) {
		if (i && i < digits && !((digits - i) % 3))
			*end++ = ',';
		*end++ = plain.text[i];
	}
	return words;
}

struct pmcd_words verdict_on(const struct pmcd_series *first, const struct pmcd_series *second)
{
	struct pmcd_difference difference = difference_of(first, second);

	return pmcd_difference_words(&difference, first->figure.value);
}

static int width_of_subjects(const struct results *results)
{
	return results->sets->request->grouping == BY_THREAD ? 24 :
	       results->sets->request->grouping == BY_CORE ? 12 : 8;
}

static void start_line(FILE *to, const struct results *results, size_t subject)
{
	const char *label = results->sets->subjects.all[subject].label;

	if (results->at)
		fputs(time_in_words(results->at, 6).text, to);
	if (label) {
		putc(' ', to);
		pmcd_put_plain(to, label, width_of_subjects(results));
	}
	if (results->sets->subjects.all[subject].nr_cpus)
		fprintf(to, " %4u", results->sets->subjects.all[subject].nr_cpus);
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
	bool has_spread = results->nr_runs > 1 && !results->fault && !event->left_out;
	const char *unit = unit_of(event), *cgroup = results->sets->subjects.all[subject].cgroup;
	int width = *unit ? COUNT_WIDTH - 1 - strlen(unit) : COUNT_WIDTH, used = -9;
	struct pmcd_words count = count_in_words(event, series->figure.value);
	double percent = counted_percent(results, subject, index);
	struct ratio ratio;
	bool has_ratio = find_ratio(results, subject, index, 0, &ratio);

	start_line(to, results, subject);
	fprintf(to, "%*s%s%s  ", width,
		(results->sets->request->groups_digits ? with_commas(count) : count).text,
		*unit ? " " : "", unit);
	pmcd_put_plain(to, event->label,
		       has_ratio || has_spread || cgroup || percent < 100 ? NAME_WIDTH : 0);
	if (cgroup) {
		putc(' ', to);
		pmcd_put_plain(to, cgroup, 0);
	}
	if (has_ratio)
		used = print_ratio(to, &ratio);
	if (has_spread || percent < 100)
		fprintf(to, "%*s", used < UNIT_WIDTH ? UNIT_WIDTH - used : 0, "");
	if (has_spread)
		fprintf(to, "  ( +- %5.2f%% )", error_percent_of(series));
	if (percent < 100)
		fprintf(to, "  (%.2f%%, estimate)", percent);
	if (event->is_of_machine && !event->left_out)
		fprintf(to, "  (whole %s%s)",
			results->sets->request->grouping ? "socket" : "machine",
			is_rough(results, index) ? ", rough" : "");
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
	char **words = results->line ? (char *[]){ (char *)results->line, NULL } : results->command;

	for (char **word = words; *word; word++) {
		putc(word == words ? '\'' : ' ', to);
		pmcd_put_plain(to, *word, 0);
	}
	putc('\'', to);
}

static void print_heading(FILE *to, const struct results *results)
{
	const struct request *request = results->sets->request;
	const struct tasks *named = &results->sets->subjects.named;

	fputs("\n Counts for ", to);
	if (request->cpus) {
		fputs("CPUs ", to);
		pmcd_put_plain(to, request->cpus, 0);
		fputs(request->versus ? " during " : "", to);
	}
	for (size_t i = 0; i < named->count; i++)
		fprintf(to, "%s%s %d", i ? ", " : "",
			named->all[i].is_thread ? "thread" : "process", named->all[i].id);
	fputs(request->has_every_thread ? "all threads" : "", to);
	if (request->versus || (!request->cpus && !attaches(request)))
		print_command(to, results);
	if (results->nr_runs > 1)
		fprintf(to, ", the mean of %u runs", results->nr_runs);
	if (request->modes && !(results->properties & PMCD_UNFILTERED))
		fprintf(to, " (%s mode, unless a name says otherwise)",
			request->modes == PMCD_EVENT_USER ? "user" : "kernel");
	fputs(":\n\n", to);
}

static void print_times(FILE *to, const struct results *results)
{
	const struct request *request = results->sets->request;
	const struct pmcd_series *times = results->costs;

	if (request->has_table) {
		fputs("\n The seconds of each run, and how far they are from the mean:\n", to);
		for_each_in(time, times[ELAPSED].samples, times[ELAPSED].nr_samples)
			fprintf(to, "%s  (%+.6f)\n", time_in_words(*time, 10).text,
				(*time - times[ELAPSED].figure.value) / SECOND);
	}
	fprintf(to, "\n%s  seconds time elapsed",
		time_in_words(times[ELAPSED].figure.value, 10).text);
	if (results->nr_runs > 1)
		fprintf(to, "%30s( +- %5.2f%% )", "", error_percent_of(&times[ELAPSED]));
	fputs("\n\n", to);
	if (!(has_default_events(request) || request->has_no_events || request->versus) ||
	    !counts_whole_command(request))
		return;
	fprintf(to, "%s  seconds user\n", time_in_words(times[USER].figure.value, 10).text);
	fprintf(to, "%s  seconds sys\n", time_in_words(times[SYSTEM].figure.value, 10).text);
	if (request->versus)
		fprintf(to, "%*.1f  MiB peak memory\n", COUNT_WIDTH,
			times[PEAK_MEMORY].figure.value / (1 << 20));
	putc('\n', to);
}

/* An event that was named has its line, so it needs a note only if there is more to tell. */
static bool needs_note(const struct results *results, unsigned int event)
{
	const struct pmcd_column *column = &results->report.plan->columns[event];

	return column->left_out && (event >= results->nr_named || column->left_out != -EOPNOTSUPP ||
				    strncmp(column->reason, NOT_IMPLEMENTED, strlen("this CPU")));
}

/* One line for each kind of reason. */
void print_left_out(FILE *to, const struct results *results)
{
	const struct pmcd_plan *plan = results->report.plan;
	struct pmcd_choice told = { };

	for_each_event(first, plan) {
		int result = plan->columns[first].left_out;
		bool is_named = first < results->nr_named;

		if (!needs_note(results, first) || told.has[first])
			continue;
		fputs(result == NO_COUNTERS ? " This machine has no performance counters" :
					      " Left out:", to);
		for_each_event(i, plan) {
			if (plan->columns[i].left_out != result || !needs_note(results, i) ||
			    (result != NO_COUNTERS && (is_named ? i != first : i < first)))
				continue;
			if (result != NO_COUNTERS)
				fprintf(to, "%s %s", i == first ? "" : ",", plan->columns[i].name);
			told.has[i] = true;
		}
		fputs(result == NO_COUNTERS ? "" : ", because ", to);
		pmcd_put_plain(to, result == NO_COUNTERS ? ": 'pmcdirect doctor' says why" :
				   result == -EOPNOTSUPP && !is_named ?
				   "this CPU has no such event" :
				   result != -EBUSY ? plan->columns[first].reason :
				   results->sets->request->split || results->sets->takes_turns ?
				   "too few counters are free" :
				   *results->command && !results->sets->request->interval ?
				   "no counter is left: --split makes further runs" :
				   "no counter is left: name them with -e", 0);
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
		if (may_judge(results, baseline, i))
			print_difference(to, results->report.plan->columns[i].label,
					 series_of(baseline, 0, i), series_of(results, 0, i));
	print_difference(to, "time elapsed", &baseline->costs[ELAPSED], &results->costs[ELAPSED]);
	if (counts_whole_command(results->sets->request))
		print_difference(to, "peak memory", &baseline->costs[PEAK_MEMORY],
				 &results->costs[PEAK_MEMORY]);
	putc('\n', to);
}

void print_text(FILE *to, const struct results *results, const struct results *baseline)
{
	const struct pmcd_plan *plan = results->report.plan;

	if (!results->at)
		print_heading(to, results);
	if (results->sets->request->has_only_metrics)
		print_only_metrics(to, results);
	for_each_event(i, plan) {
		if (results->sets->request->has_only_metrics || plan->columns[i].is_hidden ||
		    (plan->columns[i].left_out && i >= results->nr_named))
			continue;
		for_each_subject(subject, results)
			if (is_for(results, subject, i))
				print_line(to, results, subject, i);
	}
	if (results->at)
		return;

	print_times(to, results);
	if (runs_per_count(results) > 1 && !results->fault)
		print_likeness(to, results);
	if (baseline && !baseline->fault && !results->fault)
		print_differences(to, results, baseline);
}
