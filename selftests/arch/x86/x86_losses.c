// SPDX-License-Identifier: GPL-2.0
/* Counters that are taken from a set, and opens that must not burden others. */
#include "lib/perf.h"

#define GENERAL	"r010000c0:f"

/* Older pinned events come first when they are enabled, and perf tells nobody. */
static unsigned int open_rivals(int *fds)
{
	unsigned int count = describe(0).general_counters;

	for (unsigned int i = 0; i < count; i++)
		fds[i] = PERF_OPEN(0, PERF_SPARE, .pinned = 1, .disabled = 1);
	return count;
}

static void evict(const int *fds, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		MUST(ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0));
	for (unsigned int i = 0; i < count; i++)
		close(fds[i]);
}

TEST(a_new_set_does_not_get_a_counter_that_perf_has_evicted)
{
	int fds[32];
	unsigned int count = open_rivals(fds);
	struct pmcd *old, *new;

	move_to(0);
	old = open_set(GENERAL, NULL);
	evict(fds, count);
	EXPECT_EQ(-1, work_of(MEASURE(old, work(1))));

	new = open_set(GENERAL, NULL);
	EXPECT_EQ(3, work_of(MEASURE(new, work(3))));
	EXPECT_EQ(-1, work_of(MEASURE(old, work(1))));
}

static uint64_t calls_to_set_up_buffers(const char *events)
{
	ask_test_module(TEST_COUNT_SETUPS, true);
	pmcd_check(events, NULL);
	return ask_test_module(TEST_COUNT_SETUPS, false);
}

/* Each time it does, perf flushes the TLB of every CPU once for every CPU. */
TEST(perf_sets_up_its_buffers_once_for_a_request)
{
	EXPECT_EQ(1, calls_to_set_up_buffers("cycles,instructions,cycles:k"));
}

static void *hold_mmap_lock(void *unused)
{
	ask_test_module(TEST_HOLD_MMAP_LOCK, 4000);
	return unused;
}

/* With no library, which would wait for the lock sooner. */
static void configure_while_locked(void)
{
	struct pmcd_event event = { .flags = PMCD_EVENT_USER };
	struct pmcd_config config = {
		.size = sizeof(config), .nr_events = 1, .events = (uintptr_t)&event, .reader = 1,
	};
	int fd = open_device();

	start_thread(hold_mmap_lock, NULL);
	usleep(300000);
	MUST(ioctl(fd, PMCD_IOC_CONFIGURE, &config));
}

TEST(a_process_that_holds_its_own_mmap_lock_holds_up_no_other)
{
	pid_t slow = SPAWN(configure_while_locked());
	int64_t start;

	usleep(1000000);
	start = now_ms();
	EXPECT_EQ(0, try_open("cycles", NULL));
	EXPECT_GT(2000, now_ms() - start);
	EXPECT_EQ(0, waitpid(slow, NULL, WNOHANG));
	EXPECT_EQ(0, wait_for(slow));
}

int main(int argc, char **argv)
{
	return run_without_watchdog(argc, argv);
}
