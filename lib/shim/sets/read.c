// SPDX-License-Identifier: MIT
/* The reads of totals that the inline code could not make. */
#include "lib/shim/sets/sets.h"

/* Why pmcd_read(), which is for what the caller has just done, cannot have these totals. */
static const char *explain_stale(const struct pmcd *set, uint32_t state)
{
	bool foreign = state & PMCD_STATE_FOREIGN && !(state & PMCD_STATE_ENDED);

	if (set->scope != PMCD_SCOPE_CPUS)
		return foreign ? pmcd_foreign_reader : NULL;
	if (state & PMCD_STATE_STOPPED)
		return "the set stopped counting its CPUs when its process closed it or exited: "
		       "open another, or read its final totals with pmcd_read_cpu()";
	return NULL;
}

static int read_from_kernel(const struct pmcd *set, struct pmcd_part *part, int cpu,
			    bool for_caller, uint64_t *counts)
{
	struct pmcd_totals totals SAME_COST;
	int err = part->way->read(part, cpu, FOR_TOTALS, &totals);

	if (err == -ENXIO)
		return pmcd_fail_with(ENXIO, "there is no such CPU: choose from "
				      "/sys/devices/system/cpu/possible");
	if (err == -EOPNOTSUPP)
		return pmcd_fail_with(EOPNOTSUPP, "perf does not count a thread or process for "
				      "each CPU apart; this needs the module, and a set without "
				      "the kernel's events: or else use PMCD_ALL_CPUS");
	if (err == -EPERM)
		return pmcd_fail_with(EPERM, "the set belongs to another thread or process, and "
				      "perf denies one of its events to this user: read it there");
	if (err)
		return pmcd_fail_with(-err, pmcd_lost_file);
	if (for_caller && explain_stale(set, totals.state))
		return pmcd_fail_with(EPERM, explain_stale(set, totals.state));
	if (totals.state & PMCD_STATE_OUTSIDE)
		return pmcd_fail_with(ENXIO, "that CPU is not one of the set's: name it in "
				      "options.cpus");
	if (totals.marks.last_gap)
		return pmcd_fail_with(EIO, pmcd_explain_gap(totals.marks.last_gap));

	for (unsigned int i = 0; i < part->nr_terms; i++)
		counts[i] = totals.counts[i];
	return 0;
}

static inline int read_part(const struct pmcd *set, struct pmcd_part *part, int cpu,
			    bool for_caller, uint64_t *counts)
{
	if (for_caller && part->way->try_totals(part, counts))
		return 0;
	return read_from_kernel(set, part, cpu, for_caller, counts);
}

/* The counters are not read at one instant, so a difference may come out below zero. */
void pmcd_add_up(const struct pmcd_event_list *list, unsigned int n, const uint64_t *all,
		 uint64_t *counts)
{
	for (unsigned int name = 0; name < n; name++) {
		uint64_t sum = 0;

		for (unsigned int i = list->first[name]; i < list->first[name + 1]; i++)
			sum += list->weights[i] * all[i];
		counts[name] = (int64_t)sum < 0 ? 0 : sum;
	}
}

static NOINLINE void add_up_terms(const struct pmcd *set, unsigned int n, const uint64_t *terms,
				  uint64_t *counts)
{
	uint64_t all[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < set->events.all.count; i++)
		all[i] = terms[set->term_of[i]];
	pmcd_add_up(&set->events, n, all, counts);
}

static int read_first(const struct pmcd *set, unsigned int n, int cpu, bool for_caller,
		      uint64_t *counts)
{
	uint64_t terms[PMCD_MAX_EVENTS];

	/* The first part comes last, in case these totals are the start of a measurement. */
	for (unsigned int i = set->nr_parts; i--;) {
		int err = read_part(set, set->parts[i], cpu, for_caller,
				    &terms[set->first_term[i]]);

		if (err)
			return err;
	}
	if (set->events.has_sums)
		add_up_terms(set, n, terms, counts);
	else
		for (unsigned int i = 0; i < n; i++)
			counts[i] = terms[set->term_of[i]];
	return 0;
}

int pmcd_read_cpu(const struct pmcd *set, int cpu, uint64_t *counts)
{
	return read_first(set, set->events.count, cpu, false, counts);
}

int pmcd__read_again(const struct pmcd *set, uint64_t *counts)
{
	if (set->is_one_part)
		return read_part(set, set->parts[0], PMCD_ALL_CPUS, true, counts);
	return read_first(set, set->events.count, PMCD_ALL_CPUS, true, counts);
}

int pmcd__read_n_again(const struct pmcd *set, unsigned int n, uint64_t *counts)
{
	if (!n || n > set->events.count)
		return pmcd_fail_with(EINVAL, "n is zero, or more than the set has events: give "
				      "from 1 to pmcd_nr_events()");
	return read_first(set, n, PMCD_ALL_CPUS, true, counts);
}
