# SPDX-License-Identifier: MIT
"""The rig's changes to the source of QEMU 7.2, each with its reason."""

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

HAS_PMU = "set_feature(&cpu->env, ARM_FEATURE_PMU);"
INVALIDATES = (".type = ARM_CP_NO_RAW | ARM_CP_SUPPRESS_TB_END,"
               ".writefn = invalidate_icache_line,")

X86: Patches = (
    # Stock QEMU loads a kernel that is an ELF file into memory again at a
    # wakeup from S3, over the one that is running.
    ("../../hw/core/loader.c", "if (rom->isrom) {", "if (true) {{"),

    # QEMU has no x86 PMU, so most of the rest hooks pmu_model/ in. The lines
    # with "int3" are for stale_code/stale_int3.c, which mends stale code only
    # at the breakpoints by which Linux changes its own.
    ("cpu.h", "end_reset_fields;",
     "{} int64_t pmu_left[2], pmu_branches[2];"),
    ("helper.h", "DEF_HELPER_1(cpuid, void, env)",
     "{}\nDEF_HELPER_1(pmu_model_rdpmc, void, env)"
     "\nDEF_HELPER_1(pmu_model_expired, void, env)"
     "\nDEF_HELPER_2(check_int3, void, env, tl)"),
    ("tcg/helper-tcg.h", '#include "exec/exec-all.h"',
     '{}\n#include "sysemu/pmu_model.h"'),
    ("tcg/sysemu/meson.build", "'seg_helper.c',",
     "{} 'pmu_model.c', 'stale_int3.c',"),
    ("tcg/translate.c", "tb_start(DisasContextBase *db, CPUState *cpu)\n{",
     "{} pmu_model_gen_block(CPL(container_of(db, DisasContext, base)));"),
    ("tcg/translate.c", "if (disas_insn(dc, cpu))",
     "pmu_model_gen_retire(CPL(dc), 1); {}"),
    ("tcg/translate.c", "gen_jmp_rel_csize(s, -cur_insn_len(s), 0);",
     "pmu_model_gen_retire(CPL(s), -1); {}"),
    *(("tcg/translate.c", jump, "pmu_model_gen_branch(CPL(s)); {}")
      for jump in ("gen_op_jmp_v(s, s->T0);", "gen_jcc(s, b, diff);",
                   "gen_jmp_rel(s, dflag, diff, 0);",
                   "gen_jmp_rel_csize(s, 0, 1);\n\n            gen_set_l")),
    ("tcg/translate.c", "gen_helper_rdpmc(cpu_env);",
     "gen_helper_pmu_model_rdpmc(cpu_env); break;"),
    ("tcg/translate.c", "gen_interrupt(s, EXCP03_INT3);",
     "gen_update_eip_cur(s); gen_helper_check_int3(cpu_env, cpu_eip); {}"),
    ("tcg/tcg-cpu.c", "uint64_t new_pc;", "{} pmu_model_unretire(env);"),
    ("tcg/misc_helper.c", "&eax, &ebx, &ecx, &edx);",
     "{} pmu_model_cpuid(env, &eax, &ebx, &ecx, &edx);"),
    ("tcg/misc_helper.c", "env->eip += next_eip_addend;", "{} " + HAND_OVER),
    ("tcg/sysemu/misc_helper.c", "SVM_EXIT_MSR, 0, GETPC());",
     "{} if (pmu_model_rdmsr(env, GETPC())) return;"),
    ("tcg/sysemu/misc_helper.c", "env->regs[R_EDX]) << 32);",
     "{} if (pmu_model_wrmsr(env, val, GETPC())) return;"),
)

ARM: Patches = (
    # On request, odd CPUs have three general counters and no STALL_FRONTEND.
    # Translated code has the ID registers built in, so they must not share it.
    ("cpu.c", "pmu_init(cpu);", """{} pmu_v1_init(cpu);
     if (cs->cpu_index & 1 && getenv("ODD_CPUS_ARE_LITTLE")) {{
         cpu->isar.reset_pmcr_el0 =
             deposit64(cpu->isar.reset_pmcr_el0, 11, 5, 3);
         cpu->pmceid1 &= ~BIT_ULL(0x23 - 32);
         cs->cluster_index = 1;
     }}"""),

    # In stock QEMU the overflow timer can race with the return to user mode,
    # and then zeroes the counters. Here it runs in the CPU's own thread.
    ("helper.c", "void arm_pmu_timer_cb(void *opaque)\n{", """
     static void overflow_on_cpu(CPUState *cs, run_on_cpu_data unused) {{
         pmu_op_start(cs->env_ptr);
         pmu_op_finish(cs->env_ptr);
     }}
     {} async_run_on_cpu(opaque, overflow_on_cpu, RUN_ON_CPU_NULL);
     return;"""),

    # A spinning CPU executes YIELD or WFE: see HAND_OVER.
    ("helper.h", "DEF_HELPER_1(yield, void, env)",
     "{}\nDEF_HELPER_FLAGS_0(spin, TCG_CALL_NO_RWG, void)"),
    ("op_helper.c", "void HELPER(yield)(",
     "void HELPER(spin)(void) {{ " + HAND_OVER + " }} {}"),
    ("translate-a64.c", "case 0b00001: /* YIELD */", "{} gen_helper_spin();"),
    ("translate-a64.c", "case 0b00010: /* WFE */", "{} gen_helper_spin();"),
    ("translate.c", "arg_WFE *a)\n{", "{} gen_helper_spin();"),

    # Its ARMv8 core without AArch64 is otherwise only in qemu-system-arm.
    ("cpu_tcg.c", "#ifndef TARGET_AARCH64", "#if 1"),
    ("cpu_tcg.c", '.name = "max",', '.name = "max32",'),
    ("../../hw/arm/virt.c", 'ARM_CPU_TYPE_NAME("host"),',
     '{} ARM_CPU_TYPE_NAME("max32"),'),

    # QEMU lacks the counters of the ARM1176 and of the Cortex-A5, A8 and A9.
    # These hook in the models of old_cores/.
    ("cpu.h", "end_reset_fields;", "{} uint64_t arm11_retired;"),
    ("cpu.h", "void pmu_init(ARMCPU *cpu);", "{} void pmu_v1_init(ARMCPU *);"),
    ("cpu_tcg.c", 'cpu->dtb_compatible = "arm,cortex-a8";', "{} " + HAS_PMU),
    ("cpu_tcg.c", 'cpu->dtb_compatible = "arm,cortex-a9";', "{} " + HAS_PMU),
    ("helper.c", "#define MAX_EVENT_ID 0x3c", "#define MAX_EVENT_ID 0xff"),
    ("helper.c", "static CPAccessResult pmreg_access(",
     '#include "pmu_v1.c"\n#include "pmu_arm11.c"\n{}'),
    ("helper.c", "pmevtyper_write(env, ri, value, env->cp15.c9_pmselr & 31);",
     "value = pmu_v1_type(env, value); {}"),
    ("helper.c", "return pmevtyper_read(env, ri, env->cp15.c9_pmselr & 31);",
     "pmu_v1_type(env, 0); {}"),
    ("helper.c", "define_arm_cp_regs(cpu, dummy_c15_cp_reginfo);",
     "{} pmu_arm11_init(cpu);"),
    ("translate.c", "dc->insn_start = tcg_last_op();", """{}
     if (!arm_dc_feature(dc, ARM_FEATURE_V7)) {{
         TCGv_i64 n = tcg_temp_new_i64();
         tcg_gen_ld_i64(n, cpu_env, offsetof(CPUARMState, arm11_retired));
         tcg_gen_addi_i64(n, n, 1);
         tcg_gen_st_i64(n, cpu_env, offsetof(CPUARMState, arm11_retired));
         tcg_temp_free_i64(n);
     }}"""),

    # Code is translated again when the guest invalidates the instruction
    # cache, by IC IVAU or either form of ICIMVAU: see stale_icache.c.
    ("helper.c", "static const ARMCPRegInfo not_v8_cp_reginfo[]",
     '#include "stale_icache.c"\n{}'),
    *(("helper.c", f"{encoding} .type = ARM_CP_NOP,", encoding + INVALIDATES)
      for encoding in (".crm = 5, .opc2 = 1,\n      .access = PL0_W,",
                       ".crm = 5, .opc2 = 1,\n     ")),
    ("helper.c", ".type = ARM_CP_NOP | ARM_CP_OVERRIDE },",
     '{} {{ .name = "ICIMVAU", .cp = 15, .crn = 7, .crm = 5, .opc2 = 1,'
     ".access = PL1_W," + INVALIDATES + "}},"),
)
