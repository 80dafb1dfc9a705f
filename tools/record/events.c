// SPDX-License-Identifier: MIT
/* Turns the names into perf's events for each kind of core, or falls back to the clock. */
#include <sys/mman.h>

#include "base/child.h"
#include "base/files.h"
#include "base/options.h"
#include "base/tracepoints.h"
#include "base/util.h"
#include "common/event_tables.h"
#include "lib/shim/perf/perf.h"
#include "record/events.h"

/* These are prime, so that the samples do not keep step with a program's timers. */
#define USUAL_FREQUENCY		1999
#define FREQUENCY_WITH_STACKS	997
#define TRIAL_PERIOD		20000
#define LONGEST_TRIAL		(SECOND / 20)

/* The events on counters, or those of the kernel. @sources has what belongs to each of them. */
struct family {
	struct pmcd_plan plan;
	struct source sources[PMCD_MAX_EVENTS];
	uint32_t modes[PMCD_MAX_EVENTS];
};

static struct family hardware, software;
static unsigned int period, frequency;

static bool is_clock(const struct pmcd_event *event)
{
	return !strcmp(pmcd_unit_for(event), "ns");
}

static void add_addend(const struct pmcd_event_list *list, unsigned int addend, unsigned int index)
{
	struct pmcd_event event = list->all.events[addend];
	struct family *family = pmcd_is_kernels(&event) ? &software : &hardware;
	struct pmcd_events *events = &family->plan.request.events;
	const char *name = list->all.names[addend];

	if (pmcd_is_of_machine(&event) || event.type >= TYPE_OF_OTHER_PMUS ||
	    event.type == PMCD_TYPE_CLOCK || list->weights[addend] < 0)
		fail_usage("'%s' %s, so it can only be counted: use 'pmcdirect stat'", name,
			   list->weights[addend] < 0 ? "is a difference of events" :
						       "has no interrupt");
	/* Unlike its count, the samples of a clock can be kept to one mode. */
	if (is_clock(&event)) {
		family->modes[events->count] =
			event.config == PMCD_SOFTWARE_SYSTEM_TIME ? PMCD_EVENT_KERNEL :
			event.config == PMCD_SOFTWARE_USER_TIME ||
			(pmcd_has_modes(name) && !strpbrk(strrchr(name, ':') ?: "", "kK")) ?
			PMCD_EVENT_USER : pmcd_default_modes;
		event.config = PERF_COUNT_SW_CPU_CLOCK;
	}
	family->sources[events->count] = (struct source){ -1, index, list->weights[addend] };
	events->names[events->count] = name;
	events->events[events->count++] = event;
}

static int plan_family(struct family *family)
{
	static uint8_t online[MAX_CPUS / 8];
	struct pmcd_perf_request *request = &family->plan.request;

	request->software = family == &software;
	request->scope = PMCD_SCOPE_PROCESS;
	request->flags = PMCD_CHILDREN;
	request->cpus = online;
	request->why_not = MODULE_IS_UNFIT;
	return !request->events.count ? 0 :
	       pmcd_online_cpus(online) ?: pmcd_make_plan(&family->plan);
}

/* Returns 0 or a negative errno. */
static int plan_events(struct events *events, const char *text)
{
	struct pmcd_event_list *list = must(malloc(sizeof(*list)));
	int result = pmcd_parse_events(text, list);

	if (result == -E2BIG || (!result && list->count > MOST_SAMPLED))
		fail_usage("a profile has at most %d events: name fewer", MOST_SAMPLED);
	if (result)
		return result;
	hardware = (struct family){ };
	software = hardware;
	for (events->count = 0; events->count < list->count; events->count++) {
		unsigned int index = events->count;

		events->all[index] = (struct sampled){
			list->names[index], list->labels[index],
			pmcd_unit_for(&list->all.events[list->first[index]])
		};
		for (unsigned int i = list->first[index]; i < list->first[index + 1]; i++)
			add_addend(list, i, index);
	}
	return plan_family(&software) ?: plan_family(&hardware);
}

/* Some boards refuse to sample, and others have an interrupt that never comes. */
static bool has_interrupt(void)
{
	size_t size = 2 * getpagesize();
	uint64_t end = now() + LONGEST_TRIAL;
	const volatile struct perf_event_mmap_page *rings[MAX_KINDS];
	bool has_sample = false;
	unsigned int count = 0;

	for (unsigned int kind = 0; kind < hardware.plan.nr_kinds; kind++) {
		struct perf_event_attr attr = { .sample_period = TRIAL_PERIOD };
		int fd = pmcd_perf_open_event(&attr, &hardware.plan.groups[kind].cycles, 0, -1, -1);

		rings[count] = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		count += rings[count] != MAP_FAILED;
		close(fd);
	}
	for (unsigned int spins = 1; count && !has_sample && (spins % 1024 || now() < end); spins++)
		has_sample = rings[spins % count]->data_head;
	while (count)
		munmap((void *)rings[--count], size);
	return has_sample;
}

/* The clock takes the place of all events that need a counter. */
static void keep_if_kernels(const char *name, const char *label UNUSED, void *list)
{
	struct pmcd_event event;

	if (!pmcd_identify_event(name, 0, &event) && pmcd_is_kernels(&event) && !is_clock(&event))
		*(char **)list = append_events(*(char **)list, name);
}

static void choose_rate(const struct request *request, bool is_by_time)
{
	unsigned int most = atoi(first_line("/proc/sys/kernel/perf_event_max_sample_rate"));

	if (most && request->frequency > most)
		fail_usage("kernel.perf_event_max_sample_rate allows %u samples a second: give -F "
			   "no more than that", most);
	period = is_by_time ? 0 : request->period;
	frequency = request->frequency ?: request->stack_size ? FREQUENCY_WITH_STACKS :
								 USUAL_FREQUENCY;
	frequency = most && most < frequency ? most : frequency;
}

/* Ends the program if they cannot be sampled. */
void choose_events(struct events *events, const struct request *request)
{
	const char *list = expand_tracepoints(request->events ?: "cycles");
	int result;

	events->has_kernel_mode = !pmcd_perf_try_event(&(struct pmcd_event){
		PERF_TYPE_SOFTWARE, PMCD_EVENT_KERNEL, PERF_COUNT_SW_DUMMY });
	pmcd_default_modes = PMCD_EVENT_USER | (events->has_kernel_mode ? PMCD_EVENT_KERNEL : 0);
	result = plan_events(events, list);
	if (result == -ENODEV || (result == -EOPNOTSUPP && pmcd_lacks_counters()))
		events->why_by_time = "perf has no performance counters on this machine";
	else if (!result && hardware.plan.nr_kinds && !has_interrupt())
		events->why_by_time = "this machine's counters gave no interrupt";
	if (events->why_by_time) {
		char *others = append_events(NULL, "cpu-clock");

		pmcd_split_events(list, keep_if_kernels, &others);
		result = plan_events(events, others);
	}
	if (result)
		errx(result == -EINVAL ? STATUS_USAGE : STATUS_FAILED, "%s", pmcd_error());
	choose_rate(request, events->why_by_time);
}

static int open_one(const struct family *family, unsigned int index, struct perf_event_attr attr,
		    int thread, int cpu, int leader)
{
	const struct pmcd_kind_plan *group = pmcd_plan_for_cpu(&family->plan, cpu);
	struct pmcd_event event = group->events[group->members[index]];
	bool is_rare = event.type == PERF_TYPE_TRACEPOINT || event.type == PERF_TYPE_BREAKPOINT;
	const char *name = family->plan.request.events.names[index];
	int fd;

	event.flags = family->modes[index] ?: event.flags;
	attr.exclude_callchain_kernel = event.flags == PMCD_EVENT_USER;
	attr.sample_period = period ?: is_rare ? 1 : frequency;
	attr.freq = !period && !is_rare;
	/* With this, perf would sample every one of the kernel's events, whatever the period. */
	if (period)
		attr.sample_type &= ~PERF_SAMPLE_PERIOD;
	if (leader >= 0) {
		attr.disabled = 0;
		attr.enable_on_exec = 0;
	}
	fd = pmcd_perf_open_event(&attr, &event, thread, cpu, leader);
	if (fd >= 0 || fd == -ESRCH)
		return fd;
	if (leader >= 0 && (fd == -EINVAL || fd == -ENOSPC))
		errx(STATUS_FAILED, "no counter is left for '%s': sample fewer events at a time",
		     name);
	if (fd == -EACCES && thread >= 0)
		errx(STATUS_FAILED, DENIED_TASK, thread);
	pmcd_perf_explain(-fd, MODULE_IS_UNFIT, thread < 0 ? MAY_COUNT_CPUS : MAY_COUNT_USER, name);
	errx(STATUS_FAILED, "%s", pmcd_error());
}

/*
 * Opens the events of one thread, or with -1 of all, on one CPU. The first also tells of mappings
 * and tasks. Those on counters are a group, so that their ratios hold if perf shares the counters
 * out. Returns how many @sources there are, which are at most PMCD_MAX_EVENTS + 1.
 */
int open_events(struct perf_event_attr common, int thread, int cpu, struct source *sources)
{
	const struct family *families[] = { &hardware, &software };
	struct perf_event_attr attr = common;
	int count = 0;

	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.comm = 1;
	attr.task = 1;
	attr.exclude_callchain_kernel = 1;
	*sources = (struct source){ };
	sources->fd = pmcd_perf_open_event(&attr, &pmcd_perf_dummy, thread, cpu, -1);
	count += sources->fd >= 0;
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		const struct family *family = families[i];
		int leader = -1;

		for (unsigned int j = 0; j < family->plan.request.events.count; j++) {
			if (pmcd_plan_for_cpu(&family->plan, cpu)->members[j] < 0)
				continue;
			sources[count] = family->sources[j];
			sources[count].fd = open_one(family, j, common, thread, cpu, leader);
			if (leader < 0 && family == &hardware)
				leader = sources[count].fd;
			sources[count].period = period;
			count += sources[count].fd >= 0;
		}
	}
	return count;
}
