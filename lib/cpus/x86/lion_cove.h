/* SPDX-License-Identifier: MIT */
/* The big cores of Lunar Lake, Arrow Lake and Panther Lake. Bits 40 to 47 are a second mask. */

static const struct pmcd_cpu_table lunar_lake_big = {
	.name = "Lion Cove",
	.models = RANGES(
		INTEL(0xbd),
	),
	.pmu = "cpu_core",
	.base = &redwood_cove,
	.events = EVENTS(
		{ "MEM_INST_RETIRED.ANY", 0x87d0, "Retired loads, stores and prefetches" },
		{ "L1D.REPLACEMENT", 0x0551, "Lines brought into the L0 or L1 data cache" },
		{ "L1D.L1_REPLACEMENT", 0x0451, "Lines brought into the L1 data cache" },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x012a, "Loads that went past the L3 cache",
		  0x9e7fa000001 },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x30000002012,
		  "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x30000002013,
		  "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x10000002011,
		  "Fetches that needed the L2 TLB, and hit" },
		{ "BR_INST_RETIRED.COND", 0x100000011c4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0x100000001c4,
		  "Conditional branches retired and taken" },
		{ "IDQ_BUBBLES.CORE", 0x019c, "Issue slots with no operation ready" },
	),
	.sums = SUMS(
		/* An L0 cache lies before the L1, and L1D.REPLACEMENT counts the fills of both. */
		{ "$l1d_misses",	"L1D.L1_REPLACEMENT" },

		{ "topdown-fe-bound",	"IDQ_BUBBLES.CORE" },

		{ "IDQ_UOPS_NOT_DELIVERED.CORE", LACKING },
		NO_512_BITS,
	),
	.metrics = METRICS(
		TOPDOWN(TMA ", for general counters",
			"IDQ_BUBBLES.CORE / TOPDOWN.SLOTS_P",
			"max(1 - (IDQ_BUBBLES.CORE + TOPDOWN.BACKEND_BOUND_SLOTS + "
			"UOPS_RETIRED.SLOTS) / TOPDOWN.SLOTS_P, 0)",
			"TOPDOWN.BACKEND_BOUND_SLOTS / TOPDOWN.SLOTS_P",
			"UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P"),
	),
};

static const struct pmcd_cpu_table arrow_lake_big = {
	.name = "Lion Cove",
	.models = RANGES(
		INTEL(0xc5), INTEL(0xc6),
	),
	.pmu = "cpu_core",
	.base = &lunar_lake_big,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x012a, "Loads that went past the L3 cache",
		  0xfe7f8000001 },
	),
};

static const struct pmcd_cpu_table panther_lake_big = {
	.name = "Cougar Cove",
	.models = RANGES(
		INTEL(0xcc), INTEL(0xd5), INTEL(0xe5),
	),
	.pmu = "cpu_core",
	.base = &lunar_lake_big,
	.events = EVENTS(
		{ "BR_INST_RETIRED.COND", 0x07c4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0x03c4, "Conditional branches retired and taken" },
		{ "BR_INST_RETIRED.COND_NTAKEN", 0x04c4, "Retired branches that fell through" },
	),
};
