/* SPDX-License-Identifier: MIT */
/* Sapphire Rapids and Emerald Rapids, and the big cores of Alder Lake and Raptor Lake. */

static const struct pmcd_cpu_table golden_cove = {
	.name = "Golden Cove",
	.models = RANGES(
		INTEL(0x8f), INTEL(0xcf),
	),
	.base = &tiger_lake,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x012a, "Loads that went past the L2 cache",
		  0x10001 },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x012a, "Loads that went past the L3 cache",
		  0x3fbfc00001 },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x2012, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x2013, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x2011, "Fetches that needed the L2 TLB, and hit" },
		{ "DTLB_LOAD_MISSES.WALK_COMPLETED", 0x0e12, "Page walks finished for loads" },
		{ "DTLB_STORE_MISSES.WALK_COMPLETED", 0x0e13, "Page walks finished for stores" },
		{ "ITLB_MISSES.WALK_COMPLETED", 0x0e11, "Page walks finished for fetches" },
		{ "INT_MISC.UOP_DROPPING", 0x10ad, "Slots whose operation was dropped" },
		{ "INT_MISC.CLEARS_COUNT", 0x010401ad, "Times that speculation was undone" },
	),
	.sums = SUMS(
		/* The instruction cache counts only stalls, so its misses are counted in the L2. */
		{ "$l1i_accesses",	LACKING },
		{ "$l1i_misses",	"L2_RQSTS.ALL_CODE_RD" },

		{ "L1-dcache-load-misses", "L2_RQSTS.ALL_DEMAND_DATA_RD" },
		{ "L1-icache-load-misses", "$l1i_misses" },
		{ "LLC-loads",		"OCR.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "LLC-load-misses",	"OCR.DEMAND_DATA_RD.L3_MISS" },

		{ "ICACHE_64B.IFTAG_HIT",	LACKING },
		{ "ICACHE_64B.IFTAG_MISS",	LACKING },
		/* Its code now ticks at the rate of the time stamp counter. */
		{ "CPU_CLK_UNHALTED.REF_XCLK",	LACKING },
	),
	.metrics = METRICS(
		TOPDOWN(TMA ", for general counters",
			"(IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING) / TOPDOWN.SLOTS_P",
			"max(1 - (IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING + "
			"TOPDOWN.BACKEND_BOUND_SLOTS + UOPS_RETIRED.SLOTS) / TOPDOWN.SLOTS_P, 0)",
			"TOPDOWN.BACKEND_BOUND_SLOTS / TOPDOWN.SLOTS_P",
			"UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P"),
	),
};

static const struct pmcd_cpu_table alder_lake_big = {
	.name = "Golden Cove",
	.models = RANGES(
		INTEL(0x97), INTEL(0x9a), INTEL(0xb7), INTEL(0xba), INTEL(0xbf),
	),
	.pmu = "cpu_core",
	.base = &golden_cove,
	.sums = SUMS(
		NO_512_BITS,
	),
};
