// SPDX-License-Identifier: GPL-2.0-or-later
/* The code that counts instructions and branches in each translated block. */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "exec/helper-proto.h"
#include "tcg/tcg-op.h"
#include "exec/helper-gen.h"

void helper_pmu_model_expired(CPUX86State *env)
{
	pmu_settle(env);
	pmu_grant(env);
}

static size_t left_offset(int cpl)
{
	return offsetof(CPUX86State, pmu_left) + (cpl ? USER : KERNEL) * sizeof(int64_t);
}

void pmu_model_gen_block(int cpl)
{
	TCGv_i64 left = tcg_temp_new_i64();
	TCGLabel *go_on = gen_new_label();

	assert(pmu_model);
	tcg_gen_ld_i64(left, cpu_env, left_offset(cpl));
	tcg_gen_brcondi_i64(TCG_COND_GT, left, 0, go_on);
	tcg_temp_free_i64(left);
	gen_helper_pmu_model_expired(cpu_env);
	gen_set_label(go_on);
}

static void gen_add(size_t offset, int amount)
{
	TCGv_i64 value = tcg_temp_new_i64();

	tcg_gen_ld_i64(value, cpu_env, offset);
	tcg_gen_addi_i64(value, value, amount);
	tcg_gen_st_i64(value, cpu_env, offset);
	tcg_temp_free_i64(value);
}

/* At the start of each instruction, and with -1 when a string instruction repeats. */
void pmu_model_gen_retire(int cpl, int count)
{
	gen_add(left_offset(cpl), -count);
}

/* In a near jump, call, return or loop, taken or not, once it can no longer fault. */
void pmu_model_gen_branch(int cpl)
{
	gen_add(offsetof(CPUX86State, pmu_branches) + (cpl ? USER : KERNEL) * sizeof(int64_t), 1);
}

/* The instruction has faulted, or will be run again. */
void pmu_model_unretire(CPUX86State *env)
{
	env->pmu_left[env->hflags & HF_CPL_MASK ? USER : KERNEL]++;
}
