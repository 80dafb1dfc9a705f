// SPDX-License-Identifier: GPL-2.0-or-later
/* RDPMC, RDMSR and WRMSR. */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "exec/helper-proto.h"

#define RDPMC_METRICS		BIT(29)

static void set_result(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

void helper_pmu_model_rdpmc(CPUX86State *env)
{
	uint32_t index = env->regs[R_ECX];
	uint32_t n = index & BIT(30) ? index - BIT(30) : index;

	if (index == RDPMC_METRICS && has_metrics(env))
		n = FIXED + 3;
	else if (n >= FIXED)
		raise_exception_ra(env, EXCP0D_GPF, GETPC());
	if (index & BIT(30))
		n += FIXED;
	if (pmu_model->faulting || !(present(env) & BIT_ULL(n)) ||
	    (env->hflags & HF_CPL_MASK && !(env->cr[4] & CR4_PCE_MASK)))
		raise_exception_ra(env, EXCP0D_GPF, GETPC());

	pmu_settle(env);
	if (env->hflags & HF_CPL_MASK &&
	    (pmu_model->user_zeros || pmu_select_of(pmu_of(env), n) & SEL_HIDDEN))
		set_result(env, 0);
	else if (index == RDPMC_METRICS)
		set_result(env, pmu_metrics(env));
	else
		set_result(env, pmu_of(env)->counters[n].count);
}

enum kind {
	NOT_OURS, ABSENT, SELECT, COUNT, LEGACY_COUNT, FIXED_CONTROL, GLOBAL_STATUS, GLOBAL_CONTROL,
	GLOBAL_CLEAR, GLOBAL_SET, CAPABILITIES, RATIO, APERF, MPERF, SHARES, EXTRA_VALUE,
};

enum vendor { INTEL, AMD, BOTH };

/* @count registers, @stride apart, for the counters from @first_counter on. */
static const struct block {
	enum vendor vendor;
	uint32_t address;
	enum kind kind;
	uint32_t least_version;
	uint32_t count;
	uint32_t stride;
	uint32_t first_counter;
} blocks[] = {
	{ BOTH,  0xe7,		MPERF },
	{ BOTH,  0xe8,		APERF },
	{ BOTH,  0x199,		RATIO },
	{ INTEL, 0xc1,		LEGACY_COUNT,	1, MAX_GENERAL, 1 },
	{ INTEL, 0x186,		SELECT,		1, MAX_GENERAL, 1 },
	{ INTEL, 0x309,		COUNT,		2, MAX_FIXED, 1, FIXED },
	{ INTEL, 0x329,		SHARES,		5, 1, 1, FIXED + 3 },
	{ INTEL, 0x345,		CAPABILITIES },
	{ INTEL, 0x38d,		FIXED_CONTROL,	2 },
	{ INTEL, 0x38e,		GLOBAL_STATUS,	2 },
	{ INTEL, 0x38f,		GLOBAL_CONTROL,	2 },
	{ INTEL, 0x390,		GLOBAL_CLEAR,	2 },
	{ INTEL, 0x391,		GLOBAL_SET,	4 },
	{ INTEL, 0x4c1,		COUNT,		1, MAX_GENERAL, 1 },
	{ INTEL, 0x1900,	COUNT,		6, MAX_GENERAL, 4 },
	{ INTEL, 0x1901,	SELECT,		6, MAX_GENERAL, 4 },
	{ INTEL, 0x1980,	COUNT,		6, MAX_FIXED, 4, FIXED },
	{ AMD,   0xc0010000,	SELECT,		1, 4, 1 },
	{ AMD,   0xc0010004,	COUNT,		1, 4, 1 },
	{ AMD,   0xc0010200,	SELECT,		1, 6, 2 },
	{ AMD,   0xc0010201,	COUNT,		1, 6, 2 },
	{ AMD,   0xc0000300,	GLOBAL_STATUS,	2 },
	{ AMD,   0xc0000301,	GLOBAL_CONTROL,	2 },
	{ AMD,   0xc0000302,	GLOBAL_CLEAR,	2 },
	{ AMD,   0xc0000303,	GLOBAL_SET,	2 },
};

static bool exists(CPUX86State *env, const struct block *block, int n)
{
	if (block->kind == APERF || block->kind == MPERF)
		return pmu_model->aperf;
	if (block->vendor != BOTH && block->vendor != (is_intel(env) ? INTEL : AMD))
		return false;
	if (pmu_model->version < block->least_version ||
	    (block->least_version && pmu_model->faulting))
		return false;
	if ((block->address == 0x4c1 && !pmu_model->full_width) ||
	    (block->address >> 8 == 0xc00102 && pmu_model->general <= 4))
		return false;
	return present(env) & BIT_ULL(n);
}

static enum kind decode(CPUX86State *env, int *n)
{
	*n = pmu_extra_index(core_of(env), env->regs[R_ECX]);
	if (*n >= 0)
		return EXTRA_VALUE;

	for (const struct block *block = blocks; block < blocks + ARRAY_SIZE(blocks); block++) {
		uint32_t offset = (uint32_t)env->regs[R_ECX] - block->address;
		uint32_t stride = MAX(block->stride, 1);

		if (offset % stride || offset / stride >= MAX(block->count, 1))
			continue;
		*n = block->first_counter + offset / stride;
		return exists(env, block, *n) ? block->kind : ABSENT;
	}
	return NOT_OURS;
}

static uint64_t load(CPUX86State *env, enum kind kind, int n)
{
	const struct pmu *pmu = pmu_of(env);
	const uint64_t values[] = {
		[SELECT]		= pmu->counters[n].select,
		[COUNT]			= pmu->counters[n].count,
		[LEGACY_COUNT]		= pmu->counters[n].count,
		[FIXED_CONTROL]		= pmu->fixed_control,
		[GLOBAL_STATUS]		= pmu->global_status,
		[GLOBAL_CONTROL]	= pmu->global_control,
		[CAPABILITIES]		= pmu_model->full_width << 13 | has_metrics(env) << 15,
		[RATIO]			= pmu->ratio << 8,
		[APERF]			= pmu->aperf_eighths / 8,
		[MPERF]			= pmu->mperf_eighths / 8,
		[SHARES]		= kind == SHARES ? pmu_metrics(env) : 0,
		[EXTRA_VALUE]		= kind == EXTRA_VALUE ? pmu->extras[n] : 0,
	};

	return values[kind];
}

bool pmu_model_rdmsr(CPUX86State *env, uintptr_t from)
{
	int n;
	enum kind kind = decode(env, &n);
	uint64_t value;

	if (kind == NOT_OURS) {
		if (!pmu_socket_read(env, &value))
			return false;
		set_result(env, value);
		return true;
	}
	if (kind == ABSENT)
		raise_exception_ra(env, EXCP0D_GPF, from);

	pmu_settle(env);
	set_result(env, load(env, kind, n));
	return true;
}

/* A write that sets any other bit faults, as does any write if there is none. */
static uint64_t writable_bits(CPUX86State *env, enum kind kind)
{
	uint64_t any = is_intel(env) && pmu_model->any_thread ? SEL_ANY : 0;
	bool v6 = is_intel(env) && pmu_model->version >= 6;

	switch (kind) {
	case SELECT:
		return (UINT32_MAX & ~SEL_ANY) | any |
		       (v6 ? SEL_EQUAL | SEL_HIDDEN | SEL_UMASK2 : 0) |
		       (is_intel(env) ? 0 : SEL_AMD_EVENT | SEL_AMD_GUEST_HOST);
	case COUNT:
		return is_intel(env) ? COUNT_MASK : UINT64_MAX;
	case FIXED_CONTROL:
		return ((any ? 0xffff : 0xbbbb) & MAKE_64BIT_MASK(0, 4 * nr_fixed(env))) |
		       (v6 ? 0x111 * FIXED_HIDDEN : 0);
	case GLOBAL_CONTROL:
		return present(env) | (has_metrics(env) ? GLOBAL_METRICS : 0);
	case GLOBAL_CLEAR:
	case GLOBAL_SET:
		return is_intel(env) ? present(env) | GLOBAL_OTHER_STATUS : UINT64_MAX;
	case LEGACY_COUNT:
	case RATIO:
	case APERF:
	case MPERF:
	case SHARES:
	case EXTRA_VALUE:
		return UINT64_MAX;
	default:
		return 0;
	}
}

static void store(CPUX86State *env, enum kind kind, int n, uint64_t value)
{
	struct pmu *pmu = pmu_of(env);

	switch (kind) {
	case SELECT:
		pmu->counters[n].select = value;
		pmu_update_rate(env, n);
		break;
	case COUNT:
	case LEGACY_COUNT:
		pmu->counters[n].count = (kind == COUNT ? value : (int32_t)value) & COUNT_MASK;
		pmu->counters[n].fraction = 0;
		break;
	case FIXED_CONTROL:
		pmu->fixed_control = value;
		for (int i = 0; i < nr_fixed(env); i++)
			pmu_update_rate(env, FIXED + i);
		break;
	case EXTRA_VALUE:
		pmu->extras[n] = value;
		for_each_counter(i, env)
			pmu_update_rate(env, i);
		break;
	case SHARES:
		break;
	case GLOBAL_CONTROL:
		pmu->global_control = value;
		break;
	case GLOBAL_CLEAR:
		pmu->global_status &= ~value;
		break;
	case GLOBAL_SET:
		pmu->global_status |= value;
		break;
	case RATIO:
		pmu->ratio = MAX(extract64(value, 8, 8), LEAST_RATIO);
		break;
	default:
		*(kind == APERF ? &pmu->aperf_eighths : &pmu->mperf_eighths) = value * 8;
	}
}

bool pmu_model_wrmsr(CPUX86State *env, uint64_t value, uintptr_t from)
{
	int n;
	enum kind kind = decode(env, &n);
	uint64_t writable = writable_bits(env, kind);

	if (kind == NOT_OURS)
		return pmu_socket_write(env, value);
	if (!writable || value & ~writable)
		raise_exception_ra(env, EXCP0D_GPF, from);

	pmu_settle(env);
	store(env, kind, n, value);
	pmu_grant(env);
	return true;
}
