// SPDX-License-Identifier: GPL-2.0
/* What a switch costs, and how that and the rest grow with sets and CPUs. */
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "costs.h"

#define ROUNDS		100
#define MOST_SETS	1000

/* A thread that has counters, and either sleeps or gives the CPU straight back. */
struct helper {
	pthread_t thread;
	void (*open)(struct helper *helper);
	bool yields;
	volatile bool ends;
	sem_t ready, wake;
	struct pmcd *set;
	int fds[2];
};

static void open_nothing(struct helper *helper __attribute__((unused)))
{
}

static void open_ours(struct helper *helper)
{
	helper->set = open_set("cycles," EVENT, NULL);
}

static void open_perfs(struct helper *helper)
{
	helper->fds[0] = open_perf(user_event(PERF_COUNT_HW_CPU_CYCLES, false), -1);
	helper->fds[1] = open_perf(user_event(PERF_COUNT_HW_INSTRUCTIONS, false), -1);
	if (helper->fds[0] < 0 || helper->fds[1] < 0)
		err(1, "perf_event_open");
}

static void close_counters(struct helper *helper)
{
	pmcd_close(helper->set);
	for (int i = 0; helper->open == open_perfs && i < 2; i++)
		close(helper->fds[i]);
}

static void *help(void *argument)
{
	struct helper *helper = argument;

	helper->open(helper);
	sem_post(&helper->ready);
	while (helper->yields && !helper->ends)
		sched_yield();
	sem_wait(&helper->wake);
	close_counters(helper);
	return NULL;
}

static void start(struct helper *helper, void (*open)(struct helper *helper), bool yields)
{
	pthread_attr_t small;

	*helper = (struct helper){ .open = open, .yields = yields };
	sem_init(&helper->ready, 0, 0);
	sem_init(&helper->wake, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	if (pthread_create(&helper->thread, &small, help, helper))
		errx(1, "cannot make a thread");
	sem_wait(&helper->ready);
}

static void stop(struct helper *helper)
{
	helper->ends = true;
	sem_post(&helper->wake);
	pthread_join(helper->thread, NULL);
}

DEFINE_REPEATER(yield, void *, sched_yield())
DEFINE_REPEATER(yield_and_read, struct pmcd *, sched_yield(); pmcd_read(subject, results))

/*
 * From here on, each yield is a round: a switch to @other, and one back. Both become real-time
 * threads, since for those the scheduler always does the same.
 */
static void begin_rounds(struct helper *self, struct helper *other,
			 void (*open)(struct helper *helper))
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "cannot become a real-time thread");
	*self = (struct helper){ .open = open };
	open(self);
	start(other, open, true);
}

static void end_rounds(struct helper *self, struct helper *other)
{
	stop(other);
	close_counters(self);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ });
}

static struct cost measure_switch(void (*open)(struct helper *helper))
{
	struct helper self, other;
	struct cost round;

	begin_rounds(&self, &other, open);
	round = measure(yield, NULL, ROUNDS);
	end_rounds(&self, &other);
	return difference(round, (struct cost){ }, 2);
}

/* One partner serves both measurements, because another could cost more to switch to. */
void measure_read_after_switch(void)
{
	struct pmcd *set = open_set(EVENT, NULL);
	struct cost with_read, without;
	struct helper self, other;

	begin_rounds(&self, &other, open_nothing);
	with_read = measure(yield_and_read, set, ROUNDS);
	without = measure(yield, NULL, ROUNDS);
	end_rounds(&self, &other);
	print_cost("first read after a switch: pmcd_read", difference(with_read, without, 1));
	pmcd_close(set);
}

/* Both perf and we keep our hooks for a while after the last user. */
void let_hooks_go(void)
{
	sleep(3);
}

struct cost measure_plain_switch(void)
{
	let_hooks_go();
	return measure_switch(open_nothing);
}

static void print_added(const char *name, void (*open)(struct helper *helper), struct cost plain)
{
	struct helper sleeper;
	char what[80];

	let_hooks_go();
	start(&sleeper, open, false);
	sprintf(what, "added to others' switches: %s", name);
	print_cost(what, difference(measure_switch(open_nothing), plain, 1));
	stop(&sleeper);
	sprintf(what, "added to a counted thread's switch: %s", name);
	print_cost(what, difference(measure_switch(open), plain, 1));
}

void compare_switches(double without_module)
{
	const char *unused = "added to a switch: the module, unused";
	struct cost plain;

	pmcd_close(open_set(EVENT, NULL));
	plain = measure_plain_switch();
	print_cost("a switch, with its system call", plain);
	if (without_module)
		print_number(unused, plain.instructions - without_module);
	else
		print_absent(unused, "give -u");
	print_added("pmcdirect", open_ours, plain);
	print_added("perf", open_perfs, plain);
}

static void show_growth_with_sets(void)
{
	static struct helper sleepers[MOST_SETS];
	struct pmcd *set;
	int started = 1;
	char what[80];

	for (int sets = 1; sets <= MOST_SETS; sets *= sets == 1 ? 100 : 10) {
		const char *noun = sets > 1 ? "sets" : "set";

		while (started < sets)
			start(&sleepers[started++], open_ours, false);
		set = open_set(EVENT, NULL);
		sprintf(what, "with %d %s open: a read", sets, noun);
		print_cost(what, measure_set(set));
		pmcd_close(set);
		sprintf(what, "with %d %s open: a counted thread's switch", sets, noun);
		print_cost(what, measure_switch(open_ours));
	}
	while (--started)
		stop(&sleepers[started]);
}

static void show_growth_with_own_sets(void)
{
	struct pmcd *first = open_set("cycles," EVENT, NULL), *second;
	struct cost with_one;

	/* Or what ends between the two measurements would be taken off the difference. */
	let_hooks_go();
	with_one = measure_switch(open_nothing);
	second = open_set("cycles," EVENT, NULL);
	/* Only every other switch brings this thread in, and every other takes it out. */
	print_cost("added to its switch by a thread's own further set",
		   difference(measure_switch(open_nothing), with_one, 0.5));
	pmcd_close(first);
	pmcd_close(second);
}

DEFINE_REPEATER(open_and_close, const char *, pmcd_close(open_set(EVENT, subject)))

void show_growth_with_cpus(void)
{
	char what[80], cpus[16];

	for (int count = 1; count <= sysconf(_SC_NPROCESSORS_ONLN); count *= 2) {
		sprintf(cpus, "0-%d", count - 1);
		sprintf(what, "open and close, on %d CPU%s", count, count > 1 ? "s" : "");
		print_cost(what, measure_sleeper(open_and_close, cpus, 2));
	}
}

/* That of our control group, or -1. */
static long kernel_memory(void)
{
	FILE *file = popen("cat /sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/memory.stat",
			   "r");
	long bytes = -1;
	char line[128];

	while (file && fgets(line, sizeof(line), file))
		sscanf(line, "kernel %ld", &bytes);
	if (file)
		pclose(file);
	return bytes;
}

static void show_memory(void)
{
	const char *what = "bytes of kernel memory for a set";
	static struct pmcd *sets[MOST_SETS];
	long before;

	/* RCU has yet to free what the threads had. */
	let_hooks_go();
	before = kernel_memory();
	for (int i = 0; i < MOST_SETS; i++)
		sets[i] = open_set("cycles," EVENT, NULL);
	if (before < 0)
		print_absent(what, "no memory control group");
	else
		print_number(what, (kernel_memory() - before) / MOST_SETS);
	for (int i = 0; i < MOST_SETS; i++)
		pmcd_close(sets[i]);
}

void show_growth(void)
{
	show_growth_with_sets();
	show_growth_with_own_sets();
	show_growth_with_cpus();
	show_memory();
}
