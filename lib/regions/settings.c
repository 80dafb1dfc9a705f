// SPDX-License-Identifier: MIT
/* Reads from the environment what regions are to count. */
#include "lib/regions/settings.h"
#include "lib/results/output.h"

struct pmcd_plan pmcd_region_plan = { .has_unique_labels = true };

static const char *usual_events(void)
{
	return pmcd_check("instructions", NULL) ? "cycles" : "cycles,instructions";
}

int pmcd_region_read_settings(void)
{
	char *events = pmcd_read_variable("PMCDIRECT_EVENTS");
	char *metrics = pmcd_read_variable("PMCDIRECT_METRICS");
	struct pmcd_plan *plan = &pmcd_region_plan;
	int err = 0;

	if (events || !metrics)
		err = pmcd_plan_add_events(plan, events ?: usual_events(), NEED_ASKED_FOR);
	err = err ?: pmcd_plan_add_metrics(plan, metrics ?: "");
	if (!err && !plan->nr_bundles)
		err = pmcd_fail(EOPNOTSUPP, "this CPU lacks the events of PMCDIRECT_METRICS");
	err = err ?: pmcd_plan_add_pass(plan, pmcd_plan_needed(plan, NEED_ASKED_FOR)) ?:
	      pmcd_plan_finish(plan, metrics);
	free(events);
	free(metrics);
	return err;
}
