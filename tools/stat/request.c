// SPDX-License-Identifier: MIT
/* Reads the options of stat, and refuses those that do not go together. */
#include <limits.h>
#include <pmcdirect.h>
#include <string.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "stat/request.h"

#define MOST_RUNS	1000000
#define VERSUS_RUNS	10

#define LETTERS		"+e:M:dgnr:w:NSaC:AG:p:t:iD:I:x:o:Bvjh"

enum {
	FILTER = 256, ALL_USER, ALL_KERNEL, TOPDOWN, TOPDOWN_LEVEL, CORE_KIND, EACH_CGROUP, SPLIT,
	VERSUS, PREPARE, CLEAN_UP, CONTROL, TIMEOUT, INTERVAL_COUNT, INTERVAL_CLEAR, PERFS_JSON,
	LOG_FD, APPEND, QUIET, NO_BIG_NUMBERS, SCALE, NO_SCALE, ONLY_METRICS, TABLE, SUMMARY,
	NO_SUMMARY_WORD, AS_IT_IS, PER
};

#define FLAG(name, code)	{ name, no_argument, NULL, code }
#define VALUE(name, code)	{ name, required_argument, NULL, code }

static const struct option options[] = {
	VALUE("event", 'e'), VALUE("filter", FILTER), VALUE("metrics", 'M'), FLAG("detailed", 'd'),
	FLAG("topdown", TOPDOWN), VALUE("td-level", TOPDOWN_LEVEL), FLAG("all-user", ALL_USER),
	FLAG("all-kernel", ALL_KERNEL), VALUE("cputype", CORE_KIND), FLAG("group", 'g'),
	FLAG("null", 'n'),

	FLAG("all-cpus", 'a'), VALUE("cpu", 'C'), VALUE("cgroup", 'G'),
	VALUE("for-each-cgroup", EACH_CGROUP), VALUE("pid", 'p'), VALUE("tid", 't'),
	FLAG("no-inherit", 'i'), FLAG("no-aggr", 'A'), FLAG("per-core", PER + BY_CORE),
	FLAG("per-die", PER + BY_DIE), FLAG("per-socket", PER + BY_SOCKET),
	FLAG("per-node", PER + BY_NODE), FLAG("per-thread", PER + BY_THREAD),

	VALUE("repeat", 'r'), VALUE("warmup", 'w'), FLAG("split", SPLIT), FLAG("versus", VERSUS),
	FLAG("no-shell", 'N'), FLAG("sync", 'S'), VALUE("pre", PREPARE), VALUE("prepare", PREPARE),
	VALUE("post", CLEAN_UP),

	VALUE("delay", 'D'), VALUE("control", CONTROL), VALUE("timeout", TIMEOUT),
	VALUE("interval-print", 'I'), VALUE("interval-count", INTERVAL_COUNT),
	FLAG("interval-clear", INTERVAL_CLEAR), FLAG("summary", SUMMARY),
	FLAG("no-csv-summary", NO_SUMMARY_WORD),

	VALUE("field-separator", 'x'), FLAG("json-output", PERFS_JSON), VALUE("output", 'o'),
	VALUE("log-fd", LOG_FD), FLAG("append", APPEND), FLAG("quiet", QUIET), FLAG("verbose", 'v'),
	FLAG("big-num", 'B'), FLAG("no-big-num", NO_BIG_NUMBERS), FLAG("scale", SCALE),
	FLAG("no-scale", NO_SCALE), FLAG("metric-only", ONLY_METRICS), FLAG("table", TABLE),

	/* These choose how perf groups and merges events, which changes no count of ours. */
	FLAG("no-merge", AS_IT_IS), FLAG("hybrid-merge", AS_IT_IS), FLAG("inherit", AS_IT_IS),
	FLAG("metric-no-group", AS_IT_IS), FLAG("metric-no-merge", AS_IT_IS),
	FLAG("percore-show-thread", AS_IT_IS),
	OPTION_JSON, OPTION_HELP, { }
};

/* @letter is that of an unknown short option, or 0 if @word is an unknown long one. */
void explain_perfs_option(const char *word, int letter)
{
	static const struct option only_in_perf[] = {
		VALUE("bpf-prog", 'b'), FLAG("bpf-counters", 0), VALUE("bpf-attr-map", 0),
		FLAG("transaction", 'T'), FLAG("smi-cost", 0), FLAG("iostat", 0), { }
	};

	for (const struct option *option = only_in_perf; option->name; option++)
		if (letter ? letter == option->val :
			     strcspn(word, "=") == 2 + strlen(option->name) &&
			     !strncmp(word + 2, option->name, strlen(option->name)))
			fail_usage("only perf stat has --%s: leave it out, or use perf",
				   option->name);
}

const char *online_cpus(void)
{
	static const char *list;

	if (!list)
		list = must(strdup(first_line("/sys/devices/system/cpu/online")));
	return list;
}

static uint64_t time_for(const char *option, unsigned long least)
{
	return number_for(option, least, INT_MAX) * (SECOND / 1000);
}

static bool take_events(struct request *request, int code)
{
	switch (code) {
	case 'e':
		*(struct event_option *)must(pmcd_append(request->lists, request->nr_lists)) =
			(struct event_option){ optarg };
		break;
	case FILTER:
		if (!request->nr_lists)
			fail_usage("--filter has to follow the -e of its tracepoint");
		request->lists[request->nr_lists - 1].filter = optarg;
		break;
	case 'M':
	case TOPDOWN:
		request->metrics = append_events(request->metrics,
						 code == 'M' ? optarg : "topdown");
		break;
	case TOPDOWN_LEVEL:
		if (number_for("--td-level", 0, 6) > 1)
			warnx("warning: only level 1 of the top-down method is shown");
		break;
	case ALL_USER:
	case ALL_KERNEL:
		request->modes |= code == ALL_USER ? PMCD_EVENT_USER : PMCD_EVENT_KERNEL;
		break;
	case CORE_KIND:
		request->core_kind = optarg;
		break;
	default:
		request->detail += code == 'd';
		request->is_one_group |= code == 'g';
		request->has_no_events |= code == 'n';
		return false;
	}
	return true;
}

static bool take_subjects(struct request *request, int code)
{
	switch (code) {
	case 'a':
		request->cpus = request->cpus ?: online_cpus();
		break;
	case 'C':
		request->cpus = optarg;
		break;
	case 'G':
	case EACH_CGROUP:
		request->cgroups = request->cgroups ? text_of("%s,%s", request->cgroups, optarg) :
						      optarg;
		request->pairs_cgroups = code == 'G';
		break;
	case 'p':
		request->processes = append_events(request->processes, optarg);
		break;
	case 't':
		request->threads = append_events(request->threads, optarg);
		break;
	case 'A':
	case PER + BY_CORE ... PER + BY_THREAD:
		request->grouping = code == 'A' ? BY_CPU : code - PER;
		break;
	default:
		request->no_inherit |= code == 'i';
		return false;
	}
	return true;
}

static bool take_runs(struct request *request, int code)
{
	switch (code) {
	case 'r':
		request->runs = number_for("-r", 0, MOST_RUNS);
		request->is_endless = !request->runs;
		break;
	case 'w':
		request->warm_ups = number_for("--warmup", 0, MOST_RUNS);
		break;
	case PREPARE:
		*(const char **)must(pmcd_append(request->preparations, request->nr_preparations)) =
			optarg;
		break;
	case CLEAN_UP:
		request->clean_up = optarg;
		break;
	case 'D':
		request->starts_disabled = !strcmp(optarg, "-1");
		request->delay = request->starts_disabled ? 0 : time_for("-D", 0);
		break;
	case CONTROL:
		request->control = optarg;
		break;
	case TIMEOUT:
		request->timeout = time_for("--timeout", 1);
		break;
	case 'I':
		request->interval = time_for("-I", 1);
		break;
	case INTERVAL_COUNT:
		request->nr_intervals = number_for("--interval-count", 1, INT_MAX);
		break;
	default:
		request->split |= code == SPLIT;
		request->versus |= code == VERSUS;
		request->no_shell |= code == 'N';
		request->syncs |= code == 'S';
		return false;
	}
	return true;
}

static void take_output(struct request *request, int code)
{
	enum form form = code == 'x' ? AS_FIELDS : code == 'j' ? AS_OUR_JSON :
			 code == PERFS_JSON ? AS_PERFS_JSON : request->form;

	if ((request->form && form != request->form) || (code == 'x' && !*optarg))
		fail_usage("-x needs a separator such as ',', and does not go with --json");
	request->form = form;
	if (code == 'x')
		request->separator = strcmp(optarg, "\\t") ? optarg : "\t";
	if (code == 'o')
		request->output = optarg;
	if (code == LOG_FD)
		request->log_fd = number_for("--log-fd", 0, INT_MAX);
	if (code == 'B' || code == NO_BIG_NUMBERS)
		request->groups_digits = code == 'B';
	if (code == SCALE || code == NO_SCALE)
		request->is_unscaled = code == NO_SCALE;
	request->append |= code == APPEND;
	request->is_quiet |= code == QUIET;
	request->is_verbose |= code == 'v';
	request->has_only_metrics |= code == ONLY_METRICS;
	request->has_table |= code == TABLE;
	request->has_summary |= code == SUMMARY;
	request->hides_summary_word |= code == NO_SUMMARY_WORD;
	request->clears_screen |= code == INTERVAL_CLEAR;
}

/* As for perf, tasks that are named go before CPUs, and with nothing named all CPUs are counted. */
static void settle_subjects(struct request *request)
{
	bool names_tasks = request->processes || request->threads;

	if (names_tasks && request->cpus)
		warnx("warning: -p and -t go before -a and -C");
	if (names_tasks && request->cgroups)
		fail_usage("-G counts whole CPUs, and does not go with -p or -t");
	if (names_tasks)
		request->cpus = NULL;
	else if (!*request->operands || request->cgroups)
		request->cpus = request->cpus ?: online_cpus();
	if (request->grouping == BY_THREAD && request->cpus && !request->cgroups) {
		request->has_every_thread = true;
		request->cpus = NULL;
	}
	if (request->grouping == BY_THREAD && !attaches(request))
		fail_usage("--per-thread needs -p, -t or -a");
	if (request->grouping && request->grouping != BY_THREAD && !request->cpus)
		fail_usage("%s needs -a or -C",
			   request->grouping == BY_CPU ? "-A" :
			   "a line for each part of the machine");
}

static void check_request(const struct request *request, size_t nr_operands)
{
	if (request->modes == (PMCD_EVENT_USER | PMCD_EVENT_KERNEL))
		fail_usage("give either --all-user or --all-kernel");
	if (request->versus && (attaches(request) || request->interval || request->grouping ||
				request->cgroups || nr_operands < 2))
		fail_usage("--versus takes two or more command lines, each in quotes, and does not "
			   "go with -p, -t, -A, -G or -I");
	if ((request->runs > 1 || request->split || request->warm_ups || request->is_endless) &&
	    (request->interval || !nr_operands))
		fail_usage("%s repeats a command, and does not go with -I",
			   request->split ? "--split" : request->warm_ups ? "--warmup" : "-r");
	if (request->nr_preparations > 1 &&
	    (!request->versus || request->nr_preparations != nr_operands))
		fail_usage("give --pre once, or with --versus once for each command");
	if (request->nr_intervals && !request->interval)
		fail_usage("--interval-count needs -I");
	if (request->timeout && request->timeout <= request->delay)
		fail_usage("the time would be up before counting begins: give --timeout more "
			   "than -D");
}

void read_request(struct request *request, int argc, char **argv)
{
	int code;

	while ((code = next_option(argc, argv, LETTERS, options)) >= 0)
		if (!take_events(request, code) && !take_subjects(request, code) &&
		    !take_runs(request, code))
			take_output(request, code);
	request->operands = argv + optind;
	if (*request->operands && strcmp(argv[optind - 1], "--") &&
	    (!strcmp(*request->operands, "record") || !strcmp(*request->operands, "report")))
		fail_usage("only perf has 'stat %s': save counts with --json -o FILE, and show "
			   "them with 'pmcdirect report'", *request->operands);
	request->runs = request->runs ?: request->versus ? VERSUS_RUNS : 1;
	settle_subjects(request);
	check_request(request, argc - optind);
}
