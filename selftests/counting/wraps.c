// SPDX-License-Identifier: GPL-2.0
/* More than 32 bits of instructions between two reads. Needs them counted exactly. */
#include "lib/helpers.h"

FIXTURE(wraps) {
	struct pmcd *set;
};

FIXTURE_SETUP(wraps)
{
}

FIXTURE_TEARDOWN(wraps)
{
	pmcd_close(self->set);
}

TEST_F_TIMEOUT(wraps, a_long_loop_is_counted_over_two, 600)
{
	const uint64_t turns = (1ULL << 32) + 12345;
	uint64_t one_turn;

	self->set = open_set("instructions", NULL);
	one_turn = measure_loop(self->set, 1).counts[0];
	EXPECT_EQ(one_turn + 2 * turns, measure_loop(self->set, turns + 1).counts[0]);
	EXPECT_LT(2 * turns, total(self->set));
	EXPECT_GT(2 * turns + 100000, total(self->set));
}

TEST_HARNESS_MAIN
