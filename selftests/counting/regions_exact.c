// SPDX-License-Identifier: GPL-2.0
/* What regions count and cost. Needs a machine that counts instructions exactly. */
#define ALSO_THROUGH_PERF
#include "lib/regions.h"

/* Not with .rept: on 32-bit Arm the compiler has to know how long the code is. */
#define TIMES_5(s)	s s s s s
#define NOPS_10		TIMES_5("nop; nop;")
#define NOPS_30		NOPS_10 NOPS_10 NOPS_10
#define NOPS_50		TIMES_5(NOPS_10)
#define NOPS_100	NOPS_50 NOPS_50
#define NOPS_500	TIMES_5(NOPS_100)
#define NOPS(count)	asm volatile(NOPS_##count)
#define TEN(...)	__VA_ARGS__; __VA_ARGS__; __VA_ARGS__; __VA_ARGS__; __VA_ARGS__; \
			__VA_ARGS__; __VA_ARGS__; __VA_ARGS__; __VA_ARGS__; __VA_ARGS__

/* How a call gets its argument is the program's own work, and may take one more or less. */
#define EXPECT_NEAR(expected, calls, count) do {		\
	int64_t off = (int64_t)(count) - (expected);		\
								\
	EXPECT_GE(calls, off);					\
	EXPECT_LE(-(calls), off);				\
} while (0)

#ifdef __arm__
#define MOST_FOR_PAIR	300
#else
#define MOST_FOR_PAIR	(THROUGH_PERF ? 210 : 200)
#endif

#define MANY	10000

static char names[MANY][16];

FIXTURE(regions) { };

/* With no switch, no read has to be repeated. */
FIXTURE_SETUP(regions)
{
	count_regions("instructions,cycles");
	take_real_time_priority();
	for (int i = 0; i < MANY; i++)
		sprintf(names[i], "name %04d", i);
}

FIXTURE_TEARDOWN(regions) { }

TEST_F(regions, the_calls_own_cost_is_taken_off_and_that_of_inner_ones_too)
{
	REGION("outer", NOPS(500); TEN(TEN(REGION("inner", NOPS(30)))));
	REGION("empty", (void)0);

	EXPECT_NEAR(0, 1, row_of("empty").count);
	EXPECT_EQ(100, row_of("outer/inner").calls);
	EXPECT_NEAR(3000, 100, row_of("outer/inner").count);
	EXPECT_NEAR(3500, 210, row_of("outer").count);
	EXPECT_EQ(row_of("outer").count - row_of("outer/inner").count, row_of("outer").own);
}

TEST_F(regions, so_it_is_with_names_that_are_no_literals)
{
	char name[900] = { };

	memset(name, 'x', sizeof(name) - 1);
	REGION("long", TEN(TEN(REGION(name, NOPS(30)))));
	REGION("two places", TEN(TEN(REGION("name 0001", NOPS(30)); REGION(names[1], NOPS(30)))));
	REGION("reused", TEN(TEN(name[1] = 0; name[0] = 'a'; REGION(name, NOPS(30));
				 name[0] = 'b'; REGION(name, NOPS(50)))));

	EXPECT_NEAR(3000, 210, row_of("long").count);
	EXPECT_EQ(200, row_of("two places/name 0001").calls);
	EXPECT_NEAR(3000, 100, row_of("reused/a").count);
	EXPECT_NEAR(5000, 100, row_of("reused/b").count);
	/* Comparing texts at other addresses, or texts that differ, takes a few more or less. */
	EXPECT_NEAR(6000, 200 * 30, row_of("two places").count);
	EXPECT_NEAR(8300, 200 * 30, row_of("reused").count);
}

static __attribute__((noipa)) void ignore(const char *name __attribute__((unused)))
{
}

static __attribute__((noipa)) void use_one_buffer(int calls, bool in_regions)
{
	char name[2] = "";

	for (int i = 0; i < calls; i++) {
		name[0] = 'a' + i % 2;
		(in_regions ? pmcd_region_begin : ignore)(name);
		NOPS(100);
		(in_regions ? pmcd_region_end : ignore)(name);
	}
}

TEST_F(regions, names_that_take_turns_in_one_buffer_take_nothing_from_the_region_round_them)
{
	REGION("plain", use_one_buffer(10000, false));
	REGION("outer", use_one_buffer(10000, true));

	TH_LOG("%ju and %ju", (uintmax_t)row_of("plain").count, (uintmax_t)row_of("outer").count);
	/* Each call of ignore() takes three instructions, and a region's calls count as none. */
	EXPECT_NEAR((int64_t)row_of("plain").count - 10000 * 6, 10000, row_of("outer").count);
}

TEST_F(regions, the_wall_clock_changes_no_count)
{
	count_regions("instructions,cycles,time");
	REGION("outer", NOPS(500); TEN(TEN(REGION("inner", NOPS(30)))));
	REGION("wait", usleep(20000));

	EXPECT_NEAR(3000, 100, row_of("outer/inner").count);
	EXPECT_NEAR(3500, 210, row_of("outer").count);
	EXPECT_FALSE(row_of("outer").is_rough);
	EXPECT_NEAR(21000000, 1000000, event_of("wait", "time").count);
}

static void call_inner(int times)
{
	while (times--)
		REGION("inner", NOPS(100));
}

/* The last of the spare events is the one that does not fit beside the first. */
TEST_F(regions, with_more_events_than_counters_the_calls_take_turns_and_no_total_is_made_up)
{
	char events[1024], last[32];
	unsigned int count = 1;
	struct row inner;

	while (!try_open(spare_events(0, count), NULL))
		count++;
	snprintf(events, sizeof(events), "%sinstructions,time", spare_events(0, count));
	snprintf(last, sizeof(last), SPARE_EVENT_FORMAT, SPARE_EVENT_FIRST + count - 1);
	count_regions(events);
	REGION("once", NOPS(500); call_inner(1000));
	for (int i = 0; i < 10; i++)
		REGION("often", TEN(REGION("inner", NOPS(30))));

	inner = event_of("once/inner", "instructions");
	EXPECT_EQ(1000, inner.calls);
	EXPECT_FALSE(inner.has_total);
	EXPECT_NEAR(500, 60, inner.counted_calls);
	EXPECT_NEAR(100, 1, inner.per_call + 0.5);
	EXPECT_EQ(1000, row_of("once/inner").counted_calls +
			event_of("once/inner", last).counted_calls);
	EXPECT_TRUE(event_of("once/inner", "time").has_total);
	EXPECT_TRUE(event_of("once", "time").has_total);
	EXPECT_EQ(0, event_of("once", last).counted_calls);
	EXPECT_NEAR(5, 1, event_of("often", "instructions").counted_calls);
	EXPECT_NEAR(300, 60, event_of("often", "instructions").per_call + 0.5);
	EXPECT_NEAR(30, 1, event_of("often/inner", "instructions").per_call + 0.5);
}

static __attribute__((noipa)) void descend(int levels, bool in_regions)
{
	if (in_regions)
		pmcd_region_begin("descend");
	NOPS(100);
	if (levels > 1)
		descend(levels - 1, in_regions);
	if (in_regions)
		pmcd_region_end("descend");
	asm volatile("");
}

TEST_F(regions, a_recursion_is_counted_once)
{
	REGION("plain", descend(1000, false));
	descend(1000, true);

	EXPECT_EQ(1000, row_of("descend").calls);
	EXPECT_NEAR((int64_t)row_of("plain").count, 6000, row_of("descend").count);
}

/* Through perf, finding the terms out of date is counted, and making them anew is not. */
TEST_F(regions, a_switch_adds_little_or_nothing)
{
	struct timespec pause = { .tv_nsec = 5000000 };

	for (int i = 0; i < 10; i++) {
		REGION("awake", syscall(SYS_getppid, &pause, NULL));
		REGION("asleep", syscall(SYS_nanosleep, &pause, NULL));
	}
	TH_LOG("%ju and %ju", (uintmax_t)row_of("awake").count, (uintmax_t)row_of("asleep").count);
	EXPECT_NEAR((int64_t)row_of("awake").count, THROUGH_PERF ? 10 * 150 : 20,
		    row_of("asleep").count);
}

/* The least for one pair, with the loop round it. */
static __attribute__((noipa)) uint64_t cost_of_pairs(struct pmcd *meter, const char *literal,
						     int nr_names)
{
	uint64_t least = UINT64_MAX;

	for (int trial = 0; trial < 3; trial++) {
		uint64_t count = total(meter);

		for (int i = 0, n = 0; i < MANY; i++, n = n + 1 < nr_names ? n + 1 : 0) {
			const char *name = literal ?: names[n];

			REGION(name, (void)0);
		}
		count = (total(meter) - count) / MANY;
		least = count < least ? count : least;
	}
	return least;
}

TEST_F(regions, a_pair_is_cheap_however_many_names_there_are_and_takes_no_memory)
{
	struct pmcd *meter = open_set("instructions", NULL);
	uint64_t literal = cost_of_pairs(meter, "literal", 1), few = cost_of_pairs(meter, NULL, 10);
	uint64_t many = cost_of_pairs(meter, NULL, MANY);
	void *heap = sbrk(0);

	TH_LOG("a pair takes %ju, or %ju with 10 other names and %ju with 10000",
	       (uintmax_t)literal, (uintmax_t)few, (uintmax_t)many);
	EXPECT_GE(MOST_FOR_PAIR, literal);
	EXPECT_GE(few + few / 10, many);
	EXPECT_EQ(literal, cost_of_pairs(meter, "literal", 1));
	cost_of_pairs(meter, NULL, MANY);
	EXPECT_EQ(heap, sbrk(0));
	EXPECT_EQ(6, row_of("name 9999").calls);
}

/* The other names fill so much of the cache that some of these find their slots taken. */
TEST_F(regions, a_literal_stays_cheap_after_it_has_met_another_name)
{
	struct pmcd *meter = open_set("instructions", NULL);

	cost_of_pairs(meter, NULL, MANY);
	for (const char *name = TIMES_5("literals"); *name; name++)
		EXPECT_GE(MOST_FOR_PAIR, cost_of_pairs(meter, name, 1));
}

TEST_HARNESS_MAIN
