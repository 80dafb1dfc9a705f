// SPDX-License-Identifier: GPL-2.0
/*
 * What is particular to x86, on every part that has a perf driver. For guests
 * only: in the model an instruction takes 3 cycles and 2 reference cycles.
 */
#include "lib/perf.h"
#include "models.h"

#define TURNS		1000000
#define INSTRUCTIONS	(2 * TURNS)
#define WHOLE_CORE	"CPU_CLK_UNHALTED.THREAD_ALL"

static bool has_aperf(void)
{
	return cpuid_of(6, 2) & 1;
}

static bool has_any_thread(void)
{
	return is_intel() && !(cpuid_of(0xa, 3) & 1 << 15);
}

static bool has_skylakes_core(void)
{
	return cpu_model() == SKYLAKE || cpu_model() == CASCADE_LAKE;
}

static void set_rdpmc(const char *value)
{
	write_file(peek(PERF_USER_ACCESS) ? PERF_USER_ACCESS :
		   "/sys/bus/event_source/devices/cpu_core/rdpmc", value);
}

FIXTURE(either) {
	const struct pmcd_options *options;
};

FIXTURE_VARIANT(either) {
	struct pmcd_options options;
};

FIXTURE_VARIANT_ADD(either, shared) { { sizeof(struct pmcd_options) } };
FIXTURE_VARIANT_ADD(either, exclusive) { { sizeof(struct pmcd_options), PMCD_EXCLUSIVE } };

FIXTURE_SETUP(either)
{
	self->options = &variant->options;
	write_file(WATCHDOG, self->options->flags ? "0" : "1");
}

FIXTURE_TEARDOWN_PARENT(either)
{
	write_file(WATCHDOG, "1");
}

/* What TURNS more turns of the loop add to an event, on each of two CPUs. */
static int64_t count_of_loop(const char *event, const struct pmcd_options *options)
{
	struct pmcd_options both = *options;
	int64_t counts[2];
	struct pmcd *set;

	both.cpus = "0-1";
	set = open_set(event, &both);
	for (int cpu = 0; cpu < 2; cpu++) {
		struct sample longer, shorter;

		move_to(cpu);
		do {
			longer = measure_loop(set, TURNS + 1);
			shorter = measure_loop(set, 1);
		} while ((longer.flags | shorter.flags) == PMCD_SWITCHED);
		counts[cpu] = longer.counts[0] - shorter.counts[0];
	}
	pmcd_close(set);
	return counts[0] == counts[1] ? counts[0] : -1;
}

/* A tick takes 62.5 instructions, so the count is rounded to hundreds. */
static uint64_t crystal_ticks_of_loop(const struct pmcd_options *options)
{
	struct pmcd *set = open_set("r013c:f", options);
	uint64_t ticks = measure_loop(set, TURNS).counts[0];

	pmcd_close(set);
	return (ticks + 50) / 100 * 100;
}

TEST_F(either, each_name_reads_its_own_counter)
{
	EXPECT_EQ(INSTRUCTIONS, count_of_loop("instructions", self->options));
	EXPECT_EQ(INSTRUCTIONS, count_of_loop("rc0", self->options));
	EXPECT_EQ(3 * INSTRUCTIONS, count_of_loop("cycles", self->options));
	if (is_intel()) {
		EXPECT_EQ(2 * INSTRUCTIONS, count_of_loop("ref-cycles", self->options));
		/* On Skylake's cores, this code counts the ticks of a crystal. */
		EXPECT_EQ(2 * INSTRUCTIONS, has_skylakes_core() ?
			  125 * crystal_ticks_of_loop(self->options) :
			  (uint64_t)count_of_loop("r013c:f", self->options));
	}
}

TEST_F(either, raw_codes_keep_their_fields)
{
	/* Cycles in which an instruction retires, in which none does, and in which two do. */
	EXPECT_EQ(INSTRUCTIONS, count_of_loop("r010000c0:f", self->options));
	EXPECT_EQ(2 * INSTRUCTIONS, count_of_loop("r018000c0:f", self->options));
	EXPECT_EQ(0, count_of_loop("r020000c0:f", self->options));
	/* How often a run of the second kind begins. */
	EXPECT_EQ(INSTRUCTIONS, count_of_loop("r018400c0:f", self->options));
	EXPECT_EQ(0, count_of_loop("r77c0:f", self->options));

	EXPECT_EQ(-EINVAL, try_open("r1000c0", self->options));
	EXPECT_ERROR_SAYS("'r1000c0'");
}

TEST_F(either, a_code_that_may_need_a_certain_counter_needs_perf_or_force)
{
	EXPECT_EQ(self->options->flags ? -EOPNOTSUPP : 0,
		  try_open("r0148", OPTIONS(.flags = self->options->flags, .cpus = "0")));
	EXPECT_EQ(0, try_open("r0148:f", self->options));
	/* This one suits any, but there they all have an erratum. */
	EXPECT_EQ(self->options->flags && __builtin_cpu_is("nehalem") ? -EOPNOTSUPP : 0,
		  try_open("r010000c0", self->options));
}

/* To perf, the first is the branch records, with the index of a counter that is not there. */
TEST_F(either, perfs_make_believe_events_are_refused)
{
	int expected = is_intel() ? -EINVAL : 0;

	EXPECT_EQ(expected, try_open("r1b00:f", self->options));
	EXPECT_EQ(expected, try_open("r0400:f", self->options));
}

TEST_F(either, the_whole_core_is_counted_or_refused)
{
	if (has_any_thread()) {
		EXPECT_EQ(6 * INSTRUCTIONS, count_of_loop(WHOLE_CORE, self->options));
	} else {
		EXPECT_EQ(-EOPNOTSUPP, try_open(WHOLE_CORE, self->options));
		EXPECT_ERROR_SAYS("no AnyThread: the nearest that it has is 'cycles'");
		EXPECT_EQ(-EOPNOTSUPP, try_open("r2000c0", self->options));
		EXPECT_ERROR_SAYS("the nearest is rc0");
	}
}

TEST_F(either, clocks_show_the_speed)
{
	struct sample sample;
	struct pmcd *set = open_set("tsc,cycles", self->options);
	uint64_t outer = __builtin_ia32_rdtsc();

	sample = measure_loop(set, TURNS);
	outer = __builtin_ia32_rdtsc() - outer;
	EXPECT_EQ(0, pmcd_properties(set));
	EXPECT_LT(TURNS / 10, sample.counts[0]);
	EXPECT_GT(outer, sample.counts[0]);
	pmcd_close(set);

	if (!has_aperf()) {
		EXPECT_EQ(-EOPNOTSUPP, try_open("mperf", self->options));
		EXPECT_ERROR_SAYS("'pmcdirect list'");
		return;
	}

	set = open_set("aperf,mperf,instructions", self->options);
	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set));
	move_to(0);
	for (int ratio = 48; ratio >= 24; ratio /= 2) {
		ask_test_module(TEST_SET_RATIO, ratio);
		sample = MEASURE(set, work(5));
		EXPECT_EQ(0, sample.flags & PMCD_INVALID);
		EXPECT_EQ(ratio, (16 * sample.counts[0] + sample.counts[1] / 2) / sample.counts[1]);
		EXPECT_EQ(5, work_in(sample.counts[2]));
	}
}

TEST_F(either, suspend_loses_nothing)
{
	struct pmcd *set = open_set("instructions,r010000c0:f,tsc", self->options);
	struct sample sample;

	move_to(0);
	sample = MEASURE(set, work(2); suspend(); work(3); move_to(1); work(4));
	EXPECT_EQ(9, work_of(sample));
	EXPECT_EQ(9, work_in(sample.counts[1]));
	EXPECT_GT(1ULL << 40, sample.counts[2]);
}

TEST_F(either, rdpmc_turned_off_is_named)
{
	set_rdpmc("0");
	EXPECT_EQ(-EACCES, try_open("cycles", self->options));
	set_rdpmc("1");
	EXPECT_ERROR_SAYS("echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc");
	EXPECT_EQ(0, try_open("cycles", self->options));
}

TEST(a_missing_event_gets_a_substitute_only_if_that_means_the_same)
{
	if (is_intel()) {
		int of_cache = cpuid_of(0xa, 1) & 1 << 4 ? -EOPNOTSUPP : 0;

		EXPECT_EQ(of_cache, try_open("cache-misses", NULL));
		if (of_cache)
			EXPECT_ERROR_SAYS("'pmcdirect list'");
		EXPECT_EQ(of_cache, try_open("r412e", NULL));
		/* Where CPUID denies a Nehalem these, perf has other codes for them. */
		EXPECT_EQ(0, try_open("branch-misses", NULL));
		EXPECT_EQ(0, try_open("branch-load-misses", NULL));
	} else if (cpu_model() != ZEN_4) {
		EXPECT_EQ(-EOPNOTSUPP, try_open("ref-cycles", NULL));
		EXPECT_ERROR_SAYS(has_aperf() ? "'mperf' counts the same" : "'pmcdirect list'");
	}
	EXPECT_EQ(-EINVAL, try_open("tsc:k", NULL));
	EXPECT_ERROR_SAYS("both modes");
}

TEST(the_commonest_names_of_a_model_need_no_libpfm4)
{
	struct pmcd_event event = { };
	bool known = __builtin_cpu_is("skylake");

	EXPECT_EQ(known ? 0 : -EINVAL, pmcd_parse_event("cpu/uops_issued.any/k", &event));
	EXPECT_EQ(known, event.config == 0x10e && event.flags == PMCD_EVENT_KERNEL);
}

TEST(the_whole_core_needs_cap_perfmon)
{
	struct stat device;

	MUST(stat(PMCD_DEVICE, &device));
	become_nobody(device.st_gid);
	EXPECT_EQ(-EPERM, try_open(WHOLE_CORE, NULL));
	EXPECT_ERROR_SAYS("whole core");
}

TEST(the_watchdog_keeps_its_counter_and_is_named)
{
	EXPECT_EQ(-EBUSY, try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_ERROR_SAYS("sysctl kernel.nmi_watchdog=0");
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, 16), NULL));
	EXPECT_ERROR_SAYS("the NMI watchdog holds 1");
	EXPECT_EQ('1', peek(WATCHDOG));
}

static uint32_t slot_of(struct pmcd *set)
{
	return page_of(set)->terms[0].place;
}

/* perf packs its events from the bottom, so ours moves when an earlier one goes. */
TEST(a_counter_may_move_in_the_middle_of_a_sample)
{
	int earlier = PERF_OPEN(0, PERF_SPARE, .pinned = 1);
	struct sample sample;
	struct pmcd *set;
	uint32_t slot;

	move_to(0);
	set = open_set("r010000c0", NULL);
	slot = slot_of(set);
	sample = MEASURE(set, work(2); close(earlier);
			 close(PERF_OPEN(0, PERF_GENERIC(CPU_CYCLES), .pinned = 1)); work(3));
	EXPECT_NE(slot, slot_of(set));
	EXPECT_EQ(5, work_of(sample));
}

static volatile int go;

static void *read_when_told(void *unused)
{
	move_to(1);
	for (go = 1; go == 1;)
		;
	bare_read();
	return unused;
}

/* That thread is never switched, so its CPU has to be told. */
TEST(access_reaches_a_thread_that_is_running)
{
	pthread_t thread = start_thread(read_when_told, NULL);

	move_to(0);
	while (!go)
		usleep(1000);
	open_set("cycles", NULL);
	go = 2;
	EXPECT_EQ(0, join(thread));
}

TEST_F(either, registers_are_as_found_if_we_wrote_them)
{
	struct test_registers before, after;

	/* The first set lets perf zero what its events have left. */
	move_to(1);
	perf_room(1);
	pmcd_close(open_set("cycles", self->options));
	ask_test_module(TEST_GET_REGISTERS, (unsigned long)&before);
	EXPECT_EQ(INSTRUCTIONS, count_of_loop("instructions,cycles,r010000c0:f", self->options));
	ask_test_module(TEST_GET_REGISTERS, (unsigned long)&after);

	EXPECT_EQ(0, memcmp(before.values, after.values, sizeof(after.values)));
	if (self->options->flags)
		EXPECT_EQ(0, memcmp(before.leftovers, after.leftovers, sizeof(after.leftovers)));
}

TEST_F(either, perf_does_not_zero_what_it_had_before)
{
	struct pmcd_options process = *self->options;
	struct pmcd *set;
	uint64_t count;

	/* In a child, so that CPU 1 does not have this process loaded at the open. */
	move_to(0);
	IN_CHILD(move_to(1); perf_room(1));
	process.scope = PMCD_SCOPE_PROCESS;
	process.cpus = "0-1";
	set = open_set("r010000c0:f", &process);
	move_to(1);
	work(3);
	set_rdpmc("2");
	work(4);
	count = total(set);
	set_rdpmc("1");
	EXPECT_EQ(7, work_in(count));
}

TEST_HARNESS_MAIN
