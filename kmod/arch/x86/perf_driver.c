// SPDX-License-Identifier: GPL-2.0
/*
 * All that reaches into private state of perf's x86 driver, with perf_driver.h. Check it
 * against the source of a new kernel.
 */
#include <linux/device.h>
#include <linux/mmap_lock.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/perf_driver.h"
#include "base/assumptions.h"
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

/* All of a hybrid CPU's PMUs share these. They stay set, for wrappers that are still running. */
void (*pmcd_x86_perf_enable)(struct pmu *pmu);
static int (*perf_event_init_op)(struct perf_event *event);
static int (*perf_add_op)(struct perf_event *event, int flags);

/* Returns the PMU of @cpu, or NULL if an earlier CPU has it too, so that a loop sees each once. */
static struct pmu *first_with_its_pmu(int cpu)
{
	struct pmu *pmu = x86_core(cpu)->pmu;
	int earlier;

	for_each_possible_cpu(earlier) {
		if (x86_core(earlier)->pmu == pmu)
			break;
	}
	return earlier == cpu ? pmu : NULL;
}

/* There are at most three kinds of core. */
static struct pmu *wrapped[4];

/* From now on perf calls @wrapper, which has to call pmcd_x86_perf_enable(), to start @pmu. */
void pmcd_x86_perf_wrap(struct pmu *pmu, void (*wrapper)(struct pmu *pmu))
{
	int i = 0;

	while (i < ARRAY_SIZE(wrapped) && wrapped[i] && wrapped[i] != pmu)
		i++;
	if (!pmcd_assume(PMCD_ASSUME_CALLBACKS, i < ARRAY_SIZE(wrapped)) || wrapped[i])
		return;
	pmcd_perf_replace(pmu->pmu_enable, pmcd_x86_perf_enable, wrapper);
	wrapped[i] = pmu;
}

void pmcd_x86_perf_unwrap(void (*wrapper)(struct pmu *pmu))
{
	int i;

	for (i = 0; i < ARRAY_SIZE(wrapped) && wrapped[i]; i++) {
		pmcd_perf_put_back(wrapped[i]->pmu_enable, pmcd_x86_perf_enable, wrapper);
		wrapped[i] = NULL;
	}
}

/* perf asks every PMU about an event of a type that it does not know. */
static int refuse_to_init(struct perf_event *event)
{
	u32 type = event->attr.type;

	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ||
	       type == event->pmu->type ? -EBUSY : -ENOENT;
}

static int refuse_to_add(struct perf_event *event, int flags)
{
	return -EBUSY;
}

static struct cpumask shut_out;	/* the first CPU of each PMU */

/* From now on perf opens no hardware event, and puts none that it has on a counter. */
void pmcd_x86_perf_shut_out(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pmu *pmu = first_with_its_pmu(cpu);

		if (!pmu)
			continue;
		pmcd_perf_replace(pmu->event_init, perf_event_init_op, refuse_to_init);
		pmcd_perf_replace(pmu->add, perf_add_op, refuse_to_add);
		cpumask_set_cpu(cpu, &shut_out);
	}
}

void pmcd_x86_perf_let_in(void)
{
	int cpu;

	for_each_cpu(cpu, &shut_out) {
		pmcd_perf_put_back(x86_core(cpu)->pmu->add, perf_add_op, refuse_to_add);
		pmcd_perf_put_back(x86_core(cpu)->pmu->event_init, perf_event_init_op,
				   refuse_to_init);
	}
	cpumask_clear(&shut_out);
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

/*
 * The watchdog is the kernel's only pinned event that samples cycles. All of the kernel's
 * events have the same owner, so one with the owner of our probe is the kernel's.
 */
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

/* A real event for perf's mapping operations, so that they find whatever they may look for. */
static struct perf_event *mappable;
static int mappable_flags;

/* The event never runs, and gives up its hold on the hardware so as not to be in anyone's way. */
int pmcd_x86_perf_create_mappable(int cpu)
{
	struct perf_event *event = pmcd_perf_probe(cpu);

	if (IS_ERR(event))
		return PTR_ERR(event);
	if (event->destroy)
		event->destroy(event);
	event->destroy = NULL;
	/* The flag for user reads has had several names, and is clear if rdpmc was 0. */
	mappable_flags = event->hw.flags;
	event->hw.flags = -1;
	mappable = event;
	return 0;
}

void pmcd_x86_perf_exit(void)
{
	if (mappable) {
		mappable->hw.flags = mappable_flags;
		perf_event_release_kernel(mappable);
	}
	if (perf_add_op)
		pmcd_perf_wait_for_callbacks();
}

/*
 * The kernel derives CR4.PCE from a count in the address space whenever it loads one. This
 * changes that count. @by_perf has perf do it as for a mapped event, and then the CPUs that run
 * the process look again at once. Otherwise the caller has to see to that.
 */
void pmcd_x86_perf_allow_rdpmc(bool by_perf, struct mm_struct *mm, bool allowed)
{
	if (!by_perf) {
		atomic_add(allowed ? 1 : -1, &mm->context.perf_rdpmc_allowed);
	} else if (allowed) {
		mmap_write_lock(mm);
		mappable->pmu->event_mapped(mappable, mm);
		mmap_write_unlock(mm);
	} else {
		mappable->pmu->event_unmapped(mappable, mm);
	}
}

/* A bit in perf_rdpmc_allowed, far above anything that mappings could add up to. */
#define OPEN_ACCESS_MARK	BIT(30)

/* Fork copies perf_rdpmc_allowed, so take our part out again. The child has not run yet. */
void pmcd_x86_perf_disinherit_rdpmc(struct mm_struct *child)
{
	if (atomic_read(&child->context.perf_rdpmc_allowed) & ~OPEN_ACCESS_MARK)
		atomic_dec(&child->context.perf_rdpmc_allowed);
}

/* Open access, where there is no driver and so no file rdpmc. Returns whether that is a change. */
bool pmcd_x86_perf_open_rdpmc(struct mm_struct *mm, bool open)
{
	atomic_t *count = &mm->context.perf_rdpmc_allowed;
	int before = open ? atomic_fetch_or(OPEN_ACCESS_MARK, count) :
			    atomic_fetch_andnot(OPEN_ACCESS_MARK, count);

	return !!(before & OPEN_ACCESS_MARK) != open;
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
	struct pmu *pmu = mappable->pmu;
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
