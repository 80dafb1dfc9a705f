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
	),
	.sums = SUMS(
		{ "$l1d_accesses",	"ls_dispatch.all" },

		{ "all_data_cache_accesses", LACKING },
	),
	.metrics = METRICS(
		ZEN_TOPDOWN("perf's metrics for Zen 5, PipelineL1", "8"),
	),
};
