// SPDX-License-Identifier: MIT
/* pmcdirect stat: runs a command, and counts it or the CPUs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/command.h"
#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "doctor/findings.h"
#include "stat/report.h"
#include "stat/stat.h"

/* As for perf. */
#define STATUS_USAGE	129
#define STATUS_FAILED	255

#define MOST_RUNS	1000000
#define ONLINE_CPUS	"/sys/devices/system/cpu/online"
#define SECOND		1000000000ULL
/* How often a set that perf counts has to look at what programs the children have run. */
#define EXEC_CHECK_INTERVAL	(SECOND / 100)

/**
 * struct job - what the options ask for, and how far it has come
 * @report: how to write it, and the results
 * @events: as typed, or NULL
 * @runs: how many
 * @interval: in nanoseconds, or 0
 * @intervals_left: until it ends by itself, or 0 for never
 * @signals: those that we wait for, and so have blocked
 * @found_signals: what was blocked before
 * @stopped_by: the signal that has told us to end, or 0
 * @confined: why the set has only the CPUs of our affinity mask, or NULL
 */
struct job {
	struct report report;
	char *events;
	unsigned int runs;
	uint64_t interval;
	unsigned int intervals_left;
	sigset_t signals;
	sigset_t found_signals;
	int stopped_by;
	char *confined;
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* A command may widen its affinity, so its set has every CPU if it can. */
static int try_open(struct job *job, const char *events)
{
	struct pmcd_options options = { .size = sizeof(options), .cpus = job->report.cpus };
	int result;

	if (options.cpus) {
		options.scope = PMCD_SCOPE_CPUS;
		return pmcd_open(&job->report.set, events, &options);
	}
	options.scope = PMCD_SCOPE_PROCESS;
	options.flags = PMCD_CHILDREN | PMCD_FROM_EXEC;
	options.cpus = first_line(ONLINE_CPUS);
	result = pmcd_open(&job->report.set, events, &options);
	free(job->confined);
	job->confined = result ? must(strdup(pmcd_error())) : NULL;
	options.cpus = NULL;
	return result ? pmcd_open(&job->report.set, events, &options) : 0;
}

/* As many of the usual ones as work together. */
static void choose_events(struct job *job)
{
	static const char * const usual[] = { "instructions", "branches", "branch-misses" };

	job->events = append_events(NULL, "cycles");
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		size_t length = strlen(job->events);

		job->events = append_events(job->events, usual[i]);
		if (try_open(job, job->events))
			job->events[length] = 0;
		pmcd_close(job->report.set);
		job->report.set = NULL;
	}
}

/* Each run has a new one, which leaves out what earlier runs left running. */
static void open_set(struct job *job)
{
	int result;

	pmcd_close(job->report.set);
	result = try_open(job, job->events);
	if (!result)
		return;
	warnx("%s", pmcd_error());
	if (result == -EINVAL || result == -E2BIG)
		exit(STATUS_USAGE);
	if (pmcd_check("cycles", NULL) && !pmcd_check("task-clock", NULL))
		warnx("the kernel's own events need no counters: try -e task-clock,page-faults");
	exit(STATUS_FAILED);
}

/* The totals so far. Their time is the clock's. */
static struct reading read_set(struct job *job)
{
	struct reading reading = { .nanoseconds = now() };

	if (pmcd_read_cpu(job->report.set, PMCD_ALL_CPUS, reading.counts))
		job->report.fault = pmcd_error();
	job->report.properties |= pmcd_properties(job->report.set);
	if (job->report.properties & PMCD_CUT_SHORT)
		job->report.fault = "a set-user-ID or unreadable program ran, and was not counted: "
				    "count as the user that it runs as, or use -a";
	return reading;
}

/* Returns what was counted since *@last, and moves that on. */
static struct reading read_since(struct job *job, struct reading *last)
{
	struct reading earlier = *last, difference;

	*last = read_set(job);
	difference.nanoseconds = last->nanoseconds - earlier.nanoseconds;
	for (size_t i = 0; i < ARRAY_SIZE(difference.counts); i++)
		difference.counts[i] = last->counts[i] - earlier.counts[i];
	return difference;
}

/* Returns 0 if there is none. */
static pid_t start_command(const struct job *job)
{
	char **command = job->report.command;
	int failure[2], code = 0;
	pid_t pid;

	if (!*command)
		return 0;
	pid = pipe2(failure, O_CLOEXEC) ? -1 : fork();
	if (pid < 0)
		err(STATUS_FAILED, "cannot start '%s'", *command);
	if (!pid) {
		sigprocmask(SIG_SETMASK, &job->found_signals, NULL);
		execvp(*command, command);
		code = errno;
		_exit(write(failure[1], &code, sizeof(code)) < 0);
	}

	close(failure[1]);
	if (read(failure[0], &code, sizeof(code)) > 0)
		errx(STATUS_FAILED, "cannot run '%s': %s", *command, strerror(code));
	close(failure[0]);
	return pid;
}

static bool has_ended(struct job *job, pid_t pid)
{
	int status;

	if (!pid)
		return job->stopped_by;
	if (waitpid(pid, &status, WNOHANG) != pid)
		return false;
	job->report.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	if (WIFSIGNALED(status) && !job->stopped_by && !job->report.json)
		psignal(WTERMSIG(status), *job->report.command);
	return true;
}

/* Returns whether the command has ended, and not merely the time run out. */
static bool wait_until(struct job *job, pid_t pid, uint64_t deadline)
{
	bool checks_execs = !job->report.cpus && job->report.properties & PMCD_THROUGH_PERF;

	while (!has_ended(job, pid)) {
		uint64_t time = now(), left = deadline ? deadline - time : INT_MAX * SECOND;
		struct timespec limit;
		siginfo_t info;

		if (deadline && time >= deadline)
			return false;
		if (checks_execs) {
			pmcd_properties(job->report.set);
			left = MIN(left, EXEC_CHECK_INTERVAL);
		}
		limit = (struct timespec){ left / SECOND, left % SECOND };
		if (sigtimedwait(&job->signals, &info, &limit) < 0 || info.si_signo == SIGCHLD)
			continue;
		job->stopped_by = info.si_signo;
		/* What the terminal sends, the command has had too. */
		if (pid && info.si_code != SI_KERNEL)
			kill(pid, info.si_signo);
	}
	return true;
}

/* One that came before the command was there has not reached it. */
static bool is_stopped_already(struct job *job)
{
	sigset_t stops = job->signals;
	int pending;

	sigdelset(&stops, SIGCHLD);
	pending = sigtimedwait(&stops, NULL, &(struct timespec){ });
	if (pending > 0)
		job->stopped_by = pending;
	return pending > 0;
}

static void run_once(struct job *job)
{
	struct report *report = &job->report;
	struct reading last;
	pid_t pid;

	open_set(job);
	if (report->nr_readings && is_stopped_already(job))
		return;
	last = read_set(job);
	pid = start_command(job);
	wait_until(job, pid, 0);
	/* Part of a run would spoil the mean of whole ones. */
	if (job->stopped_by && report->nr_readings)
		return;
	report->readings[report->nr_readings++] = read_since(job, &last);
	report->nr_failed += !!report->status;
}

static void run_in_intervals(struct job *job)
{
	struct report *report = &job->report;
	struct reading last;
	uint64_t start;
	bool ended;
	pid_t pid;

	open_set(job);
	last = read_set(job);
	start = last.nanoseconds;
	pid = start_command(job);
	report->nr_readings = 1;
	do {
		uint64_t next = (report->at / job->interval + 1) * job->interval;

		ended = wait_until(job, pid, start + next);
		*report->readings = read_since(job, &last);
		report->at = last.nanoseconds - start;
		print_report(report);
	} while (!ended && (!job->intervals_left || --job->intervals_left));

	if (!ended && pid) {
		job->stopped_by = SIGTERM;
		kill(pid, SIGTERM);
		wait_until(job, pid, 0);
		job->stopped_by = 0;
		report->status = EXIT_SUCCESS;
	}
}

static unsigned int number_for(const char *option, unsigned long most)
{
	unsigned long number;
	char *end;

	number = strtoul(optarg, &end, 10);
	if (end[strspn(end, " \t\r\n")] || strchr(optarg, '-') || !number || number > most)
		fail_usage("%s takes a whole number from 1 to %lu, not '%s'", option, most, optarg);
	return number;
}

static void open_output(struct report *report, const char *path, bool append)
{
	report->to = path && strcmp(path, "-") ? fopen(path, append ? "ae" : "we") : stderr;
	if (!report->to)
		err(STATUS_FAILED, "cannot write to '%s'", path);
	/* So that a line is written whole, among the command's own. */
	setvbuf(report->to, NULL, _IOLBF, BUFSIZ);
}

static void check_options(const struct job *job)
{
	const struct report *report = &job->report;

	if (!*report->command && !report->cpus)
		fail_usage("there is nothing to count: give a command, or -a for all CPUs");
	if (job->runs > 1 && (job->interval || !*report->command))
		fail_usage("-r repeats a command, and does not go with -I");
	if (job->intervals_left && !job->interval)
		fail_usage("--interval-count needs -I");
	if (report->separator && (report->json || !*report->separator))
		fail_usage("-x needs a separator such as ',', and does not go with --json");
}

static void read_options(struct job *job, int argc, char **argv)
{
	static const struct option options[] = {
		{ "event",		required_argument,	NULL, 'e' },
		{ "repeat",		required_argument,	NULL, 'r' },
		{ "all-cpus",		no_argument,		NULL, 'a' },
		{ "cpu",		required_argument,	NULL, 'C' },
		{ "interval-print",	required_argument,	NULL, 'I' },
		{ "interval-count",	required_argument,	NULL, 'N' },
		{ "field-separator",	required_argument,	NULL, 'x' },
		{ "output",		required_argument,	NULL, 'o' },
		{ "append",		no_argument,		NULL, 'A' },
		OPTION_JSON, OPTION_HELP, { }
	};
	struct report *report = &job->report;
	bool all = false, append = false;
	const char *output = NULL;
	int letter;

	while ((letter = next_option(argc, argv, "+e:r:aC:I:x:o:jh", options)) >= 0) {
		if (letter == 'e')
			job->events = append_events(job->events, optarg);
		else if (letter == 'r')
			job->runs = number_for("-r", MOST_RUNS);
		else if (letter == 'C')
			report->cpus = optarg;
		else if (letter == 'I')
			job->interval = number_for("-I", INT_MAX) * (SECOND / 1000);
		else if (letter == 'N')
			job->intervals_left = number_for("--interval-count", INT_MAX);
		else if (letter == 'x')
			report->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		else if (letter == 'o')
			output = optarg;
		else
			*(letter == 'a' ? &all : letter == 'A' ? &append : &report->json) = true;
	}
	if (all && !report->cpus)
		report->cpus = must(strdup(first_line(ONLINE_CPUS)));
	report->command = argv + optind;
	report->repeated = job->runs > 1;
	check_options(job);

	/* Before the output is opened, so that a mistake does not empty an old one. */
	if (!job->events)
		choose_events(job);
	open_set(job);
	open_output(report, output, append);
}

/* On standard error, even beside -x: the fields have no room for them. */
static void warn_of_limits(const struct job *job)
{
	const struct report *report = &job->report;

	if (report->json)
		return;
	if (report->fault)
		warnx("%s", report->fault);
	if (report->fault && job->confined && !(report->properties & PMCD_CUT_SHORT))
		warnx("not every CPU could be counted, because %s", job->confined);
	if (report->repeated && report->nr_failed)
		warnx("warning: %u of the %u runs failed, and are in the mean", report->nr_failed,
		      report->nr_readings);
	if (report->properties & PMCD_UNFILTERED)
		warnx("warning: this CPU may count both modes, whatever the modifiers say");
}

static int run_stat(int argc, char **argv)
{
	static struct job job = { .runs = 1 };
	struct report *report = &job.report;

	read_options(&job, argc, argv);
	report->readings = must(calloc(job.runs, sizeof(*report->readings)));

	/* If it were ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&job.signals);
	sigaddset(&job.signals, SIGCHLD);
	sigaddset(&job.signals, SIGINT);
	sigaddset(&job.signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &job.signals, &job.found_signals);

	if (job.interval) {
		run_in_intervals(&job);
	} else {
		while (report->nr_readings < job.runs && !job.stopped_by && !report->fault)
			run_once(&job);
		print_report(report);
	}

	warn_of_limits(&job);
	if (ferror(report->to))
		errx(STATUS_FAILED, "cannot write the counts: is the disk full?");
	/* Only so does a shell know to stop the loop that we are in. */
	if (job.stopped_by) {
		signal(job.stopped_by, SIG_DFL);
		raise(job.stopped_by);
		sigprocmask(SIG_UNBLOCK, &job.signals, NULL);
	}
	return report->fault && !report->status ? STATUS_FAILED : report->status;
}

const struct command stat_command = {
	.name		= "stat",
	.summary	= "count a whole program, or whole CPUs",
	.help		=
		"Usage: pmcdirect stat [OPTION]... [--] COMMAND [ARGUMENT]...\n"
		"       pmcdirect stat -a|-C CPUS [OPTION]...\n"
		"\n"
		"Counts a command with its threads and children, and writes the counts to\n"
		"standard error. Exits with the command's status.\n"
		"\n"
		"  -e, --event EVENTS         such as cycles,instructions:uk; see 'pmcdirect list'\n"
		"  -r, --repeat N             run it N times; give the mean and its spread\n"
		"  -a, --all-cpus             count all that runs, until the command ends or Ctrl-C\n"
		"  -C, --cpu CPUS             the same on only these CPUs, such as 0,2-3\n"
		"  -I, --interval-print MS    give the counts of every MS milliseconds\n"
		"      --interval-count N     stop after N intervals\n"
		"  -x, --field-separator SEP  write perf's fields, with SEP between them\n"
		"  -j, --json                 write one JSON object, or one for each interval\n"
		"  -o, --output FILE          write to FILE, not to standard error\n"
		"      --append               add to FILE instead of replacing it\n",
	.most_operands	= INT_MAX,
	.usage_status	= STATUS_USAGE,
	.run		= run_stat,
};
