// SPDX-License-Identifier: MIT
/* Counting with nothing but the kernel's interface: no library, only ioctls. */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <uapi/pmcdirect.h>

static __u64 read_total(int fd)
{
	struct pmcd_totals totals = { .size = sizeof(totals), .cpu = PMCD_ALL_CPUS };

	if (ioctl(fd, PMCD_IOC_READ, &totals))
		err(1, "PMCD_IOC_READ");
	if (totals.marks.last_gap)
		errx(1, "events were missed: enum pmcd_gap %u", totals.marks.last_gap);
	return totals.counts[0];
}

int main(void)
{
	struct pmcd_info info = { .size = sizeof(info), .cpu = PMCD_THIS_CPU };
	struct pmcd_event event = {
		.type = PMCD_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.flags = PMCD_EVENT_USER,
	};
	struct pmcd_config config = {
		.size = sizeof(config),
		.scope = PMCD_SCOPE_THREAD,
		.nr_events = 1,
		.events = (uintptr_t)&event,
	};
	int fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		err(1, PMCD_DEVICE);
	if (ioctl(fd, PMCD_IOC_INFO, &info))
		err(1, "PMCD_IOC_INFO: enum pmcd_reason %u", info.refusal.reason);
	printf("CPU %d: %s, %u general counters of %u bits and %u fixed\n", info.cpu, info.pmu,
	       info.general_counters, info.general_bits, info.fixed_counters);

	if (ioctl(fd, PMCD_IOC_CONFIGURE, &config))
		err(1, "PMCD_IOC_CONFIGURE: enum pmcd_reason %u", config.refusal.reason);

	for (unsigned int turns = 1000; turns <= 100000; turns *= 10) {
		__u64 before = read_total(fd);

		for (unsigned int i = 0; i < turns; i++)
			__asm__ __volatile__("");
		printf("%u turns of a loop: %llu instructions\n", turns, read_total(fd) - before);
	}
	return 0;
}
