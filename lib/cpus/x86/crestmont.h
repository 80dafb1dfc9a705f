/* SPDX-License-Identifier: MIT */
/*
 * Sierra Forest and Grand Ridge, the little cores of Meteor Lake and Arrow Lake U, and the
 * low-power cores of Arrow Lake H. Intel lists an erratum for retired branches, such as SRF7.
 */

/* This is only a base. Intel lists no masks for Arrow Lake, so it has no OCR events. */
static const struct pmcd_cpu_table crestmont_core = {
	.name = "Crestmont",
	.base = &atom,
	.events = EVENTS(
		{ "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x40d1, "Retired loads that missed in the L1" },
		{ "MEM_LOAD_UOPS_RETIRED.L2_MISS", 0x80d1, "Retired loads that missed in the L2" },
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x2008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x2049, "Stores that needed the L2 TLB, and hit" },
		{ "BR_INST_RETIRED.COND", 0x7ec4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0xfec4, "Conditional branches retired and taken" },
		{ "TOPDOWN_FE_BOUND.ALL_P", 0x0071, "Issue slots with no operation ready" },
		{ "TOPDOWN_BAD_SPECULATION.ALL_P", 0x0073, "Issue slots lost to speculation" },
		{ "TOPDOWN_BE_BOUND.ALL_P", 0x0074, "Issue slots that the backend refused" },
		{ "TOPDOWN_RETIRING.ALL_P", 0x0072, "Issue slots whose operation retired" },
		{ "FP_FLOPS_RETIRED.FP64", 0x01c8, "Operations on doubles retired" },
		{ "FP_FLOPS_RETIRED.FP32", 0x02c8, "Operations on floats retired" },
		{ "FP_FLOPS_RETIRED.ALL", 0x03c8, "Floating-point operations retired" },
	),
	.sums = SUMS(
		{ "$l1_dtlb_misses",
		  "DTLB_LOAD_MISSES.STLB_HIT + DTLB_STORE_MISSES.STLB_HIT + $dtlb_walks" },

		{ "PAPI_BR_CN",		"BR_INST_RETIRED.COND" },
		{ "PAPI_BR_TKN",	"BR_INST_RETIRED.COND_TAKEN" },
		{ "PAPI_FP_OPS",	"FP_FLOPS_RETIRED.ALL" },
		{ "PAPI_DP_OPS",	"FP_FLOPS_RETIRED.FP64" },
		{ "PAPI_SP_OPS",	"FP_FLOPS_RETIRED.FP32" },

		{ "slots",		"6 * cycles" },
		{ "topdown-fe-bound",	"TOPDOWN_FE_BOUND.ALL_P" },
		{ "topdown-bad-spec",	"TOPDOWN_BAD_SPECULATION.ALL_P" },
		{ "topdown-be-bound",	"TOPDOWN_BE_BOUND.ALL_P" },
		{ "topdown-retiring",	"TOPDOWN_RETIRING.ALL_P" },
	),
	.metrics = METRICS(
		TOPDOWN(E_CORE_TMA,
			"TOPDOWN_FE_BOUND.ALL_P / (6 * cycles)",
			"TOPDOWN_BAD_SPECULATION.ALL_P / (6 * cycles)",
			"TOPDOWN_BE_BOUND.ALL_P / (6 * cycles)",
			"TOPDOWN_RETIRING.ALL_P / (6 * cycles)"),
	),
};

static const struct pmcd_cpu_table crestmont = {
	.name = "Crestmont",
	.models = RANGES(
		INTEL(0xaf), INTEL(0xb6),
	),
	.base = &crestmont_core,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x01b7, "Loads that went past the L2 cache",
		  0x10001 },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, "Loads that went past the L3 cache",
		  0x3fbfc00001 },
	),
	.sums = SUMS(
		{ "LLC-loads",		"OCR.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "LLC-load-misses",	"OCR.DEMAND_DATA_RD.L3_MISS", CORRECTS_LINUX },
	),
};

/* The two low-power cores are of this kind too. They have no L3, so their last level is the L2. */
static const struct pmcd_cpu_table meteor_lake_little = {
	.name = "Crestmont",
	.models = RANGES(
		INTEL(0xaa), INTEL(0xac), INTEL(0xb5),
	),
	.pmu = "cpu_atom",
	.base = &crestmont,
};

static const struct pmcd_cpu_table arrow_lake_low_power = {
	.name = "Crestmont",
	.models = RANGES(
		INTEL(0xc5),
	),
	.pmu = "cpu_lowpower",
	.base = &crestmont_core,
	/* These cores have no L3 cache. */
	.sums = SUMS(
		{ "$llc_accesses",	LACKING },
		{ "$llc_misses",	LACKING },
	),
};
