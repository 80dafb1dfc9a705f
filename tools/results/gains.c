// SPDX-License-Identifier: MIT
/* What pmcdirect compare shows of two profiles: which functions have gained, and which lost. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "results/pairs.h"
#include "results/profile.h"

#define MOST_LINES	20
#define LEAST_SHARE	0.5
/* The margins cover only the sampling. Two runs also differ, as by the drift of the CPU's clock. */
#define DRIFT		0.03

/* One function of each side. Its @shares are zero on a side that lacks it. */
struct gain {
	const char *name;
	const char *object;
	struct share shares[2];
};

/* @all has the greatest change first. */
struct gains {
	const struct saved_event *events[2];
	struct gain *all;
	size_t count;
};

static bool has_object(const struct saved_profile *profile, const char *object)
{
	for_each_in(function, profile->functions, profile->nr_functions)
		if (!strcmp(function->object, object))
			return true;
	return false;
}

/* Two builds of a program often lie side by side under different names. */
static void rename_program(struct saved_profile *old, const struct saved_profile *new)
{
	char *nameless;

	if (!old->program || !new->program || has_object(old, new->program) ||
	    has_object(new, old->program) || !has_object(new, new->program))
		return;
	nameless = text_of("[%s]", old->program);
	for_each_in(function, old->functions, old->nr_functions) {
		if (strcmp(function->object, old->program))
			continue;
		/* Code without a symbol is named after its file. */
		if (!strcmp(function->name, nameless)) {
			free(function->name);
			function->name = text_of("[%s]", new->program);
		}
		free(function->object);
		function->object = must(strdup(new->program));
	}
	free(nameless);
}

static int by_name(const void *left, const void *right)
{
	const struct gain *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

static double difference_of(const struct gain *gain)
{
	return gain->shares[NEW].count - gain->shares[OLD].count;
}

static int by_change(const void *left, const void *right)
{
	double a = fabs(difference_of(left)), b = fabs(difference_of(right));

	return (a < b) - (a > b) ?: by_name(left, right);
}

static void add_namesakes(struct gains *gains)
{
	size_t count = gains->count;

	qsort(gains->all, count, sizeof(*gains->all), by_name);
	gains->count = 0;
	for_each_in(gain, gains->all, count) {
		if (!gains->count || by_name(&gains->all[gains->count - 1], gain)) {
			gains->all[gains->count++] = *gain;
			continue;
		}
		for (int side = OLD; side <= NEW; side++) {
			struct share *sum = &gains->all[gains->count - 1].shares[side];

			sum->count += gain->shares[side].count;
			sum->self += gain->shares[side].self;
			sum->margin = hypot(sum->margin, gain->shares[side].margin);
		}
	}
}

static void find_gains(struct gains *gains)
{
	gains->all = must(calloc(saved_profiles[OLD].nr_functions +
				 saved_profiles[NEW].nr_functions + 1, sizeof(*gains->all)));
	for (int side = OLD; side <= NEW; side++) {
		const struct saved_profile *profile = &saved_profiles[side];
		size_t event = gains->events[side] - profile->events;

		for_each_in(function, profile->functions, profile->nr_functions) {
			struct gain gain = { function->name, function->object };

			gain.shares[side] = function->shares[event];
			if (gain.shares[side].count)
				gains->all[gains->count++] = gain;
		}
	}
	add_namesakes(gains);
	qsort(gains->all, gains->count, sizeof(*gains->all), by_change);
}

/* A function without samples may still have run. Its margin is Agresti and Coull's for none. */
static double count_margin(const struct gains *gains, const struct gain *gain, int side)
{
	const struct saved_event *event = gains->events[side];

	return event->count * (gain->shares[side].count ? gain->shares[side].margin / 100 :
							  fmin(1, 4.64 / (event->samples + 3.84)));
}

static double margin_of(const struct gains *gains, const struct gain *gain)
{
	return hypot(count_margin(gains, gain, OLD), count_margin(gains, gain, NEW)) +
	       DRIFT * gain->shares[OLD].count;
}

/* It goes by the counts, since a share also moves when only the other functions change. */
static bool has_changed(const struct gains *gains, const struct gain *gain)
{
	return fabs(difference_of(gain)) > margin_of(gains, gain);
}

static const char *verdict_on(const struct gains *gains, const struct gain *gain)
{
	return !has_changed(gains, gain) ? "within margin" :
	       difference_of(gain) > 0 ? "more" : "less";
}

/* Stray samples would fill the table. Returns how many functions are taken out of @gains. */
static size_t keep_notable(struct gains *gains)
{
	size_t count = gains->count;

	gains->count = 0;
	for_each_in(gain, gains->all, count)
		if (gains->count < MOST_LINES &&
		    (has_changed(gains, gain) || gain->shares[OLD].self >= LEAST_SHARE ||
		     gain->shares[NEW].self >= LEAST_SHARE))
			gains->all[gains->count++] = *gain;
	return count - gains->count;
}

static double percent_change(double old, double new)
{
	return old ? 100 * (new - old) / old : NAN;
}

static void write_lines(struct pmcd_writer *writer, const void *context)
{
	const struct gains *gains = context;
	const char *unit = gains->events[OLD]->unit;

	for_each_in(gain, gains->all, gains->count) {
		double change = percent_change(gain->shares[OLD].count, gain->shares[NEW].count);

		pmcd_begin_record(writer, NULL);
		writer->indent = 2;
		pmcd_write_text(writer, gains->events[OLD]->name, gain->name);
		write_percent(writer, "old share", gain->shares[OLD].self);
		write_percent(writer, "new share", gain->shares[NEW].self);
		write_count(pmcd_worth(writer, WORTH_ALL / 2), *unit ? "old ms" : "old",
			    gain->shares[OLD].count, unit);
		write_count(pmcd_worth(writer, WORTH_ALL / 2), *unit ? "new ms" : "new",
			    gain->shares[NEW].count, unit);
		writer->put(writer, "change",
			    isfinite(change) ? pmcd_signed_words(change, "%").text : "from 0",
			    false);
		pmcd_write_text(writer, "verdict", verdict_on(gains, gain));
		pmcd_write_text(pmcd_worth(writer, WORTH_ALL / 8), "object", gain->object);
		pmcd_end_record(writer);
	}
}

/* Takes over @text. */
static void print_note(FILE *to, bool in_markdown, char *text)
{
	if (in_markdown) {
		fputs("- ", to);
		pmcd_put_markdown(to, text);
		putc('\n', to);
	} else {
		pmcd_put_note(to, "%s", text);
	}
	free(text);
}

static void print_table(struct gains *gains, bool in_markdown)
{
	const struct saved_event *old = gains->events[OLD], *new = gains->events[NEW];
	size_t left_out = keep_notable(gains);

	if (gains->count)
		must_work(pmcd_write_table(stdout, in_markdown, write_lines, gains));
	putchar('\n');
	print_note(stdout, in_markdown,
		   text_of("In all, %s changed by %s, from %.0f and %.0f samples.", old->name,
			   pmcd_signed_words(percent_change(old->count, new->count), "%").text,
			   old->samples, new->samples));
	if (left_out)
		print_note(stdout, in_markdown,
			   text_of("--json lists %zu more, which are small or changed less.",
				   left_out));
	putchar('\n');
}

static void write_records(struct pmcd_writer *writer, const struct gains *gains)
{
	const char *unit = gains->events[OLD]->unit;

	for_each_in(gain, gains->all, gains->count) {
		const struct share *old = &gain->shares[OLD], *new = &gain->shares[NEW];
		double difference = difference_of(gain), margin = margin_of(gains, gain);

		pmcd_begin_record(writer, NULL);
		pmcd_write_text(writer, "name", gain->name);
		pmcd_write_text(writer, "object", gain->object);
		pmcd_write_text(writer, "event", gains->events[OLD]->name);
		pmcd_write_text(writer, "unit", unit);
		pmcd_write_figure(writer, "old", pmcd_figure(old->count, unit));
		pmcd_write_figure(writer, "new", pmcd_figure(new->count, unit));
		pmcd_write_figure(writer, "old_percent", pmcd_figure(old->self, "%"));
		pmcd_write_figure(writer, "new_percent", pmcd_figure(new->self, "%"));
		pmcd_write_figure(writer, "change_percent",
				  pmcd_figure(percent_change(old->count, new->count), "%"));
		pmcd_write_text(writer, "verdict", verdict_on(gains, gain));
		pmcd_write_figure(writer, "difference_low", pmcd_figure(difference - margin, unit));
		pmcd_write_figure(writer, "difference_high",
				  pmcd_figure(difference + margin, unit));
		pmcd_end_record(writer);
	}
}

/* Returns NULL unless @side has @event too, and both have samples of it. */
static const struct saved_event *partner_of(const struct saved_event *event, int side)
{
	for_each_chosen(other, &saved_profiles[side])
		if (!strcasecmp(other->name, event->name) && other->count && event->count)
			return other;
	return NULL;
}

static void print_notes(FILE *to, bool in_markdown)
{
	for (int side = OLD; side <= NEW; side++) {
		const struct saved_profile *profile = &saved_profiles[side];
		const char *which = side == OLD ? "old" : "new";

		for_each_chosen(event, profile)
			if (event->count && !partner_of(event, !side))
				print_note(to, in_markdown,
					   text_of("Only the %s side has samples of %s.", which,
						   event->name));
		for_each_in(warning, profile->warnings.all, profile->warnings.count)
			print_note(to, in_markdown,
				   text_of("The %s side warns: %s.", which, *warning));
	}
}

void compare_profiles(bool in_json, bool in_markdown)
{
	struct saved_profile *old = &saved_profiles[OLD], *new = &saved_profiles[NEW];
	struct pmcd_writer writer = pmcd_json_writer(stdout);
	bool has_common = false;

	for_each_chosen(event, old)
		has_common |= !!partner_of(event, NEW);
	if (!has_common)
		refuse(new->path, "has samples of no event that '%s' has: record the same events",
		       old->path);
	rename_program(old, new);
	if (in_json) {
		pmcd_begin_record(&writer, NULL);
		pmcd_write_whole(&writer, "format_version", FORMAT_VERSION);
		pmcd_write_whole(&writer, "status", EXIT_SUCCESS);
		pmcd_begin_list(&writer, "comparisons");
	}
	for_each_chosen(event, old) {
		struct gains gains = { { event, partner_of(event, NEW) } };

		if (!gains.events[NEW])
			continue;
		find_gains(&gains);
		if (in_json)
			write_records(&writer, &gains);
		else
			print_table(&gains, in_markdown);
		free(gains.all);
	}
	if (in_json) {
		pmcd_end_list(&writer);
		pmcd_end_record(&writer);
	}
	print_notes(in_json ? stderr : stdout, in_markdown);
}
