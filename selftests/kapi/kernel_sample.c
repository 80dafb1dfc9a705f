// SPDX-License-Identifier: GPL-2.0
/* Samplers on one CPU. Needs a machine whose clocks all follow its instructions. */
#include "lib/client.h"

#define HZ	1000

/* perf's handler stops AMD's counters only by the global control, which Linux 5.19 began to use. */
#ifdef __x86_64__
#define CALLBACK_IS_COUNTED \
	(!is_intel() && (!strcmp(describe(0).pmu, "amd_perfmon_v1") || kernel_is_before("5.19")))
#else
#define CALLBACK_IS_COUNTED	false
#endif

/* RISC-V's driver has no operation that stops them all. */
#ifdef __riscv
#define PMU_CAN_BE_DISABLED	false
#else
#define PMU_CAN_BE_DISABLED	true
#endif

/* Kernel code never causes it, so the count alone cannot show that its counter was stopped. */
#define RARE_EVENT	WORK ":u"

/* Arm's driver tells only in its message at boot. */
static bool overflow_is_nmi(void)
{
#ifdef __x86_64__
	return true;
#else
	return !shell("dmesg | grep -q 'PMU driver.*using NMIs'");
#endif
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void spin_ms(int duration)
{
	int64_t end = now_ms() + duration;

	while (now_ms() < end)
		spin(50000);
}

/* Samples in a second, once the sampler has had a few to follow a change. */
static int rate_of(int fd)
{
	int64_t start;

	spin_ms(10);
	ASK(fd, SEEN);
	start = now_ns();
	spin_ms(100);
	return ASK(fd, SEEN)->seen.samples[0] * 1000000000LL / (now_ns() - start);
}

#define EXPECT_NEAR(wanted, value, percent) do {				\
	int64_t value_ = (value);						\
										\
	EXPECT_LE((wanted) * (100 - (percent)) / 100, value_);			\
	EXPECT_GE((wanted) * (100 + (percent)) / 100, value_);			\
} while (0)

TEST(a_sample_says_where_when_and_who)
{
	int fd = NEW_CLIENT(START, .hz = HZ);
	struct client_seen seen;

	EXPECT_NEAR(HZ, rate_of(fd), 5);
	seen = answer.seen;
	EXPECT_EQ(0, seen.malformed);
	EXPECT_EQ(getpid(), seen.pid);
	EXPECT_NEAR(seen.samples[0], seen.in_user_mode, 10);
	EXPECT_GE(now_ns(), seen.time_ns);
	EXPECT_LE(now_ns() - 5000000, seen.time_ns);
	EXPECT_EQ(0, seen.with_mhz + seen.nr_user_frames + seen.lost);
	EXPECT_EQ(overflow_is_nmi() ? seen.samples[0] : 0, seen.in_nmi);
}

TEST(other_rates_are_met_too)
{
	int fd = NEW_CLIENT(START, .hz = 300);

	EXPECT_NEAR(300, rate_of(fd), 5);
	ASK(fd, START, .hz = 5000);
	EXPECT_NEAR(5000, rate_of(fd), 5);
}

TEST(a_callback_within_its_share_does_not_lower_the_rate)
{
	int fd = NEW_CLIENT(START, .hz = 200, .delay_ms = 1);

	spin_ms(30);
	EXPECT_NEAR(200, (rate_of(fd) + rate_of(fd) + rate_of(fd)) / 3, 5);
	EXPECT_EQ(0, answer.seen.lost);
}

#ifdef __riscv
TEST(it_survives_deep_idle_a_stray_interrupt_and_perfs_legacy_mode)
{
	int fd;

	write_file(PERF_USER_ACCESS, "2");
	fd = NEW_CLIENT(START, .hz = HZ);
	write_file(PERF_USER_ACCESS, PERF_USER_ACCESS_DEFAULT);
	ask_test_module(TEST_DEEP_IDLE, 0);
	EXPECT_NEAR(HZ, rate_of(fd), 5);
	ask_test_module(TEST_STRAY_INTERRUPT, 0);
	EXPECT_NEAR(HZ, rate_of(fd), 5);
}
#endif

#ifdef __x86_64__
#include <cpuid.h>

/* The model's core clock at its first ratio. */
#define RATIO		24
#define RATIO_MHZ	1500

static bool has_aperf(void)
{
	unsigned int eax, ebx, ecx = 0, edx;

	__get_cpuid(6, &eax, &ebx, &ecx, &edx);
	return ecx & 1;
}

/* On Intel the second has no reference cycles left, and has to rescale. */
TEST(the_rate_holds_when_the_clock_halves_and_doubles)
{
	int fds[] = { NEW_CLIENT(START, .hz = HZ, .flags = MHZ), NEW_CLIENT(START, .hz = HZ) };
	static const unsigned int ratios[] = { RATIO / 2, RATIO * 2, RATIO };

	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		ask_test_module(TEST_SET_RATIO, ratios[i]);
		EXPECT_NEAR(HZ, rate_of(fds[1]), 5);
		EXPECT_NEAR(HZ, rate_of(fds[0]), 5);
		EXPECT_EQ(has_aperf() ? answer.seen.samples[0] : 0, answer.seen.with_mhz);
		if (has_aperf())
			EXPECT_NEAR(RATIO_MHZ * ratios[i] / RATIO, answer.seen.mhz, 2);
	}
}

#else
/* The emulated core runs at 1 GHz. */
TEST(the_speed_is_given_on_request)
{
	int fd = NEW_CLIENT(START, .hz = HZ, .flags = MHZ);

	rate_of(fd);
	EXPECT_NEAR(answer.seen.samples[0], answer.seen.with_mhz, 2);
	EXPECT_NEAR(1000, answer.seen.mhz, 5);
}
#endif

TEST(idle_time_does_not_change_the_period)
{
	int fd = NEW_CLIENT(START, .hz = HZ, .flags = MHZ);
	int64_t busy_ns = 0, samples = 0, start;
	unsigned int busy;

	rate_of(fd);
	busy = answer.seen.mhz;
	for (int i = 0; i < 20; i++) {
		usleep(20000);
		ASK(fd, SEEN);
		start = now_ns();
		spin_ms(5);
		samples += ASK(fd, SEEN)->seen.samples[0];
		busy_ns += now_ns() - start;
		/* Both are 0 on a CPU that cannot tell its speed. */
		EXPECT_NEAR(busy, answer.seen.mhz, 10);
	}
	EXPECT_NEAR(HZ, samples * 1000000000 / busy_ns, 15);
}

static unsigned long samples_in(const char *chain)
{
	shell("awk '/%s/ { sum += $NF } END { print sum + 0 }' /proc/flame", chain);
	return atol(said);
}

#define IN_CLIENT(name)	name " .pmcdirect_client."

TEST(the_example_finds_a_known_chain_and_its_split)
{
	unsigned long heavy, light;
	int fd = new_client();

	EXPECT_RUNS("insmod " MODULES "flame.ko hz=1999");
	for (int i = 0; i < 10; i++)
		ASK(fd, CHAIN, .turns = 1700000 + 12345 * i);
	heavy = samples_in(IN_CLIENT("client_ioctl") ".*;" IN_CLIENT("outer") ";"
			   IN_CLIENT("middle") ";" IN_CLIENT("heavy") " [0-9]*$");
	light = samples_in(IN_CLIENT("outer") ";" IN_CLIENT("middle") ";" IN_CLIENT("light") " ");
	EXPECT_LT(50, light);
	EXPECT_NEAR(3 * light, heavy, 15);
	EXPECT_NEAR(heavy, samples_in(IN_CLIENT("heavy")), 3);
	EXPECT_RUNS("rmmod flame");
	EXPECT_NE(0, shell("insmod " MODULES "flame.ko hz=0"));
}

#ifdef __arm__
#define FRAMED	__attribute__((noipa, optimize("no-omit-frame-pointer"), target("arm")))
#else
#define FRAMED	__attribute__((noipa, optimize("no-omit-frame-pointer")))
#endif

static uintptr_t returns[2];

static FRAMED void inner(void)
{
	returns[0] = (uintptr_t)__builtin_return_address(0);
	now_ms();
	for (volatile int i = 0; i < 3000000; i++)
		;
}

static FRAMED void outer(void)
{
	returns[1] = (uintptr_t)__builtin_return_address(0);
	inner();
	asm volatile("");
}

TEST(user_frames_are_given_on_request)
{
	int fd = NEW_CLIENT(START, .hz = HZ, .flags = USER_FRAMES);
	struct client_seen seen;

	outer();
	seen = ASK(fd, SEEN)->seen;
	EXPECT_EQ(0, seen.malformed);
	EXPECT_GT(256, seen.user_frames[true][0] - (uintptr_t)inner);
	EXPECT_EQ(returns[0], seen.user_frames[true][1]);
	EXPECT_EQ(returns[1], seen.user_frames[true][2]);

	/* In the kernel, they begin where the system call will return. */
	MUST(syscall(SYS_ioctl, fd, CLIENT_CHAIN, &(struct client_request){ .turns = 1000000 }));
	EXPECT_GT(256, ASK(fd, SEEN)->seen.user_frames[false][0] - ((uintptr_t)syscall & ~1));
}

TEST(a_slow_callback_is_throttled_and_the_loss_is_counted)
{
	int fd = NEW_CLIENT(START, .hz = HZ, .delay_ms = 3);
	int64_t start = now_ms(), elapsed;

	spin_ms(300);
	elapsed = now_ms() - start;
	ASK(fd, SEEN);
	EXPECT_LT(10, answer.seen.delivered);
	EXPECT_GE(elapsed / 4 + 3, answer.seen.delivered * 3);
	EXPECT_NEAR(elapsed, answer.seen.delivered + answer.seen.lost, 10);
}

TEST(a_set_can_be_read_in_the_callback)
{
	int fd = NEW_CLIENT(OPEN, .events = "instructions:uk");

	ASK(fd, START, .hz = HZ);
	rate_of(fd);
	EXPECT_NEAR(answer.seen.samples[0], answer.seen.sound_deltas, 2);

	ASK(fd, MEASURE, .context = IN_CALLBACK, .turns = 1000);
	if (CALLBACK_IS_COUNTED) {
		EXPECT_EQ(0, answer.flags);
		EXPECT_LE(2000, answer.counts[0]);
		EXPECT_GE(2200, answer.counts[0]);
	} else {
		EXPECT_EQ(PMCD_INVALID, answer.flags);
	}
}

static unsigned int flags_in(int fd, enum client_context context)
{
	return ASK(fd, MEASURE, .context = context, .turns = 1000)->flags;
}

TEST(a_stopped_counter_is_flagged_in_a_samplers_callback)
{
	int fd = NEW_CLIENT(OPEN, .events = RARE_EVENT);

	ASK(fd, START, .hz = HZ);
	EXPECT_EQ(CALLBACK_IS_COUNTED ? 0 : PMCD_INVALID, flags_in(fd, IN_CALLBACK));
}

TEST(so_it_is_in_the_callback_of_any_perf_event)
{
	int fd = NEW_CLIENT(OPEN, .events = RARE_EVENT);

	ASK(fd, START_RIVAL, .context = IN_CALLBACK);
	EXPECT_EQ(CALLBACK_IS_COUNTED ? 0 : PMCD_INVALID, flags_in(fd, IN_CALLBACK));
}

TEST(so_it_is_while_perf_has_disabled_the_pmu)
{
	int fd = NEW_CLIENT(OPEN, .events = RARE_EVENT);

	ASK(fd, START_RIVAL);
	EXPECT_EQ(PMU_CAN_BE_DISABLED ? PMCD_INVALID : 0, flags_in(fd, WITH_PMU_DISABLED));
#ifdef __x86_64__
	EXPECT_EQ(PMCD_INVALID, flags_in(fd, ROUND_AN_NMI));
#endif
}

#ifdef __x86_64__
TEST(a_clock_runs_on_and_hides_no_stopped_counter)
{
	int fd = NEW_CLIENT(OPEN, .events = "tsc:uk");

	ASK(fd, START_RIVAL);
	EXPECT_EQ(0, flags_in(fd, WITH_PMU_DISABLED));
	EXPECT_LE(2000, answer.counts[0]);
	ASK(fd, OPEN, .events = "tsc:uk," RARE_EVENT);
	EXPECT_EQ(PMCD_INVALID, flags_in(fd, WITH_PMU_DISABLED));
}
#endif

TEST(a_true_zero_is_valid)
{
	int fd = NEW_CLIENT(OPEN, .events = RARE_EVENT);
	bool unfiltered = answer.flags & PMCD_UNFILTERED, nmi = overflow_is_nmi();

	EXPECT_EQ(0, flags_in(fd, WITHOUT_INTERRUPTS));
	if (!unfiltered)
		EXPECT_EQ(0, answer.counts[0]);

	/* From one callback to the next, the counter is stopped at both ends, but has run. */
	ASK(fd, START, .hz = HZ);
	ASK(fd, CHAIN, .turns = 3000000);
	if (nmi)
		ASK(fd, MEASURE, .context = WITHOUT_INTERRUPTS, .turns = 3000000);
	EXPECT_LT(10, ASK(fd, SEEN)->seen.samples[0]);
	EXPECT_EQ(answer.seen.samples[0] - 1, answer.seen.sound_deltas);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
