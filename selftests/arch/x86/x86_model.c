// SPDX-License-Identifier: GPL-2.0
/* The emulator's PMU, judged by the stock kernel's perf alone. It opens no set. */
#include "lib/perf.h"
#include "models.h"

#define TURNS	10000000

static __attribute__((noipa)) uint64_t count_of(int fd, uint64_t turns)
{
	uint64_t before = perf_read(fd).count;

	spin(turns);
	return perf_read(fd).count - before;
}

static uint64_t count_of_loop(int fd)
{
	uint64_t count = count_of(fd, TURNS + 1) - count_of(fd, 1);

	close(fd);
	return count;
}

/* On a hybrid CPU, a generic event is one of the big cores'. */
FIXTURE(model) { };
FIXTURE_SETUP(model) { move_to(0); }
FIXTURE_TEARDOWN(model) { }

TEST_F(model, a_loop_is_counted_exactly)
{
	EXPECT_EQ(2 * TURNS, count_of_loop(PERF_OPEN(-1, PERF_GENERIC(INSTRUCTIONS))));
	EXPECT_EQ(6 * TURNS, count_of_loop(PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES))));
	if (is_intel())
		EXPECT_EQ(4 * TURNS, count_of_loop(PERF_OPEN(-1, PERF_GENERIC(REF_CPU_CYCLES))));
}

TEST_F(model, so_are_its_branches)
{
	EXPECT_EQ(TURNS, count_of_loop(PERF_OPEN(-1, PERF_GENERIC(BRANCH_INSTRUCTIONS))));
}

/* The loop has 20,000 times 1000 instructions. A rare event may be one off in each count. */
#define EXPECT_RATE(per_1000, ...) \
	EXPECT_GE(2, llabs((int64_t)count_of_loop(PERF_OPEN(-1, __VA_ARGS__)) - \
			   (int64_t)((per_1000) * (2 * TURNS / 1000))))
#define RAW(code)	.type = PERF_TYPE_RAW, .config = (code)
#define READ_MISSES(cache) \
	.type = PERF_TYPE_HW_CACHE, \
	.config = PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16

TEST_F(model, a_core_counts_its_own_events_and_no_others)
{
	/* Each switch writes the counter, which then forgets the fraction of an event. */
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 99 }));
	switch (cpu_model()) {
	case SKYLAKE:
	case SAPPHIRE_RAPIDS:
	case ALDER_LAKE:
		EXPECT_RATE(2.5, PERF_GENERIC(CACHE_MISSES));
		EXPECT_RATE(1.5, READ_MISSES(LL));
		__attribute__((fallthrough));
	case CASCADE_LAKE:
		EXPECT_RATE(0.45, READ_MISSES(DTLB));
		/* No list has this mask, which adds up scalar and 128-bit doubles. */
		EXPECT_RATE(40 + 10, RAW(0x05c7));
		/* The machine clears for self-modifying code have the rate that the code gives. */
		EXPECT_RATE(0.1 + 0xc304 / 1e5, RAW(0x04c3));
		EXPECT_RATE(0, RAW(0xff45));
		break;
	case ZEN_1:
	case ZEN_4:
		EXPECT_RATE(10, PERF_GENERIC(CACHE_MISSES));
		EXPECT_RATE(0.6, READ_MISSES(DTLB));
		EXPECT_RATE(180, RAW(0xff03));
		EXPECT_RATE(cpu_model() == ZEN_1 ? 750 : 0, RAW(0x0287));
		break;
	default:
		EXPECT_RATE(0, RAW(0x05c7));
		return;
	}
	EXPECT_RATE(500 / 32.0, PERF_GENERIC(BRANCH_MISSES));
}

TEST_F(model, only_the_cloud_has_a_counter_that_stands_still)
{
	int fds[4], still = 0;

	/* The threshold keeps these off the fixed counter. The watchdog may hold a general one. */
	for (int i = 0; i < 3 + is_intel(); i++)
		fds[i] = PERF_OPEN(-1, RAW(0x010000c0), .pinned = 1);
	for (int i = 0; i < 3 + is_intel(); i++)
		still += !count_of(fds[i], 1000);
	EXPECT_EQ(cpu_model() == CASCADE_LAKE, still);
}

/* Returns the percentage of a loop's reference cycles in which Skylake's thread ran alone. */
static uint64_t percent_alone(void)
{
	return count_of_loop(PERF_OPEN(-1, RAW(0x023c))) * 125 * 100 / (4 * TURNS);
}

TEST_F(model, a_busy_sibling_shows)
{
	pid_t sibling;

	if (peek("/sys/devices/system/cpu/smt/active") != '1')
		return;
	EXPECT_LT(50, percent_alone());
	sibling = SPAWN(move_to(1); raise(SIGSTOP); spin(UINT64_MAX));
	MUST(waitpid(sibling, NULL, WUNTRACED));
	kill(sibling, SIGCONT);
	usleep(100000);
	EXPECT_EQ(0, percent_alone());
	kill(sibling, SIGKILL);
}

static __attribute__((noipa)) uint64_t branches_of_every_kind(int fd, uint64_t turns)
{
	uint64_t before = perf_read(fd).count;

	/* A call, a return, a jump, an indirect jump, one that is not taken, and a loop. */
	asm volatile("sub $128, %%rsp\n"
		     "1: call 5f; jmp 2f\n"
		     "5: ret\n"
		     "2: lea 3f(%%rip), %%rax; jmp *%%rax\n"
		     "3: jrcxz 4f; loop 1b\n"
		     "4: add $128, %%rsp" : "+c" (turns) : : "rax", "cc");
	return perf_read(fd).count - before;
}

TEST_F(model, every_kind_of_near_branch_counts)
{
	int fd = PERF_OPEN(-1, PERF_GENERIC(BRANCH_INSTRUCTIONS));

	EXPECT_EQ(6000, branches_of_every_kind(fd, 1001) - branches_of_every_kind(fd, 1));
}

TEST_F(model, modes_and_cpus_are_told_apart)
{
	int kernel = PERF_OPEN(-1, PERF_GENERIC(INSTRUCTIONS), .exclude_user = 1);
	int elsewhere = PERF_OPEN(1, PERF_GENERIC(INSTRUCTIONS));

	EXPECT_GT(TURNS / 5, count_of(kernel, TURNS));
	EXPECT_LT(100, count_of(kernel, 1));
	EXPECT_GT(TURNS / 100, count_of(elsewhere, TURNS));
}

static __attribute__((noipa, aligned(64))) void sampled_loop(void)
{
	spin(TURNS);
}

TEST_F(model, samples_come_at_the_period_and_in_the_loop)
{
	long size = sysconf(_SC_PAGESIZE);
	struct perf_event_attr attr = {
		PERF_GENERIC(INSTRUCTIONS), .size = sizeof(attr), .exclude_kernel = 1,
		.sample_period = TURNS / 20, .sample_type = PERF_SAMPLE_IP,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct perf_event_mmap_page *page = mmap(NULL, 2 * size, PROT_READ, MAP_SHARED, fd, 0);
	struct { struct perf_event_header header; uint64_t ip; } *samples = (void *)page + size;

	ASSERT_NE(MAP_FAILED, page);
	sampled_loop();
	ASSERT_EQ(40 * sizeof(*samples), page->data_head);
	for (int i = 0; i < 39; i++)
		EXPECT_GT(64, samples[i].ip - (uintptr_t)sampled_loop);
}

static long nmis_on_cpu0(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[256];
	long count = -1;

	while (fgets(line, sizeof(line), file) && sscanf(line, " NMI: %ld", &count) != 1)
		;
	fclose(file);
	return count;
}

/* Its period is seconds of the TSC's rate, so hurry the core's clock. */
TEST_F(model, the_watchdog_gets_its_nmis)
{
	long before;

	if (cpu_model() == CASCADE_LAKE)
		write_file(WATCHDOG, "1");
	ASSERT_EQ('1', peek(WATCHDOG));
	before = nmis_on_cpu0();
	ask_test_module(TEST_SET_RATIO, 255);
	while (nmis_on_cpu0() == before)
		spin(TURNS);
	ask_test_module(TEST_SET_RATIO, 24);
	EXPECT_LE(0, before);
}

TEST_HARNESS_MAIN
