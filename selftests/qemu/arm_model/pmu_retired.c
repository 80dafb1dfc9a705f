// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Included in both of QEMU's Arm translators. Stock QEMU counts instructions only with icount, and
 * then those of all CPUs together. Here each block adds its length to its own CPU's count when it
 * starts, and a fault takes back the instructions that did not retire.
 */
static __thread TCGOp *add_block_length;

static void pmu_gen_block_start(CPUState *cpu)
{
	TCGv_i64 retired;

	if (!cpu->env_ptr->pmu_core)
		return;
	retired = tcg_temp_new_i64();
	tcg_gen_ld_i64(retired, cpu_env, offsetof(CPUARMState, pmu_retired));
	/* The length is not known yet, so pmu_gen_block_end() fills it in. */
	tcg_gen_add_i64(retired, retired, tcg_constant_i64(0));
	add_block_length = tcg_last_op();
	tcg_gen_st_i64(retired, cpu_env, offsetof(CPUARMState, pmu_retired));
	tcg_temp_free_i64(retired);
}

static void pmu_gen_block_end(CPUState *cpu, int length)
{
	if (cpu->env_ptr->pmu_core)
		tcg_set_insn_param(add_block_length, 2, tcgv_i64_arg(tcg_constant_i64(length)));
}
