// SPDX-License-Identifier: MIT
/* Opens and reads the sets for a command, for whole CPUs, or for running tasks. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "lib/shim/names/names.h"
#include "stat/sets.h"

void fail_to_count(int result, const char *message)
{
	warnx("%s", message);
	if (result == -EINVAL || result == -E2BIG)
		exit(STATUS_USAGE);
	if (pmcd_check("cycles", NULL) && !pmcd_check("task-clock", NULL))
		warnx("the kernel's own events need no counters: try -e task-clock,page-faults");
	exit(STATUS_FAILED);
}

static struct subject *add_subject(struct sets *sets, char *label)
{
	struct subject *subject = must(pmcd_append(sets->subjects, sets->nr_subjects));

	*subject = (struct subject){ label, PMCD_ALL_CPUS };
	return subject;
}

void prepare_sets(struct sets *sets, const struct request *request)
{
	sets->request = request;
	if (request->tasks)
		sets->named = find_tasks(request->tasks, request->of_threads);
	sets->tasks = request->per_thread ? threads_of(&sets->named) : sets->named;
	if (request->tasks && !sets->tasks.count)
		errx(STATUS_FAILED, "the process has ended already");
	sets->nr_sets = sets->tasks.count ?: 1;
	sets->all = must(calloc(sets->nr_sets, sizeof(*sets->all)));

	for (size_t i = 0; request->per_thread && i < sets->tasks.count; i++) {
		const struct task *thread = &sets->tasks.all[i];

		add_subject(sets, text_of("%s-%d", thread->name, thread->id))->thread = thread;
	}
	if (!request->per_thread && !request->per_cpu)
		add_subject(sets, NULL);
}

/* The open set knows which CPUs it has, also if they were given as "all". */
static void find_cpus(struct sets *sets)
{
	uint64_t counts[PMCD_MAX_EVENTS];
	uint8_t online[MAX_CPUS / 8];

	if (pmcd_online_cpus(online))
		errx(STATUS_FAILED, "%s", pmcd_error());
	for_each_cpu(cpu, online)
		if (pmcd_read_cpu(*sets->all, cpu, counts) != -ENXIO)
			add_subject(sets, text_of("CPU%d", cpu))->cpu = cpu;
}

static struct pmcd_options options_for(const struct sets *sets, size_t index)
{
	struct pmcd_options options = { sizeof(options), PMCD_CHILDREN, PMCD_SCOPE_PROCESS };

	if (sets->request->cpus)
		return (struct pmcd_options){ sizeof(options), .scope = PMCD_SCOPE_CPUS,
					      .cpus = sets->request->cpus };
	if (!sets->tasks.count)
		options.flags |= PMCD_FROM_EXEC;
	else if (sets->tasks.all[index].is_thread)
		options = (struct pmcd_options){ sizeof(options) };
	options.pid = sets->tasks.count ? sets->tasks.all[index].id : 0;
	return options;
}

/* A command may widen its affinity, so its set has every CPU if it can. */
static int open_one(struct sets *sets, size_t index, const char *events)
{
	struct pmcd_options options = options_for(sets, index);

	if (options.flags & PMCD_FROM_EXEC) {
		free(sets->confined);
		sets->confined = NULL;
		options.cpus = online_cpus();
		if (!pmcd_open(&sets->all[index], events, &options))
			return 0;
		sets->confined = must(strdup(pmcd_error()));
		options.cpus = NULL;
	}
	return pmcd_open(&sets->all[index], events, &options);
}

static void close_sets(struct sets *sets)
{
	for (size_t i = 0; i < sets->nr_sets; i++) {
		pmcd_close(sets->all[i]);
		sets->all[i] = NULL;
	}
}

/* Of several tasks, some may have ended since they were found. */
static int open_some(struct sets *sets, const char *events, size_t most)
{
	size_t opened = 0;
	int result = 0;

	close_sets(sets);
	for (size_t i = 0; i < sets->nr_sets && opened < most; i++) {
		result = open_one(sets, i, events);
		if (result && result != -ESRCH)
			return result;
		opened += !result;
	}
	return opened ? 0 : result;
}

/* For struct pmcd_plan. */
int try_events(void *sets, const char *events, bool check_only)
{
	struct pmcd_options options = options_for(sets, 0);
	int result;

	options.pid = 0;
	if (check_only)
		return pmcd_check(events, &options);
	result = open_some(sets, events, 1);
	close_sets(sets);
	return result;
}

/* Each run gets new sets, so that it does not count processes that earlier runs left behind. */
void open_sets(struct sets *sets, const char *events)
{
	int result = open_some(sets, events, sets->nr_sets);

	if (result)
		fail_to_count(result, pmcd_error());
	if (!sets->nr_subjects)
		find_cpus(sets);
}

unsigned int properties_of(const struct sets *sets)
{
	unsigned int properties = 0;

	for (size_t i = 0; i < sets->nr_sets; i++)
		properties |= sets->all[i] ? pmcd_properties(sets->all[i]) : 0;
	return properties;
}

static bool is_wall_clock(const struct pmcd *set, unsigned int index)
{
	struct pmcd_event event;

	return !pmcd_parse_event(pmcd_event_name(set, index), &event) &&
	       event.type == PMCD_TYPE_SOFTWARE && event.config == PMCD_SOFTWARE_TIME;
}

/* @counts gets PMCD_MAX_EVENTS totals for each subject. Returns whether they are right. */
bool read_sets(const struct sets *sets, uint64_t *counts)
{
	size_t nr_reads = sets->nr_sets > sets->nr_subjects ? sets->nr_sets : sets->nr_subjects;

	memset(counts, 0, sets->nr_subjects * PMCD_MAX_EVENTS * sizeof(*counts));
	/* Several sets add up to one subject, one set has several, or each has its own. */
	for (size_t i = 0; i < nr_reads; i++) {
		const struct pmcd *set = sets->all[i % sets->nr_sets];
		size_t subject = i % sets->nr_subjects;
		uint64_t totals[PMCD_MAX_EVENTS] = { };

		if (set && pmcd_read_cpu(set, sets->subjects[subject].cpu, totals))
			return false;
		for (unsigned int event = 0; set && event < pmcd_nr_events(set); event++) {
			uint64_t *count = &counts[subject * PMCD_MAX_EVENTS + event];

			/* The same time passes for all of a subject's sets. */
			if (!*count || !is_wall_clock(set, event))
				*count += totals[event];
		}
	}
	return true;
}
