// SPDX-License-Identifier: MIT
/* The threads that have regions, over their ends, forks and the exit of the process. */
#include <errno.h>
#include <pmcdirect_regions.h>
#include <pmcdirect_text.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/regions/process.h"
#include "lib/regions/report.h"
#include "lib/regions/settings.h"

/* Further threads that end are added up, so that memory does not grow with their number. */
#define MOST_ENDED_THREADS	1024

/* It covers these variables, and the shape of each tree. A thread changes its counts without. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct pmcd_region_thread *threads;
static struct pmcd_report further_threads;
static unsigned int nr_ended, properties;
static bool has_key, has_counted, has_complained, has_reported;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
/* In the child of a fork, what its thread had in the parent. */
static __thread const struct pmcd_region_thread *parents;

static void complain(const char *what, bool of_hardware)
{
	if (has_complained)
		return;
	has_complained = true;
	flockfile(stderr);
	fprintf(stderr, "pmcdirect: %s: ", what);
	pmcd_put_plain(stderr, pmcd_error(), 0);
	if (of_hardware && !pmcd_check("task-clock", NULL))
		fputs("; PMCDIRECT_EVENTS=task-clock,page-faults needs no counters", stderr);
	putc('\n', stderr);
	funlockfile(stderr);
}

static void add_to_further_threads(struct pmcd_region_thread *thread)
{
	struct pmcd_region_thread **link = &threads;

	pmcd_tree_report(&further_threads, &thread->tree, thread->current);
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	pmcd_thread_free(thread);
}

static void end_thread(void *thread)
{
	pmcd_thread_end(thread);
	pthread_mutex_lock(&mutex);
	if (nr_ended < MOST_ENDED_THREADS)
		nr_ended++;
	else
		add_to_further_threads(thread);
	pthread_mutex_unlock(&mutex);
}

static void lock(void)
{
	pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

/* Most children only exec, so the rest waits for a first region. */
static void start_child(void)
{
	parents = pthread_getspecific(key) ?: parents;
	pthread_setspecific(key, NULL);
	pmcd_this_thread = &pmcd_idle_thread;
	threads = NULL;
	further_threads = (struct pmcd_report){ };
	nr_ended = 0;
	has_reported = false;
	unlock();
}

static void start_process(void)
{
	int err = pmcd_region_read_settings() ?:
		  pmcd_check(pmcd_region_plan.passes->list, NULL);

	if (err)
		complain("regions are not counted", err != -EINVAL && err != -E2BIG);
	else
		has_key = !pthread_key_create(&key, end_thread) &&
			  !pthread_atfork(lock, unlock, start_child);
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
	ours->state = theirs->state | REGION_INHERITED;
	thread->current = ours;
}

/* That of the caller, which may be new. Returns NULL if regions are not counted. */
struct pmcd_region_thread *pmcd_process_thread(void)
{
	struct pmcd_region_thread *thread;

	pthread_once(&once, start_process);
	if (!has_key)
		return NULL;
	thread = pthread_getspecific(key);
	if (thread)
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
	lock();
	thread->next = threads;
	threads = thread;
	unlock();
	return thread;
}

int pmcd_process_open_set(struct pmcd_region_thread *thread)
{
	int err = pmcd_thread_open_set(thread);

	lock();
	if (err)
		complain(has_counted ? "some regions are not counted" : "regions are not counted",
			 false);
	else
		properties |= pmcd_properties(thread->set);
	has_counted |= !err;
	unlock();
	return err;
}

/* Inside the thread's current region. Returns NULL if there is no memory. */
struct pmcd_region *pmcd_process_add_region(struct pmcd_region_thread *thread, const char *name)
{
	struct pmcd_region *region;

	lock();
	region = pmcd_tree_add(&thread->tree, thread->current, name);
	unlock();
	return region;
}

void pmcd_region_report(void)
{
	lock();
	if (threads && has_counted && !has_reported)
		pmcd_region_write_report(threads, &further_threads, properties);
	has_reported = true;
	unlock();
}

/* This comes after the program's own exit handlers, which may have regions. */
static __attribute__((destructor)) void end_process(void)
{
	if (!has_key)
		return;
	pmcd_region_report();
	/* If the library is being unloaded, no thread's end may call it any more. */
	has_key = false;
	pthread_key_delete(key);
}
