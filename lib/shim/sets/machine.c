// SPDX-License-Identifier: MIT
/* What counters this machine has, and who holds them. */
#include <errno.h>
#include <unistd.h>

#include "lib/base/sized.h"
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
