/* SPDX-License-Identifier: MIT */
/* The kinds of core that this machine has: their PMUs, their tables, and what names mean there. */
#ifndef PMCD_NAMES_CORES_H
#define PMCD_NAMES_CORES_H

#include "common/event_name.h"
#include "lib/base/base.h"
#include "lib/cpus/tables.h"

#define MAX_KINDS	8
#define MOST_ADDENDS	12

/* One PMU of perf's for cores. @name is its folder in PMU_FOLDERS. */
struct pmcd_kind {
	uint32_t type;
	char name[32];
	uint8_t cpus[MAX_CPUS / 8];
};

/* One model of core. Several share a PMU where a board's device tree has one node for all. */
struct pmcd_core {
	const struct pmcd_cpu_table *table;
	uint32_t id;
	uint32_t pmu_type;
	char pmu[32];		/* empty if perf has no driver for it */
	bool has_listing;	/* whether its PMU's folder lists the common events that it has */
};

struct pmcd_cores {
	unsigned int count;
	bool are_apart;		/* whether there are several, and each has a PMU of its own */
	struct pmcd_core all[MAX_KINDS];
};

#define for_each_core(core)								\
	for (const struct pmcd_core *core = pmcd_cores()->all;				\
	     core < pmcd_cores()->all + pmcd_cores()->count; core++)

/* What a name stands for. Most are one event, with the weight 1. */
struct pmcd_sum {
	unsigned int count;
	bool is_vouched;	/* whether its raw codes get PMCD_EVENT_FORCE from the tables */
	bool corrects_linux;	/* whether it is there because Linux has the generic name wrong */
	struct pmcd_addend {
		struct pmcd_event event;
		int weight;
	} addends[MOST_ADDENDS];
};

/* What a core's table says of a name. */
enum pmcd_answer {
	NAME_UNKNOWN,
	NAME_ABSENT,		/* the core has not all the events that it stands for */
	NAME_FILTERED,		/* it has them, but a hypervisor may keep them at zero */
	NAME_LACKING,		/* the core has no such event, whatever Linux says */
	NAME_FOUND,
};

/* core_pmus.c */
bool pmcd_may_have_kinds(void);
unsigned int pmcd_find_kinds(struct pmcd_kind kinds[MAX_KINDS]);
bool pmcd_read_pmu_file(const char *pmu, const char *file, char *text, unsigned int size);
int pmcd_explain_no_such_pmu(const char *text);
int pmcd_select_pmu(const char *text, struct pmcd_name *name);

/* cores.c */
const struct pmcd_cores *pmcd_cores(void);
bool pmcd_has_kinds_apart(void);
void pmcd_forget_cores(void);
bool pmcd_may_be_virtual(void);

/* core_events.c */
bool pmcd_is_same_everywhere(const struct pmcd_event *event);
bool pmcd_is_filtered(const struct pmcd_core *core);
bool pmcd_tables_allow(uint32_t pmu_type, uint64_t code);
bool pmcd_tables_vouch_for(const struct pmcd_event *event);
const char *pmcd_terms_of(const struct pmcd_core *core, struct pmcd_span name);
enum pmcd_answer pmcd_look_up(const struct pmcd_core *core, struct pmcd_span name,
			      struct pmcd_sum *sum);

/* spelling.c */
bool pmcd_spell_out(const struct pmcd_core *core, const char *formula, bool keeps_to_core,
		    char *text, size_t size);

/* sums.c */
bool pmcd_is_in_tables(struct pmcd_span word);
int pmcd_resolve(const char *text, struct pmcd_name *name, bool is_built_in, struct pmcd_sum *sum);

static inline bool pmcd_has_cpu(const uint8_t *mask, unsigned int cpu)
{
	return cpu < MAX_CPUS && mask[cpu / 8] >> cpu % 8 & 1;
}

#endif
