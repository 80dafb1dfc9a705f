/* SPDX-License-Identifier: MIT */
/* Turns the texts that name events and CPUs into numbers, and says what is wrong with them. */
#ifndef PMCD_NAMES_H
#define PMCD_NAMES_H

#include <pmcdirect.h>

#include "common/event_name.h"
#include "common/span.h"
#include "lib/base/base.h"

#define KERNELS_EVENT	"the kernel counts '%.80s', and it is on no counter: leave it out"
#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

struct pmcd_events {
	unsigned int count;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	const char *names[PMCD_MAX_EVENTS];
};

/* A list of events as it was typed. The names and @labels point into @text. */
struct pmcd_event_list {
	struct pmcd_events all;
	const char *labels[PMCD_MAX_EVENTS];
	char text[MAX_EVENT_TEXT + 1];
};

typedef void pmcd_visitor(const char *name, const char *about, void *context);

enum pmcd_pfm_state { PMCD_PFM_READY, PMCD_PFM_MISSING, PMCD_PFM_STATIC, PMCD_PFM_TOO_OLD };

int pmcd_parse_events(const char *text, struct pmcd_event_list *list);
int pmcd_parse_name(const char *text, struct pmcd_name *name);
bool pmcd_parse_intel_name(struct pmcd_name *name);
void pmcd_visit_own_names(pmcd_visitor *visit, void *context);
int pmcd_explain_unknown(const char *text, struct pmcd_span word, const char *complaint);

/* core_pmus.c */
bool pmcd_has_several_kinds(void);
int pmcd_explain_no_such_pmu(const char *text);
int pmcd_select_pmu(const char *text, struct pmcd_name *name);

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

static inline bool pmcd_has_cpu(const uint8_t *mask, unsigned int cpu)
{
	return cpu < MAX_CPUS && mask[cpu / 8] >> cpu % 8 & 1;
}

#endif
