/* SPDX-License-Identifier: MIT */
/*
 * The base of every table: the metrics and presets that mean the same on all CPUs. They are written
 * in roles, which a table fills if its core has events that count just that:
 *
 * $loads, $stores              instructions that read or write memory, retired if the core can tell
 * $l1d_accesses, $l1d_misses   reads and writes of the L1 data cache, and lines brought into it
 * $l1i_accesses, $l1i_misses   the same for the L1 instruction cache
 * $l2_accesses, $l2_misses     requests to the L2 cache, and those that missed
 * $llc_accesses, $llc_misses   the same for the last level, if that lies beyond the L2 cache
 * $l1_dtlb_misses              data accesses that missed the first level of the TLB
 * $l1_itlb_misses              the same for instructions
 * $dtlb_walks, $itlb_walks     those that missed every level, so that the page tables were read
 * $branches, $branch_misses    branches retired, and those of them that were mispredicted
 * $scalar_flops                those of PAPI_FP_OPS that are not part of a vector
 *
 * PAPI_FP_OPS, PAPI_SP_OPS and PAPI_DP_OPS count each element of a vector, and a fused multiply-add
 * twice. The formulas name them and no role, so that one formula serves all kinds of core.
 */
#include "lib/cpus/table.h"

#define LIKE_ARMS(metric)	"Arm Neoverse N1 Core Telemetry Specification, " metric
#define LIKE_PERFS(event)	"perf-stat(1), the column beside " event
#define LIKE_LIKWIDS(group)	"likwid's group " group

#define PERCENT(name, words, group, part, whole, source) \
	{ name "_percent", "% of " words, group, part " / " whole " * 100", source }
#define PER_1000(name, words, group, part, source) \
	{ name "_mpki", words " per 1000 insn", group, part " / instructions * 1000", source }
#define GFLOPS(name, unit, operations, source) \
	{ name, unit, "flops", operations " / time", source }

static const struct pmcd_cpu_table any_cpu = {
	.name = "an unknown CPU",
	.sums = SUMS(
		{ "$branches",		"branches" },
		{ "$branch_misses",	"branch-misses" },

		{ "PAPI_LD_INS",	"$loads" },
		{ "PAPI_SR_INS",	"$stores" },
		{ "PAPI_LST_INS",	"$loads + $stores" },
		{ "PAPI_L1_DCA",	"$l1d_accesses" },
		{ "PAPI_L1_DCM",	"$l1d_misses" },
		{ "PAPI_L1_DCH",	"$l1d_accesses - $l1d_misses" },
		{ "PAPI_L1_ICA",	"$l1i_accesses" },
		{ "PAPI_L1_ICM",	"$l1i_misses" },
		{ "PAPI_L1_ICH",	"$l1i_accesses - $l1i_misses" },
		{ "PAPI_L1_TCA",	"$l1d_accesses + $l1i_accesses" },
		{ "PAPI_L1_TCM",	"$l1d_misses + $l1i_misses" },
		{ "PAPI_L2_TCA",	"$l2_accesses" },
		{ "PAPI_L2_TCM",	"$l2_misses" },
		{ "PAPI_L2_TCH",	"$l2_accesses - $l2_misses" },
		{ "PAPI_L3_TCA",	"$llc_accesses" },
		{ "PAPI_L3_TCM",	"$llc_misses" },
		{ "PAPI_TLB_DM",	"$dtlb_walks" },
		{ "PAPI_TLB_IM",	"$itlb_walks" },
		{ "PAPI_TLB_TL",	"PAPI_TLB_DM + PAPI_TLB_IM" },
		{ "PAPI_BR_PRC",	"$branches - $branch_misses" },
	),
	/* Of several formulas that begin with one event, stat shows the first beside that event. */
	.metrics = METRICS(
		{ "instructions_per_cycle", "insn per cycle", "basic", "instructions / cycles",
		  LIKE_ARMS("ipc") },
		/* task-clock runs in both modes, whatever is asked for. */
		{ "ghz", "GHz", "basic", "cycles:uk / task-clock", LIKE_PERFS("cycles") },
		PERCENT("branch_miss", "all branches", "branch", "$branch_misses", "$branches",
			LIKE_ARMS("branch_misprediction_ratio")),
		PER_1000("branch", "branch misses", "branch", "$branch_misses",
			 LIKE_ARMS("branch_mpki")),

		PERCENT("l1d_miss", "all L1-dcache accesses", "cache", "$l1d_misses",
			"$l1d_accesses", LIKE_ARMS("l1d_cache_miss_ratio")),
		PER_1000("l1d", "L1-dcache misses", "cache", "$l1d_misses",
			 LIKE_ARMS("l1d_cache_mpki")),
		PERCENT("l1i_miss", "all L1-icache accesses", "cache", "$l1i_misses",
			"$l1i_accesses", LIKE_ARMS("l1i_cache_miss_ratio")),
		PER_1000("l1i", "L1-icache misses", "cache", "$l1i_misses",
			 LIKE_ARMS("l1i_cache_mpki")),
		PERCENT("l2_miss", "all L2 accesses", "cache", "$l2_misses", "$l2_accesses",
			LIKE_ARMS("l2_cache_miss_ratio")),
		PER_1000("l2", "L2 misses", "cache", "$l2_misses", LIKE_ARMS("l2_cache_mpki")),
		PERCENT("llc_miss", "all LL-cache accesses", "cache", "$llc_misses",
			"$llc_accesses", LIKE_ARMS("ll_cache_read_miss_ratio")),
		PER_1000("llc", "LLC misses", "cache", "$llc_misses",
			 LIKE_ARMS("ll_cache_read_mpki")),

		PERCENT("dtlb_miss", "all data accesses", "tlb", "$dtlb_walks", "$l1d_accesses",
			LIKE_ARMS("dtlb_walk_ratio") ", over all accesses"),
		PER_1000("dtlb", "dTLB walks", "tlb", "$dtlb_walks", LIKE_ARMS("dtlb_mpki")),
		PER_1000("itlb", "iTLB walks", "tlb", "$itlb_walks", LIKE_ARMS("itlb_mpki")),
		PER_1000("l1_dtlb", "L1 dTLB misses", "tlb", "$l1_dtlb_misses",
			 LIKE_ARMS("l1d_tlb_mpki")),
		PER_1000("l1_itlb", "L1 iTLB misses", "tlb", "$l1_itlb_misses",
			 LIKE_ARMS("l1i_tlb_mpki")),

		GFLOPS("gflops", "GFLOP/s", "PAPI_FP_OPS",
		       LIKE_LIKWIDS("FLOPS_DP") ", for both precisions"),
		GFLOPS("dp_gflops", "GFLOP/s in double precision", "PAPI_DP_OPS",
		       LIKE_LIKWIDS("FLOPS_DP")),
		GFLOPS("sp_gflops", "GFLOP/s in single precision", "PAPI_SP_OPS",
		       LIKE_LIKWIDS("FLOPS_SP")),
		{ "vectorised_percent", "% of FLOPs in vectors", "flops",
		  "max(100 - 100 * $scalar_flops / PAPI_FP_OPS, 0)",
		  LIKE_LIKWIDS("FLOPS_DP") ", by operations and not by instructions" },

		/* An x86 core cannot tell when its lines leave the last level. */
		TRAFFIC("memory", "of LLC misses, without write-backs", "64 * $llc_misses",
			"the core's own events, in place of a memory controller's"),
	),
};

/*
 * What perf's generic names count differs between CPUs. So these ratios belong to their group only
 * on a CPU that has no other metric in it. A table can call one LACKING, if it would mislead.
 */
static const struct pmcd_metric stand_ins[] = {
	SHARE("frontend_stalled", "frontend cycles idle", "stalled-cycles-frontend / cycles",
	      LIKE_PERFS("stalled-cycles-frontend")),
	SHARE("backend_stalled", "backend cycles idle", "stalled-cycles-backend / cycles",
	      LIKE_PERFS("stalled-cycles-backend")),
	PERCENT("mispredict", "all branches", "branch", "branch-misses", "branches",
		LIKE_PERFS("branch-misses")),
	PERCENT("cache_miss", "all cache refs", "cache", "cache-misses", "cache-references",
		LIKE_PERFS("cache-misses")),
	PERCENT("l1d_load_miss", "all L1-dcache loads", "cache", "L1-dcache-load-misses",
		"L1-dcache-loads", LIKE_PERFS("L1-dcache-load-misses")),
	PERCENT("l1i_load_miss", "all L1-icache loads", "cache", "L1-icache-load-misses",
		"L1-icache-loads", LIKE_PERFS("L1-icache-load-misses")),
	PERCENT("llc_load_miss", "all LL-cache loads", "cache", "LLC-load-misses", "LLC-loads",
		LIKE_PERFS("LLC-load-misses")),
	PERCENT("dtlb_load_miss", "all dTLB loads", "tlb", "dTLB-load-misses", "dTLB-loads",
		LIKE_PERFS("dTLB-load-misses")),
	PER_1000("mispredict", "branch misses", "branch", "branch-misses",
		 LIKE_ARMS("branch_mpki")),
	PER_1000("cache", "cache misses", "cache", "cache-misses", LIKE_ARMS("l1d_cache_mpki")),
	PER_1000("l1d_load", "L1-dcache load misses", "cache", "L1-dcache-load-misses",
		 LIKE_ARMS("l1d_cache_mpki")),
	PER_1000("l1i_load", "L1-icache load misses", "cache", "L1-icache-load-misses",
		 LIKE_ARMS("l1i_cache_mpki")),
	PER_1000("llc_load", "LLC load misses", "cache", "LLC-load-misses",
		 LIKE_ARMS("ll_cache_read_mpki")),
	PER_1000("dtlb_load", "dTLB load misses", "tlb", "dTLB-load-misses",
		 LIKE_ARMS("l1d_tlb_mpki")),
	PER_1000("itlb_load", "iTLB load misses", "tlb", "iTLB-load-misses",
		 LIKE_ARMS("l1i_tlb_mpki")),
	{ }
};

/* These are shown only when they are asked for by name. */
static const struct pmcd_metric on_request[] = {
	{ "cycles_per_instruction", "cycles per insn", "", "cycles / instructions",
	  "perf's metric CPI" },
	{ }
};
