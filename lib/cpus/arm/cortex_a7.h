/* SPDX-License-Identifier: MIT */
/*
 * Cortex-A7, as in the Raspberry Pi 2. Arm gives its own events no names, so these are made up,
 * after the Cortex-A53's where it has the same event. None of them counts stalled cycles.
 */

static const struct pmcd_cpu_table cortex_a7 = {
	.name = "Cortex-A7",
	.models = RANGES(
		ARM(0x41, 0xc07),
	),
	.base = &any_arm,
	.codes = RANGES(
		{ 0x00, 0x19 }, { 0x1d, 0x1d }, { 0x60, 0x61 }, { 0x86, 0x87 }, { 0xc0, 0xc5 },
		{ 0xc7, 0xca },
	),
	.events = EVENTS(
		{ "EXT_MEM_REQ", 0xc0, "Requests to memory outside the cluster" },
		{ "EXT_MEM_REQ_NC", 0xc1, "Uncached requests to memory outside the cluster" },
		{ "PREFETCH_LINEFILL", 0xc2, "Lines brought in by the prefetcher" },
		{ "PREFETCH_LINEFILL_DROP", 0xc3, "Prefetches of a line that were given up" },
		{ "READ_ALLOC_ENTER", 0xc4, "Times that writes stopped bringing lines in" },
		{ "READ_ALLOC", 0xc5, "The mode in which only reads bring lines in" },
		{ "ETM_EXT_OUT0", 0xc7, "Signals on the trace unit's output 0" },
		{ "ETM_EXT_OUT1", 0xc8, "Signals on the trace unit's output 1" },
		{ "STALL_SB_FULL", 0xc9, "Writes that had to wait for room in the store buffer" },
		{ "EXT_SNOOP", 0xca, "Reads served from another core's cache" },
	),
	.sums = SUMS(
		/* Linux's driver for Armv7 takes the L2 cache for the last level. */
		{ "LLC-loads",			"L2D_CACHE" },
		{ "LLC-load-misses",		"L2D_CACHE_REFILL" },
	),
};
