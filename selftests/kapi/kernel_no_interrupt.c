// SPDX-License-Identifier: GPL-2.0
/* A machine whose counters raise no interrupt, whether or not it admits that. */
#include "lib/client.h"

TEST(sampling_is_refused_with_the_reason_and_counting_works)
{
	unsigned int room = perf_room(0);
	int fd = new_client();

	EXPECT_EQ(-EOPNOTSUPP, TRY(fd, START, .hz = 100));
	EXPECT_REASON("no overflow interrupt");
	EXPECT_EQ(room, perf_room(0));

	move_to(0);
	ASK(fd, OPEN, .events = "cycles");
	EXPECT_EQ(0, ASK(fd, MEASURE, .context = WITHOUT_INTERRUPTS, .turns = 1000000)->flags);
	EXPECT_LT(100000, answer.counts[0]);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
