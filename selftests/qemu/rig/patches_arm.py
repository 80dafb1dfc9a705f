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

    # QEMU has few events, and no core's own list of them. These hook in
    # arm_model/, first the core's identity.
    ("cpu.h", "end_reset_fields;", """{}
     const struct pmu_core *pmu_core; struct pmu_noise *pmu_noise;
     uint64_t pmu_retired, pmu_overflows[31];"""),
    ("cpu.h", "void pmu_init(ARMCPU *cpu);",
     "{} void pmu_core_init(ARMCPU *); void pmu_noise_init(ARMCPU *);"),
    ("cpu.c", "pmu_init(cpu);", "{} pmu_core_init(cpu); pmu_noise_init(cpu);"),
    ("helper.c", "define_one_arm_cp_reg(cpu, &v84_pmmir);",
     """ARMCPRegInfo pmmir = v84_pmmir;
     pmmir.resetvalue = pmu_slots(cpu);
     define_one_arm_cp_reg(cpu, &pmmir);"""),

    # Its events take the place of QEMU's table.
    ("helper.c", "static CPAccessResult pmreg_access(",
     '#include "pmu_core.c"\n#include "pmu_events.c"\n{}'),
    *(patch for event in ("event", "new_event") for patch in (
        ("helper.c", f"event_supported({event})",
         f"pmu_can_count(env, counter, {event})"),
        ("helper.c", f"event_idx = supported_event_map[{event}];",
         f"code = {event};"))),
    ("helper.c", "pm_events[event_idx].get_count(env)",
     "pmu_events_so_far(env, counter, code)"),
    ("helper.c", "pm_events[event_idx].ns_per_count(delta)",
     "pmu_ns_to_overflow(env, code, delta)"),

    # CHAIN counts the overflows of the counter below, so a read of it first
    # brings that one up to date.
    *(("helper.c", f"env->cp15.c9_pmovsr |= (1 << {counter});",
       f"{{}} env->pmu_overflows[{counter}]++;")
      for counter in ("counter", "i")),
    ("helper.c", "uint64_t ret;\n        pmevcntr_op_start(env, counter);",
     "if (pmu_is_chained(env, counter)) pmevcntr_read(env, ri, counter - 1);"
     "{}"),

    # Its count of instructions. An access to a counter ends the block, as it
    # does with icount, so that the count has none that are still to come.
    *(patch for file, target, base in (("translate-a64.c", "aarch64", "db"),
                                       ("translate.c", "arm", "dcbase"))
      for patch in (
        (file, f"static void {target}_tr_tb_start(DisasContextBase *{base}, "
         "CPUState *cpu)\n{",
         '#include "pmu_retired.c"\n{} pmu_gen_block_start(cpu);'),
        (file, "_tr_tb_stop(DisasContextBase *dcbase, CPUState *cpu)\n{",
         "{} pmu_gen_block_end(cpu, dcbase->num_insns);"),
        (file, "if ((tb_cflags(s->base.tb) & CF_USE_ICOUNT) && "
         "(ri->type & ARM_CP_IO)) {",
         "if (ri->type & ARM_CP_IO) s->base.is_jmp = DISAS_TOO_MANY; {}"))),
    ("../../accel/tcg/translate-all.c",
     "cpu->cc->tcg_ops->restore_state_to_opc(cpu, tb, data);", """{}
     #ifdef TARGET_ARM
     cpu->env_ptr->pmu_retired -= insns_left;
     #endif"""),

    # Its noise.
    ("helper.c", "typedef struct pm_event {", '#include "pmu_noise.c"\n{}'),
    ("helper.c", "muldiv64(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL),\n"
     "                   ARM_CPU_FREQ, NANOSECONDS_PER_SECOND)",
     "pmu_add_noise(env, {})"),
    ("helper.c", "return (ARM_CPU_FREQ / NANOSECONDS_PER_SECOND) * cycles;",
     "cycles = pmu_fewest_steady_cycles(cycles); {}"),

    # Two PMU nodes cannot share the one private interrupt of this board. So on
    # request, each CPU's PMU raises a shared one, from the given number on.
    ("../../hw/arm/virt.c", "ppibase\n" + " " * 53 + "+ VIRTUAL_PMU_IRQ",
     'getenv("PMU_FIRST_SPI") ? atoi(getenv("PMU_FIRST_SPI")) + i : {}'),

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
