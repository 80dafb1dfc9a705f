// SPDX-License-Identifier: MIT
/* pmcdirect enable, and pmcdirect disable. */
#include <err.h>
#include <stdlib.h>

#include "../kmod/names.h"
#include "command.h"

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

/* @events is the list that was enabled, and is cut up. */
static void print_access(const struct pmcd_open_access *access, char *events)
{
	unsigned int i;

	printf("Open access is on, and %s. Every process may now use, on every CPU:\n",
	       access->flags & PMCD_OPEN_WRITABLE ? "writable" : "read-only");
	print_read(access->flags & PMCD_OPEN_DIVIDE ? "cycles:uk / 64" : "cycles:uk",
		   access->cycle_slot);
	if (access->instruction_slot != PMCD_NO_SLOT)
		print_read("instructions:uk", access->instruction_slot);
	for (i = 0; events && i < access->nr_events; i++)
		print_read(pmcd_name_next(&events), access->slots[i]);
	fflush(stdout);

	if (access->properties & PMCD_UNFILTERED)
		warnx("warning: this CPU may count both modes, whatever the modifiers say");
	if (access->flags & PMCD_OPEN_WRITABLE)
		warnx("warning: programs that write to the counters can disturb sets and perf; "
		      "run this again to mend what one leaves behind");
#ifdef __arm__
	else
		warnx("32-bit programs that test for write access need --writable");
#endif
}

static int enable(int argc, char **argv)
{
	static const struct option options[] = {
		{ "writable",	no_argument,		NULL, 'w' },
		{ "divide",	no_argument,		NULL, 'd' },
		{ "event",	required_argument,	NULL, 'e' },
		{ "events",	required_argument,	NULL, 'e' },
		OPTION_HELP, { }
	};
	struct pmcd_open_access access = { .size = sizeof(access) };
	unsigned int flags = 0;
	char *events = NULL;
	int letter;

	while ((letter = next_option(argc, argv, "wde:h", options)) >= 0) {
		if (letter == 'e')
			events = append_events(events, optarg);
		else
			flags |= letter == 'w' ? PMCD_OPEN_WRITABLE : PMCD_OPEN_DIVIDE;
	}

	if (pmcd_enable_open_access(events, flags) || pmcd_get_open_access(&access))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	if (!access.flags)
		errx(EXIT_FAILURE, "someone has just turned open access off again");
	print_access(&access, events);
	free(events);
	return EXIT_SUCCESS;
}

const struct command enable_command = {
	.name		= "enable",
	.summary	= "let every process read the cycle counter, with no library",
	.help		=
		"Usage: pmcdirect enable [--writable] [--divide] [-e EVENTS]\n"
		"\n"
		"Lets every process read the cycle counter on every CPU, until 'pmcdirect\n"
		"disable' or until the module is unloaded. Prints the instructions that work.\n"
		"Running it again replaces the options, and mends what a program left behind.\n"
		"\n"
		"  -w, --writable       Arm: programs may also set the counters up themselves\n"
		"  -d, --divide         Arm: the cycle counter ticks once in 64 cycles\n"
		"  -e, --event EVENTS   count these too, such as instructions:uk,branch-misses\n",
	.run		= enable,
};

static int disable(int argc, char **argv)
{
	static const struct option options[] = { OPTION_HELP, { } };

	next_option(argc, argv, "h", options);
	if (pmcd_disable_open_access())
		errx(EXIT_FAILURE, "%s", pmcd_error());
	puts("Open access is off.");
	return EXIT_SUCCESS;
}

const struct command disable_command = {
	.name		= "disable",
	.summary	= "undo that",
	.help		=
		"Usage: pmcdirect disable\n"
		"\n"
		"Ends what 'pmcdirect enable' began, and leaves the machine as it was found.\n"
		"A program that goes on reading a counter is then killed by a signal.\n",
	.run		= disable,
};
