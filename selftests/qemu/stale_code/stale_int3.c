// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * QEMU 7.2 drops a block's translation before a store to it and not after, so
 * another thread can translate the old bytes again. Linux patches its code by
 * way of an INT3, and would then trap on that one for ever.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "tcg/tcg.h"

#define INT3	0xcc

void helper_check_int3(CPUX86State *env, target_ulong address)
{
	/* Only the kernel's code is patched so, and it is sure to be readable. */
	if (env->hflags & HF_CPL_MASK || !(env->hflags & HF_CS64_MASK) ||
	    cpu_ldub_data_ra(env, address, GETPC()) == INT3)
		return;
	tb_phys_invalidate(tcg_tb_lookup(GETPC()), -1);
	cpu_loop_exit_restore(env_cpu(env), GETPC());
}
