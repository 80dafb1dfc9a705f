// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/bits.h>
#include <linux/cpu_pm.h>
#include <linux/errno.h>
#include <asm/barrier.h>
#include <asm/sysreg.h>

#include "commands.h"

static unsigned int nr_counters(void)
{
	return read_sysreg(pmcr_el0) >> 11 & 0x1f;
}

static void select_counter(unsigned int n)
{
	write_sysreg(n, pmselr_el0);
	isb();
}

void test_get_registers(struct test_registers *registers)
{
	u64 *value = registers->values;
	unsigned int n;

	*value++ = read_sysreg(pmcr_el0);
	*value++ = read_sysreg(pmcntenset_el0);
	*value++ = read_sysreg(pmintenset_el1);
	*value++ = read_sysreg(pmovsset_el0);
	*value++ = read_sysreg(pmuserenr_el0);
	*value++ = read_sysreg(pmccfiltr_el0);
	*value++ = read_sysreg(pmccntr_el0);
	for (n = 0; n < nr_counters(); n++) {
		select_counter(n);
		*value++ = read_sysreg(pmxevtyper_el0);
		*value++ = read_sysreg(pmxevcntr_el0);
	}
}

static int work(unsigned long units)
{
	while (units--)
		write_sysreg(GENMASK(30, 0), pmswinc_el0);
	isb();
	return 0;
}

/* What a cpuidle driver does, with the loss of power played by hand. */
static int deep_idle(void)
{
	int err = cpu_pm_enter();
	unsigned int n;

	if (err)
		return err;

	write_sysreg(0, pmcr_el0);
	write_sysreg(0, pmuserenr_el0);
	write_sysreg(GENMASK(31, 0), pmcntenclr_el0);
	write_sysreg(GENMASK(31, 26), pmccfiltr_el0);
	write_sysreg(0xdead, pmccntr_el0);
	for (n = 0; n < nr_counters(); n++) {
		select_counter(n);
		write_sysreg(0x11, pmxevtyper_el0);
		write_sysreg(0xdead, pmxevcntr_el0);
	}
	return cpu_pm_exit();
}

static bool counts_work(unsigned int n)
{
	select_counter(n);
	return read_sysreg(pmcntenset_el0) & BIT(n) && !(u16)read_sysreg(pmxevtyper_el0);
}

static int wind_on(u32 value)
{
	unsigned int n;

	for (n = 0; n < nr_counters(); n++) {
		if (counts_work(n))
			write_sysreg(value, pmxevcntr_el0);
	}
	return 0;
}

/* A counter that has come full circle shows that only in its overflow flag. */
static int hide_wrap(void)
{
	unsigned int n;

	for (n = 0; n < nr_counters(); n++) {
		if (counts_work(n))
			write_sysreg(BIT(n), pmovsset_el0);
	}
	return 0;
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	if (command == TEST_WIND_ON)
		return wind_on(argument);
	if (command == TEST_HIDE_WRAP)
		return hide_wrap();
	if (command == TEST_WORK)
		return work(argument);
	return command == TEST_DEEP_IDLE ? deep_idle() : -ENOTTY;
}
