// SPDX-License-Identifier: GPL-2.0
/* Each inline read, interrupted at each instruction by all that can happen. */
#include <semaphore.h>

#include "lib/breakpoints.h"

#define EVENTS		WORK ",cycles," WORK "," WORK
#define UNITS		2
#define WRAPPING_UNITS	4

static struct pmcd *set;
static unsigned int units = UNITS;
static sem_t asked, answered;

static __attribute__((noipa)) void do_work(void)
{
	work(units);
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
	uint64_t before = total(set);
	int64_t after = by_total();

	return after < 0 ? -1 : (int64_t)work_in(after - before);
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
	return pmcd_read_n(set, 3, counts) || pmcd_read_n(set, 1, &first) || first < counts[0] ||
	       first - counts[0] > WRAPPING_UNITS * WORK_UNIT + MOST_STRAY ? -1 :
	       (int64_t)counts[2];
}

static int64_t by_totals_n(void)
{
	uint64_t before = total(set);
	int64_t after = by_total_n();

	return after < 0 ? INT64_MAX : (int64_t)work_in(after - before);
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
	uint64_t place = pmcd__page(set)->terms[0].place;

	MUST(pmcd_enable_open_access(OPEN_FURTHER, 0));
	moves += place != *(const volatile __u64 *)&pmcd__page(set)->terms[0].place;
}

#ifndef __riscv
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
	const struct pmcd_page *page = pmcd__page(set);
	uint32_t seq = pmcd__seq(page);

	work(WRAPPING_UNITS);
	while (page->terms[0].mask == UINT32_MAX && pmcd__seq(page) == seq)
		;
}
#endif

static void rehearse(void)
{
	units = 0;
	for (size_t i = 0; i < ARRAY_SIZE(reads); i++)
		reads[i]();
	units = UNITS;
}

/* The read whose code it is. */
static size_t owner_of(const unsigned char *address)
{
	const uintptr_t starts[] = {
		(uintptr_t)by_snapshots, (uintptr_t)by_window, (uintptr_t)by_total,
		(uintptr_t)by_window_n, (uintptr_t)by_total_n
	};
	uintptr_t nearest = 0;
	size_t owner = 0;

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (starts[i] <= (uintptr_t)address && starts[i] > nearest) {
			nearest = starts[i];
			owner = i;
		}
	}
	return owner;
}

/* What @disturb does itself, @own, is counted if it falls into the measurement. */
static void try_everywhere(struct __test_metadata *_metadata, void (*prepare)(void),
			   void (*disturb)(void), int own)
{
	unsigned int hits = 0, flagged = 0, windows_right = 0;

	prepare();
	find_instructions(rehearse);
	for (unsigned int i = 0; i < nr_instructions; i++) {
		size_t owner = owner_of(instructions[i]);
		int64_t counted;
		bool hit, is_window = reads[owner] == by_window || reads[owner] == by_window_n;

		prepare();
		set_breakpoint(instructions[i], disturb);
		counted = reads[owner]();
		hit = !clear_breakpoint();
		hits += hit;
		windows_right += hit && counted >= 0 && is_window;
		flagged += counted < 0 && !is_window;
		EXPECT_TRUE(counted < 0 || counted == UNITS || counted == UNITS + own)
			TH_LOG("%jd at %p", (intmax_t)counted, instructions[i]);
	}
	TH_LOG("interrupted at %u instructions; %u flagged, %u windows right", hits, flagged,
	       windows_right);
	EXPECT_LT(120, hits);
	EXPECT_GT(hits / 10, flagged);
	/* What happens before a window opens, or after it has been judged, must not flag it. */
	EXPECT_LE(10, windows_right);
}

FIXTURE(reads) { };
FIXTURE_SETUP(reads) { }

FIXTURE_TEARDOWN(reads)
{
	MUST(pmcd_disable_open_access());
}

TEST_F_TIMEOUT(reads, survive_a_switch, 300)
{
	try_everywhere(_metadata, open_beside_neighbour, switch_away, 0);
}

TEST_F_TIMEOUT(reads, survive_a_migration, 300)
{
	try_everywhere(_metadata, open_beside_neighbour, migrate, 0);
}

TEST_F_TIMEOUT(reads, survive_a_move_of_the_counter, 300)
{
	try_everywhere(_metadata, open_where_open_access_will_come, move_counter, 0);
	EXPECT_LT(120, moves);
}

/* Its counters have 64 bits. */
#ifndef __riscv
TEST_F_TIMEOUT(reads, survive_a_wrap, 300)
{
	try_everywhere(_metadata, open_just_below_wrap, wrap, WRAPPING_UNITS);
}
#endif

int main(int argc, char **argv)
{
	return run_without_watchdog(argc, argv);
}
