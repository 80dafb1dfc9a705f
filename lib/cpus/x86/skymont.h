/* SPDX-License-Identifier: MIT */
/* The little cores of Arrow Lake, Lunar Lake and Panther Lake. */

static const struct pmcd_cpu_table arrow_lake_little = {
	.name = "Skymont",
	.models = RANGES(
		INTEL(0xc5), INTEL(0xc6),
	),
	.pmu = "cpu_atom",
	.base = &crestmont_core,
	.events = EVENTS(
		{ "TOPDOWN_FE_BOUND.ALL_P", 0x019c, "Issue slots with no operation ready" },
		{ "TOPDOWN_BE_BOUND.ALL_P", 0x02a4, "Issue slots that the backend refused" },
		{ "TOPDOWN_RETIRING.ALL_P", 0x02c2, "Issue slots whose operation retired" },
	),
	.sums = SUMS(
		{ "slots",		"8 * cycles" },
	),
	.metrics = METRICS(
		TOPDOWN(E_CORE_TMA ", for general counters",
			"TOPDOWN_FE_BOUND.ALL_P / (8 * cycles)",
			"TOPDOWN_BAD_SPECULATION.ALL_P / (8 * cycles)",
			"TOPDOWN_BE_BOUND.ALL_P / (8 * cycles)",
			"TOPDOWN_RETIRING.ALL_P / (8 * cycles)"),
	),
};

static const struct pmcd_cpu_table lunar_lake_little = {
	.name = "Skymont",
	.models = RANGES(
		INTEL(0xbd),
	),
	.pmu = "cpu_atom",
	.base = &arrow_lake_little,
	.events = EVENTS(
		{ "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x01b7, "Loads that went past the L2 cache",
		  0x10001 },
		{ "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, "Loads that no L3 cache served",
		  0x13fbfc00001 },
	),
	.sums = SUMS(
		/* These cores have no L3 cache. */
		{ "$llc_accesses",	LACKING },
		{ "$llc_misses",	LACKING },

		/* Older kernels use an earlier core's mask for the misses. */
		{ "LLC-loads",		"OCR.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "LLC-load-misses",	"OCR.DEMAND_DATA_RD.L3_MISS", CORRECTS_LINUX },
	),
};

/* The low-power cores are of this kind too. They have no L3, so their last level is the L2. */
static const struct pmcd_cpu_table panther_lake_little = {
	.name = "Darkmont",
	.models = RANGES(
		INTEL(0xcc), INTEL(0xd5), INTEL(0xe5),
	),
	.pmu = "cpu_atom",
	.base = &lunar_lake_little,
	.events = EVENTS(
		{ "L2_REQUEST.HIT", 0x1000000bf24, "Requests that hit in the L2 cache" },
		{ "L2_REQUEST.MISS", 0x10000007f24, "Requests that missed in the L2 cache" },
		{ "BR_INST_RETIRED.COND", 0x07c4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.COND_TAKEN", 0x03c4, "Conditional branches retired and taken" },
	),
	.sums = SUMS(
		{ "$llc_accesses",	"LONGEST_LAT_CACHE.REFERENCE" },
		{ "$llc_misses",	"LONGEST_LAT_CACHE.MISS" },
	),
};
