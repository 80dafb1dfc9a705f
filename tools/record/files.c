// SPDX-License-Identifier: MIT
/* Saves a profile as JSON, or as folded stacks. docs/formats.md describes both. */
#include "base/files.h"
#include "lib/results/writer.h"
#include "record/profile.h"

static void write_number(struct pmcd_writer *writer, const char *key, double value)
{
	pmcd_write_figure(writer, key, pmcd_figure(value, ""));
}

static void write_shares(struct pmcd_writer *writer, const struct profile *profile,
			 const struct function *function, unsigned int event)
{
	const struct tally *self = &function->self[event];

	write_number(writer, "self_percent", percent_of(profile, event, self->count));
	write_number(writer, "margin_percent", margin_of(profile, event, self->count));
	write_number(writer, "total_percent", percent_of(profile, event, function->total[event]));
	pmcd_write_whole(writer, "samples", self->samples);
	write_number(writer, "count", self->count);
}

static void write_function(struct pmcd_writer *writer, const struct profile *profile,
			   const struct function *function)
{
	const struct pmcd_metric *metric;

	pmcd_begin_record(writer, NULL);
	writer->is_one_line = true;
	pmcd_write_text(writer, "name", function->name);
	pmcd_write_text(writer, "object", last_part_of(path_of(object_of(function))));
	pmcd_write_text(writer, "path", path_of(object_of(function)));
	write_shares(writer, profile, function, 0);
	pmcd_begin_list(writer, "events");
	for_each_sampled(event, profile) {
		pmcd_begin_record(writer, NULL);
		write_shares(writer, profile, function, event);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	pmcd_begin_record(writer, "metrics");
	for (unsigned int i = 0; (metric = pmcd_metrics_get(profile->metrics, i)); i++)
		write_number(writer, metric->name, ratio_of(profile, function, i));
	pmcd_end_record(writer);
	pmcd_begin_list(writer, "lines");
	for_each_in(line, function->lines, function->nr_lines) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_text(writer, "file", line->file);
		pmcd_write_whole(writer, "line", line->number);
		write_number(writer, "self_percent", percent_of(profile, 0, line->count));
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	writer->is_one_line = false;
	pmcd_end_record(writer);
}

static void write_frames(struct pmcd_writer *writer, const struct stack *stack)
{
	if (stack->key.owner)
		write_frames(writer, stack->key.owner);
	pmcd_write_whole(writer, NULL, function_of(stack)->index);
}

static void write_stack(struct pmcd_writer *writer, const struct profile *profile,
			const struct stack *stack)
{
	uint64_t samples = 0;

	for_each_sampled(event, profile)
		samples += stack->self[event].samples;
	if (!samples)
		return;
	pmcd_begin_record(writer, NULL);
	pmcd_begin_list(writer, "frames");
	write_frames(writer, stack);
	pmcd_end_list(writer);
	pmcd_begin_list(writer, "counts");
	for_each_sampled(event, profile)
		write_number(writer, NULL, stack->self[event].count);
	pmcd_end_list(writer);
	pmcd_end_record(writer);
}

static void write_events(struct pmcd_writer *writer, const struct profile *profile)
{
	pmcd_begin_list(writer, "events");
	for_each_sampled(event, profile) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_text(writer, "name", profile->events.all[event].label);
		pmcd_write_text(writer, "unit", profile->events.all[event].unit);
		pmcd_write_whole(writer, "samples", profile->sums[event].samples);
		write_number(writer, "count", profile->sums[event].count);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
}

/* @status is the command's, or negative if that did not run to its end. */
void write_json(FILE *to, const struct profile *profile, int status)
{
	struct pmcd_writer writer = pmcd_json_writer(to);
	struct pmcd_context context;

	pmcd_begin_record(&writer, NULL);
	pmcd_begin_list(&writer, "command");
	for (char **word = profile->request->command; *word; word++)
		pmcd_write_text(&writer, NULL, *word);
	pmcd_end_list(&writer);
	write_number(&writer, "exit_status", status < 0 ? NAN : status);
	pmcd_write_text(&writer, "modes", profile->events.has_kernel_mode ? "uk" : "u");
	pmcd_write_truth(&writer, "by_time", profile->events.why_by_time);
	pmcd_write_truth(&writer, "has_callers", profile->request->stack_size);
	write_events(&writer, profile);
	pmcd_write_whole(&writer, "lost", profile->lost);
	pmcd_write_whole(&writer, "throttled", profile->throttled);
	pmcd_begin_list(&writer, "functions");
	for_each_in(function, profile->sorted, profile->nr_sorted)
		write_function(&writer, profile, *function);
	pmcd_end_list(&writer);
	pmcd_begin_list(&writer, "stacks");
	for_each_entry_of(struct stack, stack, &profile->stacks)
		write_stack(&writer, profile, stack);
	pmcd_end_list(&writer);
	pmcd_write_texts(&writer, "warnings", profile->warnings.all, profile->warnings.count);
	pmcd_context_find(&context, NULL, PMCD_THROUGH_PERF | PMCD_READS_BY_SYSCALL);
	pmcd_write_context(&writer, &context);
	pmcd_write_whole(&writer, "format_version", FORMAT_VERSION);
	pmcd_end_record(&writer);
}

/* The format cannot quote its separators. */
static void fold(FILE *to, const struct stack *stack)
{
	if (stack->key.owner) {
		fold(to, stack->key.owner);
		putc(';', to);
	}
	for (const char *letter = function_of(stack)->name; *letter; letter++)
		putc(*letter == ';' || (unsigned char)*letter < ' ' ? '_' : *letter, to);
}

void write_folded(FILE *to, const struct profile *profile)
{
	for_each_entry_of(struct stack, stack, &profile->stacks) {
		if (!stack->self->samples)
			continue;
		fold(to, stack);
		fprintf(to, " %.0f\n", stack->self->count);
	}
}
