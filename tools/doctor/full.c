// SPDX-License-Identifier: MIT
/*
 * pmcdirect doctor --full: runs every experiment on every kind of core. Each runs in a child, so
 * that a signal or a hang is a finding like any other.
 */
#include <errno.h>
#include <pmcdirect.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/util.h"
#include "doctor/experiments.h"
#include "doctor/findings.h"
#include "doctor/full.h"
#include "doctor/loop.h"

/* The rest of the minute is for the ordinary checks, which come first. */
#define SECONDS_FOR_ALL		50
#define SECONDS_FOR_ONE		10
#define MOST_KINDS		8

static time_t deadline;

static time_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

static void describe_file(const char *what, const char *value)
{
	if (*value)
		report(GOOD, "machine", NULL, "%s: %s", what, value);
}

/* Also starts the clock that limits the time of all experiments. */
void describe_machine(void)
{
	static const char * const fields[] = {
		"model name", "cpu family", "model", "stepping", "microcode", "uarch", "isa",
	};
	struct utsname system = { };

	deadline = now() + SECONDS_FOR_ALL;
	uname(&system);
	report(GOOD, "machine", NULL, "pmcdirect %s, as a %zu-bit program, on Linux %s for %s",
	       pmcd_version(), sizeof(long) * 8, system.release, system.machine);
	describe_file("distribution", field_of("/etc/os-release", "PRETTY_NAME"));
	describe_file("board", first_line("/proc/device-tree/model"));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		describe_file(fields[i], field_of("/proc/cpuinfo", fields[i]));
	if (strstr(field_of("/proc/cpuinfo", "flags"), " hypervisor"))
		describe_file("virtual machine", "yes");
	describe_file("idle driver", first_line("/sys/devices/system/cpu/cpuidle/current_driver"));
	describe_file("NMI watchdog", first_line("/proc/sys/kernel/nmi_watchdog"));
	describe_file("perf_event_paranoid", first_line("/proc/sys/kernel/perf_event_paranoid"));
}

static void run(const struct experiment *experiment, const struct site *site,
		struct outcome *outcome)
{
	time_t left = deadline - now();
	pid_t child;
	int status;

	conclude(outcome, PROBLEM, "there was no time left for it");
	if (left <= 0)
		return;
	child = fork();
	if (!child) {
		alarm(left < SECONDS_FOR_ONE ? left : SECONDS_FOR_ONE);
		experiment->run(site, outcome);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		conclude(outcome, PROBLEM, "it could not be started: %s", strerror(errno));
	else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		conclude(outcome, PROBLEM, "it did not end in time");
	else if (WIFSIGNALED(status))
		conclude(outcome, PROBLEM, "it ended with the signal '%s'",
			 strsignal(WTERMSIG(status)));
}

static void try_kind(const struct pmcd_info *kind, const struct site *site)
{
	struct outcome *outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(outcome == MAP_FAILED ? NULL : outcome);
	report(GOOD, "core", NULL, "CPU %d stands for the cores of type %#x: %s, with %u general "
	       "and %u fixed counters",
	       kind->cpu, kind->core_type, kind->pmu, kind->general_counters, kind->fixed_counters);
	for (const struct experiment *experiment = experiments; experiment->id; experiment++) {
		run(experiment, site, outcome);
		report(outcome->level, experiment->id, NULL, "CPU %d, %s: %s", site->cpu,
		       experiment->title, outcome->words);
	}
	munmap(outcome, sizeof(*outcome));
}

static bool is_known(const struct pmcd_info *info, const struct pmcd_info *kinds, int nr_kinds)
{
	while (nr_kinds--)
		if (kinds[nr_kinds].core_type == info->core_type &&
		    !strcmp(kinds[nr_kinds].pmu, info->pmu))
			return true;
	return false;
}

void try_every_kind_of_core(void)
{
	struct pmcd_info kinds[MOST_KINDS], info = { .size = sizeof(info) };
	int nr_kinds = 0, spare = -1, nr_cpus;

	if (pmcd_get_info(PMCD_THIS_CPU, &info))
		return;
	nr_cpus = info.nr_cpus;
	for (int cpu = 0; cpu < nr_cpus && nr_kinds < MOST_KINDS; cpu++) {
		if (!move_to_cpu(cpu) || pmcd_get_info(cpu, &info))
			continue;
		if (is_known(&info, kinds, nr_kinds))
			spare = cpu;
		else
			kinds[nr_kinds++] = info;
	}
	if (!nr_kinds)
		report(PROBLEM, "no_affinity", NULL, "this process may not choose its CPU: run the "
		       "command outside its sandbox");

	/* Migrate to another kind of core if there is one, since more can go wrong that way. */
	for (int i = 0; i < nr_kinds; i++)
		try_kind(&kinds[i], &(struct site){
			kinds[i].cpu, nr_kinds > 1 ? kinds[(i + 1) % nr_kinds].cpu : spare });
}
