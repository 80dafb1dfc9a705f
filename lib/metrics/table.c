// SPDX-License-Identifier: MIT
/* The built-in metrics that any CPU may have the events for. */
#include "lib/base/base.h"
#include "lib/metrics/table.h"
#include "lib/metrics/topdown.h"

/* Arm defines these metrics over its own events. On its cores, perf's generic names mean those. */
#define ARM(metric)	"Arm Neoverse N1 Core Telemetry Specification, " metric
/* perf's driver for Arm may count speculative misses, where Arm's formula has retired ones. */
#define LIKE_ARM(metric) ARM(metric) ", with perf's events for branches"

/* If several formulas begin with one event, stat shows the first of them beside that event. */
static const struct pmcd_metric anywhere[] = {
	{ "instructions_per_cycle", "insn per cycle", "basic",
	  "instructions / cycles", ARM("ipc") },
	{ "ghz", "GHz", "basic",
	  "cycles / task-clock", "perf-stat(1), the column beside cycles" },
	{ "branch_miss_percent", "% of all branches", "branch",
	  "branch-misses / branches * 100", LIKE_ARM("branch_misprediction_ratio") },
	{ "branch_mpki", "branch misses per 1000 insn", "branch",
	  "branch-misses / instructions * 1000", LIKE_ARM("branch_mpki") },
	{ "cache_miss_percent", "% of all cache refs", "cache",
	  "cache-misses / cache-references * 100", ARM("l1d_cache_miss_ratio") },
	{ "cache_mpki", "cache misses per 1000 insn", "cache",
	  "cache-misses / instructions * 1000", ARM("l1d_cache_mpki") },
	{ "l1d_miss_percent", "% of all L1-dcache accesses", "cache",
	  "L1-dcache-load-misses / L1-dcache-loads * 100", ARM("l1d_cache_miss_ratio") },
	{ "l1d_mpki", "L1-dcache misses per 1000 insn", "cache",
	  "L1-dcache-load-misses / instructions * 1000", ARM("l1d_cache_mpki") },
	{ "l1i_miss_percent", "% of all L1-icache accesses", "cache",
	  "L1-icache-load-misses / L1-icache-loads * 100", ARM("l1i_cache_miss_ratio") },
	{ "l1i_mpki", "L1-icache misses per 1000 insn", "cache",
	  "L1-icache-load-misses / instructions * 1000", ARM("l1i_cache_mpki") },
	{ "llc_miss_percent", "% of all LL-cache accesses", "cache",
	  "LLC-load-misses / LLC-loads * 100", ARM("ll_cache_read_miss_ratio") },
	{ "llc_mpki", "LLC misses per 1000 insn", "cache",
	  "LLC-load-misses / instructions * 1000", ARM("ll_cache_read_mpki") },
	{ "dtlb_miss_percent", "% of all dTLB cache accesses", "tlb",
	  "dTLB-load-misses / dTLB-loads * 100", ARM("l1d_tlb_miss_ratio") },
	{ "dtlb_mpki", "dTLB misses per 1000 insn", "tlb",
	  "dTLB-load-misses / instructions * 1000", ARM("l1d_tlb_mpki") },
	{ "itlb_mpki", "iTLB misses per 1000 insn", "tlb",
	  "iTLB-load-misses / instructions * 1000", ARM("l1i_tlb_mpki") },
};

/* Returns NULL past the last. */
const struct pmcd_metric *pmcd_built_in_metric(unsigned int index)
{
	return index < ARRAY_SIZE(anywhere) ? &anywhere[index] :
					      pmcd_topdown_metric(index - ARRAY_SIZE(anywhere));
}
