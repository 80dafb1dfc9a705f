/* SPDX-License-Identifier: MIT */
/* Zen 2. It has no events for slots, and so no top-down formulas. */

static const struct pmcd_cpu_table zen2 = {
	.name = "Zen 2",
	.models = RANGES(
		AMD(0x17, 0x30, 0x4f), AMD(0x17, 0x60, 0x7f), AMD(0x17, 0x90, 0x91),
		AMD(0x17, 0xa0, 0xaf),
	),
	.base = &zen1,
	.events = EVENTS(
		{ "ls_refills_from_sys.ls_mabresp_lcl_cache", 0x0243,
		  "Lines demanded from the L3 or another cache on this die" },
		{ "ls_refills_from_sys.ls_mabresp_rmt_cache", 0x1043,
		  "Lines demanded from a cache on another die" },
		{ "ls_refills_from_sys.ls_mabresp_lcl_dram", 0x0843,
		  "Lines demanded from this die's memory" },
		{ "ls_refills_from_sys.ls_mabresp_rmt_dram", 0x4043,
		  "Lines demanded from another die's memory" },
		{ "bp_l1_tlb_miss_l2_tlb_miss", 0xff85, "Page walks for fetches" },
		{ "de_dis_uop_queue_empty_di0", 0x00a9, "Cycles with no operation ready" },
	),
	.sums = SUMS(
		/* These have no prefetches at all, and take the die's other caches for the L3. */
		{ "$llc_accesses",	"ls_refills_from_sys.ls_mabresp_lcl_cache + $llc_misses" },
		{ "$llc_misses",	"ls_refills_from_sys.ls_mabresp_lcl_dram + "
					"ls_refills_from_sys.ls_mabresp_rmt_dram + "
					"ls_refills_from_sys.ls_mabresp_rmt_cache" },
		{ "$itlb_walks",	"bp_l1_tlb_miss_l2_tlb_miss" },

		/* Linux 6.1 uses event 0x87 for both, which later kernels keep to Zen 1. */
		{ "stalled-cycles-frontend", "de_dis_uop_queue_empty_di0" },
		{ "stalled-cycles-backend", LACKING },

		{ "bp_l1_tlb_miss_l2_miss",			LACKING },
		{ "ic_fetch_stall.ic_stall_dq_empty",		LACKING },
		{ "ic_fetch_stall.ic_stall_back_pressure",	LACKING },
		{ "fp_ret_sse_avx_ops.sp_flops",		LACKING },
		{ "fp_ret_sse_avx_ops.dp_flops",		LACKING },
	),
};
