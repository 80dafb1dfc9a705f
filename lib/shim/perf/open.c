// SPDX-License-Identifier: MIT
/*
 * Opens perf's groups for a thread, a process or some CPUs.
 *
 * Those of a thread or a CPU are pinned, so that perf's multiplexing leaves them alone. Those
 * of a process are not, as nothing would show that one thread's copy had lost its counters.
 */
#include "lib/base/alone.h"
#include "lib/shim/perf/perf.h"

#define MOST_TRIES	100
#define LENIENT_TRIES	3

/* In &perf_event_attr.config1, this asks arm64's driver to let the program read the counter. */
#ifdef __aarch64__
#define USER_READ	2
#else
#define USER_READ	0
#endif

const char *pmcd_member_name(const struct pmcd_plan *plan, const struct pmcd_kind_plan *group,
			     int member)
{
	const int8_t *found = memchr(group->members, member, PMCD_MAX_EVENTS);

	return plan->request.events.names[found ? found - group->members : 0];
}

int pmcd_fail_for_counters(const struct pmcd_plan *plan, const struct pmcd_kind_plan *group,
			   int member)
{
	return pmcd_fail(EBUSY, "no counter is left for '%.80s': count fewer events at a time, "
			 "close other sets, or end what has pinned perf events, such as the NMI "
			 "watchdog", pmcd_member_name(plan, group, member));
}

/* Each event could be opened alone, so the cause is the scope, or the events before it. */
static int explain_failure(const struct pmcd_plan *plan, const struct pmcd_group *group, int code)
{
	const struct pmcd_perf_request *request = &plan->request;
	const char *name = pmcd_member_name(plan, group->plan, group->nr_events);

	if (group->nr_events && (code == EINVAL || code == ENOSPC))
		return pmcd_fail_for_counters(plan, group->plan, group->nr_events);
	if (group->cpu >= 0 && (code == EINVAL || code == ENODEV))
		return pmcd_fail(ENXIO, NO_SUCH_CPU, group->cpu);
	if (code == EACCES && request->pid)
		return pmcd_fail(EPERM, DENIED_TASK, request->pid);
	if (code == EINVAL && request->scope == PMCD_SCOPE_PROCESS)
		return pmcd_fail(EOPNOTSUPP, "before Linux 5.13, perf cannot count the threads of "
				 "a process without its children: add PMCD_CHILDREN%s",
				 request->software ? "" : "; or else this needs the module");
	return pmcd_perf_explain(code, request->why_not,
				 group->cpu < 0 ? MAY_COUNT_USER : MAY_COUNT_CPUS, name);
}

/* A thread that has ended gives -ESRCH, and no message. */
static int open_group(struct pmcd_perf_part *perf, const struct pmcd_kind_plan *plan, int thread,
		      int cpu)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	struct pmcd_group *group = &perf->groups[perf->nr_groups++];
	bool of_process = request->scope == PMCD_SCOPE_PROCESS;
	bool pinned = !of_process && !request->extras.takes_turns;
	int err = 0;

	group->plan = plan;
	group->cpu = cpu;
	group->cgroup = cpu < 0 ? 0 : request->extras.cgroup;
	group->missed = MISSED_IS_UNKNOWN;
	for (unsigned int i = 0; !err && i < plan->nr_events; i++) {
		struct perf_event_attr attr = {
			.disabled	= !i,
			.pinned		= !i && pinned,
			/* Without this, Arm's driver checks the group's size without its leader. */
			.enable_on_exec	= !i && (!of_process || request->flags & PMCD_FROM_EXEC),
			.config1	= perf->has_pages ? USER_READ : 0,
		};

		if (of_process && !request->one_thread)
			pmcd_perf_inherit(&attr, request->flags);
		err = pmcd_group_add(group, &attr, &plan->events[i], thread);
	}
	return err && err != -ESRCH ? explain_failure(&perf->plan, group, -err) : err;
}

/* Before Linux 6.2, only this puts a dummy among the hardware events, with their clock. */
static int join_hardware(const struct pmcd_perf_part *perf, const struct pmcd_group *dummy,
			 struct perf_event_attr attr, int thread)
{
	int fd = pmcd_perf_open_event(&attr, &perf->plan.groups[0].cycles, thread, -1,
				      dummy->events[0].fd);

	return fd < 0 ? fd : close(fd);
}

static int explain_dummy(const struct pmcd_perf_part *perf, int err)
{
	return !err || err == -ESRCH ? err :
	       pmcd_perf_explain(-err, MODULE_IS_USABLE, MAY_COUNT_USER,
				 perf->plan.request.events.names[0]);
}

/*
 * In thread scope, its time shows other readers whether the groups ran all the time. With
 * PMCD_FROM_EXEC, it keeps perf from swapping the originals with a child's copies, after
 * which that child's exec would cancel the flag for all later children.
 */
static int open_witness(struct pmcd_perf_part *perf, int thread)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	struct pmcd_group *group = &perf->groups[perf->nr_groups++];
	struct perf_event_attr attr = { .disabled = 1 };
	int err;

	group->cpu = -1;
	if (!(request->flags & PMCD_FROM_EXEC) &&
	    (request->scope != PMCD_SCOPE_THREAD || request->software))
		return 0;
	err = pmcd_group_add(group, &attr, &pmcd_perf_dummy, thread);
	if (!err && !request->software)
		err = join_hardware(perf, group, (struct perf_event_attr){ .disabled = 1 }, thread);
	return explain_dummy(perf, err);
}

/*
 * It tells how long the tasks have run. The groups' own times cannot: when a task exits, Linux
 * before 6.15 adds up too little for the groups that were off the counters, because they are for
 * another kind of core or were waiting for their turn.
 */
static int open_timer(struct pmcd_perf_part *perf, int thread)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	struct pmcd_group *group = &perf->groups[perf->nr_groups++];
	struct perf_event_attr sibling = { .disabled = 1 }, attr;
	int err;

	pmcd_perf_inherit(&sibling, request->flags);
	attr = sibling;
	attr.enable_on_exec = !!(request->flags & PMCD_FROM_EXEC);
	group->cpu = -1;
	err = pmcd_group_add(group, &attr, &pmcd_perf_dummy, thread);
	/* Among hardware events that take turns, it would have to wait for its own turn. */
	if (!err && !request->extras.takes_turns)
		err = join_hardware(perf, group, sibling, thread);
	return explain_dummy(perf, err);
}

static int make_room(struct pmcd_perf_part *perf, size_t nr_groups)
{
	perf->groups = calloc(nr_groups, sizeof(*perf->groups));
	return perf->groups ? 0 : pmcd_fail_for_memory(ENOMEM);
}

void pmcd_close_groups(struct pmcd_perf_part *perf)
{
	bool is_opener = pmcd_is_openers_process(perf);

	while (perf->nr_groups)
		pmcd_group_close(&perf->groups[--perf->nr_groups], is_opener);
	free(perf->groups);
	perf->groups = NULL;
	pmcd_end_exec_watch(&perf->execs, is_opener);
	perf->execs = (struct pmcd_execs){ };
}

static int open_threads(struct pmcd_perf_part *perf, const int *threads, unsigned int count)
{
	int err = make_room(perf, count * pmcd_groups_per_thread(&perf->plan));

	for (unsigned int i = 0; !err && i < count; i++) {
		unsigned int first = perf->nr_groups;

		for (unsigned int kind = 0; !err && kind < perf->plan.nr_kinds; kind++)
			err = open_group(perf, &perf->plan.groups[kind], threads[i], -1);
		err = err ?: open_witness(perf, threads[i]);
		if (!err && pmcd_has_timer(&perf->plan))
			err = open_timer(perf, threads[i]);
		if (err != -ESRCH)
			continue;
		for (err = 0; perf->nr_groups > first;)
			pmcd_group_close(&perf->groups[--perf->nr_groups], true);
	}
	if (err || !perf->plan.request.watches_execs)
		return err;
	if (perf->plan.request.extras.is_lenient && count > pmcd_most_watched()) {
		count = pmcd_most_watched();
		perf->part.properties |= MAY_MISS_EXECS;
	}
	err = pmcd_watch_execs(&perf->execs, &perf->plan.request, threads, count);
	if (err == -ENOMEM)
		return pmcd_fail_for_memory(ENOMEM);
	return err ? pmcd_perf_explain(-err, MODULE_IS_USABLE, MAY_COUNT_USER,
				       pmcd_member_name(&perf->plan, perf->plan.groups, 0)) : 0;
}

/* Of a thread that begins meanwhile, nothing tells whether it has inherited the groups. */
static int try_open_process(struct pmcd_perf_part *perf)
{
	int pid = perf->plan.request.pid, member = pid ?: perf->thread;
	struct pmcd_threads known;
	int err = -pmcd_list_threads(pid, &known);

	if (err == -ENOMEM)
		pmcd_fail_for_memory(ENOMEM);
	else if (err)
		err = pid && err == -ENOENT ? 0 :
		      pmcd_fail(ENOENT, "perf needs the list of threads in /proc: mount /proc, "
				"and leave a file descriptor free");
	/* In a sandbox, /proc may give the numbers of another PID namespace than perf takes. */
	else if (known.count > 1 && !pmcd_has_thread(&known, member))
		err = pmcd_fail(ENOENT, "/proc is of another PID namespace: mount it anew, or "
				"start counting before threads begin");
	else
		err = open_threads(perf, known.count > 1 ? known.ids : &member, known.count) ?:
		      pmcd_has_new_thread(pid, &known) ? -EAGAIN : 0;
	pmcd_free(known.ids);
	return err;
}

static int open_process(struct pmcd_perf_part *perf)
{
	const struct pmcd_perf_request *request = &perf->plan.request;

	if (!request->pid && IS_ALONE)
		return open_threads(perf, &perf->thread, 1);
	for (int tries = 1; tries <= MOST_TRIES; tries++) {
		int err = try_open_process(perf);

		if (err != -EAGAIN)
			return err;
		if (request->extras.is_lenient && tries == LENIENT_TRIES) {
			perf->part.properties |= MAY_MISS_THREADS;
			return 0;
		}
		pmcd_close_groups(perf);
	}
	return pmcd_fail(EAGAIN, "threads begin too often for perf to catch them all: open the "
			 "set before they do");
}

static int open_cpus(struct pmcd_perf_part *perf)
{
	const struct pmcd_plan *plan = &perf->plan;
	unsigned int count = 0;
	int err;

	for_each_cpu(cpu, plan->request.cpus)
		count++;
	err = make_room(perf, count);
	for_each_cpu(cpu, plan->request.cpus)
		err = err ?: open_group(perf, pmcd_plan_for_cpu(plan, cpu), -1, cpu);
	return err;
}

/* The groups are not yet enabled. The caller closes them, also after a failure. */
int pmcd_open_groups(struct pmcd_perf_part *perf)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	int err;

	if (request->scope == PMCD_SCOPE_THREAD)
		err = open_threads(perf, &perf->thread, 1);
	else if (request->scope == PMCD_SCOPE_CPUS)
		err = open_cpus(perf);
	else if (request->one_thread)
		err = open_threads(perf, &request->pid, 1);
	else
		err = perf->plan.groups[0].nr_events ? open_process(perf) : 0;
	return !err && request->pid && !perf->nr_groups ?
	       pmcd_fail(ESRCH, NO_SUCH_TASK, request->pid) : err;
}
