// SPDX-License-Identifier: MIT
/* The table of the top functions. */
#include <inttypes.h>
#include <pmcdirect_text.h>

#include "base/files.h"
#include "base/util.h"
#include "record/profile.h"

#define SHARE_WIDTH	16
#define TOTAL_WIDTH	8
#define OBJECT_WIDTH	20
/* Below a function stand at most so many callers or lines, each with so many percent of all. */
#define MOST_DETAILS	3
#define LEAST_DETAIL	1

static int width_for(const char *heading, int least)
{
	return (int)strlen(heading) + 2 > least ? (int)strlen(heading) + 2 : least;
}

static int put_heading(FILE *to, const char *heading, int least)
{
	fprintf(to, "%*s", width_for(heading, least) - (int)strlen(heading), "");
	pmcd_put_plain(to, heading, 0);
	return width_for(heading, least);
}

static void print_title(FILE *to, const struct profile *profile)
{
	const struct request *request = profile->request;

	fputs("\n Profile of ", to);
	fputs(request->is_of_machine ? "all CPUs" : request->processes ? "process " : "'", to);
	if (request->processes)
		pmcd_put_plain(to, request->processes, 0);
	for (char **word = request->command;
	     *word && !request->processes && !request->is_of_machine; word++) {
		pmcd_put_plain(to, *word, 0);
		putc(word[1] ? ' ' : '\'', to);
	}
	fputs(profile->events.has_kernel_mode ? ", from" : " in user mode, from", to);
	for_each_sampled(event, profile) {
		fprintf(to, "%s %" PRIu64 " samples of ", event ? "," : "",
			profile->sums[event].samples);
		pmcd_put_plain(to, profile->events.all[event].label, 0);
	}
	fprintf(to, " (%" PRIu64 " lost):\n\n", profile->lost);
}

/* Returns the column in which the functions' names begin. */
static int print_headings(FILE *to, const struct profile *profile)
{
	const struct pmcd_metric *metric;
	int used = 0;

	for_each_sampled(event, profile)
		used += put_heading(to, profile->events.all[event].label, SHARE_WIDTH);
	if (profile->request->stack_size)
		used += put_heading(to, "total", TOTAL_WIDTH);
	for (unsigned int i = 0; (metric = pmcd_metrics_get(profile->metrics, i)); i++)
		used += put_heading(to, metric->unit, TOTAL_WIDTH);
	fprintf(to, "  %-*s function\n", OBJECT_WIDTH, "object");
	return used + 3 + OBJECT_WIDTH;
}

static void print_function(FILE *to, const struct profile *profile, const struct function *function)
{
	const struct pmcd_metric *metric;

	for_each_sampled(event, profile) {
		int width = width_for(profile->events.all[event].label, SHARE_WIDTH);
		double count = function->self[event].count;

		if (profile->sums[event].samples)
			fprintf(to, "%*.1f%% +- %4.1f", width - 9,
				percent_of(profile, event, count),
				margin_of(profile, event, count));
		else
			fprintf(to, "%*s", width, "-");
	}
	if (profile->request->stack_size)
		fprintf(to, "%*.1f%%", TOTAL_WIDTH - 1, percent_of(profile, 0, *function->total));
	for (unsigned int i = 0; (metric = pmcd_metrics_get(profile->metrics, i)); i++) {
		double ratio = ratio_of(profile, function, i);

		if (isfinite(ratio))
			fprintf(to, "%*.2f", width_for(metric->unit, TOTAL_WIDTH), ratio);
		else
			fprintf(to, "%*s", width_for(metric->unit, TOTAL_WIDTH), "-");
	}
	fputs("  ", to);
	pmcd_put_plain(to, last_part_of(path_of(object_of(function))), OBJECT_WIDTH);
	putc(' ', to);
	pmcd_put_plain(to, function->name, 0);
	putc('\n', to);
}

static void print_lines(FILE *to, const struct profile *profile, const struct function *function,
			int indent)
{
	for (size_t i = 0; i < function->nr_lines && i < MOST_DETAILS; i++) {
		const struct line *line = &function->lines[i];

		if (percent_of(profile, 0, line->count) < LEAST_DETAIL)
			return;
		fprintf(to, "%*.1f%% at ", indent + 6, percent_of(profile, 0, line->count));
		pmcd_put_plain(to, last_part_of(line->file), 0);
		fprintf(to, ":%d\n", line->number);
	}
}

/* Of a function that calls itself, they are those of the outermost call in a row. */
static void print_callers(FILE *to, const struct profile *profile, const struct function *function,
			  int indent)
{
	double *counts = must(calloc(profile->nr_sorted, sizeof(*counts)));

	for_each_entry_of(struct stack, stack, &profile->stacks) {
		const struct stack *outer = stack;

		while (outer && function_of(outer) == function)
			outer = outer->key.owner;
		if (outer && outer != stack)
			counts[function_of(outer)->index] += stack->self->count;
	}
	for (int shown = 0; shown < MOST_DETAILS; shown++) {
		size_t most = 0;

		for (size_t i = 1; i < profile->nr_sorted; i++)
			most = counts[i] > counts[most] ? i : most;
		if (percent_of(profile, 0, counts[most]) < LEAST_DETAIL)
			break;
		fprintf(to, "%*.1f%% from ", indent + 6, percent_of(profile, 0, counts[most]));
		pmcd_put_plain(to, profile->sorted[most]->name, 0);
		putc('\n', to);
		counts[most] = 0;
	}
	free(counts);
}

/* A function is shown if it is among the top ones of any event. */
static bool is_shown(const struct profile *profile, const struct function *function)
{
	for_each_sampled(event, profile) {
		double share = percent_of(profile, event, function->self[event].count);

		if (share && (function->index < profile->request->nr_shown ||
			      share > 100.0 / profile->request->nr_shown))
			return true;
	}
	return false;
}

void print_profile(FILE *to, const struct profile *profile)
{
	size_t nr_others = 0;
	double others = 0;
	int indent;

	print_title(to, profile);
	indent = profile->nr_sorted ? print_headings(to, profile) : 0;
	for_each_in(function, profile->sorted, profile->nr_sorted) {
		if (!is_shown(profile, *function)) {
			nr_others += !!(*function)->self->samples;
			others += (*function)->self->count;
			continue;
		}
		print_function(to, profile, *function);
		print_lines(to, profile, *function, indent);
		if (profile->request->stack_size &&
		    percent_of(profile, 0, (*function)->self->count) >= LEAST_DETAIL)
			print_callers(to, profile, *function, indent);
	}
	if (nr_others)
		fprintf(to, "%*.1f%% in %zu more\n",
			width_for(profile->events.all->label, SHARE_WIDTH) - 9,
			percent_of(profile, 0, others), nr_others);
	putc('\n', to);
	for_each_in(warning, profile->warnings.all, profile->warnings.count) {
		fputs(" Note: ", to);
		pmcd_put_plain(to, *warning, 0);
		fputs(".\n", to);
	}
}
