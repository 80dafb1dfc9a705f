// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/cpu_pm.h>
#include <linux/errno.h>
#include <asm/csr.h>
#include <asm/sbi.h>

#include "commands.h"

/* The rest is the firmware's. */
void test_get_registers(struct test_registers *registers)
{
	registers->values[0] = csr_read(CSR_SCOUNTEREN);
}

/* What a cpuidle driver does, with the loss of power played by hand. */
static int deep_idle(void)
{
	int err = cpu_pm_enter();

	if (err)
		return err;
	csr_write(CSR_SCOUNTEREN, 2);
	sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_START, 0, BIT(0) | BIT(2),
		  SBI_PMU_START_FLAG_SET_INIT_VALUE, 0, 0, 0);
	sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_STOP, 0, GENMASK(18, 3), SBI_PMU_STOP_FLAG_RESET,
		  0, 0, 0);
	return cpu_pm_exit();
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	if (command == TEST_STRAY_INTERRUPT) {
		csr_set(CSR_SIP, BIT(IRQ_PMU_OVF));
		return 0;
	}
	return command == TEST_DEEP_IDLE ? deep_idle() : -ENOTTY;
}
