// SPDX-License-Identifier: MIT
/* What counters this machine has, who holds them, and which events work on it. */
#include "common/event_tables.h"
#include "lib/shim/device/device.h"
#include "lib/shim/perf/perf.h"
#include "lib/shim/sets/sets.h"

const char *pmcd_version(void)
{
	return PMCD_VERSION;
}

int pmcd_get_info(int cpu, struct pmcd_info *info)
{
	enum pmcd_why_not_module why_not;
	int fd, err;

	err = pmcd_clear_sized(info, INFO_V1_SIZE, "pmcd_info") ?:
	      pmcd_choose_backend(&fd, &why_not);
	if (err)
		return err;
	info->cpu = cpu;
	if (why_not)
		return pmcd_perf_describe(info, why_not);
	close(fd);
	return pmcd_ask_module(PMCD_IOC_INFO, info, &info->refusal, NULL);
}

/* The module has the same rule as perf, and is asked where the kernel has no perf. */
bool pmcd_may_count_kernel(void)
{
	struct pmcd_event dummy = pmcd_perf_dummy;
	int code;

	dummy.flags |= PMCD_EVENT_KERNEL;
	code = pmcd_perf_try_event(&dummy);
	return !code || (code != EACCES && !pmcd_check("cycles:uk", NULL));
}

/* Whether it is known that neither way has any. If perf is forbidden, that may not be known. */
bool pmcd_lacks_counters(void)
{
	struct pmcd_info info = { .size = sizeof(info) };
	enum pmcd_why_not_module why_not;
	int fd, code;

	if (pmcd_choose_backend(&fd, &why_not))
		return false;
	if (!why_not) {
		close(fd);
		return pmcd_get_info(PMCD_THIS_CPU, &info) == -ENODEV;
	}
	code = pmcd_perf_try_event(&(struct pmcd_event){ .flags = PMCD_EVENT_USER });
	return (code == ENOENT || code == ENODEV) && why_not != MODULE_IS_CLOSED &&
	       why_not != MODULE_IS_KEPT_OUT;
}

int pmcd_get_holders(int cpu, struct pmcd_holder *holders, unsigned int room)
{
	struct pmcd_holders query = {
		.size		= sizeof(query),
		.cpu		= cpu,
		.nr_holders	= room,
		.holders	= (uintptr_t)holders,
	};
	struct pmcd_refusal why = { .cpu = cpu };
	int err = pmcd_ask_module(PMCD_IOC_HOLDERS, &query, &why, NULL);

	if (err == -ENXIO)
		return pmcd_fail(ENXIO, NO_SUCH_CPU, cpu);
	return err ?: (int)query.nr_holders;
}

struct listing {
	pmcd_visitor *visit;
	void *context;
	bool has_counters;
	bool has_events;
	char **seen;
	size_t nr_seen;
};

static void list_if_it_works(struct listing *listing, const char *name, const char *about,
			     const struct pmcd_event *event)
{
	bool is_kernels = event->type == PMCD_TYPE_SOFTWARE;
	struct pmcd *set;
	int err;

	if (!is_kernels && !listing->has_counters)
		return;
	err = pmcd_check(name, NULL);
	if (err == -EOPNOTSUPP && pmcd_cores()->are_apart && !strchr(name, '/')) {
		char kept[160];

		for_each_core(core)
			if (pmcd_keep_to_core(name, core, kept, sizeof(kept)))
				list_if_it_works(listing, kept, about,
						 &(struct pmcd_event){ PMCD_TYPE_RAW });
	}
	/* Only an open shows whether firmware lets a counter run. */
	if (!err && event->type == PMCD_TYPE_HARDWARE) {
		err = pmcd_open(&set, name, NULL);
		pmcd_close(set);
	}
	if (err && (is_kernels || (err != -EBUSY && err != -EPERM)))
		return;
	listing->has_events = true;
	listing->visit(name, about, listing->context);
}

static void list_own(const char *text, const char *about, void *context)
{
	char usual[64], another[96];
	struct pmcd_name name;

	if (pmcd_name_parse(text, PMCD_EVENT_USER, &name))
		return;
	pmcd_usual_name(&name.event, usual, sizeof(usual));
	snprintf(another, sizeof(another), "Another name for %s", usual);
	list_if_it_works(context, text, about ?: another, &name.event);
}

static bool is_new(struct listing *listing, const char *text)
{
	struct pmcd_span word = { text, strlen(text) };
	struct pmcd_name name;
	char **noted;

	if (!pmcd_name_parse_word(word, &name) && !pmcd_word_find(pmcd_foreign_names, word))
		return false;
	for (size_t i = 0; i < listing->nr_seen; i++)
		if (listing->seen[i] && !strcasecmp(listing->seen[i], text))
			return false;
	noted = pmcd_append(listing->seen, listing->nr_seen);
	if (noted)
		*noted = pmcd_strdup(text);
	return true;
}

static void list_of_cores(const char *text, const char *about, void *context)
{
	const char *terms = about ? NULL : pmcd_terms_of(pmcd_cores()->all,
							 (struct pmcd_span){ text, strlen(text) });
	char words[256];

	if (terms && pmcd_spell_out(pmcd_cores()->all, terms, false, words, sizeof(words)))
		about = words;
	if (is_new(context, text))
		list_if_it_works(context, text, about ?: "A sum of the CPU's events",
				 &(struct pmcd_event){ PMCD_TYPE_RAW });
}

static void list_of_libpfm4(const char *text, const char *about, void *context)
{
	const char *complaint;
	struct pmcd_name name;

	if (pmcd_name_parse(text, PMCD_EVENT_USER, &name) == PMCD_NAME_UNKNOWN &&
	    !pmcd_is_in_tables(name.word) && pmcd_pfm_parse(text, false, &name.event, &complaint))
		list_if_it_works(context, text, about ?: "", &name.event);
}

/* One that the user may not count is listed too, since its refusal names the remedy. */
static void list_of_boxes(const char *text, const char *about, void *context)
{
	struct listing *listing = context;
	struct pmcd_name name;
	int err = pmcd_check(text, NULL);

	if (!pmcd_name_parse(text, PMCD_EVENT_USER, &name) || (err && err != -EPERM))
		return;
	listing->has_events = true;
	listing->visit(text, about, listing->context);
}

int pmcd_list_events(pmcd_visitor *visit, void *context)
{
	struct listing listing = { visit, context };
	int err = pmcd_check("cycles", NULL);
	struct pmcd *set;

	listing.has_counters = !err || err == -EOPNOTSUPP;
	/* While any set is open, the module need not set itself up for each question. */
	pmcd_open(&set, "cycles", NULL);
	/* perf would give the next set another counter, and there may be none. */
	if (set && pmcd_properties(set) & PMCD_THROUGH_PERF) {
		pmcd_close(set);
		set = NULL;
	}
	pmcd_visit_own_names(list_own, &listing);
	if (listing.has_counters) {
		pmcd_visit_cores_names(list_of_cores, &listing);
		pmcd_pfm_visit(list_of_libpfm4, &listing);
	}
	pmcd_visit_boxes_names(list_of_boxes, &listing);
	while (listing.nr_seen)
		pmcd_free(listing.seen[--listing.nr_seen]);
	pmcd_free(listing.seen);
	pmcd_close(set);
	return listing.has_counters || listing.has_events ? 0 : pmcd_check("cycles", NULL);
}
