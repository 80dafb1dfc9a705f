/* SPDX-License-Identifier: MIT */
/* Cortex-A53, as in the Raspberry Pi 3. Its own events have perf's names, as Arm gives none. */

#define A53_SOURCE(events)	"Arm's list of the Cortex-A53's events, " events

static const struct pmcd_cpu_table cortex_a53 = {
	.name = "Cortex-A53",
	.models = RANGES(
		ARM(0x41, 0xd03),
	),
	.base = &any_arm,
	.codes = RANGES(
		{ 0x00, 0x1a }, { 0x1d, 0x1e }, { 0x60, 0x61 }, { 0x7a, 0x7a }, { 0x86, 0x87 },
		{ 0xc0, 0xcc }, { 0xd0, 0xd2 }, { 0xe0, 0xe8 },
	),
	.events = EVENTS(
		{ "EXT_MEM_REQ", 0xc0, "Requests to memory outside the cluster" },
		{ "EXT_MEM_REQ_NC", 0xc1, "Uncached requests to memory outside the cluster" },
		{ "PREFETCH_LINEFILL", 0xc2, "Lines brought in by the prefetcher" },
		/* Despite perf's name, Arm says that this is about the instruction cache. */
		{ "PREFETCH_LINEFILL_DROP", 0xc3, "Times that instruction fetches were throttled" },
		{ "READ_ALLOC_ENTER", 0xc4, "Times that writes stopped bringing lines in" },
		{ "READ_ALLOC", 0xc5, "The mode in which only reads bring lines in" },
		{ "PRE_DECODE_ERR", 0xc6, "Instructions that were predecoded wrongly" },
		{ "STALL_SB_FULL", 0xc7, "Writes that had to wait for room in the store buffer" },
		{ "EXT_SNOOP", 0xc8, "Reads served from another core's cache" },
		{ "BR_COND", 0xc9, "Conditional branches" },
		{ "BR_INDIRECT_MISPRED", 0xca, "Mispredicted indirect branches" },
		{ "BR_INDIRECT_MISPRED_ADDR", 0xcb,
		  "Indirect branches whose target was mispredicted" },
		{ "BR_COND_MISPRED", 0xcc, "Mispredicted conditional branches" },
		{ "L1I_CACHE_ERR", 0xd0, "Errors in the L1 instruction cache's memory" },
		{ "L1D_CACHE_ERR", 0xd1, "Errors in the L1 data cache's memory" },
		{ "TLB_ERR", 0xd2, "Errors in the TLB's memory" },
		{ "OTHER_IQ_DEP_STALL", 0xe0,
		  "Cycles with no instruction to issue, for other reasons" },
		{ "IC_DEP_STALL", 0xe1,
		  "Cycles with no instruction to issue, during a cache miss" },
		{ "IUTLB_DEP_STALL", 0xe2,
		  "Cycles with no instruction to issue, during an L1 TLB miss" },
		{ "DECODE_DEP_STALL", 0xe3,
		  "Cycles with no instruction to issue, after wrong predecoding" },
		{ "OTHER_INTERLOCK_STALL", 0xe4, "Cycles spent waiting for other operands" },
		{ "AGU_DEP_STALL", 0xe5, "Cycles spent waiting for the operands of an address" },
		{ "SIMD_DEP_STALL", 0xe6,
		  "Cycles in which Neon or floating point waited for operands" },
		{ "LD_DEP_STALL", 0xe7, "Cycles spent waiting for a load that missed" },
		{ "ST_DEP_STALL", 0xe8, "Cycles spent waiting for a store" },
	),
	.sums = SUMS(
		{ "PAPI_BR_CN",			"BR_COND" },
	),
	.metrics = METRICS(
		/* The core has no totals of stalls. These main causes fill its six counters. */
		SHARE("icache_stalled", "cycles stalled on L1-icache misses",
		      "IC_DEP_STALL / cycles", A53_SOURCE("event 0xe1")),
		SHARE("load_stalled", "cycles stalled on load misses", "LD_DEP_STALL / cycles",
		      A53_SOURCE("event 0xe7")),
		SHARE("store_stalled", "cycles stalled on stores", "ST_DEP_STALL / cycles",
		      A53_SOURCE("event 0xe8")),
		SHARE("operand_stalled", "cycles stalled on operands",
		      "(OTHER_INTERLOCK_STALL + AGU_DEP_STALL + SIMD_DEP_STALL) / cycles",
		      A53_SOURCE("events 0xe4 to 0xe6")),
	),
};
