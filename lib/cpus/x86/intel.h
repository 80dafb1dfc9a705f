/* SPDX-License-Identifier: MIT */
/* What Intel's families share. These two tables are only bases, and have no models. */

#define TMA	"Intel's TMA Metrics 5.2, level 1"

/* Masks of equal weight share a counter. The core counts a fused multiply-add twice by itself. */
#define FP_EVENT(name, mask, what) \
	{ "FP_ARITH_INST_RETIRED." name, (mask) << 8 | 0xc7, "Retired arithmetic on " what }
#define FP_EVENTS_TO_256_BITS								\
	FP_EVENT("SCALAR_DOUBLE", 0x01, "one double"),					\
	FP_EVENT("SCALAR_SINGLE", 0x02, "one float"),					\
	FP_EVENT("SCALAR", 0x03, "one double or float"),				\
	FP_EVENT("128B_PACKED_DOUBLE", 0x04, "2 doubles"),				\
	FP_EVENT("128B_PACKED_SINGLE", 0x08, "4 floats"),				\
	FP_EVENT("256B_PACKED_DOUBLE", 0x10, "4 doubles"),				\
	FP_EVENT("4_FLOPS", 0x18, "4 doubles or floats"),				\
	FP_EVENT("256B_PACKED_SINGLE", 0x20, "8 floats")
#define FP_EVENTS_OF_512_BITS								\
	FP_EVENT("512B_PACKED_DOUBLE", 0x40, "8 doubles"),				\
	FP_EVENT("8_FLOPS", 0x60, "8 doubles or floats"),				\
	FP_EVENT("512B_PACKED_SINGLE", 0x80, "16 floats")
#define NO_512_BITS									\
	{ "FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE", LACKING },			\
	{ "FP_ARITH_INST_RETIRED.8_FLOPS", LACKING },					\
	{ "FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE", LACKING }

#define FP(weight, name)	" + " #weight " * FP_ARITH_INST_RETIRED." name
#define FLOPS_TO_4	"$scalar_flops" FP(2, "128B_PACKED_DOUBLE") FP(4, "4_FLOPS")
#define DP_TO_256_BITS	"FP_ARITH_INST_RETIRED.SCALAR_DOUBLE" \
			FP(2, "128B_PACKED_DOUBLE") FP(4, "256B_PACKED_DOUBLE")
#define SP_TO_256_BITS	"FP_ARITH_INST_RETIRED.SCALAR_SINGLE" \
			FP(4, "128B_PACKED_SINGLE") FP(8, "256B_PACKED_SINGLE")

static const struct pmcd_cpu_table intel = {
	.name = "Intel's cores",
	.base = &any_cpu,
	.events = EVENTS(
		{ "LONGEST_LAT_CACHE.REFERENCE", 0x4f2e, "Accesses to the last level of cache" },
		{ "LONGEST_LAT_CACHE.MISS", 0x412e, "Misses in the last level of cache" },
	),
	.sums = SUMS(
		{ "$llc_accesses",	"LONGEST_LAT_CACHE.REFERENCE" },
		{ "$llc_misses",	"LONGEST_LAT_CACHE.MISS" },

		{ "cache-references",	"LONGEST_LAT_CACHE.REFERENCE" },
		{ "cache-misses",	"LONGEST_LAT_CACHE.MISS" },
		{ "dTLB-loads",		"$loads" },
		{ "L1-dcache-loads",	"$loads" },
	),
};

/* The big cores keep these names, but each family has codes of its own for them. */
static const struct pmcd_cpu_table intel_big = {
	.name = "Intel's big cores",
	.base = &intel,
	.sums = SUMS(
		{ "$l1d_misses",	"L1D.REPLACEMENT" },
		{ "$l1_dtlb_misses",
		  "DTLB_LOAD_MISSES.STLB_HIT + DTLB_STORE_MISSES.STLB_HIT + $dtlb_walks" },
		{ "$l1_itlb_misses",	"ITLB_MISSES.STLB_HIT + $itlb_walks" },

		{ "PAPI_L1_LDM",	"L2_RQSTS.ALL_DEMAND_DATA_RD" },
		{ "PAPI_L2_DCM",	"$l2_misses - L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L2_ICA",	"L2_RQSTS.ALL_CODE_RD" },
		{ "PAPI_L2_ICM",	"L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L3_DCA",	"$llc_accesses - L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_L3_ICA",	"L2_RQSTS.CODE_RD_MISS" },
		{ "PAPI_BR_UCN",	"$branches - PAPI_BR_CN" },

		{ "L1-dcache-load-misses", "L1D.REPLACEMENT" },
		{ "iTLB-load-misses",	"$itlb_walks" },

		/* Haswell has no such events, and the cores before it count far too many. */
		{ "$scalar_flops",	"FP_ARITH_INST_RETIRED.SCALAR" },
		{ "PAPI_FP_OPS",	FLOPS_TO_4 FP(8, "8_FLOPS") FP(16, "512B_PACKED_SINGLE") },
		{ "PAPI_FP_OPS",	FLOPS_TO_4 FP(8, "256B_PACKED_SINGLE") },
		{ "PAPI_DP_OPS",	DP_TO_256_BITS FP(8, "512B_PACKED_DOUBLE") },
		{ "PAPI_DP_OPS",	DP_TO_256_BITS },
		{ "PAPI_SP_OPS",	SP_TO_256_BITS FP(16, "512B_PACKED_SINGLE") },
		{ "PAPI_SP_OPS",	SP_TO_256_BITS },
	),
};
