// SPDX-License-Identifier: MIT
/* Finds out which run this process belongs to, so that its files can be told from earlier ones. */
#define _GNU_SOURCE
#include <signal.h>
#include <time.h>

#include "common/span.h"
#include "lib/results/output.h"

/* It has the first process's ID, the run's, and the file's name, for programs that it starts. */
#define OWNER	"PMCDIRECT_OUTPUT_OWNER"

static char run[48];
static pid_t first_pid;
static double began;
static char first_folder[PATH_MAX];

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/*
 * If the process @pid was started with this same setting, as a shell, xargs or make may have been,
 * it names the run, and its parent's ID is returned. A user's own shell outlasts many runs, and so
 * does the first process of a container.
 */
static pid_t try_ancestor(pid_t pid, const char *output)
{
	unsigned long long start, ignored;
	char path[48], text[PATH_MAX];
	int parent, terminal;
	const char *fields;

	snprintf(path, sizeof(path), "/proc/%d/environ", pid);
	if (pid <= 1 || !pmcd_read_record(path, 0, "PMCDIRECT_OUTPUT=", text, sizeof(text)) ||
	    strcmp(text, output))
		return 0;
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fields = pmcd_read_line(path, "", text, sizeof(text)) ? strrchr(text, ')') : NULL;
	if (!fields ||
	    sscanf(fields, ") %*s %d %*s %*s %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s "
		   "%*s %*s %llu %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu",
		   &parent, &terminal, &start, &ignored) != 4 ||
	    (terminal && ignored >> (SIGTSTP - 1) & 1))
		return 0;
	snprintf(run, sizeof(run), "%d-%llu", pid, start);
	return parent;
}

/* This runs at load, since the program may fork or change its folder before it first counts. */
static __attribute__((constructor(101))) void note_start(void)
{
	const char *output = pmcd_getenv("PMCDIRECT_OUTPUT"), *owner = getenv(OWNER);
	char owners_run[sizeof(run)], *claim;
	int owners_pid, length = 0;

	began = seconds_now();
	first_pid = getpid();
	snprintf(run, sizeof(run), "%d-%lld", first_pid, (long long)(began * 1e6));
	if (!output)
		return;
	if (!getcwd(first_folder, sizeof(first_folder)))
		*first_folder = 0;
	if (owner && sscanf(owner, "%d:%47[0-9-]:%n", &owners_pid, owners_run, &length) == 2 &&
	    length && !strcmp(owner + length, output)) {
		first_pid = owners_pid;
		memcpy(run, owners_run, sizeof(run));
		return;
	}
	for (pid_t ancestor = getppid(); ancestor;)
		ancestor = try_ancestor(ancestor, output);
	if (asprintf(&claim, "%d:%s:%s", first_pid, run, output) >= 0) {
		setenv(OWNER, claim, true);
		free(claim);
	}
}

/* The ID of the process that began the run, a hyphen, and a number that tells its start. */
const char *pmcd_run_id(void)
{
	return run;
}

/* Whether no ancestor of this process has the library and the same PMCDIRECT_OUTPUT. */
bool pmcd_is_first_process(void)
{
	return getpid() == first_pid;
}

/* It is empty if it is unknown. */
const char *pmcd_first_folder(void)
{
	return first_folder;
}

/* A copy without the blanks round it, or NULL if nothing is left. */
char *pmcd_read_variable(const char *name)
{
	const char *text = pmcd_getenv(name) ?: "";
	struct pmcd_span span = pmcd_span_trim(text, strlen(text));

	return span.length ? strndup(span.text, span.length) : NULL;
}

/* The fields that say who wrote a file, and when. */
void pmcd_write_origin(struct pmcd_writer *writer)
{
	int rank = pmcd_mpi_rank();

	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_write_text(writer, "run", run);
	pmcd_write_text(writer, "program", __progname);
	pmcd_write_whole(writer, "pid", getpid());
	pmcd_write_figure(writer, "rank", pmcd_figure(rank < 0 ? NAN : rank, ""));
	pmcd_write_figure(writer, "began", pmcd_figure(began, "s"));
	pmcd_write_figure(writer, "written", pmcd_figure(seconds_now(), "s"));
}
