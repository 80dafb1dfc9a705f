// SPDX-License-Identifier: MIT
/* Opens and reads the sets of all targets. */
#include "base/options.h"
#include "base/util.h"
#include "stat/sets.h"

/* The library's advice is for programs, and may name a call or a flag. */
char *in_users_words(const char *message)
{
	const char *advice = strrchr(message, ':');

	if (!advice || !(strstr(advice, "pmcd_") || strstr(advice, "PMCD_") ||
			 strstr(advice, "options.")))
		return must(strdup(message));
	return text_of("%.*s: count whole CPUs with -a", (int)(advice - message), message);
}

void fail_to_count(int result, const char *message)
{
	errx(result == -EINVAL || result == -E2BIG ? STATUS_USAGE : STATUS_FAILED, "%s",
	     in_users_words(message));
}

static struct target target_of(const struct sets *sets, size_t index)
{
	struct target target = sets->subjects.targets[index];

	target.extras.takes_turns = sets->takes_turns;
	target.extras.through_perf = sets->through_perf;
	return target;
}

/* A command may widen its affinity, so its set has every CPU if it can. */
static int open_one(struct sets *sets, struct pmcd **set, struct target target, const char *events)
{
	struct pmcd_options everywhere = target.options;

	if (target.options.flags & PMCD_FROM_EXEC) {
		free(sets->confined);
		sets->confined = NULL;
		everywhere.cpus = online_cpus();
		if (!pmcd_open_with(set, events, &everywhere, &target.extras))
			return 0;
		sets->confined = must(strdup(pmcd_error()));
	}
	return pmcd_open_with(set, events, &target.options, &target.extras);
}

static void keep_if_on_counter(const char *name, const char *label UNUSED, void *list)
{
	struct pmcd_event event;

	if (pmcd_identify_event(name, 0, &event) || !pmcd_is_kernels(&event) ||
	    pmcd_is_of_machine(&event))
		*(char **)list = append_events(*(char **)list, name);
}

/*
 * Our own thread stands in for the tasks, which may be thousands. A thread that has a line of its
 * own is counted twice, once with its process.
 */
static int try_counters(struct sets *sets, struct target target, const char *events)
{
	struct pmcd *set = NULL, *twin = NULL;
	int result = 0;

	if (sets->subjects.has_later_threads && !sets->takes_turns)
		result = pmcd_open_with(&twin, events, NULL, &target.extras);
	if (target.options.scope != PMCD_SCOPE_CPUS) {
		target.options.scope = PMCD_SCOPE_THREAD;
		target.options.flags = 0;
		target.options.cpus = online_cpus();
		if (result || !pmcd_open_with(&set, events, &target.options, &target.extras))
			goto close;
		target.options.cpus = NULL;
	}
	result = pmcd_open_with(&set, events, &target.options, &target.extras);
close:
	pmcd_close(set);
	pmcd_close(twin);
	return result;
}

/* For struct pmcd_plan. The kernel's events always fit, and a tracepoint is slow to close. */
int try_events(void *context, const char *events, bool check_only)
{
	struct target target = target_of(context, 0);
	char *on_counters = NULL;
	int result;

	/* With a task or a flag, no event is taken from our own getrusage(). */
	if (target.options.scope != PMCD_SCOPE_CPUS)
		target.options = (struct pmcd_options){
			sizeof(target.options), PMCD_CHILDREN | PMCD_FROM_EXEC, PMCD_SCOPE_PROCESS
		};
	target.extras.has_guardian = false;
	target.extras.cgroup = 0;
	target.extras.through_perf |= !!((struct sets *)context)->request->cgroups;
	result = pmcd_check_with(events, &target.options, &target.extras);
	if (result || check_only)
		return result;
	pmcd_split_events(events, keep_if_on_counter, &on_counters);
	/* A pinned set shows whether they fit, and one that takes turns would not. */
	target.extras.through_perf |= target.extras.takes_turns;
	target.extras.takes_turns = false;
	result = on_counters ? try_counters(context, target, on_counters) : 0;
	free(on_counters);
	return result;
}

void close_sets(struct sets *sets)
{
	for (size_t i = 0; i < sets->subjects.nr_targets * sets->nr_passes; i++)
		pmcd_close(sets->all[i]);
	free(sets->all);
	sets->all = NULL;
	sets->passes = NULL;
	sets->nr_passes = 0;
}

static int open_pass(struct sets *sets, const struct pmcd_plan *plan, size_t index,
		     unsigned int number, bool is_first)
{
	struct pmcd **set = &sets->all[index * sets->nr_passes + number];
	const struct pmcd_pass *pass = &sets->passes[number];
	struct target target = target_of(sets, index);
	int result;

	target.extras.has_guardian |= !!number;
	target.extras.leaves_machine_out = !is_first;
	result = open_one(sets, set, target, pass->list);
	for (unsigned int i = 0; !result && i < pass->count; i++) {
		const char *filter = sets->filters[plan->columns[pass->columns[i]].event];

		result = filter ? pmcd_filter_event(*set, i, filter) : 0;
	}
	return result;
}

/* Of several tasks, some may have ended since they were found. Of all, some are not for us. */
static int open_all(struct sets *sets, const struct pmcd_plan *plan, const struct pmcd_pass *pass)
{
	size_t first = SIZE_MAX;
	int result = 0;

	close_sets(sets);
	sets->passes = pass;
	sets->nr_passes = sets->takes_turns ? plan->nr_passes : 1;
	sets->all = must(calloc(sets->subjects.nr_targets, sets->nr_passes * sizeof(*sets->all)));
	for (size_t i = 0; i < sets->subjects.nr_targets * sets->nr_passes; i++) {
		size_t target = i / sets->nr_passes;

		result = open_pass(sets, plan, target, i % sets->nr_passes, target <= first);
		if (result && result != -ESRCH &&
		    !(result == -EPERM && sets->request->has_every_thread))
			return result;
		first = !result && target < first ? target : first;
	}
	return first < SIZE_MAX ? 0 : result;
}

/* If the events take turns, @pass is the first, and the others are opened too. */
void open_sets(struct sets *sets, const struct pmcd_plan *plan, const struct pmcd_pass *pass)
{
	int result = sets->passes == pass ? 0 : open_all(sets, plan, pass);
	char *message = result ? must(strdup(pmcd_error())) : NULL;

	/* A user may have only so many of the module's sets, and a server has more threads. */
	if (result == -EDQUOT && sets->subjects.nr_targets > 1) {
		sets->through_perf = true;
		result = open_all(sets, plan, pass) ? result : 0;
	}
	if (result)
		fail_to_count(result, message);
	free(message);
}

/* Sets that have a guardian have nothing to add, and may be thousands. */
unsigned int properties_of(const struct sets *sets)
{
	unsigned int properties = 0;

	for (size_t i = 0; i < sets->subjects.nr_targets * sets->nr_passes; i++)
		if (sets->all[i] &&
		    !sets->subjects.targets[i / sets->nr_passes].extras.has_guardian)
			properties |= pmcd_properties(sets->all[i]);
	return properties;
}

/* @tallies gets one for each open pass of each source. Returns whether they are right. */
bool read_sets(const struct sets *sets, struct tally *tallies)
{
	for_each_in(source, sets->subjects.sources, sets->subjects.nr_sources) {
		for (unsigned int i = 0; i < sets->nr_passes; i++, tallies++) {
			const struct pmcd *set = sets->all[source->target * sets->nr_passes + i];

			if (set && pmcd_read_cpu(set, source->cpu, tallies->counts))
				return false;
			if (set)
				tallies->times = pmcd_times_of(set);
		}
	}
	return true;
}
