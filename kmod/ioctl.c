// SPDX-License-Identifier: GPL-2.0
/* Everything that comes from user space is checked here, rights included. */
#include <linux/capability.h>
#include <linux/moduleparam.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core.h"

static bool require_perfmon = true;
module_param(require_perfmon, bool, 0644);
MODULE_PARM_DESC(require_perfmon,
		 "Kernel mode, CPU scope, AnyThread and exclusive sets need CAP_PERFMON (default: Y)");

union request {
	struct {
		u32 size;
		u32 flags;
	};
	struct pmcd_info info;
	struct pmcd_config config;
	struct pmcd_totals totals;
	struct pmcd_holders holders;
	struct pmcd_open_access open;
	struct pmcd_set_request set;
};

static bool is_possible(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_possible(cpu);
}

static bool is_online(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_online(cpu);
}

static int refuse_offline(struct pmcd_refusal *why, int cpu)
{
	why->cpu = cpu;
	return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
}

static int ioctl_info(struct file *file, union request *request)
{
	struct pmcd_info *info = &request->info;
	int cpu = info->cpu;
	int err;

	if (info->refusal.reserved)
		return -EINVAL;

	pmcd_lock();
	if (cpu == PMCD_THIS_CPU)
		cpu = raw_smp_processor_id();
	*info = (struct pmcd_info){
		.size		= info->size,
		.cpu		= cpu,
		.abi_version	= PMCD_ABI_VERSION,
		.nr_cpus	= nr_cpu_ids,
		.refusal	= PMCD_NO_REFUSAL,
	};
	if (is_online(cpu))
		err = pmcd_backend.describe(array_index_nospec(cpu, nr_cpu_ids), info);
	else
		err = refuse_offline(&info->refusal, cpu);
	pmcd_unlock();
	if (err)
		info->refusal.cpu = cpu;
	return err;
}

static bool is_privileged(void)
{
	return !READ_ONCE(require_perfmon) || perfmon_capable();
}

static bool event_is_valid(const struct pmcd_event *event)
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
		if (!event_is_valid(event))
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

/* Bytes, unlike longs, mean the same to 32-bit and 64-bit programs. */
static int copy_mask(struct cpumask *mask, struct pmcd_config *config)
{
	unsigned int cpu;
	int err = 0;
	u8 *bytes;

	if (config->cpus_size > PAGE_SIZE)
		return -EINVAL;
	bytes = memdup_user(u64_to_user_ptr(config->cpus), config->cpus_size);
	if (IS_ERR(bytes))
		return PTR_ERR(bytes);

	for (cpu = 0; cpu < config->cpus_size * BITS_PER_BYTE && !err; cpu++) {
		if (!bytes[cpu / BITS_PER_BYTE])
			cpu |= BITS_PER_BYTE - 1;
		if (!(bytes[cpu / BITS_PER_BYTE] & BIT(cpu % BITS_PER_BYTE)))
			continue;
		if (config->flags & PMCD_EXTRA_CPUS ? is_possible(cpu) : is_online(cpu))
			cpumask_set_cpu(cpu, mask);
		else if (!(config->flags & PMCD_EXTRA_CPUS))
			err = refuse_offline(&config->refusal, cpu);
	}
	kfree(bytes);
	return err ?: cpumask_empty(mask) ? -EINVAL : 0;
}

static int copy_cpus(struct pmcd_set *set, struct pmcd_config *config)
{
	int err;

	if (config->cpus_size && !(config->flags & PMCD_EXTRA_CPUS))
		return copy_mask(set->cpus, config);

	cpumask_and(set->cpus, cpu_possible_mask,
		    set->scope == PMCD_SCOPE_CPUS ? cpu_possible_mask : &current->cpus_mask);
	err = config->cpus_size ? copy_mask(set->extra_cpus, config) : 0;
	cpumask_andnot(set->extra_cpus, set->extra_cpus, set->cpus);
	cpumask_or(set->cpus, set->cpus, set->extra_cpus);
	return err;
}

static int ioctl_configure(struct file *file, union request *request)
{
	struct pmcd_config *config = &request->config;
	struct pmcd_refusal *why = &config->refusal;
	struct pmcd_set *set;
	int err;

	if (why->reserved)
		return -EINVAL;
	*why = PMCD_NO_REFUSAL;
	if (config->scope > PMCD_SCOPE_PROCESS ||
	    (config->flags & (PMCD_CHILDREN | PMCD_FROM_EXEC | PMCD_EXTRA_CPUS) &&
	     config->scope != PMCD_SCOPE_PROCESS) ||
	    (config->flags & PMCD_EXTRA_CPUS && config->flags & PMCD_EXCLUSIVE) ||
	    !config->nr_events || config->nr_events > PMCD_MAX_EVENTS)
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
	if (set->scope != PMCD_SCOPE_PROCESS && config->reader) {
		set->reader = config->reader;
		set->table = config->table;
		set->stride = config->table ? config->stride : 1;
		set->access = PMCD_ACCESS_READ;
	} else {
		set->properties = PMCD_READS_BY_SYSCALL;
	}

	err = copy_events(set, config) ?: copy_cpus(set, config);
	if (err)
		goto free;
	if (config->flags & PMCD_CHECK_ONLY) {
		err = pmcd_set_check(set, why);
		goto free;
	}
	err = pmcd_page_prepare(set, file) ?: pmcd_set_start(set, why);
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

static int ioctl_read(struct file *file, union request *request)
{
	struct pmcd_totals *totals = &request->totals;
	struct pmcd_set *set = pmcd_file_set(file);

	if (!set)
		return -EBADFD;
	if (totals->cpu != PMCD_ALL_CPUS && totals->cpu != PMCD_THIS_CPU) {
		if (!is_possible(totals->cpu))
			return -ENXIO;
		totals->cpu = array_index_nospec(totals->cpu, nr_cpu_ids);
	}
	pmcd_totals_read(set, totals);
	return 0;
}

static int ioctl_end(struct file *file, union request *request)
{
	return pmcd_set_end(pmcd_file_set(file), request->set.set);
}

static int ioctl_share_access(struct file *file, union request *request)
{
	return pmcd_set_share_access(pmcd_file_set(file), request->set.set);
}

static int ioctl_holders(struct file *file, union request *request)
{
	struct pmcd_holders *query = &request->holders;
	struct pmcd_holder *holders;
	int found = -ENXIO;
	int err = 0;

	pmcd_lock();
	if (is_online(query->cpu))
		found = pmcd_users_holders(array_index_nospec(query->cpu, nr_cpu_ids), &holders);
	pmcd_unlock();
	if (found < 0)
		return found;

	if (copy_to_user(u64_to_user_ptr(query->holders), holders,
			 min_t(u32, found, query->nr_holders) * sizeof(*holders)))
		err = -EFAULT;
	query->nr_holders = found;
	kvfree(holders);
	return err;
}

static int ioctl_get_open(struct file *file, union request *request)
{
	struct pmcd_open_access *open = &request->open;

	*open = (struct pmcd_open_access){ .size = open->size, .refusal = PMCD_NO_REFUSAL };
	pmcd_open_access_get(open);
	return 0;
}

static int ioctl_set_open(struct file *file, union request *request)
{
	struct pmcd_open_access *open = &request->open;
	struct pmcd_refusal *why = &open->refusal;
	unsigned int i;

	if (why->reserved)
		return -EINVAL;
	*why = PMCD_NO_REFUSAL;
	if (open->nr_events > PMCD_MAX_OPEN_EVENTS ||
	    (!(open->flags & PMCD_OPEN_ON) && (open->flags || open->nr_events)))
		return -EINVAL;
	if (!capable(CAP_SYS_ADMIN))
		return pmcd_refuse(why, PMCD_REASON_DENIED_OPEN);

	for (i = 0; i < open->nr_events; i++) {
		if (!event_is_valid(&open->events[i]) || open->events[i].type == PMCD_TYPE_CLOCK ||
		    open->events[i].flags & PMCD_EVENT_PMU_MASK) {
			why->event = i;
			return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
		}
	}
	return pmcd_open_access_set(open) ?: ioctl_get_open(file, request);
}

/* @last is the last field of the structure's first version. */
#define COMMAND(number, function, type, last, known)		\
	[_IOC_NR(number)] = {					\
		.execute	= function,			\
		.size		= sizeof(struct type),		\
		.min_size	= offsetofend(struct type, last),	\
		.known_flags	= known,			\
	}

static const struct command {
	int (*execute)(struct file *file, union request *request);
	u32 size;
	u32 min_size;
	u32 known_flags;
} commands[] = {
	COMMAND(PMCD_IOC_INFO, ioctl_info, pmcd_info, refusal, 0),
	COMMAND(PMCD_IOC_CONFIGURE, ioctl_configure, pmcd_config, stride,
		PMCD_EXCLUSIVE | PMCD_CHILDREN | PMCD_CHECK_ONLY | PMCD_READER_32_BITS |
		PMCD_FROM_EXEC | PMCD_EXTRA_CPUS),
	COMMAND(PMCD_IOC_READ, ioctl_read, pmcd_totals, counts, 0),
	COMMAND(PMCD_IOC_HOLDERS, ioctl_holders, pmcd_holders, holders, 0),
	COMMAND(PMCD_IOC_SET_OPEN, ioctl_set_open, pmcd_open_access, events,
		PMCD_OPEN_ON | PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE),
	COMMAND(PMCD_IOC_GET_OPEN, ioctl_get_open, pmcd_open_access, events, U32_MAX),
	COMMAND(PMCD_IOC_END, ioctl_end, pmcd_set_request, set, 0),
	COMMAND(PMCD_IOC_SHARE_ACCESS, ioctl_share_access, pmcd_set_request, set, 0),
};

long pmcd_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	u32 __user *user = (u32 __user *)argument;
	unsigned int index = _IOC_NR(number);
	const struct command *command;
	union request request;
	u32 size;
	int err;

	if (number != _IO(PMCD_IOC_TYPE, index) || index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];

	if (get_user(size, user))
		return -EFAULT;
	if (size < command->min_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(&request, command->size, user, size);
	if (err)
		return err;
	if (request.flags & ~command->known_flags)
		return -EINVAL;

	err = command->execute(file, &request);
	if (copy_to_user(user, &request, min(size, command->size)))
		return -EFAULT;
	return err;
}
