/* SPDX-License-Identifier: MIT */
/*
 * Haswell and Broadwell. Intel lists errata for Haswell's requests to the L2 cache, for Broadwell's
 * page walks, and for the loads that miss in the L3 cache of both. They have no better events.
 */

static const struct pmcd_cpu_table haswell = {
	.name = "Haswell",
	.models = RANGES(
		INTEL(0x3c), INTEL(0x3f), INTEL(0x45), INTEL(0x46),
	),
	.base = &sandy_bridge,
	.events = EVENTS(
		{ "L2_RQSTS.REFERENCES", 0xff24, "Requests to the L2 cache, prefetches too" },
		{ "L2_RQSTS.MISS", 0x3f24, "Requests that missed in the L2 cache" },
		{ "L2_RQSTS.ALL_DEMAND_DATA_RD", 0xe124, "Loads that reached the L2 cache" },
		{ "L2_RQSTS.DEMAND_DATA_RD_MISS", 0x2124, "Loads that missed in the L2 cache" },
		{ "L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124, "Loads that hit in the L2 cache" },
		{ "L2_RQSTS.ALL_CODE_RD", 0xe424, "Fetches that reached the L2 cache" },
		{ "L2_RQSTS.CODE_RD_MISS", 0x2424, "Fetches that missed in the L2 cache" },
		{ "MEM_LOAD_UOPS_RETIRED.L3_MISS", 0x20d1, "Retired loads that missed in the L3" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x6008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x6049, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x6085, "Fetches that needed the L2 TLB, and hit" },
	),
	.sums = SUMS(
		{ "$l2_accesses",	"L2_RQSTS.REFERENCES" },
		{ "$l2_misses",		"L2_RQSTS.MISS" },

		{ "PAPI_L2_DCA",	"$l2_accesses - L2_RQSTS.ALL_CODE_RD" },
		{ "PAPI_L2_LDM",	"L2_RQSTS.DEMAND_DATA_RD_MISS" },
		{ "PAPI_L3_LDM",	"MEM_LOAD_UOPS_RETIRED.L3_MISS" },
	),
};

static const struct pmcd_cpu_table broadwell = {
	.name = "Broadwell",
	.models = RANGES(
		INTEL(0x3d), INTEL(0x47), INTEL(0x4f), INTEL(0x56),
	),
	.base = &haswell,
	.events = EVENTS(
		FP_EVENTS_TO_256_BITS,
	),
};
