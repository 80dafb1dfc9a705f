// SPDX-License-Identifier: MIT
/* Adds the stacks up for each function, and works out the shares and their margins. */
#include <inttypes.h>

#include "base/util.h"
#include "record/profile.h"

/* With fewer, a share's margin can be more than ten points. */
#define LEAST_SAMPLES		100
/* A ratio of fewer samples would be off by more than two fifths. */
#define LEAST_FOR_RATIO		25
/* A normal variable is within so many standard deviations in 95% of the cases. */
#define DEVIATIONS		1.96

double percent_of(const struct profile *profile, unsigned int event, double count)
{
	return count ? 100 * count / profile->sums[event].count : 0;
}

/*
 * In percentage points, at 95%, by Agresti and Coull's interval. Samples that stand for different
 * counts are worth fewer, by Kish's formula.
 */
double margin_of(const struct profile *profile, unsigned int event, double count)
{
	double sum = profile->sums[event].count, added = DEVIATIONS * DEVIATIONS;
	double worth = sum ? sum * sum / profile->squares[event] : 0;
	double share = percent_of(profile, event, count) / 100;
	double middle = (share * worth + added / 2) / (worth + added);

	return 100 * fmin(1, DEVIATIONS * sqrt(middle * (1 - middle) / (worth + added)) +
			     fabs(middle - share));
}

/* Returns NaN if the function has too few samples of its events. */
double ratio_of(const struct profile *profile, const struct function *function, unsigned int index)
{
	double counts[PMCD_MAX_EVENTS];
	uint64_t most = 0;

	for_each_sampled(event, profile) {
		const struct tally *self = &function->self[event];

		counts[event] = self->samples >= LEAST_FOR_RATIO ? self->count : NAN;
		most = self->samples > most ? self->samples : most;
	}
	return most ? pmcd_metrics_value(profile->metrics, index, counts) : NAN;
}

static struct stack *renamed(struct profile *profile, const struct stack *stack)
{
	return !stack ? NULL : need_stack(profile, renamed(profile, stack->key.owner),
					  function_of(stack)->named ?: function_of(stack));
}

/* Stacks that differ only in addresses within the kernel's functions become one. */
static void merge_stacks(struct profile *profile)
{
	struct table old = profile->stacks;

	profile->stacks = (struct table){ };
	for_each_entry_of(struct stack, stack, &old) {
		struct stack *merged = NULL;

		for_each_sampled(event, profile) {
			if (!stack->self[event].samples)
				continue;
			merged = merged ?: renamed(profile, stack);
			merged->self[event].count += stack->self[event].count;
			merged->self[event].samples += stack->self[event].samples;
		}
	}
}

static void add_stack(struct profile *profile, const struct stack *stack)
{
	for_each_sampled(event, profile) {
		function_of(stack)->self[event].count += stack->self[event].count;
		function_of(stack)->self[event].samples += stack->self[event].samples;
	}
	for (const struct stack *outer = stack; outer; outer = outer->key.owner) {
		struct function *function = function_of(outer);

		if (!function->seen_in) {
			must(pmcd_append(profile->sorted, profile->nr_sorted));
			profile->sorted[profile->nr_sorted - 1] = function;
			function->name = readable_name(function);
		}
		if (function->seen_in == stack)
			continue;
		function->seen_in = stack;
		for_each_sampled(event, profile)
			function->total[event] += stack->self[event].count;
	}
}

static int greater_first(double left, double right)
{
	return (left < right) - (left > right);
}

static int by_share(const void *left, const void *right)
{
	const struct function *a = *(struct function **)left, *b = *(struct function **)right;
	int order = 0;

	for (unsigned int event = 0; !order && event < MOST_SAMPLED; event++)
		order = greater_first(a->self[event].count, b->self[event].count);
	return order ?: greater_first(*a->total, *b->total) ?: strcmp(a->name, b->name);
}

static int by_count(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return greater_first(a->count, b->count);
}

static void add_line(const struct spot *spot)
{
	struct function *function = spot->function;
	struct line line = { .count = spot->count };

	line.file = line_at(spot->key.owner, spot->address, &line.number);
	if (!line.file)
		return;
	for_each_in(known, function->lines, function->nr_lines)
		if (known->number == line.number && !strcmp(known->file, line.file)) {
			known->count += line.count;
			return;
		}
	*(struct line *)must(pmcd_append(function->lines, function->nr_lines)) = line;
}

static void warn_of(struct profile *profile, bool is_so, char *text)
{
	if (is_so)
		must(pmcd_add_text(&profile->warnings, text));
	free(text);
}

static void gather_warnings(struct profile *profile)
{
	double cut = percent_of(profile, 0, profile->cut);
	double stuck = percent_of(profile, 0, profile->stuck);

	warn_of(profile, profile->events.why_by_time,
		text_of("the samples are by time, because %s", profile->events.why_by_time ?: ""));
	for_each_sampled(event, profile) {
		warn_of(profile, profile->sums[event].samples < LEAST_SAMPLES,
			text_of("%s has too few samples to tell much: run for longer, or sample "
				"more often with -F or -c", profile->events.all[event].label));
	}
	warn_of(profile, profile->lost,
		text_of("%" PRIu64 " samples or other records were lost, so shares and names may "
			"be wrong: sample less often", profile->lost));
	warn_of(profile, profile->throttled,
		text_of("the kernel throttled the sampling %" PRIu64 " times, so some shares are "
			"too low: sample less often", profile->throttled));
	warn_of(profile, profile->misses_program,
		text_of("a set-user-ID or unreadable program ran, and was not sampled: use -a"));
	warn_of(profile, cut > 1,
		text_of("%.0f%% of the stacks were too deep, so their outer functions' totals "
			"are too low: raise --stack-size", cut));
	warn_of(profile, stuck > 1,
		text_of("%.0f%% of the stacks go through code with no .eh_frame or .debug_frame, "
			"so some totals are too low: compile that with -g", stuck));
}

void finish_profile(struct profile *profile)
{
	static const char *names[MOST_SAMPLED];
	uint64_t lost = count_lost(&profile->rings);

	profile->lost = lost > profile->lost ? lost : profile->lost;
	name_kernels_functions(profile);
	merge_stacks(profile);
	for_each_entry_of(struct stack, stack, &profile->stacks)
		add_stack(profile, stack);
	if (profile->nr_sorted)
		qsort(profile->sorted, profile->nr_sorted, sizeof(*profile->sorted), by_share);
	for_each_entry_of(struct spot, spot, &profile->spots)
		if (profile->request->has_lines && spot->count)
			add_line(spot);
	for (size_t i = 0; i < profile->nr_sorted; i++) {
		struct function *function = profile->sorted[i];

		function->index = i;
		if (function->nr_lines)
			qsort(function->lines, function->nr_lines, sizeof(struct line), by_count);
	}

	for_each_sampled(event, profile)
		names[event] = profile->events.all[event].name;
	if (profile->events.count > 1 &&
	    pmcd_metrics_find(&profile->metrics, names, profile->events.count, NULL))
		errx(STATUS_FAILED, "%s", pmcd_error());
	gather_warnings(profile);
}
