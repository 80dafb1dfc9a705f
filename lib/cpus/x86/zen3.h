/* SPDX-License-Identifier: MIT */
/* Zen 3. It has no events for slots, and so no top-down formulas. */

static const struct pmcd_cpu_table zen3 = {
	.name = "Zen 3",
	/* perf's map takes models 0x30 to 0x3f for Zen 4, but the kernel knows them as Zen 3. */
	.models = RANGES(
		AMD(0x19, 0x00, 0x0f), AMD(0x19, 0x20, 0x5f),
	),
	.base = &zen,
	.events = EVENTS(
		{ "ls_dc_accesses", 0x0040, "Accesses to the L1 data cache" },
		{ "l2_cache_accesses_from_dc_misses", 0xe860, "Requests for data to the L2 cache" },
		{ "ic_tag_hit_miss.all_instruction_cache_accesses", 0x100001f8e,
		  "Fetches from the L1 instruction cache" },
		{ "ic_tag_hit_miss.instruction_cache_miss", 0x10000188e,
		  "Fetches that missed in the L1 instruction cache" },
		{ "ls_any_fills_from_sys.int_cache", 0x0244,
		  "Lines of data from the L3 or a core that shares it" },
		{ "ls_any_fills_from_sys.ext_cache_local", 0x0444,
		  "Lines of data from this node's other caches" },
		{ "ls_any_fills_from_sys.ext_cache_remote", 0x1044,
		  "Lines of data from another node's caches" },
		{ "ls_any_fills_from_sys.mem_io_local", 0x0844,
		  "Lines of data from this node's memory" },
		{ "ls_any_fills_from_sys.mem_io_remote", 0x4044,
		  "Lines of data from another node's memory" },
		{ "l2_dtlb_misses", 0xf045, "Page walks for data" },
		{ "bp_l1_tlb_miss_l2_tlb_hit", 0x0084, "Fetches that needed the L2 TLB, and hit" },
		{ "bp_l1_tlb_miss_l2_tlb_miss", 0xff85, "Page walks for fetches" },
		{ "de_dis_uop_queue_empty_di0", 0x00a9, "Cycles with no operation ready" },
	),
	.sums = SUMS(
		{ "$l1d_accesses",	"ls_dc_accesses" },
		{ "$l1d_misses",	"l2_cache_accesses_from_dc_misses" },
		{ "$l1i_accesses",	"ic_tag_hit_miss.all_instruction_cache_accesses" },
		{ "$l1i_misses",	"ic_tag_hit_miss.instruction_cache_miss" },
		{ "$llc_accesses",	"ls_any_fills_from_sys.int_cache + $llc_misses" },
		{ "$llc_misses",	"ls_any_fills_from_sys.mem_io_local + "
					"ls_any_fills_from_sys.mem_io_remote + "
					"ls_any_fills_from_sys.ext_cache_local + "
					"ls_any_fills_from_sys.ext_cache_remote" },
		{ "$dtlb_walks",	"l2_dtlb_misses" },
		{ "$itlb_walks",	"bp_l1_tlb_miss_l2_tlb_miss" },
		{ "$l1_itlb_misses",	"bp_l1_tlb_miss_l2_tlb_hit + $itlb_walks" },

		{ "PAPI_L2_DCA",	"l2_cache_accesses_from_dc_misses" },

		{ "iTLB-loads",		"bp_l1_tlb_miss_l2_tlb_hit" },
		/* Linux 6.1 uses event 0x87 for both, which later kernels keep to Zen 1. */
		{ "stalled-cycles-frontend", "de_dis_uop_queue_empty_di0" },
		{ "stalled-cycles-backend", LACKING },
	),
};
