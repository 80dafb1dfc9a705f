// SPDX-License-Identifier: MIT
/* The doctor's trial: it counts a known loop on every CPU. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/holders.h"
#include "base/util.h"
#include "doctor/findings.h"
#include "doctor/loop.h"
#include "doctor/trial.h"

#define TURNS		100000
#define TRIES		20

static void explain_busy(int cpu)
{
	struct pmcd_holder *holders;
	unsigned int count = get_holders(cpu, &holders);
	char remedy[64];

	report(PROBLEM, "busy", NULL, "%s", pmcd_error());
	for (struct pmcd_holder *holder = holders; holder < holders + count; holder++) {
		snprintf(remedy, sizeof(remedy), "sudo kill %d", holder->pid);
		if (holder->pid)
			report(NOTE, "holder", remedy, "process %d (%s) has counters", holder->pid,
			       holder->comm);
		else if (holder->kind == PMCD_HOLDER_OPEN_ACCESS)
			report(NOTE, "holder", "sudo pmcdirect disable",
			       "open access has counters");
		else if (holder->kind == PMCD_HOLDER_WATCHDOG)
			report(NOTE, "holder", "sudo sysctl kernel.nmi_watchdog=0",
			       "the NMI watchdog has a counter");
	}
	free(holders);
}

/*
 * Returns the least of several samples, which is the one that interrupts disturbed least. Returns
 * UINT64_MAX if no sample was valid.
 */
static __attribute__((noinline)) uint64_t least_count(struct pmcd *set, unsigned long turns)
{
	struct pmcd_snapshot before, after;
	uint64_t least = UINT64_MAX, count;

	for (int i = 0; i < TRIES; i++) {
		pmcd_start(set, &before);
		spin(turns);
		pmcd_stop(set, &after);
		if (!(pmcd_delta(set, &before, &after, &count) & PMCD_INVALID) && count < least)
			least = count;
	}
	return least;
}

/*
 * Whether the counter is really a clock. A counter of instructions gives the same count each time
 * for the same code, even if that count is wrong.
 */
static bool follows_time(struct pmcd *set)
{
	uint64_t count = least_count(set, TURNS);

	for (int i = 0; i < 3; i++)
		if (least_count(set, TURNS) != count)
			return true;
	if (!count || count == UINT64_MAX)
		return false;

	/*
	 * A coarse clock on a quiet machine may repeat its count too. But it cannot rise with every
	 * single turn that is added.
	 */
	for (int more = 1; more <= 8; more++) {
		uint64_t next = least_count(set, TURNS + more);

		if (next <= count)
			return true;
		count = next;
	}
	return false;
}

static void explain_wrong_count(struct pmcd *set, int cpu, const char *event, uint64_t count)
{
	bool timed = !strcmp(event, "instructions") && follows_time(set);

	report(PROBLEM, "wrong_count", NULL,
	       "CPU %d counts %" PRIu64 " %s for a loop of %d instructions%s", cpu, count, event,
	       2 * TURNS, timed ?
	       ", and another number each time: the counter follows time and not instructions, as "
	       "an emulator's does unless it is told to count them (QEMU: -icount)" :
	       ": stop other tools that program the counters, and if that does not help, report it "
	       "with the report of 'pmcdirect doctor --full'");
}

static void judge(struct pmcd *set, int cpu, const char *event)
{
	/* On a CPU that counts both modes, a read by system call adds thousands. */
	uint64_t most = 2 * TURNS + TURNS / 50 + least_count(set, 1);
	uint64_t count = least_count(set, TURNS);
	bool exact = !strcmp(event, "instructions");

	if (count == UINT64_MAX)
		report(PROBLEM, "invalid", NULL, "on CPU %d, %s", cpu, pmcd_error());
	/* No core makes several turns in a cycle. */
	else if (exact ? count < 2 * TURNS || count > most : count < TURNS / 4)
		explain_wrong_count(set, cpu, event, count);
	else
		report(GOOD, "counted", NULL, "CPU %d counts %" PRIu64 " %s for a loop of %d "
		       "instructions",
		       cpu, count, event, 2 * TURNS);
}

/*
 * Reads the counter with a bare instruction, as a program would. A child does that, because the
 * read raises a signal if access has just been taken away.
 */
static bool stands_still(uint32_t slot)
{
	pid_t child = fork();
	uint64_t before;
	int status;

	if (!child) {
		before = pmcd__read_at(pmcd__place(slot));
		spin(TURNS);
		pmcd__fence();
		_exit(pmcd__read_at(pmcd__place(slot)) == before);
	}
	return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
	       WEXITSTATUS(status);
}

static void try_open_access(int cpu)
{
	struct pmcd_open_access access = { .size = sizeof(access) };

	if (pmcd_get_open_access(&access) || !(access.flags & PMCD_OPEN_WRITABLE) ||
	    access.refusal.reason || !stands_still(access.cycle_slot))
		return;
	report(PROBLEM, "open_access_stopped",
	       access.flags & PMCD_OPEN_DIVIDE ? "sudo pmcdirect enable --writable --divide" :
						 "sudo pmcdirect enable --writable",
	       "a program has stopped the cycle counter of CPU %d, so bare reads there stand "
	       "still: restart it%s",
	       cpu, access.nr_events ? ", with the same -e as before" : "");
}

/* Returns whether it is worth trying the next CPU. */
static bool count_on(int cpu)
{
	const char *event = "instructions";
	struct pmcd *set;
	int result;

	/*
	 * This comes first, because opening a set may restart counters that a program has stopped.
	 */
	try_open_access(cpu);
	result = open_for_loop(&set, event);
	if (result == -EOPNOTSUPP) {
		event = "cycles";
		result = open_for_loop(&set, event);
	}
	if (!result)
		judge(set, cpu, event);
	else if (result == -EBUSY)
		explain_busy(cpu);
	else if (result == -EACCES)
		report(PROBLEM, "rdpmc_off",
		       "echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc",
		       "reading counters in user mode has been turned off");
	else
		report(PROBLEM, "open", NULL, "%s", pmcd_error());
	pmcd_close(set);
	return !result;
}

void count_everywhere(void)
{
	struct pmcd_info info = { .size = sizeof(info) };
	unsigned int nr_cpus;
	bool go_on = true, tried = false;

	pmcd_get_info(PMCD_THIS_CPU, &info);
	nr_cpus = info.nr_cpus;
	for (unsigned int cpu = 0; go_on && cpu < nr_cpus; cpu++) {
		if (move_to_cpu(cpu)) {
			tried = true;
			go_on = count_on(cpu);
		} else if (pmcd_get_info(cpu, &info) != -ENXIO) {
			report(NOTE, "cpu_not_tried", NULL, "CPU %u is not open to this process",
			       cpu);
		}
	}
	/* A sandbox may forbid choosing a CPU. Then try the one that we are on. */
	if (!tried)
		count_on(sched_getcpu());
}
