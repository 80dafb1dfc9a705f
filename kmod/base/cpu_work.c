// SPDX-License-Identifier: GPL-2.0
/* Runs a function in a thread on a given CPU, without waiting for ever. */
#include <linux/completion.h>
#include <linux/workqueue.h>

#include "base/cpu_work.h"

struct cpu_work {
	struct work_struct work;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static void run_work(struct work_struct *work)
{
	struct cpu_work *cpu_work = container_of(work, struct cpu_work, work);

	cpu_work->function(cpu_work->data);
	complete(&cpu_work->done);
}

/*
 * Returns false if the thread got no turn in @timeout jiffies. smp_call_on_cpu() would
 * wait for ever on a CPU that a real-time task never leaves.
 */
bool pmcd_run_on_cpu(int cpu, void (*function)(void *data), void *data, unsigned long timeout)
{
	struct cpu_work cpu_work = { .function = function, .data = data };
	bool cancelled;

	init_completion(&cpu_work.done);
	INIT_WORK_ONSTACK(&cpu_work.work, run_work);
	queue_work_on(cpu, system_highpri_wq, &cpu_work.work);
	wait_for_completion_timeout(&cpu_work.done, timeout);
	cancelled = cancel_work_sync(&cpu_work.work);
	destroy_work_on_stack(&cpu_work.work);
	return !cancelled;
}
