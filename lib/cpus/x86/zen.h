/* SPDX-License-Identifier: MIT */
/*
 * What all of AMD's Zen cores share. This table is only a base, and has no models.
 *
 * The L3 cache has counters of its own, which no thread owns. From Zen 2 on, the core tells where
 * the lines of its L1 data cache came from. So $llc_accesses and $llc_misses leave out instructions
 * and whatever the L2 cache prefetched.
 */

static const struct pmcd_cpu_table zen = {
	.name = "AMD's Zen cores",
	.base = &any_cpu,
	.events = EVENTS(
		{ "ls_dispatch.ld_dispatch", 0x0129, "Loads, speculative ones too" },
		{ "ls_dispatch.store_dispatch", 0x0229, "Stores, speculative ones too" },
		{ "ls_dispatch.ld_st_dispatch", 0x0429, "Operations that both load and store" },
		{ "l2_request_g1.all_no_prefetch", 0xf960,
		  "Requests to the L2 cache, without its prefetches" },
		{ "l2_request_g1.cacheable_ic_read", 0x1060, "Fetches that reached the L2 cache" },
		{ "l2_cache_req_stat.ic_dc_miss_in_l2", 0x0964,
		  "Misses in the L2 cache, without its prefetches" },
		{ "l2_cache_req_stat.ic_fill_miss", 0x0164, "Fetches that missed in the L2 cache" },
		{ "l2_cache_req_stat.ls_rd_blk_c", 0x0864, "Misses of data in the L2 cache" },
		{ "ls_l1_d_tlb_miss.all", 0xff45, "Misses in the L1 data TLB" },
		{ "ex_ret_cond", 0x00d1, "Conditional branches retired" },
		{ "ex_ret_brn_tkn", 0x00c4, "Branches of any kind retired and taken" },
		/* This event takes a pair of counters. */
		{ "fp_ret_sse_avx_ops.all", 0xff03, "Floating-point operations retired" },
	),
	.sums = SUMS(
		/* The core counts loads and stores only when it dispatches them. */
		{ "$loads",		"ls_dispatch.ld_dispatch + ls_dispatch.ld_st_dispatch" },
		{ "$stores",		"ls_dispatch.store_dispatch + ls_dispatch.ld_st_dispatch" },
		/* Linux's cache-references counts the L2's prefetches, but the misses do not. */
		{ "$l2_accesses",	"l2_request_g1.all_no_prefetch" },
		{ "$l2_misses",		"l2_cache_req_stat.ic_dc_miss_in_l2" },
		{ "$l1_dtlb_misses",	"ls_l1_d_tlb_miss.all" },

		{ "PAPI_L2_DCM",	"l2_cache_req_stat.ls_rd_blk_c" },
		{ "PAPI_L2_ICA",	"l2_request_g1.cacheable_ic_read" },
		{ "PAPI_L2_ICM",	"l2_cache_req_stat.ic_fill_miss" },
		{ "PAPI_BR_CN",		"ex_ret_cond" },
		{ "PAPI_BR_UCN",	"$branches - ex_ret_cond" },
		{ "PAPI_BR_TKN",	"ex_ret_cond + ex_ret_brn_tkn - $branches" },
		{ "PAPI_BR_NTK",	"$branches - ex_ret_brn_tkn" },
		{ "PAPI_FP_OPS",	"fp_ret_sse_avx_ops.all" },

		{ "cache-misses",	"$l2_misses" },
		/* Linux counts stores too under this name. */
		{ "L1-dcache-loads",	"$l1d_accesses" },
		{ "dTLB-loads",		"$l1_dtlb_misses" },
		{ "dTLB-load-misses",	"$dtlb_walks" },
		/* On Zen 1, 4 and 5, Linux sets bits of the mask that AMD does not list. */
		{ "iTLB-load-misses",	"$itlb_walks" },
	),
	.metrics = METRICS(
		/* These two are of the L2 cache, where Intel's are of the last level. */
		PERCENT("cache_miss", "all L2 cache refs", "generic", "cache-misses",
			"cache-references", LIKE_PERFS("cache-misses")),
		/* dTLB-loads counts only the accesses that missed the first level. */
		{ "dtlb_load_miss_percent", .formula = LACKING },
		PERCENT("l2_dtlb_miss", "all L2 dTLB accesses", "tlb", "$dtlb_walks",
			"$l1_dtlb_misses", LIKE_PERFS("dTLB-load-misses")),
	),
};
