// SPDX-License-Identifier: MIT
/* Puts this machine's metrics together from the tables of its cores, once. */
#include <pthread.h>

#include "lib/metrics/table.h"
#include "lib/shim/names/names.h"

#define LONGEST_FORMULA	1024

static pthread_once_t once = PTHREAD_ONCE_INIT, once_for_machine = PTHREAD_ONCE_INIT;
/* There is room for three kinds of core. Unlike the heap, this goes away with a plugin. */
static struct pmcd_metric metrics[224];
static char texts[32768];
/* Those of memory and energy come last, and are added only when somebody asks for them. */
static size_t nr_metrics, nr_of_cores, text_used;
static bool watches_sibling;

/*
 * Returns the first entry of that name whose events the core has, with its formula in @text.
 * @fallback is for a name that no table of the core has, and may be NULL.
 */
static const struct pmcd_metric *choose(const struct pmcd_core *core, const char *name,
					const struct pmcd_metric *fallback, bool keeps_to_core,
					char text[LONGEST_FORMULA])
{
	bool is_named = false;

	for (const struct pmcd_cpu_table *table = core->table; table && !is_named;
	     table = table->base) {
		for_each_entry(entry, table->metrics) {
			if (strcmp(entry->name, name))
				continue;
			is_named = true;
			if (entry->formula && pmcd_spell_out(core, entry->formula, keeps_to_core,
							     text, LONGEST_FORMULA))
				return entry;
		}
	}
	return !is_named && fallback &&
	       pmcd_spell_out(core, fallback->formula, keeps_to_core, text, LONGEST_FORMULA) ?
	       fallback : NULL;
}

/* Returns NULL if there is no room. */
static const char *keep(const char *words, const char *before, const char *pmu, const char *after)
{
	char *kept = texts + text_used;
	size_t room = sizeof(texts) - text_used;
	size_t length = snprintf(kept, room, "%s%s%s%s", words, before, pmu, after);

	text_used += length < room ? length + 1 : 0;
	return length < room ? kept : NULL;
}

/* @core is NULL for a metric of all cores together. */
static void add(const struct pmcd_metric *entry, const char *group, const char *formula,
		const struct pmcd_core *core)
{
	struct pmcd_metric metric = {
		core ? keep(entry->name, "@", core->pmu, "") : entry->name,
		core ? keep(entry->unit, " (", core->pmu, ")") : entry->unit,
		group, keep(formula, "", "", ""), entry->source
	};

	if (metric.name && metric.unit && metric.formula && nr_metrics < ARRAY_SIZE(metrics))
		metrics[nr_metrics++] = metric;
}

/* Shares of slots are of one kind of core. Other metrics are of all, if one formula serves. */
static void offer(const struct pmcd_metric *named, const char *group, bool is_fallback)
{
	const struct pmcd_metric *fallback = is_fallback ? named : NULL, *entry = NULL;
	bool is_per_kind = pmcd_cores()->are_apart && !strcmp(group, "topdown"), is_shared = true;
	char first[LONGEST_FORMULA], text[LONGEST_FORMULA];

	for_each_core(core) {
		bool is_first = core == pmcd_cores()->all;

		entry = choose(core, named->name, fallback, false, is_first ? first : text);
		is_shared = is_shared && entry && (is_first || !strcmp(first, text));
	}
	if (is_shared && (!is_per_kind || is_fallback))
		add(entry, is_per_kind ? GENERIC : group, first, NULL);
	if (!pmcd_cores()->are_apart || (is_shared && !is_per_kind))
		return;
	for_each_core(core) {
		entry = choose(core, named->name, fallback, true, text);
		if (entry)
			add(entry, group, text, core);
	}
}

static bool is_offered(const char *name)
{
	for (size_t i = 0; i < nr_metrics; i++)
		if (pmcd_is_named(&metrics[i], name))
			return true;
	return false;
}

static bool has_siblings(void)
{
	char text[8];

	return pmcd_read_line("/sys/devices/system/cpu/smt/active", "", text, sizeof(text)) &&
	       atoi(text);
}

static void offer_table(const struct pmcd_cpu_table *table, bool of_memory)
{
	if (table->base)
		offer_table(table->base, of_memory);
	for_each_entry(entry, table->metrics)
		if (entry->formula && of_memory == !strcmp(entry->group, MEMORY) &&
		    !is_offered(entry->name) &&
		    (strcmp(entry->name, SIBLING_BUSY) || has_siblings()))
			offer(entry, entry->group, false);
}

static bool has_group(const char *group, size_t count)
{
	while (count--)
		if (!strcmp(metrics[count].group, group))
			return true;
	return false;
}

static void put_together(void)
{
	size_t of_tables;

	for_each_core(core)
		offer_table(core->table, false);
	of_tables = nr_metrics;
	for_each_entry(entry, pmcd_stand_ins)
		if (!is_offered(entry->name))
			offer(entry, has_group(entry->group, of_tables) ? GENERIC : entry->group,
			      true);
	for_each_entry(entry, pmcd_on_request)
		offer(entry, entry->group, true);
	nr_of_cores = nr_metrics;
	watches_sibling = is_offered(SIBLING_BUSY);
}

static bool has_file(const struct pmcd_machine_table *table, const char *box)
{
	char path[128];

	snprintf(path, sizeof(path), PMU_FOLDERS "%s%s/%s", table->name, box, table->file);
	return !access(path, F_OK);
}

static bool is_here(const struct pmcd_machine_table *table)
{
	return (!table->models || pmcd_is_in_ranges(table->models, pmcd_cores()->all->id)) &&
	       (has_file(table, "") || has_file(table, "_0"));
}

static bool may_count(const char *event)
{
	struct pmcd *set;
	int err = pmcd_open(&set, event, NULL);

	pmcd_close(set);
	return !err;
}

static void add_machines(const struct pmcd_machine_table *table)
{
	for_each_entry(entry, table->metrics)
		add(entry, entry->group, entry->formula, NULL);
}

/* If nothing can stand in for a controller that is refused, the refusal will name the remedy. */
static void put_machines_together(void)
{
	const struct pmcd_machine_table *controller = pmcd_controllers;

	while (controller->name && !is_here(controller))
		controller++;
	if (!controller->name || (!may_count(controller->event) && !pmcd_check("cycles", NULL)))
		for_each_core(core)
			offer_table(core->table, true);
	if (nr_metrics == nr_of_cores)
		add_machines(controller);
	for_each_entry(domain, pmcd_energy_domains)
		if (is_here(domain))
			add_machines(domain);
}

/*
 * Returns NULL past the last. One that is in no group is shown only on request. Those of memory and
 * energy take a look at the machine's other PMUs, and so are left out unless @with_machines.
 */
const struct pmcd_metric *pmcd_built_in_metric(unsigned int index, bool with_machines)
{
	pthread_once(&once, put_together);
	if (index < nr_of_cores)
		return &metrics[index];
	if (!with_machines)
		return NULL;
	pthread_once(&once_for_machine, put_machines_together);
	return index < nr_metrics ? &metrics[index] : NULL;
}

/* Whether a busy sibling thread would make the metric wrong on this machine. */
bool pmcd_needs_idle_sibling(const struct pmcd_metric *metric)
{
	return metric->source && !strcmp(metric->group, "topdown") &&
	       strcmp(metric->name, SIBLING_BUSY) && watches_sibling;
}

/* A name without an "@" stands for that metric of each kind of core. */
bool pmcd_is_named(const struct pmcd_metric *metric, const char *name)
{
	size_t length = strlen(name);

	return !strncasecmp(metric->name, name, length) &&
	       (!metric->name[length] || metric->name[length] == '@');
}
