// SPDX-License-Identifier: GPL-2.0
/*
 * All that reaches into private state of perf's x86 driver, with perf_driver.h. Check it
 * against the source of a new kernel.
 */
#include <linux/device.h>
#include <linux/mmap_lock.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/perf_driver.h"
#include "base/counter.h"
#include "internals/perf.h"

/*
 * With its first event perf sets up buffers on every CPU, and with its last it frees
 * them, with a TLB flush for each. So the latest probe stays, until it is replaced
 * by another, or by NULL at the end of the request.
 */
void pmcd_x86_keep_probe(struct perf_event *probe)
{
	static struct perf_event *kept;

	if (kept)
		perf_event_release_kernel(kept);
	kept = probe;
}

struct pmu *pmcd_x86_find_pmu(int cpu)
{
	struct x86_core *core = x86_core(cpu);
	struct perf_event *probe;

	if (core->pmu)
		return core->pmu;
	probe = pmcd_perf_probe(cpu);
	if (IS_ERR(probe))
		return ERR_CAST(probe);
	core->pmu = probe->pmu;
	pmcd_x86_keep_probe(probe);
	return core->pmu;
}

/* perf's PMU for any kind of core, or NULL. They share what concerns user access. */
struct pmu *pmcd_x86_any_pmu(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (x86_core(cpu)->pmu)
			return x86_core(cpu)->pmu;
	}
	return NULL;
}

/* Gives the event select and the second register, as perf would program them for @counter. */
int pmcd_x86_perf_encode(const struct pmcd_counter *counter, struct perf_event_attr *attr,
			 u64 code[2])
{
	struct perf_event *probe = pmcd_perf_create_for(counter, attr);

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	code[0] = probe->hw.config;
	code[1] = probe->hw.extra_reg.config;
	pmcd_x86_keep_probe(probe);
	return 0;
}

/* All of a hybrid CPU's PMUs share it. It stays set, for wrappers that are still running. */
void (*pmcd_x86_perf_enable)(struct pmu *pmu);

/* From now on perf calls @wrapper, which has to call pmcd_x86_perf_enable(), to start @pmu. */
void pmcd_x86_perf_wrap(struct pmu *pmu, void (*wrapper)(struct pmu *pmu))
{
	if (pmu->pmu_enable == wrapper)
		return;
	pmcd_x86_perf_enable = pmu->pmu_enable;
	/* Whoever finds the wrapper must find what it wraps. */
	smp_store_release(&pmu->pmu_enable, wrapper);
}

void pmcd_x86_perf_unwrap(void (*wrapper)(struct pmu *pmu))
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pmu *pmu = x86_core(cpu)->pmu;

		if (pmu && pmu->pmu_enable == wrapper)
			WRITE_ONCE(pmu->pmu_enable, pmcd_x86_perf_enable);
	}
}

/*
 * perf does not restore the boot CPU's registers after a sleep. Stopping and
 * starting the event, each with the PMU disabled, makes it write them all.
 */
void pmcd_x86_perf_set_running(struct perf_event *event, bool running)
{
	if (x86_perf_index(event) < 0)
		return;
	event->pmu->pmu_disable(event->pmu);
	if (running)
		event->pmu->start(event, PERF_EF_RELOAD);
	else
		event->pmu->stop(event, PERF_EF_UPDATE);
	pmcd_x86_perf_enable(event->pmu);
}

/* The kernel's only pinned event that samples cycles. Kernel events have one owner. */
static bool is_watchdog(const struct perf_event *event, const struct perf_event *probe)
{
	return event->owner == probe->owner && event->attr.sample_period &&
	       event->attr.type == PERF_TYPE_HARDWARE &&
	       event->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

/* Only the pinned events of the CPU itself come before ours. */
int pmcd_x86_perf_holders(int cpu, struct pmcd_holder *holders)
{
	struct perf_event *probe = pmcd_perf_probe(cpu), *event;
	u64 watchdog = 0, others = 0;
	int found = 0;

	if (IS_ERR(probe))
		return 0;

	raw_spin_lock_irq(&probe->ctx->lock);
	list_for_each_entry(event, &probe->ctx->event_list, event_entry) {
		int index = x86_perf_index(event);

		if (event->pmu == probe->pmu && event->group_leader->attr.pinned &&
		    !pmcd_perf_counter(event) && index >= 0)
			*(is_watchdog(event, probe) ? &watchdog : &others) |= BIT_ULL(index);
	}
	raw_spin_unlock_irq(&probe->ctx->lock);
	perf_event_release_kernel(probe);

	if (watchdog)
		holders[found++] = (struct pmcd_holder){ PMCD_HOLDER_WATCHDOG, .slots = watchdog };
	if (others)
		holders[found++] = (struct pmcd_holder){ PMCD_HOLDER_PERF, .slots = others };
	return found;
}

/* perf's mapping operations look at no more of an event than its flag for user reads. */
static struct perf_event readable_event = { .hw.flags = -1 };

/*
 * The kernel derives CR4.PCE from a count in the address space whenever it loads one. This
 * changes that count, as perf does for a mapped event. With a @pmu, the CPUs that run the
 * process look again at once. Without one, the caller has to see to that.
 */
void pmcd_x86_perf_allow_rdpmc(struct pmu *pmu, struct mm_struct *mm, bool allowed)
{
	if (!pmu) {
		atomic_add(allowed ? 1 : -1, &mm->context.perf_rdpmc_allowed);
	} else if (allowed) {
		mmap_write_lock(mm);
		pmu->event_mapped(&readable_event, mm);
		mmap_write_unlock(mm);
	} else {
		pmu->event_unmapped(&readable_event, mm);
	}
}

/* Fork copies that count. The child has not run yet. */
void pmcd_x86_perf_disinherit_rdpmc(struct mm_struct *child)
{
	atomic_dec_if_positive(&child->context.perf_rdpmc_allowed);
}

/* The switch behind the sysfs file rdpmc is not exported, so we use the file's operations. */
static struct device_attribute *find_rdpmc(const struct pmu *pmu)
{
	const struct attribute_group * const *group;
	struct attribute * const *attribute;

	for (group = pmu->attr_groups; group && *group; group++)
		for (attribute = (*group)->attrs; attribute && *attribute; attribute++)
			if (!strcmp((*attribute)->name, "rdpmc"))
				return container_of(*attribute, struct device_attribute, attr);
	return NULL;
}

/* Sets that file to @to if it is @from, or @from is 0. Returns what it was, or an error. */
int pmcd_x86_perf_change_rdpmc(char from, char to)
{
	struct pmu *pmu = pmcd_x86_any_pmu();
	struct device_attribute *rdpmc = find_rdpmc(pmu);
	char text[] = { to, 0 }, *page;
	ssize_t result;

	if (!rdpmc)
		return -ENOENT;
	page = (char *)get_zeroed_page(GFP_KERNEL | __GFP_NOFAIL);
	result = rdpmc->show(pmu->dev, rdpmc, page);
	if (result > 0 && (!from || *page == from))
		result = rdpmc->store(pmu->dev, rdpmc, text, 1);
	if (result >= 0)
		result = *page;
	free_page((unsigned long)page);
	return result;
}
