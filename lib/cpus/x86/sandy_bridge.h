/* SPDX-License-Identifier: MIT */
/*
 * Sandy Bridge and Ivy Bridge. With Hyper-Threading, their events of retired loads and stores can
 * leak into the sibling's counters, as can Haswell's.
 */

static const struct pmcd_cpu_table sandy_bridge = {
	.name = "Sandy Bridge",
	.models = RANGES(
		INTEL(0x2a), INTEL(0x2d),
	),
	.base = &intel_big,
	.events = EVENTS(
		{ "MEM_UOPS_RETIRED.ALL_LOADS", 0x81d0, "Loads retired" },
		{ "MEM_UOPS_RETIRED.ALL_STORES", 0x82d0, "Stores retired" },
		{ "L1D.REPLACEMENT", 0x0151, "Lines brought into the L1 data cache" },
		{ "ICACHE.HIT", 0x0180, "Fetches that hit in the L1 instruction cache" },
		{ "ICACHE.MISSES", 0x0280, "Fetches that missed in the L1 instruction cache" },
		{ "L2_LINES_IN.ALL", 0x07f1, "Lines brought into the L2 cache" },
		{ "L2_RQSTS.ALL_DEMAND_DATA_RD", 0x0324, "Loads that reached the L2 cache" },
		{ "L2_RQSTS.DEMAND_DATA_RD_HIT", 0x0124, "Loads that hit in the L2 cache" },
		{ "L2_RQSTS.ALL_CODE_RD", 0x3024, "Fetches that reached the L2 cache" },
		{ "L2_RQSTS.CODE_RD_MISS", 0x2024, "Fetches that missed in the L2 cache" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x1008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x1049, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB_MISSES.STLB_HIT", 0x1085, "Fetches that needed the L2 TLB, and hit" },
		{ "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK", 0x0108, "Page walks begun for loads" },
		{ "DTLB_STORE_MISSES.MISS_CAUSES_A_WALK", 0x0149, "Page walks begun for stores" },
		{ "ITLB_MISSES.MISS_CAUSES_A_WALK", 0x0185, "Page walks begun for fetches" },
		{ "BR_INST_RETIRED.CONDITIONAL", 0x01c4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.NOT_TAKEN", 0x10c4, "Retired branches that fell through" },
		{ "IDQ_UOPS_NOT_DELIVERED.CORE", 0x019c, "Issue slots with no operation ready" },
		{ "UOPS_ISSUED.ANY", 0x010e, "Micro-operations issued, speculative ones too" },
		{ "UOPS_RETIRED.RETIRE_SLOTS", 0x02c2, "Issue slots whose operation retired" },
		{ "INT_MISC.RECOVERY_CYCLES", 0x0100030d, "Cycles spent undoing speculation" },
		{ "CPU_CLK_UNHALTED.REF_XCLK", 0x013c, "Cycles of the bus's clock" },
		{ "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE", 0x023c,
		  "Cycles of the bus's clock while the sibling is halted" },
	),
	/* The requests to the L2 cache would take all four counters, so $l2_accesses is missing. */
	.sums = SUMS(
		{ "$loads",		"MEM_UOPS_RETIRED.ALL_LOADS" },
		{ "$stores",		"MEM_UOPS_RETIRED.ALL_STORES" },
		{ "$l1d_accesses",	"$loads + $stores" },
		{ "$l1i_accesses",	"ICACHE.HIT + ICACHE.MISSES" },
		{ "$l1i_misses",	"ICACHE.MISSES" },
		{ "$l2_misses",		"L2_LINES_IN.ALL" },
		{ "$dtlb_walks",
		  "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK + DTLB_STORE_MISSES.MISS_CAUSES_A_WALK" },
		{ "$itlb_walks",	"ITLB_MISSES.MISS_CAUSES_A_WALK" },

		{ "PAPI_L2_DCA",	"L1D.REPLACEMENT" },
		{ "PAPI_L2_LDM",
		  "L2_RQSTS.ALL_DEMAND_DATA_RD - L2_RQSTS.DEMAND_DATA_RD_HIT" },
		{ "PAPI_BR_CN",		"BR_INST_RETIRED.CONDITIONAL" },
		{ "PAPI_BR_TKN",	"BR_INST_RETIRED.CONDITIONAL - BR_INST_RETIRED.NOT_TAKEN" },
		{ "PAPI_BR_NTK",	"BR_INST_RETIRED.NOT_TAKEN" },

		/* Linux asks for 0xf1d0 here and on Ivy Bridge, which Intel does not list. */
		{ "L1-dcache-loads",	"$loads" },
		{ "L1-icache-load-misses", "$l1i_misses" },
		{ "dTLB-load-misses",	"DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK" },
		{ "iTLB-loads",		"ITLB_MISSES.STLB_HIT" },
	),
	/* The backend's share is what the others leave, and the retired slots cancel out of it. */
	.metrics = METRICS(
		TOPDOWN(TMA ", for a core without a busy sibling",
			"IDQ_UOPS_NOT_DELIVERED.CORE / (4 * cycles)",
			"max((UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + "
			"4 * INT_MISC.RECOVERY_CYCLES) / (4 * cycles), 0)",
			"1 - (IDQ_UOPS_NOT_DELIVERED.CORE + UOPS_ISSUED.ANY + "
			"4 * INT_MISC.RECOVERY_CYCLES) / (4 * cycles)",
			"UOPS_RETIRED.RETIRE_SLOTS / (4 * cycles)"),
		SPOILT_BY_SIBLING("max(1 - CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE / "
				  "CPU_CLK_UNHALTED.REF_XCLK, 0)",
				  "after Intel's TMA Metrics 5.2, SMT_2T_Utilization"),
	),
};

static const struct pmcd_cpu_table ivy_bridge = {
	.name = "Ivy Bridge",
	.models = RANGES(
		INTEL(0x3a), INTEL(0x3e),
	),
	.base = &sandy_bridge,
	.events = EVENTS(
		{ "MEM_LOAD_UOPS_RETIRED.LLC_MISS", 0x20d1, "Retired loads that missed in the L3" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x045f, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK", 0x8108, "Page walks begun for loads" },
	),
	.sums = SUMS(
		{ "PAPI_L3_LDM",	"MEM_LOAD_UOPS_RETIRED.LLC_MISS" },
	),
};
