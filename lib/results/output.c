// SPDX-License-Identifier: MIT
/*
 * Claims a file for a process's results. A claim replaces the file of an earlier run at once, so
 * that after a crash it cannot pass for this one's. It never takes the file of another process of
 * this run, or of one that is still alive.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pmcdirect_text.h>
#include <stdarg.h>

#include "common/span.h"
#include "lib/results/output.h"

#define MOST_ATTEMPTS		100000
#define BENCHMARKS_ASIDE	"the program has regions too, so its benchmarks are in '%s'"

/* The bytes of a file that are locked while it is being claimed, and while its claimant lives. */
enum { CLAIMING, ALIVE };

/* A claim holds for the process @pid, and while the variable is @given. @err is 0 or an errno. */
static struct claim {
	pid_t pid;
	int err;
	struct pmcd_held_file lock;
	char given[PATH_MAX];
	char path[PATH_MAX];
} claims[FOR_BENCHMARKS + 1];

/* Takes over @fd, which may be negative. */
void pmcd_hold_file(struct pmcd_held_file *file, int fd)
{
	struct stat status = { };
	bool is_open = fd >= 0 && !fstat(fd, &status);

	*file = (struct pmcd_held_file){ is_open, fd, status.st_dev, status.st_ino };
}

bool pmcd_is_still_held(const struct pmcd_held_file *file)
{
	struct stat status;

	return file->is_held && !fstat(file->fd, &status) && status.st_dev == file->device &&
	       status.st_ino == file->inode;
}

void pmcd_release_file(struct pmcd_held_file *file)
{
	if (pmcd_is_still_held(file))
		close(file->fd);
	file->is_held = false;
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

/* Each further @attempt gives a name that tells more. Returns false if it is too long. */
static bool name_file(char path[PATH_MAX], const char *given, const char *tag, int attempt)
{
	const char *mark = strstr(given, "%p"), *ending = ending_of(given);
	const char *folder = *given == '/' ? "" : pmcd_first_folder();
	bool has_pid = mark || !pmcd_is_first_process();
	char rank[24] = "", pid[24] = "", number[24] = "";

	if (pmcd_mpi_rank() >= 0)
		snprintf(rank, sizeof(rank), mark ? "rank%d." : ".rank%d", pmcd_mpi_rank());
	if (has_pid || attempt)
		snprintf(pid, sizeof(pid), mark ? "%d" : ".%d", getpid());
	if (attempt > !has_pid)
		snprintf(number, sizeof(number), "-%d", attempt + has_pid);
	return snprintf(path, PATH_MAX, "%s%s%.*s%s%s%s%s%s", folder, *folder ? "/" : "",
			(int)((mark ?: ending) - given), given, rank, pid, number, tag,
			mark ? mark + 2 : ending) < PATH_MAX;
}

static bool lock_byte(int fd, int command, short type, off_t byte)
{
	struct flock64 lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	while (fcntl(fd, command, &lock))
		if (errno != EINTR)
			return false;
	return true;
}

/*
 * Returns false if a live process has the file. Small kernels and some file systems of clusters
 * have no locks, and then the file's contents have to tell. The errno can be that of a conflict
 * there, but the lock that waits fails for no other reason.
 */
static bool begin_claim(int fd)
{
	return !lock_byte(fd, F_OFD_SETLKW, F_WRLCK, CLAIMING) ||
	       lock_byte(fd, F_OFD_SETLK, F_WRLCK, ALIVE);
}

/* Every format names its run near its beginning. */
static bool is_of_this_run(int fd)
{
	char head[4096];
	ssize_t size = pread(fd, head, sizeof(head) - 1, 0);
	const char *found;

	head[size > 0 ? size : 0] = 0;
	found = strstr(head, pmcd_run_id());
	return found && found > head && !strspn(found - 1, "0123456789") &&
	       !strspn(found + strlen(pmcd_run_id()), "0123456789");
}

/* Returns 0, EBUSY if a live process has the file, EEXIST if this run has, or another errno. */
static int try_to_claim(struct claim *claim)
{
	int fd = open(claim->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), err = 0;
	char text[160];
	int length = snprintf(text, sizeof(text), UNFINISHED ": the process %d of the run %s is "
			      "still running, or was killed\n", getpid(), pmcd_run_id());

	if (fd < 0)
		return errno;
	if (!begin_claim(fd))
		err = EBUSY;
	else if (is_of_this_run(fd))
		err = EEXIST;
	else if (ftruncate(fd, 0) || write(fd, text, length) < 0)
		err = errno;
	if (err)
		lock_byte(fd, F_OFD_SETLK, F_UNLCK, ALIVE);
	lock_byte(fd, F_OFD_SETLK, F_UNLCK, CLAIMING);
	pmcd_hold_file(&claim->lock, fd);
	if (err)
		pmcd_release_file(&claim->lock);
	return err;
}

/* Writes a line to standard error in one piece, so that those of several processes do not mix. */
void pmcd_tell(const char *format, ...)
{
	char text[2048] = "pmcdirect: ";
	size_t length = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + length, sizeof(text) - length, format, arguments);
	va_end(arguments);
	for (; text[length]; length++)
		text[length] = (unsigned char)text[length] < ' ' ? '?' : text[length];
	text[length++] = '\n';
	while (write(STDERR_FILENO, text, length) < 0 && errno == EINTR)
		;
}

static bool has_file(const struct claim *claim)
{
	return claim->pid == getpid() && claim->lock.is_held;
}

/* In a program with both, the regions get the plain name. */
static void move_benchmarks_aside(struct claim *benchmarks)
{
	const char *ending = ending_of(benchmarks->path);
	char aside[PATH_MAX];

	if (snprintf(aside, sizeof(aside), "%.*s.bench%s", (int)(ending - benchmarks->path),
		     benchmarks->path, ending) >= PATH_MAX || rename(benchmarks->path, aside))
		return;
	memcpy(benchmarks->path, aside, sizeof(aside));
	pmcd_tell(BENCHMARKS_ASIDE, aside);
}

/* All processes share a terminal, a pipe, or a file that their standard output goes to. */
bool pmcd_is_shared_output(const char *path)
{
	struct stat status;

	return (!strncmp(path, "/dev/", 5) && strncmp(path, "/dev/shm/", 9)) ||
	       (!stat(path, &status) && S_ISFIFO(status.st_mode));
}

/* A file of tables begins with this, since later claims look for it. */
void pmcd_print_run(FILE *to, const char *path)
{
	if (!pmcd_is_shared_output(path))
		fprintf(to, "Run %s\n", pmcd_run_id());
}

static NOINLINE int claim_file(struct claim *claim, const char *tag)
{
	int err = EBUSY, first_err = 0;

	memcpy(claim->path, claim->given, sizeof(claim->path));
	if (pmcd_is_shared_output(claim->given))
		return 0;
	for (int attempt = 0; attempt < MOST_ATTEMPTS && (err == EBUSY || err == EEXIST);
	     attempt++) {
		err = name_file(claim->path, claim->given, tag, attempt) ? try_to_claim(claim) :
									   ENAMETOOLONG;
		first_err = first_err ?: err;
	}
	if (!err && *tag)
		pmcd_tell(BENCHMARKS_ASIDE, claim->path);
	else if (!err && first_err == EEXIST && pmcd_is_first_process())
		pmcd_tell("this run has a report already, so the next goes to '%s'", claim->path);
	return err;
}

/*
 * Returns the path of this process's file, or NULL if PMCDIRECT_OUTPUT is not set. *@err receives
 * the errno of a claim that has failed, or 0. Further calls give the same answer.
 */
const char *pmcd_claim_output(enum pmcd_claimant claimant, int *err)
{
	const char *text = pmcd_getenv("PMCDIRECT_OUTPUT") ?: "";
	struct pmcd_span given = pmcd_span_trim(text, strnlen(text, PATH_MAX - 1));
	struct claim *claim = &claims[claimant];

	if (given.length && (claim->pid != getpid() || claim->err ||
			     given.length != strlen(claim->given) ||
			     memcmp(claim->given, given.text, given.length))) {
		pmcd_release_output(claimant);
		snprintf(claim->given, sizeof(claim->given), "%.*s", (int)given.length, given.text);
		if (claimant == FOR_REGIONS && has_file(&claims[FOR_BENCHMARKS]))
			move_benchmarks_aside(&claims[FOR_BENCHMARKS]);
		claim->err = claim_file(claim, has_file(&claims[FOR_REGIONS]) ? ".bench" : "");
		claim->pid = getpid();
	}
	*err = claim->pid == getpid() ? claim->err : 0;
	return claim->pid == getpid() ? claim->path : NULL;
}

/* What pmcd_outdate_output() has marked, as it was before. */
static struct {
	pid_t pid;
	struct stat status;
	char path[PATH_MAX];
} outdated;

static bool ends_as_outdated(int fd, off_t size)
{
	char tail[sizeof(OUTDATED)] = "";

	return pread(fd, tail, strlen(OUTDATED), size - strlen(OUTDATED)) > 0 &&
	       !strcmp(tail, OUTDATED);
}

/* Returns -1 if there is no such file, or if a live process has claimed it. */
static int open_unclaimed(const char *path, struct stat *status)
{
	int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return -1;
	if (begin_claim(fd) && !fstat(fd, status))
		return fd;
	close(fd);
	return -1;
}

static void take_mark_back(int exit_status, void *unused UNUSED)
{
	const struct stat *earlier = &outdated.status;
	struct stat status;
	int fd;

	if (outdated.pid != getpid() || exit_status & 0xff)
		return;
	fd = open_unclaimed(outdated.path, &status);
	if (fd < 0)
		return;
	if (status.st_size == earlier->st_size + (off_t)strlen(OUTDATED) &&
	    ends_as_outdated(fd, status.st_size) && !ftruncate(fd, earlier->st_size))
		futimens(fd, (struct timespec[]){ earlier->st_atim, earlier->st_mtim });
	close(fd);
}

static void take_mark_back_anyway(void)
{
	take_mark_back(0, NULL);
}

/* Only on_exit() is sure to pass the status on, but it would call a plugin that is gone. */
static void expect_end(void)
{
#ifdef __GLIBC__
	if (pmcd_is_lasting(OUTDATED) && !on_exit(take_mark_back, NULL))
		return;
#endif
	atexit(take_mark_back_anyway);
}

/*
 * Call this at load. The program may crash before it claims its file, or may never need one. So an
 * earlier run's report only gets a last line, which goes again if the program ends well.
 */
void pmcd_outdate_output(void)
{
	char *given = outdated.pid ? NULL : pmcd_read_variable("PMCDIRECT_OUTPUT");
	int fd = given && !pmcd_is_shared_output(given) && name_file(outdated.path, given, "", 0) ?
		 open_unclaimed(outdated.path, &outdated.status) : -1;

	free(given);
	if (fd < 0)
		return;
	if (outdated.status.st_size && !is_of_this_run(fd) &&
	    !ends_as_outdated(fd, outdated.status.st_size) &&
	    write(fd, OUTDATED, strlen(OUTDATED)) > 0) {
		outdated.pid = getpid();
		expect_end();
	}
	close(fd);
}

/* A forked child calls this too, or its copy of the lock would keep its parent's claim alive. */
void pmcd_release_output(enum pmcd_claimant claimant)
{
	pmcd_release_file(&claims[claimant].lock);
	claims[claimant].pid = 0;
}

/* Call this while errno says why, and then print the table. */
void pmcd_complain_of_output(FILE *to, const char *path)
{
	const char *cause = strerror(errno);

	fputs("pmcdirect: cannot write '", to);
	pmcd_put_plain(to, path, 0);
	fprintf(to, "': %s; so the report follows here\n", cause);
}
