// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/cpu_pm.h>
#include <linux/errno.h>
#include <asm/barrier.h>

#include "commands.h"

#define GET(name) ({								\
	u32 value_;								\
										\
	asm volatile("mrc p15, 0, %0, c9, " name : "=r" (value_));		\
	value_;									\
})

#define SET(name, value) do {							\
	asm volatile("mcr p15, 0, %0, c9, " name : : "r" (value));		\
	isb();									\
} while (0)

void test_get_registers(struct test_registers *registers)
{
	unsigned int n, nr_counters = GET("c12, 0") >> 11 & 0x1f;
	u64 *value = registers->values;

	*value++ = GET("c12, 0");
	*value++ = GET("c12, 1");
	*value++ = GET("c12, 3");
	*value++ = GET("c13, 0");
	*value++ = GET("c14, 0");
	*value++ = GET("c14, 1");
	for (n = 0; n < nr_counters; n++) {
		SET("c12, 5", n);
		*value++ = GET("c13, 1");
		*value++ = GET("c13, 2");
	}
}

/* What a cpuidle driver does, with the loss of power played by hand. */
static int deep_idle(void)
{
	unsigned int n, nr_counters = GET("c12, 0") >> 11 & 0x1f;
	int err = cpu_pm_enter();

	if (err)
		return err;

	SET("c12, 0", 0);
	SET("c14, 0", 0);
	SET("c12, 2", -1);
	SET("c13, 0", 0xdead);
	for (n = 0; n < nr_counters; n++) {
		SET("c12, 5", n);
		SET("c13, 1", 0x11);
		SET("c13, 2", 0xdead);
	}
	return cpu_pm_exit();
}

static int wind_on(u32 value)
{
	unsigned int n, nr_counters = GET("c12, 0") >> 11 & 0x1f;

	for (n = 0; n < nr_counters; n++) {
		SET("c12, 5", n);
		if (GET("c12, 1") & 1 << n && !(u8)GET("c13, 1"))
			SET("c13, 2", value);
	}
	return 0;
}

static int work(unsigned long units)
{
	while (units--)
		SET("c12, 4", 0x7fffffff);
	return 0;
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	if (command == TEST_WORK)
		return work(argument);
	if (command == TEST_WIND_ON)
		return wind_on(argument);
	return command == TEST_DEEP_IDLE ? deep_idle() : -ENOTTY;
}
