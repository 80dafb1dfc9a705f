/* SPDX-License-Identifier: MIT */
/* Cortex-A72, as in the Raspberry Pi 4. It counts neither stalls nor retired branches. */

static const struct pmcd_cpu_table cortex_a72 = {
	.name = "Cortex-A72",
	.models = RANGES(
		ARM(0x41, 0xd08),
	),
	.base = &any_arm,
	.codes = RANGES(
		{ 0x00, 0x05 }, { 0x08, 0x0b }, { 0x10, 0x1e }, { 0x40, 0x43 }, { 0x46, 0x48 },
		{ 0x4c, 0x4d }, { 0x50, 0x53 }, { 0x56, 0x58 }, { 0x60, 0x6a }, { 0x6c, 0x6e },
		{ 0x70, 0x7a }, { 0x7c, 0x7e }, { 0x81, 0x84 }, { 0x86, 0x88 }, { 0x8a, 0x91 },
	),
	.metrics = METRICS(
		SHARE("discarded", "of speculated insn discarded",
		      "max(0, 1 - instructions / INST_SPEC)", BY_DEFINITION("INST_SPEC")),
	),
};
