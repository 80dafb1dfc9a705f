// SPDX-License-Identifier: MIT
/* Turns one name into an event with the help of libpfm4, or says what is wrong with it. */
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

#ifdef X86_ANY_THREAD
#define TERMS	"event, umask, cmask, inv, edge, any, offcore_rsp, frontend, config"
#else
#define TERMS	"event, config"
#endif

/* libpfm4 takes neither perf's slashes nor the names of its PMUs. */
static bool ask_libpfm4(const char *text, struct pmcd_name *name, const char **complaint)
{
	const char *letters = name->modifiers + (*name->modifiers == ':');
	char plain[MAX_EVENT_TEXT + 2];

	if (name->modifiers > text && name->modifiers[-1] == '/') {
		snprintf(plain, sizeof(plain), "%.*s%s%s", (int)name->culprit.length,
			 name->culprit.text, *letters ? ":" : "", letters);
		text = plain;
	}
	return pmcd_pfm_parse(text, name->pmu.length, &name->event, complaint);
}

static int explain_fault(const char *text, const struct pmcd_name *name, enum pmcd_name_fault fault)
{
	int length = name->culprit.length < 40 ? name->culprit.length : 40;
	const char *culprit = name->culprit.text;

	switch (fault) {
	case PMCD_NAME_BAD_MODIFIER:
		return pmcd_fail(EINVAL, "unknown modifier in '%.80s': use :u for user mode, :k "
				 "for kernel mode or :uk for both", text);
	case PMCD_NAME_NO_SECOND_SLASH:
		return pmcd_fail(EINVAL, "'%.80s' has no second slash: write it like "
				 "cpu/event=0x3c/", text);
	case PMCD_NAME_UNKNOWN_PMU:
		return pmcd_explain_no_such_pmu(text);
	case PMCD_NAME_UNKNOWN_TERM:
		return pmcd_fail(EINVAL, "'%.80s' has the unknown term '%.*s': use " TERMS
				 " or name", text, length, culprit);
	case PMCD_NAME_BAD_VALUE:
		return pmcd_fail(EINVAL, "in '%.80s', '%.*s' needs a number that fits its field: "
				 "write it in decimal, or in hex after 0x", text, length, culprit);
	case PMCD_NAME_NO_EVENT:
		return pmcd_fail(EINVAL, "'%.80s' names no event: put one between the slashes, as "
				 "in cpu/cycles/", text);
	case PMCD_NAME_NEEDS_CODE:
		return pmcd_fail(EINVAL, "in '%.80s', '%.*s' can only change a raw code: give that "
				 "with event= in place of the name", text, length, culprit);
	case PMCD_NAME_CLOCK_MODE:
		return pmcd_fail(EINVAL, "'%.80s' is a clock, and runs in both modes: leave the "
				 "modifier out", text);
	case PMCD_NAME_NOT_INTEL:
		return pmcd_fail(EOPNOTSUPP, "this CPU does not implement the event '%.80s', which "
				 "is Intel's: 'pmcdirect list' shows what it has", text);
	default:
		return pmcd_explain_unknown(text, name->culprit, NULL);
	}
}

int pmcd_parse_name(const char *text, struct pmcd_name *name)
{
	enum pmcd_name_fault fault = pmcd_name_parse(text, PMCD_EVENT_USER, name);
	const char *complaint = NULL;

	/* libpfm4 has unit masks where we have modifiers. */
	if ((fault == PMCD_NAME_UNKNOWN || fault == PMCD_NAME_BAD_MODIFIER) &&
	    ask_libpfm4(text, name, &complaint))
		fault = PMCD_NAME_GOOD;
	if (fault == PMCD_NAME_UNKNOWN && !complaint && pmcd_parse_intel_name(name))
		fault = PMCD_NAME_GOOD;

	if (!fault)
		return pmcd_select_pmu(text, name);
	return complaint ? pmcd_explain_unknown(text, name->culprit, complaint) :
			   explain_fault(text, name, fault);
}

int pmcd_parse_event(const char *text, struct pmcd_event *event)
{
	struct pmcd_name name;
	int err = pmcd_parse_name(text ?: "", &name);

	*event = name.event;
	return err;
}
