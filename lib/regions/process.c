// SPDX-License-Identifier: MIT
/* The threads that have regions, over their ends, forks and the exit of the process. */
#include "lib/base/lock.h"
#include "lib/regions/regions.h"

/* Further threads that end are added up, so that memory does not grow with their number. */
#define MOST_ENDED_THREADS	1024

struct pmcd_region_process pmcd_region_process;

/* Beside pmcd_region_process, it covers these variables. */
static struct pmcd_lock lock = { PTHREAD_MUTEX_INITIALIZER };
static struct pmcd_arena further_memory;
static unsigned int nr_ended;
static bool has_reported;
/* The process that these are of. A child of vfork() shares them, and must leave them alone. */
static pid_t owner;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool has_key, is_exiting;

/* In the child of a fork, what its thread had in the parent, and all the parent's threads. */
static __thread const struct pmcd_region_thread *parents;
static struct pmcd_region_thread *inherited;

void pmcd_region_lock(void)
{
	pmcd_lock(&lock);
}

void pmcd_region_unlock(void)
{
	pmcd_unlock(&lock);
}

static void unlink_thread(const struct pmcd_region_thread *thread)
{
	struct pmcd_region_thread **link = &pmcd_region_process.threads;

	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
}

/* Returns whether it had the memory. */
static bool add_to_further_threads(const struct pmcd_region_thread *thread)
{
	struct pmcd_report *sum = &pmcd_region_process.further_threads, report;
	struct pmcd_arena memory = { };
	bool is_added;

	pmcd_use_arena(&memory);
	is_added = pmcd_report_thread(&report, thread, true);
	pmcd_use_arena(&further_memory);
	is_added = is_added && pmcd_merge_report(sum, &report, NULL);
	pmcd_use_arena(NULL);
	pmcd_free_arena(&memory);
	for_each_row(row, sum)
		for_each_in(series, row->series, row->nr_series)
			series->nr_samples = 0;
	return is_added;
}

static void end_thread(void *ended)
{
	struct pmcd_region_thread *thread = ended;
	bool is_added;

	pmcd_thread_end(thread);
	pmcd_region_lock();
	thread->has_ended = true;
	pmcd_add_inside(pmcd_region_process.ended_inside, thread);
	is_added = nr_ended == MOST_ENDED_THREADS && add_to_further_threads(thread);
	nr_ended += nr_ended < MOST_ENDED_THREADS;
	if (is_added)
		unlink_thread(thread);
	pmcd_region_unlock();
	if (is_added)
		pmcd_thread_free(thread);
}

/*
 * Most children only exec, so the rest waits for a first region. The lock is not held over the
 * fork, which takes malloc()'s locks, and so the child gives up all that it covers.
 */
static void start_child(void)
{
	struct pmcd_region_thread **end = &pmcd_region_process.threads;

	parents = pthread_getspecific(key) ?: parents;
	pthread_setspecific(key, NULL);
	pmcd_this_thread = &pmcd_idle_thread;
	pthread_mutex_init(&lock.mutex, NULL);
	while (*end)
		end = &(*end)->next;
	*end = inherited;
	__atomic_store_n(&inherited, pmcd_region_process.threads, __ATOMIC_RELAXED);
	pmcd_region_process = (struct pmcd_region_process){ };
	further_memory = (struct pmcd_arena){ };
	nr_ended = 0;
	has_reported = false;
	pmcd_release_output(FOR_REGIONS);
	pmcd_release_stderr();
}

/* glibc passes the status of exit() to what atexit() has registered, as to on_exit()'s. */
static void note_exit(void *unused UNUSED, int status UNUSED)
{
	is_exiting = true;
#ifdef __GLIBC__
	pmcd_region_process.exit_status = status & 0xff;
#endif
}

static __attribute__((constructor(102))) void expect_regions(void)
{
	pmcd_outdate_output();
}

static void start_process(void)
{
	if (pmcd_region_read_settings() || !pmcd_prepare_stream()) {
		pmcd_tell("regions are not counted: %s", pmcd_error());
		return;
	}
	pmcd_context_prepare();
	if (pthread_key_create(&key, end_thread) || pthread_atfork(NULL, NULL, start_child) ||
	    atexit((void (*)(void))note_exit))
		return;
	__atomic_store_n(&has_key, true, __ATOMIC_RELEASE);
	pmcd_catch_signals();
}

/* The child's regions go on where its parent's stood, so that their paths agree. */
static void inherit(struct pmcd_region_thread *thread, const struct pmcd_region *theirs)
{
	struct pmcd_region *ours;

	if (!theirs->parent)
		return;
	inherit(thread, theirs->parent);
	ours = pmcd_tree_add(&thread->tree, thread->current, theirs->name);
	if (!ours)
		return;
	ours->catches_all = theirs->catches_all;
	ours->state = (theirs->state & REGION_LEVEL) | REGION_INHERITED;
	thread->current = ours;
}

/* That of the caller, or NULL if it has had no region. */
struct pmcd_region_thread *pmcd_known_thread(void)
{
	return __atomic_load_n(&has_key, __ATOMIC_ACQUIRE) ? pthread_getspecific(key) : NULL;
}

/* That of the caller, which may be new. Returns NULL if regions are not counted. */
struct pmcd_region_thread *pmcd_process_thread(void)
{
	struct pmcd_region_thread *thread;
	int err;

	pthread_once(&once, start_process);
	thread = pmcd_known_thread();
	if (thread || !__atomic_load_n(&has_key, __ATOMIC_ACQUIRE))
		return thread;

	thread = pmcd_thread_alloc();
	if (!thread)
		return NULL;
	if (pthread_setspecific(key, thread)) {
		pmcd_thread_free(thread);
		return NULL;
	}
	if (parents) {
		inherit(thread, parents->current);
		pmcd_close(parents->set);
		parents = NULL;
	}
	pmcd_region_lock();
	if (!pmcd_region_process.threads) {
		owner = getpid();
		pmcd_hold_stderr();
		pmcd_claim_output(FOR_REGIONS, &err);
	}
	thread->next = pmcd_region_process.threads;
	pmcd_region_process.threads = thread;
	pmcd_region_unlock();
	return thread;
}

/* The caller has the lock. */
bool pmcd_owns_regions(void)
{
	return pmcd_region_process.threads && owner == getpid();
}

/* The caller has the lock. @signal is the one that ends the process, or 0. */
void pmcd_report_once(int signal)
{
	if (!pmcd_owns_regions() || has_reported)
		return;
	has_reported = true;
	pmcd_region_write_report(signal);
}

void pmcd_region_report(void)
{
	int found_errno = errno;

	pmcd_region_lock();
	pmcd_report_once(0);
	pmcd_region_unlock();
	errno = found_errno;
}

/* Nothing can use the library any more, but threads that still run are left alone to be safe. */
static void free_all(struct pmcd_region_thread *own)
{
	struct pmcd_region_thread **link = &pmcd_region_process.threads;

	while (*link) {
		struct pmcd_region_thread *thread = *link;

		if (thread != own && !thread->has_ended) {
			link = &thread->next;
			continue;
		}
		*link = thread->next;
		pmcd_thread_end(thread);
		pmcd_thread_free(thread);
	}
	pmcd_release_output(FOR_REGIONS);
	pmcd_release_stderr();
	if (pmcd_region_process.threads)
		return;
	pmcd_stop_watching();
	pmcd_machine_stop();
	pmcd_close_stream();
	pmcd_free_arena(&further_memory);
	pmcd_plan_free(&pmcd_region_settings.plan);
	free(pmcd_region_settings.groups);
}

/*
 * At exit this comes after the program's own handlers, which may have regions, and it frees
 * nothing, as exit() may have interrupted malloc(). At dlclose() it comes before note_exit().
 */
static __attribute__((destructor)) void end_process(void)
{
	struct pmcd_region_thread *own = pmcd_known_thread();

	if (!__atomic_load_n(&has_key, __ATOMIC_ACQUIRE))
		return;
	pmcd_region_report();
	if (is_exiting)
		return;
	__atomic_store_n(&has_key, false, __ATOMIC_RELEASE);
	pmcd_release_signals();
	pthread_key_delete(key);
	free_all(own);
}
