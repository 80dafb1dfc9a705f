/* SPDX-License-Identifier: MIT */
/*
 * What Intel's little cores share from Tremont on. This table is only a base, and has no models.
 * No event counts the lines brought into the L1 data cache, so $l1d_misses is missing.
 */

#define E_CORE_TMA	"Intel's E-core TMA Metrics 4, level 1"

static const struct pmcd_cpu_table atom = {
	.name = "Intel's little cores",
	.base = &intel,
	.events = EVENTS(
		{ "MEM_UOPS_RETIRED.ALL_LOADS", 0x81d0, "Loads retired" },
		{ "MEM_UOPS_RETIRED.ALL_STORES", 0x82d0, "Stores retired" },
		{ "MEM_UOPS_RETIRED.ALL", 0x83d0, "Loads and stores retired" },
		{ "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x08d1, "Retired loads that missed in the L1" },
		{ "MEM_LOAD_UOPS_RETIRED.L2_MISS", 0x10d1, "Retired loads that missed in the L2" },
		{ "ICACHE.ACCESSES", 0x0380, "Fetches from the L1 instruction cache" },
		{ "ICACHE.MISSES", 0x0280, "Fetches that missed in the L1 instruction cache" },
		{ "L2_REQUEST.HIT", 0x0224, "Requests that hit in the L2 cache" },
		{ "L2_REQUEST.MISS", 0x0124, "Requests that missed in the L2 cache" },
		{ "DTLB_LOAD_MISSES.WALK_COMPLETED", 0x0e08, "Page walks finished for loads" },
		{ "DTLB_STORE_MISSES.WALK_COMPLETED", 0x0e49, "Page walks finished for stores" },
		{ "ITLB_MISSES.WALK_COMPLETED", 0x0e85, "Page walks finished for fetches" },
		{ "ITLB_MISSES.STLB_HIT", 0x2085, "Fetches that needed the L2 TLB, and hit" },
	),
	.sums = SUMS(
		{ "$loads",		"MEM_UOPS_RETIRED.ALL_LOADS" },
		{ "$stores",		"MEM_UOPS_RETIRED.ALL_STORES" },
		{ "$l1d_accesses",	"MEM_UOPS_RETIRED.ALL" },
		{ "$l1i_accesses",	"ICACHE.ACCESSES" },
		{ "$l1i_misses",	"ICACHE.MISSES" },
		/* L2_REQUEST.ALL would also count the requests that the cache turned away. */
		{ "$l2_accesses",	"L2_REQUEST.HIT + L2_REQUEST.MISS" },
		{ "$l2_misses",		"L2_REQUEST.MISS" },
		{ "$dtlb_walks",
		  "DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED" },
		{ "$itlb_walks",	"ITLB_MISSES.WALK_COMPLETED" },
		{ "$l1_itlb_misses",	"ITLB_MISSES.STLB_HIT + $itlb_walks" },

		{ "PAPI_L1_LDM",	"MEM_LOAD_UOPS_RETIRED.L1_MISS" },
		{ "PAPI_L2_LDM",	"MEM_LOAD_UOPS_RETIRED.L2_MISS" },
		{ "PAPI_BR_NTK",	"PAPI_BR_CN - PAPI_BR_TKN" },
		{ "PAPI_BR_UCN",	"$branches - PAPI_BR_CN" },

		{ "L1-icache-loads",	"ICACHE.ACCESSES" },
		{ "L1-icache-load-misses", "ICACHE.MISSES" },
		{ "dTLB-load-misses",	"DTLB_LOAD_MISSES.WALK_COMPLETED" },
		/* Linux asks for 0x0481, which Intel lists for no core after Tremont. */
		{ "iTLB-load-misses",	"ITLB_MISSES.WALK_COMPLETED", CORRECTS_LINUX },

		/* Its code ticks at the rate of the time stamp counter. */
		{ "CPU_CLK_UNHALTED.REF_XCLK", LACKING },
	),
};
