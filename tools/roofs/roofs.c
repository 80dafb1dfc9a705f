// SPDX-License-Identifier: MIT
/* pmcdirect roofs: the most operations and bytes a second that this machine gives a loop. */
#include "base/options.h"
#include "base/saving.h"
#include "base/util.h"
#include "lib/results/writer.h"
#include "roofs/roofs.h"
#include "roofs/room.h"
#include "roofs/trials.h"

/* Many boards and virtual machines do not tell of their largest cache. */
#define LEAST_BYTES	(256 * MEBIBYTE)
#define WANTED_CACHES	8
#define FEWEST_CACHES	4
#define LEAST_SHARE	0.9

static struct trials trials;
static struct pmcd_texts warnings;

static void add_warning(char *text)
{
	warn_plainly("%s", text);
	must(pmcd_add_text(&warnings, text));
	free(text);
}

static size_t choose_bytes(uint64_t asked, uint64_t cache)
{
	uint64_t room = free_bytes();

	if (asked > room)
		fail_usage("only %llu MiB are free: give a smaller --size",
			   (unsigned long long)(room / MEBIBYTE));
	return asked ?: fmin(fmax(WANTED_CACHES * cache, LEAST_BYTES), room / 4);
}

static void find_warnings(uint64_t cache)
{
	if (trials.bytes < FEWEST_CACHES * cache)
		add_warning(text_of("the bandwidth may be partly that of the caches, which hold "
				    "%.3g MiB: give a larger --size", (double)cache / MEBIBYTE));
	if (trials.share < LEAST_SHARE)
		add_warning(text_of("the roofs are too low, as the threads ran for only %.0f%% of "
				    "the time: measure on an idle machine", 100 * trials.share));
	if (trials.loops.shortfall)
		add_warning(text_of("this CPU may do more operations: %s", trials.loops.shortfall));
}

/* The triad does not count all the bytes that it moves, so the other loops mostly exceed it. */
static double traffic(void)
{
	return fmax(trials.best[READ], fmax(trials.best[UPDATE], trials.best[TRIAD]));
}

static void print_text(void)
{
	const double *best = trials.best;

	printf("The roofs of %u thread%s:\n", trials.nr_threads, trials.nr_threads > 1 ? "s" : "");
	printf("  arithmetic  %7.2f GFLOP/s  in double precision, %s\n", best[ARITHMETIC] / 1e9,
	       trials.loops.name);
	printf("  memory      %7.2f GB/s     in a triad over %.0f MiB, as STREAM counts\n",
	       best[TRIAD] / 1e9, (double)trials.bytes / MEBIBYTE);
	printf("  all traffic %7.2f GB/s     at best, if every byte that moves is counted\n",
	       traffic() / 1e9);
	printf("Memory bounds a loop that does less than %.3g operations for each byte.\n",
	       best[ARITHMETIC] / best[TRIAD]);
}

static void print_json(FILE *to, uint64_t cache)
{
	struct pmcd_writer json = pmcd_json_writer(to), *writer = &json;
	struct pmcd_context context;

	pmcd_begin_record(writer, NULL);
	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_begin_record(writer, "roofs");
	pmcd_write_whole(writer, "threads", trials.nr_threads);
	pmcd_write_whole(writer, "flops_per_second", trials.best[ARITHMETIC]);
	pmcd_write_whole(writer, "bytes_per_second", trials.best[TRIAD]);
	pmcd_write_whole(writer, "traffic_per_second", traffic());
	pmcd_end_record(writer);
	pmcd_write_text(writer, "instructions", trials.loops.name);
	pmcd_begin_record(writer, "bandwidths");
	pmcd_write_whole(writer, "read", trials.best[READ]);
	pmcd_write_whole(writer, "update", trials.best[UPDATE]);
	pmcd_write_whole(writer, "triad", trials.best[TRIAD]);
	pmcd_end_record(writer);
	pmcd_write_whole(writer, "array_bytes", trials.bytes);
	pmcd_write_figure(writer, "cache_bytes", pmcd_figure(cache ? (double)cache : NAN, ""));
	pmcd_write_texts(writer, "warnings", warnings.all, warnings.count);
	pmcd_context_find(&context, NULL, PMCD_TIME_ONLY);
	pmcd_write_context(writer, &context);
	pmcd_end_record(writer);
}

static int roofs(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "threads", required_argument, NULL, 't' },
		{ "size", required_argument, NULL, 's' }, OPTION_JSON, OPTION_HELP, { }
	};
	const char *output = NULL;
	uint64_t size = 0, cache;
	unsigned int nr_cpus;
	bool json = false;
	FILE *file;

	if (sched_getaffinity(0, sizeof(trials.cpus), &trials.cpus))
		err(EXIT_FAILURE, "cannot find out which CPUs may be used");
	nr_cpus = CPU_COUNT(&trials.cpus);
	trials.nr_threads = 1;
	for (int letter; (letter = next_option(argc, argv, "o:t:jh", options)) >= 0;) {
		if (letter == 'o' && strcmp(optarg, "-"))
			output = optarg;
		else if (letter == 't' && !strcmp(optarg, "all"))
			trials.nr_threads = nr_cpus;
		else if (letter == 't')
			trials.nr_threads = number_for("--threads, if not 'all',", 1, nr_cpus);
		else if (letter == 's')
			size = number_for("--size", 1, 1 << 24) * MEBIBYTE;
		else
			json = true;
	}
	cache = cache_bytes(&trials.cpus, trials.nr_threads);
	trials.bytes = choose_bytes(size, cache);
	trials.loops = best_loops();
	file = output ? prepare_saving(output, false) : NULL;

	run_trials(&trials);
	find_warnings(cache);
	if (json)
		print_json(stdout, cache);
	else
		print_text();
	if (!file)
		return EXIT_SUCCESS;
	begin_saving();
	print_json(file, cache);
	if (ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot write to '%s'", output);
	return EXIT_SUCCESS;
}

const struct command roofs_command = {
	.name		= "roofs",
	.summary	= "measure the peak FLOP/s and memory bandwidth, for a roofline",
	.help		=
		"Usage: pmcdirect roofs [-t N|all] [--size MIB] [-j] [-o FILE]\n"
		"\n"
		"Measures the most floating-point operations and the most bytes of memory that\n"
		"this machine does in a second. It needs no counters. Give the file to\n"
		"'pmcdirect plot', beside those of your regions.\n"
		"\n"
		"  -o, --output FILE     also save the roofs there, as JSON\n"
		"  -t, --threads N|all   use so many threads, or one for each CPU, instead of one\n"
		"      --size MIB        the size of all arrays together, in mebibytes\n"
		"  -j, --json            write one JSON object\n",
	.run		= roofs,
};
