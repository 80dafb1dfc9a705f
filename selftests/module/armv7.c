// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/cpu_pm.h>
#include <linux/errno.h>

#include "commands.h"

#define READ(name) ({								\
	u32 value_;								\
										\
	asm volatile("mrc p15, 0, %0, c9, " name : "=r" (value_));		\
	value_;									\
})

#define WRITE(name, value)	asm volatile("mcr p15, 0, %0, c9, " name "; isb" : : "r" (value))

void test_get_registers(struct test_registers *registers)
{
	unsigned int n, nr_counters = READ("c12, 0") >> 11 & 0x1f;
	u64 *value = registers->values;

	*value++ = READ("c12, 0");
	*value++ = READ("c12, 1");
	*value++ = READ("c12, 3");
	*value++ = READ("c13, 0");
	*value++ = READ("c14, 0");
	*value++ = READ("c14, 1");
	for (n = 0; n < nr_counters; n++) {
		WRITE("c12, 5", n);
		*value++ = READ("c13, 1");
		*value++ = READ("c13, 2");
	}
}

/* What a cpuidle driver does, with the loss of power played by hand. */
static int deep_idle(void)
{
	unsigned int n, nr_counters = READ("c12, 0") >> 11 & 0x1f;
	int err = cpu_pm_enter();

	if (err)
		return err;

	WRITE("c12, 0", 0);
	WRITE("c14, 0", 0);
	WRITE("c12, 2", -1);
	WRITE("c13, 0", 0xdead);
	for (n = 0; n < nr_counters; n++) {
		WRITE("c12, 5", n);
		WRITE("c13, 1", 0x11);
		WRITE("c13, 2", 0xdead);
	}
	return cpu_pm_exit();
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	return command == TEST_DEEP_IDLE ? deep_idle() : -ENOTTY;
}
