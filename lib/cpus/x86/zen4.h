/* SPDX-License-Identifier: MIT */
/* Zen 4. */

/*
 * The sibling's share has an event, but that would need a sixth counter, which the NMI watchdog
 * holds. So it is what the other shares leave.
 */
#define ZEN_TOPDOWN(source, width)							\
	TOPDOWN(source,									\
		"de_no_dispatch_per_slot.no_ops_from_frontend / (" width " * cycles)",	\
		"(de_src_op_disp.all - ex_ret_ops) / (" width " * cycles)",		\
		"de_no_dispatch_per_slot.backend_stalls / (" width " * cycles)",	\
		"ex_ret_ops / (" width " * cycles)"),					\
	SHARE("smt_contention", "taken by the sibling",					\
	      "max(1 - (de_no_dispatch_per_slot.no_ops_from_frontend + "		\
	      "de_no_dispatch_per_slot.backend_stalls + de_src_op_disp.all) / "		\
	      "(" width " * cycles), 0)", source ", as the remainder")

static const struct pmcd_cpu_table zen4 = {
	.name = "Zen 4",
	.models = RANGES(
		AMD(0x19, 0x10, 0x1f), AMD(0x19, 0x60, 0xaf),
	),
	.base = &zen,
	.events = EVENTS(
		{ "all_data_cache_accesses", 0x0729, "Loads and stores, speculative ones too" },
		{ "ic_tag_hit_miss.all_instruction_cache_accesses", 0x100001f8e,
		  "Fetches from the L1 instruction cache" },
		{ "ic_tag_hit_miss.instruction_cache_miss", 0x10000188e,
		  "Fetches that missed in the L1 instruction cache" },
		{ "l2_request_g1.all_dc", 0xe860, "Requests for data to the L2 cache" },
		{ "ls_any_fills_from_sys.all", 0xff44, "Lines brought into the L1 data cache" },
		{ "ls_any_fills_from_sys.local_l2", 0x0144, "Lines of data from the L2 cache" },
		{ "ls_any_fills_from_sys.local_all", 0x0344,
		  "Lines of data from the L2, the L3 or a core that shares it" },
		{ "ls_l1_d_tlb_miss.all_l2_miss", 0xf045, "Page walks for data" },
		{ "bp_l1_tlb_miss_l2_tlb_hit", 0x0084, "Fetches that needed the L2 TLB, and hit" },
		{ "bp_l1_tlb_miss_l2_tlb_miss.all", 0x0f85, "Page walks for fetches" },
		{ "de_op_queue_empty", 0x00a9, "Cycles with no operation ready" },
		{ "de_no_dispatch_per_slot.no_ops_from_frontend", 0x1000001a0,
		  "Issue slots with no operation ready" },
		{ "de_no_dispatch_per_slot.backend_stalls", 0x100001ea0,
		  "Issue slots that the backend refused" },
		{ "de_src_op_disp.all", 0x07aa, "Operations issued, speculative ones too" },
		{ "ex_ret_ops", 0x00c1, "Operations retired" },
		{ "fp_ret_sse_avx_ops.all", 0x1f03, "Floating-point operations retired" },
	),
	.sums = SUMS(
		/* For L1-dcache-loads, Linux asks for event 0x40, which AMD no longer lists. */
		{ "$l1d_accesses",	"all_data_cache_accesses" },
		{ "$l1d_misses",	"ls_any_fills_from_sys.all" },
		{ "$l1i_accesses",	"ic_tag_hit_miss.all_instruction_cache_accesses" },
		{ "$l1i_misses",	"ic_tag_hit_miss.instruction_cache_miss" },
		{ "$llc_accesses",	"$l1d_misses - ls_any_fills_from_sys.local_l2" },
		{ "$llc_misses",	"$l1d_misses - ls_any_fills_from_sys.local_all" },
		{ "$dtlb_walks",	"ls_l1_d_tlb_miss.all_l2_miss" },
		{ "$itlb_walks",	"bp_l1_tlb_miss_l2_tlb_miss.all" },
		{ "$l1_itlb_misses",	"bp_l1_tlb_miss_l2_tlb_hit + $itlb_walks" },

		{ "PAPI_L2_DCA",	"l2_request_g1.all_dc" },

		/* Linux asks for events 0x80 and 0x81, which AMD no longer lists. */
		{ "L1-icache-loads",	"$l1i_accesses" },
		{ "L1-icache-load-misses", "$l1i_misses" },
		{ "iTLB-loads",		"bp_l1_tlb_miss_l2_tlb_hit" },
		/* Linux 6.1 uses event 0x87 for both, which this core lacks. */
		{ "stalled-cycles-frontend", "de_op_queue_empty" },
		{ "stalled-cycles-backend", LACKING },
	),
	.metrics = METRICS(
		ZEN_TOPDOWN("perf's metrics for Zen 4, PipelineL1", "6"),
	),
};
