// SPDX-License-Identifier: MIT
/*
 * Works out perf's code for each event on each kind of core, and asks perf about each. perf
 * accepts raw codes that would count zeros, or another event, so those are checked here.
 */
#include "common/event_tables.h"
#include "common/x86_event_select.h"
#include "lib/base/clock.h"
#include "lib/shim/perf/perf.h"

#define BOTH_MODES	(PMCD_EVENT_USER | PMCD_EVENT_KERNEL)

static int refuse(const struct pmcd_plan *plan, int code, const struct pmcd_event *event,
		  const char *name)
{
	return pmcd_perf_explain(code, plan->request.why_not, event->flags == PMCD_EVENT_USER ?
				 MAY_COUNT_USER : MAY_COUNT_KERNEL, name);
}

#if defined(__aarch64__) || defined(__arm__)
static int check_raw_code(const struct pmcd_plan *plan, const struct pmcd_kind *kind,
			  const struct pmcd_event *event, const char *name)
{
	if (event->config > 0xffff)
		return pmcd_explain_invalid_code(EINVAL, event, name);
	/* Every core has event 0, SW_INCR, which the driver does not list. */
	if (event->flags & PMCD_EVENT_FORCE || !event->config ||
	    pmcd_kind_lists_event(kind, event->config))
		return 0;
	if ((event->config & ~0x4000ULL) < 0x40)
		return refuse(plan, ENOENT, event, name);
	return pmcd_explain_unlisted_code(EOPNOTSUPP, pmcd_next_cpu(kind->cpus, 0), name);
}

/* Before Linux 6.6, only a raw code can be kept to one of Arm's PMUs. */
static bool make_raw_code(const struct pmcd_kind *kind, struct pmcd_event *event)
{
	static const uint8_t codes[] = {
		[PERF_COUNT_HW_CPU_CYCLES]		= 0x11,
		[PERF_COUNT_HW_INSTRUCTIONS]		= 0x08,
		[PERF_COUNT_HW_CACHE_REFERENCES]	= 0x04,
		[PERF_COUNT_HW_CACHE_MISSES]		= 0x03,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= 0x0c,
		[PERF_COUNT_HW_BRANCH_MISSES]		= 0x10,
		[PERF_COUNT_HW_BUS_CYCLES]		= 0x1d,
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND]	= 0x23,
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND]	= 0x24,
	};
	uint32_t generic = event->config;

	if (event->type != PERF_TYPE_HARDWARE || generic >= ARRAY_SIZE(codes) ||
	    !pmcd_kind_lists_event(kind, codes[generic]))
		return false;
	event->type = kind->type;
	event->config = codes[generic];
	return true;
}
#else
static bool make_raw_code(const struct pmcd_kind *kind UNUSED, struct pmcd_event *event UNUSED)
{
	return false;
}

#ifdef X86_ANY_THREAD
/* A hypervisor can hide an architectural event of Intel's. perf minds that for generic names. */
static bool is_hidden(const struct pmcd_plan *plan, const struct pmcd_event *event)
{
	static const uint16_t codes[] = {
		[PERF_COUNT_HW_CACHE_REFERENCES]	= 0x4f2e,
		[PERF_COUNT_HW_CACHE_MISSES]		= 0x412e,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= 0x00c4,
		[PERF_COUNT_HW_BRANCH_MISSES]		= 0x00c5,
		[PERF_COUNT_HW_BUS_CYCLES]		= 0x013c,
	};
	struct pmcd_event generic = { PERF_TYPE_HARDWARE, PMCD_EVENT_USER };

	while (generic.config < ARRAY_SIZE(codes) &&
	       codes[generic.config] != (uint16_t)event->config)
		generic.config++;
	return generic.config < ARRAY_SIZE(codes) && plan->nr_kinds == 1 && pmcd_may_be_virtual() &&
	       __builtin_cpu_is("intel") && pmcd_perf_try_event(&generic);
}

static int check_raw_code(const struct pmcd_plan *plan, const struct pmcd_kind *kind,
			  const struct pmcd_event *event, const char *name)
{
	struct pmcd_event probe = { kind->type, PMCD_EVENT_USER, event->config, UINT64_MAX };
	char text[32];

	/* For an event that has no second register, perf takes any config1 and ignores it. */
	if (event->config & X86_CONTROL || (event->config1 && !pmcd_perf_try_event(&probe)))
		return pmcd_explain_invalid_code(EINVAL, event, name);
	if (is_hidden(plan, event) ||
	    (event->config & X86_ANY_THREAD &&
	     !pmcd_read_pmu_file(kind->name, "format/any", text, sizeof(text))))
		return refuse(plan, ENOENT, event, name);
	if ((event->config & X86_EQUAL &&
	     !pmcd_read_pmu_file(kind->name, "format/eq", text, sizeof(text))) ||
	    (event->config & X86_UMASK2 &&
	     !(pmcd_read_pmu_file(kind->name, "format/umask", text, sizeof(text)) &&
	       strstr(text, "40-47"))))
		return pmcd_explain_new_code(EOPNOTSUPP, name);
	if (event->flags & (PMCD_EVENT_FORCE | PMCD_EVENT_PMU_MASK) ||
	    pmcd_has_cpu(kind->cpus, pmcd_next_cpu(plan->request.cpus, 0)))
		return 0;
	return pmcd_explain_ambiguous_code(EOPNOTSUPP, pmcd_next_cpu(kind->cpus, 0), name);
}
#else
/* RISC-V's firmware refuses a code that it does not know. */
static int check_raw_code(const struct pmcd_plan *plan UNUSED, const struct pmcd_kind *kind UNUSED,
			  const struct pmcd_event *event UNUSED, const char *name UNUSED)
{
	return 0;
}
#endif
#endif

/* Turns @event into perf's, and returns 0 or the errno that perf gives for it. */
static int try_on_kind(const struct pmcd_plan *plan, const struct pmcd_kind *kind,
		       struct pmcd_event *event)
{
	int code;

	if (event->type == PMCD_TYPE_RAW)
		event->type = kind->type;
	else if (plan->nr_kinds > 1)
		event->config |= (uint64_t)kind->type << 32;
	code = pmcd_perf_try_event(event);
	/* Before Linux 5.13, the kind's number is taken for part of the event's. */
	if ((code == ENOENT || code == EINVAL) && plan->nr_kinds > 1 && make_raw_code(kind, event))
		code = pmcd_perf_try_event(event);
	return code;
}

/* Events that are the same share a counter. */
static void add_member(struct pmcd_kind_plan *group, unsigned int index,
		       const struct pmcd_event *event)
{
	unsigned int member = 0;

	group->events[group->nr_events] = *event;
	/* A tracepoint may come twice, with two filters. */
	while (member < group->nr_events && (event->type == PERF_TYPE_TRACEPOINT ||
					     memcmp(&group->events[member], event, sizeof(*event))))
		member++;
	group->nr_events += member == group->nr_events;
	group->members[index] = member;
}

/* Every PMU has cycles, so they show whether there is one, and whether it has filters. */
static int plan_cycles(const struct pmcd_plan *plan, const struct pmcd_kind *kind,
		       struct pmcd_event *cycles, const char *name)
{
	int code;

	*cycles = (struct pmcd_event){ .flags = PMCD_EVENT_USER };
	code = try_on_kind(plan, kind, cycles);
	if (code == EINVAL || code == EOPNOTSUPP) {
		*cycles = (struct pmcd_event){ };
		code = try_on_kind(plan, kind, cycles);
	}
	if (code == ENOENT || code == ENODEV || code == EINVAL || code == EOPNOTSUPP)
		return pmcd_perf_explain_no_pmu(plan->request.why_not, "this machine has no "
						"performance counters, or perf has no driver for "
						"them");
	return code ? refuse(plan, code, cycles, name) : 0;
}

static int plan_hardware_event(struct pmcd_plan *plan, struct pmcd_kind_plan *group,
			       unsigned int index)
{
	struct pmcd_event event = plan->request.events.events[index];
	const char *name = plan->request.events.names[index];
	const struct pmcd_kind *kind = group->kind;
	uint32_t pmu = event.flags & PMCD_EVENT_PMU_MASK;
	int err;

	if (pmu && pmu != PMCD_EVENT_PMU(kind->type))
		return 0;
	err = event.type == PMCD_TYPE_RAW ? check_raw_code(plan, kind, &event, name) : 0;
	if (err)
		return err;

	event.flags &= BOTH_MODES;
	if (!group->cycles.flags) {
		plan->properties |= event.flags == BOTH_MODES ? 0 : PMCD_UNFILTERED;
		event.flags = 0;
	}
	err = try_on_kind(plan, kind, &event);
	if (err)
		return refuse(plan, err, &event, name);
	if (event.flags && event.flags != BOTH_MODES && pmcd_filters_are_ignored())
		plan->properties |= PMCD_UNFILTERED;
	add_member(group, index, &event);
	return 0;
}

#ifdef __x86_64__
#define HAS_TSC	true
#else
#define HAS_TSC	false
#endif

/* perf gives the TSC only to those who may count kernel mode, but its ticks follow from time. */
static bool needs_task_clock(const struct pmcd_event *tsc)
{
	if (!HAS_TSC || tsc->config != PMCD_CLOCK_TSC || !pmcd_perf_try_event(tsc))
		return false;
	pmcd_clock_start();
	return pmcd_clock_trusts_ticks();
}

static bool happens_in_kernel(const struct pmcd_event *event)
{
	return event->type == PERF_TYPE_TRACEPOINT ||
	       (event->type == PERF_TYPE_SOFTWARE &&
		(event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		 event->config == PMCD_CGROUP_SWITCHES));
}

/*
 * Asks whether it may be counted. For a known event the dummy will do, which needs the same
 * rights. It does not make Linux patch its code, or wait for a tracepoint's readers at the close.
 */
static int try_kernels_event(const struct pmcd_event *event)
{
	bool is_known = event->type == PERF_TYPE_TRACEPOINT ||
			(event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_DUMMY);

	return pmcd_perf_try_event(!is_known ? event : &(struct pmcd_event){
		PERF_TYPE_SOFTWARE, event->flags, PERF_COUNT_SW_DUMMY });
}

static int plan_software_event(struct pmcd_plan *plan, unsigned int index)
{
	const struct pmcd_perf_request *request = &plan->request;
	struct pmcd_event event = request->events.events[index];
	char text[16];
	int code;

	event.flags &= BOTH_MODES;
	if (event.type >= TYPE_OF_OTHER_PMUS) {
		event.type -= TYPE_OF_OTHER_PMUS;
		event.flags = 0;
	} else if (event.type == PMCD_TYPE_CLOCK) {
		bool has_pmu = pmcd_read_pmu_file("msr", "type", text, sizeof(text));

		event.type = has_pmu ? atoi(text) : -1;
		event.flags = 0;
		if (needs_task_clock(&event)) {
			plan->from_task_clock |= 1U << index;
			event.type = PERF_TYPE_SOFTWARE;
			event.config = PERF_COUNT_SW_TASK_CLOCK;
		}
	}
	if (event.type == PERF_TYPE_SOFTWARE && event.config >= PMCD_SOFTWARE_USER_TIME) {
		/* stat puts the command's times in the place of these zeros. */
		if (!request->extras.is_lenient)
			return pmcd_fail(EOPNOTSUPP, "only 'pmcdirect stat' counts '%.80s': use "
					 "task-clock", request->events.names[index]);
		event = pmcd_perf_dummy;
	} else if (happens_in_kernel(&event)) {
		/* They happen in the kernel, so for user mode alone perf would count zero. */
		event.flags = BOTH_MODES;
	} else if (event.type == PERF_TYPE_SOFTWARE && event.config == PERF_COUNT_SW_TASK_CLOCK) {
		/* perf's clocks run in both modes, whatever is asked for. */
		event.flags = PMCD_EVENT_USER;
		if (request->scope == PMCD_SCOPE_CPUS)
			event.config = PERF_COUNT_SW_CPU_CLOCK;
	}

	code = request->extras.has_guardian ? 0 : try_kernels_event(&event);
	if (!code) {
		add_member(plan->groups, index, &event);
	} else if (pmcd_perf_is_denial(code) && request->scope != PMCD_SCOPE_CPUS &&
		   !request->flags && !request->pid && pmcd_usage_has(&event)) {
		plan->from_usage |= 1U << index;
		if (event.flags != BOTH_MODES && event.config != PERF_COUNT_SW_TASK_CLOCK)
			plan->properties |= PMCD_UNFILTERED;
	} else {
		/* The module does not count the kernel's events, so it is no remedy for them. */
		if (pmcd_is_kernels(&request->events.events[index]))
			plan->request.why_not = MODULE_IS_USABLE;
		return refuse(plan, code, &event, request->events.names[index]);
	}
	return 0;
}

static bool is_needed(const struct pmcd_plan *plan, const struct pmcd_kind *kind)
{
	for_each_cpu(cpu, kind->cpus)
		if (pmcd_has_cpu(plan->request.cpus, cpu))
			return true;
	return false;
}

static int plan_kind(struct pmcd_plan *plan, struct pmcd_kind_plan *group)
{
	const struct pmcd_perf_request *request = &plan->request;
	int err = 0;

	memset(group->members, -1, sizeof(group->members));
	if (!request->software)
		err = plan_cycles(plan, group->kind, &group->cycles, request->events.names[0]);
	if (err)
		return err;

	for (unsigned int i = 0; !err && i < request->events.count; i++)
		err = request->software ? plan_software_event(plan, i) :
					  plan_hardware_event(plan, group, i);
	if (request->software || (err && is_needed(plan, group->kind))) {
		group->covered = true;
		return err;
	}

	group->covered = !err;
	if (err)
		memset(group->members, -1, sizeof(group->members));
	/* Only a group that is on the counters tells how long a thread ran on this kind. */
	if (err || !group->nr_events) {
		group->events[0] = group->cycles;
		group->nr_events = 1;
	}
	return 0;
}

/* @plan is zeros, except for its request. */
int pmcd_make_plan(struct pmcd_plan *plan)
{
	struct pmcd_kind_plan *group = plan->groups;
	int err = 0;

	plan->nr_kinds = plan->request.software ? 1 : pmcd_find_kinds(plan->kinds);
	for (unsigned int i = 0; !err && i < plan->nr_kinds; i++, group++) {
		group->kind = &plan->kinds[i];
		err = plan_kind(plan, group);
	}
	return err;
}

/* Falls back to the first kind of core's group if no kind has this CPU. */
const struct pmcd_kind_plan *pmcd_plan_for_cpu(const struct pmcd_plan *plan, int cpu)
{
	const struct pmcd_kind_plan *group = &plan->groups[plan->nr_kinds - 1];

	while (group > plan->groups && !pmcd_has_cpu(group->kind->cpus, cpu))
		group--;
	return group;
}
