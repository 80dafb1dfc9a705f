// SPDX-License-Identifier: MIT
/* pmcdirect stat: counts commands, running tasks or whole CPUs, and reports on them. */
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "stat/report.h"
#include "stat/runs.h"
#include "stat/stat.h"

static FILE *output;
/* The warnings about the whole job. */
static struct pmcd_texts warnings;

static void add_warning(const char *text)
{
	must_work(pmcd_add_text(&warnings, text));
}

static void open_output(const struct request *request)
{
	const char *path = request->output;

	output = path && strcmp(path, "-") ? fopen(path, request->append ? "ae" : "we") : stderr;
	if (!output)
		err(STATUS_FAILED, "cannot write to '%s'", path);
	/* Write each line whole, so that the command's own output cannot split it. */
	setvbuf(output, NULL, _IOLBF, BUFSIZ);
}

static char **shell_command(char *line)
{
	char **words = must(calloc(4, sizeof(*words)));

	words[0] = "sh";
	words[1] = "-c";
	words[2] = line;
	return words;
}

static void prepare_commands(struct job *job, unsigned int common)
{
	char **operands = job->request.operands;

	for (job->nr_commands = 1; job->request.versus && operands[job->nr_commands];)
		job->nr_commands++;
	job->results = must(calloc(job->nr_commands, sizeof(*job->results)));
	for (size_t i = 0; i < job->nr_commands; i++) {
		job->results[i] = (struct results){
			&job->sets, common,
			job->request.versus ? shell_command(operands[i]) : operands,
			.report = { job->request.interval ? OF_INTERVALS : OF_RUNS, &job->plan }
		};
		prepare_results(&job->results[i]);
	}
}

/*
 * Warns if standard input is a pipe, which only the first run could read. Many scripts leave an
 * unused pipe there, so with plain -r it warns only if input is waiting.
 */
static void check_input(const struct job *job)
{
	bool compares_runs = job->plan.nr_passes > 1 || job->nr_commands > 1;
	struct stat input;
	int waiting = 0;

	if (fstat(STDIN_FILENO, &input) || !(S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)))
		return;
	ioctl(STDIN_FILENO, FIONREAD, &waiting);
	if (compares_runs || (job->request.runs > 1 && waiting))
		add_warning("standard input is a pipe, which cannot be read twice: if the command "
			    "reads it, save the input and give that file with '<'");
}

static void check_new_threads(const struct job *job)
{
	struct tasks threads = threads_of(&job->sets.named);
	size_t count = 0;

	for (size_t i = 0; i < threads.count; i++)
		count += !has_task(&job->sets.tasks, threads.all[i].id);
	if (count)
		add_warning(text_of("threads that began later are not counted, and %zu of those "
				    "are running: leave --per-thread out to count them",
				    count));
	free(threads.all);
}

static void print_reports(struct job *job)
{
	for (size_t i = 0; i < job->nr_commands; i++) {
		const struct results *baseline = i ? job->results : NULL;

		finish_results(&job->results[i]);
		if (pmcd_sibling_warning(&job->results[i].report))
			add_warning(pmcd_sibling_warning(&job->results[i].report));
		if (job->request.json)
			print_json(output, &job->results[i], baseline, &warnings);
		else if (job->request.separator)
			print_fields(output, &job->results[i], baseline);
		else
			print_text(output, &job->results[i], baseline);
	}
	fflush(output);
}

/* These warnings go to standard error even with -x, whose fields have no room for them. */
static void warn_of_limits(const struct job *job)
{
	for (struct results *results = job->results; results < job->results + job->nr_commands;
	     results++) {
		if (results->fault)
			warnx("%s", results->fault);
		if (results->fault && job->sets.confined && !(results->properties & PMCD_CUT_SHORT))
			warnx("not every CPU could be counted, because %s", job->sets.confined);
		if ((job->request.runs > 1 || job->plan.nr_passes > 1) && results->nr_failed)
			warnx("warning: %u of the %u runs failed, and are in the mean",
			      results->nr_failed, results->nr_runs);
	}
	if (job->results->properties & PMCD_UNFILTERED)
		warnx("warning: this CPU may count both modes, whatever the modifiers say");
	for_each_in(warning, warnings.all, warnings.count)
		warnx("warning: %s", *warning);
}

static int status_of(const struct job *job)
{
	int status = EXIT_SUCCESS;

	for (size_t i = 0; !status && i < job->nr_commands; i++)
		status = job->results[i].status ?: job->results[i].fault ? STATUS_FAILED : 0;
	return status;
}

static int run_stat(int argc, char **argv)
{
	static struct job job;
	const struct request *request = &job.request;
	unsigned int common = 0;

	read_request(&job.request, argc, argv);
	raise_file_limit(&job.runner);
	prepare_sets(&job.sets, request);
	make_plan(&job.plan, &common, &job.sets);
	/* Open the sets before the output, so that a failure does not empty an earlier report. */
	open_sets(&job.sets, job.plan.passes->list);
	open_output(request);
	prepare_commands(&job, common);
	prepare_runner(&job.runner);
	check_input(&job);

	if (request->interval)
		count_intervals(&job, print_reports);
	else
		count_runs(&job);
	if (request->per_thread)
		check_new_threads(&job);
	if (!request->interval)
		print_reports(&job);
	if (!request->json && !request->separator)
		print_left_out(output, &job.plan);
	if (!request->json)
		warn_of_limits(&job);

	if (fflush(output) || ferror(output))
		errx(STATUS_FAILED, "cannot write the counts: is the disk full?");
	pass_signal_on(&job.runner);
	return status_of(&job);
}

const struct command stat_command = {
	.name		= "stat",
	.summary	= "count a whole program, a running one, or whole CPUs",
	.help		=
		"Usage: pmcdirect stat [OPTION]... [--] COMMAND [ARGUMENT]...\n"
		"       pmcdirect stat -p PID|-t TID|-a|-C CPUS [OPTION]... [COMMAND]\n"
		"       pmcdirect stat --versus [OPTION]... 'COMMAND LINE' 'COMMAND LINE'...\n"
		"\n"
		"Counts a command with its threads and children, and writes the counts to\n"
		"standard error. Exits with the command's status.\n"
		"\n"
		"  -e, --event EVENTS         such as cycles,instructions:uk; see 'pmcdirect list'\n"
		"  -M, --metrics METRICS      branch, cache, tlb, topdown, or NAME=FORMULA\n"
		"  -d, --detailed             add cache events; more of them with -dd and -ddd\n"
		"  -r, --repeat N             run it N times; give the mean and its spread\n"
		"      --split                run it once for each group of events that fits\n"
		"      --versus               compare commands, each run 10 times unless -r is given\n"
		"  -p, --pid PIDS             count these running processes, until they end\n"
		"  -t, --tid TIDS             count these running threads\n"
		"      --per-thread           give each of their threads its own lines\n"
		"  -a, --all-cpus             count all that runs, until the command ends or Ctrl-C\n"
		"  -C, --cpu CPUS             the same on only these CPUs, such as 0,2-3\n"
		"  -A, --no-aggr              give each of those CPUs its own lines\n"
		"  -D, --delay MS             begin to count after MS milliseconds\n"
		"      --timeout MS           stop after MS milliseconds\n"
		"  -I, --interval-print MS    give the counts of every MS milliseconds\n"
		"      --interval-count N     stop after N intervals\n"
		"  -x, --field-separator SEP  write perf's fields, with SEP between them\n"
		"  -j, --json                 write a JSON object for each command or interval\n"
		"  -o, --output FILE          write to FILE, not to standard error\n"
		"      --append               add to FILE instead of replacing it\n",
	.most_operands	= INT_MAX,
	.usage_status	= STATUS_USAGE,
	.explain_option	= explain_perfs_option,
	.run		= run_stat,
};
