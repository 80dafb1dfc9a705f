// SPDX-License-Identifier: MIT
/* pmcdirect enable, and pmcdirect disable. */
#include <err.h>
#include <errno.h>
#include <pmcdirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "access/access.h"
#include "access/persist.h"
#include "base/command.h"
#include "base/files.h"
#include "base/options.h"
#include "base/util.h"

#define OPTION_PERSIST	{ "persist", no_argument, NULL, 'p' }

static void print_read(const char *event, unsigned int slot)
{
	printf("  %-24s ", event);
#if defined(__aarch64__)
	if (slot == PMCD_ARM_CYCLE_SLOT)
		printf("mrs x0, pmccntr_el0");
	else
		printf("mrs x0, pmevcntr%u_el0", slot);
#elif defined(__arm__)
	if (slot == PMCD_ARM_CYCLE_SLOT)
		printf("mrc p15, 0, r0, c9, c13, 0");
	else
		printf("mrc p15, 0, r0, c9, c13, 2, with %u in PMSELR", slot);
#elif defined(__riscv)
	if (slot < 3)
		printf("%s a0", slot ? "rdinstret" : "rdcycle");
	else
		printf("csrr a0, hpmcounter%u", slot);
#else
	printf("rdpmc, with 0x%x in ecx\n", slot);
	return;
#endif
	printf("  (counter %u)\n", slot);
}

static void print_access(const struct pmcd_open_access *access, char * const *names)
{
	unsigned int i;

	printf("Open access is on, and %s. Every process may now use, on every CPU:\n",
	       access->flags & PMCD_OPEN_WRITABLE ? "writable" : "read-only");
	print_read(access->flags & PMCD_OPEN_DIVIDE ? "cycles:uk / 64" : "cycles:uk",
		   access->cycle_slot);
	if (access->instruction_slot != PMCD_NO_SLOT)
		print_read("instructions:uk", access->instruction_slot);
	for (i = 0; i < access->nr_events; i++)
		print_read(names[i], access->slots[i]);
	fflush(stdout);

	if (access->properties & PMCD_UNFILTERED)
		warnx("warning: this CPU may count both modes, whatever the modifiers say");
	if (access->flags & PMCD_OPEN_WRITABLE)
		warnx("warning: programs that write to the counters can disturb sets and perf; "
		      "run this command again to repair what such a program leaves behind");
	else if (PROGRAMS_WRITE)
		puts("A program that sets the counters up itself, by writing PMCR, or that tests "
		     "for\nwrite access, needs 'pmcdirect enable --writable'.");
}

struct names {
	unsigned int count;
	char *of[PMCD_MAX_EVENTS];
};

static void add_name(const char *name, const char *label __attribute__((unused)), void *context)
{
	struct names *names = context;

	names->of[names->count++] = must(strdup(name));
}

static int enable(int argc, char **argv)
{
	static const struct option options[] = {
		{ "writable",	no_argument,		NULL, 'w' },
		{ "divide",	no_argument,		NULL, 'd' },
		{ "event",	required_argument,	NULL, 'e' },
		{ "events",	required_argument,	NULL, 'e' },
		OPTION_PERSIST, OPTION_HELP, { }
	};
	struct names names = { };
	char *events = NULL;
	struct pmcd_open_access access = { .size = sizeof(access) };
	unsigned int flags = 0;
	bool lasting = false;
	int letter;

	while ((letter = next_option(argc, argv, "wde:ph", options)) >= 0) {
		if (letter == 'e')
			events = append_events(events, optarg);
		else if (letter == 'p')
			lasting = true;
		else
			flags |= letter == 'w' ? PMCD_OPEN_WRITABLE : PMCD_OPEN_DIVIDE;
	}

	if (pmcd_enable_open_access(events, flags) || pmcd_get_open_access(&access) ||
	    (events && pmcd_split_events(events, add_name, &names)))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	if (!access.flags || names.count < access.nr_events)
		errx(EXIT_FAILURE, "someone has just changed open access again");
	print_access(&access, names.of);
	if (lasting) {
		persist(&access, names.of);
		puts("It is back whenever modprobe loads the module, until 'pmcdirect disable "
		     "--persist'.");
		if (!exists("/sys/module/pmcdirect/refcnt"))
			warnx("warning: pmcdirect is built into this kernel: boot that with "
			      "pmcdirect.open_access=1");
	}
	while (names.count)
		free(names.of[--names.count]);
	free(events);
	return EXIT_SUCCESS;
}

const struct command enable_command = {
	.name		= "enable",
	.summary	= "let every process read the cycle counter, with no library",
	.help		=
		"Usage: pmcdirect enable [--writable] [--divide] [-e EVENTS] [--persist]\n"
		"\n"
		"Lets every process read the cycle counter on every CPU, until 'pmcdirect\n"
		"disable' or until the module is unloaded. Prints the instructions that work.\n"
		"Running it again replaces the options, and repairs what a program left behind.\n"
		"\n"
		"  -w, --writable       Arm: programs may also set the counters up themselves\n"
		"  -d, --divide         Arm: the cycle counter ticks once in 64 cycles\n"
		"  -e, --event EVENTS   count these too, such as instructions:uk,branch-misses\n"
		"  -p, --persist        do the same whenever the module is loaded, as at boot\n",
	.run		= enable,
};

static int disable(int argc, char **argv)
{
	static const struct option options[] = { OPTION_PERSIST, OPTION_HELP, { } };
	bool lasting = false;
	int result;

	while (next_option(argc, argv, "ph", options) >= 0)
		lasting = true;
	if (lasting)
		unpersist();
	/* --persist succeeds with no module, as the saved setting may be why it did not load. */
	result = pmcd_disable_open_access();
	if (result && !(lasting && result == -ENOENT && !exists("/sys/module/pmcdirect")))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	puts(is_persistent() ? "Open access is off, until the next boot: see --persist." :
			       "Open access is off.");
	return EXIT_SUCCESS;
}

const struct command disable_command = {
	.name		= "disable",
	.summary	= "take that permission away again",
	.help		=
		"Usage: pmcdirect disable [--persist]\n"
		"\n"
		"Ends what 'pmcdirect enable' began, and leaves the machine as it was found.\n"
		"A program that goes on reading a counter is then killed by a signal.\n"
		"\n"
		"  -p, --persist   also undo 'pmcdirect enable --persist'\n",
	.run		= disable,
};
