/* SPDX-License-Identifier: MIT */
/* Granite Rapids, and the big cores of Meteor Lake and Arrow Lake U. */

static const struct pmcd_cpu_table redwood_cove = {
	.name = "Redwood Cove",
	.models = RANGES(
		INTEL(0xad), INTEL(0xae),
	),
	.base = &golden_cove,
};

static const struct pmcd_cpu_table meteor_lake_big = {
	.name = "Redwood Cove",
	.models = RANGES(
		INTEL(0xaa), INTEL(0xac), INTEL(0xb5),
	),
	.pmu = "cpu_core",
	.base = &redwood_cove,
	.sums = SUMS(
		NO_512_BITS,
	),
};
