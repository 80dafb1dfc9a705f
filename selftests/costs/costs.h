/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the program that measures what counting costs. */
#ifndef SELFTESTS_COSTS_H
#define SELFTESTS_COSTS_H

#include <err.h>
#include <linux/perf_event.h>
#include <pmcdirect.h>
#include <pthread.h>
#include <stdbool.h>

#define EVENT	"instructions"

struct cost {
	double instructions;
	double cycles;
	double nanoseconds;
};

/* Does something that many times. */
typedef void repeater(void *subject, long times);

/* meter.c */
bool open_meters(int ns_per_instruction);
bool is_emulated(void);
struct cost measure(repeater *repeat, void *subject, long times);
struct cost measure_sleeper(repeater *repeat, void *subject, long times);
struct cost difference(struct cost from, struct cost taken, double divisor);
struct cost cost_of_time(double nanoseconds);
void end_rows_with(const char *suffix);
void print_heading(const char *unit);
void print_cost(const char *what, struct cost cost);
void print_number(const char *what, double number);
void print_fraction(const char *what, double number);
void print_absent(const char *what, const char *why);

/* main.c */
void move_to(int cpu);
void through_perf(void (*function)(void));
void in_child(void (*function)(void));
struct pmcd *open_set(const char *events, const char *cpus);
struct pmcd *try_to_open(const char *events);
struct perf_event_attr user_event(uint64_t config, bool read_directly);
int open_perf(struct perf_event_attr attr, int cpu);
int open_page_faults(void);

/* reads.c. The loop's own cost is taken off. */
struct cost measure_read(repeater *repeat, void *subject);
struct cost measure_set(struct pmcd *set);
struct cost measure_sample(struct pmcd *set);
struct cost measure_lone(repeater *repeat, void *subject);
void print_empty_sample(const char *what);
void measure_own_reads(void);
void measure_different_events(void);

/* sources.c */
void allow_user_access(bool allowed);
void measure_other_sources(void);
void compare_system_calls(void);

/* regions.c */
void measure_region(void);
void compare_regions(void);

/* rivals.c */
struct cost measure_system_call(long fd);
struct cost measure_group_by_system_call(int n);
void measure_bare_read(void);
void measure_rivals(void);
void compare_opens(void);

/* switches.c */
void let_hooks_go(void);
struct cost measure_plain_switch(void);
void measure_read_after_switch(void);
void compare_switches(double without_module);
void show_growth_with_cpus(void);
void show_growth(void);

/* native.c */
void compare_clocks(void);

/* samples.c */
void compare_samples(void);

/* Where every result goes, so that the compiler has to work it out. */
extern uint64_t results[PMCD_MAX_EVENTS];

#define DEFINE_REPEATER(name, type, ...)					\
	static __attribute__((noinline)) void name(void *argument, long times)	\
	{									\
		type subject __attribute__((unused)) = (type)argument;		\
										\
		do {								\
			__VA_ARGS__;						\
			__asm__ __volatile__("" : : : "memory");		\
		} while (--times);						\
	}

/* The same in a function of its own, so that nothing can be prepared outside the loop. */
#define DEFINE_LONE(name, type, ...)						\
	static __attribute__((noinline)) void name##_once(type subject)		\
	{									\
		__asm__ __volatile__("" : : "r" (subject));			\
		__VA_ARGS__;							\
		__asm__ __volatile__("" : : : "memory");			\
	}									\
	DEFINE_REPEATER(name, type, name##_once(subject))

#endif
