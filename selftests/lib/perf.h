/* SPDX-License-Identifier: GPL-2.0 */
/* perf, as a neighbour and as a second opinion. */
#ifndef SELFTESTS_PERF_H
#define SELFTESTS_PERF_H

#include "lib/helpers.h"

#ifndef SPARE_PERF_CONFIG
#define SPARE_PERF_CONFIG	0x40
#endif

#define PERF_WORK	.type = WORK_PERF_TYPE, .config = WORK_PERF_CONFIG
#define PERF_SPARE	.type = PERF_TYPE_RAW, .config = SPARE_PERF_CONFIG
#define PERF_GENERIC(name) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name

/* It can use every counter that WORK can. See TWO_SETS_COUNT_WORK. */
#ifdef __riscv
#define PERF_RIVAL	.type = PERF_TYPE_HW_CACHE, .config = 0x10003
#else
#define PERF_RIVAL	PERF_WORK
#endif

/* An event of this thread or with @cpu of that CPU. Only samplers see both modes. */
#define PERF_OPEN(cpu, ...)	perf_open(cpu, (struct perf_event_attr){ __VA_ARGS__ })

struct perf_reading {
	uint64_t count;
	uint64_t enabled;
	uint64_t running;
};

static inline int perf_try_open(int cpu, struct perf_event_attr attr)
{
	int fd;

	attr.size = sizeof(attr);
	attr.exclude_kernel = !attr.sample_period && !attr.exclude_user;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 || (errno != EINVAL && errno != EOPNOTSUPP))
		return fd;

	/* Some Arm and RISC-V cores have no filters. */
	attr.exclude_kernel = 0;
	return syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static inline int perf_open(int cpu, struct perf_event_attr attr)
{
	int fd = perf_try_open(cpu, attr);

	MUST(fd);
	return fd;
}

static inline bool perf_has_driver(void)
{
	int fd = perf_try_open(-1, (struct perf_event_attr){ PERF_GENERIC(CPU_CYCLES) });

	return fd >= 0 ? !close(fd) : errno != ENOENT && errno != ENOSYS;
}

/* All zeros for a pinned event that found no counter. */
static inline struct perf_reading perf_read(int fd)
{
	struct perf_reading reading = { };

	MUST(read(fd, &reading, sizeof(reading)));
	return reading;
}

/* Pins @event on @cpu until perf has no counter left, and returns how often that was. */
static inline unsigned int perf_take_all(int cpu, struct perf_event_attr event, int *fds)
{
	struct perf_reading reading;
	unsigned int count = 0;

	event.pinned = 1;
	for (;;) {
		fds[count] = perf_try_open(cpu, event);
		if (fds[count] < 0 && (errno == EBUSY || errno == ENOENT || errno == ENOSYS))
			return count;
		MUST(fds[count]);
		if (!read(fds[count], &reading, sizeof(reading)))
			break;
		count++;
	}
	close(fds[count]);
	return count;
}

static inline unsigned int perf_room_for(int cpu, struct perf_event_attr event)
{
	int fds[64];
	unsigned int count = perf_take_all(cpu, event, fds);

	for (unsigned int i = 0; i < count; i++)
		close(fds[i]);
	return count;
}

/* Falls if any counter is kept from perf. */
static inline unsigned int perf_room(int cpu)
{
	return perf_room_for(cpu, (struct perf_event_attr){ PERF_GENERIC(CPU_CYCLES) }) +
	       perf_room_for(cpu, (struct perf_event_attr){ PERF_WORK });
}

#endif
