// SPDX-License-Identifier: MIT
/* pmcdirect info. */
#include <err.h>
#include <errno.h>
#include <pmcdirect.h>
#include <stdlib.h>
#include <string.h>

#include "base/command.h"
#include "base/holders.h"
#include "base/options.h"
#include "base/util.h"
#include "info/info.h"
#include "lib/results/writer.h"

#if defined(__aarch64__)
#define READ_INSTRUCTION	"mrs"
#elif defined(__arm__)
#define READ_INSTRUCTION	"mrc"
#elif defined(__riscv)
#define READ_INSTRUCTION	"csrr"
#else
#define READ_INSTRUCTION	"rdpmc"
#endif

struct cpu {
	bool online;
	struct pmcd_info info;
	unsigned int nr_holders;
	struct pmcd_holder *holders;
};

struct machine {
	unsigned int nr_cpus;
	struct cpu *cpus;
	bool through_perf;
	bool reads_known;
	unsigned int properties;
	struct pmcd_open_access open;
};

typedef bool likeness(const struct cpu *one, const struct cpu *other);

static bool same_core(const struct cpu *one, const struct cpu *other)
{
	struct pmcd_info info = other->info;

	info.cpu = one->info.cpu;
	return !memcmp(&one->info, &info, sizeof(info));
}

static bool same_holders(const struct cpu *one, const struct cpu *other)
{
	return one->nr_holders == other->nr_holders &&
	       !memcmp(one->holders, other->holders, one->nr_holders * sizeof(*one->holders));
}

static bool is_like(const struct machine *machine, unsigned int cpu, const struct cpu *model,
		    likeness *alike)
{
	return cpu < machine->nr_cpus && machine->cpus[cpu].online &&
	       alike(&machine->cpus[cpu], model);
}

/* Whether @cpu is the first of those that are like it. */
static bool leads(const struct machine *machine, unsigned int cpu, likeness *alike)
{
	for (unsigned int earlier = 0; earlier < cpu; earlier++)
		if (is_like(machine, earlier, &machine->cpus[cpu], alike))
			return false;
	return machine->cpus[cpu].online;
}

/* Prints ranges such as 0-3, as "taskset -c" takes them. */
static void print_cpus(const struct machine *machine, unsigned int first, likeness *alike)
{
	const struct cpu *model = &machine->cpus[first];

	for (unsigned int cpu = first; cpu < machine->nr_cpus; cpu++) {
		if (!is_like(machine, cpu, model, alike))
			continue;
		if (!is_like(machine, cpu - 1, model, alike))
			printf("%s%u", cpu > first ? "," : "", cpu);
		else if (!is_like(machine, cpu + 1, model, alike))
			printf("-%u", cpu);
	}
}

static const char *core_name(uint32_t type)
{
	static char name[48];

	if (!type)
		return NULL;
#if defined(__aarch64__) || defined(__arm__)
	snprintf(name, sizeof(name), "implementer 0x%02x, part 0x%03x", type >> 24,
		 type >> 4 & 0xfff);
#else
	snprintf(name, sizeof(name), "%s core", type >> 24 == 0x40 ? "performance" : "efficiency");
#endif
	return name;
}

static const char *open_access_state(const struct machine *machine)
{
	if (machine->through_perf)
		return NULL;
	if (!machine->open.flags)
		return "off";
	return machine->open.flags & PMCD_OPEN_WRITABLE ? "writable" : "read-only";
}

/* perf does not tell how wide a counter is. */
static void print_counters(const char *label, unsigned int count, unsigned int bits)
{
	if (count && bits)
		printf("  %-17s %u, of %u bits\n", label, count, bits);
	else if (count)
		printf("  %-17s %u\n", label, count);
}

static void print_core(const struct machine *machine, unsigned int cpu)
{
	const struct pmcd_info *info = &machine->cpus[cpu].info;

	printf("CPUs ");
	print_cpus(machine, cpu, same_core);
	printf(": %s", info->pmu);
	if (info->core_type)
		printf(" (%s)", core_name(info->core_type));
	putchar('\n');
	print_counters("general counters:", info->general_counters, info->general_bits);
	print_counters("fixed counters:", info->fixed_counters, info->fixed_bits);
}

static void print_holders(const struct machine *machine, unsigned int number)
{
	const struct cpu *cpu = &machine->cpus[number];

	printf("Held on CPUs ");
	print_cpus(machine, number, same_holders);
	puts(cpu->nr_holders ? ":" : ": none");
	for (struct pmcd_holder *one = cpu->holders; one < cpu->holders + cpu->nr_holders; one++) {
		if (one->kind == PMCD_HOLDER_EXCLUSIVE)
			printf("  all by ");
		else
			printf("  %d by ", __builtin_popcountll(one->slots));
		print_holder(stdout, one);
		printf(" (counter mask 0x%llx)\n", (unsigned long long)one->slots);
	}
}

static void print_text(const struct machine *machine)
{
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		if (leads(machine, cpu, same_core))
			print_core(machine, cpu);
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		if (!machine->through_perf && leads(machine, cpu, same_holders))
			print_holders(machine, cpu);
	if (machine->through_perf)
		puts("Counting: through perf_event_open, which does not tell who holds counters");

	if (!machine->reads_known)
		printf("Reads: not tried, because %s\n", pmcd_error());
	else if (machine->properties & PMCD_READS_BY_SYSCALL)
		puts("Reads: by system call");
	else if (machine->through_perf)
		puts("Reads: from perf's page, with " READ_INSTRUCTION " and no system call");
	else
		puts("Reads: inline, with " READ_INSTRUCTION " and no system call");
	if (machine->properties & PMCD_UNFILTERED)
		puts("Modes: user and kernel mode may both be counted, whatever is asked for");
	printf("Open access: %s\n", open_access_state(machine) ?: "needs the module");
}

static void write_core(struct pmcd_writer *writer, const struct machine *machine,
		       unsigned int first)
{
	const struct pmcd_info *info = &machine->cpus[first].info;

	pmcd_begin_record(writer, NULL);
	pmcd_begin_list(writer, "cpus");
	for (unsigned int cpu = first; cpu < machine->nr_cpus; cpu++)
		if (is_like(machine, cpu, &machine->cpus[first], same_core))
			pmcd_write_whole(writer, NULL, cpu);
	pmcd_end_list(writer);
	pmcd_write_text(writer, "pmu", info->pmu);
	pmcd_write_whole(writer, "core_type", info->core_type);
	pmcd_write_whole(writer, "general_counters", info->general_counters);
	pmcd_write_whole(writer, "general_bits", info->general_bits);
	pmcd_write_whole(writer, "fixed_counters", info->fixed_counters);
	pmcd_write_whole(writer, "fixed_bits", info->fixed_bits);
	pmcd_end_record(writer);
}

static void write_holder(struct pmcd_writer *writer, unsigned int cpu,
			 const struct pmcd_holder *holder)
{
	pmcd_begin_record(writer, NULL);
	pmcd_write_whole(writer, "cpu", cpu);
	pmcd_write_text(writer, "kind", holder_kind(holder));
	pmcd_write_figure(writer, "pid", pmcd_figure(holder->pid, ""));
	pmcd_write_text(writer, "name", holder->comm);
	pmcd_begin_list(writer, "counters");
	for (uint64_t left = holder->slots; left; left &= left - 1)
		pmcd_write_whole(writer, NULL, __builtin_ctzll(left));
	pmcd_end_list(writer);
	pmcd_end_record(writer);
}

static void print_json(const struct machine *machine)
{
	const char *reads = machine->properties & PMCD_READS_BY_SYSCALL ? "syscall" : "inline";
	struct pmcd_writer json = pmcd_json_writer(stdout), *writer = &json;

	writer->is_one_line = true;
	pmcd_begin_record(writer, NULL);
	pmcd_begin_list(writer, "core_types");
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		if (leads(machine, cpu, same_core))
			write_core(writer, machine, cpu);
	pmcd_end_list(writer);
	pmcd_begin_list(writer, "holders");
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		for (unsigned int i = 0; i < machine->cpus[cpu].nr_holders; i++)
			write_holder(writer, cpu, &machine->cpus[cpu].holders[i]);
	pmcd_end_list(writer);
	pmcd_write_text(writer, "reads", machine->reads_known ? reads : NULL);
	pmcd_write_text(writer, "read_instruction", READ_INSTRUCTION);
	pmcd_write_truth(writer, "through_perf", machine->through_perf);
	if (machine->reads_known)
		pmcd_write_truth(writer, "unfiltered", machine->properties & PMCD_UNFILTERED);
	else
		pmcd_write_text(writer, "unfiltered", NULL);
	pmcd_write_text(writer, "open_access", open_access_state(machine));
	pmcd_end_record(writer);
}

static void survey(struct machine *machine)
{
	struct pmcd_info here = { .size = sizeof(here) };
	struct pmcd *set;

	machine->open.size = sizeof(machine->open);
	if (pmcd_get_info(PMCD_THIS_CPU, &here) ||
	    (here.abi_version && pmcd_get_open_access(&machine->open)))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	machine->through_perf = !here.abi_version;
	machine->nr_cpus = here.nr_cpus;
	machine->cpus = must(calloc(here.nr_cpus, sizeof(*machine->cpus)));

	for (unsigned int number = 0; number < machine->nr_cpus; number++) {
		struct cpu *cpu = &machine->cpus[number];
		int result;

		cpu->info.size = sizeof(cpu->info);
		result = pmcd_get_info(number, &cpu->info);
		if (result && result != -ENXIO)
			errx(EXIT_FAILURE, "%s", pmcd_error());
		cpu->online = !result;
		cpu->nr_holders = get_holders(number, &cpu->holders);
	}

	/* This open comes last, so that our own set is not listed among the holders. */
	machine->reads_known = !pmcd_open(&set, "cycles", NULL);
	machine->properties = set ? pmcd_properties(set) : 0;
	pmcd_close(set);
}

static int info(int argc, char **argv)
{
	static struct machine machine;
	bool json = only_option_is_json(argc, argv);

	survey(&machine);
	(json ? print_json : print_text)(&machine);
	return EXIT_SUCCESS;
}

const struct command info_command = {
	.name		= "info",
	.summary	= "show this machine's counters, and who holds them",
	.help		=
		"Usage: pmcdirect info [--json]\n"
		"\n"
		"Shows each kind of core with its counters, who holds any of them, and how\n"
		"they are read here.\n"
		"\n"
		"  -j, --json   write one JSON object\n",
	.run		= info,
};
