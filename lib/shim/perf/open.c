// SPDX-License-Identifier: MIT
/*
 * Opens perf's groups for a thread, a process or some CPUs.
 *
 * Those of a thread or a CPU are pinned, so that perf's multiplexing leaves them alone. Those
 * of a process are not, as nothing would show that one thread's copy had lost its counters.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/backend.h"
#include "lib/base/error.h"
#include "lib/base/gaps.h"
#include "lib/shim/names/cpu_list.h"
#include "lib/shim/perf/mapped.h"
#include "lib/shim/perf/open.h"
#include "lib/shim/perf/read.h"
#include "lib/shim/perf/refusal.h"
#include "lib/shim/perf/revoked.h"

#define MOST_TRIES	100

static int fail_for_memory(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for perf's events: close other sets, or "
			 "raise 'ulimit -v' and 'ulimit -l'");
}

static int fail_for_counters(const char *name)
{
	return pmcd_fail(EBUSY, "no counter is left for '%.80s': count fewer events at a time, "
			 "close other sets, or end what has pinned perf events, such as the NMI "
			 "watchdog",
			 name);
}

static const char *name_of(const struct pmcd_plan *plan, const struct pmcd_kind_plan *group,
			   int member)
{
	const int8_t *found = memchr(group->members, member, PMCD_MAX_EVENTS);

	return plan->request.events->names[found ? found - group->members : 0];
}

/* Each event could be opened alone, so the cause is the scope, or the events before it. */
static int explain_failure(const struct pmcd_plan *plan, const struct pmcd_group *group, int code)
{
	const struct pmcd_perf_request *request = &plan->request;
	const char *name = name_of(plan, group->plan, group->nr_events);

	if (group->nr_events && (code == EINVAL || code == ENOSPC))
		return fail_for_counters(name);
	if (group->cpu >= 0 && (code == EINVAL || code == ENODEV))
		return pmcd_fail(ENXIO, NO_SUCH_CPU, group->cpu);
	if (code == EACCES && request->pid)
		return pmcd_fail(EPERM, DENIED_TASK, request->pid);
	if (code == EINVAL && request->scope == PMCD_SCOPE_PROCESS)
		return pmcd_fail(EOPNOTSUPP, "before Linux 5.13, perf cannot count the threads of "
				 "a process without its children: add PMCD_CHILDREN%s",
				 request->software ? "" : "; or else this needs the module");
	return pmcd_perf_explain(code, request->absence,
				 group->cpu < 0 ? MAY_COUNT_USER : MAY_COUNT_CPUS, name);
}

/* A thread that has ended gives -ESRCH, and no message. */
static int open_group(struct pmcd_part *part, const struct pmcd_kind_plan *plan, int thread,
		      int cpu)
{
	const struct pmcd_perf_request *request = &part->plan.request;
	struct pmcd_group *group = &part->groups[part->nr_groups++];
	bool pinned = request->scope != PMCD_SCOPE_PROCESS;
	int err = 0;

	group->plan = plan;
	group->cpu = cpu;
	for (unsigned int i = 0; !err && i < plan->nr_events; i++) {
		struct perf_event_attr attr = {
			.disabled	= !i,
			.pinned		= !i && pinned,
			/* Without this, Arm's driver checks the group's size without its leader. */
			.enable_on_exec	= !i && (pinned || request->flags & PMCD_FROM_EXEC),
			.config1	= part->is_mapped ? PERF_USER_READ : 0,
		};

		if (!pinned && !request->one_thread)
			pmcd_perf_inherit(&attr, request->flags);
		err = pmcd_group_add(group, &attr, &plan->events[i], thread);
	}
	return err && err != -ESRCH ? explain_failure(&part->plan, group, -err) : err;
}

/*
 * In thread scope, its time shows other readers whether the groups ran all the time. With
 * PMCD_FROM_EXEC, it keeps perf from swapping the originals with a child's copies, after
 * which that child's exec would cancel the flag for all later children.
 */
static int open_witness(struct pmcd_part *part, int thread)
{
	const struct pmcd_perf_request *request = &part->plan.request;
	struct pmcd_group *group = &part->groups[part->nr_groups++];
	struct perf_event_attr attr = { .disabled = 1 };
	int err;

	group->cpu = -1;
	if (!(request->flags & PMCD_FROM_EXEC) &&
	    (request->scope != PMCD_SCOPE_THREAD || request->software))
		return 0;
	err = pmcd_group_add(group, &attr, &pmcd_perf_dummy, thread);

	/* Before Linux 6.2, only this puts it among the hardware events, with their clock. */
	if (!err && !request->software) {
		attr = (struct perf_event_attr){ .disabled = 1 };
		err = pmcd_perf_open_event(&attr, &part->plan.groups[0].cycles, thread, -1,
					   group->events[0].fd);
		if (err >= 0)
			return close(err);
	}
	return err && err != -ESRCH ? pmcd_perf_explain(-err, 0, MAY_COUNT_USER, "cycles") : err;
}

static int make_room(struct pmcd_part *part, size_t nr_groups)
{
	part->groups = calloc(nr_groups, sizeof(*part->groups));
	return part->groups ? 0 : fail_for_memory();
}

static void close_groups(struct pmcd_part *part)
{
	bool is_opener = pmcd_part_is_ours(part);

	while (part->nr_groups)
		pmcd_group_close(&part->groups[--part->nr_groups], is_opener);
	free(part->groups);
	part->groups = NULL;
	pmcd_end_exec_watch(&part->execs, is_opener);
	part->execs = (struct pmcd_execs){ };
}

static int open_threads(struct pmcd_part *part, const int *threads, unsigned int count)
{
	int err = make_room(part, count * (part->plan.nr_kinds + 1));

	for (unsigned int i = 0; !err && i < count; i++) {
		unsigned int first = part->nr_groups;

		for (unsigned int kind = 0; !err && kind < part->plan.nr_kinds; kind++)
			err = open_group(part, &part->plan.groups[kind], threads[i], -1);
		err = err ?: open_witness(part, threads[i]);
		if (err != -ESRCH)
			continue;
		for (err = 0; part->nr_groups > first;)
			pmcd_group_close(&part->groups[--part->nr_groups], true);
	}
	if (err || !part->plan.request.watches_execs)
		return err;
	err = pmcd_watch_execs(&part->execs, &part->plan.request, threads, count);
	if (err == -ENOMEM)
		return fail_for_memory();
	return err ? pmcd_perf_explain(-err, 0, MAY_COUNT_USER,
				       name_of(&part->plan, part->plan.groups, 0)) : 0;
}

/* Returns whether there are any. glob() sorts them. */
static bool list_threads(int pid, glob_t *threads)
{
	char pattern[32];

	sprintf(pattern, pid ? "/proc/%d/task/*" : "/proc/self/task/*", pid);
	return !glob(pattern, 0, NULL, threads);
}

static bool has_new_thread(int pid, const glob_t *known)
{
	glob_t now = { };
	size_t matched = 0;
	bool found;

	list_threads(pid, &now);
	for (size_t i = 0; i < known->gl_pathc && matched < now.gl_pathc; i++)
		matched += !strcmp(known->gl_pathv[i], now.gl_pathv[matched]);
	found = matched < now.gl_pathc || !now.gl_pathc;
	globfree(&now);
	return found;
}

/* In a sandbox, /proc may give the numbers of another PID namespace than perf takes. */
static int number_threads(const struct pmcd_part *part, const glob_t *known, int *threads)
{
	int member = part->plan.request.pid ?: part->thread;
	bool has_member = false;

	for (size_t i = 0; i < known->gl_pathc; i++) {
		threads[i] = known->gl_pathc == 1 ? member :
						    atoi(strrchr(known->gl_pathv[i], '/') + 1);
		has_member |= threads[i] == member;
	}
	return has_member ? 0 : pmcd_fail(ENOENT, "/proc is of another PID namespace: mount it "
					  "anew, or open the set before threads begin");
}

/* Of a thread that begins meanwhile, nothing tells whether it has inherited the groups. */
static int try_open_process(struct pmcd_part *part)
{
	glob_t known = { };
	int pid = part->plan.request.pid, *threads, err;

	if (!list_threads(pid, &known))
		return pid && errno == ENOENT ? 0 :
		       pmcd_fail(ENOENT, "perf needs the list of threads in /proc: mount /proc, "
				 "and leave a file descriptor free");
	threads = calloc(known.gl_pathc, sizeof(*threads));
	err = threads ? number_threads(part, &known, threads) : fail_for_memory();
	err = err ?: open_threads(part, threads, known.gl_pathc);
	if (!err && has_new_thread(pid, &known))
		err = -EAGAIN;
	free(threads);
	globfree(&known);
	return err;
}

static int open_process(struct pmcd_part *part)
{
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		int err = try_open_process(part);

		if (err != -EAGAIN)
			return err;
		close_groups(part);
	}
	return pmcd_fail(EAGAIN, "threads begin too often for perf to catch them all: open the "
			 "set before they do");
}

/* That for the first kind, if none has that CPU. */
static const struct pmcd_kind_plan *plan_for(const struct pmcd_plan *plan, int cpu)
{
	const struct pmcd_kind_plan *group = &plan->groups[plan->nr_kinds - 1];

	while (group > plan->groups && !pmcd_has_cpu(group->kind->cpus, cpu))
		group--;
	return group;
}

static int open_cpus(struct pmcd_part *part)
{
	const struct pmcd_plan *plan = &part->plan;
	unsigned int count = 0;
	int err;

	for_each_cpu(cpu, plan->request.cpus)
		count++;
	err = make_room(part, count);
	for_each_cpu(cpu, plan->request.cpus)
		err = err ?: open_group(part, plan_for(plan, cpu), -1, cpu);
	return err;
}

/* In some virtual machines, and on boards whose firmware forbids counting, perf gives zeros. */
static int check_progress(const struct pmcd_plan *plan, const struct pmcd_totals *totals)
{
	const struct pmcd_events *events = plan->request.events;
	int err = 0;

	for (unsigned int i = 0; i < events->count; i++) {
		const struct pmcd_event *event = &events->events[i];

		if (!(plan->request.chosen >> i & 1) || event->type != PMCD_TYPE_HARDWARE ||
		    (event->flags & (PMCD_EVENT_USER | PMCD_EVENT_PMU_MASK)) != PMCD_EVENT_USER ||
		    totals->counts[i])
			continue;
		if (event->config == PERF_COUNT_HW_CPU_CYCLES)
			return pmcd_perf_explain_no_pmu(plan->request.absence,
							"the counters that perf gives stand still");
		if (event->config == PERF_COUNT_HW_INSTRUCTIONS)
			err = pmcd_perf_explain(ENOENT, 0, MAY_COUNT_USER, events->names[i]);
	}
	return err;
}

static int start_counting(struct pmcd_part *part)
{
	const struct pmcd_plan *plan = &part->plan;
	struct pmcd_totals totals;

	if (part->is_mapped)
		pmcd_map_pages(part);
	if (!(plan->request.flags & PMCD_FROM_EXEC))
		for (unsigned int i = 0; i < part->nr_groups; i++)
			pmcd_group_control(&part->groups[i], PERF_EVENT_IOC_ENABLE);

	pmcd_read_part(part, PMCD_ALL_CPUS, &totals);
	part->is_counting = true;
	if (part->last_gap == GAP_OFF_COUNTERS)
		return fail_for_counters(name_of(plan, plan->groups, plan->groups->nr_events - 1));
	memcpy(part->usage_bases, totals.counts, sizeof(part->usage_bases));

	pmcd_read_part(part, PMCD_ALL_CPUS, &totals);
	if (part->is_mapped)
		pmcd_check_pages(part);
	return plan->request.scope == PMCD_SCOPE_THREAD && !part->gaps ?
	       check_progress(plan, &totals) : 0;
}

static int open_scope(struct pmcd_part *part, enum pmcd_scope scope)
{
	struct pmcd_perf_request *request = &part->plan.request;
	int err;

	request->scope = scope;
	part->is_counting = false;
	if (scope == PMCD_SCOPE_THREAD)
		err = open_threads(part, &part->thread, 1);
	else if (scope == PMCD_SCOPE_CPUS)
		err = open_cpus(part);
	else if (request->one_thread)
		err = open_threads(part, &request->pid, 1);
	else
		err = part->plan.groups[0].nr_events ? open_process(part) : 0;
	if (!err && request->pid && !part->nr_groups)
		return pmcd_fail(ESRCH, NO_SUCH_TASK, request->pid);
	return err ?: start_counting(part);
}

/* perf would multiplex the groups of a process, so pinned ones show first whether they fit. */
static int try_on_this_thread(struct pmcd_part *part)
{
	struct pmcd_perf_request whole = part->plan.request;
	int err;

	part->plan.request.flags = 0;
	part->plan.request.watches_execs = false;
	err = open_scope(part, PMCD_SCOPE_THREAD);
	close_groups(part);
	part->plan.request = whole;
	part->gaps = 0;
	part->last_gap = 0;
	return err;
}

/* A thread that moved to any other CPU in the middle of a mapped read would get a signal. */
static bool every_cpu_has_a_kind(const struct pmcd_plan *plan)
{
	uint8_t online[MAX_CPUS / 8];

	if (pmcd_online_cpus(online))
		return false;
	for_each_cpu(cpu, online)
		if (!pmcd_has_cpu(plan_for(plan, cpu)->kind->cpus, cpu))
			return false;
	return true;
}

static int open_planned(struct pmcd_part *part)
{
	const struct pmcd_perf_request *request = &part->plan.request;
	void *mapping = mmap(NULL, sizeof(*part->mapping), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int err = 0;

	if (mapping == MAP_FAILED)
		return fail_for_memory();
	part->mapping = mapping;
	if (madvise(mapping, sizeof(*part->mapping), MADV_WIPEONFORK))
		return pmcd_fail(EOPNOTSUPP, "counting through perf needs MADV_WIPEONFORK: use "
				 "Linux 4.14 or later");
	part->mapping->is_original = true;
	pmcd_note_opener(part);

	if (request->scope == PMCD_SCOPE_PROCESS && !request->software)
		err = try_on_this_thread(part);
	part->is_mapped = CAN_READ_PAGES && request->scope == PMCD_SCOPE_THREAD &&
			  !request->software && every_cpu_has_a_kind(&part->plan) &&
			  pmcd_catch_revoked_reads();
	return err ?: open_scope(part, request->scope);
}

/* The caller closes *@part, also after a failure. The part keeps @request->events. */
int pmcd_open_part(struct pmcd_part **part, const struct pmcd_perf_request *request,
		   bool check_only)
{
	*part = calloc(1, sizeof(**part));
	if (!*part)
		return fail_for_memory();
	(*part)->plan.request = *request;
	return pmcd_make_plan(&(*part)->plan) ?: check_only ? 0 : open_planned(*part);
}

void pmcd_close_part(struct pmcd_part *part)
{
	if (part && part->mapping) {
		close_groups(part);
		munmap(part->mapping, sizeof(*part->mapping));
	}
	free(part);
}
