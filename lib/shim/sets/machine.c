// SPDX-License-Identifier: MIT
/* What counters this machine has, and who holds them. */
#include <errno.h>
#include <unistd.h>

#include "lib/base/backend.h"
#include "lib/base/error.h"
#include "lib/base/sized.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/device/request.h"
#include "lib/shim/device/sizes.h"
#include "lib/shim/names/cpu_list.h"
#include "lib/shim/perf/describe.h"

const char *pmcd_version(void)
{
	return PMCD_VERSION;
}

int pmcd_get_info(int cpu, struct pmcd_info *info)
{
	struct pmcd_handle handle = { };
	int absence, err;

	err = pmcd_clear_sized(info, INFO_V1_SIZE, "pmcd_info") ?:
	      pmcd_choose_backend(&handle.fd, &absence);
	if (err)
		return err;
	info->cpu = cpu;
	if (absence)
		return pmcd_perf_describe(info, absence);
	close(handle.fd);
	return pmcd_request(PMCD_IOC_INFO, info, &info->refusal, &handle);
}

int pmcd_get_holders(int cpu, struct pmcd_holder *holders, unsigned int room)
{
	struct pmcd_holders query = {
		.size		= sizeof(query),
		.cpu		= cpu,
		.nr_holders	= room,
		.holders	= (uintptr_t)holders,
	};
	struct pmcd_handle handle = { };
	struct pmcd_refusal why = { .cpu = cpu };
	int err = pmcd_request(PMCD_IOC_HOLDERS, &query, &why, &handle);

	if (err == -ENXIO)
		return pmcd_fail(ENXIO, NO_SUCH_CPU, cpu);
	return err ?: (int)query.nr_holders;
}
