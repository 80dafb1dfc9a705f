// SPDX-License-Identifier: GPL-2.0
/* Samples as a module would without pmcdirect: with a perf event, and the kernel's unwinder. */
#include <linux/perf_event.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "client.h"

#define RIVAL_PERIOD	100000

void client_count_sample(const struct pmcd_sample *sample, void *context)
{
	struct client *client = context;

	client->seen.samples[0]++;
	client->seen.malformed += !sample->user_mode && !sample->nr_kernel_frames;
}

#ifdef CONFIG_PERF_EVENTS
static unsigned int unwind(struct pt_regs *regs, unsigned long *frames)
{
#ifdef CONFIG_X86
	struct unwind_state state;
	unsigned int count = 1;

	frames[0] = regs->ip;
	for (unwind_start(&state, current, regs, NULL);
	     count < PMCD_MAX_FRAMES && !unwind_done(&state); unwind_next_frame(&state))
		frames[count++] = unwind_get_return_address(&state);
	return count;
#elif defined(CONFIG_STACKTRACE)
	return stack_trace_save(frames, PMCD_MAX_FRAMES, 0);
#else
	return 0;
#endif
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	static unsigned long frames[PMCD_MAX_FRAMES];
	struct pmcd_sample sample = {
		.cpu			= smp_processor_id(),
		.time_ns		= ktime_get_mono_fast_ns(),
		.task			= current,
		.ip			= instruction_pointer(regs),
		.user_mode		= user_mode(regs),
		.kernel_frames		= frames,
		.nr_kernel_frames	= user_mode(regs) ? 0 : unwind(regs, frames),
	};

	client_count_sample(&sample, event->overflow_handler_context);
}

static void measure_on_overflow(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs)
{
	client_measure_if_asked(event->overflow_handler_context);
}

/* At a fixed period, which is the least work for perf. */
int client_start_rival(struct client *client)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.config		= PERF_COUNT_HW_CPU_CYCLES,
		.sample_period	= RIVAL_PERIOD,
		.pinned		= 1,
	};
	bool measures = client->request.context == IN_CALLBACK;
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, 0, NULL,
						 measures ? measure_on_overflow : on_overflow,
						 client);
	if (!IS_ERR(event))
		client->rival = event;
	return PTR_ERR_OR_ZERO(event);
}

/* perf_pmu_disable() is not exported, so this calls the driver as that would. */
int client_with_pmu_disabled(struct client *client, void (*function)(struct client *client))
{
	struct pmu *pmu;

	if (!client->rival)
		return -EBADFD;
	pmu = client->rival->pmu;
	local_irq_disable();
	pmu->pmu_disable(pmu);
	function(client);
	pmu->pmu_enable(pmu);
	local_irq_enable();
	return 0;
}
#else
int client_start_rival(struct client *client)
{
	return -ENODEV;
}

int client_with_pmu_disabled(struct client *client, void (*function)(struct client *client))
{
	return -ENODEV;
}
#endif

void client_stop(struct client *client)
{
	pmcd_sampler_stop(client->sampler);
	client->sampler = NULL;
	if (client->rival)
		perf_event_release_kernel(client->rival);
	client->rival = NULL;
}
