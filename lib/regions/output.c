// SPDX-License-Identifier: MIT
/* Chooses the file for a process's report, so that no two processes of a job have the same. */
#define _GNU_SOURCE
#include <errno.h>
#include <pmcdirect_text.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/regions/output.h"
#include "lib/regions/report.h"
#include "lib/regions/settings.h"

/* This variable tells the programs that this process starts that the plain file name is taken. */
#define OWNER	"PMCDIRECT_OUTPUT_OWNER"

static pid_t first_pid;
static char *first_folder;

/* This runs at load, since the program may fork or change its folder before its first region. */
static __attribute__((constructor)) void note_start(void)
{
	const char *output = pmcd_getenv("PMCDIRECT_OUTPUT"), *owner = getenv(OWNER);
	char *rest, *claim;

	first_pid = getpid();
	if (!output)
		return;
	first_folder = getcwd(NULL, 0);
	if (owner && strtol(owner, &rest, 10) && *rest && !strcmp(rest + 1, output)) {
		first_pid = atol(owner);
	} else if (asprintf(&claim, "%d:%s", first_pid, output) >= 0) {
		setenv(OWNER, claim, true);
		free(claim);
	}
}

/* Returns the rank that Open MPI, MPICH or Slurm has given this process, or -1. */
static int find_rank(void)
{
	static const char * const names[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (getenv(names[i]))
			return atoi(getenv(names[i]));
	return -1;
}

static const char *ending_of(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') ? dot : strchr(path, 0);
}

/* Returns NULL if there is no memory. */
static char *own_path(const char *given, int rank)
{
	const char *ending = ending_of(given), *mark = strstr(given, "%p");
	bool is_device = !strncmp(given, "/dev/", 5) && strncmp(given, "/dev/shm/", 9);
	char *path = NULL;
	size_t size;
	FILE *to = open_memstream(&path, &size);

	if (!to)
		return NULL;
	if (*given != '/' && first_folder)
		fprintf(to, "%s/", first_folder);
	fwrite(given, 1, (mark ?: ending) - given, to);
	if (rank >= 0 && !is_device)
		fprintf(to, mark ? "rank%d." : ".rank%d", rank);
	if (mark || (getpid() != first_pid && !is_device))
		fprintf(to, mark ? "%d" : ".%d", getpid());
	fputs(mark ? mark + 2 : ending, to);
	fclose(to);
	return path;
}

/* Returns whether the file was written. If not, it has said why on standard error. */
static bool write_file(const struct pmcd_region_report *report, const char *given)
{
	char *path = own_path(given, report->rank);
	FILE *to = path ? fopen(path, "we") : NULL;
	bool written = to;

	if (to) {
		if (!strcasecmp(ending_of(given), ".json"))
			pmcd_region_put_json(to, report);
		else if (!strcasecmp(ending_of(given), ".csv"))
			pmcd_region_put_csv(to, report);
		else
			pmcd_region_put_table(to, report);
		written = !(ferror(to) | fclose(to));
	}
	if (!written) {
		const char *cause = strerror(errno);

		fputs("pmcdirect: cannot write '", stderr);
		pmcd_put_plain(stderr, path ?: given, 0);
		fprintf(stderr, "': %s; so the report follows here\n", cause);
	}
	free(path);
	return written;
}

/* The text is written in one piece, so that the lines of several processes do not mix. */
static void write_to_stderr(const struct pmcd_region_report *report, bool with_table)
{
	char *text = NULL;
	size_t size = 0;
	FILE *to = open_memstream(&text, &size) ?: stderr;

	if (with_table)
		pmcd_region_put_table(to, report);
	else
		pmcd_region_put_mistakes(to, report);
	if (to != stderr && !fclose(to))
		fwrite(text, 1, size, stderr);
	free(text);
}

void pmcd_region_write_report(const struct pmcd_region_thread *threads, unsigned int properties)
{
	struct pmcd_region_report report = { .rank = find_rank() };
	char *given = pmcd_region_variable("PMCDIRECT_OUTPUT");

	if (pmcd_region_sum_up(&report, threads, properties))
		write_to_stderr(&report, !given || !write_file(&report, given));
	else
		fputs("pmcdirect: there is no memory for the report of the regions\n", stderr);
	pmcd_region_free_report(&report);
	free(given);
}
