// SPDX-License-Identifier: MIT
/* The program pmcdirect-record: reads the options, and samples until the command has ended. */
#include "base/child.h"
#include "base/options.h"
#include "base/saving.h"
#include "base/util.h"
#include "record/processes.h"
#include "record/profile.h"

#define USUAL_STACK_SIZE	16384
/* A record has at most 64 KiB. */
#define MOST_STACK_SIZE		61440
#define USUAL_SHOWN		20
/* In milliseconds. A file that was mapped is opened within this time, before it can be replaced. */
#define LONGEST_WAIT		10

enum { STACK_SIZE = 256, FOLDED };

static void read_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "count", required_argument, NULL, 'c' },
		{ "freq", required_argument, NULL, 'F' }, { "pid", required_argument, NULL, 'p' },
		{ "all-cpus", no_argument, NULL, 'a' }, { "lines", no_argument, NULL, 'l' },
		{ "top", required_argument, NULL, 'n' }, { "output", required_argument, NULL, 'o' },
		{ "call-graph", required_argument, NULL, 'g' },
		{ "stack-size", required_argument, NULL, STACK_SIZE },
		{ "folded", required_argument, NULL, FOLDED }, OPTION_HELP, { }
	};
	int code;

	while ((code = next_option(argc, argv, "+e:c:F:gp:aln:o:h", options)) >= 0) {
		if (code == 'e')
			request->events = append_events(request->events, optarg);
		else if (code == 'c')
			request->period = number_for("-c", 1, UINT_MAX);
		else if (code == 'F')
			request->frequency = number_for("-F", 1, INT_MAX);
		else if (code == 'g')
			request->stack_size = request->stack_size ?: USUAL_STACK_SIZE;
		else if (code == STACK_SIZE)
			request->stack_size = number_for("--stack-size", 8, MOST_STACK_SIZE) & ~7;
		else if (code == 'p')
			request->processes = append_events(request->processes, optarg);
		else if (code == 'n')
			request->nr_shown = number_for("--top", 1, INT_MAX);
		else if (code == 'o' || code == FOLDED)
			*(code == 'o' ? &request->output : &request->folded) = optarg;
		else
			*(code == 'a' ? &request->is_of_machine : &request->has_lines) = true;
	}
	request->command = argv + optind;
	if (request->period && request->frequency)
		fail_usage("give either -c or -F");
	if (request->processes && request->is_of_machine)
		fail_usage("give either -p or -a");
	if (!*request->command && !request->processes && !request->is_of_machine)
		fail_usage("name a command after '--', or give -p or -a");
	if (request->output && request->folded && !strcmp(request->output, request->folded))
		fail_usage("give -o and --folded two files");
}

/* Of a thread that begins meanwhile, nothing tells whether it has inherited the events. */
static void attach(struct profile *profile, const struct tasks *processes)
{
	struct tasks threads = threads_of(processes), later;

	open_rings(&profile->rings, profile->request, &threads);
	later = threads_of(processes);
	if (later.count && threads.count &&
	    later.all[later.count - 1].id > threads.all[threads.count - 1].id)
		must(pmcd_add_text(&profile->warnings, "threads began while the sampling was being "
				   "set up, and some of those may not be sampled"));
}

/* Returns the processes to wait for, if there is no command. */
static struct tasks start_sampling(struct profile *profile, const struct runner *runner)
{
	const struct request *request = profile->request;
	struct task only = { request->is_of_machine ? -1 : runner->pid };
	struct tasks named = find_tasks(request->processes, NULL), running;

	if (request->processes)
		attach(profile, &named);
	else
		open_rings(&profile->rings, request, &(struct tasks){ &only, 1 });
	if (!request->processes && !request->is_of_machine)
		return named;
	/* Mappings that come later are told of, but samples would fill the buffers meanwhile. */
	switch_events(&profile->rings, PERF_EVENT_IOC_ENABLE, false);
	running = request->is_of_machine ? every_process() : named;
	for_each_in(process, running.all, running.count)
		read_running_process(process->id);
	switch_events(&profile->rings, PERF_EVENT_IOC_ENABLE, true);
	return named;
}

static void sample(struct profile *profile, struct runner *runner, const struct tasks *named)
{
	struct rings *rings = &profile->rings;
	bool has_command = *profile->request->command;

	rings->polls[rings->count] = (struct pollfd){ runner->signals, POLLIN };
	while (!runner->stopped_by && (!has_command || runner->pid) &&
	       (!named->count || has_command || !have_all_ended(named))) {
		poll(rings->polls, rings->count + 1, LONGEST_WAIT);
		/* A descriptor whose tasks have ended would end every wait at once. */
		for_each_in(one, rings->polls, rings->count)
			one->fd = one->revents & POLLHUP ? -1 : one->fd;
		if (rings->polls[rings->count].revents)
			take_signals(runner);
		read_rings(rings, take_record, profile);
	}
	switch_events(rings, PERF_EVENT_IOC_DISABLE, true);
	read_rings(rings, take_record, profile);
}

static void close_saved(FILE *file, const char *path)
{
	if (ferror(file) || fclose(file))
		err(STATUS_FAILED, "cannot write to '%s'", path);
}

static int record(int argc, char **argv)
{
	static struct request request = { .nr_shown = USUAL_SHOWN };
	static struct profile profile = { &request };
	static struct runner runner;
	static char buffer[1 << 16];
	FILE *json, *folded;
	struct tasks named;

	read_request(&request, argc, argv);
	raise_file_limit(&runner);
	choose_events(&profile.events, &request);
	json = request.output ? prepare_saving(request.output, false) : NULL;
	folded = request.folded ? prepare_saving(request.folded, false) : NULL;
	prepare_runner(&runner);
	if (*request.command)
		hold_command(&runner, request.command);
	/* elfutils would wait for a server while the buffers fill, and tell it what runs here. */
	unsetenv("DEBUGINFOD_URLS");
	named = start_sampling(&profile, &runner);
	if (*request.command)
		release_command(&runner, request.command);
	begin_saving();

	sample(&profile, &runner, &named);
	finish_profile(&profile);
	if (json) {
		write_json(json, &profile, runner.stopped_by ? -1 : runner.status);
		close_saved(json, request.output);
	}
	if (folded) {
		write_folded(folded, &profile);
		close_saved(folded, request.folded);
	}
	setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));
	print_profile(stderr, &profile);
	fflush(stderr);
	pass_signal_on(&runner);
	return runner.status;
}

static const struct command command = {
	.name		= "record",
	.help		=
		"Usage: pmcdirect record [OPTION]... [--] COMMAND [ARGUMENT]...\n"
		"       pmcdirect record [OPTION]... -p PID|-a [[--] COMMAND [ARGUMENT]...]\n"
		"\n"
		"Samples a command with its threads and children, and then shows the functions\n"
		"that the events come from. With -p or -a, a command only sets the time.\n"
		"\n"
		"  -e, --event LIST       what to sample; cycles, or else time, by default\n"
		"  -F, --freq HZ          take so many samples a second; 1999, or 997 with -g\n"
		"  -c, --count PERIOD     take a sample every PERIOD events instead\n"
		"  -g                     find the callers too\n"
		"      --stack-size BYTES find them in so much of the stack; 16384 by default\n"
		"  -l, --lines            show the source lines too\n"
		"  -p, --pid LIST         sample running processes\n"
		"  -a, --all-cpus         sample the whole machine\n"
		"  -n, --top N            show so many functions; 20 by default\n"
		"  -o, --output FILE      save the profile as JSON, for plot and compare\n"
		"      --folded FILE      save the first event's stacks for other viewers\n",
	.most_operands	= INT_MAX,
	.usage_status	= STATUS_USAGE,
	.failure_status	= STATUS_FAILED,
	.run		= record,
};

int main(int argc, char **argv)
{
	return run_command(&command, argc, argv);
}
