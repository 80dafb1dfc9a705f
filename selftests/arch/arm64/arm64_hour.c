// SPDX-License-Identifier: GPL-2.0
/* An hour between two reads. For a guest whose clock skips idle time. */
#include "lib/perf.h"

FIXTURE(hour) {
	struct pmcd *set;
};

FIXTURE_SETUP(hour)
{
	/* The first takes the 64-bit cycle counter, and is the witness for the second. */
	self->set = open_set("cycles:uk,cycles:k", OPTIONS(.scope = PMCD_SCOPE_CPUS));
}

FIXTURE_TEARDOWN(hour)
{
	pmcd_close(self->set);
}

TEST_F_TIMEOUT(hour, a_narrow_counter_keeps_up_with_a_wide_one, 4000)
{
	struct sample sample = MEASURE(self->set, sleep(3600));
	uint64_t totals[2];

	ASSERT_EQ(PMCD_SWITCHED, sample.flags);
	EXPECT_LT(800ULL << 32, sample.counts[1]);
	EXPECT_GT(1000000, sample.counts[0] - sample.counts[1]);
	ASSERT_EQ(0, pmcd_read(self->set, totals));
	EXPECT_LE(sample.counts[1], totals[1]);
	EXPECT_GT(1000000, totals[0] - totals[1]);
}

TEST_HARNESS_MAIN
