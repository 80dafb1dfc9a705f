// SPDX-License-Identifier: MIT
/* Checks that the files to be added up are those of one job, and that none is there twice. */
#include <sys/stat.h>

#include "base/options.h"
#include "base/util.h"
#include "results/jobs.h"

/* Ranks that no common process has started may be on machines whose clocks differ by so much. */
#define SKEW_SECONDS	5
#define MOST_NAMED	8
#define REMEDY		"leave it out, or give --force"

/**
 * struct process - who wrote a file
 * @path: the file
 * @identity: what is the same for a copy of it
 * @program: its name, or ""
 * @id: that of its run, or "" if the file does not say
 * @began: the start of the earliest process of that run, once the runs are known
 * @ended: likewise, when the last one wrote its report
 */
struct process {
	const char *path;
	char *identity;
	char *program;
	char *id;
	double began;
	double ended;
};

static struct process *processes;
static size_t nr_processes;

static char *identity_of(const struct run *run)
{
	struct stat file = { };

	if (run->pid)
		return text_of("%d %d %f", run->pid, run->rank, run->written);
	stat(run->path, &file);
	return text_of("%llu %llu", (unsigned long long)file.st_dev,
		       (unsigned long long)file.st_ino);
}

void note_process(const struct run *run)
{
	double skew = run->rank >= 0 && run->id && atoi(run->id) == run->pid ? SKEW_SECONDS : 0;

	*(struct process *)must(pmcd_append(processes, nr_processes)) = (struct process){
		run->path, identity_of(run), text_of("%s", run->program ?: ""),
		text_of("%s", run->written ? run->id ?: "" : ""), run->began - skew,
		run->written + skew
	};
}

static int by_identity(const void *a, const void *b)
{
	return strcmp(((const struct process *)a)->identity, ((const struct process *)b)->identity);
}

static int by_id(const void *a, const void *b)
{
	return strcmp(((const struct process *)a)->id, ((const struct process *)b)->id);
}

static int latest_first(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return (a->ended < b->ended) - (a->ended > b->ended);
}

static void check_programs(void)
{
	const struct process *named = NULL;

	for_each_in(process, processes, nr_processes) {
		named = named ?: *process->program ? process : NULL;
		if (*process->program && strcmp(process->program, named->program))
			refuse(process->path,
			       "is of the program '%s', and '%s' is of '%s': " REMEDY,
			       process->program, named->path, named->program);
	}
}

/* Gives each process the span of time of its whole run. */
static void find_spans(void)
{
	struct process *end = processes + nr_processes;

	qsort(processes, nr_processes, sizeof(*processes), by_id);
	for (struct process *first = processes, *next; first < end; first = next) {
		for (next = first; next < end && !by_id(first, next); next++) {
			first->began = fmin(first->began, next->began);
			first->ended = fmax(first->ended, next->ended);
		}
		for (struct process *other = first; other < next; other++) {
			other->began = first->began;
			other->ended = first->ended;
		}
	}
}

/* Processes that were started apart, as on several machines, are one job if they ran together. */
static void check_runs(void)
{
	const struct process *stale = NULL;
	size_t nr_stale = 0;
	double began;

	find_spans();
	qsort(processes, nr_processes, sizeof(*processes), latest_first);
	began = processes->began;
	for_each_in(process, processes, nr_processes) {
		if (!by_id(process, processes) || (*process->id && process->ended >= began)) {
			began = fmin(began, process->began);
			continue;
		}
		stale = process;
		if (nr_stale++ < MOST_NAMED)
			warn_plainly("'%s' is of an earlier run than '%s'", process->path,
				     processes->path);
	}
	if (stale)
		refuse(stale->path, "is one of %zu file%s of another run: leave %s out, or give "
		       "--force", nr_stale, nr_stale > 1 ? "s" : "", nr_stale > 1 ? "them" : "it");
}

/* Ends the program unless the files so far belong together. */
void check_one_job(void)
{
	check_programs();
	qsort(processes, nr_processes, sizeof(*processes), by_identity);
	for (size_t i = 1; i < nr_processes; i++)
		if (!by_identity(&processes[i - 1], &processes[i]))
			refuse(processes[i].path, "has the same report as '%s': " REMEDY,
			       processes[i - 1].path);
	check_runs();
}
