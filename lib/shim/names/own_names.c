// SPDX-License-Identifier: MIT
/* Spells out every name that is known without libpfm4. */
#include <stdio.h>

#include "common/event_tables.h"
#include "lib/shim/names/names.h"

/* An event's further names are visited with no description. Those of caches are left out. */
void pmcd_visit_own_names(pmcd_visitor *visit, void *context)
{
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
