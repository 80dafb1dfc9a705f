// SPDX-License-Identifier: GPL-2.0
/* Whatever perf does, and whoever starts first, both sides count right. */
#define SAFE_ON_REAL_MACHINES
#include <sys/prctl.h>

#include "lib/perf.h"

#define ROUNDS		20
#define ROUND_WORK	5
#define RING_PAGES	8

enum mode { COUNTING, SAMPLING, MULTIPLEXING, USER_READS };

FIXTURE(perf) {
	struct pmcd *set;
	int fds[64];
	unsigned int nr_fds;
	struct perf_event_mmap_page *page;
};

FIXTURE_VARIANT(perf) {
	enum mode mode;
	bool perf_first;
};

FIXTURE_VARIANT_ADD(perf, counting_first) { COUNTING, true };
FIXTURE_VARIANT_ADD(perf, counting_second) { COUNTING, false };
FIXTURE_VARIANT_ADD(perf, sampling_first) { SAMPLING, true };
FIXTURE_VARIANT_ADD(perf, sampling_second) { SAMPLING, false };
FIXTURE_VARIANT_ADD(perf, multiplexing_first) { MULTIPLEXING, true };
FIXTURE_VARIANT_ADD(perf, multiplexing_second) { MULTIPLEXING, false };
FIXTURE_VARIANT_ADD(perf, user_reads_first) { USER_READS, true };
FIXTURE_VARIANT_ADD(perf, user_reads_second) { USER_READS, false };

static struct perf_event_mmap_page *map_event(int fd, int pages)
{
	void *page = mmap(NULL, pages * sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, fd, 0);

	MUST(page == MAP_FAILED ? -1 : 0);
	return page;
}

/* By the protocol in <linux/perf_event.h>. Zero if the event is not on a counter. */
static uint64_t read_in_user_space(volatile struct perf_event_mmap_page *page)
{
	uint64_t count;
	uint32_t lock;

	do {
		uint32_t index, shift;

		lock = page->lock;
		index = page->index;
		shift = 64 - page->pmc_width;
		count = 0;
		if (index)
			count = page->offset + ((int64_t)(perf_counter(index) << shift) >> shift);
	} while (page->lock != lock);
	return count;
}

FIXTURE_SETUP(perf)
{
	unsigned int copies = variant->mode == MULTIPLEXING ? 2 * describe(0).general_counters : 1;

	if (variant->mode == USER_READS && !peek(PERF_USER_ACCESS))
		SKIP(return, "perf offers no user reads");
	move_to(0);
	if (variant->mode == USER_READS)
		write_file(PERF_USER_ACCESS, "1");
	if (!variant->perf_first)
		self->set = open_set(WORK ",cycles", OPTIONS(.cpus = "0-1"));

	while (self->nr_fds < copies)
		self->fds[self->nr_fds++] = PERF_OPEN(-1, PERF_WORK, .config1 =
			variant->mode == USER_READS ? PERF_USER_READ_CONFIG1 : 0);
	if (variant->mode == USER_READS)
		self->page = map_event(self->fds[0], 1);
	if (variant->mode == SAMPLING)
		self->page = map_event(PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES),
						 .sample_period = 500000,
						 .sample_type = PERF_SAMPLE_IP), 1 + RING_PAGES);

	if (variant->perf_first)
		self->set = open_set(WORK ",cycles", OPTIONS(.cpus = "0-1"));
}

FIXTURE_TEARDOWN(perf)
{
	if (variant->mode == USER_READS)
		write_file(PERF_USER_ACCESS, PERF_USER_ACCESS_DEFAULT);
}

/* Long enough for perf to sample and rotate, with a switch and a migration. */
static void one_round(int round)
{
	work(ROUND_WORK - 2);
	busy_ms(6);
	usleep(100);
	work(1);
	move_to(round % 2);
	work(1);
}

TEST_F(perf, both_are_right)
{
	uint64_t sum = 0;

	for (int round = 1; round <= ROUNDS; round++) {
		struct sample sample = MEASURE(self->set, one_round(round));

		ASSERT_EQ(ROUND_WORK, work_of(sample));
		ASSERT_LT(0, sample.counts[1]);
		if (variant->mode == USER_READS)
			ASSERT_EQ(round * ROUND_WORK,
				  work_in_long_run(read_in_user_space(self->page)));
	}
	ASSERT_EQ(ROUNDS * ROUND_WORK, work_in_long_run(total(self->set)));

	for (unsigned int i = 0; i < self->nr_fds; i++) {
		struct perf_reading reading = perf_read(self->fds[i]);

		EXPECT_LT(0, reading.running);
		EXPECT_EQ(variant->mode == MULTIPLEXING, reading.running < reading.enabled);
		sum += reading.count;
	}
	/* Whichever events were on them, perf's counters each saw all of the work. */
	if (variant->mode == MULTIPLEXING)
		sum /= perf_room_for(0, (struct perf_event_attr){ PERF_WORK });
	ASSERT_EQ(ROUNDS * ROUND_WORK, work_in_long_run(sum));

	if (variant->mode != SAMPLING)
		return;
	if (!self->page->data_head)
		SKIP(return, "no overflow interrupt came");
	EXPECT_LE(10 * (sizeof(struct perf_event_header) + 8), self->page->data_head);
}

TEST_F(perf, we_go_on_when_perf_ends)
{
	struct sample sample = MEASURE(self->set, work(1);
				       prctl(PR_TASK_PERF_EVENTS_DISABLE); work(2);
				       prctl(PR_TASK_PERF_EVENTS_ENABLE); work(3);
				       close(self->fds[0]); work(4));

	EXPECT_EQ(10, work_of(sample));
}

TEST_F(perf, perf_goes_on_when_we_end)
{
	int fd = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES), .pinned = 1);
	uint64_t cycles;

	work(3);
	pmcd_close(self->set);
	if (variant->mode == USER_READS)
		EXPECT_EQ(3, work_in(read_in_user_space(self->page)));
	cycles = perf_read(fd).count;
	spin(100000);
	EXPECT_LT(cycles + 1000, perf_read(fd).count);
}

TEST(perf_is_moved_off_every_counter_and_comes_back)
{
	unsigned int count = perf_room_for(1, (struct perf_event_attr){ PERF_SPARE });
	uint64_t running[64];
	struct pmcd *set;
	int fds[64];

	move_to(1);
	for (unsigned int i = 0; i < count; i++)
		fds[i] = PERF_OPEN(1, PERF_SPARE);
	set = open_set(spare_events(1, count), NULL);
	for (unsigned int i = 0; i < count; i++)
		running[i] = perf_read(fds[i]).running;
	busy_ms(30);
	for (unsigned int i = 0; i < count; i++)
		EXPECT_EQ(running[i], perf_read(fds[i]).running);

	pmcd_close(set);
	busy_ms(100);
	for (unsigned int i = 0; i < count; i++)
		EXPECT_LT(running[i], perf_read(fds[i]).running);
}

TEST(pinned_events_keep_their_counters_and_are_named)
{
	int fds[64];
	unsigned int count = perf_take_all(1, (struct perf_event_attr){ PERF_WORK }, fds);
	uint64_t before[64];
	struct pmcd *set;

	move_to(1);
	EXPECT_EQ(-EBUSY, try_open(WORK, NULL));
	EXPECT_ERROR_SAYS("pinned perf events hold");

	/* Making room by moving an unpinned event must not upset the pinned ones. */
	close(fds[0]);
	PERF_OPEN(1, PERF_WORK);
	set = open_set(WORK, NULL);

	/* These events count the whole CPU. Other programs may run there until we keep them off. */
	take_real_time_priority();
	for (unsigned int i = 1; i < count; i++)
		before[i] = perf_read(fds[i]).count;
	EXPECT_EQ(6, work_of(MEASURE(set, work(6))));
	for (unsigned int i = 1; i < count; i++) {
		struct perf_reading after = perf_read(fds[i]);

		EXPECT_GT(WORK_UNIT, before[i]);
		EXPECT_EQ(6, work_in(after.count - before[i]));
		EXPECT_EQ(after.enabled, after.running);
	}
}

TEST(a_pinned_cycles_event_does_not_stop_ours)
{
	int fd = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES), .pinned = 1);
	struct pmcd *set = open_set("cycles", NULL);
	uint64_t ours, theirs = perf_read(fd).count;

	ours = MEASURE(set, spin(20000000)).counts[0];
	theirs = perf_read(fd).count - theirs;
	EXPECT_LE(ours, theirs + theirs / 20);
	EXPECT_GE(ours, theirs / 2);
}

TEST_HARNESS_MAIN
