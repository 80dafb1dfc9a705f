// SPDX-License-Identifier: MIT
/* Finds out once which models of core this machine has. */
#include <linux/perf_event.h>
#include <pthread.h>

#include "common/x86_event_select.h"
#include "lib/shim/names/cores.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct pmcd_cores cores;

static void add_core(uint32_t id, const struct pmcd_kind *kind, const char *pmu_in_table)
{
	struct pmcd_core core = { pmcd_find_table(id, pmu_in_table), id, kind ? kind->type : 0 };

	snprintf(core.pmu, sizeof(core.pmu), "%s", kind ? kind->name : "");
	for (unsigned int i = 0; i < cores.count; i++)
		if (cores.all[i].id >> 8 == id >> 8 && cores.all[i].pmu_type == core.pmu_type)
			return;
	if (cores.count < MAX_KINDS)
		cores.all[cores.count++] = core;
}

#ifdef X86_ANY_THREAD
#include <cpuid.h>

#define HAS_HYPERVISOR	(1U << 31)
#define IS_HYBRID	(1U << 15)

static bool is_virtual;

static void add_cores(const struct pmcd_kind *kinds, unsigned int nr_kinds)
{
	unsigned int signature, features, family, model, id = 0, more = 0, unused;

	__cpuid(1, signature, unused, features, unused);
	family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
	is_virtual = features & HAS_HYPERVISOR;
	__builtin_cpu_init();
	if (__builtin_cpu_is("amd"))
		id = AMD_ID(family, model);
	else if (__builtin_cpu_is("intel"))
		id = INTEL_ID(family, model);

	if (strcmp(kinds->name, "cpu")) {
		for (unsigned int i = 0; i < nr_kinds; i++)
			add_core(id, &kinds[i], kinds[i].name);
		return;
	}
	/* With its little cores turned off, a hybrid model no longer says that it is one. */
	if (pmcd_find_table(id, "cpu_core")->pmu)
		__get_cpuid_count(7, 0, &unused, &unused, &unused, &more);
	add_core(id, kinds, more & IS_HYBRID ? "" : "cpu_core");
}

bool pmcd_may_be_virtual(void)
{
	pmcd_cores();
	return is_virtual;
}
#else
static const struct pmcd_kind *kind_of(unsigned int cpu, const struct pmcd_kind *kinds,
				       unsigned int nr_kinds)
{
	for (unsigned int i = 0; i < nr_kinds; i++)
		if (pmcd_has_cpu(kinds[i].cpus, cpu) && strcmp(kinds[i].name, "cpu"))
			return &kinds[i];
	return NULL;
}

/* Of all places, only this file names Arm's cores on a 32-bit kernel too. */
static void add_cores(const struct pmcd_kind *kinds, unsigned int nr_kinds)
{
	unsigned int cpu = 0, implementer = 0, variant = 0, part = 0, revision;
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "processor : %u", &cpu) == 1 ||
		    sscanf(line, "CPU implementer : %x", &implementer) == 1 ||
		    sscanf(line, "CPU variant : %x", &variant) == 1 ||
		    sscanf(line, "CPU part : %x", &part) == 1 ||
		    sscanf(line, "CPU revision : %u", &revision) != 1)
			continue;
		add_core(ARM_ID(implementer, part, variant << 4 | revision),
			 kind_of(cpu, kinds, nr_kinds), "");
	}
	if (file)
		fclose(file);
	if (!cores.count)
		add_core(0, kinds, "");
}

/* Arm gives a program no way to tell. RISC-V's firmware hands out only counters that it has. */
bool pmcd_may_be_virtual(void)
{
	return pmcd_cores()->all->id;
}
#endif

static void find_cores(void)
{
	struct pmcd_kind kinds[MAX_KINDS];
	int found_errno = errno;

	add_cores(kinds, pmcd_find_kinds(kinds));
	cores.are_apart = cores.count > 1;
	for (struct pmcd_core *core = cores.all; core < cores.all + cores.count; core++) {
		bool is_alone = core->pmu_type;

		for (unsigned int i = 0; i < cores.count; i++)
			is_alone &= &cores.all[i] == core ||
				    cores.all[i].pmu_type != core->pmu_type;
		cores.are_apart &= is_alone;
		/* The drivers for ARMv7 list every event, and a shared PMU only one core's. */
		core->has_listing = (is_alone || !core->table->codes) &&
				    !strncmp(core->pmu, "armv", 4) && core->pmu[4] >= '8';
	}
	errno = found_errno;
}

const struct pmcd_cores *pmcd_cores(void)
{
	pthread_once(&once, find_cores);
	return &cores;
}

/* On most x86 machines this can be told without the slow CPUID. */
bool pmcd_has_kinds_apart(void)
{
	return pmcd_may_have_kinds() && pmcd_cores()->are_apart;
}

/* For the results of another machine. Call it before there are threads, or any metrics. */
void pmcd_forget_cores(void)
{
	pmcd_cores();
	cores = (struct pmcd_cores){ 1, false, { { pmcd_any_cpu } } };
}
