// SPDX-License-Identifier: MIT
/* Turns a name into the events that count it on all of this machine's kinds of core. */
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

/* What the cores that the name is for say of it. */
struct poll {
	unsigned int nr_asked;
	unsigned int answers[NAME_FOUND + 1];
	bool all_agree;				/* those that have it */
	const struct pmcd_core *finder;		/* the first of those */
	struct pmcd_sum first;
	struct pmcd_sum apart;			/* each one's events, kept to its PMU */
};

static void add_apart(struct poll *poll, const struct pmcd_core *core, const struct pmcd_sum *sum)
{
	poll->apart.corrects_linux |= sum->corrects_linux;
	for (unsigned int i = 0; i < sum->count; i++, poll->apart.count++) {
		struct pmcd_addend *addend = &poll->apart.addends[poll->apart.count % MOST_ADDENDS];

		*addend = sum->addends[i];
		addend->event.flags = PMCD_EVENT_PMU(core->pmu_type);
	}
}

static void ask_cores(struct poll *poll, const struct pmcd_name *name)
{
	uint32_t pmu = name->event.flags & PMCD_EVENT_PMU_MASK;

	for_each_core(core) {
		enum pmcd_answer answer;
		struct pmcd_sum sum;

		if (pmu && pmu != PMCD_EVENT_PMU(core->pmu_type))
			continue;
		answer = pmcd_look_up(core, name->word, &sum);
		if (answer == NAME_FILTERED && name->event.flags & PMCD_EVENT_FORCE)
			answer = NAME_FOUND;
		poll->nr_asked++;
		poll->answers[answer]++;
		if (answer != NAME_FOUND)
			continue;
		if (!poll->finder) {
			poll->finder = core;
			poll->first = sum;
			poll->all_agree = true;
		}
		poll->all_agree &= !memcmp(sum.addends, poll->first.addends, sizeof(sum.addends));
		add_apart(poll, core, &sum);
	}
}

static int explain_lack(const char *text, const struct pmcd_name *name, const struct poll *poll)
{
	if (poll->answers[NAME_FILTERED])
		return pmcd_fail(EOPNOTSUPP, "the host of this virtual machine filters events, and "
				 "may keep '%.80s' at zero: if it allows that one, add the "
				 "modifier f", text);
	if (poll->finder && pmcd_cores()->are_apart)
		return pmcd_fail(EOPNOTSUPP, "not every kind of core has the event '%.80s': name "
				 "one that does, as in %s/%.*s/", text, poll->finder->pmu,
				 (int)name->word.length, name->word.text);
	if (poll->finder)
		return pmcd_fail(EOPNOTSUPP, "not every kind of core has the event '%.80s', and "
				 "perf has one PMU for all: give its code, with the modifier f, "
				 "and stay on the cores that have it", text);
	return pmcd_fail(EOPNOTSUPP, NOT_IMPLEMENTED, text);
}

bool pmcd_is_in_tables(struct pmcd_span word)
{
	struct pmcd_sum sum;

	for_each_core(core)
		if (pmcd_look_up(core, word, &sum))
			return true;
	return false;
}

/* On x86 a raw code is in doubt only where there are several kinds of core. */
static bool needs_force(void)
{
#ifdef X86_ANY_THREAD
	return pmcd_cores()->count > 1;
#else
	return true;
#endif
}

/* Gives each event the name's modifiers, and the one event of a plain name its terms. */
static int apply_name(const char *text, const struct pmcd_name *name, struct pmcd_sum *sum)
{
	struct pmcd_event *first = &sum->addends->event;

	for (unsigned int i = 0; i < sum->count; i++)
		sum->addends[i].event.flags |= name->event.flags;
	if (!(name->changed | name->changed1))
		return 0;
	if (!pmcd_is_one_event(sum) || first->type != PMCD_TYPE_RAW)
		return pmcd_fail(EINVAL, "in '%.80s', the terms can only change a raw code: give "
				 "that with event= in place of the name", text);
	first->config = (first->config & ~name->changed) | (name->event.config & name->changed);
	first->config1 = (first->config1 & ~name->changed1) | name->event.config1;
	sum->is_vouched = false;
	return 0;
}

/*
 * Returns 1 if @sum has the name's events, 0 if the tables have nothing to add to what is known of
 * it, or a negative errno. @is_built_in says that @name has an event already.
 */
int pmcd_resolve(const char *text, struct pmcd_name *name, bool is_built_in, struct pmcd_sum *sum)
{
	struct poll poll = { };
	bool is_everywhere;

	ask_cores(&poll, name);
	is_everywhere = poll.finder && poll.answers[NAME_FOUND] == poll.nr_asked;
	if (poll.answers[NAME_UNKNOWN] == poll.nr_asked)
		return 0;
	if (is_everywhere && poll.all_agree) {
		*sum = poll.first;
		sum->is_vouched = needs_force();
	} else if (is_everywhere && pmcd_cores()->are_apart && poll.apart.count <= MOST_ADDENDS &&
		   (!is_built_in || poll.apart.corrects_linux)) {
		*sum = poll.apart;
		sum->is_vouched = needs_force();
	} else if (!is_built_in || poll.answers[NAME_LACKING]) {
		return explain_lack(text, name, &poll);
	} else if (poll.all_agree && poll.answers[NAME_ABSENT]) {
		/* Such a code is checked for each of the set's CPUs, and may suit those. */
		*sum = poll.first;
	} else {
		return 0;
	}
	return apply_name(text, name, sum) ?: 1;
}
