// SPDX-License-Identifier: MIT
/* The names that are known without libpfm4. */
#include <glob.h>

#include "common/event_tables.h"
#include "lib/shim/names/names.h"

/* In the order of the operations' numbers, each with its two results. */
static const struct {
	const char *text;
	const char *about;
} outcomes[] = {
	{ "loads",		"Reads from" },
	{ "load-misses",	"Reads that missed in" },
	{ "stores",		"Writes to" },
	{ "store-misses",	"Writes that missed in" },
	{ "prefetches",		"Prefetches into" },
	{ "prefetch-misses",	"Prefetches that missed" },
};

/* The name of an event that is built in, as 'pmcdirect list' spells it. */
void pmcd_usual_name(const struct pmcd_event *event, char *text, size_t size)
{
	bool is_cache = event->type == PMCD_TYPE_CACHE;
	const struct pmcd_word *word = is_cache ? pmcd_caches : pmcd_whole_names;

	while (word[1].text && !((word->type & ~PMCD_WORD_INTEL) == event->type &&
				 word->value == (is_cache ? event->config & 0xff : event->config)))
		word++;
	snprintf(text, size, "%s%s%s", word->text, is_cache ? "-" : "",
		 is_cache ? outcomes[(event->config >> 8 & 0xff) * 2 + (event->config >> 16)].text :
			    "");
}

/* An event's further names are visited with no description. Those of caches are left out. */
void pmcd_visit_own_names(pmcd_visitor *visit, void *context)
{
	const struct pmcd_word *word, *cache;
	char name[64], about[128];

	for (word = pmcd_whole_names; word->text; word++)
		visit(word->text, word->about, context);
	for (cache = pmcd_caches; cache->text; cache++) {
		for (size_t i = 0; cache->about && i < ARRAY_SIZE(outcomes); i++) {
			snprintf(name, sizeof(name), "%s-%s", cache->text, outcomes[i].text);
			snprintf(about, sizeof(about), "%s %s", outcomes[i].about, cache->about);
			visit(name, about, context);
		}
	}
}

static void visit_listed(const struct pmcd_core *core, pmcd_visitor *visit, void *context)
{
	char pattern[sizeof(PMU_FOLDERS) + sizeof(core->pmu) + 16];
	glob_t found = { };

	snprintf(pattern, sizeof(pattern), PMU_FOLDERS "%s/events/*", core->pmu);
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!strchr(strrchr(found.gl_pathv[i], '/'), '.'))
			visit(strrchr(found.gl_pathv[i], '/') + 1, "The kernel's name for an event",
			      context);
	globfree(&found);
}

/* The names in the cores' tables and in the kernel's lists. Some come twice, or do not work. */
void pmcd_visit_cores_names(pmcd_visitor *visit, void *context)
{
	for_each_core(core) {
		for_each_table(table, core->table)
			for_each_entry(event, table->events)
				visit(event->name, event->about, context);
		for_each_table(table, core->table)
			for_each_entry(sum, table->sums)
				if (*sum->name != '$' && sum->terms)
					visit(sum->name, NULL, context);
		visit_listed(core, visit, context);
	}
}
