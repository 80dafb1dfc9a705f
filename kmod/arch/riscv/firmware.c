// SPDX-License-Identifier: GPL-2.0
/* Asks the SBI firmware about its counters, which it knows by an index of its own. */
#include <linux/bitfield.h>
#include <linux/perf/riscv_pmu.h>
#include <asm/sbi.h>

#include "arch/riscv/firmware.h"
#include "arch/riscv/method.h"

#define INFO_SLOT		GENMASK(4, 0)	/* of the CSR's number */
#define INFO_LAST_BIT		GENMASK(17, 12)
#define INFO_FIRMWARE		BIT(BITS_PER_LONG - 1)

#define IMPLEMENTATION_KVM	3

static unsigned long infos[RISCV_MAX_COUNTERS];

void pmcd_riscv_firmware_init(void)
{
	int index;

	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		struct sbiret answer = sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_GET_INFO, index,
						 0, 0, 0, 0, 0);

		infos[index] = answer.error ? 0 : answer.value;
	}
}

bool pmcd_riscv_firmware_is_kvm(void)
{
	return sbi_ecall(SBI_EXT_BASE, SBI_EXT_BASE_GET_IMP_ID, 0, 0, 0, 0, 0, 0).value ==
	       IMPLEMENTATION_KVM;
}

unsigned int pmcd_riscv_slot(int index)
{
	return FIELD_GET(INFO_SLOT, infos[index]);
}

unsigned int pmcd_riscv_bits(int index)
{
	return FIELD_GET(INFO_LAST_BIT, infos[index]) + 1;
}

/* Whether the firmware counts it in software, so that it has no CSR. */
bool pmcd_riscv_is_software(int index)
{
	return infos[index] & INFO_FIRMWARE;
}

/* The bit of its slot. Zero if it is counted in software, or does not exist. */
u64 pmcd_riscv_used_mask(int index)
{
	return !infos[index] || pmcd_riscv_is_software(index) ? 0 : BIT(pmcd_riscv_slot(index));
}

/* A counter of under 32 bits could wrap between any two updates, and no reader expects one. */
bool pmcd_riscv_is_too_narrow(int index)
{
	return pmcd_riscv_used_mask(index) && pmcd_riscv_bits(index) < 32;
}

bool pmcd_riscv_is_usable_general(int index)
{
	return pmcd_riscv_used_mask(index) & GENERAL_SLOTS && !pmcd_riscv_is_too_narrow(index);
}

/* Has firmware set an event up on the counter with this index. Returns whether it did. */
bool pmcd_riscv_firmware_configure(int index, const struct perf_event_attr *attr,
				   unsigned long event, u64 data)
{
	unsigned long flags = 0;
	struct sbiret answer;

	if (attr->exclude_user)
		flags |= SBI_PMU_CFG_FLAG_SET_UINH;
	if (attr->exclude_kernel)
		flags |= SBI_PMU_CFG_FLAG_SET_SINH;
	if (attr->exclude_guest)
		flags |= SBI_PMU_CFG_FLAG_SET_VUINH | SBI_PMU_CFG_FLAG_SET_VSINH;
	answer = sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_CFG_MATCH, 0, BIT(index), flags, event,
			   data, 0);
	/* Since 1.9 OpenSBI may match no fixed counter that lacks filters, but we can name one. */
	if (answer.error && pmcd_riscv_used_mask(index) & FIXED_SLOTS &&
	    !(attr->exclude_user || attr->exclude_kernel))
		answer = sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_CFG_MATCH, index, 1,
				   SBI_PMU_CFG_FLAG_SKIP_MATCH, event, data, 0);
	return !answer.error && answer.value == index;
}

void pmcd_riscv_firmware_start(int index)
{
	sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_START, index, 1, 0, 0, 0, 0);
}

/* Until it is reset, firmware keeps a counter for the event that it was set up for. */
void pmcd_riscv_firmware_reset(int index)
{
	sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_STOP, index, 1, SBI_PMU_STOP_FLAG_RESET,
		  0, 0, 0);
}
