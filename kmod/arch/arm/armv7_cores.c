// SPDX-License-Identifier: GPL-2.0
/* Tells the cores of a 32-bit kernel apart, and knows the events of those that list none. */

#include "arch/arm/regs.h"

#define MIDR_HAS_ID_REGISTERS	GENMASK(19, 16)

#define EVENT_PC_WRITE		0x0c
#define EVENT_PC_WRITE_SPEC	0x76
#define EVENT_A9_RENAMED	0x68	/* instructions, including some that never retire */

/* Software increments, level 1 data accesses and refills, branch prediction, and cycles. */
#define REQUIRED_EVENTS		(BIT(EVENT_SW_INCR) | GENMASK(0x04, 0x03) | GENMASK(0x12, 0x10))
/* With refills of the level 1 instruction cache and of both TLBs. */
#define CORTEX_EVENTS		(REQUIRED_EVENTS | GENMASK(0x02, 0x01) | BIT(0x05))
#define L1I_CACHE		BIT(0x14)
#define BUS_CYCLES		BIT(0x1d)

unsigned int pmcd_armv7_version;

/* The last entry is for any other core. A @version of 0 is taken from the ID registers. */
static const struct known_core {
	u32 part;
	u8 version;
	u8 instructions;
	u8 branches;
	u32 events;
} known_cores[] = {
	/* The A5 claims version 2, but Linux does not use its mode filter. */
	{ ARM_CPU_PART_CORTEX_A5, 1, EVENT_INST_RETIRED, EVENT_PC_WRITE,
	  CORTEX_EVENTS | L1I_CACHE },
	{ ARM_CPU_PART_CORTEX_A8, 1, EVENT_INST_RETIRED, EVENT_PC_WRITE, CORTEX_EVENTS },
	{ ARM_CPU_PART_CORTEX_A9, 1, EVENT_A9_RENAMED, EVENT_PC_WRITE, CORTEX_EVENTS },
	{ ARM_CPU_PART_CORTEX_A7, 0, EVENT_INST_RETIRED, EVENT_PC_WRITE,
	  CORTEX_EVENTS | L1I_CACHE | BUS_CYCLES },
	{ ARM_CPU_PART_CORTEX_A12, 0, EVENT_INST_RETIRED, EVENT_PC_WRITE_SPEC,
	  CORTEX_EVENTS | L1I_CACHE | BUS_CYCLES },
	{ ARM_CPU_PART_CORTEX_A15, 0, EVENT_INST_RETIRED, EVENT_PC_WRITE_SPEC,
	  CORTEX_EVENTS | L1I_CACHE | BUS_CYCLES },
	{ ARM_CPU_PART_CORTEX_A17, 0, EVENT_INST_RETIRED, EVENT_PC_WRITE_SPEC,
	  CORTEX_EVENTS | L1I_CACHE | BUS_CYCLES },
	{ 0, 0, EVENT_INST_RETIRED, 0, REQUIRED_EVENTS },
};

/* These have other registers. arm11.c supports the ARM1176, if the kernel is built for it. */
static const char *name_of_arm11(void)
{
	switch (read_cpuid_part()) {
	case ARM_CPU_PART_ARM1136:
		return "ARM1136";
	case ARM_CPU_PART_ARM1176:
		return "ARM1176";
	case ARM_CPU_PART_ARM11MPCORE:
		return "ARM11 MPCore";
	default:
		return NULL;
	}
}

static unsigned int version_in_id_registers(void)
{
	unsigned int version;

	if ((read_cpuid_id() & MIDR_HAS_ID_REGISTERS) != MIDR_HAS_ID_REGISTERS)
		return 0;
	version = read_cpuid_ext(CPUID_EXT_DFR0) >> 24 & 0xf;
	return version == 0xf ? 0 : min(version, 3U);
}

/* Fills in @core for the calling CPU. */
void pmcd_armv7_identify(struct arm_core *core)
{
	const struct known_core *known = known_cores;

	while (known->part && known->part != read_cpuid_part())
		known++;
	core->name = name_of_arm11();
	core->version = core->name ? 0 : known->version ?: version_in_id_registers();
	if (!core->version)
		return;

	pmcd_armv7_version = core->version;
	core->general_bits = 32;
	core->cycle_bits = 32;
	core->last_event = 0xff;
	core->unfiltered = core->version == 1;
	core->instructions = known->instructions;
	if (core->version == 3) {
		core->branches = EVENT_BR_RETIRED;
		core->has[0] = read_pmu(PMCEID0) | (u64)read_pmu(PMCEID1) << 32;
		core->lacks[0] = ~core->has[0];
	} else {
		/* Like the kernel's driver, we do not rely on an ARMv7 core's own list. */
		core->branches = known->branches ?: EVENT_BR_RETIRED;
		core->has[0] = known->events |
			       (known->branches == EVENT_PC_WRITE) << EVENT_PC_WRITE;
		*(known->instructions == EVENT_INST_RETIRED ? core->has : core->lacks) |=
			BIT(EVENT_INST_RETIRED);
	}
}
