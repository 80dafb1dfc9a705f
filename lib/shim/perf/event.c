// SPDX-License-Identifier: MIT
/* The one call of perf_event_open. */
#include <sys/syscall.h>

#include "lib/shim/perf/perf.h"

const struct pmcd_event pmcd_perf_dummy = {
	.type	= PERF_TYPE_SOFTWARE,
	.flags	= PMCD_EVENT_USER,
	.config	= PERF_COUNT_SW_DUMMY,
};

static int open_event(struct perf_event_attr *attr, const struct pmcd_event *event, int target,
		      int cpu, int leader, unsigned long flags)
{
	int fd;

	attr->size = sizeof(*attr);
	attr->type = event->type;
	attr->config = event->config;
	attr->config1 |= event->config1;
	if (event->type == PERF_TYPE_BREAKPOINT) {
		attr->bp_type = event->config & 0xff;
		attr->bp_len = event->config >> 8;
		attr->config = 0;
	}
	if (event->flags) {
		attr->exclude_user = !(event->flags & PMCD_EVENT_USER);
		attr->exclude_kernel = !(event->flags & PMCD_EVENT_KERNEL);
		attr->exclude_hv = 1;
		attr->exclude_guest = 1;
	}
	fd = syscall(SYS_perf_event_open, attr, target, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* @attr says how to count, and gets @event added. Returns a descriptor or a negative errno. */
int pmcd_perf_open_event(struct perf_event_attr *attr, const struct pmcd_event *event,
			 int thread, int cpu, int leader)
{
	return open_event(attr, event, thread, cpu, leader, 0);
}

int pmcd_perf_open_in_cgroup(struct perf_event_attr *attr, const struct pmcd_event *event,
			     int cgroup, int cpu, int leader)
{
	return open_event(attr, event, cgroup, cpu, leader, PERF_FLAG_PID_CGROUP);
}

/* Asks whether this thread may count @event. Takes no counter, and returns 0 or an errno. */
int pmcd_perf_try_event(const struct pmcd_event *event)
{
	int fd = pmcd_perf_open_event(&(struct perf_event_attr){ .disabled = 1 }, event, 0, -1, -1);

	if (fd < 0)
		return -fd;
	close(fd);
	return 0;
}

/* Lets new threads inherit the event, and with PMCD_CHILDREN in @flags new processes too. */
void pmcd_perf_inherit(struct perf_event_attr *attr, uint32_t flags)
{
	uint8_t *bits = (uint8_t *)attr + offsetof(struct perf_event_attr, read_format) + 8;

	attr->inherit = 1;
	/* This is &perf_event_attr.inherit_thread, which headers before Linux 5.13 do not have. */
	if (!(flags & PMCD_CHILDREN))
		bits[35 / 8] |= 1 << 35 % 8;
}
