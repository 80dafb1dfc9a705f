# SPDX-License-Identifier: MIT
"""The rig's changes to QEMU's Arm target, each with its reason."""

from .patches import HAND_OVER, Patches

HAS_PMU = "set_feature(&cpu->env, ARM_FEATURE_PMU);"
INVALIDATES = (".type = ARM_CP_NO_RAW | ARM_CP_SUPPRESS_TB_END,"
               ".writefn = invalidate_icache_line,")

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
