// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * QEMU 7.2 drops a block's translation before a store to it and not after, so
 * another thread can translate the old bytes again, and every CPU then goes on
 * running them. An Arm program has to invalidate the instruction cache after
 * such a store. Stock QEMU ignores that, and this file acts on it.
 */
#include "exec/ram_addr.h"

/* No emulated core has longer lines. */
#define LINE_BYTES	64
#define ALL_DOMAINS	UINT32_MAX

/* A 32-bit kernel shuts itself out of the user's domain, which cache maintenance ignores. */
static hwaddr physical_page(CPUARMState *env, uint64_t address)
{
	uint64_t non_secure = env->cp15.dacr_ns, secure = env->cp15.dacr_s;
	hwaddr page;

	env->cp15.dacr_ns = ALL_DOMAINS;
	env->cp15.dacr_s = ALL_DOMAINS;
	page = cpu_get_phys_page_debug(env_cpu(env), address & TARGET_PAGE_MASK);
	env->cp15.dacr_ns = non_secure;
	env->cp15.dacr_s = secure;
	return page;
}

static void invalidate_icache_line(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t address)
{
	hwaddr page, offset, size = LINE_BYTES;
	MemoryRegion *memory;
	ram_addr_t line;

	if (!qemu_tcg_mttcg_enabled())
		return;
	/* A translation that is under way sees this before it ends, and starts again. */
	qatomic_inc(&icache_invalidations);
	page = physical_page(env, address);
	if (page == -1)
		return;
	memory = address_space_translate(env_cpu(env)->as, page, &offset, &size, false,
					 MEMTXATTRS_UNSPECIFIED);
	if (!memory_region_is_ram(memory))
		return;
	line = memory_region_get_ram_addr(memory) + offset +
	       (address & ~TARGET_PAGE_MASK & -LINE_BYTES);
	/* The flag is set on a page that has no translations. */
	if (!cpu_physical_memory_get_dirty_flag(line, DIRTY_MEMORY_CODE))
		tb_invalidate_phys_range(line, line + LINE_BYTES);
}
