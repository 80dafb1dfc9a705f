// SPDX-License-Identifier: GPL-2.0
/*
 * What counting costs, beside the alternatives.
 *
 *   costs [-e NS] [-u INSTRUCTIONS] [-n|-r|-i|-o|-c|-s]
 *
 *   -e   this is an emulator, in which each instruction takes so many nanoseconds
 *   -u   what -s printed before the module was loaded
 *
 * Each of the other options prints only some rows. All but those of -n need root and counters.
 *
 *   -n   the nanoseconds that reading a clock or the kernel's events takes
 *   -r   what our own reads and regions cost, with the module and through perf
 *   -i   what our inline reads cost with the module, which depends on the compiler
 *   -o   what opening and closing costs
 *   -c   the same, for each number of CPUs
 *   -s   what a context switch costs, which needs no module
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "costs.h"

uint64_t results[PMCD_MAX_EVENTS];

void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot run on CPU %d", cpu);
}

/* Without this, the library counts with the module or fails. */
void through_perf(void (*function)(void))
{
	setenv("PMCDIRECT_BACKEND", "perf", true);
	end_rows_with(", through perf");
	function();
	end_rows_with("");
	setenv("PMCDIRECT_BACKEND", "module", true);
}

/* Regions keep their counters to the end of their process, and would write a report there. */
void in_child(void (*function)(void))
{
	int status;

	fflush(stdout);
	if (!fork()) {
		function();
		_exit(fflush(stdout));
	}
	if (wait(&status) < 0 || status)
		errx(1, "a child that was measuring has failed");
}

/* Returns NULL if this machine cannot count those events. */
struct pmcd *try_to_open(const char *events)
{
	struct pmcd *set;

	return pmcd_open(&set, events, NULL) ? NULL : set;
}

struct pmcd *open_set(const char *events, const char *cpus)
{
	struct pmcd_options options = { .size = sizeof(options), .cpus = cpus };
	struct pmcd *set;

	if (pmcd_open(&set, events, &options))
		errx(1, "%s", pmcd_error());
	return set;
}

/* Pinned, so that no time has to be read with it. Not every RISC-V core has mode filters. */
struct perf_event_attr user_event(uint64_t config, bool read_directly __attribute__((unused)))
{
	return (struct perf_event_attr){
		.size		= sizeof(struct perf_event_attr),
		.config		= config,
		.pinned		= 1,
#ifndef __riscv
		.exclude_kernel	= 1,
#endif
#ifdef __aarch64__
		.config1	= read_directly ? 2 : 0,
#endif
	};
}

/* For this thread if @cpu is negative. */
int open_perf(struct perf_event_attr attr, int cpu)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1, 0);
}

int open_page_faults(void)
{
	return open_perf((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .exclude_kernel = 1
	}, -1);
}

static void measure_own_calls(void)
{
	measure_own_reads();
	measure_read_after_switch();
	measure_other_sources();
	measure_region();
}

static void measure_without_module(void)
{
	through_perf(measure_own_calls);
	through_perf(measure_different_events);
	through_perf(compare_system_calls);
}

static void measure_everything(double unloaded_switch)
{
	compare_switches(unloaded_switch);
	measure_own_calls();
	measure_bare_read();
	let_hooks_go();
	measure_rivals();
	compare_regions();
	show_growth();
	compare_opens();
	compare_samples();
	/* This comes last, because perf keeps its hooks in the scheduler for a while. */
	measure_without_module();
}

int main(int argc, char **argv)
{
	struct rlimit files = { 4096, 4096 };
	int letter, only = 0, ns_per_instruction = 0;
	double unloaded = 0;

	while ((letter = getopt(argc, argv, "e:u:nriocs")) >= 0) {
		if (letter == 'e')
			ns_per_instruction = atoi(optarg);
		else if (letter == 'u')
			unloaded = atof(optarg);
		else if (letter != '?')
			only = letter;
		else
			return 2;
	}
	if (only == 'n' || (!only && !ns_per_instruction))
		in_child(compare_clocks);
	if (only == 'n')
		return 0;
	if (!open_meters(ns_per_instruction)) {
		puts("\nThe other rows need root, and a CPU whose counters perf can use.");
		return !!only;
	}
	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "cannot open a thousand sets");
	move_to(0);
	allow_user_access(true);
	setenv("PMCDIRECT_BACKEND", "module", true);

	switch (only) {
	case 'r':
		measure_own_calls();
		measure_without_module();
		break;
	case 'i':
		measure_own_reads();
		break;
	case 'o':
		compare_opens();
		break;
	case 'c':
		show_growth_with_cpus();
		break;
	case 's':
		printf("%f\n", measure_plain_switch().instructions);
		break;
	default:
		if (!pmcd_check(EVENT, NULL)) {
			measure_everything(unloaded);
			break;
		}
		measure_rivals();
		measure_without_module();
		puts("\nThe other rows need the module.");
	}
	return 0;
}
