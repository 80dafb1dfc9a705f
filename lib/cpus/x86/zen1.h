/* SPDX-License-Identifier: MIT */
/* Zen and Zen+. They have no top-down formulas, and do not tell where a line came from. */

static const struct pmcd_cpu_table zen1 = {
	.name = "Zen",
	.models = RANGES(
		AMD(0x17, 0x00, 0x2f), AMD(0x17, 0x50, 0x5f),
	),
	.base = &zen,
	.events = EVENTS(
		{ "ls_dc_accesses", 0x0040, "Accesses to the L1 data cache" },
		{ "l2_cache_accesses_from_dc_misses", 0xc860, "Requests for data to the L2 cache" },
		{ "ic_fw32", 0x0080, "Fetches of 32 bytes from the L1 instruction cache" },
		{ "ic_fw32_miss", 0x0081, "Fetches that missed in the L1 instruction cache" },
		{ "l2_dtlb_misses", 0xf045, "Page walks for data" },
		{ "bp_l1_tlb_miss_l2_hit", 0x0084, "Fetches that needed the L2 TLB, and hit" },
		{ "bp_l1_tlb_miss_l2_miss", 0x0085, "Page walks for fetches" },
		{ "ic_fetch_stall.ic_stall_dq_empty", 0x0287, "Cycles with nothing to fetch" },
		{ "ic_fetch_stall.ic_stall_back_pressure", 0x0187,
		  "Cycles in which fetching waited for later stages" },
		/* perf has names only for the parts of these two. */
		{ "fp_ret_sse_avx_ops.sp_flops", 0x0f03, "Operations on floats retired" },
		{ "fp_ret_sse_avx_ops.dp_flops", 0xf003, "Operations on doubles retired" },
	),
	.sums = SUMS(
		{ "$l1d_accesses",	"ls_dc_accesses" },
		{ "$l1d_misses",	"l2_cache_accesses_from_dc_misses" },
		{ "$l1i_accesses",	"ic_fw32" },
		{ "$l1i_misses",	"ic_fw32_miss" },
		{ "$dtlb_walks",	"l2_dtlb_misses" },
		{ "$itlb_walks",	"bp_l1_tlb_miss_l2_miss" },
		{ "$l1_itlb_misses",	"bp_l1_tlb_miss_l2_hit + $itlb_walks" },

		{ "PAPI_L2_DCA",	"l2_cache_accesses_from_dc_misses" },
		{ "PAPI_SP_OPS",	"fp_ret_sse_avx_ops.sp_flops" },
		{ "PAPI_DP_OPS",	"fp_ret_sse_avx_ops.dp_flops" },

		{ "L1-dcache-load-misses", "l2_cache_accesses_from_dc_misses" },
		{ "L1-icache-loads",	"ic_fw32" },
		{ "L1-icache-load-misses", "ic_fw32_miss" },
		{ "iTLB-loads",		"bp_l1_tlb_miss_l2_hit" },
		{ "stalled-cycles-frontend", "ic_fetch_stall.ic_stall_dq_empty" },
		{ "stalled-cycles-backend", "ic_fetch_stall.ic_stall_back_pressure" },
	),
};
