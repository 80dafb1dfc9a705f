// SPDX-License-Identifier: GPL-2.0
/* Checks a request for a set, the rights that it needs included, and starts the set. */
#include <linux/capability.h>
#include <linux/moduleparam.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "base/access.h"
#include "base/backend.h"
#include "base/refusal.h"
#include "device/attach.h"
#include "device/configure.h"
#include "device/cpu_numbers.h"
#include "internals/sched.h"
#include "task/mmap.h"
#include "task/set.h"
#include "task/set_check.h"
#include "task/set_life.h"
#include "task/set_memory.h"

static bool require_perfmon = true;
module_param(require_perfmon, bool, 0644);
MODULE_PARM_DESC(require_perfmon,
		 "Kernel mode, CPU scope, AnyThread and exclusive sets need CAP_PERFMON (default: Y)");

static bool is_privileged(void)
{
	return !READ_ONCE(require_perfmon) || perfmon_capable();
}

bool pmcd_event_is_valid(const struct pmcd_event *event)
{
	const u32 modes = PMCD_EVENT_USER | PMCD_EVENT_KERNEL;

	if (!(event->flags & modes) ||
	    event->flags & ~(modes | PMCD_EVENT_FORCE | PMCD_EVENT_PMU_MASK) ||
	    (event->config1 && (event->type != PMCD_TYPE_RAW || !pmcd_backend.has_config1)))
		return false;

	switch (event->type) {
	case PMCD_TYPE_HARDWARE:
		return event->config < PERF_COUNT_HW_MAX;
	case PMCD_TYPE_CACHE:
		return (event->config & 0xff) < PERF_COUNT_HW_CACHE_MAX &&
		       (event->config >> 8 & 0xff) < PERF_COUNT_HW_CACHE_OP_MAX &&
		       event->config >> 16 < PERF_COUNT_HW_CACHE_RESULT_MAX;
	case PMCD_TYPE_CLOCK:
		return event->config <= PMCD_CLOCK_MPERF && event->flags & PMCD_EVENT_USER;
	default:
		return event->type == PMCD_TYPE_RAW;
	}
}

static int copy_events(struct pmcd_set *set, struct pmcd_config *config)
{
	struct pmcd_refusal *why = &config->refusal;
	unsigned int i;

	if (copy_from_user(set->events, u64_to_user_ptr(config->events),
			   flex_array_size(set, events, set->nr_events)))
		return -EFAULT;

	for (i = 0; i < set->nr_events; i++) {
		const struct pmcd_event *event = &set->events[i];

		why->event = i;
		if (!pmcd_event_is_valid(event))
			return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
		if (event->flags & PMCD_EVENT_KERNEL && !is_privileged())
			return pmcd_refuse(why, PMCD_REASON_DENIED_KERNEL);
		if (pmcd_backend.needs_privilege && pmcd_backend.needs_privilege(event) &&
		    !is_privileged())
			return pmcd_refuse(why, PMCD_REASON_DENIED_SIBLING);
	}
	why->event = -1;
	return 0;
}

static int choose_cpu(struct cpumask *mask, unsigned int cpu, struct pmcd_config *config)
{
	bool optional = config->flags & PMCD_EXTRA_CPUS;

	if (optional ? is_possible(cpu) : is_online(cpu))
		cpumask_set_cpu(cpu, mask);
	else if (!optional)
		return refuse_offline(&config->refusal, cpu);
	return 0;
}

/* Bytes, unlike longs, mean the same to 32-bit and 64-bit programs. */
static int copy_mask(struct cpumask *mask, struct pmcd_config *config)
{
	const u8 __user *bytes = u64_to_user_ptr(config->cpus);
	unsigned int i;
	int err = 0;
	u8 byte;

	if (config->cpus_size > PAGE_SIZE)
		return -EINVAL;
	for (i = 0; i < config->cpus_size && !err; i++) {
		if (get_user(byte, bytes + i))
			return -EFAULT;
		for (; byte && !err; byte &= byte - 1)
			err = choose_cpu(mask, i * BITS_PER_BYTE + __ffs(byte), config);
	}
	return err ?: cpumask_empty(mask) ? -EINVAL : 0;
}

static int copy_cpus(struct pmcd_set *set, struct pmcd_config *config)
{
	int err;

	if (config->cpus_size && !(config->flags & PMCD_EXTRA_CPUS))
		return copy_mask(set->cpus, config);

	cpumask_and(set->cpus, cpu_possible_mask,
		    set->scope == PMCD_SCOPE_CPUS || config->pid ? cpu_possible_mask :
								   pmcd_task_affinity(current));
	err = config->cpus_size ? copy_mask(set->extra_cpus, config) : 0;
	cpumask_andnot(set->extra_cpus, set->extra_cpus, set->cpus);
	cpumask_or(set->cpus, set->cpus, set->extra_cpus);
	return err;
}

static bool is_valid(const struct pmcd_config *config)
{
	if (config->scope > PMCD_SCOPE_PROCESS || config->reserved || config->pid < 0 ||
	    !config->nr_events || config->nr_events > PMCD_MAX_EVENTS)
		return false;
	if (config->flags & (PMCD_CHILDREN | PMCD_FROM_EXEC | PMCD_EXTRA_CPUS) &&
	    config->scope != PMCD_SCOPE_PROCESS)
		return false;
	if (config->flags & PMCD_EXTRA_CPUS)
		return !(config->flags & PMCD_EXCLUSIVE) && !config->pid;
	return !config->pid || config->scope != PMCD_SCOPE_CPUS;
}

static int start(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = pmcd_set_start(set, why);

	if (err || !set->attached_to)
		return err;
	err = pmcd_attach_check(set, why);
	if (err)
		pmcd_set_stop(set);
	return err;
}

int pmcd_configure(struct file *file, struct pmcd_config *config)
{
	struct pmcd_refusal *why = &config->refusal;
	struct pmcd_set *set;
	int err;

	if (why->reserved)
		return -EINVAL;
	*why = PMCD_NO_REFUSAL;
	if (!is_valid(config))
		return -EINVAL;
	if (pmcd_file_set(file))
		return -EALREADY;
	if (config->scope == PMCD_SCOPE_CPUS && !is_privileged())
		return pmcd_refuse(why, PMCD_REASON_DENIED_SCOPE);
	if (config->flags & PMCD_EXCLUSIVE && !is_privileged())
		return pmcd_refuse(why, PMCD_REASON_DENIED_EXCLUSIVE);

	set = pmcd_set_alloc(config->nr_events);
	if (!set)
		return -ENOMEM;
	set->scope = config->scope;
	set->flags = config->flags;
	if (set->scope != PMCD_SCOPE_PROCESS && config->reader && !config->pid) {
		set->reader = config->reader;
		set->table = config->table;
		set->stride = config->table ? config->stride : 1;
		set->access = PMCD_ACCESS_READ;
	} else {
		set->properties = PMCD_READS_BY_SYSCALL;
	}

	err = copy_events(set, config) ?: copy_cpus(set, config);
	if (!err && config->pid)
		err = pmcd_attach_find(set, config->pid, why);
	if (err)
		goto free;
	if (config->flags & PMCD_CHECK_ONLY) {
		err = pmcd_set_check(set, why);
		goto free;
	}
	err = pmcd_mmap_prepare(set, file) ?: start(set, why);
	if (err)
		goto free;

	config->properties = READ_ONCE(set->properties);
	if (!cmpxchg(&file->private_data, NULL, set))
		return 0;
	pmcd_set_stop(set);
	err = -EALREADY;
free:
	pmcd_set_free(set);
	return err;
}
