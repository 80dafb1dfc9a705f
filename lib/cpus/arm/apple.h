/* SPDX-License-Identifier: MIT */
/* Apple's cores have a PMU of their own, on which Arm's codes mean other events. */

static const struct pmcd_cpu_table apple = {
	.name = "Apple",
	.models = RANGES(
		{ ARM_ID(0x61, 0x000, 0x00), ARM_ID(0x61, 0xfff, 0xff) },
	),
	.base = &any_cpu,
	/* No event has this code, so each of Arm's names is refused. */
	.codes = RANGES(
		{ 0xffff, 0xffff },
	),
};
