// SPDX-License-Identifier: MIT
/* pmcdirect list. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <pmcdirect.h>
#include <pmcdirect_metrics.h>
#include <pmcdirect_text.h>
#include <stdlib.h>
#include <string.h>

#include "base/command.h"
#include "base/options.h"
#include "base/util.h"
#include "lib/results/writer.h"
#include "list/list.h"

struct listing {
	const char *pattern;
	struct pmcd_writer writer;
	bool json;
	unsigned int found;
};

static bool matches(const char *pattern, const char *name, const char *description)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern) || strcasestr(description, pattern);
}

static void print_event(const char *name, const char *description, void *context)
{
	struct listing *listing = context;

	if (!matches(listing->pattern, name, description))
		return;
	if (listing->json) {
		pmcd_begin_record(&listing->writer, NULL);
		pmcd_write_text(&listing->writer, "name", name);
		pmcd_write_text(&listing->writer, "description", description);
		pmcd_end_record(&listing->writer);
	} else {
		printf("%-31s ", name);
		pmcd_put_plain(stdout, description, 0);
		putchar('\n');
	}
	listing->found++;
}

static void print_metric(const struct pmcd_metric *metric, const char *events, void *context)
{
	struct listing *listing = context;

	if (!matches(listing->pattern, metric->name, metric->group) || pmcd_check(events, NULL))
		return;
	if (listing->json) {
		pmcd_begin_record(&listing->writer, NULL);
		pmcd_write_text(&listing->writer, "name", metric->name);
		pmcd_write_text(&listing->writer, "group", metric->group);
		pmcd_write_text(&listing->writer, "formula", metric->formula);
		pmcd_write_text(&listing->writer, "source", metric->source);
		pmcd_end_record(&listing->writer);
	} else {
		printf("%-23s %-7s %s\n%32sfrom %s\n", metric->name, metric->group, metric->formula,
		       "", metric->source);
	}
	listing->found++;
}

static int list(int argc, char **argv)
{
	static const struct option options[] = {
		{ "metrics", no_argument, NULL, 'm' }, OPTION_JSON, OPTION_HELP, { }
	};
	struct listing listing = { .writer = pmcd_json_writer(stdout) };
	bool metrics = false;
	int result, letter;

	while ((letter = next_option(argc, argv, "mjh", options)) >= 0)
		*(letter == 'm' ? &metrics : &listing.json) = true;
	listing.pattern = optind < argc ? argv[optind] : "";
	if (listing.json) {
		pmcd_begin_record(&listing.writer, NULL);
		pmcd_begin_list(&listing.writer, metrics ? "metrics" : "events");
	}
	if (metrics ? pmcd_metrics_list(NULL, print_metric, &listing) :
		      pmcd_list_events(print_event, &listing))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	result = pmcd_check("cycles", NULL);
	if (result && result != -EOPNOTSUPP)
		warnx("only the kernel's own events work here, because %s", pmcd_error());
	if (listing.json) {
		pmcd_end_list(&listing.writer);
		pmcd_end_record(&listing.writer);
	} else if (!listing.found) {
		warnx("no %s %s", metrics ? "metric" : "event", !*listing.pattern ? "works here" :
		      text_of("that works here matches '%s': leave the pattern out to see all",
			      listing.pattern));
	}
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name		= "list",
	.summary	= "show the events that work on this machine",
	.help		=
		"Usage: pmcdirect list [--metrics] [--json] [PATTERN]\n"
		"\n"
		"Shows the events that work on this machine. With libpfm4 installed, x86 has\n"
		"more of its model's own. PATTERN is part of a name or description,\n"
		"or with * or ? a whole name. Case does not matter.\n"
		"\n"
		"  -m, --metrics   show the metrics instead, with their groups and formulas\n"
		"  -j, --json      write one JSON object\n",
	.most_operands	= 1,
	.run		= list,
};
