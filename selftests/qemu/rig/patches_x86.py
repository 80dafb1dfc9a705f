# SPDX-License-Identifier: MIT
"""The rig's changes to QEMU's x86 target, each with its reason."""

from .patches import HAND_OVER, Patches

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
     "{} 'pmu_model.c', 'pmu_counters.c', 'pmu_events.c', 'pmu_noise.c',"
     "'pmu_registers.c', 'pmu_socket.c', 'pmu_translate.c', 'stale_int3.c',"),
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
    ("tcg/seg_helper.c", "if (qemu_loglevel_mask(CPU_LOG_INT)) {",
     "if (is_hw || (intno == EXCP0E_PAGE && !is_int))"
     " pmu_model_interrupted(env);\n    {}"),
    ("tcg/misc_helper.c", "&eax, &ebx, &ecx, &edx);",
     "{} pmu_model_cpuid(env, &eax, &ebx, &ecx, &edx);"),
    ("tcg/misc_helper.c", "env->eip += next_eip_addend;", "{} " + HAND_OVER),
    ("tcg/sysemu/misc_helper.c", "SVM_EXIT_MSR, 0, GETPC());",
     "{} if (pmu_model_rdmsr(env, GETPC())) return;"),
    ("tcg/sysemu/misc_helper.c", "env->regs[R_EDX]) << 32);",
     "{} if (pmu_model_wrmsr(env, val, GETPC())) return;"),
)
