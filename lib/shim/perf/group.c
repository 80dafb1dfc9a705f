// SPDX-License-Identifier: MIT
/*
 * One group of perf events. A daemon may have closed a descriptor, and its number may belong
 * to another file by now, so each use of one begins with a check.
 */
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/shim/perf/group.h"

#define MOST_READS	1000

static bool has_descriptor(const struct pmcd_group *group, unsigned int member)
{
	uint64_t id;

	return !ioctl(group->events[member].fd, PERF_EVENT_IOC_ID, &id) &&
	       id == group->events[member].id;
}

/* Returns 0 or a negative errno. */
int pmcd_group_add(struct pmcd_group *group, struct perf_event_attr *attr,
		   const struct pmcd_event *event, int thread)
{
	unsigned int member = group->nr_events;
	int fd = pmcd_perf_open_event(attr, event, thread, group->cpu,
				      member ? group->events[0].fd : -1);

	if (fd < 0)
		return fd;
	group->events[member].fd = fd;
	ioctl(fd, PERF_EVENT_IOC_ID, &group->events[member].id);
	group->nr_events++;
	return 0;
}

/* Returns 0, -EBADF, or -EBUSY if perf has taken the group off the counters. */
int pmcd_group_read(const struct pmcd_group *group, struct pmcd_group_reading *reading)
{
	if (!has_descriptor(group, 0))
		return -EBADF;
	for (int reads = 0; reads < MOST_READS; reads++) {
		/* libc's read() can be cancelled, and costs more once there is a second thread. */
		ssize_t size = syscall(SYS_read, group->events[0].fd, reading, sizeof(*reading));

		if (size > 0)
			return 0;
		/* perf refuses while it takes the copy of the group from a task that exits. */
		if (!size || errno != ECHILD)
			break;
		sched_yield();
	}
	return -EBUSY;
}

/* @command is PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. The members follow the leader. */
void pmcd_group_control(const struct pmcd_group *group, unsigned long command)
{
	if (group->nr_events && has_descriptor(group, 0))
		ioctl(group->events[0].fd, command, 0);
}

/* A forked child has copies of the descriptors, which keep the events, but not of the pages. */
void pmcd_group_close(struct pmcd_group *group, bool is_opener)
{
	if (is_opener)
		pmcd_group_control(group, PERF_EVENT_IOC_DISABLE);
	while (group->nr_events) {
		unsigned int member = --group->nr_events;

		if (is_opener && group->events[member].page)
			munmap(group->events[member].page, getpagesize());
		if (has_descriptor(group, member))
			close(group->events[member].fd);
	}
}
