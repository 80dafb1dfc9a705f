/* SPDX-License-Identifier: MIT */
/* The form of a CPU's table. The tables are data alone, and docs/design.md says how to add one. */
#ifndef PMCD_CPUS_TABLE_H
#define PMCD_CPUS_TABLE_H

#include <pmcdirect_metrics.h>
#include <stdbool.h>
#include <stdint.h>

/* From @first to @last, both included. */
struct pmcd_range {
	uint32_t first;
	uint32_t last;
};

/* An event under its vendor's name. @code is perf's config, and @code1 its config1. */
struct pmcd_cpu_event {
	const char *name;
	uint64_t code;
	const char *about;
	uint64_t code1;
};

/**
 * struct pmcd_cpu_sum - a name that stands for other events
 * @name: a generic name as 'pmcdirect list' spells it, a preset of PAPI's, or "$" and a role from
 *	any_cpu.h
 * @terms: events and other sums, such as "A + 2 * B - $c", with blanks round each sign. LACKING
 *	says that the CPU has no such event, whatever Linux or a base table says.
 * @corrects_linux: whether Linux has another event for this generic name. Otherwise, a hybrid CPU
 *	whose cores need different codes leaves the name to Linux, so that a window can have it.
 */
struct pmcd_cpu_sum {
	const char *name;
	const char *terms;
	bool corrects_linux;
};

#define LACKING		NULL
#define CORRECTS_LINUX	true

/**
 * struct pmcd_cpu_table - what is known of one family of cores
 * @name: such as "Skylake"
 * @models: the IDs of its cores. The first table that has an ID is taken.
 * @pmu: in a hybrid x86 CPU, whose cores all have one ID, perf's name for this kind of core
 * @base: a table whose events, sums and metrics count as these, unless one here has their name
 * @codes: if there are any, only the base's events with these codes exist
 * @events: its own
 * @sums: of several with one name, the first is taken whose events the core has
 * @metrics: likewise. A formula may have roles. One that is LACKING is not offered.
 *
 * Each list ends with an empty entry, and may be NULL.
 */
struct pmcd_cpu_table {
	const char *name;
	const struct pmcd_range *models;
	const char *pmu;
	const struct pmcd_cpu_table *base;
	const struct pmcd_range *codes;
	const struct pmcd_cpu_event *events;
	const struct pmcd_cpu_sum *sums;
	const struct pmcd_metric *metrics;
};

#define RANGES(...)	((const struct pmcd_range[]){ __VA_ARGS__ { } })
#define EVENTS(...)	((const struct pmcd_cpu_event[]){ __VA_ARGS__ { } })
#define SUMS(...)	((const struct pmcd_cpu_sum[]){ __VA_ARGS__ { } })
#define METRICS(...)	((const struct pmcd_metric[]){ __VA_ARGS__ { } })

/* Only Intel's and AMD's own x86 cores have tables. */
#define INTEL_ID(family, model)			(1U << 24 | (family) << 8 | (model))
#define AMD_ID(family, model)			(2U << 24 | (family) << 8 | (model))
/* @revision is 0x12 for r1p2. */
#define ARM_ID(implementer, part, revision) \
	((implementer) * 1U << 24 | (part) << 8 | (revision))

#define INTEL(model)			{ INTEL_ID(6, model), INTEL_ID(6, model) }
#define AMD(family, first, last)	{ AMD_ID(family, first), AMD_ID(family, last) }
#define ARM(implementer, part)		ARM_REVISIONS(implementer, part, 0x00, 0xff)
#define ARM_REVISIONS(implementer, part, first, last) \
	{ ARM_ID(implementer, part, first), ARM_ID(implementer, part, last) }

#define SHARE(name, words, fraction, source) \
	{ name "_percent", "% " words, "topdown", "100 * (" fraction ")", source }

/* Level 1 of the top-down method, which says what became of the core's issue slots. */
#define TOPDOWN(source, frontend, bad_speculation, backend, retiring)			\
	SHARE("frontend_bound", "frontend bound", frontend, source),			\
	SHARE("bad_speculation", "bad speculation", bad_speculation, source),		\
	SHARE("backend_bound", "backend bound", backend, source),			\
	SHARE("retiring", "retiring", retiring, source)

/* Unless this share is counted and small, the others are marked on a core that has a sibling. */
#define SPOILT_BY_SIBLING(fraction, source) \
	SHARE("sibling_busy", "with a busy sibling", fraction, source)

/* @bytes is a sum, and @whose ends the unit. */
#define TRAFFIC(name, whose, bytes, source)						\
	{ name "_bandwidth", "GB/s " whose, "memory", "(" bytes ") / time", source },	\
	{ name "_bytes", "bytes " whose, "memory", bytes, source }

/**
 * struct pmcd_machine_table - the metrics of a PMU that counts for a whole socket or machine
 * @name: the PMU's, without the number of a box
 * @file: one in its folder that shows that it has the events
 * @event: one of those, which shows whether this process may count them
 * @metrics: their formulas have no roles
 * @models: if there are any, the events mean this only beside these cores
 */
struct pmcd_machine_table {
	const char *name;
	const char *file;
	const char *event;
	const struct pmcd_metric *metrics;
	const struct pmcd_range *models;
};

#endif
