// SPDX-License-Identifier: GPL-2.0
/* Probes finish_task_switch(), which the arriving task enters with interrupts still off. */
#include <linux/kprobes.h>

#include "internals/switch_probe.h"

static void (*after_switch)(void);
static struct kprobe switch_probe;

static int on_probe(struct kprobe *unused, struct pt_regs *regs)
{
	after_switch();
	return 0;
}

int pmcd_switch_probe_register(void (*function)(void))
{
	/* The function is static, so gcc may have changed its arguments and its name. */
	static const char * const names[] = { "finish_task_switch", "finish_task_switch.isra.0" };
	int i, err = -ENOENT;

	after_switch = function;
	for (i = 0; err == -ENOENT && i < ARRAY_SIZE(names); i++) {
		switch_probe = (struct kprobe){ .symbol_name = names[i], .pre_handler = on_probe };
		err = register_kprobe(&switch_probe);
	}
	return err;
}

void pmcd_switch_probe_unregister(void)
{
	unregister_kprobe(&switch_probe);
}
