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
 * @pid: the process, or 0
 * @rank: its place in an MPI job, or -1
 */
struct run {
	struct pmcd_report report;
	const char *path;
	char *id;
	int pid;
	int rank;
};

/* The events of all runs so far. Their reports share it, so an event has one column in all. */
extern struct pmcd_plan saved_events;

/*
 * Calls @visit for each run in a file or in a directory's files, and @visit then owns the run.
 * It ends the program if there is none, or if one is of another kind than those before.
 */
void read_runs(const char *path, void (*visit)(struct run *run, void *context), void *context);
void free_run(struct run *run);

/* A visitor that adds a run's regions to the struct pmcd_report at @sum, and frees the run. */
void add_regions(struct run *run, void *sum);

/* What a table or a picture calls a row: its path, and its value in a sweep. Free it. */
char *label_of(const struct pmcd_row *row);

void warn_of_other_context(const struct run *run);

#endif
