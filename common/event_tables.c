// SPDX-License-Identifier: GPL-2.0 OR MIT
/* perf's generic events and each architecture's own. Those of a model are left to libpfm4. */
#include <linux/perf_event.h>

#include <uapi/pmcdirect.h>

#include "common/event_tables.h"
#include "common/span.h"
#include "common/x86_event_select.h"

#ifdef __KERNEL__
#define ABOUT(words)	(0 ? words : NULL)
#else
#define ABOUT(words)	words
#endif

#define GENERIC(event)	PMCD_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define INTEL(event)	PMCD_TYPE_HARDWARE | PMCD_WORD_INTEL, PERF_COUNT_HW_##event
#define CLOCK(clock)	PMCD_TYPE_CLOCK, PMCD_CLOCK_##clock
#define SOFTWARE(event)	PMCD_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define RAW(code)	PMCD_TYPE_RAW, code

const struct pmcd_word pmcd_whole_names[] = {
	{ "cycles", GENERIC(CPU_CYCLES), ABOUT("Cycles of the core's clock") },
	{ "cpu-cycles", GENERIC(CPU_CYCLES) },
	{ "instructions", GENERIC(INSTRUCTIONS), ABOUT("Instructions retired") },
	{ "cache-references", GENERIC(CACHE_REFERENCES),
	  ABOUT("Accesses to a cache: on Arm the first level, on Intel the last") },
	{ "cache-misses", GENERIC(CACHE_MISSES), ABOUT("Misses in that same cache") },
	{ "branches", GENERIC(BRANCH_INSTRUCTIONS), ABOUT("Branch instructions retired") },
	{ "branch-instructions", GENERIC(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", GENERIC(BRANCH_MISSES), ABOUT("Branches that were mispredicted") },
	{ "bus-cycles", GENERIC(BUS_CYCLES), ABOUT("Cycles of the bus's clock") },
	{ "stalled-cycles-frontend", GENERIC(STALLED_CYCLES_FRONTEND),
	  ABOUT("Cycles with no instruction ready to be issued") },
	{ "idle-cycles-frontend", GENERIC(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", GENERIC(STALLED_CYCLES_BACKEND),
	  ABOUT("Cycles in which the core could take no more instructions") },
	{ "idle-cycles-backend", GENERIC(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", GENERIC(REF_CPU_CYCLES),
	  ABOUT("Cycles at a constant rate, while the core is not halted") },

	{ "tsc", CLOCK(TSC), ABOUT("The time stamp counter, in both modes") },
	{ "aperf", CLOCK(APERF), ABOUT("The core's actual clock, in both modes") },
	{ "mperf", CLOCK(MPERF),
	  ABOUT("A constant clock that stops with the core, in both modes") },

#ifndef __KERNEL__
	{ "time", PMCD_TYPE_SOFTWARE, PMCD_SOFTWARE_TIME, ABOUT("Nanoseconds of the wall clock") },
	{ "duration_time", PMCD_TYPE_SOFTWARE, PMCD_SOFTWARE_TIME },
	{ "task-clock", SOFTWARE(TASK_CLOCK), ABOUT("Nanoseconds on a CPU, in both modes") },
	{ "cpu-clock", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", SOFTWARE(PAGE_FAULTS), ABOUT("Page faults, as the kernel counts them") },
	{ "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN), ABOUT("Page faults that needed no I/O") },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ), ABOUT("Page faults that waited for I/O") },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES), ABOUT("Times that a thread left a CPU") },
	{ "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS), ABOUT("Times that a thread changed CPUs") },
	{ "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS),
	  ABOUT("Unaligned accesses that the kernel had to make up for") },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS),
	  ABOUT("Instructions that the kernel had to emulate") },
	/* Headers before Linux 5.13 lack its name. */
	{ "cgroup-switches", PMCD_TYPE_SOFTWARE, PMCD_CGROUP_SWITCHES,
	  ABOUT("Switches to a task of another control group") },
#endif

	/* Arm's names for these two serve everywhere. */
	{ "CPU_CYCLES", GENERIC(CPU_CYCLES), ABOUT("The same as cycles") },
	{ "INST_RETIRED", GENERIC(INSTRUCTIONS), ABOUT("The same as instructions") },

#if defined(__x86_64__) || defined(__i386__)
	{ "CPU_CLK_UNHALTED.THREAD", GENERIC(CPU_CYCLES), ABOUT("The same as cycles") },
	{ "CPU_CLK_UNHALTED.THREAD_P", GENERIC(CPU_CYCLES) },
	{ "CPU_CLK_UNHALTED.CORE", GENERIC(CPU_CYCLES) },
	{ "CPU_CLK_UNHALTED.CORE_P", GENERIC(CPU_CYCLES) },
	{ "UNHALTED_CORE_CYCLES", GENERIC(CPU_CYCLES) },
	{ "CPU_CLK_UNHALTED.THREAD_ALL", RAW(0x3c | X86_ANY_THREAD),
	  ABOUT("Cycles in which either thread of the core runs") },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", RAW(0x3c | X86_ANY_THREAD) },
	{ "CPU_CLK_UNHALTED.REF_TSC", GENERIC(REF_CPU_CYCLES), ABOUT("The same as ref-cycles") },
	{ "UNHALTED_REFERENCE_CYCLES", GENERIC(REF_CPU_CYCLES) },
	{ "CPU_CLK_UNHALTED.REF_XCLK", INTEL(BUS_CYCLES), ABOUT("The same as bus-cycles") },
	{ "INST_RETIRED.ANY", GENERIC(INSTRUCTIONS), ABOUT("The same as instructions") },
	{ "INST_RETIRED.ANY_P", GENERIC(INSTRUCTIONS) },
	{ "INSTRUCTION_RETIRED", GENERIC(INSTRUCTIONS) },
	{ "INSTRUCTIONS_RETIRED", GENERIC(INSTRUCTIONS) },
	{ "LONGEST_LAT_CACHE.REFERENCE", INTEL(CACHE_REFERENCES),
	  ABOUT("Accesses to the last level of cache") },
	{ "LLC_REFERENCES", INTEL(CACHE_REFERENCES) },
	{ "LONGEST_LAT_CACHE.MISS", INTEL(CACHE_MISSES),
	  ABOUT("Misses in the last level of cache") },
	{ "LLC_MISSES", INTEL(CACHE_MISSES) },
	{ "BR_INST_RETIRED.ALL_BRANCHES", GENERIC(BRANCH_INSTRUCTIONS),
	  ABOUT("The same as branches") },
	{ "BR_MISP_RETIRED.ALL_BRANCHES", GENERIC(BRANCH_MISSES),
	  ABOUT("The same as branch-misses") },

	/* AMD's, from its manuals and from perf. */
	{ "CYCLES_NOT_IN_HALT", GENERIC(CPU_CYCLES), ABOUT("The same as cycles") },
	{ "CPU_CLK_UNHALTED", GENERIC(CPU_CYCLES) },
	{ "ls_not_halted_cyc", GENERIC(CPU_CYCLES) },
	{ "RETIRED_INSTRUCTIONS", GENERIC(INSTRUCTIONS), ABOUT("The same as instructions") },
	{ "ex_ret_instr", GENERIC(INSTRUCTIONS) },
	{ "RETIRED_BRANCH_INSTRUCTIONS", GENERIC(BRANCH_INSTRUCTIONS),
	  ABOUT("The same as branches") },
	{ "ex_ret_brn", GENERIC(BRANCH_INSTRUCTIONS) },
	{ "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", GENERIC(BRANCH_MISSES),
	  ABOUT("The same as branch-misses") },
	{ "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", GENERIC(BRANCH_MISSES) },
	{ "ex_ret_brn_misp", GENERIC(BRANCH_MISSES) },
#elif defined(__riscv)
	{ "cycle", GENERIC(CPU_CYCLES) },
	{ "instret", GENERIC(INSTRUCTIONS) },
#elif defined(__aarch64__) || defined(__arm__)
	{ "SW_INCR", RAW(0x00), ABOUT("Writes to the software increment register") },
	{ "L1I_CACHE_REFILL", RAW(0x01), ABOUT("Lines brought into the L1 instruction cache") },
	{ "L1I_TLB_REFILL", RAW(0x02), ABOUT("Entries brought into the L1 instruction TLB") },
	{ "L1D_CACHE_REFILL", RAW(0x03), ABOUT("Lines brought into the L1 data cache") },
	{ "L1D_CACHE", RAW(0x04), ABOUT("Accesses to the L1 data cache") },
	{ "L1D_TLB_REFILL", RAW(0x05), ABOUT("Entries brought into the L1 data TLB") },
	{ "LD_RETIRED", RAW(0x06), ABOUT("Loads retired") },
	{ "ST_RETIRED", RAW(0x07), ABOUT("Stores retired") },
	{ "EXC_TAKEN", RAW(0x09), ABOUT("Exceptions taken") },
	{ "EXC_RETURN", RAW(0x0a), ABOUT("Returns from exceptions") },
	{ "CID_WRITE_RETIRED", RAW(0x0b), ABOUT("Writes to the context ID register") },
	{ "PC_WRITE_RETIRED", RAW(0x0c), ABOUT("Retired instructions that changed the flow") },
	{ "BR_IMMED_RETIRED", RAW(0x0d), ABOUT("Direct branches retired") },
	{ "BR_RETURN_RETIRED", RAW(0x0e), ABOUT("Returns from functions retired") },
	{ "UNALIGNED_LDST_RETIRED", RAW(0x0f), ABOUT("Unaligned loads and stores retired") },
	{ "BR_MIS_PRED", RAW(0x10), ABOUT("Branches mispredicted, speculative ones too") },
	{ "BR_PRED", RAW(0x12), ABOUT("Branches that could be predicted, speculative ones too") },
	{ "MEM_ACCESS", RAW(0x13), ABOUT("Reads and writes of data") },
	{ "L1I_CACHE", RAW(0x14), ABOUT("Accesses to the L1 instruction cache") },
	{ "L1D_CACHE_WB", RAW(0x15), ABOUT("Lines written back from the L1 data cache") },
	{ "L2D_CACHE", RAW(0x16), ABOUT("Accesses to the L2 data cache") },
	{ "L2D_CACHE_REFILL", RAW(0x17), ABOUT("Lines brought into the L2 data cache") },
	{ "L2D_CACHE_WB", RAW(0x18), ABOUT("Lines written back from the L2 data cache") },
	{ "BUS_ACCESS", RAW(0x19), ABOUT("Transfers over the bus") },
	{ "MEMORY_ERROR", RAW(0x1a), ABOUT("Errors in the core's own memories") },
	{ "INST_SPEC", RAW(0x1b), ABOUT("Operations executed, speculative ones too") },
	{ "TTBR_WRITE_RETIRED", RAW(0x1c), ABOUT("Writes to a translation table base register") },
	{ "BUS_CYCLES", RAW(0x1d), ABOUT("Cycles of the bus's clock") },
	{ "L1D_CACHE_ALLOCATE", RAW(0x1f), ABOUT("L1 data lines written without being fetched") },
	{ "L2D_CACHE_ALLOCATE", RAW(0x20), ABOUT("L2 data lines written without being fetched") },
	{ "BR_RETIRED", RAW(0x21), ABOUT("Branches retired") },
	{ "BR_MIS_PRED_RETIRED", RAW(0x22), ABOUT("Mispredicted branches retired") },
	{ "STALL_FRONTEND", RAW(0x23), ABOUT("Cycles with no operation ready to be issued") },
	{ "STALL_BACKEND", RAW(0x24), ABOUT("Cycles in which the core could take no operation") },
	{ "L1D_TLB", RAW(0x25), ABOUT("Lookups in the L1 data TLB") },
	{ "L1I_TLB", RAW(0x26), ABOUT("Lookups in the L1 instruction TLB") },
	{ "L2I_CACHE", RAW(0x27), ABOUT("Accesses to the L2 instruction cache") },
	{ "L2I_CACHE_REFILL", RAW(0x28), ABOUT("Lines brought into the L2 instruction cache") },
	{ "L3D_CACHE_ALLOCATE", RAW(0x29), ABOUT("L3 data lines written without being fetched") },
	{ "L3D_CACHE_REFILL", RAW(0x2a), ABOUT("Lines brought into the L3 data cache") },
	{ "L3D_CACHE", RAW(0x2b), ABOUT("Accesses to the L3 data cache") },
	{ "L3D_CACHE_WB", RAW(0x2c), ABOUT("Lines written back from the L3 data cache") },
	{ "L2D_TLB_REFILL", RAW(0x2d), ABOUT("Entries brought into the L2 data TLB") },
	{ "L2I_TLB_REFILL", RAW(0x2e), ABOUT("Entries brought into the L2 instruction TLB") },
	{ "L2D_TLB", RAW(0x2f), ABOUT("Lookups in the L2 data TLB") },
	{ "L2I_TLB", RAW(0x30), ABOUT("Lookups in the L2 instruction TLB") },
	{ "REMOTE_ACCESS", RAW(0x31), ABOUT("Accesses to another socket") },
	{ "LL_CACHE", RAW(0x32), ABOUT("Accesses to the last level of cache") },
	{ "LL_CACHE_MISS", RAW(0x33), ABOUT("Misses in the last level of cache") },
	{ "DTLB_WALK", RAW(0x34), ABOUT("Walks of the page tables for data") },
	{ "ITLB_WALK", RAW(0x35), ABOUT("Walks of the page tables for instructions") },
	{ "LL_CACHE_RD", RAW(0x36), ABOUT("Reads from the last level of cache") },
	{ "LL_CACHE_MISS_RD", RAW(0x37), ABOUT("Reads that missed in the last level of cache") },
	{ "REMOTE_ACCESS_RD", RAW(0x38), ABOUT("Reads from another socket") },
	{ "L1D_CACHE_LMISS_RD", RAW(0x39), ABOUT("Slow reads that missed in the L1 data cache") },
	{ "OP_RETIRED", RAW(0x3a), ABOUT("Micro-operations retired") },
	{ "OP_SPEC", RAW(0x3b), ABOUT("Micro-operations executed, speculative ones too") },
	{ "STALL", RAW(0x3c), ABOUT("Cycles in which no operation was issued") },
	{ "STALL_SLOT_BACKEND", RAW(0x3d), ABOUT("Issue slots that the core could not use") },
	{ "STALL_SLOT_FRONTEND", RAW(0x3e), ABOUT("Issue slots with no operation ready") },
	{ "STALL_SLOT", RAW(0x3f), ABOUT("Issue slots that stayed empty") },
	{ "CNT_CYCLES", RAW(0x4004), ABOUT("Cycles at the system counter's constant rate") },
	{ "STALL_BACKEND_MEM", RAW(0x4005), ABOUT("Cycles spent waiting for memory") },
	{ "L1I_CACHE_LMISS", RAW(0x4006), ABOUT("Slow misses in the L1 instruction cache") },
	{ "L2D_CACHE_LMISS_RD", RAW(0x4009), ABOUT("Slow reads that missed in the L2 data cache") },
	{ "L2I_CACHE_LMISS", RAW(0x400a), ABOUT("Slow misses in the L2 instruction cache") },
	{ "L3D_CACHE_LMISS_RD", RAW(0x400b), ABOUT("Slow reads that missed in the L3 data cache") },
#endif
	{ }
};

#define PERFS(event)	"PERF_COUNT_HW_" #event, GENERIC(event)

/* Of PAPI's presets, only those that are one counter, and the same on every model. */
const struct pmcd_word pmcd_foreign_names[] = {
	{ PERFS(CPU_CYCLES) },
	{ PERFS(INSTRUCTIONS) },
	{ PERFS(CACHE_REFERENCES) },
	{ PERFS(CACHE_MISSES) },
	{ PERFS(BRANCH_INSTRUCTIONS) },
	{ PERFS(BRANCH_MISSES) },
	{ PERFS(BUS_CYCLES) },
	{ PERFS(STALLED_CYCLES_FRONTEND) },
	{ PERFS(STALLED_CYCLES_BACKEND) },
	{ PERFS(REF_CPU_CYCLES) },
#ifndef __KERNEL__
	{ "dummy", SOFTWARE(DUMMY) },
	{ "user_time", PMCD_TYPE_SOFTWARE, PMCD_SOFTWARE_USER_TIME },
	{ "system_time", PMCD_TYPE_SOFTWARE, PMCD_SOFTWARE_SYSTEM_TIME },
#endif

	{ "PAPI_TOT_CYC", GENERIC(CPU_CYCLES) },
	{ "PAPI_TOT_INS", GENERIC(INSTRUCTIONS) },
	{ "PAPI_REF_CYC", GENERIC(REF_CPU_CYCLES) },
	{ "PAPI_BR_INS", GENERIC(BRANCH_INSTRUCTIONS) },
	{ "PAPI_BR_MSP", GENERIC(BRANCH_MISSES) },
#if defined(__x86_64__) || defined(__i386__)
	{ "PAPI_L3_TCA", INTEL(CACHE_REFERENCES) },
	{ "PAPI_L3_TCM", INTEL(CACHE_MISSES) },
#elif defined(__aarch64__) || defined(__arm__)
	{ "PAPI_L1_ICM", RAW(0x01) },
	{ "PAPI_TLB_IM", RAW(0x02) },
	{ "PAPI_L1_DCM", RAW(0x03) },
	{ "PAPI_L1_DCA", RAW(0x04) },
	{ "PAPI_TLB_DM", RAW(0x05) },
	{ "PAPI_L1_ICA", RAW(0x14) },
	{ "PAPI_L2_DCM", RAW(0x17) },
#endif
	{ }
};

#define CACHE(cache)	PMCD_TYPE_CACHE, PERF_COUNT_HW_CACHE_##cache

/* perf also calls the last level L2, which on most CPUs it is not. */
const struct pmcd_word pmcd_caches[] = {
	{ "L1-dcache", CACHE(L1D), ABOUT("the L1 data cache") },
	{ "L1-data", CACHE(L1D) }, { "L1-d", CACHE(L1D) }, { "L1d", CACHE(L1D) },
	{ "L1-icache", CACHE(L1I), ABOUT("the L1 instruction cache") },
	{ "L1-instruction", CACHE(L1I) }, { "L1-i", CACHE(L1I) }, { "L1i", CACHE(L1I) },
	{ "LLC", CACHE(LL), ABOUT("the last level of cache") },
	{ "dTLB", CACHE(DTLB), ABOUT("the data TLB") },
	{ "d-TLB", CACHE(DTLB) }, { "data-TLB", CACHE(DTLB) },
	{ "iTLB", CACHE(ITLB), ABOUT("the instruction TLB") },
	{ "i-TLB", CACHE(ITLB) }, { "instruction-TLB", CACHE(ITLB) },
	{ "branch", CACHE(BPU), ABOUT("the branch predictor") },
	{ "BPU", CACHE(BPU) }, { "BTB", CACHE(BPU) }, { "BPC", CACHE(BPU) },
	{ "node", CACHE(NODE), ABOUT("this NUMA node's memory") },
	{ }
};

#define OPERATION(name)	PMCD_TYPE_CACHE, PERF_COUNT_HW_CACHE_OP_##name << 8
#define RESULT(name)	PMCD_TYPE_CACHE, PERF_COUNT_HW_CACHE_RESULT_##name << 16

const struct pmcd_word pmcd_cache_operations[] = {
	{ "load", OPERATION(READ) }, { "loads", OPERATION(READ) }, { "read", OPERATION(READ) },
	{ "store", OPERATION(WRITE) }, { "stores", OPERATION(WRITE) },
	{ "write", OPERATION(WRITE) },
	{ "prefetch", OPERATION(PREFETCH) }, { "prefetches", OPERATION(PREFETCH) },
	{ "speculative-read", OPERATION(PREFETCH) }, { "speculative-load", OPERATION(PREFETCH) },
	{ }
};

const struct pmcd_word pmcd_cache_results[] = {
	{ "refs", RESULT(ACCESS) }, { "reference", RESULT(ACCESS) }, { "ops", RESULT(ACCESS) },
	{ "access", RESULT(ACCESS) },
	{ "miss", RESULT(MISS) }, { "misses", RESULT(MISS) },
	{ }
};

/* Returns NULL if the list that begins at @word does not have @span. */
const struct pmcd_word *pmcd_word_find(const struct pmcd_word *word, struct pmcd_span span)
{
	/* Most words differ in their first letter, whatever its case, and that takes no call. */
	for (; span.length && word->text; word++) {
		if (!((*span.text ^ *word->text) & ~('a' - 'A')) && pmcd_span_is(span, word->text))
			return word;
	}
	return NULL;
}
