// SPDX-License-Identifier: GPL-2.0
/* TSC, APERF and MPERF: clocks that always run, and take no counter. */

#include "arch/x86/clock.h"
#include "arch/x86/method.h"
#include "base/counter.h"
#include "compat/compat.h"
#include "core/wraps.h"

static u64 read_clock(const struct pmcd_counter *counter)
{
	enum pmcd_clock clock = counter->code[0] & ~CODE_CLOCK;
	u64 value = 0;

	if (clock == PMCD_CLOCK_TSC)
		return rdtsc();
	rdmsrq_safe(clock == PMCD_CLOCK_APERF ? MSR_IA32_APERF : MSR_IA32_MPERF, &value);
	return value;
}

static int clock_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	counter->slot = PMCD_X86_TSC_SLOT;
	counter->mask = U64_MAX;
	counter->user_readable = counter->code[0] == (CODE_CLOCK | PMCD_CLOCK_TSC);
	return 0;
}

static void clock_update(struct pmcd_counter *counter)
{
	u64 value = read_clock(counter);

	/* Zero is also what a faulting read gives. */
	if (!value || value < counter->prev) {
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
		counter->prev = value;
	}
	pmcd_counter_advance(counter, value);
}

static void clock_resume(struct pmcd_counter *counter)
{
	counter->prev = read_clock(counter);
}

const struct x86_method pmcd_x86_clock = {
	.claim	= clock_claim,
	.update	= clock_update,
	.resume	= clock_resume,
};
