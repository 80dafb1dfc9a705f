// SPDX-License-Identifier: GPL-2.0
/* Open access and perf both go on working, whatever perf does. */
#include "lib/open.h"

static uint64_t cycles_seen_by(int fd)
{
	uint64_t before = perf_read(fd).count;

	spin(1000000);
	return perf_read(fd).count - before;
}

static void use_perf(struct __test_metadata *_metadata)
{
	int fds[64], sampler;

	move_to(1);
	fds[0] = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES));
	EXPECT_LT(100000, cycles_seen_by(fds[0]));
	close(fds[0]);

	sampler = PERF_OPEN(1, PERF_GENERIC(CPU_CYCLES), .sample_period = 1000000);
	for (int i = 0; i < 24; i++)
		fds[i] = PERF_OPEN(1, PERF_WORK, .pinned = i % 8 == 0);
	busy_ms(50);
	for (int i = 0; i < 24; i++)
		close(fds[i]);
	close(sampler);
}

TEST_F(open, while_perf_counts_samples_and_multiplexes)
{
	EXPECT_CLOCK_SURVIVES(use_perf(_metadata));
	EXPECT_EQ(-1, get_open().refusal.cpu);
}

static void let_perf_read(void)
{
	int fd;

	write_file(PERF_USER_ACCESS, "1");
	move_to(1);
	fd = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES), .config1 = PERF_USER_READ_CONFIG1);
	munmap(mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0), 1);
	usleep(10000);
	close(fd);
	write_file(PERF_USER_ACCESS, "0");
	write_file(PERF_USER_ACCESS, PERF_USER_ACCESS_DEFAULT);
}

TEST_F(open, while_perf_gives_and_takes_its_own_user_access)
{
	if (strncmp(PERF_USER_ACCESS, "/proc", 5) || !peek(PERF_USER_ACCESS))
		SKIP(return, "perf has no switch of its own for that");
	EXPECT_CLOCK_SURVIVES(let_perf_read());
}

TEST(an_older_pinned_event_makes_way_and_goes_on)
{
	int fd = PERF_OPEN(1, PERF_GENERIC(CPU_CYCLES), .pinned = 1);

	move_to(1);
	EXPECT_RUNS("pmcdirect enable");
	EXPECT_OPEN();
	EXPECT_LT(100000, cycles_seen_by(fd));
	close(PERF_OPEN(1, PERF_GENERIC(CPU_CYCLES), .pinned = 1));
	EXPECT_OPEN();
	EXPECT_EQ(-1, get_open().refusal.cpu);
	EXPECT_RUNS("pmcdirect disable");
	EXPECT_LT(100000, cycles_seen_by(fd));
}

TEST_HARNESS_MAIN
