// SPDX-License-Identifier: MIT
/*
 * The rules for events of the whole machine. All threads and processes of a host see the same ones,
 * so their counts are never added up. Only those of different hosts are.
 */
#include "lib/results/model.h"

const char *const pmcd_too_short = "it is rough, as the calls are too short for that counter";
const char *const pmcd_lower_bound = "it is only the least that the machine can have counted";

bool pmcd_has_machine_events(const struct pmcd_plan *plan)
{
	for_each_shown(i, plan)
		if (plan->columns[i].is_of_machine)
			return true;
	return false;
}

/* Each host gives the greatest figure of its parts. Returns false if there is no memory. */
bool pmcd_merge_by_host(struct pmcd_series *sum, const struct pmcd_series *part, size_t host)
{
	if (isnan(part->figure.value))
		return true;
	while (sum->nr_hosts <= host) {
		double *added = pmcd_append(sum->by_host, sum->nr_hosts);

		if (!added)
			return false;
		*added = NAN;
	}
	sum->is_lower_bound |= part->is_lower_bound || !isnan(sum->by_host[host]);
	if (!(sum->by_host[host] >= part->figure.value))
		sum->by_host[host] = part->figure.value;
	sum->figure.value = 0;
	for_each_in(greatest, sum->by_host, sum->nr_hosts)
		sum->figure.value += isnan(*greatest) ? 0 : *greatest;
	return true;
}

const char *pmcd_machine_doubt(const struct pmcd_series *series)
{
	return series->is_short ? pmcd_too_short : series->is_lower_bound ? pmcd_lower_bound : NULL;
}

/*
 * Works out the rest from the counts of @row and of those inside it. Regions of several threads
 * may have been open at once, so only a row of one thread can tell its own part.
 */
void pmcd_finish_machine_event(struct pmcd_row *row, unsigned int event)
{
	struct pmcd_series *series = &row->series[event];
	double inside = 0, *count = &series->figure.value;

	for (struct pmcd_row *child = row->first_child; child; child = child->sibling) {
		pmcd_finish_machine_event(child, event);
		inside += child->series[event].extent;
	}
	if (isnan(*count))
		*count = row->parent ? 0 : inside;
	if (row->is_of_several)
		series->own = NAN;
	else if (isnan(series->own))
		series->own = *count > inside ? *count - inside : 0;
	series->extent = row->is_of_several || *count > inside ? *count : inside;
	series->figure.doubt = row->invalid ? "some of its samples are invalid" :
					      pmcd_machine_doubt(series);
}

/* The line under tables that have such events. */
void pmcd_put_machine_note(FILE *to, const struct pmcd_plan *plan)
{
	if (pmcd_has_machine_events(plan))
		fputs("machine: the whole machine counted this meanwhile, with all other threads "
		      "and programs.\n", to);
}
