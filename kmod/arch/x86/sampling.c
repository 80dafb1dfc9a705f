// SPDX-License-Identifier: GPL-2.0
/* What samplers need to know about x86. */
#include <asm/tsc.h>
#include <asm/unwind.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/regs.h"
#include "base/sampling.h"
#include "compat/compat.h"
#include "internals/perf.h"

static bool has_clocks(void)
{
	return boot_cpu_has(X86_FEATURE_APERFMPERF) && tsc_khz;
}

/* Only one counter has reference cycles, so Intel's further samplers do as AMD's. */
static bool x86_source(int cpu, unsigned int rank, struct pmcd_sample_event *source)
{
	unsigned int last = tsc_khz && x86_core(cpu)->counters & BIT_ULL(FIRST_FIXED + 2);

	source->type = PERF_TYPE_HARDWARE;
	source->pauses = x86_core(cpu)->version >= 2;
	if (rank < last) {
		source->config = PERF_COUNT_HW_REF_CPU_CYCLES;
		source->rate = PMCD_RATE_CONSTANT;
	} else {
		source->config = PERF_COUNT_HW_CPU_CYCLES;
		source->rate = has_clocks() ? PMCD_RATE_RATIO : PMCD_RATE_TIMED;
	}
	return rank <= last;
}

static u64 x86_used_mask(const struct perf_event *event)
{
	int index = pmcd_perf_index(event);

	return index < 0 ? 0 : BIT_ULL(index);
}

static unsigned int x86_nominal_khz(void)
{
	return tsc_khz;
}

static bool x86_read_clocks(u64 *actual, u64 *nominal)
{
	return has_clocks() && !rdmsrq_safe(MSR_IA32_APERF, actual) &&
	       !rdmsrq_safe(MSR_IA32_MPERF, nominal);
}

static unsigned int x86_kernel_frames(struct pt_regs *regs, unsigned long *frames)
{
	struct unwind_state state;
	unsigned int count = 1;

	frames[0] = regs->ip;
	unwind_start(&state, current, regs, NULL);
	while (count < PMCD_MAX_FRAMES && !unwind_done(&state)) {
		frames[count] = unwind_get_return_address(&state);
		if (!frames[count])
			break;
		count++;
		unwind_next_frame(&state);
	}
	return count;
}

static struct pmcd_stack x86_user_stack(struct pt_regs *regs)
{
	return (struct pmcd_stack){
		.ip	= regs->ip,
		.fp	= regs->bp,
		.sp	= regs->sp,
		.word	= user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32),
	};
}

const struct pmcd_sampling pmcd_arch_sampling = {
	.source		= x86_source,
	.used_mask	= x86_used_mask,
	.nominal_khz	= x86_nominal_khz,
	.read_clocks	= x86_read_clocks,
	.kernel_frames	= x86_kernel_frames,
	.user_stack	= x86_user_stack,
};
