// SPDX-License-Identifier: MIT
/* Finds what spoils a benchmark's figures: a clock that changes, and a core that is shared. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <sched.h>

#include "lib/bench/bench.h"
#include "lib/shim/names/names.h"

#define CPU_FOLDERS	"/sys/devices/system/cpu/"
/* A sibling thread is busy if it worked for this share of the run, and for more than one tick. */
#define BUSY_SHARE	0.2

/*
 * Adds each CPU's ticks since the boot, times @sign. A call with -1 at the start and one with 1 at
 * the end leave the ticks of the run.
 */
static void add_ticks(struct pmcd_surroundings *surroundings, int sign)
{
	FILE *file = fopen("/proc/stat", "re");
	int64_t user, nice, system, idle, waiting;
	unsigned int cpu;
	char line[256];

	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		if (line[3] == ' ' ||
		    sscanf(line, "cpu%u %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64,
			   &cpu, &user, &nice, &system, &idle, &waiting) != 6 ||
		    cpu >= surroundings->nr_cpus)
			continue;
		surroundings->cpus[cpu].busy += sign * (user + nice + system);
		surroundings->cpus[cpu].all += sign * (user + nice + system + idle + waiting);
	}
	if (file)
		fclose(file);
}

/* The caller frees @surroundings->cpus. */
void pmcd_watch_surroundings(struct pmcd_surroundings *surroundings)
{
	surroundings->cpus = calloc(MAX_CPUS, sizeof(*surroundings->cpus));
	surroundings->nr_cpus = surroundings->cpus ? MAX_CPUS : 0;
	add_ticks(surroundings, -1);
}

void pmcd_note_cpu(struct pmcd_surroundings *surroundings)
{
	unsigned int cpu = sched_getcpu();

	if (cpu < surroundings->nr_cpus) {
		surroundings->cpus[cpu].visits++;
		surroundings->visits++;
	}
}

struct setting {
	char text[64];
};

/* The text is empty if there is no such file. */
static struct setting setting_of(unsigned int cpu, const char *file)
{
	struct setting setting;
	char path[128];

	snprintf(path, sizeof(path), CPU_FOLDERS "cpu%u/%s", cpu, file);
	return pmcd_read_line(path, "", setting.text, sizeof(setting.text)) ? setting :
									      (struct setting){ };
}

static void check_clock(unsigned int cpu, struct pmcd_results *results)
{
	struct setting governor = setting_of(cpu, "cpufreq/scaling_governor");

	if (!*governor.text || !strcmp(setting_of(cpu, "cpufreq/scaling_min_freq").text,
				       setting_of(cpu, "cpufreq/scaling_max_freq").text))
		return;
	if (strcmp(governor.text, "performance") && strcmp(governor.text, "userspace"))
		pmcd_bench_warn(results, "the governor '%s' scales the clock of CPU %u, which "
				"changes times, and what memory costs in cycles: choose "
				"'performance'", governor.text, cpu);
	else if (*setting_of(cpu, "../intel_pstate/no_turbo").text == '0' ||
		 *setting_of(cpu, "../cpufreq/boost").text == '1')
		pmcd_bench_warn(results, "turbo scales the clock of CPU %u, which changes times, "
				"and what memory costs in cycles: turn it off", cpu);
}

/* Whether other programs kept that CPU busy. The benchmark's own time there is taken off. */
static bool is_busy(const struct pmcd_surroundings *surroundings, unsigned int cpu)
{
	const struct pmcd_cpu_use *use = &surroundings->cpus[cpu];
	double others = use->busy - (double)use->all * use->visits / surroundings->visits;

	return others > 1 && others > BUSY_SHARE * use->all;
}

static void check_siblings(const struct pmcd_surroundings *surroundings, unsigned int cpu,
			   struct pmcd_results *results)
{
	uint8_t siblings[MAX_CPUS / 8];

	if (pmcd_parse_cpus(setting_of(cpu, "topology/thread_siblings_list").text, siblings))
		return;
	for_each_cpu(other, siblings) {
		if (other != (int)cpu && is_busy(surroundings, other)) {
			pmcd_bench_warn(results, "CPU %d was busy, and is a sibling thread on the "
					"core of CPU %u: keep it idle, or turn SMT off",
					other, cpu);
			return;
		}
	}
}

/* The warnings about the clock and the sibling are for the CPU on which the benchmark ran most. */
void pmcd_warn_of_surroundings(struct pmcd_surroundings *surroundings, struct pmcd_results *results)
{
	unsigned int usual = 0;

	if (strstr(results->report.context.fields[CONTEXT_COMPILER], "not optimizing"))
		pmcd_bench_warn(results, "the program was compiled without optimization: give -O2");
	if (!surroundings->visits)
		return;
	add_ticks(surroundings, 1);
	for (unsigned int cpu = 0; cpu < surroundings->nr_cpus; cpu++)
		if (surroundings->cpus[cpu].visits > surroundings->cpus[usual].visits)
			usual = cpu;
	check_clock(usual, results);
	check_siblings(surroundings, usual, results);
}
