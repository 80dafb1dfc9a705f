// SPDX-License-Identifier: GPL-2.0
/* Event lists and options: what is accepted, and what a refusal says. */
#define ALSO_THROUGH_PERF
/* Through perf it would also run on machines that have no counters. */
#ifndef THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#endif
#include "lib/helpers.h"

/* WORK in the one mode in which work() does it, and in the other. */
#if THROUGH_PERF && (defined(__aarch64__) || defined(__arm__))
#define BUSY_MODE	"r0:k"
#define IDLE_MODE	"r0:u"
#else
#define BUSY_MODE	WORK ":u"
#define IDLE_MODE	WORK ":k"
#endif

TEST(counts_come_in_the_order_typed)
{
	struct pmcd *set = open_set("cycles," WORK "," IDLE_MODE ",cpu-cycles," BUSY_MODE, NULL);
	struct sample sample = MEASURE(set, work(7); spin(1000000));

	ASSERT_EQ(0, sample.flags & PMCD_INVALID);
	EXPECT_EQ(5, pmcd_nr_events(set));
	EXPECT_STREQ("cpu-cycles", pmcd_event_name(set, 3));
	EXPECT_EQ(NULL, pmcd_event_name(set, 5));
	EXPECT_LT(1000, sample.counts[0]);
	EXPECT_LT(1000, sample.counts[3]);
	EXPECT_EQ(work_in(sample.counts[1]), work_in(sample.counts[4]));
	EXPECT_LT(sample.counts[2], sample.counts[1]);
}

TEST(blanks_case_and_a_last_comma_change_nothing)
{
	struct pmcd *set = open_set(" Cycles:U ,\t" WORK ",\r\n", NULL);

	EXPECT_EQ(2, pmcd_nr_events(set));
	EXPECT_STREQ("Cycles:U", pmcd_event_name(set, 0));
	EXPECT_EQ(3, work_in(MEASURE(set, work(3)).counts[1]));
}

TEST(a_bad_name_is_quoted)
{
	static const char * const bad[] = {
		"cylces", "r", "rxyz", "r-1", "r+1", "r11x", "r10000000000000000", "L1-dcache-",
		"LLC-lode", "cycles:", "cycles:q", "cycles:u:k", ":u", "cycles instructions",
		"%s%n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct pmcd *set = (struct pmcd *)bad;
		char list[64];

		sprintf(list, "cycles,%s", bad[i]);
		EXPECT_EQ(-EINVAL, pmcd_open(&set, list, NULL));
		EXPECT_EQ(NULL, set);
		EXPECT_ERROR_SAYS(bad[i]);
	}
}

#define EXPECT_MEANS(name, type_, config_, flags_) do {				\
	struct pmcd_event event = { };						\
										\
	EXPECT_EQ(0, pmcd_parse_event(name, &event)) TH_LOG("%s", pmcd_error()); \
	EXPECT_EQ(PMCD_TYPE_##type_, event.type);				\
	EXPECT_EQ(config_, event.config);					\
	EXPECT_EQ(flags_, event.flags);						\
} while (0)

#define USER	PMCD_EVENT_USER
#define KERNEL	PMCD_EVENT_KERNEL

TEST(perfs_spellings_and_the_architectures_mean_what_they_should)
{
	EXPECT_MEANS("R01C2:k", RAW, 0x1c2, KERNEL);
	EXPECT_MEANS("l1-DCACHE-load-misses", CACHE, 0x10000, USER);
	EXPECT_MEANS("inst_retired:uk", HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, USER | KERNEL);
	EXPECT_MEANS("cpu/cpu-cycles/k", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, KERNEL);
	EXPECT_MEANS("CPU/ Event = 17 , name=mine/:uk", RAW, 0x11, USER | KERNEL);
	EXPECT_MEANS("cpu/config=0x1c2/", RAW, 0x1c2, USER);
	EXPECT_MEANS("cycles:p", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, USER);
	EXPECT_MEANS("cpu/config=0x1c2,period=9/kp", RAW, 0x1c2, KERNEL);
	EXPECT_MEANS("alignment-faults", SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, USER);
#if defined(__x86_64__)
	EXPECT_MEANS("cpu/event=0x3c,umask=0,any=1/", RAW, 0x20003c, USER);
	EXPECT_MEANS("cpu/event=0xc2,umask=0x02,cmask=10,inv,edge/u", RAW, 0xa8402c2, USER);
	EXPECT_MEANS("cpu/event=0x28f,umask=3/", RAW, 0x20000038f, USER);
	EXPECT_MEANS("CPU_CLK_UNHALTED.THREAD", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, USER);
	EXPECT_MEANS("ex_ret_brn_misp", HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, USER);
	EXPECT_MEANS("cpu/event=0xc4,umask=0x111,eq/", RAW, 0x110000011c4, USER);
	EXPECT_EQ(-EINVAL, try_open("cpu/event=0x3c,umask=0x10000/", NULL));
	EXPECT_EQ(-EINVAL, try_open("cpu/event=0x3c,config1=1/", NULL));
	EXPECT_EQ(is_intel() ? 0 : -EOPNOTSUPP,
		  pmcd_parse_event("LONGEST_LAT_CACHE.MISS", &(struct pmcd_event){ }));
#elif !defined(__riscv)
	EXPECT_MEANS("L1D_CACHE_REFILL", RAW, 0x03, USER);
	EXPECT_MEANS("armv8_pmuv3/stall_backend/u", RAW, 0x24, USER);
	EXPECT_EQ(0, try_open("sw_incr,CPU_CYCLES", NULL));
#endif
}

TEST(so_do_papis_and_libpfm4s)
{
	EXPECT_MEANS("PAPI_TOT_CYC", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, USER);
	EXPECT_MEANS("papi_br_msp:k", HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, KERNEL);
	EXPECT_MEANS("perf::cycles", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, USER);
	EXPECT_MEANS("perf::PERF_COUNT_HW_INSTRUCTIONS:uk", HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
		     USER | KERNEL);
	EXPECT_MEANS("perf::L1-DCACHE-LOAD-MISSES", CACHE, 0x10000, USER);
	EXPECT_MEANS("LLC-load", CACHE, 2, USER);
	EXPECT_MEANS("l1d-write-miss", CACHE, 0x10100, USER);
	EXPECT_MEANS("Data-TLB-misses", CACHE, 0x10003, USER);
	EXPECT_MEANS("cycles//k", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, KERNEL);
#ifdef __x86_64__
	EXPECT_MEANS("msr/tsc/", CLOCK, PMCD_CLOCK_TSC, USER);
	EXPECT_MEANS("r5300c0", RAW, 0xc0, USER);
	EXPECT_MEANS("cpu/cmask=2,rc0/", RAW, 0x20000c0, USER);
	EXPECT_EQ(-EINVAL, try_open("r5200c0", NULL));
	EXPECT_ERROR_SAYS("type rc0");
	EXPECT_EQ(-EINVAL, try_open("msr/cycles/", NULL));
	EXPECT_EQ(-EINVAL, try_open("cpu/cycles,cmask=1/", NULL));
	EXPECT_ERROR_SAYS("can only change a raw code");
#endif
}

TEST(another_architectures_pmu_is_refused)
{
#ifdef __x86_64__
	EXPECT_EQ(-EINVAL, try_open("armv8_pmuv3/event=0x8/", NULL));
#else
	EXPECT_EQ(-EINVAL, try_open("msr/tsc/", NULL));
#endif
	EXPECT_ERROR_SAYS("names a PMU that this machine does not have");
}

/* On ARMv7, perf has only one counter for cycles. */
#if !THROUGH_PERF || !defined(__arm__)
TEST(a_groups_modifiers_go_to_each_of_its_events)
{
	struct pmcd *set = open_set("cycles, { cycles:u ,cpu/cycles/}:k ,{cycles}:uk,cycles", NULL);
	static const char * const names[] = {
		"cycles", "cycles:uk", "cpu/cycles/:k", "cycles:uk", "cycles"
	};

	ASSERT_EQ(ARRAY_SIZE(names), pmcd_nr_events(set));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ(names[i], pmcd_event_name(set, i));
	EXPECT_EQ(-EINVAL, try_open("{cycles,cycles}:x", NULL));
	EXPECT_ERROR_SAYS("unknown modifier in 'cycles:x'");
}
#endif

TEST(a_label_names_the_count)
{
	struct pmcd *set = open_set("cycles/name=foo/u,cpu/name='a b',cycles/,cycles", NULL);

	EXPECT_STREQ("cycles/name=foo/u", pmcd_event_name(set, 0));
	EXPECT_STREQ("foo", pmcd_event_label(set, 0));
	EXPECT_STREQ("a b", pmcd_event_label(set, 1));
	EXPECT_STREQ("cycles", pmcd_event_label(set, 2));
	EXPECT_EQ(NULL, pmcd_event_label(set, 3));
}

TEST(a_bad_term_is_told_its_one_cause)
{
	static const char * const pairs[][2] = {
		{ "cpu/event=1", "no second slash" }, { "cpu//", "names no event" },
		{ "cpu/colour=9/", "unknown term 'colour'" }, { "uncore/event=1/", "names a PMU" },
		{ "cpu/event=1f/", "'event' needs a number" }, { "cpu/cylces/", "'cycles'?" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		EXPECT_EQ(-EINVAL, try_open(pairs[i][0], NULL));
		for (size_t j = 0; j < ARRAY_SIZE(pairs); j++)
			EXPECT_EQ(i == j, !!strstr(pmcd_error(), pairs[j][1]))
				TH_LOG("%s", pmcd_error());
	}
	EXPECT_EQ(-EINVAL, try_open("cylces", NULL));
	EXPECT_STREQ("unknown event 'cylces': did you mean 'cycles'?", pmcd_error());
}

TEST(whether_events_fit_does_not_depend_on_their_order)
{
	unsigned int count = 1;
	struct sample sample;
	struct pmcd *cycles;
	char list[1024];

	do
		sprintf(list, "%scycles", spare_events(0, ++count));
	while (!try_open(list, NULL));

	sprintf(list, "cycles,%s", spare_events(0, count - 1));
	EXPECT_EQ(0, try_open(list, NULL)) TH_LOG("%s", pmcd_error());
	if (THROUGH_PERF)
		return;
	/* Nor on that of the sets, and a count goes on while its counter makes way. */
	cycles = open_set("cycles", NULL);
	sample = MEASURE(cycles, open_set(spare_events(0, count - 1), NULL));
	EXPECT_EQ(0, sample.flags & PMCD_INVALID);
	EXPECT_LT(0, sample.counts[0]);
}

TEST(commas_between_slashes_and_the_braces_of_a_group_split_nothing)
{
	struct pmcd *set = open_set("{cycles, cpu/cycles/},cpu/config=0x11,name=a/,cycles", NULL);

	EXPECT_EQ(4, pmcd_nr_events(set));
	EXPECT_STREQ("cpu/cycles/", pmcd_event_name(set, 1));
}

TEST(bad_terms_are_refused)
{
	static const char * const bad[] = {
		"cpu/event=1", "cpu//", "cpu/event/", "cpu/event=/", "cpu/event=1,/",
		"cpu/colour=9/", "cpu/event=0x/", "cpu/event=1f/", "uncore/event=1/",
		"cpu/config=18446744073709551616/", "cpu_atom/cycles/", "cpu/cycles/q",
		"cpu/name=x/", "cpu/ name=x/", "cpu/name=x,name=y/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, try_open(bad[i], NULL));
		EXPECT_ERROR_SAYS(bad[i]);
	}
}

TEST(a_misspelling_gets_the_nearest_name)
{
	static const char * const pairs[][2] = {
		{ "cylces:u", "'cycles'?" }, { "INSTRUCTION", "'instructions'?" },
		{ "branch_miss", "'branch-misses'?" }, { "L1-dcache-load-mises", "-load-misses'?" },
		{ "xyzzy", "': 'pmcdirect list'" },
		{ "PAPI_CA_SNP", "papi_avail" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		EXPECT_EQ(-EINVAL, try_open(pairs[i][0], NULL));
		EXPECT_ERROR_SAYS(pairs[i][1]);
	}
}

MODULE_TEST(a_repeated_event_takes_no_second_counter)
{
	open_set("cycles,CPU_CYCLES,cpu/cycles/u,cpu-cycles", NULL);
	EXPECT_EQ(1, __builtin_popcountll(holder_of(PMCD_HOLDER_SETS).slots));
}

TEST(a_list_with_nothing_or_too_much_is_refused)
{
	char list[4096] = "";

	EXPECT_EQ(-EINVAL, try_open(NULL, NULL));
	EXPECT_EQ(-EINVAL, try_open("\n ", NULL));
	EXPECT_ERROR_SAYS("no events");
	EXPECT_EQ(-EINVAL, try_open("cycles,,cycles", NULL));
	EXPECT_ERROR_SAYS("event 2");
	EXPECT_EQ(-EINVAL, try_open(",", NULL));

	for (int i = 0; i < PMCD_MAX_EVENTS; i++)
		strcat(list, "cycles,");
	EXPECT_EQ(0, try_open(list, NULL));
	EXPECT_EQ(-E2BIG, try_open(strcat(list, "cycles"), NULL));
	EXPECT_ERROR_SAYS("at most 32");
	memset(list, 'x', sizeof(list) - 1);
	EXPECT_EQ(-E2BIG, try_open(list, NULL));
}

TEST(an_event_that_the_cpu_lacks_is_refused_by_name)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("cycles," MISSING_EVENT, NULL));
	EXPECT_ERROR_SAYS("does not implement the event '" MISSING_EVENT "'");
	/* Cycles are no substitute for it. */
	EXPECT_ERROR_SAYS("'pmcdirect list'");
}

TEST(every_generic_name_is_known)
{
	static const char * const names[] = {
		"instructions", "cache-references", "cache-misses", "branches", "branch-misses",
		"branch-instructions", "bus-cycles", "ref-cycles", "stalled-cycles-frontend",
		"idle-cycles-backend", "L1-dcache-load-misses", "L1-icache-loads", "LLC-stores",
		"dTLB-store-misses", "iTLB-loads", "branch-loads", "node-prefetch-misses",
		"L1-dcache-misses",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int result = try_open(names[i], NULL);

		EXPECT_TRUE(!result || result == -EOPNOTSUPP)
			TH_LOG("%s", pmcd_error());
	}
}

TEST(bad_options_are_named)
{
	struct { struct pmcd_options options; long newer; } longer = { { sizeof(longer) }, 1 };

	EXPECT_EQ(-EINVAL, try_open("cycles", &(struct pmcd_options){ }));
	EXPECT_ERROR_SAYS("options.size");
	EXPECT_EQ(-EINVAL, try_open("cycles", OPTIONS(.flags = 1 << 20)));
	EXPECT_ERROR_SAYS("options.flags");
	EXPECT_EQ(-EINVAL, try_open("cycles", OPTIONS(.scope = 9)));
	EXPECT_ERROR_SAYS("options.scope");
	EXPECT_EQ(-EINVAL, try_open("cycles", OPTIONS(.flags = PMCD_CHILDREN)));
	EXPECT_ERROR_SAYS("PMCD_SCOPE_PROCESS");
	EXPECT_EQ(-E2BIG, try_open("cycles", &longer.options));
	longer.newer = 0;
	EXPECT_EQ(0, try_open("cycles", &longer.options));
}

TEST(cpu_lists_are_those_of_taskset)
{
	static const struct { const char *list; int has_0, has_1; } good[] = {
		{ "0", 1, 0 }, { "1\n", 0, 1 }, { "0-1", 1, 1 }, { "1, 0", 1, 1 },
		{ "0-1:2", 1, 0 },
	};
	static const char * const bad[] = { "", "a", "1-0", "0-", "-1", "0,,1", "0-1:0", "99999" };
	uint64_t count;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		struct pmcd *set = open_set("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS,
							      .cpus = good[i].list));

		EXPECT_EQ(good[i].has_0, !pmcd_read_cpu(set, 0, &count));
		EXPECT_EQ(good[i].has_1, !pmcd_read_cpu(set, 1, &count));
		pmcd_close(set);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, try_open("cycles", OPTIONS(.cpus = bad[i])));
		EXPECT_ERROR_SAYS("not a list of CPUs");
	}
	EXPECT_EQ(-ENXIO, try_open("cycles", OPTIONS(.cpus = "0,8000")));
	EXPECT_ERROR_SAYS("CPU 8000");
}

static void *fail_otherwise(void *unused __attribute__((unused)))
{
	return (void *)(long)try_open("theirs", NULL);
}

TEST(each_thread_has_its_own_error)
{
	EXPECT_EQ(-EINVAL, try_open("mine", NULL));
	EXPECT_EQ(-EINVAL, join(start_thread(fail_otherwise, NULL)));
	EXPECT_ERROR_SAYS("'mine'");
}

TEST_HARNESS_MAIN
