// SPDX-License-Identifier: GPL-2.0
/* Each step of a start fails in turn, in a build of the module that can do that. */
#include <linux/module.h>

#include "client.h"

#define FAIL_AFTER	"/sys/module/pmcdirect/parameters/fail_after"

static int start_sampler(int fd)
{
	return TRY(fd, START, .hz = 1000);
}

static int open_kernel_set(int fd)
{
	return TRY(fd, OPEN, .events = "cycles," WORK);
}

static int enable(int fd __attribute__((unused)))
{
	return pmcd_enable_open_access(WORK, 0);
}

/* perf_room() takes every counter. What perf leaves in those that it has stopped is its affair. */
#define EXPECT_NOTHING_TAKEN() do {						\
	EXPECT_EQ(found.room[0], perf_room(0));					\
	EXPECT_EQ(found.room[1], perf_room(1));					\
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));			\
} while (0)

/* Returns how many steps there were. */
static int fail_each_step(struct __test_metadata *_metadata, int (*start)(int fd))
{
	struct machine_state found;
	bool reached = true;
	char text[16];
	int step;

	note_machine(&found);
	for (step = 1; reached; step++) {
		int fd = new_client(), result;

		sprintf(text, "%d", step);
		write_file(FAIL_AFTER, text);
		result = start(fd);
		reached = peek(FAIL_AFTER) == '0';
		write_file(FAIL_AFTER, "0");

		if (!reached)
			EXPECT_EQ(0, result);
		if (result) {
			EXPECT_EQ(0, ASK(fd, SEEN)->seen.samples[0]);
			EXPECT_NOTHING_TAKEN();
		}
		close(fd);
		MUST(pmcd_disable_open_access());
	}
	EXPECT_NOTHING_TAKEN();
	return step - 2;
}

TEST(of_a_sampler)
{
	EXPECT_LE(11, fail_each_step(_metadata, start_sampler));
}

TEST(of_a_set)
{
	EXPECT_LE(12, fail_each_step(_metadata, open_kernel_set));
}

TEST(of_open_access)
{
	EXPECT_LE(8, fail_each_step(_metadata, enable));
}

/* It leaves that build loaded, so it comes last. */
int main(int argc, char **argv)
{
	if (shell("rmmod pmcdirect && insmod " MODULES "pmcdirect.ko"))
		errx(KSFT_FAIL, "%s", said);
	/* Its extra headers change the symbols' checksums. */
	load_client(MODULE_INIT_IGNORE_MODVERSIONS);
	return run_without_watchdog(argc, argv);
}
