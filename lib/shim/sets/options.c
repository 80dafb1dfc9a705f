// SPDX-License-Identifier: MIT
/* Checks a program's options, and puts them in the form that the module takes. */
#include "lib/shim/sets/sets.h"

#define OPTIONS_V1_SIZE	(offsetof(struct pmcd_options, cpus) + sizeof(const char *))

static int copy_options(struct pmcd_options *to, const struct pmcd_options *from)
{
	int err = pmcd_copy_sized(to, sizeof(*to), from, OPTIONS_V1_SIZE, "pmcd_options");

	if (err)
		return err;
	if (to->flags & ~(PMCD_EXCLUSIVE | PMCD_CHILDREN | PMCD_FROM_EXEC) || to->reserved ||
	    to->padding)
		return pmcd_fail(EINVAL, "options.flags, reserved or padding has unknown bits: "
				 "zero the structure before filling it in");
	if (to->scope > PMCD_SCOPE_PROCESS)
		return pmcd_fail(EINVAL, "options.scope is %u: use PMCD_SCOPE_THREAD, "
				 "PMCD_SCOPE_CPUS or PMCD_SCOPE_PROCESS", to->scope);
	if (to->flags & (PMCD_CHILDREN | PMCD_FROM_EXEC) && to->scope != PMCD_SCOPE_PROCESS)
		return pmcd_fail(EINVAL, "only a process has children, or execs: use PMCD_CHILDREN "
				 "and PMCD_FROM_EXEC with PMCD_SCOPE_PROCESS");
	if (to->pid < 0 || (to->pid && to->scope == PMCD_SCOPE_CPUS))
		return pmcd_fail(EINVAL, "options.pid is negative, or the scope is of CPUs: give "
				 "zero, or a thread or process to attach to");
	return 0;
}

/* Threads may be bound elsewhere than the caller, as OpenMP's are. */
static bool wants_extra_cpus(const struct pmcd_options *options)
{
	return options->scope == PMCD_SCOPE_PROCESS && !options->cpus && !options->pid &&
	       !(options->flags & PMCD_EXCLUSIVE);
}

static bool is_all(const char *list)
{
	return pmcd_span_is(pmcd_span_trim(list, strlen(list)), "all");
}

/* The CPUs to which any thread could move itself. Returns whether they are known. */
static bool find_allowed_cpus(char *list, size_t size)
{
	struct pmcd_cgroup_walk walk = { };

	return pmcd_next_cgroup_setting(&walk, "cpuset.cpus.effective", list, size) ||
	       pmcd_read_line("/sys/devices/system/cpu/online", "", list, size);
}

/* Fills in the part of @config that is about CPUs. */
static int choose_cpus(const struct pmcd_options *options, bool needs_counters, uint8_t *mask,
		       struct pmcd_config *config)
{
	bool all = options->cpus && is_all(options->cpus);
	const char *list = options->cpus;
	char allowed[MAX_CPUS / 2];
	int err;

	if (all && (options->scope == PMCD_SCOPE_CPUS || options->pid))
		return 0;
	if ((all || (needs_counters && wants_extra_cpus(options))) &&
	    find_allowed_cpus(allowed, sizeof(allowed))) {
		list = allowed;
		config->flags |= all ? 0 : PMCD_EXTRA_CPUS;
	} else if (all) {
		return pmcd_fail(EINVAL, "without /sys there is no telling which CPUs \"all\" are: "
				 "mount it, or name them by number");
	}
	if (!list)
		return 0;

	err = pmcd_parse_cpus(list, mask);
	config->cpus = (uintptr_t)mask;
	/* The module goes through every bit that it is given. */
	for_each_cpu(cpu, mask)
		config->cpus_size = cpu / 8 + 1;
	return err;
}

/* @config may get a pointer to @cpus. */
int pmcd_make_config(const struct pmcd_options *given, bool needs_counters,
		     uint8_t cpus[MAX_CPUS / 8], struct pmcd_config *config)
{
	struct pmcd_options options;
	int err = copy_options(&options, given);

	*config = (struct pmcd_config){
		.size = sizeof(*config), .flags = options.flags, .scope = options.scope,
		.pid = options.pid,
	};
	return err ?: choose_cpus(&options, needs_counters, cpus, config);
}
