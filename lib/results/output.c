// SPDX-License-Identifier: MIT
/* Chooses the file for a process's results, so that no two processes of a job have the same. */
#define _GNU_SOURCE
#include <pmcdirect_text.h>
#include <time.h>

#include "common/span.h"
#include "lib/results/output.h"

/* This variable tells the programs that this process starts that the plain file name is taken. */
#define OWNER	"PMCDIRECT_OUTPUT_OWNER"

/* The process ID of the job's first process, a hyphen, and the time of its start. */
static char run[48];
static char *first_folder;
bool pmcd_benchmark_has_output;

/* This runs at load, since the program may fork or change its folder before it first counts. */
static __attribute__((constructor)) void note_start(void)
{
	const char *output = pmcd_getenv("PMCDIRECT_OUTPUT"), *owner = getenv(OWNER);
	const char *colon = owner ? strchr(owner, ':') : NULL;
	struct timespec now;
	char *claim;

	clock_gettime(CLOCK_REALTIME, &now);
	snprintf(run, sizeof(run), "%d-%lld.%09ld", getpid(), (long long)now.tv_sec, now.tv_nsec);
	if (!output)
		return;
	first_folder = getcwd(NULL, 0);
	if (colon && atoi(owner) && !strcmp(colon + 1, output)) {
		snprintf(run, sizeof(run), "%.*s", (int)(colon - owner), owner);
	} else if (asprintf(&claim, "%s:%s", run, output) >= 0) {
		setenv(OWNER, claim, true);
		free(claim);
	}
}

/* A copy without the blanks round it, or NULL if nothing is left. */
char *pmcd_read_variable(const char *name)
{
	const char *text = pmcd_getenv(name) ?: "";
	struct pmcd_span span = pmcd_span_trim(text, strlen(text));

	return span.length ? strndup(span.text, span.length) : NULL;
}

static const char *ending_of(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') ? dot : strchr(path, 0);
}

enum pmcd_format pmcd_format_of(const char *path)
{
	return !strcasecmp(ending_of(path), ".json") ? AS_JSON :
	       !strcasecmp(ending_of(path), ".csv") ? AS_CSV : AS_TABLE;
}

static char *own_path(const char *given, const char *tag)
{
	const char *ending = ending_of(given), *mark = strstr(given, "%p");
	bool is_device = !strncmp(given, "/dev/", 5) && strncmp(given, "/dev/shm/", 9);
	int rank = pmcd_mpi_rank();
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
	if (mark || (getpid() != atoi(run) && !is_device))
		fprintf(to, mark ? "%d" : ".%d", getpid());
	fprintf(to, "%s%s", is_device ? "" : tag, mark ? mark + 2 : ending);
	fclose(to);
	return path;
}

/*
 * This process's file by PMCDIRECT_OUTPUT, with @tag before its ending. Returns NULL if that is
 * not set, or if there is no memory. The caller frees it.
 */
char *pmcd_output_path(const char *tag)
{
	char *given = pmcd_read_variable("PMCDIRECT_OUTPUT");
	char *path = given ? own_path(given, tag) : NULL;

	free(given);
	return path;
}

/* Call this while errno says why, and then print the table to standard error. */
void pmcd_complain_of_output(const char *path)
{
	const char *cause = strerror(errno);

	fputs("pmcdirect: cannot write '", stderr);
	pmcd_put_plain(stderr, path, 0);
	fprintf(stderr, "': %s; so the report follows here\n", cause);
}

/* The fields that say who wrote a file. */
void pmcd_write_origin(struct pmcd_writer *writer)
{
	int rank = pmcd_mpi_rank();

	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_write_text(writer, "program", __progname);
	pmcd_write_text(writer, "run", run);
	pmcd_write_whole(writer, "pid", getpid());
	pmcd_write_figure(writer, "rank", pmcd_figure(rank < 0 ? NAN : rank, ""));
}
