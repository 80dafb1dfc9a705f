// SPDX-License-Identifier: MIT
/* Describes the machine for saved results, so that a comparison can tell if two differ. */
#include <sys/utsname.h>

#include "lib/results/model.h"

const char * const pmcd_context_names[NR_CONTEXT_FIELDS] = {
	"machine", "architecture", "kernel", "compiler", "counting", "library",
};

#define SET(context, field, ...) \
	snprintf((context)->fields[field], sizeof((context)->fields[field]), __VA_ARGS__)

static uint32_t first_core_type(void)
{
	static struct pmcd_info info;

	if (!info.size) {
		info.size = sizeof(info);
		pmcd_get_info(PMCD_THIS_CPU, &info);
	}
	return info.core_type;
}

void pmcd_context_prepare(void)
{
#if !defined(__x86_64__) && !defined(__i386__)
	first_core_type();
#endif
}

/* Outside x86 the kernel seldom names the CPU, and the board and the core's ID stand in. */
static void name_machine(struct pmcd_context *context)
{
	char line[100] = "";

	if (!pmcd_read_line("/proc/device-tree/model", "", line, sizeof(line)) &&
	    pmcd_read_line("/proc/cpuinfo", "model name", line, sizeof(line))) {
		SET(context, CONTEXT_MACHINE, "%s", line + strspn(line, " \t:"));
		return;
	}
	SET(context, CONTEXT_MACHINE, "%s%score %#x", line, *line ? ", " : "", first_core_type());
}

/* @compiler may be NULL. @properties are those of the sets that counted. */
void pmcd_context_find(struct pmcd_context *context, const char *compiler, unsigned int properties)
{
	struct utsname system = { };

	uname(&system);
	name_machine(context);
	SET(context, CONTEXT_ARCHITECTURE, "%s", system.machine);
	SET(context, CONTEXT_KERNEL, "%s", system.release);
	SET(context, CONTEXT_COMPILER, "%s", compiler ?: "");
	SET(context, CONTEXT_COUNTING, "%s, %s%s",
	    properties & PMCD_TIME_ONLY ? "clock" :
	    properties & PMCD_THROUGH_PERF ? "perf" : "module",
	    properties & PMCD_READS_BY_SYSCALL ? "by system call" : "inline",
	    properties & PMCD_UNFILTERED ? ", unfiltered" : "");
	SET(context, CONTEXT_LIBRARY, "%s", pmcd_version());
}

/* Returns the rank that Open MPI, MPICH or Slurm has given this process, or -1. */
int pmcd_mpi_rank(void)
{
	static const char * const names[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (getenv(names[i]))
			return atoi(getenv(names[i]));
	return -1;
}
