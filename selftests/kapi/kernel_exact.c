// SPDX-License-Identifier: GPL-2.0
/* Instructions of a known loop in the kernel. Needs a machine that counts them exactly. */
#include "lib/client.h"

/* Interrupts are counted too, so the least of several is the loop's own. */
static uint64_t least_for(int fd, enum client_context context, unsigned int turns)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 10; i++) {
		ASK(fd, MEASURE, .context = context, .turns = turns);
		if (!answer.flags && answer.counts[0] < least)
			least = answer.counts[0];
	}
	return least;
}

#define EXPECT_EXACT(fd, context)						\
	EXPECT_EQ(20000, least_for(fd, context, 10001) - least_for(fd, context, 1))

TEST(a_loop_counts_its_instructions_in_every_context)
{
	int fd = NEW_CLIENT(OPEN, .events = "instructions");
	uint64_t empty = least_for(fd, IN_TASK, 1) - 2;

	TH_LOG("an empty sample counts %lu instructions", (unsigned long)empty);
	EXPECT_GE(80, empty);
	EXPECT_EXACT(fd, IN_TASK);
	EXPECT_EXACT(fd, WITHOUT_INTERRUPTS);
#ifdef __x86_64__
	EXPECT_EXACT(fd, IN_NMI);
#endif
}

TEST(kernel_mode_is_the_default)
{
	int fd = NEW_CLIENT(OPEN, .events = "instructions,instructions:u");
	bool unfiltered = answer.flags & PMCD_UNFILTERED;

	EXPECT_EQ(0, KERNEL_MEASURE(fd, spin(1000000))->flags & PMCD_INVALID);
	EXPECT_EQ(unfiltered, answer.counts[0] >= 2000000);
	EXPECT_LE(2000000, answer.counts[1]);
}

TEST(so_it_does_beside_perf_and_a_set)
{
	int fd = NEW_CLIENT(OPEN, .events = "instructions");
	struct pmcd *set = open_set("instructions:k,cycles", NULL);
	int theirs = -1;

	if (perf_has_driver())
		theirs = PERF_OPEN(0, PERF_GENERIC(INSTRUCTIONS), .pinned = 1, .exclude_user = 1);
	EXPECT_EXACT(fd, WITHOUT_INTERRUPTS);
	EXPECT_LE(200000, total(set));
	if (theirs >= 0)
		EXPECT_LE(200000, perf_read(theirs).count);

	/* On x86, perf now moves and reloads ours. */
	ASK(fd, BEGIN);
	close(theirs);
	pmcd_close(set);
	ASK(fd, CHAIN, .turns = 5000000);
	EXPECT_EQ(0, ASK(fd, END)->flags & PMCD_INVALID);
	EXPECT_LE(40000000, answer.counts[0]);
	EXPECT_GE(42000000, answer.counts[0]);
	EXPECT_EXACT(fd, WITHOUT_INTERRUPTS);
}

TEST(the_example_times_a_function)
{
	unsigned long long cycles, instructions;
	int found;

	EXPECT_RUNS("insmod " MODULES "time_sort.ko && rmmod time_sort");
	EXPECT_RUNS("dmesg | sed -n 's/.*time_sort: \\([0-9]\\)/\\1/p'");
	found = sscanf(said, "%llu cycles and %llu instructions", &cycles, &instructions);
	ASSERT_EQ(2, found);
	/* A thousand numbers take about ten thousand comparisons. */
	EXPECT_LT(100000, instructions);
	EXPECT_GT(2000000, instructions);
	EXPECT_LE(instructions / 2, cycles);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
