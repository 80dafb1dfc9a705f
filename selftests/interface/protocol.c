// SPDX-License-Identifier: GPL-2.0
/*
 * Each inline read, interrupted at each instruction by all that can happen. The Makefile puts the
 * library's own side of those reads among the instructions too.
 */
#define ALSO_THROUGH_PERF
#include <limits.h>
#include <semaphore.h>

#include "lib/breakpoints.h"
#include "lib/perf.h"

#define EVENTS		WORK ",cycles," WORK "," WORK
#define UNITS		2
#define WRAPPING_UNITS	4

static struct pmcd *set;
static unsigned int units = UNITS;
static bool switches_too;
static sem_t asked, answered;

static __attribute__((noipa)) void do_work(void)
{
	work(units);
	if (switches_too)
		be_switched_out();
}

/*
 * Three of the events are work. Each is read at its own instant, and the odd one out is returned.
 */
static int64_t work_of_all(struct sample sample)
{
	int64_t odd = work_of(sample);

	for (int i = 2; odd >= 0 && i < 4; i++) {
		int64_t other = work_in(sample.counts[i]);

		if (other != UNITS && (odd == UNITS || other != UNITS + WRAPPING_UNITS))
			odd = other;
	}
	return odd;
}

static PROBED int64_t by_snapshots(void)
{
	return work_of_all(MEASURE(set, do_work()));
}

static PROBED int64_t by_window(void)
{
	struct pmcd_window window;
	struct sample sample;

	if (pmcd_enter(set, &window))
		return -1;
	do_work();
	sample.flags = pmcd_leave(set, &window, sample.counts);
	return work_of(sample);
}

static PROBED int64_t by_total(void)
{
	uint64_t counts[4];

	do_work();
	return pmcd_read(set, counts) ? -1 : (int64_t)counts[0];
}

static int64_t by_totals(void)
{
	uint64_t before[4];
	int64_t after = pmcd_read(set, before) ? -1 : by_total();

	return after < 0 ? -1 : (int64_t)work_in(after - *before);
}

static PROBED int64_t by_window_n(void)
{
	struct pmcd_window_n window;
	struct sample sample;

	if (pmcd_enter_n(set, &window, 4))
		return -1;
	do_work();
	sample.flags = pmcd_leave_n(set, &window, 4, sample.counts);
	return work_of_all(sample);
}

static PROBED int64_t by_total_n(void)
{
	uint64_t counts[3], first;

	do_work();
	if (pmcd_read_n(set, 3, counts) || pmcd_read_n(set, 1, &first))
		return -1;
	return first < counts[0] || first - counts[0] > WRAPPING_UNITS * WORK_UNIT + MOST_STRAY ?
	       INT64_MAX / 2 : (int64_t)counts[2];
}

static int64_t by_totals_n(void)
{
	uint64_t before[4];
	int64_t after = pmcd_read(set, before) ? -1 : by_total_n();

	return after < 0 ? -1 : (int64_t)work_in(after - *before);
}

static int64_t (* const reads[])(void) = {
	by_snapshots, by_window, by_totals, by_window_n, by_totals_n
};

/* Counts on the same counters, on both CPUs, so that none of them stands where it did. */
static void *neighbour(void *unused)
{
	open_set(WORK, OPTIONS(.cpus = "0-1"));
	/* If its answer preempted it, it would go on later, in the middle of some window. */
	take_real_time_priority();
	sem_post(&answered);
	while (!sem_wait(&asked)) {
		move_to(1);
		work(3);
		move_to(0);
		work(1);
		sem_post(&answered);
	}
	return unused;
}

static void switch_away(void)
{
	sem_post(&asked);
	sem_wait(&answered);
}

static void migrate(void)
{
	move_to(1);
	switch_away();
}

/* Through perf, the handler's read makes the terms anew under the one that it has interrupted. */
static __attribute__((unused)) void migrate_and_read(void)
{
	migrate();
	total(set);
}

static void open_beside_neighbour(void)
{
	move_to(0);
	if (set)
		return;
	sem_init(&asked, 0, 0);
	sem_init(&answered, 0, 0);
	start_thread(neighbour, NULL);
	sem_wait(&answered);
	set = open_set(EVENTS, OPTIONS(.cpus = "0-1"));
}

static unsigned int moves;

#if THROUGH_PERF
static int rivals[64];
static unsigned int nr_rivals;

static void open_where_rivals_will_come(void)
{
	move_to(0);
	pmcd_close(set);
	while (nr_rivals)
		close(rivals[--nr_rivals]);
	set = open_set(EVENTS, NULL);
}

/* A CPU's pinned events go before any thread's, and take the counters that come first. */
static void let_rivals_come(void)
{
	rivals[nr_rivals++] = PERF_OPEN(0, PERF_RIVAL, .pinned = 1);
	rivals[nr_rivals++] = PERF_OPEN(0, PERF_RIVAL, .pinned = 1);
}

static void push_counter_aside(void)
{
	uint64_t place = page_of(set)->terms[0].place;

	let_rivals_come();
	total(set);
	moves += place != page_of(set)->terms[0].place;
}

static void take_counters_for_a_while(void)
{
	nr_rivals = perf_take_all(0, (struct perf_event_attr){ PERF_RIVAL }, rivals);
	while (nr_rivals)
		close(rivals[--nr_rivals]);
}
#else
static void open_where_open_access_will_come(void)
{
	move_to(0);
	pmcd_close(set);
#ifdef __arm__
	/* Beside access that is writable, sets would keep out of its way. */
	MUST(pmcd_disable_open_access());
#else
	MUST(pmcd_enable_open_access(NULL, 0));
#endif
	set = open_set(EVENTS, NULL);
}

static void move_counter(void)
{
	uint64_t place = page_of(set)->terms[0].place;

	MUST(pmcd_enable_open_access(OPEN_FURTHER, 0));
	moves += place != page_of(set)->terms[0].place;
}
#endif

#if !THROUGH_PERF && !defined(__riscv)
/* On x86, the counters of an exclusive set begin there. */
static void open_just_below_wrap(void)
{
	move_to(0);
	pmcd_close(set);
#ifdef __x86_64__
	set = open_set(EVENTS, OPTIONS(.flags = PMCD_EXCLUSIVE));
#else
	set = open_set(EVENTS, NULL);
	ask_test_module(TEST_WIND_ON, -3U);
	be_switched_out();
#endif
}

/* Where the counter is narrow, the page then follows without a switch. */
static void wrap(void)
{
	const volatile struct pmcd_page *page = page_of(set);
	uint32_t seq = page->seq;

	work(WRAPPING_UNITS);
	while (page->terms[0].mask == UINT32_MAX && page->seq == seq)
		;
}
#endif

static void rehearse(void)
{
	units = 0;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(reads); i++) {
		switches_too = i % 2;
		reads[i / 2]();
	}
	units = UNITS;
}

struct tally {
	unsigned int hits;
	unsigned int flagged;
	unsigned int windows_right;
};

/*
 * Tries one read after another, until one comes by @address. Only after a switch does a read make
 * its terms anew, so each is tried with one too. Returns the work that it counted.
 */
static int64_t interrupt_at(unsigned char *address, void (*disturb)(void), struct tally *tally)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(reads); i++) {
		int64_t (*read)(void) = reads[i % ARRAY_SIZE(reads)];
		bool is_window = read == by_window || read == by_window_n;
		int64_t counted;

		switches_too = i >= ARRAY_SIZE(reads);
		if (switches_too && (is_window || !THROUGH_PERF))
			continue;
		set_breakpoint(address, disturb);
		counted = read();
		if (clear_breakpoint())
			continue;
		tally->hits++;
		tally->windows_right += counted >= 0 && is_window;
		tally->flagged += counted < 0 && !is_window;
		return counted;
	}
	return UNITS;
}

/* What @disturb does itself, @own, is counted if it falls into the measurement. */
static struct tally try_everywhere(struct __test_metadata *_metadata, void (*prepare)(void),
				   void (*disturb)(void), int own)
{
	unsigned int prepared_at = UINT_MAX;
	struct tally tally = { };

	prepare();
	EXPECT_EQ(0, pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	find_instructions(rehearse);
	for (unsigned int i = 0; i < nr_instructions; i++) {
		int64_t counted;

		if (prepared_at != tally.hits || own)
			prepare();
		prepared_at = tally.hits;
		counted = interrupt_at(instructions[i], disturb, &tally);
		EXPECT_TRUE(counted < 0 || counted == UNITS || counted == UNITS + own)
			TH_LOG("%jd at %p", (intmax_t)counted, instructions[i]);
	}
	TH_LOG("interrupted at %u instructions; %u flagged, %u windows right", tally.hits,
	       tally.flagged, tally.windows_right);
	EXPECT_LT(120, tally.hits);
	/* What happens before a window opens, or after it has been judged, must not flag it. */
	EXPECT_LE(10, tally.windows_right);
	return tally;
}

static void survive(struct __test_metadata *_metadata, void (*prepare)(void), void (*disturb)(void),
		    int own)
{
	struct tally tally = try_everywhere(_metadata, prepare, disturb, own);

	EXPECT_GT(tally.hits / 10, tally.flagged);
}

FIXTURE(reads) { };
FIXTURE_SETUP(reads) { }

FIXTURE_TEARDOWN(reads)
{
	if (!THROUGH_PERF)
		MUST(pmcd_disable_open_access());
}

TEST_F_TIMEOUT(reads, survive_a_switch, 300)
{
	survive(_metadata, open_beside_neighbour, switch_away, 0);
}

TEST_F_TIMEOUT(reads, survive_a_migration, 300)
{
	survive(_metadata, open_beside_neighbour, migrate, 0);
}

#if THROUGH_PERF
TEST_F_TIMEOUT(reads, survive_a_read_in_the_signal_handler, 300)
{
	survive(_metadata, open_beside_neighbour, migrate_and_read, 0);
}

TEST_F_TIMEOUT(reads, survive_a_move_of_the_counter, 300)
{
	survive(_metadata, open_where_rivals_will_come, push_counter_aside, 0);
	EXPECT_LT(120, moves);
}

/* The stop then reads a rival's counter, by terms that no read has brought up to date. */
TEST_F(reads, survive_a_move_that_only_the_stop_meets)
{
	uint64_t place;

	open_where_rivals_will_come();
	total(set);
	place = page_of(set)->terms[0].place;
	EXPECT_EQ(UNITS, work_of(MEASURE(set, work(UNITS); let_rivals_come())));
	EXPECT_NE(place, page_of(set)->terms[0].place);
}

TEST_F_TIMEOUT(reads, are_flagged_or_right_after_a_loss_of_the_counters, 300)
{
	EXPECT_LT(50, try_everywhere(_metadata, open_where_rivals_will_come,
				     take_counters_for_a_while, 0).flagged);
}
#else
TEST_F_TIMEOUT(reads, survive_a_move_of_the_counter, 300)
{
	survive(_metadata, open_where_open_access_will_come, move_counter, 0);
	EXPECT_LT(120, moves);
}

/* Its counters have 64 bits. */
#ifndef __riscv
/* It opens a set for each instruction, which takes four minutes in a build for coverage. */
TEST_F_TIMEOUT(reads, survive_a_wrap, 900)
{
	survive(_metadata, open_just_below_wrap, wrap, WRAPPING_UNITS);
}
#endif
#endif

int main(int argc, char **argv)
{
	return run_without_watchdog(argc, argv);
}
