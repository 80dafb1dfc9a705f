/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_RISCV_FIXED_H
#define PMCD_RISCV_FIXED_H

#include "arch/riscv/method.h"

extern const struct riscv_method pmcd_riscv_fixed;

void pmcd_riscv_fixed_sleep(bool waking);

#endif
