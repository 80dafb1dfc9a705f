/* SPDX-License-Identifier: MIT */
/* Zen 5. */

static const struct pmcd_cpu_table zen5 = {
	.name = "Zen 5",
	.models = RANGES(
		AMD(0x1a, 0x00, 0x2f), AMD(0x1a, 0x40, 0x4f), AMD(0x1a, 0x60, 0x7f),
		AMD(0x1a, 0xd0, 0xd7),
	),
	.base = &zen4,
	.events = EVENTS(
		{ "ls_dispatch.all", 0x0729, "Loads and stores, speculative ones too" },
		{ "l2_request_g1.all_no_prefetch", 0xf160,
		  "Requests to the L2 cache, without its prefetches" },
		{ "l2_request_g1.all_dc", 0xe060, "Requests for data to the L2 cache" },
		{ "fp_ret_sse_avx_ops.all", 0x0f03, "Floating-point operations retired" },
		/* perf's masks choose a type but no kind of operation. These choose every kind. */
		{ "fp_ret_sse_avx_ops.scalar_single_flops", 0x4f03,
		  "Operations on lone floats retired" },
		{ "fp_ret_sse_avx_ops.packed_single_flops", 0x6f03,
		  "Operations on floats in vectors retired" },
		{ "fp_ret_sse_avx_ops.scalar_double_flops", 0x8f03,
		  "Operations on lone doubles retired" },
		{ "fp_ret_sse_avx_ops.packed_double_flops", 0xaf03,
		  "Operations on doubles in vectors retired" },
	),
	.sums = SUMS(
		{ "$l1d_accesses",	"ls_dispatch.all" },
		{ "$scalar_flops",	"fp_ret_sse_avx_ops.scalar_single_flops + "
					"fp_ret_sse_avx_ops.scalar_double_flops" },

		{ "PAPI_SP_OPS",	"fp_ret_sse_avx_ops.scalar_single_flops + "
					"fp_ret_sse_avx_ops.packed_single_flops" },
		{ "PAPI_DP_OPS",	"fp_ret_sse_avx_ops.scalar_double_flops + "
					"fp_ret_sse_avx_ops.packed_double_flops" },

		{ "all_data_cache_accesses", LACKING },
	),
	.metrics = METRICS(
		ZEN_TOPDOWN("perf's metrics for Zen 5, PipelineL1", "8"),
	),
};
