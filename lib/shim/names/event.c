// SPDX-License-Identifier: MIT
/* Turns one name into an event by the tables or libpfm4, or says what is wrong with it. */
#include <ctype.h>

#include "common/event_tables.h"
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

#ifdef X86_ANY_THREAD
#define TERMS	"event, umask, cmask, inv, edge, any, offcore_rsp, frontend, config"
#else
#define TERMS	"event, config"
#endif

uint32_t pmcd_default_modes = PMCD_EVENT_USER;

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
	case PMCD_NAME_NOT_OUR_MODE:
		return pmcd_fail(EOPNOTSUPP, "'%.80s' is for a guest or a hypervisor alone, which "
				 "only perf counts", text);
	case PMCD_NAME_NOT_INTEL:
		return pmcd_fail(EOPNOTSUPP, "this CPU does not implement the event '%.80s', which "
				 "is Intel's: 'pmcdirect list' shows what it has", text);
	default:
		return pmcd_explain_unknown(text, name->culprit, NULL);
	}
}

/* Returns as pmcd_resolve() does. */
static int ask_tables(const char *text, uint32_t pmu, enum pmcd_name_fault fault,
		      struct pmcd_name *name, struct pmcd_sum *sum)
{
	struct pmcd_name asked = *name;
	int result;

	/* The roles, which begin with a dollar, are for the tables' own formulas. */
	if (!name->word.length || *name->word.text == '$' ||
	    (!fault && pmcd_is_same_everywhere(&name->event)) ||
	    (fault && pmcd_name_parse_modifiers(pmcd_default_modes, &asked)))
		return 0;
	asked.event.flags |= pmu;
	result = pmcd_select_pmu(text, &asked) ?: pmcd_resolve(text, &asked, !fault, sum);
	if (result && fault)
		name->event = (struct pmcd_event){ TYPE_OF_SUMS };
	if (result)
		name->event.flags = asked.event.flags;
	return result;
}

/*
 * @sum receives the events to count. @name->event is the event as the module would parse the name,
 * or else of TYPE_OF_SUMS. @pmu is zero, or a PMCD_EVENT_PMU() for a name that has no PMU.
 */
int pmcd_parse_name(const char *text, uint32_t pmu, struct pmcd_name *name, struct pmcd_sum *sum)
{
	enum pmcd_name_fault fault = pmcd_name_parse(text, pmcd_default_modes, name);
	int result = ask_tables(text, pmu, fault, name, sum);
	const char *complaint = NULL;

	if (result)
		return result < 0 ? result : 0;
	/* libpfm4 has unit masks where we have modifiers. */
	if ((fault == PMCD_NAME_UNKNOWN || fault == PMCD_NAME_BAD_MODIFIER) &&
	    ask_libpfm4(text, name, &complaint))
		fault = PMCD_NAME_GOOD;
	if (fault == PMCD_NAME_UNKNOWN && !complaint && pmcd_is_in_tables(name->word))
		fault = pmcd_name_parse_modifiers(pmcd_default_modes, name) ?: fault;
	if (fault == PMCD_NAME_UNKNOWN && !complaint) {
		result = pmcd_parse_kernels_event(text, name);
		if (result < 0)
			return result;
		fault = result ? PMCD_NAME_GOOD : fault;
	}
	if (fault) {
		result = pmcd_parse_boxes_event(text, name);
		if (result < 0)
			return result;
		fault = result ? PMCD_NAME_GOOD : fault;
	}
	if (fault)
		return complaint ? pmcd_explain_unknown(text, name->culprit, complaint) :
				   explain_fault(text, name, fault);

	result = pmcd_select_pmu(text, name);
	name->event.flags |= pmcd_is_of_machine(&name->event) ? 0 : pmu;
	sum->count = 1;
	sum->is_vouched = pmcd_tables_vouch_for(&name->event);
	*sum->addends = (struct pmcd_addend){ name->event, 1 };
	return result;
}

int pmcd_parse_event(const char *text, struct pmcd_event *event)
{
	struct pmcd_name name;
	struct pmcd_sum sum;
	int err = pmcd_parse_name(text ?: "", 0, &name, &sum);

	*event = name.event;
	if (err || event->type != TYPE_OF_SUMS)
		return err;
	*event = sum.addends->event;
	event->flags |= sum.is_vouched ? PMCD_EVENT_FORCE : 0;
	return pmcd_is_one_event(&sum) ? 0 :
	       pmcd_fail(EOPNOTSUPP, "'%.80s' is made of several events here, and only a set can "
			 "add them up: name one event", text);
}

/* Two names get the same @event if they count the same. One that the CPU lacks is no error. */
int pmcd_identify_event(const char *text, uint32_t pmu, struct pmcd_event *event)
{
	struct pmcd_name name;
	struct pmcd_sum sum;
	int err = pmcd_parse_name(text, pmu, &name, &sum);

	if (err && err != -EOPNOTSUPP)
		return err;
	if (!err && pmcd_is_one_event(&sum)) {
		*event = sum.addends->event;
		return 0;
	}
	*event = (struct pmcd_event){ TYPE_OF_SUMS, name.event.flags ?: PMCD_EVENT_USER };
	for (size_t i = 0; err && i < name.word.length; i++)
		event->config = event->config * 131 + tolower((unsigned char)name.word.text[i]);
	for (const struct pmcd_addend *one = sum.addends; !err && one < sum.addends + sum.count;
	     one++)
		event->config = ((event->config * 1000003 + one->event.config) * 1000003 +
				 one->event.config1) * 131 + one->weight;
	return 0;
}

/* It is "" for a plain count. */
const char *pmcd_unit_for(const struct pmcd_event *event)
{
	bool is_time = event->config == PERF_COUNT_SW_CPU_CLOCK ||
		       event->config == PERF_COUNT_SW_TASK_CLOCK ||
		       event->config == PMCD_SOFTWARE_TIME ||
		       event->config == PMCD_SOFTWARE_USER_TIME ||
		       event->config == PMCD_SOFTWARE_SYSTEM_TIME;

	return event->type == PMCD_TYPE_SOFTWARE && is_time ? "ns" : pmcd_unit_of(event)->ours;
}

/* Spells a plain name for one kind of core. Returns false if it has a PMU or terms already. */
bool pmcd_keep_to_core(const char *text, const struct pmcd_core *core, char *kept, size_t size)
{
	int length = strcspn(text, ":");

	return !strchr(text, '/') &&
	       snprintf(kept, size, "%s/%.*s/%s", core->pmu, length, text,
			text + length + !!text[length]) < (int)size;
}

/* The modifiers with which @text ends, as for pmcd_name_modifiers(). */
static uint32_t modifiers_of(const char *text)
{
	const char *last = strchr(text, 0);

	while (last > text && !strchr(":/", last[-1]))
		last--;
	return last > text ? pmcd_name_modifiers(last) : 0;
}

bool pmcd_has_modes(const char *text)
{
	return modifiers_of(text) & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL);
}

/* Spells a name with those modes. Returns false if it has modes of its own. */
bool pmcd_add_modes(const char *text, const char *letters, char *with, size_t size)
{
	bool needs_colon = !modifiers_of(text) && (!*text || strchr(text, 0)[-1] != '/');

	return !pmcd_has_modes(text) &&
	       snprintf(with, size, "%s%s%s", text, needs_colon ? ":" : "", letters) < (int)size;
}
