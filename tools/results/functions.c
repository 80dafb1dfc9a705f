// SPDX-License-Identifier: MIT
/* What pmcdirect report shows of a profile: a table of the top functions for each event. */
#include "base/util.h"
#include "results/profile.h"

#define MOST_LINES	30

struct ranking {
	const struct saved_profile *profile;
	size_t event;
	struct saved_function **functions;
	size_t count;
};

static void write_functions(struct pmcd_writer *writer, const void *context)
{
	const struct ranking *ranking = context;
	const struct saved_event *event = &ranking->profile->events[ranking->event];

	for (size_t i = 0; i < ranking->count && i < MOST_LINES; i++) {
		const struct saved_function *function = ranking->functions[i];
		const struct share *share = &function->shares[ranking->event];

		pmcd_begin_record(writer, NULL);
		writer->indent = 2;
		pmcd_write_text(writer, event->name, function->name);
		write_percent(writer, "share", share->self);
		write_percent(writer, "margin", share->margin);
		if (ranking->profile->has_callers)
			write_percent(writer, "with callees", share->total);
		write_count(writer, *event->unit ? "ms" : "count", share->count, event->unit);
		pmcd_write_text(pmcd_worth(writer, WORTH_ALL / 2), "object", function->object);
		pmcd_end_record(writer);
	}
}

void write_percent(struct pmcd_writer *writer, const char *key, double percent)
{
	char *text = text_of("%.1f%%", percent);

	writer->put(writer, key, text, false);
	free(text);
}

/* Samples are too far apart for nanoseconds to mean anything, so a time is in milliseconds. */
void write_count(struct pmcd_writer *writer, const char *key, double count, const char *unit)
{
	writer->put(writer, key, pmcd_three_digits(*unit ? count / 1e6 : count, !*unit).text,
		    false);
}

void report_profiles(void)
{
	choose_sampled(NULL);
	for_each_profile(profile) {
		pmcd_put_note(stdout, "Profile in '%s':", profile->path);
		for_each_chosen(event, profile) {
			struct ranking ranking = { profile, event - profile->events };

			ranking.functions = rank_functions(profile, ranking.event, &ranking.count);
			putchar('\n');
			if (ranking.count)
				must_work(pmcd_write_table(stdout, false, write_functions,
							   &ranking));
			else
				pmcd_put_note(stdout, "%s has no samples.", event->name);
			if (ranking.count > MOST_LINES)
				printf("  and %zu more\n", ranking.count - MOST_LINES);
			free(ranking.functions);
		}
		putchar('\n');
		for_each_in(warning, profile->warnings.all, profile->warnings.count)
			pmcd_put_note(stdout, "Warning: %s.", *warning);
	}
}
