/* SPDX-License-Identifier: MIT */
/*
 * Skylake to Comet Lake, and Cascade Lake. Intel lists errata for the retired branches and for the
 * events of the last level of cache. There are no better events.
 */

static const struct pmcd_cpu_table skylake = {
	.name = "Skylake",
	.models = RANGES(
		INTEL(0x4e), INTEL(0x5e), INTEL(0x8e), INTEL(0x9e),
		INTEL(0xa5), INTEL(0xa6),
	),
	.base = &broadwell,
	.events = EVENTS(
		{ "MEM_INST_RETIRED.ALL_LOADS", 0x81d0, "Retired instructions that load" },
		{ "MEM_INST_RETIRED.ALL_STORES", 0x82d0, "Retired instructions that store" },
		{ "MEM_INST_RETIRED.ANY", 0x83d0, "Retired instructions that load or store" },
		{ "ICACHE_64B.IFTAG_HIT", 0x0183, "Fetches that hit in the L1 instruction cache" },
		{ "ICACHE_64B.IFTAG_MISS", 0x0283, "Misses in the L1 instruction cache" },
		{ "L2_LINES_IN.ALL", 0x1ff1, "Lines brought into the L2 cache" },
		{ "MEM_LOAD_RETIRED.L3_MISS", 0x20d1, "Retired loads that missed in the L3" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x2008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x2049, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x2085, "Fetches that needed the L2 TLB, and hit" },
		{ "DTLB_LOAD_MISSES.WALK_COMPLETED", 0x0e08, "Page walks finished for loads" },
		{ "DTLB_STORE_MISSES.WALK_COMPLETED", 0x0e49, "Page walks finished for stores" },
		{ "ITLB_MISSES.WALK_COMPLETED", 0x0e85, "Page walks finished for fetches" },
		{ "INT_MISC.RECOVERY_CYCLES", 0x010d, "Cycles spent undoing speculation" },
	),
	.sums = SUMS(
		{ "$loads",		"MEM_INST_RETIRED.ALL_LOADS" },
		{ "$stores",		"MEM_INST_RETIRED.ALL_STORES" },
		{ "$l1d_accesses",	"MEM_INST_RETIRED.ANY" },
		{ "$l1i_accesses",	"ICACHE_64B.IFTAG_HIT + ICACHE_64B.IFTAG_MISS" },
		{ "$l1i_misses",	"ICACHE_64B.IFTAG_MISS" },
		{ "$dtlb_walks",
		  "DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED" },
		{ "$itlb_walks",	"ITLB_MISSES.WALK_COMPLETED" },

		{ "PAPI_L3_LDM",	"MEM_LOAD_RETIRED.L3_MISS" },

		{ "dTLB-load-misses",	"DTLB_LOAD_MISSES.WALK_COMPLETED" },

		{ "MEM_UOPS_RETIRED.ALL_LOADS",		LACKING },
		{ "MEM_UOPS_RETIRED.ALL_STORES",	LACKING },
		{ "MEM_LOAD_UOPS_RETIRED.L3_MISS",	LACKING },
		{ "ICACHE.HIT",				LACKING },
		{ "ICACHE.MISSES",			LACKING },
	),
};

/* Intel's list gives 8_FLOPS the mask of 4_FLOPS here, against its own description of the event. */
static const struct pmcd_cpu_table skylake_server = {
	.name = "Skylake",
	.models = RANGES(
		INTEL(0x55),
	),
	.base = &skylake,
	.events = EVENTS(
		FP_EVENTS_OF_512_BITS,
	),
};
