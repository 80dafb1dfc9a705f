// SPDX-License-Identifier: GPL-2.0
/* Our reads of anything but a counter in user mode: a clock, the kernel's events, a system call. */
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "costs.h"

#if defined(__x86_64__) || defined(__i386__)
#define USER_ACCESS	"/sys/bus/event_source/devices/cpu/rdpmc"
#else
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"
#endif

#define BATCHES		5
#define BATCH		1000

/* A real machine's switch is left alone, since turning it off kills programs that read inline. */
void allow_user_access(bool allowed)
{
	int fd = is_emulated() ? open(USER_ACCESS, O_WRONLY) : -1;

	if (fd < 0)
		return;
	if (write(fd, allowed ? "1" : "0", 1) != 1)
		err(1, USER_ACCESS);
	close(fd);
}

static __attribute__((noinline)) uint64_t read_empty_sample(struct pmcd *set)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	pmcd_stop(set, &after);
	pmcd_delta(set, &before, &after, results);
	return results[0];
}

/*
 * A clock ticks less often than instructions retire, so this is a mean. The pauses of different
 * lengths keep the samples from falling into step with the ticks.
 */
static struct cost measure_empty_time(struct pmcd *set)
{
	double least = INFINITY;

	for (int batch = 0; batch < BATCHES; batch++) {
		double sum = 0;

		for (int i = 0; i < BATCH; i++) {
			for (int pause = i * i % 101; pause; pause--)
				__asm__ __volatile__("");
			sum += read_empty_sample(set);
		}
		least = fmin(least, sum / BATCH);
	}
	return cost_of_time(least);
}

void measure_other_sources(void)
{
	const struct cost refused = { INFINITY };
	struct pmcd *set = try_to_open("time");

	print_cost("time: pmcd_read", set ? measure_set(set) : refused);
	print_cost("time: a whole sample", set ? measure_sample(set) : refused);
	print_cost("time: empty window", set ? measure_empty_time(set) : refused);
	pmcd_close(set);

	set = try_to_open("page-faults");
	print_cost("page-faults: pmcd_read", set ? measure_set(set) : refused);
	print_cost("page-faults: a whole sample", set ? measure_sample(set) : refused);
	pmcd_close(set);
}

static void measure_system_calls(void)
{
	struct pmcd *set = open_set(EVENT, NULL);

	if (!(pmcd_properties(set) & PMCD_READS_BY_SYSCALL)) {
		print_absent("by system call", "user access is on");
		pmcd_close(set);
		return;
	}
	print_cost("by system call, read: pmcd_read", measure_set(set));
	print_cost("by system call, a whole sample", measure_sample(set));
	pmcd_close(set);
	print_empty_sample("by system call, empty window");
	set = open_set(EVENT ",cycles", NULL);
	print_cost("by system call, read of 2: pmcd_read", measure_set(set));
	pmcd_close(set);

	end_rows_with("");
	print_cost("by system call, read: perf's read()", measure_group_by_system_call(1));
	print_cost("by system call, read of 2: perf's read()", measure_group_by_system_call(2));
}

void compare_system_calls(void)
{
	int fd;

	allow_user_access(false);
	measure_system_calls();
	allow_user_access(true);

	end_rows_with("");
	fd = open_page_faults();
	if (fd < 0)
		err(1, "perf_event_open");
	print_cost("page-faults: perf's read()", measure_system_call(fd));
	close(fd);
}
