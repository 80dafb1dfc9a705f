/* SPDX-License-Identifier: MIT */
/* What Intel's families share. These two tables are only bases, and have no models. */

#define TMA	"Intel's TMA Metrics 5.2, level 1"

static const struct pmcd_cpu_table intel = {
	.name = "Intel's cores",
	.base = &any_cpu,
	.events = EVENTS(
		{ "LONGEST_LAT_CACHE.REFERENCE", 0x4f2e, "Accesses to the last level of cache" },
		{ "LONGEST_LAT_CACHE.MISS", 0x412e, "Misses in the last level of cache" },
	),
	.sums = SUMS(
		{ "$llc_accesses",	"LONGEST_LAT_CACHE.REFERENCE" },
		{ "$llc_misses",	"LONGEST_LAT_CACHE.MISS" },

		{ "cache-references",	"LONGEST_LAT_CACHE.REFERENCE" },
		{ "cache-misses",	"LONGEST_LAT_CACHE.MISS" },
		{ "dTLB-loads",		"$loads" },
		{ "L1-dcache-loads",	"$loads" },
	),
};

/* The big cores keep these names, but each family has codes of its own for them. */
static const struct pmcd_cpu_table intel_big = {
	.name = "Intel's big cores",
	.base = &intel,
	.sums = SUMS(
		{ "$l1d_misses",	"L1D.REPLACEMENT" },
		{ "$l1_dtlb_misses",
		  "DTLB_LOAD_MISSES.STLB_HIT + DTLB_STORE_MISSES.STLB_HIT + $dtlb_walks" },
		{ "$l1_itlb_misses",	"ITLB_MISSES.STLB_HIT + $itlb_walks" },

		{ "PAPI_L1_LDM",	"L2_RQSTS.ALL_DEMAND_DATA_RD" },
		{ "PAPI_L2_DCM",	"$l2_misses - L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L2_ICA",	"L2_RQSTS.ALL_CODE_RD" },
		{ "PAPI_L2_ICM",	"L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L3_DCA",	"$llc_accesses - L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L3_ICA",	"L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_BR_UCN",	"$branches - PAPI_BR_CN" },

		{ "L1-dcache-load-misses", "L1D.REPLACEMENT" },
		{ "iTLB-load-misses",	"$itlb_walks" },
	),
};
