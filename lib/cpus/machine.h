/* SPDX-License-Identifier: MIT */
/*
 * The metrics of memory controllers and of energy. An event that has a unit in sysfs is counted in
 * bytes or in nanojoules, and time in nanoseconds. So their quotient is in GB/s or in watts.
 */
#include "lib/cpus/table.h"

#define OF_DRIVER(pmu)	"Linux's driver for " pmu

#define BOTH_WAYS(read, written, source) METRICS(					\
	TRAFFIC("memory", "to and from memory", read " + " written, source),		\
	TRAFFIC("memory_read", "read from memory", read, source),			\
	TRAFFIC("memory_write", "written to memory", written, source),			\
)

#define CONTROLLER(pmu, read, written)							\
	{ pmu, "events/" read, pmu "/" read "/",					\
	  BOTH_WAYS("{" pmu "/" read "/}", "{" pmu "/" written "/}", OF_DRIVER(pmu)) }

#define SUBCHANNELS(way) \
	"{uncore_imc/cas_count_" way "_sch0/} + {uncore_imc/cas_count_" way "_sch1/}"
#define UMC(mask)	"amd_umc/event=0x0a,rdwrmask=" mask "/"
#define CHANNEL(event)	"amd_df/event=" event ",umask=0x38/"

/* The first that the machine has is taken. */
static const struct pmcd_machine_table controllers[] = {
	/* Xeons. From Granite Rapids on, each half of a channel has events of its own. */
	CONTROLLER("uncore_imc", "cas_count_read", "cas_count_write"),
	{ "uncore_imc", "events/cas_count_read_sch0", "uncore_imc/cas_count_read_sch0/",
	  BOTH_WAYS(SUBCHANNELS("read"), SUBCHANNELS("write"), OF_DRIVER("uncore_imc")) },
	CONTROLLER("uncore_imc_free_running", "read", "write"),
	/* Intel's other CPUs, before Tiger Lake and from it on. */
	CONTROLLER("uncore_imc", "data_reads", "data_writes"),
	CONTROLLER("uncore_imc_free_running", "data_read", "data_write"),

	{ "amd_umc", "format/rdwrmask", UMC("1"),
	  BOTH_WAYS("64 * {" UMC("1") "}", "64 * {" UMC("2") "}",
		    "perf's metrics for Zen 4, memory_controller") },
	/* Ryzens of Zen 2 and 3 have two channels. An EPYC's eight do not fit on four counters. */
	{ "amd_df", "format/umask", CHANNEL("0x07"),
	  METRICS(
		TRAFFIC("memory", "to and from memory",
			"64 * ({" CHANNEL("0x07") "} + {" CHANNEL("0x47") "})",
			"perf's metrics for Zen 2, nps1_die_to_dram"),
	  ),
	  RANGES(
		AMD(0x17, 0x70, 0x7f), AMD(0x19, 0x20, 0x2f),
	  ) },

	CONTROLLER("rockchip_ddr", "read-bytes", "write-bytes"),
	{ "meson_ddr_bw", "events/total_rw_bytes", "meson_ddr_bw/total_rw_bytes/",
	  METRICS(
		TRAFFIC("memory", "to and from memory", "{meson_ddr_bw/total_rw_bytes/}",
			OF_DRIVER("meson_ddr_bw")),
	  ) },
	/* A request may be for less than a line, and one that was turned away is made again. */
	{ "arm_cmn", "events/hnf_mc_reqs", "arm_cmn/hnf_mc_reqs/",
	  METRICS(
		TRAFFIC("memory", "asked of memory, retries too", "64 * {arm_cmn/hnf_mc_reqs/}",
			OF_DRIVER("arm_cmn") ", at a line for each request"),
	  ) },
	{ }
};

#define DOMAIN(pmu, name, whose)							\
	{ pmu, "events/energy-" name, .metrics = METRICS(				\
		{ name "_watts", "W " whose, "energy", "{" pmu "/energy-" name "/} / time", \
		  OF_DRIVER("RAPL") },							\
		{ name "_joules", "J " whose, "energy", "{" pmu "/energy-" name "/} / 1e9", \
		  OF_DRIVER("RAPL") },							\
	) }

/* All that the machine has are taken. They overlap, so there is no total. */
static const struct pmcd_machine_table energy_domains[] = {
	DOMAIN("power", "pkg", "in the packages"),
	DOMAIN("power", "cores", "in the cores"),
	DOMAIN("power_core", "core", "in the cores"),
	DOMAIN("power", "ram", "in memory"),
	DOMAIN("power", "gpu", "in the built-in GPU"),
	DOMAIN("power", "psys", "in the whole platform"),
	{ }
};
