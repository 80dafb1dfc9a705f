# SPDX-License-Identifier: MIT
"""The rig's changes to QEMU 7.2 that all targets have, with their reasons."""

from pathlib import Path

from . import RigError

# A file, what to find in it, and what to put there, in which {} keeps it.
Patches = tuple[tuple[str, str, str], ...]


def insert(patches: Patches, directory: Path) -> None:
    for name, anchor, replacement in patches:
        text = (directory / name).read_text()
        if anchor not in text:
            raise RigError(f"QEMU's {name} no longer has '{anchor}': the "
                           "rig's patches need an update")
        (directory / name).write_text(
            text.replace(anchor, replacement.format(anchor)))


# In accel/tcg, for both targets.
TRANSLATOR: Patches = (
    # When one emulated CPU changes code that another is running, stock QEMU
    # can go on running the old code on both. Linux makes such changes, for
    # example to turn perf's part of a context switch on. With these patches
    # and stale_code/stale_icache.c, a block that may be of old bytes is
    # translated again, before another CPU can find it.
    ("../../include/exec/exec-all.h", "void tb_flush(CPUState *cpu);",
     "{} extern unsigned icache_invalidations;"),
    ("internal.h", "void page_init(void);",
     "{} extern __thread unsigned invalidations_seen;"),
    ("translate-all.c", "TranslationBlock *tb_gen_code(",
     "unsigned icache_invalidations; __thread unsigned invalidations_seen;"
     "{}"),
    ("translate-all.c", "tb = tcg_tb_alloc(tcg_ctx);",
     "invalidations_seen = qatomic_load_acquire(&icache_invalidations); {}"),
    ("tb-maint.c", "qht_insert(&tb_ctx.htable, tb, h, &existing_tb);",
     """smp_mb();
     bool stale = invalidations_seen != qatomic_read(&icache_invalidations);
     if (!stale) {}"""),
    ("tb-maint.c", "if (unlikely(existing_tb))", "if (stale || existing_tb)"),
    ("translate-all.c", "return existing_tb;",
     "if (!existing_tb) goto buffer_overflow; {}"),

    # Stock QEMU empties its cache of jump targets at each flush of a TLB, and
    # on all CPUs for each block that it drops. Here an entry is checked when
    # it is next used, and so the cache can be larger. The comparison of
    # cflags already rejects a dropped block. This only saves time.
    ("tb-maint.c", "    tb_jmp_cache_inval_tb(tb);", ""),
    ("tb-jmp-cache.h", "CACHE_BITS 12", "CACHE_BITS 16"),
    ("tb-jmp-cache.h", "struct CPUJumpCache {", "{} uint64_t tlb_flushes;"),
    ("tb-jmp-cache.h", "        TranslationBlock *tb;",
     "{} uint64_t checked_at;"),
    ("tb-jmp-cache.h", "jc->array[hash].pc = pc;",
     "{} jc->array[hash].checked_at = jc->tlb_flushes;"),
    ("cputlb.c", "    int i, i0 = tb_jmp_cache_hash_page(page_addr);",
     "if (cpu->tb_jmp_cache) cpu->tb_jmp_cache->tlb_flushes++; return; {}"),
    ("cputlb.c", "tcg_flush_jmp_cache(cpu);",
     "tb_jmp_cache_clear_page(cpu, 0);"),
    ("cpu-exec.c", "tb_cflags(tb) == cflags)) {", """tb_cflags(tb) == cflags &&
     (jc->array[hash].checked_at == jc->tlb_flushes ||
      (tb_page_addr1(tb) == -1 &&
       tb_page_addr0(tb) == get_page_addr_code(cpu->env_ptr, pc))))) {{
         jc->array[hash].checked_at = jc->tlb_flushes;"""),
)

# Guests have more CPUs than the host has cores. So one that spins hands its
# core over, as under KVM, and the CPU that it waits for runs at once.
HAND_OVER = "if (qemu_tcg_mttcg_enabled()) sched_yield();"
