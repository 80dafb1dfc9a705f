// SPDX-License-Identifier: GPL-2.0
/* The interface that compiled programs depend on, and its answers to bad requests. */
#define SAFE_ON_REAL_MACHINES
#include <pmcdirect_bench.h>

#include "lib/helpers.h"

#define AT(type, field, offset)	EXPECT_EQ(offset, offsetof(struct type, field))

TEST(numbers_never_change)
{
	EXPECT_EQ(0xbc00, PMCD_IOC_INFO);
	EXPECT_EQ(0xbc01, PMCD_IOC_CONFIGURE);
	EXPECT_EQ(0xbc02, PMCD_IOC_READ);
	EXPECT_EQ(0xbc03, PMCD_IOC_HOLDERS);
	EXPECT_EQ(0xbc04, PMCD_IOC_SET_OPEN);
	EXPECT_EQ(0xbc05, PMCD_IOC_GET_OPEN);
	EXPECT_EQ(0xbc06, PMCD_IOC_END);
	EXPECT_EQ(0xbc07, PMCD_IOC_SHARE_ACCESS);
	EXPECT_EQ(32, PMCD_EXTRA_CPUS);
	EXPECT_EQ(6, PMCD_GAP_EXEC);
	EXPECT_EQ(40, PMCD_REASON_NO_USER_READS);
	EXPECT_EQ(5, PMCD_HOOK_NONE);
	EXPECT_EQ(0x400, PMCD_ASSUME_HOOK);
	EXPECT_EQ(0x800, PMCD_ASSUME_PROC_LINK);
	EXPECT_EQ(0x90000, PMCD_EVENT_PMU(9));
	EXPECT_EQ(32, PMCD_MAX_EVENTS);
	EXPECT_EQ(1, PMCD_READS_BY_SYSCALL);
	EXPECT_EQ(2, PMCD_UNFILTERED);
	EXPECT_EQ(1, PMCD_OPEN_ON);
	EXPECT_EQ(2, PMCD_OPEN_WRITABLE);
	EXPECT_EQ(4, PMCD_OPEN_DIVIDE);
	EXPECT_EQ(0xfffffffe, PMCD_NO_SLOT);
	EXPECT_EQ(1, PMCD_SEQ_REBASE);
	EXPECT_EQ(1, PMCD_SWITCHED);
	EXPECT_EQ(2, PMCD_MIGRATED);
	EXPECT_EQ(4, PMCD_INVALID);
	EXPECT_EQ(1, PMCD_EXCLUSIVE);
	EXPECT_EQ(2, PMCD_CHILDREN);
	EXPECT_EQ(16, PMCD_FROM_EXEC);
	EXPECT_EQ(4, PMCD_CUT_SHORT);
	EXPECT_EQ(1, PMCD_EVENT_USER);
	EXPECT_EQ(2, PMCD_EVENT_KERNEL);
	EXPECT_EQ(4, PMCD_EVENT_FORCE);
	EXPECT_EQ(PERF_TYPE_HARDWARE, PMCD_TYPE_HARDWARE);
	EXPECT_EQ(PERF_TYPE_HW_CACHE, PMCD_TYPE_CACHE);
	EXPECT_EQ(PERF_TYPE_RAW, PMCD_TYPE_RAW);
}

TEST(requests_keep_their_layout)
{
	AT(pmcd_refusal, reason, 0);
	AT(pmcd_refusal, event, 4);
	AT(pmcd_refusal, cpu, 8);
	EXPECT_EQ(16, sizeof(struct pmcd_refusal));

	AT(pmcd_info, flags, 4);
	AT(pmcd_info, cpu, 8);
	AT(pmcd_info, abi_version, 12);
	AT(pmcd_info, nr_cpus, 16);
	AT(pmcd_info, general_counters, 20);
	AT(pmcd_info, general_bits, 24);
	AT(pmcd_info, fixed_counters, 28);
	AT(pmcd_info, fixed_bits, 32);
	AT(pmcd_info, core_type, 36);
	AT(pmcd_info, pmu, 40);
	AT(pmcd_info, refusal, 72);
	AT(pmcd_info, hook, 88);
	AT(pmcd_info, failed_assumptions, 92);
	EXPECT_EQ(96, sizeof(struct pmcd_info));

	AT(pmcd_event, flags, 4);
	AT(pmcd_event, config, 8);
	AT(pmcd_event, config1, 16);
	EXPECT_EQ(24, sizeof(struct pmcd_event));

	AT(pmcd_config, flags, 4);
	AT(pmcd_config, scope, 8);
	AT(pmcd_config, nr_events, 12);
	AT(pmcd_config, events, 16);
	AT(pmcd_config, cpus, 24);
	AT(pmcd_config, cpus_size, 32);
	AT(pmcd_config, reader, 40);
	AT(pmcd_config, refusal, 48);
	AT(pmcd_config, table, 64);
	AT(pmcd_config, stride, 72);
	AT(pmcd_config, pid, 80);
	EXPECT_EQ(88, sizeof(struct pmcd_config));

	AT(pmcd_totals, flags, 4);
	AT(pmcd_totals, cpu, 8);
	AT(pmcd_totals, state, 12);
	AT(pmcd_totals, marks, 16);
	AT(pmcd_totals, counts, 40);
	EXPECT_EQ(296, sizeof(struct pmcd_totals));

	AT(pmcd_set_request, set, 8);
	EXPECT_EQ(16, sizeof(struct pmcd_set_request));

	AT(pmcd_holder, pid, 4);
	AT(pmcd_holder, slots, 8);
	AT(pmcd_holder, comm, 16);
	EXPECT_EQ(48, sizeof(struct pmcd_holder));

	AT(pmcd_holders, flags, 4);
	AT(pmcd_holders, cpu, 8);
	AT(pmcd_holders, nr_holders, 12);
	AT(pmcd_holders, holders, 16);
	EXPECT_EQ(24, sizeof(struct pmcd_holders));

	AT(pmcd_open_access, flags, 4);
	AT(pmcd_open_access, nr_events, 8);
	AT(pmcd_open_access, cycle_slot, 12);
	AT(pmcd_open_access, instruction_slot, 16);
	AT(pmcd_open_access, properties, 20);
	AT(pmcd_open_access, refusal, 24);
	AT(pmcd_open_access, slots, 40);
	AT(pmcd_open_access, events, 72);
	EXPECT_EQ(264, sizeof(struct pmcd_open_access));
}

TEST(what_inline_reads_touch_keeps_its_layout)
{
	AT(pmcd_marks, switches, 8);
	AT(pmcd_marks, migrations, 12);
	AT(pmcd_marks, gaps, 16);
	AT(pmcd_marks, last_gap, 20);
	EXPECT_EQ(24, sizeof(struct pmcd_marks));

	AT(pmcd_term, prev, 8);
	AT(pmcd_term, mask, 16);
	AT(pmcd_term, place, 24);
	EXPECT_EQ(32, sizeof(struct pmcd_term));

	AT(pmcd_page, seq, 8);
	AT(pmcd_page, nr_events, 12);
	AT(pmcd_page, window_reader, 16);
	AT(pmcd_page, marks, 24);
	AT(pmcd_page, terms, 64);

	EXPECT_EQ(1056, sizeof(struct pmcd_snapshot));

	AT(pmcd_options, flags, 4);
	AT(pmcd_options, scope, 8);
	AT(pmcd_options, cpus, 16);
}

TEST(benchmarks_keep_their_layout)
{
	const size_t word = sizeof(void *);

	AT(pmcd_bench_case, function, word);
	AT(pmcd_bench_case, argument, 2 * word);
	EXPECT_EQ(word == 8 ? 48 : 32, sizeof(struct pmcd_bench_case));
	AT(pmcd_bench_options, samples, 8);
	AT(pmcd_bench_options, warmups, 12);
	AT(pmcd_bench_options, events, 16);
	AT(pmcd_bench_stats, minimum, 2 * word + 8);
	AT(pmcd_bench_stats, overhead, 2 * word + 40);
	AT(pmcd_bench_stats, nr_kept, 2 * word + 68);
	AT(pmcd_bench_stats, flags, 3 * word + 72);
	AT(pmcd_bench_stats, mean, 4 * word + 72);
	EXPECT_EQ(0x10000, PMCD_BENCH_DROPPED);
}

FIXTURE(file) {
	int fd;
	struct pmcd_event events[2];
	struct pmcd_config config;
};

FIXTURE_SETUP(file)
{
	self->fd = open_device();
	self->events[0].flags = PMCD_EVENT_USER;
	self->events[1].flags = PMCD_EVENT_USER;
	self->config.size = sizeof(self->config);
	self->config.nr_events = 2;
	self->config.events = (uintptr_t)self->events;
}

FIXTURE_TEARDOWN(file)
{
	close(self->fd);
}

#define CONFIGURE()	ioctl(self->fd, PMCD_IOC_CONFIGURE, &self->config)

/* Spoils one field of a good request, and mends it again. */
#define EXPECT_REFUSED(code, field, value) do {					\
	typeof(self->field) good = self->field;					\
										\
	self->field = (value);							\
	EXPECT_ERRNO(code, CONFIGURE());					\
	self->field = good;							\
} while (0)

TEST_F(file, describes_the_machine)
{
	struct pmcd_info info = describe(PMCD_THIS_CPU);

	EXPECT_EQ(PMCD_ABI_VERSION, info.abi_version);
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_CONF), info.nr_cpus);
	EXPECT_LE(0, info.cpu);
	EXPECT_LE(2, info.general_counters);
	EXPECT_LE(32, info.general_bits);
	EXPECT_STRNE("", info.pmu);

	info.cpu = info.nr_cpus;
	EXPECT_ERRNO(ENXIO, ioctl(self->fd, PMCD_IOC_INFO, &info));
	EXPECT_EQ(PMCD_REASON_CPU_OFFLINE, info.refusal.reason);
}

TEST_F(file, refuses_bad_requests_and_stays_usable)
{
	EXPECT_ERRNO(ENOTTY, ioctl(self->fd, _IO(PMCD_IOC_TYPE, 99), &self->config));
	EXPECT_ERRNO(ENOTTY, ioctl(self->fd, _IOR(PMCD_IOC_TYPE, 1, int), &self->config));
	EXPECT_ERRNO(EFAULT, ioctl(self->fd, PMCD_IOC_CONFIGURE, NULL));
	EXPECT_REFUSED(EINVAL, config.size, offsetof(struct pmcd_config, pid) - 1);
	EXPECT_REFUSED(E2BIG, config.size, 1 << 20);
	EXPECT_REFUSED(EINVAL, config.flags, 1U << 31);
	EXPECT_REFUSED(EINVAL, config.flags, PMCD_CHILDREN);
	EXPECT_REFUSED(EINVAL, config.flags, PMCD_EXTRA_CPUS);
	EXPECT_REFUSED(EINVAL, events[1].flags, PMCD_EVENT_USER | PMCD_EVENT_PMU(1));
	EXPECT_REFUSED(EINVAL, config.scope, 3);
	EXPECT_REFUSED(EINVAL, config.nr_events, 0);
	EXPECT_REFUSED(EINVAL, config.nr_events, PMCD_MAX_EVENTS + 1);
	EXPECT_REFUSED(EINVAL, config.refusal.reserved, 1);
	EXPECT_REFUSED(EFAULT, config.events, 0);
	EXPECT_REFUSED(EFAULT, config.cpus_size, 8);
	EXPECT_REFUSED(EINVAL, config.cpus_size, 1U << 31);
	EXPECT_REFUSED(EINVAL, events[1].type, PERF_TYPE_SOFTWARE);
	EXPECT_REFUSED(EINVAL, events[1].flags, 0);
	EXPECT_REFUSED(EINVAL, events[1].flags, PMCD_EVENT_USER | 1U << 31);
	EXPECT_REFUSED(EINVAL, events[1].config1, 1);
	/* To perf, the upper half would name another PMU. */
	EXPECT_REFUSED(EINVAL, events[1].config, 1ULL << 32);
	EXPECT_EQ(PMCD_REASON_EVENT_INVALID, self->config.refusal.reason);
	EXPECT_EQ(1, self->config.refusal.event);

	EXPECT_ERRNO(0, CONFIGURE());
	EXPECT_ERRNO(EALREADY, CONFIGURE());
}

TEST_F(file, takes_a_longer_request_only_if_the_rest_is_zero)
{
	struct { struct pmcd_config config; __u64 newer; } longer = { self->config, 1 };

	longer.config.size = sizeof(longer);
	EXPECT_ERRNO(E2BIG, ioctl(self->fd, PMCD_IOC_CONFIGURE, &longer));
	longer.newer = 0;
	EXPECT_ERRNO(0, ioctl(self->fd, PMCD_IOC_CONFIGURE, &longer));
}

TEST_F(file, has_totals_once_configured)
{
	struct pmcd_totals totals = { .size = sizeof(totals), .cpu = PMCD_ALL_CPUS };

	EXPECT_ERRNO(EBADFD, ioctl(self->fd, PMCD_IOC_READ, &totals));
	MUST(CONFIGURE());
	spin(100000);
	EXPECT_ERRNO(0, ioctl(self->fd, PMCD_IOC_READ, &totals));
	EXPECT_LT(0, totals.counts[0]);
	EXPECT_EQ(0, totals.counts[2]);
	totals.cpu = -3;
	EXPECT_ERRNO(ENXIO, ioctl(self->fd, PMCD_IOC_READ, &totals));
}

static long map(int fd, size_t size, int protection, off_t offset)
{
	return mmap(NULL, size, protection, MAP_SHARED, fd, offset) == MAP_FAILED ? -1 : 0;
}

TEST_F(file, maps_one_page_and_never_for_writing)
{
	long size = sysconf(_SC_PAGESIZE);
	struct pmcd_page *page;

	close(self->fd);
	self->fd = open(PMCD_DEVICE, O_RDWR);
	EXPECT_ERRNO(EBADFD, map(self->fd, size, PROT_READ, 0));
	self->config.reader = 42;
	MUST(CONFIGURE());
	EXPECT_ERRNO(EPERM, map(self->fd, size, PROT_READ | PROT_WRITE, 0));
	EXPECT_ERRNO(EINVAL, map(self->fd, 2 * size, PROT_READ, 0));
	EXPECT_ERRNO(EINVAL, map(self->fd, size, PROT_READ, size));

	page = mmap(NULL, size, PROT_READ, MAP_SHARED, self->fd, 0);
	ASSERT_NE(MAP_FAILED, page);
	EXPECT_EQ(42, page->window_reader);
	EXPECT_EQ(2, page->nr_events);
	EXPECT_ERRNO(EACCES, mprotect(page, size, PROT_READ | PROT_WRITE));
	EXPECT_EQ(0, IN_CHILD(_exit(page->window_reader)));
}

TEST_HARNESS_MAIN
