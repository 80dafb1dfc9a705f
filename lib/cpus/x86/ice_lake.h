/* SPDX-License-Identifier: MIT */
/* Ice Lake, Tiger Lake and Rocket Lake. Tiger Lake lacks the least, so its table is the base. */

static const struct pmcd_cpu_table tiger_lake = {
	.name = "Tiger Lake or Rocket Lake",
	.models = RANGES(
		INTEL(0x8c), INTEL(0x8d), INTEL(0xa7),
	),
	.base = &intel_big,
	.events = EVENTS(
		{ "MEM_INST_RETIRED.ALL_LOADS", 0x81d0, "Retired instructions that load" },
		{ "MEM_INST_RETIRED.ALL_STORES", 0x82d0, "Retired instructions that store" },
		{ "MEM_INST_RETIRED.ANY", 0x83d0, "Retired instructions that load or store" },
		{ "L1D.REPLACEMENT", 0x0151, "Lines brought into the L1 data cache" },
		{ "ICACHE_64B.IFTAG_HIT", 0x0183, "Fetches that hit in the L1 instruction cache" },
		{ "ICACHE_64B.IFTAG_MISS", 0x0283, "Misses in the L1 instruction cache" },
		{ "L2_RQSTS.REFERENCES", 0xff24, "Requests to the L2 cache, prefetches too" },
		{ "L2_RQSTS.MISS", 0x3f24, "Requests that missed in the L2 cache" },
		{ "L2_RQSTS.ALL_DEMAND_DATA_RD", 0xe124, "Loads that reached the L2 cache" },
		{ "L2_RQSTS.DEMAND_DATA_RD_MISS", 0x2124, "Loads that missed in the L2 cache" },
		{ "L2_RQSTS.ALL_CODE_RD", 0xe424, "Fetches that reached the L2 cache" },
		{ "L2_RQSTS.CODE_RD_MISS", 0x2424, "Fetches that missed in the L2 cache" },
		{ "MEM_LOAD_RETIRED.L3_MISS", 0x20d1, "Retired loads that missed in the L3" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x2008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x2049, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x2085, "Fetches that needed the L2 TLB, and hit" },
		{ "DTLB_LOAD_MISSES.WALK_COMPLETED", 0x0e08, "Page walks finished for loads" },
		{ "DTLB_STORE_MISSES.WALK_COMPLETED", 0x0e49, "Page walks finished for stores" },
		{ "ITLB_MISSES.WALK_COMPLETED", 0x0e85, "Page walks finished for fetches" },
		{ "BR_INST_RETIRED.COND", 0x11c4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0x01c4, "Conditional branches retired and taken" },
		{ "BR_INST_RETIRED.COND_NTAKEN", 0x10c4, "Retired branches that fell through" },
		{ "TOPDOWN.SLOTS_P", 0x01a4, "Issue slots that this thread had" },
		{ "TOPDOWN.BACKEND_BOUND_SLOTS", 0x02a4, "Issue slots that the backend refused" },
		{ "IDQ_UOPS_NOT_DELIVERED.CORE", 0x019c, "Issue slots with no operation ready" },
		{ "UOPS_RETIRED.SLOTS", 0x02c2, "Issue slots whose operation retired" },
		{ "INT_MISC.UOP_DROPPING", 0x100d, "Slots whose operation was dropped" },
		{ "INT_MISC.CLEARS_COUNT", 0x0104010d, "Times that speculation was undone" },
		FP_EVENTS_TO_256_BITS,
		FP_EVENTS_OF_512_BITS,
	),
	.sums = SUMS(
		{ "$loads",		"MEM_INST_RETIRED.ALL_LOADS" },
		{ "$stores",		"MEM_INST_RETIRED.ALL_STORES" },
		{ "$l1d_accesses",	"MEM_INST_RETIRED.ANY" },
		{ "$l1i_accesses",	"ICACHE_64B.IFTAG_HIT + ICACHE_64B.IFTAG_MISS" },
		{ "$l1i_misses",	"ICACHE_64B.IFTAG_MISS" },
		{ "$l2_accesses",	"L2_RQSTS.REFERENCES" },
		{ "$l2_misses",		"L2_RQSTS.MISS" },
		{ "$dtlb_walks",
		  "DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED" },
		{ "$itlb_walks",	"ITLB_MISSES.WALK_COMPLETED" },

		{ "PAPI_L2_DCA",	"$l2_accesses - L2_RQSTS.ALL_CODE_RD" },
		{ "PAPI_L2_LDM",	"L2_RQSTS.DEMAND_DATA_RD_MISS" },
		{ "PAPI_L3_LDM",	"MEM_LOAD_RETIRED.L3_MISS" },
		{ "PAPI_BR_CN",		"BR_INST_RETIRED.COND" },
		{ "PAPI_BR_TKN",	"BR_INST_RETIRED.COND_TAKEN" },
		{ "PAPI_BR_NTK",	"BR_INST_RETIRED.COND_NTAKEN" },

		{ "L1-icache-load-misses", "ICACHE_64B.IFTAG_MISS" },
		{ "dTLB-load-misses",	"DTLB_LOAD_MISSES.WALK_COMPLETED" },

		/* Like perf's, these add up to the slots, and lack the formulas' corrections. */
		{ "slots",		"TOPDOWN.SLOTS_P" },
		{ "topdown-retiring",	"UOPS_RETIRED.SLOTS" },
		{ "topdown-fe-bound",	"IDQ_UOPS_NOT_DELIVERED.CORE" },
		{ "topdown-be-bound",	"TOPDOWN.BACKEND_BOUND_SLOTS" },
		{ "topdown-bad-spec",
		  "slots - topdown-retiring - topdown-fe-bound - topdown-be-bound" },
	),
	.metrics = METRICS(
		TOPDOWN(TMA ", for general counters",
			"(IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING) / TOPDOWN.SLOTS_P",
			"max(1 - (IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING + "
			"TOPDOWN.BACKEND_BOUND_SLOTS + 5 * INT_MISC.CLEARS_COUNT + "
			"UOPS_RETIRED.SLOTS) / TOPDOWN.SLOTS_P, 0)",
			"(TOPDOWN.BACKEND_BOUND_SLOTS + 5 * INT_MISC.CLEARS_COUNT) / "
			"TOPDOWN.SLOTS_P",
			"UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P"),
	),
};

static const struct pmcd_cpu_table ice_lake = {
	.name = "Ice Lake",
	.models = RANGES(
		INTEL(0x7d), INTEL(0x7e),
	),
	.base = &tiger_lake,
	.events = EVENTS(
		{ "L2_RQSTS.ALL_RFO", 0xe224, "Stores that reached the L2 cache" },
		{ "L2_RQSTS.ALL_DEMAND_MISS", 0x2724, "L2 misses, without prefetches" },
	),
	/* Intel has withdrawn the totals of the L2 cache, so these leave out its prefetches. */
	.sums = SUMS(
		{ "$l2_accesses",	"PAPI_L2_DCA + L2_RQSTS.ALL_CODE_RD" },
		{ "$l2_misses",		"L2_RQSTS.ALL_DEMAND_MISS" },

		{ "PAPI_L2_DCA",	"L2_RQSTS.ALL_DEMAND_DATA_RD + L2_RQSTS.ALL_RFO" },

		{ "L2_RQSTS.REFERENCES",	LACKING },
		{ "L2_RQSTS.MISS",		LACKING },
	),
};

static const struct pmcd_cpu_table ice_lake_server = {
	.name = "Ice Lake Xeon",
	.models = RANGES(
		INTEL(0x6a), INTEL(0x6c),
	),
	.base = &ice_lake,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x01b7, "Loads that went past the L2 cache",
		  0x10001 },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, "Loads that went past the L3 cache",
		  0x3fbfc00001 },
	),
	/* Linux 6.1 uses Skylake's masks. */
	.sums = SUMS(
		{ "LLC-loads",		"OCR.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "LLC-load-misses",	"OCR.DEMAND_DATA_RD.L3_MISS" },
	),
};
