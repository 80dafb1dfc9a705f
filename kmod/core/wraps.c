// SPDX-License-Identifier: GPL-2.0
/* Widens counters to 64 bits, and notices when a wrap may have gone unseen. */
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "base/backend.h"
#include "base/counter.h"
#include "core/cpu.h"
#include "core/wraps.h"

/* The busiest events known fill 32 bits in 0.2 s. */
#define WRAP_32_NS		(200 * NSEC_PER_MSEC)
#define MOST_WRAPS_EXCUSED	10

/*
 * A late update loses nothing unless the counter has wrapped, and then nobody can
 * tell how often. The overflow flag may be a hypervisor's imitation, so it
 * excuses only the short stalls that a busy host causes.
 */
static bool may_have_missed_wrap(struct pmcd_counter *counter, u64 value)
{
	u64 now = local_clock(), elapsed = now - counter->updated_at;
	bool wrapped = value < counter->prev;

	counter->updated_at = now;
	/*
	 * Asking clears the overflow flag. Ask at each wrap that we do see, or its flag would
	 * later be taken for that of a missed wrap.
	 */
	if (wrapped || elapsed > counter->wrap_ns)
		wrapped |= !pmcd_backend.overflowed || pmcd_backend.overflowed(counter);
	return elapsed > counter->wrap_ns * (wrapped ? 1 : MOST_WRAPS_EXCUSED);
}

/* The update of a counter that has run undisturbed, and now reads @value. */
void pmcd_counter_advance(struct pmcd_counter *counter, u64 value)
{
	lockdep_assert_irqs_disabled();

	if (counter->wrap_ns && may_have_missed_wrap(counter, value))
		pmcd_counter_gap(counter, PMCD_GAP_WRAP);
	counter->total += (value - counter->prev) & counter->mask;
	counter->prev = value;
}

static void choose_timer_period(struct pmcd_cpu *cpu)
{
	struct pmcd_counter *counter;
	u64 least = 0;

	list_for_each_entry(counter, &cpu->counters, node)
		least = min_not_zero(least, counter->narrow_reader ? (u64)WRAP_32_NS :
								     counter->wrap_ns);
	if (least != cpu->wrap_ns) {
		cpu->wrap_ns = least;
		hrtimer_try_to_cancel(&cpu->timer);
		pmcd_cpu_apply();
	}
}

static void note_width(struct pmcd_counter *counter)
{
	bool wraps = !counter->widened && counter->mask != U64_MAX;

	counter->wrap_ns = wraps ? WRAP_32_NS * ((counter->mask >> 32) + 1) : 0;
}

/* The counter has just been started on another slot, of any width. Interrupts must be off. */
void pmcd_counter_moved(struct pmcd_counter *counter)
{
	note_width(counter);
	counter->updated_at = local_clock();
	choose_timer_period(this_cpu_ptr(&pmcd_cpus));
	pmcd_cpu_notify();
}

/* These two run on the counter's CPU, by IPI. */
void pmcd_counter_enlist(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_counter *counter = data;

	note_width(counter);
	list_add_tail(&counter->node, &cpu->counters);
	choose_timer_period(cpu);
}

void pmcd_counter_unlist(void *data)
{
	struct pmcd_counter *counter = data;

	list_del(&counter->node);
	choose_timer_period(this_cpu_ptr(&pmcd_cpus));
}

static void narrow_on_cpu(void *data)
{
	((struct pmcd_counter *)data)->narrow_reader = true;
	choose_timer_period(this_cpu_ptr(&pmcd_cpus));
}

/* A client will read only 32 bits of the counter. */
void pmcd_counter_narrow(struct pmcd_counter *counter)
{
	if (!counter->narrow_reader && counter->mask > U32_MAX)
		smp_call_function_single(counter->cpu, narrow_on_cpu, counter, true);
}
