// SPDX-License-Identifier: GPL-2.0
/* Each step of a load, a start or a hotplug fails in turn, in a build that can do that. */
#include <linux/module.h>

#include "lib/client.h"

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

static struct pmcd *opened;

static int open_as(const struct pmcd_options *options)
{
	int result = pmcd_open(&opened, WORK ",cycles", options);

	return result && !strchr(pmcd_error(), ':') && !strchr(pmcd_error(), ';') ? 1 : result;
}

static int open_thread_set(int fd __attribute__((unused)))
{
	int result;

	/* For its account. */
	drop_capabilities(true);
	result = open_as(OPTIONS(.cpus = "0-1"));
	drop_capabilities(false);
	return result;
}

static int open_exclusive_set(int fd __attribute__((unused)))
{
	return open_as(OPTIONS(.cpus = "0", .flags = PMCD_EXCLUSIVE));
}

static int list_holders(int fd __attribute__((unused)))
{
	int result = pmcd_get_holders(0, NULL, 0);

	return result < 0 ? result : 0;
}

static void fail_at(int step)
{
	char text[16];

	sprintf(text, "%d", step);
	write_file(FAIL_AFTER, text);
}

/* Returns whether that step came. */
static bool stop_failing(void)
{
	bool reached = peek(FAIL_AFTER) == '0';

	fail_at(0);
	return reached;
}

#define EXPECT_RIGHT_OR_FLAGGED(units, sample) do {				\
	int64_t counted = work_of(sample);					\
										\
	EXPECT_TRUE(counted == (units) || counted < 0);				\
} while (0)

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
	int step;

	note_machine(&found);
	for (step = 1; reached; step++) {
		int fd = new_client(), result;

		move_to(0);
		fail_at(step);
		result = start(fd);
		reached = stop_failing();

		EXPECT_GE(0, result) TH_LOG("step %d: %s", step, pmcd_error());
		if (opened)
			EXPECT_RIGHT_OR_FLAGGED(2, MEASURE(opened, work(2)));
		pmcd_close(opened);
		opened = NULL;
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

FIXTURE(each_step) { };
FIXTURE_SETUP(each_step) { }
FIXTURE_TEARDOWN(each_step) { }

#define STEPS_OF(name, start, least)						\
	TEST_F_TIMEOUT(each_step, of_##name, 300)				\
	{									\
		EXPECT_LE(least, fail_each_step(_metadata, start));		\
	}

STEPS_OF(a_sampler, start_sampler, 11)
STEPS_OF(a_kernel_set, open_kernel_set, 12)
STEPS_OF(open_access, enable, 8)
STEPS_OF(a_thread_set, open_thread_set, 12)
STEPS_OF(an_exclusive_set, open_exclusive_set, 10)
STEPS_OF(listing_holders, list_holders, 1)

TEST(of_following_a_child)
{
	struct pmcd *set = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_PROCESS,
						  .flags = PMCD_CHILDREN));
	int result, turns = 0;
	uint64_t count;

	/* A real-time kernel has a stock, and it is the refill that fails. */
	fail_at(1);
	do
		IN_CHILD();
	while (peek(FAIL_AFTER) != '0' && ++turns < 100);
	EXPECT_TRUE(stop_failing());
	result = pmcd_read(set, &count);
	EXPECT_EQ(shell("uname -v | grep PREEMPT_RT") ? -EIO : 0, result);
}

TEST_F_TIMEOUT(each_step, of_a_cpu_coming_online, 300)
{
	struct machine_state found;
	bool reached = true;
	int flagged = 0;

	note_machine(&found);
	for (int step = 1; reached; step++) {
		struct pmcd *set = open_set(WORK, OPTIONS(.cpus = "0-1"));
		int fd = NEW_CLIENT(OPEN, .events = "cycles");
		struct sample sample;

		write_file(CPU1, "0");
		fail_at(step);
		write_file(CPU1, "1");
		reached = stop_failing();
		sample = MEASURE(set, move_to(1); work(2); move_to(0));
		EXPECT_RIGHT_OR_FLAGGED(2, sample);
		flagged += work_of(sample) < 0;
		pmcd_close(set);
		close(fd);
	}
	EXPECT_LE(2, flagged);
	EXPECT_NOTHING_TAKEN();
}

/* No task of this set's has to run on the CPU for the set to miss something there. */
TEST_F_TIMEOUT(each_step, of_a_cpu_joining_a_set_of_cpus, 300)
{
	bool reached = true;
	int refused = 0;

	move_to(0);
	for (int step = 1; reached; step++) {
		struct pmcd *set = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_CPUS, .cpus = "1"));
		uint64_t count;

		write_file(CPU1, "0");
		fail_at(step);
		write_file(CPU1, "1");
		reached = stop_failing();
		move_to(1);
		work(2);
		move_to(0);
		if (pmcd_read(set, &count))
			refused++;
		else
			EXPECT_LE(2, count / WORK_UNIT);
		pmcd_close(set);
	}
	EXPECT_LE(1, refused);
}

#define LOAD_FAULTY	"insmod " MODULES "pmcdirect.ko"

#ifdef __riscv
TEST(a_counter_of_under_32_bits_is_not_used)
{
	EXPECT_RUNS("rmmod pmcdirect_client pmcdirect && " LOAD_FAULTY " counter_bits=24");
	EXPECT_EQ(0, describe(0).general_counters);
	EXPECT_EQ(-EBUSY, try_open(WORK, NULL));
	EXPECT_EQ(0, try_open("cycles", NULL));
	EXPECT_RUNS("rmmod pmcdirect && " LOAD_FAULTY);
	MUST(syscall(SYS_finit_module, open(MODULES "pmcdirect_client.ko", O_RDONLY), "",
		     MODULE_INIT_IGNORE_MODVERSIONS));
}
#endif

/* It comes last, since it does without the client. */
TEST_F_TIMEOUT(each_step, of_loading, 300)
{
	struct machine_state found;
	bool reached = true;
	int refused = 0;

	note_machine(&found);
	EXPECT_RUNS("rmmod pmcdirect_client pmcdirect");
	for (int step = 1; reached; step++) {
		if (shell(LOAD_FAULTY " open_access=1 open_events=" WORK " fail_after=%d", step)) {
			refused++;
			EXPECT_ERRNO(ENOENT, access(PMCD_DEVICE, F_OK));
		} else {
			reached = stop_failing();
			EXPECT_OPEN();
			EXPECT_RUNS("rmmod pmcdirect");
		}
		EXPECT_NOTHING_TAKEN();
	}
	EXPECT_LE(10, refused);
	EXPECT_RUNS(LOAD_MODULE("") " && insmod " MODULES "pmcdirect_client.ko");
}

int main(int argc, char **argv)
{
	if (shell("rmmod pmcdirect && " LOAD_FAULTY))
		errx(KSFT_FAIL, "%s", said);
	/* Its extra headers change the symbols' checksums. */
	load_client(MODULE_INIT_IGNORE_MODVERSIONS);
	return run_without_watchdog(argc, argv);
}
