// SPDX-License-Identifier: MIT
/* The few model-specific names that nearly every guide to Intel's cores uses, without libpfm4. */
#include "common/event_tables.h"
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

#ifdef X86_ANY_THREAD
/* These models agree on the codes. Ice Lake and the Atoms have others. */
static bool is_sandy_bridge_to_skylake(void)
{
	__builtin_cpu_init();
	return __builtin_cpu_is("sandybridge") || __builtin_cpu_is("ivybridge") ||
	       __builtin_cpu_is("haswell") || __builtin_cpu_is("broadwell") ||
	       __builtin_cpu_is("skylake") || __builtin_cpu_is("skylake-avx512") ||
	       __builtin_cpu_is("cascadelake");
}
#else
static bool is_sandy_bridge_to_skylake(void)
{
	return false;
}
#endif

/* For a name that pmcd_name_parse() did not know. Returns whether it is one of them. */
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
