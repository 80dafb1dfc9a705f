// SPDX-License-Identifier: MIT
/*
 * One group of perf events. A daemon may have closed a descriptor, and its number may belong
 * to another file by now, so each use of one begins with a check.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/shim/perf/perf.h"

#define MOST_READS	1000

/*
 * The library's files of perf are marked with this signal for I/O, which is never sent. Asking for
 * the mark costs half as much as asking for the ID, and a read() of a marked file does no harm.
 */
#define MARK		SIGSTKFLT

bool pmcd_perf_is_event(int fd, uint64_t id)
{
	uint64_t found;

	return pmcd_owns_descriptors || (!ioctl(fd, PERF_EVENT_IOC_ID, &found) && found == id);
}

/* For pmcd_perf_is_event(). */
uint64_t pmcd_perf_id_of(int fd)
{
	uint64_t id = 0;

	if (!pmcd_owns_descriptors)
		ioctl(fd, PERF_EVENT_IOC_ID, &id);
	return id;
}

static bool has_descriptor(const struct pmcd_group *group, unsigned int member)
{
	return pmcd_perf_is_event(group->events[member].fd, group->events[member].id);
}

/* perf reads an event that is alone a third faster if it is not asked for the whole group. */
static bool is_read_as_group(const struct pmcd_group *group)
{
	return group->plan && group->plan->nr_events > 1;
}

/* Returns 0 or a negative errno. */
int pmcd_group_add(struct pmcd_group *group, struct perf_event_attr *attr,
		   const struct pmcd_event *event, int thread)
{
	unsigned int member = group->nr_events;
	int leader = member ? group->events[0].fd : -1, fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_ID | (is_read_as_group(group) ? PERF_FORMAT_GROUP : 0);
	if (group->cgroup)
		fd = pmcd_perf_open_in_cgroup(attr, event, group->cgroup, group->cpu, leader);
	else
		fd = pmcd_perf_open_event(attr, event, thread, group->cpu, leader);
	fd = fd < 0 ? fd : pmcd_keep_descriptor(fd);
	if (fd < 0)
		return fd;
	group->events[member].fd = fd;
	group->events[member].id = pmcd_perf_id_of(fd);
	if (!member && !pmcd_owns_descriptors)
		fcntl(fd, F_SETSIG, MARK);
	group->nr_events++;
	return 0;
}

/* Returns whether it could map @nr_pages of each of the first @count events. */
bool pmcd_group_map(struct pmcd_group *group, unsigned int count, unsigned int nr_pages)
{
	group->mapped_size = nr_pages * getpagesize();
	for (unsigned int i = 0; i < count; i++) {
		void *page = mmap(NULL, group->mapped_size, PROT_READ, MAP_SHARED,
				  group->events[i].fd, 0);

		if (page == MAP_FAILED)
			return false;
		group->events[i].page = page;
		/* This keeps the page's first fault out of a measurement. */
		(void)group->events[i].page->lock;
	}
	return true;
}

/* As pmcd_group_read(), for just after that has found the mark. */
int pmcd_group_read_again(const struct pmcd_group *group, struct pmcd_group_reading *reading)
{
	for (int reads = 0; reads < MOST_READS; reads++) {
		/* libc's read() can be cancelled, and costs more once there is a second thread. */
		ssize_t size = syscall(SYS_read, group->events[0].fd, reading, sizeof(*reading));

		/* For an event that is alone, the first word is its count and the last its ID. */
		if (size == offsetof(struct pmcd_group_reading, events[0].id)) {
			reading->events[0].id = reading->events[0].count;
			reading->events[0].count = reading->nr_events;
			reading->nr_events = 1;
		}
		if (size > 0)
			return reading->events[0].id == group->events[0].id ||
			       pmcd_owns_descriptors ? 0 : -EBADF;
		/* perf refuses while it takes the copy of the group from a task that exits. */
		if (!size || errno != ECHILD)
			break;
		sched_yield();
	}
	return has_descriptor(group, 0) ? -EBUSY : -EBADF;
}

/* Returns 0, -EBADF, or -EBUSY if perf has taken the group off the counters. */
int pmcd_group_read(const struct pmcd_group *group, struct pmcd_group_reading *reading)
{
	if (!pmcd_owns_descriptors && syscall(SYS_fcntl, group->events[0].fd, F_GETSIG) != MARK)
		return -EBADF;
	return pmcd_group_read_again(group, reading);
}

/* The time for which it has been enabled, or zero if it is not open or cannot be read. */
uint64_t pmcd_group_time(const struct pmcd_group *group)
{
	struct pmcd_group_reading reading;

	return group->nr_events && !pmcd_group_read(group, &reading) ? reading.enabled : 0;
}

/* @command is PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
void pmcd_group_control(const struct pmcd_group *group, unsigned long command)
{
	if (group->nr_events && has_descriptor(group, 0))
		ioctl(group->events[0].fd, command, PERF_IOC_FLAG_GROUP);
}

/* A forked child has copies of the descriptors, which keep the events, but not of the pages. */
void pmcd_group_close(struct pmcd_group *group, bool is_opener)
{
	if (is_opener)
		pmcd_group_control(group, PERF_EVENT_IOC_DISABLE);
	while (group->nr_events) {
		unsigned int member = --group->nr_events;

		if (is_opener && group->events[member].page)
			munmap((void *)group->events[member].page, group->mapped_size);
		group->events[member].page = NULL;
		pmcd_drop_descriptor(group->events[member].fd, has_descriptor(group, member));
	}
}
