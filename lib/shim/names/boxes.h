/* SPDX-License-Identifier: MIT */
/*
 * The events of PMUs that are not the cores', such as power/energy-pkg/, as sysfs describes them.
 * A PMU may have several boxes, and one name then stands for all of them.
 */
#ifndef PMCD_NAMES_BOXES_H
#define PMCD_NAMES_BOXES_H

#include "common/event_name.h"
#include "lib/base/base.h"

/* Beside enum pmcd_event_type. Its config is a hash, and its config1 the number of its unit. */
#define TYPE_OF_MACHINE		0x201
/* This is added to perf's type for a PMU that counts tasks and CPUs, as msr does. */
#define TYPE_OF_OTHER_PMUS	0x10000

/* Counts are whole numbers, so they are in a unit of which @factor make one of the kernel's. */
struct pmcd_unit {
	char kernels[24];
	char ours[32];
	double factor;
};

/**
 * struct pmcd_box - one event on one PMU of perf's
 * @name: the PMU's folder
 * @type: perf's number for it
 * @configs: perf's config, config1 and config2
 * @scale: how many of our units one count is
 * @unit: the number of that unit
 * @cpus: a list of one CPU for each socket or die, or nothing if the PMU counts tasks
 * @label: the value of the term name=
 */
struct pmcd_box {
	const char *name;
	uint32_t type;
	uint64_t configs[3];
	double scale;
	unsigned int unit;
	char cpus[MAX_CPUS / 8];
	struct pmcd_span label;
};

int pmcd_visit_boxes(const char *text, int (*visit)(const struct pmcd_box *box, void *context),
		     void *context);
int pmcd_parse_boxes_event(const char *text, struct pmcd_name *name);
void pmcd_visit_boxes_names(void (*visit)(const char *name, const char *about, void *context),
			    void *context);

/* box_terms.c */
int pmcd_apply_box_terms(struct pmcd_box *box, const char *text);
const struct pmcd_unit *pmcd_unit_of(const struct pmcd_event *event);

/* Whether it is counted for whole sockets, whatever a set's scope is. */
static inline bool pmcd_is_of_machine(const struct pmcd_event *event)
{
	return event->type == TYPE_OF_MACHINE;
}

#endif
