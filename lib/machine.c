// SPDX-License-Identifier: MIT
/* What counters this machine has, and who holds them. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

const char *pmcd_version(void)
{
	return PMCD_VERSION;
}

/* For a request that makes no set. @private has the names that @why may point at. */
int pmcd_ask(unsigned long command, void *request, const struct pmcd_refusal *why,
	     struct pmcd_private *private)
{
	struct pmcd_config config = { .size = sizeof(config) };
	int err = 0;

	private->fd = pmcd_open_device();
	if (private->fd < 0)
		return private->fd;
	if (ioctl(private->fd, command, request)) {
		err = errno;
		config.refusal = *why;
		/* The one event that nobody names. */
		if (why->event < 0) {
			pmcd_parse_events("cycles", &private->events);
			config.refusal.event = 0;
		}
		err = pmcd_explain_refusal(err, private, &config);
	}
	close(private->fd);
	return err;
}

int pmcd_get_info(int cpu, struct pmcd_info *info)
{
	struct pmcd_private private = { };
	int err = pmcd_clear_sized(info, INFO_V1_SIZE, "pmcd_info");

	if (err)
		return err;
	info->cpu = cpu;
	return pmcd_ask(PMCD_IOC_INFO, info, &info->refusal, &private);
}

int pmcd_get_holders(int cpu, struct pmcd_holder *holders, unsigned int room)
{
	struct pmcd_holders query = {
		.size		= sizeof(query),
		.cpu		= cpu,
		.nr_holders	= room,
		.holders	= (uintptr_t)holders,
	};
	struct pmcd_private private = { };
	struct pmcd_refusal why = { .cpu = cpu };
	int err = pmcd_ask(PMCD_IOC_HOLDERS, &query, &why, &private);

	if (err == -ENXIO)
		return pmcd_fail(ENXIO, NO_SUCH_CPU, cpu);
	return err ?: (int)query.nr_holders;
}
