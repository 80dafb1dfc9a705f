/* SPDX-License-Identifier: MIT */
/* Reads saved results of every kind and version into the library's model. */
#ifndef PMCD_TOOLS_RESULTS_READER_H
#define PMCD_TOOLS_RESULTS_READER_H

#include "lib/results/model.h"
#include "results/file.h"

/**
 * struct run - what one process, or one call of stat, has saved
 * @report: its results. For stat, the outer rows are commands, and have CPUs or threads inside.
 * @path: the file that it is from
 * @id: what the processes of one job have in common, or NULL if the file does not say
 * @program: its name, or NULL
 * @pid: the process, or 0
 * @rank: its place in an MPI job, or -1
 * @began: when it started, in seconds since 1970, or 0
 * @written: when it wrote its results, likewise
 */
struct run {
	struct pmcd_report report;
	const char *path;
	char *id;
	char *program;
	int pid;
	int rank;
	double began;
	double written;
};

/* The events of all runs so far. Their reports share it, so an event has one column in all. */
extern struct pmcd_plan saved_events;
/* The doubt of a count that was scaled up from a part of the time. */
extern const char *const an_estimate;
/* If set, it sees the first object of each run. One for which it returns true is no run. */
extern bool (*preview_object)(const struct file *file, const json_t *object);

/*
 * Calls @visit for each run in a file or in a directory's files, and @visit then owns the run.
 * It ends the program if there is none, or if one is of another kind than those before.
 */
void read_runs(const char *path, void (*visit)(struct run *run, void *context), void *context);
void free_run(struct run *run);

/* Adds a run's regions to @sum, and to @names unless that is NULL. It frees the run. */
void add_regions(struct run *run, struct pmcd_report *sum, struct pmcd_report *names);

/* What a table or a picture calls a row: its path, and its value in a sweep. Free it. */
char *label_of(const struct pmcd_row *row);

void warn_of_other_context(const struct run *run);

#endif
