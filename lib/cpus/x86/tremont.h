/* SPDX-License-Identifier: MIT */
/* Snow Ridge, Elkhart Lake and Jasper Lake. */

static const struct pmcd_cpu_table tremont = {
	.name = "Tremont",
	.models = RANGES(
		INTEL(0x86), INTEL(0x96), INTEL(0x9c),
	),
	.base = &atom,
	.events = EVENTS(
		{ "DTLB_LOAD_MISSES.STLB_HIT", 0x2008, "Loads that needed the L2 TLB, and hit" },
		{ "DTLB_STORE_MISSES.STLB_HIT", 0x2049, "Stores that needed the L2 TLB, and hit" },
		{ "ITLB.FILLS", 0x0481, "Entries brought into the L1 instruction TLB" },
		{ "BR_INST_RETIRED.JCC", 0x7ec4, "Conditional branches retired" },
		{ "BR_INST_RETIRED.TAKEN_JCC", 0xfec4, "Conditional branches retired and taken" },
		{ "TOPDOWN_FE_BOUND.ALL", 0x0071, "Issue slots with no operation ready" },
		{ "TOPDOWN_BAD_SPECULATION.ALL", 0x0673, "Issue slots lost to speculation" },
		{ "TOPDOWN_BE_BOUND.ALL", 0x0074, "Issue slots that the backend refused" },
		{ "TOPDOWN_RETIRING.ALL", 0x00c2, "Issue slots whose operation retired" },
	),
	.sums = SUMS(
		{ "$l1_dtlb_misses",
		  "DTLB_LOAD_MISSES.STLB_HIT + DTLB_STORE_MISSES.STLB_HIT + $dtlb_walks" },
		{ "$l1_itlb_misses",	"ITLB.FILLS" },

		{ "PAPI_BR_CN",		"BR_INST_RETIRED.JCC" },
		{ "PAPI_BR_TKN",	"BR_INST_RETIRED.TAKEN_JCC" },

		{ "iTLB-load-misses",	"ITLB.FILLS" },

		{ "slots",		"4 * cycles" },
		{ "topdown-fe-bound",	"TOPDOWN_FE_BOUND.ALL" },
		{ "topdown-bad-spec",	"TOPDOWN_BAD_SPECULATION.ALL" },
		{ "topdown-be-bound",	"TOPDOWN_BE_BOUND.ALL" },
		{ "topdown-retiring",	"TOPDOWN_RETIRING.ALL" },
	),
	.metrics = METRICS(
		TOPDOWN("Intel's Atom TMA 1.2, level 1",
			"TOPDOWN_FE_BOUND.ALL / (4 * cycles)",
			"TOPDOWN_BAD_SPECULATION.ALL / (4 * cycles)",
			"TOPDOWN_BE_BOUND.ALL / (4 * cycles)",
			"TOPDOWN_RETIRING.ALL / (4 * cycles)"),
	),
};
