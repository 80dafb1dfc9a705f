// SPDX-License-Identifier: GPL-2.0
/* Shares no code with pmcdirect, so that it can serve as a witness. */
#include <linux/bits.h>
#include <linux/errno.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "commands.h"

#define SELECT_ENABLE	BIT(22)

static bool is_intel(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
}

/* Zero for a register that is not there. The kernel's own accessors keep changing. */
static u64 read_msr(u32 msr)
{
	u32 low = 0, high = 0;

	asm volatile("1: rdmsr\n2:\n" _ASM_EXTABLE(1b, 2b) : "+a" (low), "+d" (high) : "c" (msr));
	return (u64)high << 32 | low;
}

void test_get_registers(struct test_registers *registers)
{
	bool intel = is_intel();
	u64 *value = registers->values, *leftover = registers->leftovers;
	unsigned int n;

	*value++ = __read_cr4() & X86_CR4_PCE;
	*value++ = read_msr(0x38d);
	*leftover++ = read_msr(intel ? 0x38f : 0xc0000301);
	*leftover++ = read_msr(intel ? 0x38e : 0xc0000300);
	for (n = 0; n < 8; n++) {
		u32 amd = n < 4 ? 0xc0010000 + n : 0xc0010200 + 2 * n;
		u64 select = read_msr(intel ? 0x186 + n : amd);

		*value++ = select & SELECT_ENABLE ? select : 0;
		*leftover++ = select;
		*leftover++ = read_msr(intel ? 0xc1 + n : amd + (n < 4 ? 4 : 1));
		*leftover++ = n < 4 ? read_msr(0x309 + n) : 0;
	}
}

static int write_msr(u32 msr, u32 value)
{
	asm volatile("wrmsr" : : "c" (msr), "a" (value), "d" (0));
	return 0;
}

long test_arch_command(unsigned int command, unsigned long argument)
{
	if (command == TEST_STEAL)
		return write_msr(is_intel() ? 0x187 : 0xc0010001, 0);
	return command == TEST_SET_RATIO ? write_msr(MSR_IA32_PERF_CTL, argument << 8) : -ENOTTY;
}
