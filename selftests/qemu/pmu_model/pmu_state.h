/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the model share. pmu_model.c says what the model is. */
#ifndef PMU_STATE_H
#define PMU_STATE_H

#include "cpu.h"
#include "exec/exec-all.h"
#include "hw/qdev-core.h"
#include "tcg/helper-tcg.h"

#define MAX_CPUS		64
#define MAX_GENERAL		8
#define MAX_FIXED		4
#define MAX_UMCS		12
#define FIXED			32	/* the first fixed counter's bit in global registers */
#define WIDTH			48
#define COUNT_MASK		MAKE_64BIT_MASK(0, WIDTH)

#define NR_METRICS		8	/* the bytes of PERF_METRICS */
#define METRICS			48	/* its bit in global registers */
#define NR_EXTRAS		4	/* registers that qualify an event select */

/* An instruction takes this many eighths of a cycle. */
#define LEAST_RATIO		8
#define REFERENCE_RATIO		16
#define FIRST_RATIO		24

#define BILLION			1000000000ULL

#define SEL_EVENT		0xffULL
#define SEL_UMASK		0xff00ULL
#define SEL_THRESHOLD		0xff000000ULL
#define SEL_USER		BIT_ULL(16)
#define SEL_KERNEL		BIT_ULL(17)
#define SEL_EDGE		BIT_ULL(18)
#define SEL_INTERRUPT		BIT_ULL(20)
#define SEL_ANY			BIT_ULL(21)
#define SEL_ENABLE		BIT_ULL(22)
#define SEL_INVERT		BIT_ULL(23)
#define SEL_AMD_EVENT		MAKE_64BIT_MASK(32, 4)
#define SEL_EQUAL		BIT_ULL(36)
#define SEL_UMASK2		MAKE_64BIT_MASK(40, 8)
#define SEL_HIDDEN		BIT_ULL(37)	/* RDPMC gives 0 in user mode */
#define SEL_AMD_GUEST_HOST	MAKE_64BIT_MASK(40, 2)

#define FIXED_HIDDEN		BIT_ULL(33)	/* of the first, and 4 higher for each next */

#define GLOBAL_METRICS		BIT_ULL(METRICS)
/* Status bits about other things than counters, which software may acknowledge. */
#define GLOBAL_OTHER_STATUS	(MAKE_64BIT_MASK(58, 6) | BIT_ULL(55) | GLOBAL_METRICS)

enum { KERNEL, USER, NR_RINGS };

/* What an event's rate refers to. ../cores/x86/README.md explains each. */
enum base { INSTRUCTIONS, BRANCHES, CYCLES, REFERENCE, ALONE, SLOTS, NR_BASES };

struct rate {
	enum base base;
	uint64_t per_billion;
	uint64_t applied;	/* the bits of the event select that the rate allows for */
};

/* The list of events of one kind of core. */
struct core;

struct counter {
	uint64_t select;
	uint64_t count;
	uint64_t fraction;	/* of an event, in eighths of a billionth */
	struct rate rate;
};

struct noise {
	GRand *random;		/* NULL if counts are exact */
	int32_t drift;		/* in thousandths of the cycles */
	int64_t until_drift;	/* in instructions */
	int64_t until_burst;
};

struct pmu {
	int64_t granted[NR_RINGS];	/* env->pmu_left at the last settlement */
	struct counter counters[FIXED + MAX_FIXED];
	uint64_t extras[NR_EXTRAS];
	uint64_t fixed_control;
	uint64_t global_control;
	uint64_t global_status;
	uint64_t ratio;
	uint64_t aperf_eighths;
	uint64_t mperf_eighths;
	struct noise noise;
	CPUState *sibling;
};

struct model {
	DeviceState parent;
	char *core_name;
	char *little_name;	/* if set, odd CPUs are these, and even ones have 3 more counters */
	uint32_t version;	/* Intel's; for AMD, 2 means PerfMonV2 */
	uint32_t general;	/* for AMD, 6 means PerfCtrExtCore */
	uint32_t fixed;
	uint32_t scale;		/* multiplies all cycles, to bring wraps within reach */
	uint32_t hidden;	/* architectural events that a hypervisor denies, as in CPUID */
	uint32_t unbacked;	/* general counters that take writes and never count */
	uint32_t umcs;		/* AMD's memory controllers in each socket */
	bool energy;		/* it has the registers of RAPL */
	bool full_width;
	bool any_thread;
	bool aperf;
	bool smt;		/* an even number of CPUs pair up as the threads of cores */
	bool faulting;		/* a hypervisor that advertises counters and has none */
	bool firmware;		/* which has left general counter 0 and fixed counter 1 on */
	bool user_zeros;	/* a hypervisor that answers RDPMC in user mode with zero */
	struct core *core;
	struct core *little;
	struct pmu pmus[MAX_CPUS];
};

extern struct model *pmu_model;

static inline struct pmu *pmu_of(CPUX86State *env)
{
	return &pmu_model->pmus[env_cpu(env)->cpu_index];
}

static inline bool is_intel(CPUX86State *env)
{
	return IS_INTEL_CPU(env);
}

static inline bool is_big(CPUX86State *env)
{
	return pmu_model->little && !(env_cpu(env)->cpu_index & 1);
}

static inline const struct core *core_of(CPUX86State *env)
{
	return pmu_model->little && !is_big(env) ? pmu_model->little : pmu_model->core;
}

static inline unsigned int nr_fixed(CPUX86State *env)
{
	return pmu_model->fixed + is_big(env);
}

/* PERF_METRICS divides up the slots, which the fourth fixed counter counts. */
static inline bool has_metrics(CPUX86State *env)
{
	return nr_fixed(env) > 3;
}

/* A bit for each counter, as in the global registers. */
static inline uint64_t present(CPUX86State *env)
{
	uint64_t general = MAKE_64BIT_MASK(0, pmu_model->general + 2 * is_big(env));

	return is_intel(env) ? general | MAKE_64BIT_MASK(FIXED, nr_fixed(env)) : general;
}

#define for_each_counter(n, env)						\
	for (uint64_t left_ = present(env), n; n = ctz64(left_), left_; left_ &= left_ - 1)

/* pmu_events.c */
struct core *pmu_load_core(const char *name);
unsigned int pmu_slots_per_cycle(const struct core *core);
int pmu_extra_index(const struct core *core, uint32_t address);
struct rate pmu_find_rate(CPUX86State *env, int n, uint64_t select);
uint32_t pmu_missing_events(CPUX86State *env);

/* pmu_counters.c */
uint64_t pmu_select_of(const struct pmu *pmu, int n);
void pmu_update_rate(CPUX86State *env, int n);
uint64_t pmu_metrics(CPUX86State *env);
void pmu_grant(CPUX86State *env);
void pmu_settle(CPUX86State *env);

/* pmu_socket.c */
void pmu_socket_cpuid(CPUX86State *env, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
bool pmu_socket_read(CPUX86State *env, uint64_t *value);
bool pmu_socket_write(CPUX86State *env, uint64_t value);

/* pmu_noise.c */
void pmu_noise_start(struct noise *noise, int cpu);
uint64_t pmu_noise_vary(struct noise *noise, int64_t instructions, int64_t eighths);

#endif
