// SPDX-License-Identifier: MIT
/* The names that are known without libpfm4. */
#include "common/x86_event_select.h"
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

/* These models agree on the codes. Ice Lake and the Atoms have others. */
static bool is_sandy_bridge_to_skylake(void)
{
#ifdef X86_ANY_THREAD
	__builtin_cpu_init();
	return __builtin_cpu_is("sandybridge") || __builtin_cpu_is("ivybridge") ||
	       __builtin_cpu_is("haswell") || __builtin_cpu_is("broadwell") ||
	       __builtin_cpu_is("skylake") || __builtin_cpu_is("skylake-avx512") ||
	       __builtin_cpu_is("cascadelake");
#else
	return false;
#endif
}

/* Nearly every guide to Intel's cores uses these few names. Returns whether @name is one. */
bool pmcd_parse_intel_name(struct pmcd_name *name)
{
	static const struct pmcd_word words[] = {
		{ "UOPS_ISSUED.ANY",			PMCD_TYPE_RAW, 0x010e },
		{ "UOPS_RETIRED.RETIRE_SLOTS",		PMCD_TYPE_RAW, 0x02c2 },
		{ "IDQ_UOPS_NOT_DELIVERED.CORE",	PMCD_TYPE_RAW, 0x019c },
		{ }
	};
	const struct pmcd_word *word = pmcd_word_find(words, name->culprit);

	if (!word || !is_sandy_bridge_to_skylake())
		return false;
	name->event = (struct pmcd_event){ .type = word->type, .config = word->value };
	return !pmcd_name_parse_modifiers(PMCD_EVENT_USER, name);
}
