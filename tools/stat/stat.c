// SPDX-License-Identifier: MIT
/* pmcdirect stat: counts commands, running tasks or whole CPUs, and reports on them. */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/options.h"
#include "base/saving.h"
#include "base/util.h"
#include "stat/report.h"
#include "stat/runs.h"
#include "stat/stat.h"

#define OUTPUT_BUFFER	65536

static FILE *output;
/* The warnings about the whole job. */
static struct pmcd_texts warnings;

static void add_warning(const char *text)
{
	must_work(pmcd_add_text(&warnings, text));
}

static void open_output(const struct request *request)
{
	if (request->is_quiet)
		output = fopen("/dev/null", "we");
	else if (request->output && strcmp(request->output, "-"))
		output = prepare_saving(request->output, request->append);
	else
		output = request->log_fd ? fdopen(request->log_fd, "w") : stderr;
	if (!output)
		err(STATUS_FAILED, "cannot write to the descriptor %d", request->log_fd);
	/* A report is written in one piece, so that the command's output cannot split a line. */
	setvbuf(output, must(malloc(OUTPUT_BUFFER)), output == stderr && !request->interval ?
		_IOLBF : _IOFBF, OUTPUT_BUFFER);
}

/* As a shell would split it, with quotes and backslashes. Nothing is expanded. */
static char **words_of(const char *line)
{
	char **words = must(calloc(strlen(line) / 2 + 2, sizeof(*words))), **word = words;
	char *end = must(malloc(strlen(line) + 1)), quote = 0;

	for (const char *next = line; *next; next++) {
		bool escapes = *next == '\\' && next[1] && quote != '\'' &&
			       (!quote || strchr("\"\\$`", next[1]));

		if (!quote && strchr(BLANKS, *next)) {
			if (*word)
				*end++ = 0;
			word += !!*word;
			continue;
		}
		*word = *word ?: end;
		if (quote ? *next == quote : !!strchr("'\"", *next))
			quote = quote ? 0 : *next;
		else
			*end++ = escapes ? *++next : *next;
	}
	*end = 0;
	if (quote || !*words)
		fail_usage("'%s' is empty, or lacks a closing quote", line);
	return words;
}

static char **shell_command(char *line)
{
	char **words = must(calloc(4, sizeof(*words)));

	words[0] = "sh";
	words[1] = "-c";
	words[2] = line;
	return words;
}

static void prepare_commands(struct job *job, unsigned int common, unsigned int nr_named)
{
	const struct request *request = &job->request;
	char **operands = request->operands;

	for (job->nr_commands = 1; request->versus && operands[job->nr_commands];)
		job->nr_commands++;
	job->results = must(calloc(job->nr_commands, sizeof(*job->results)));
	for (size_t i = 0; i < job->nr_commands; i++) {
		job->results[i] = (struct results){
			&job->sets, common, nr_named, request->versus ? operands[i] : NULL,
			!request->versus ? operands :
			request->no_shell ? words_of(operands[i]) : shell_command(operands[i]),
			.report = { request->interval ? OF_INTERVALS : OF_RUNS, &job->plan }
		};
		prepare_results(&job->results[i]);
	}
}

static void describe_plan(const struct pmcd_plan *plan)
{
	for_each_in(column, plan->columns, plan->nr_events) {
		if (column->left_out)
			warnx("%s: %s", column->label, in_users_words(column->reason));
		else if (!column->is_hidden)
			warnx("%s: type %u, config %#llx, in group %u", column->label,
			      column->parsed.type, (unsigned long long)column->parsed.config,
			      column->pass);
	}
}

/*
 * Warns if standard input is a pipe, which only the first run could read. Many scripts leave an
 * unused pipe there, so with plain -r it warns only if input is waiting.
 */
static void check_input(const struct job *job)
{
	bool compares_runs = runs_per_count(job->results) > 1 || job->nr_commands > 1;
	struct stat input;
	int waiting = 0;

	if (fstat(STDIN_FILENO, &input) || !(S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)))
		return;
	ioctl(STDIN_FILENO, FIONREAD, &waiting);
	if (compares_runs || (job->request.runs + job->request.warm_ups > 1 && waiting))
		add_warning("standard input is a pipe, which cannot be read twice: if the command "
			    "reads it, save the input and give that file with '<'");
}

static void gather_warnings(const struct results *results)
{
	if (pmcd_sibling_warning(&results->report))
		add_warning(pmcd_sibling_warning(&results->report));
	if (results->properties & MAY_MISS_THREADS)
		add_warning("threads began while counting was being set up, and some of those may "
			    "not be counted");
	if (results->properties & MAY_MISS_EXECS)
		add_warning("with so many threads, a set-user-ID program that one of them starts "
			    "may go uncounted and unnoticed");
	if (results->sets->request->form == AS_OUR_JSON && has_estimates(results))
		add_warning(estimates_note(results->sets->request));
}

static void print_reports(struct job *job)
{
	if (job->request.clears_screen)
		fputs("\033[H\033[2J", output);
	for (size_t i = 0; i < job->nr_commands; i++) {
		const struct results *baseline = i ? job->results : NULL;

		finish_results(&job->results[i]);
		gather_warnings(&job->results[i]);
		if (job->request.form == AS_OUR_JSON)
			print_json(output, &job->results[i], baseline, &warnings);
		else if (job->request.form)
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
			warnx("not every CPU could be counted, because %s",
			      in_users_words(job->sets.confined));
		if ((job->request.runs > 1 || runs_per_count(results) > 1) && results->nr_failed)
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

static void count_and_report(struct job *job)
{
	const struct request *request = &job->request;

	if (request->interval) {
		count_intervals(job, print_reports);
		if (request->has_summary && request->form != AS_OUR_JSON)
			print_reports(job);
		return;
	}
	do {
		for_each_in(results, job->results, job->nr_commands)
			results->nr_runs = 0;
		count_runs(job);
		print_reports(job);
	} while (request->is_endless && !job->runner.stopped_by && !job->results->fault);
}

static int run_stat(int argc, char **argv)
{
	static struct job job = { .plan = { try_events, &job.sets }, .sets = { &job.request } };
	const struct request *request = &job.request;
	unsigned int nr_named, common;

	read_request(&job.request, argc, argv);
	raise_file_limit(&job.runner);
	job.control = open_control(request->control);
	find_subjects(&job.sets.subjects, request);
	nr_named = choose_events(&job.plan, &job.sets);
	common = fit_events(&job.plan, &job.sets);
	if (request->is_verbose)
		describe_plan(&job.plan);
	prepare_commands(&job, common, nr_named);
	open_output(request);
	prepare_runner(&job.runner);
	job.input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	check_input(&job);

	count_and_report(&job);
	if (!request->form)
		print_left_out(output, job.results);
	if (!request->form && has_estimates(job.results))
		fprintf(output, " Note: %s.\n", estimates_note(request));
	fflush(output);
	if (request->form != AS_OUR_JSON && !request->is_quiet)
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
		"  -e, --event EVENTS         such as cycles,instructions:u; see 'pmcdirect list'\n"
		"  -M, --metrics METRICS      branch, cache, tlb, topdown, flops, memory, energy,\n"
		"                             or NAME=FORMULA\n"
		"  -d, --detailed             add cache events; more of them with -dd and -ddd\n"
		"      --all-user             count user mode alone; --all-kernel is the opposite\n"
		"  -r, --repeat N             run it N times; give the mean and its spread\n"
		"      --split                run it once for each group of events that fits\n"
		"      --versus               compare commands, each run 10 times unless -r is given\n"
		"  -N, --no-shell             run those without a shell\n"
		"  -w, --warmup N             first run it N times uncounted\n"
		"      --pre LINE             run this before each run; --post runs one after\n"
		"  -p, --pid PIDS             count these running processes, until they end\n"
		"  -t, --tid TIDS             count these running threads\n"
		"      --per-thread           give each of their threads its own lines\n"
		"  -a, --all-cpus             count all that runs, until the command ends or Ctrl-C\n"
		"  -C, --cpu CPUS             the same on only these CPUs, such as 0,2-3\n"
		"  -G, --cgroup NAMES         the same for only these control groups\n"
		"  -A, --no-aggr              a line for each CPU; or --per-core, --per-socket\n"
		"  -D, --delay MS             begin to count after MS ms, or with -1 at --control\n"
		"      --control fifo:CTL,ACK take 'enable' and 'disable' from CTL\n"
		"      --timeout MS           stop after MS milliseconds\n"
		"  -I, --interval-print MS    give the counts of every MS milliseconds\n"
		"      --interval-count N     stop after N intervals\n"
		"  -x, --field-separator SEP  write perf's fields, with SEP between them\n"
		"  -j, --json                 write a JSON object for each command or interval\n"
		"  -o, --output FILE          write to FILE, not to standard error\n"
		"      --append               add to FILE instead of replacing it\n"
		"\n"
		"Nearly all of perf stat's other options work too: see 'man pmcdirect'.\n",
	.most_operands	= INT_MAX,
	.usage_status	= STATUS_USAGE,
	.failure_status	= STATUS_FAILED,
	.explain_option	= explain_perfs_option,
	.run		= run_stat,
};
