/* SPDX-License-Identifier: MIT */
/* Turns the texts that name events and CPUs into numbers, and says what is wrong with them. */
#ifndef PMCD_NAMES_H
#define PMCD_NAMES_H

#include <linux/perf_event.h>
#include <pmcdirect.h>

#include "common/span.h"
#include "lib/shim/names/boxes.h"
#include "lib/shim/names/cores.h"

#define KERNELS_EVENT	"the kernel counts '%.80s', and it is on no counter: leave it out"
#define NOT_IMPLEMENTED \
	"this CPU does not implement the event '%.80s': 'pmcdirect list' shows those that it has"
#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

struct pmcd_events {
	unsigned int count;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	const char *names[PMCD_MAX_EVENTS];
};

/* Beside enum pmcd_event_type: a sum, or an event that the CPU lacks. Its config is a hash. */
#define TYPE_OF_SUMS	0x200

/**
 * struct pmcd_event_list - a list of events as it was typed
 * @count: how many names it has
 * @names: those, in @text
 * @labels: what reports call them, likewise
 * @first: for each name, where its events begin in @all. They end where the next one's begin.
 * @all: the events that have to be counted, each with the name that it belongs to
 * @weights: how often each of @all counts towards its name
 * @vouched: a bit for each of @all whose PMCD_EVENT_FORCE is from a table
 * @has_sums: whether any name is not just one event
 * @text: the names
 */
struct pmcd_event_list {
	unsigned int count;
	const char *names[PMCD_MAX_EVENTS];
	const char *labels[PMCD_MAX_EVENTS];
	uint8_t first[PMCD_MAX_EVENTS + 1];
	struct pmcd_events all;
	int16_t weights[PMCD_MAX_EVENTS];
	uint32_t vouched;
	bool has_sums;
	char text[MAX_EVENT_TEXT + 1];
};

typedef void pmcd_visitor(const char *name, const char *about, void *context);

enum pmcd_pfm_state { PMCD_PFM_READY, PMCD_PFM_MISSING, PMCD_PFM_STATIC, PMCD_PFM_TOO_OLD };

/* The PMCD_EVENT_* of a name whose modifiers give no mode. Only the command changes it. */
extern uint32_t pmcd_default_modes;

int pmcd_parse_events(const char *text, struct pmcd_event_list *list);
int pmcd_parse_name(const char *text, uint32_t pmu, struct pmcd_name *name, struct pmcd_sum *sum);
int pmcd_identify_event(const char *text, uint32_t pmu, struct pmcd_event *event);
bool pmcd_keep_to_core(const char *text, const struct pmcd_core *core, char *kept, size_t size);
const char *pmcd_unit_for(const struct pmcd_event *event);
bool pmcd_has_modes(const char *text);
bool pmcd_add_modes(const char *text, const char *letters, char *with, size_t size);
void pmcd_usual_name(const struct pmcd_event *event, char *text, size_t size);
void pmcd_visit_own_names(pmcd_visitor *visit, void *context);
void pmcd_visit_cores_names(pmcd_visitor *visit, void *context);
int pmcd_explain_unknown(const char *text, struct pmcd_span word, const char *complaint);

/* kernels_events.c */
const char *pmcd_tracing_folder(void);
bool pmcd_may_be_tracepoint(const char *text);
int pmcd_parse_kernels_event(const char *text, struct pmcd_name *name);

/* pfm.c */
enum pmcd_pfm_state pmcd_pfm_load(void);
bool pmcd_pfm_parse(const char *name, bool one_kind, struct pmcd_event *event,
		    const char **complaint);
void pmcd_pfm_visit(pmcd_visitor *visit, void *context);

/* raw_codes.c */
int pmcd_explain_invalid_code(int code, const struct pmcd_event *event, const char *name);
int pmcd_explain_ambiguous_code(int code, int cpu, const char *name);
int pmcd_explain_new_code(int code, const char *name);
int pmcd_explain_unlisted_code(int code, int cpu, const char *name);

/* cpu_list.c */
int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8]);
int pmcd_online_cpus(uint8_t mask[MAX_CPUS / 8]);
int pmcd_needed_cpus(const struct pmcd_config *config, uint8_t mask[MAX_CPUS / 8]);
int pmcd_next_cpu(const uint8_t *mask, int cpu);

#define for_each_cpu(cpu, mask) \
	for (int cpu = pmcd_next_cpu(mask, 0); cpu < MAX_CPUS; cpu = pmcd_next_cpu(mask, cpu + 1))

/* Whether the kernel counts it, on no counter of the cores. */
static inline bool pmcd_is_kernels(const struct pmcd_event *event)
{
	return event->type == PMCD_TYPE_SOFTWARE || event->type == PERF_TYPE_TRACEPOINT ||
	       event->type == PERF_TYPE_BREAKPOINT || event->type >= TYPE_OF_OTHER_PMUS ||
	       pmcd_is_of_machine(event);
}

static inline bool pmcd_is_one_event(const struct pmcd_sum *sum)
{
	return sum->count == 1 && sum->addends->weight == 1;
}

#endif
