// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/errno.h>
#include <asm/barrier.h>

#include "commands.h"

#define READ(name) ({								\
	u32 value_;								\
										\
	asm volatile("mrc p15, 0, %0, c9, " name : "=r" (value_));		\
	value_;									\
})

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
		asm volatile("mcr p15, 0, %0, c9, c12, 5" : : "r" (n));
		isb();
		*value++ = READ("c13, 1");
		*value++ = READ("c13, 2");
	}
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	return -ENOTTY;
}
