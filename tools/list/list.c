// SPDX-License-Identifier: MIT
/* pmcdirect list. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <pmcdirect.h>
#include <pmcdirect_text.h>
#include <stdlib.h>
#include <string.h>

#include "base/command.h"
#include "base/options.h"
#include "list/list.h"

struct listing {
	const char *pattern;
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
		printf("%s\n{\"name\":", listing->found ? "," : "{\"events\":[");
		pmcd_put_json(stdout, name);
		printf(",\"description\":");
		pmcd_put_json(stdout, description);
		putchar('}');
	} else {
		printf("%-31s ", name);
		pmcd_put_plain(stdout, description, 0);
		putchar('\n');
	}
	listing->found++;
}

static int list(int argc, char **argv)
{
	struct listing listing = { .json = only_option_is_json(argc, argv) };
	int result;

	listing.pattern = optind < argc ? argv[optind] : "";
	if (pmcd_list_events(print_event, &listing))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	result = pmcd_check("cycles", NULL);
	if (result && result != -EOPNOTSUPP)
		warnx("only the kernel's own events work here, because %s", pmcd_error());
	if (listing.json)
		puts(listing.found ? "\n]}" : "{\"events\":[]}");
	else if (!listing.found)
		warnx("no event that works here matches '%s': leave the pattern out to see all",
		      listing.pattern);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name		= "list",
	.summary	= "show the events that work on this machine",
	.help		=
		"Usage: pmcdirect list [--json] [PATTERN]\n"
		"\n"
		"Shows the events that work on this machine. With libpfm4 installed, those\n"
		"of the CPU's model are among them. PATTERN is part of a name or description,\n"
		"or with * or ? a whole name. Case does not matter.\n"
		"\n"
		"  -j, --json   write one JSON object\n",
	.most_operands	= 1,
	.run		= list,
};
