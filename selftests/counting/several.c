// SPDX-License-Identifier: GPL-2.0
/* Several events in one window, less the overhead. Needs a machine that counts exactly. */
#define ALSO_THROUGH_PERF
#include "lib/helpers.h"

#define NOPS(count)	asm volatile(".rept " #count "; nop; .endr")
#define FOUR		"instructions,instructions,instructions,instructions"

FIXTURE(several) { };

/* With no switch, no read has to be repeated. */
FIXTURE_SETUP(several)
{
	take_real_time_priority();
}

FIXTURE_TEARDOWN(several) { }

static __attribute__((noipa)) int net_sample(struct pmcd *set, uint64_t *net)
{
	uint64_t overhead[PMCD_MAX_EVENTS];
	struct sample sample;

	if (pmcd_overhead(set, overhead))
		return -1;
	sample = MEASURE(set, NOPS(100));
	for (unsigned int i = 0; i < pmcd_nr_events(set); i++)
		net[i] = sample.counts[i] - overhead[i];
	return sample.flags;
}

TEST_F(several, less_the_overhead_a_sample_is_exact_in_every_position)
{
	static const char list[] = FOUR "," FOUR;

	for (size_t n = 1; n <= 8; n++) {
		struct pmcd *set = open_set(strndup(list, n * sizeof("instructions") - 1), NULL);
		uint64_t net[PMCD_MAX_EVENTS];

		ASSERT_EQ(0, net_sample(set, net));
		for (size_t i = 0; i < n; i++) {
			EXPECT_EQ(100, net[i])
				TH_LOG("event %zu of %zu", i, n);
		}
		pmcd_close(set);
	}
}

static __attribute__((noipa)) int net_window(struct pmcd *set, uint64_t *net)
{
	struct pmcd_window_n window;
	uint64_t overhead[4];
	int flags;

	if (pmcd_overhead_n(set, 4, overhead) || pmcd_enter_n(set, &window, 4))
		return -1;
	NOPS(100);
	flags = pmcd_leave_n(set, &window, 4, net);
	for (int i = 0; i < 4; i++)
		net[i] -= overhead[i];
	return flags;
}

TEST_F(several, and_so_is_a_window)
{
	struct pmcd *set = open_set(FOUR ",cycles", NULL);
	uint64_t net[4];

	if (refuses_windows(_metadata, set))
		return;
	ASSERT_EQ(0, net_window(set, net));
	for (int i = 0; i < 4; i++) {
		EXPECT_EQ(100, net[i])
			TH_LOG("event %d", i);
	}
}

TEST_F(several, a_switch_is_flagged_and_too_many_events_are_refused)
{
	struct pmcd *set = open_set("instructions,cycles", NULL);
	uint64_t counts[3] = { 1, 1, 1 };
	struct pmcd_window_n window;

	EXPECT_EQ(-EINVAL, pmcd_enter_n(set, &window, 3));
	EXPECT_EQ(-EINVAL, pmcd_enter_n(set, &window, 0));
	EXPECT_EQ(-EINVAL, pmcd_read_n(set, 3, counts));
	EXPECT_EQ(-EINVAL, pmcd_read_n(set, 0, counts));
	if (refuses_windows(_metadata, set))
		return;
	ASSERT_EQ(0, pmcd_enter_n(set, &window, 2));
	be_switched_out();
	EXPECT_EQ(PMCD_INVALID, pmcd_leave_n(set, &window, 2, counts));
	EXPECT_EQ(0, counts[0] | counts[1]);
	EXPECT_EQ(1, counts[2]);
}

static void *read_there(void *set)
{
	uint64_t counts[2];

	return (void *)(long)pmcd_read_n(set, 2, counts);
}

TEST_F(several, the_first_totals_lie_between_those_of_whole_reads)
{
	struct pmcd *set = open_set("instructions,cycles,instructions", NULL);
	uint64_t before[3], first[3] = { }, after[3];

	ASSERT_EQ(0, pmcd_read(set, before) ?: pmcd_read_n(set, 2, first) ?: pmcd_read(set, after));
	for (int i = 0; i < 2; i++) {
		EXPECT_LT(before[i], first[i]);
		EXPECT_LT(first[i], after[i]);
	}
	EXPECT_EQ(0, first[2]);
	EXPECT_EQ(-EPERM, join(start_thread(read_there, set)));
}

#ifdef __x86_64__
TEST(a_clock_is_read_wherever_it_stands_but_not_in_a_window)
{
	struct pmcd *set = open_set("instructions,instructions,tsc,instructions", NULL);
	struct sample sample = MEASURE(set, NOPS(100));
	struct pmcd_window_n window;
	uint64_t counts[3];

	for (int i = 0; i < 4; i++)
		EXPECT_TRUE(sample.counts[i] > 100 && sample.counts[i] < 100000);
	EXPECT_EQ(0, pmcd_read_n(set, 3, counts));
	EXPECT_EQ(-EOPNOTSUPP, pmcd_enter_n(set, &window, 3));
	ASSERT_EQ(0, pmcd_enter_n(set, &window, 2));
	pmcd_leave_n(set, &window, 2, counts);
}

TEST(and_behind_the_kernels_events)
{
	struct pmcd *set = open_set("page-faults,faults,tsc", NULL);
	struct sample sample = MEASURE(set, NOPS(100));

	EXPECT_LT(100, sample.counts[2]) TH_LOG("%s", pmcd_error());
}
#endif

TEST_HARNESS_MAIN
