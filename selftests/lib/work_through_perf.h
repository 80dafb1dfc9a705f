/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Known amounts of work, for tests that count through perf. It replaces the architecture's
 * own WORK where that needs the module, an emulator, or counters that the machine lacks.
 */
#ifndef SELFTESTS_WORK_THROUGH_PERF_H
#define SELFTESTS_WORK_THROUGH_PERF_H

#include <sys/mman.h>

struct work_kind {
	const char *event;
	void (*run)(unsigned int units);
	int unit;
	int most_stray;
	int most_missing;
};

#if defined(__aarch64__) || defined(__arm__)
/* perf never lets a program increment SW_INCR, so the helper module does. */
static void work_in_kernel_mode(unsigned int units)
{
	int saved = errno, fd = open(TEST_DEVICE, O_RDONLY);

	if (ioctl(fd, TEST_WORK, units))
		err(KSFT_FAIL, TEST_DEVICE);
	close(fd);
	errno = saved;
}

#define GUESTS_EVENT	"r0:uk"
#define GUESTS_WORK	work_in_kernel_mode
#elif defined(__riscv)
#define GUESTS_EVENT	"dTLB-store-misses"
#define GUESTS_WORK	work
#else
#define GUESTS_EVENT	"instructions"
#define GUESTS_WORK	work
#endif

#define INSTRUCTIONS_IN_UNIT	1000000
#define FAULTS_IN_UNIT		2000

static void run_instructions(unsigned int units)
{
	if (units)
		spin((unsigned long)units * INSTRUCTIONS_IN_UNIT / 2);
}

static void cause_faults(unsigned int units)
{
	touch_new_pages(units * FAULTS_IN_UNIT);
}

static const struct work_kind in_guests = {
	GUESTS_EVENT, GUESTS_WORK, WORK_UNIT, MOST_STRAY, MOST_MISSING
}, on_real_counters = {
	"instructions", run_instructions, INSTRUCTIONS_IN_UNIT, INSTRUCTIONS_IN_UNIT / 10
}, without_counters = {
	"page-faults", cause_faults, FAULTS_IN_UNIT, FAULTS_IN_UNIT / 10
};

static const struct work_kind *work_kind = &in_guests;

/* The environment keeps the choice for the programs that a test executes. */
static __attribute__((constructor)) void choose_work(void)
{
	struct pmcd *set;

	if (in_guest())
		return;
	setenv("PMCDIRECT_BACKEND", "perf", true);
	if (!getenv("WORK")) {
		bool counts = !pmcd_open(&set, "instructions", NULL) &&
			      !(pmcd_properties(set) & PMCD_UNFILTERED);

		setenv("WORK", (counts ? on_real_counters : without_counters).event, true);
		pmcd_close(set);
	}
	work_kind = strcmp(getenv("WORK"), on_real_counters.event) ? &without_counters :
								      &on_real_counters;
}

#undef WORK
#undef WORK_UNIT
#undef MOST_STRAY
#undef MOST_MISSING

#ifdef SAFE_ON_REAL_MACHINES
#define WORK		(work_kind->event)
#else
#define WORK		GUESTS_EVENT
#endif
#define WORK_UNIT	(work_kind->unit)
#define MOST_STRAY	(work_kind->most_stray)
#define MOST_MISSING	(work_kind->most_missing)
#define work(units)	work_kind->run(units)

/* An event that advances whenever the thread runs. */
#define TICKS		(work_kind == &without_counters ? "task-clock" : "cycles")

#endif
