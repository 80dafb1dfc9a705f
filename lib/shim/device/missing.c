// SPDX-License-Identifier: MIT
/* Explains an event that CPUs lack: which of them do, and what they have instead. */
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "common/x86_event_select.h"
#include "lib/shim/device/device.h"

#define MAX_CPUS_NAMED	24

/* Other names for the same thing, which a CPU may have instead. */
static const char * const equivalents[][2] = {
	{ "ref-cycles",		"mperf" },
	{ "mperf",		"ref-cycles" },
	{ "aperf",		"cycles" },
	{ "branch-misses",	"branch-load-misses" },
	{ "branch-load-misses",	"branch-misses" },
};

/* Asks about one event, on the CPUs that @config names. */
static enum pmcd_reason check(int fd, const struct pmcd_config *given,
			      const struct pmcd_event *event)
{
	struct pmcd_config config = *given;

	config.flags = PMCD_CHECK_ONLY;
	config.nr_events = 1;
	config.events = (uintptr_t)event;
	if (!ioctl(fd, PMCD_IOC_CONFIGURE, &config))
		return PMCD_REASON_NONE;
	return config.refusal.reason ?: PMCD_REASON_EVENT_INVALID;
}

static const char *find_equivalent(int fd, const struct pmcd_config *config,
				   const struct pmcd_event *missing)
{
	struct pmcd_event event;

	for (size_t i = 0; i < ARRAY_SIZE(equivalents); i++)
		if (!pmcd_parse_event(equivalents[i][0], &event) && event.type == missing->type &&
		    event.config == missing->config &&
		    !pmcd_parse_event(equivalents[i][1], &event) && !check(fd, config, &event))
			return equivalents[i][1];
	return NULL;
}

static void append_remedy(int fd, const struct pmcd_config *config, struct pmcd_event missing)
{
	const char *equivalent = find_equivalent(fd, config, &missing);

#ifdef X86_ANY_THREAD
	if (missing.type == PMCD_TYPE_RAW && missing.config & X86_ANY_THREAD) {
		missing.config &= ~(uint64_t)X86_ANY_THREAD;
		pmcd_error_append(", as it has no AnyThread");
		/* Intel's code for cycles is another event on AMD. */
		if (missing.config == 0x3c) {
			pmcd_error_append(": the nearest that it has is 'cycles', for one thread");
			return;
		}
		if (!check(fd, config, &missing)) {
			pmcd_error_append(": the nearest is r%llx, for one thread",
					  (unsigned long long)missing.config);
			return;
		}
	}
#endif
	if (equivalent)
		pmcd_error_append(": '%s' counts the same", equivalent);
	else
		pmcd_error_append(": 'pmcdirect list' shows those that it has");
}

/* The module's answer for the last kind of core that it was asked about. */
struct verdict {
	struct pmcd_info kind;
	enum pmcd_reason reason;
};

/* Each question may make perf set itself up on every CPU, so like ones share an answer. */
static enum pmcd_reason check_on(int fd, struct pmcd_config config, const struct pmcd_event *event,
				 unsigned int cpu, struct verdict *last)
{
	struct pmcd_info info = { .size = sizeof(info), .cpu = cpu };
	uint8_t mask[MAX_CPUS / 8] = { };

	if (ioctl(fd, PMCD_IOC_INFO, &info))
		return PMCD_REASON_CPU_OFFLINE;
	info.cpu = 0;
	if (!memcmp(&info, &last->kind, sizeof(info)))
		return last->reason;

	mask[cpu / 8] = 1 << cpu % 8;
	config.cpus = (uintptr_t)mask;
	config.cpus_size = sizeof(mask);
	*last = (struct verdict){ info, check(fd, &config, event) };
	return last->reason;
}

int pmcd_explain_missing(int code, const struct pmcd_request *request)
{
	const struct pmcd_config *config = &request->config;
	const struct pmcd_event *event = &request->events.events[config->refusal.event];
	const char *name = request->events.names[config->refusal.event];
	struct pmcd_info info = { .size = sizeof(info), .cpu = PMCD_THIS_CPU };
	unsigned int cpu, having = 0, lacking = 0;
	struct verdict last = { };

	if (event->flags & PMCD_EVENT_PMU_MASK)
		return pmcd_fail(code, "that kind of core does not implement the event '%.80s': "
				 "'taskset -c %d pmcdirect list' shows those that it has",
				 name, config->refusal.cpu);

	ioctl(request->fd, PMCD_IOC_INFO, &info);
	pmcd_fail(code, "these CPUs do not implement the event '%.80s':", name);
	for (cpu = 0; cpu < info.nr_cpus && cpu < MAX_CPUS; cpu++) {
		enum pmcd_reason reason = check_on(request->fd, *config, event, cpu, &last);

		having += !reason;
		if (reason == PMCD_REASON_EVENT_MISSING && lacking++ < MAX_CPUS_NAMED)
			pmcd_error_append("%s%u", lacking > 1 ? "," : " ", cpu);
	}

	if (having && lacking) {
		pmcd_error_append("%s; count only on the others, with taskset or by naming their "
				  "PMU, as in PMU/EVENT/",
				  lacking > MAX_CPUS_NAMED ? " and more" : "");
	} else {
		pmcd_fail(code, "this CPU does not implement the event '%.80s'", name);
		append_remedy(request->fd, config, *event);
	}
	return -code;
}
