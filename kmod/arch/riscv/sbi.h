/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_RISCV_SBI_H
#define PMCD_RISCV_SBI_H

#include "arch/riscv/method.h"

#ifdef CONFIG_RISCV_PMU_SBI
const struct riscv_method *pmcd_riscv_find_sbi(int cpu);
#else
static inline const struct riscv_method *pmcd_riscv_find_sbi(int cpu)
{
	return ERR_PTR(-ENOENT);
}
#endif

#endif
