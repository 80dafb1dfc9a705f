/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that rig/patches_x86.py inserts into QEMU. */
#ifndef PMU_MODEL_H
#define PMU_MODEL_H

void pmu_model_gen_block(int cpl);
void pmu_model_gen_retire(int cpl, int count);
void pmu_model_gen_branch(int cpl);
void pmu_model_unretire(CPUX86State *env);
void pmu_model_interrupted(CPUX86State *env);
void pmu_model_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
bool pmu_model_rdmsr(CPUX86State *env, uintptr_t from);
bool pmu_model_wrmsr(CPUX86State *env, uint64_t value, uintptr_t from);

#endif
