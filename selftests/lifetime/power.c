// SPDX-License-Identifier: GPL-2.0
/* Counts and access survive hotplug and suspend. Disruptive: for guests only. */
#include "lib/perf.h"

FIXTURE(power) {
	struct pmcd *thread;
	struct pmcd *cpus;
};

FIXTURE_VARIANT(power) {
	bool with_perf;
};

FIXTURE_VARIANT_ADD(power, alone) { false };
FIXTURE_VARIANT_ADD(power, with_perf) { true };

FIXTURE_SETUP(power)
{
	if (variant->with_perf && !perf_has_driver())
		SKIP(return, "perf has no driver");
	self->thread = open_set(WORK ",cycles", NULL);
	self->cpus = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_CPUS));
	if (variant->with_perf)
		PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES));
}

FIXTURE_TEARDOWN(power)
{
	write_file(CPU1, "1");
}

static void work_on_both(void)
{
	move_to(0);
	work(1);
	move_to(1);
	work(2);
}

#define EXPECT_SURVIVES(...) do {						\
	struct sample sample =							\
		MEASURE(self->thread, work_on_both(); __VA_ARGS__; work(4); work_on_both()); \
										\
	EXPECT_EQ(10, work_of(sample));						\
	EXPECT_EQ(10, work_in(total(self->thread)));				\
	EXPECT_EQ(10, work_among_others(total(self->cpus)));		\
	EXPECT_LT(1000, MEASURE(self->thread, spin(100000)).counts[1]);		\
} while (0)

TEST_F(power, hotplug)
{
	EXPECT_SURVIVES(write_file(CPU1, "0"); write_file(CPU1, "1"));
}

/* The kernel's own rehearsal: all of the sleep but the firmware's part. */
static void rehearse(const char *depth, const char *state)
{
	write_file("/sys/module/suspend/parameters/pm_test_delay", "0");
	write_file("/sys/power/pm_test", depth);
	write_file("/sys/power/state", state);
	write_file("/sys/power/pm_test", "none");
}

TEST_F(power, hibernation)
{
	EXPECT_SURVIVES(move_to(0); rehearse("core", "disk"));
}

TEST_F(power, suspend)
{
	if (access(WAKE_ALARM, W_OK))
		SKIP(return, "nothing could wake the machine");
	EXPECT_SURVIVES(move_to(0); suspend());
}

TEST(a_cpu_that_was_offline_at_the_open_joins_in)
{
	struct pmcd *thread, *cpus;

	write_file(CPU1, "0");
	EXPECT_EQ(-ENXIO, try_open(WORK, OPTIONS(.cpus = "1")));
	EXPECT_ERROR_SAYS("CPU 1 is offline");
	thread = open_set(WORK, NULL);
	cpus = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_CPUS));
	write_file(CPU1, "1");
	work_on_both();
	EXPECT_EQ(3, work_in(total(thread)));
	EXPECT_EQ(3, work_among_others(total(cpus)));
}

TEST(a_set_closed_while_a_cpu_is_offline_leaves_nothing_there)
{
	unsigned int room = perf_room(1);
	struct pmcd *set = open_set(WORK ",cycles", NULL);

	write_file(CPU1, "0");
	pmcd_close(set);
	write_file(CPU1, "1");
	EXPECT_EQ(room, perf_room(1));
}

static volatile bool unplugging = true;

static void *unplug_often(void *unused)
{
	for (int i = 0; i < 4; i++) {
		write_file(CPU1, "0");
		write_file(CPU1, "1");
	}
	unplugging = false;
	return unused;
}

/* The open waits for hotplug after it has seen the CPU online, and then has none to ask. */
TEST(a_set_whose_only_cpu_goes_offline_during_the_open_is_refused)
{
	pthread_t thread;
	int wrong = 0;

	move_to(0);
	thread = start_thread(unplug_often, NULL);
	while (unplugging) {
		struct pmcd_event event = { .flags = PMCD_EVENT_USER, .type = PMCD_TYPE_RAW,
					    .config = ~0ULL >> 1 };
		struct pmcd_config config = {
			.size = sizeof(config), .nr_events = 1, .events = (uintptr_t)&event,
			.cpus = (uintptr_t)"\2", .cpus_size = 1, .flags = PMCD_CHECK_ONLY,
		};
		int fd = open_device();

		wrong += !ioctl(fd, PMCD_IOC_CONFIGURE, &config);
		close(fd);
	}
	join(thread);
	EXPECT_EQ(0, wrong);
}

TEST_HARNESS_MAIN
