/* SPDX-License-Identifier: MIT */
/* Alder Lake N, and the little cores of Alder Lake and Raptor Lake. */

static const struct pmcd_cpu_table gracemont = {
	.name = "Gracemont",
	.models = RANGES(
		INTEL(0xbe),
	),
	.base = &atom,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x01b7, "Loads that went past the L2 cache",
		  0x10001 },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, "Loads that went past the L3 cache",
		  0x3f84400001 },
		{ "BR_INST_RETIRED.COND", 0x7ec4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0xfec4, "Conditional branches retired and taken" },
		{ "TOPDOWN_FE_BOUND.ALL", 0x0071, "Issue slots with no operation ready" },
		{ "TOPDOWN_BAD_SPECULATION.ALL", 0x0073, "Issue slots lost to speculation" },
		{ "TOPDOWN_BE_BOUND.ALL", 0x0074, "Issue slots that the backend refused" },
		{ "TOPDOWN_RETIRING.ALL", 0x00c2, "Issue slots whose operation retired" },
	),
	.sums = SUMS(
		/* Intel lists no event for hits in the L2 TLB. */
		{ "$l1_itlb_misses",	LACKING },
		{ "ITLB_MISSES.STLB_HIT", LACKING },

		{ "PAPI_BR_CN",		"BR_INST_RETIRED.COND" },
		{ "PAPI_BR_TKN",	"BR_INST_RETIRED.COND_TAKEN" },

		/* Linux 6.1 uses Tremont's mask for the misses. */
		{ "LLC-loads",		"OCR.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "LLC-load-misses",	"OCR.DEMAND_DATA_RD.L3_MISS", CORRECTS_LINUX },

		{ "slots",		"5 * cycles" },
		{ "topdown-fe-bound",	"TOPDOWN_FE_BOUND.ALL" },
		{ "topdown-bad-spec",	"TOPDOWN_BAD_SPECULATION.ALL" },
		{ "topdown-be-bound",	"TOPDOWN_BE_BOUND.ALL" },
		{ "topdown-retiring",	"TOPDOWN_RETIRING.ALL" },
	),
	.metrics = METRICS(
		TOPDOWN(E_CORE_TMA,
			"TOPDOWN_FE_BOUND.ALL / (5 * cycles)",
			"max(1 - (TOPDOWN_FE_BOUND.ALL + TOPDOWN_BE_BOUND.ALL + "
			"TOPDOWN_RETIRING.ALL) / (5 * cycles), 0)",
			"TOPDOWN_BE_BOUND.ALL / (5 * cycles)",
			"TOPDOWN_RETIRING.ALL / (5 * cycles)"),
	),
};

static const struct pmcd_cpu_table alder_lake_little = {
	.name = "Gracemont",
	.models = RANGES(
		INTEL(0x97), INTEL(0x9a), INTEL(0xb7), INTEL(0xba), INTEL(0xbf),
	),
	.pmu = "cpu_atom",
	.base = &gracemont,
};
