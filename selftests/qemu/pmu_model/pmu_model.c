// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * "-device x86-pmu": Intel's architectural and AMD's core performance counters
 * for QEMU's software emulation. The CPU's vendor decides which.
 *
 * Everything derives from instructions and near branches retired, counted exactly
 * for each CPU in ring 0 and in the others. An instruction takes 2 reference cycles,
 * and as many eighths of a core cycle as the ratio in IA32_PERF_CTL says: at first 24.
 * Other events happen at the rates in the core's list, and those not listed never happen.
 *
 * This file has the device, and what CPUID says of it.
 */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#include "sysemu/reset.h"

struct model *pmu_model;

void pmu_model_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];

	if (leaf == 6 && pmu_model->aperf)
		*ecx |= BIT(0);

	if (!is_intel(env)) {
		if (leaf == 0x80000001 && pmu_model->general > 4)
			*ecx |= CPUID_EXT3_PERFCORE;
		if (leaf == 0x80000022 && pmu_model->version == 2) {
			*eax = BIT(0);
			*ebx = pmu_model->general;
		}
		pmu_socket_cpuid(env, ebx, ecx, edx);
	} else if (leaf == 1) {
		*ecx |= CPUID_EXT_PDCM;
	} else if (leaf == 4 && pmu_of(env)->sibling && *eax & 0x1f) {
		/* The two threads share every cache, and there are half as many cores. */
		*eax = deposit32(*eax | BIT(14), 26, 6, extract32(*eax, 26, 6) / 2);
	} else if (leaf == 0xb && !subleaf && pmu_of(env)->sibling) {
		/* The lowest bit of the APIC's ID tells the two threads apart. */
		*eax = 1;
		*ebx = 2;
	} else if (leaf == 7 && !subleaf) {
		*eax = pmu_model->version >= 6 ? 1 : *eax;
		*edx |= pmu_model->little ? BIT(15) : 0;
	} else if (leaf == 7 && subleaf == 1 && pmu_model->version >= 6) {
		*eax |= BIT(8);
	} else if (leaf == 0xa) {
		/* The eighth architectural event is the slots. */
		unsigned int events = pmu_model->fixed > 3 ? 8 : 7;

		*eax = pmu_model->version | pmu_model->general << 8 | WIDTH << 16 | events << 24;
		*ebx = extract32(pmu_missing_events(env), 0, events);
		*ecx = pmu_model->version >= 5 ? MAKE_64BIT_MASK(0, pmu_model->fixed) : 0;
		*edx = pmu_model->fixed | WIDTH << 5 | (pmu_model->any_thread ? 0 : BIT(15));
	} else if (leaf == 0x1a && pmu_model->little) {
		*eax = (is_big(env) ? 0x40 : 0x20) << 24 | 1;
	} else if (leaf == 0x23 && pmu_model->version >= 6) {
		/* Subleaf 0 has UMASK2 and EQ, and subleaf 1 the counters. */
		*eax = subleaf == 1 ? (uint32_t)present(env) : subleaf ? 0 : 0x3;
		*ebx = subleaf == 1 ? present(env) >> FIXED : subleaf ? 0 : 0x3;
		*ecx = 0;
		*edx = 0;
	}
}

/* At power-on and on waking from S3. INIT leaves the PMU alone. */
static void reset(void *unused)
{
	bool paired = pmu_model->smt && current_machine->smp.cpus % 2 == 0;
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		CPUX86State *env = cpu->env_ptr;
		struct pmu *pmu = pmu_of(env);

		assert(cpu->cpu_index < MAX_CPUS);
		*pmu = (struct pmu){
			.ratio		= FIRST_RATIO,
			.global_control	= (uint32_t)present(env),
			.noise		= pmu->noise,
			.sibling	= paired ? qemu_get_cpu(cpu->cpu_index ^ 1) : NULL,
		};
		pmu_noise_start(&pmu->noise, cpu->cpu_index);
		if (pmu_model->firmware) {
			pmu->counters[0].select = SEL_ENABLE | SEL_KERNEL | SEL_USER | 0xc0;
			pmu->fixed_control = 0x30;
			pmu->global_control |= present(env) & BIT_ULL(FIXED + 1);
		}
		for_each_counter(n, env)
			pmu_update_rate(env, n);
		pmu_grant(env);
	}
}

static void realize(DeviceState *device, Error **error)
{
	pmu_model = container_of(device, struct model, parent);
	assert(pmu_model->core_name);
	pmu_model->core = pmu_load_core(pmu_model->core_name);
	if (pmu_model->little_name)
		pmu_model->little = pmu_load_core(pmu_model->little_name);
	assert(pmu_model->fixed + !!pmu_model->little <= MAX_FIXED);
	assert(pmu_model->general + 2 * !!pmu_model->little <= MAX_GENERAL);
	assert(pmu_model->umcs <= MAX_UMCS);
	qemu_register_reset(reset, NULL);
}

static Property properties[] = {
	DEFINE_PROP_STRING("core", struct model, core_name),
	DEFINE_PROP_STRING("little", struct model, little_name),
	DEFINE_PROP_UINT32("version", struct model, version, 1),
	DEFINE_PROP_UINT32("general", struct model, general, 4),
	DEFINE_PROP_UINT32("fixed", struct model, fixed, 3),
	DEFINE_PROP_UINT32("hidden", struct model, hidden, 0),
	DEFINE_PROP_UINT32("unbacked", struct model, unbacked, 0),
	DEFINE_PROP_UINT32("scale", struct model, scale, 1),
	DEFINE_PROP_UINT32("umcs", struct model, umcs, 0),
	DEFINE_PROP_BOOL("energy", struct model, energy, false),
	DEFINE_PROP_BOOL("full-width", struct model, full_width, true),
	DEFINE_PROP_BOOL("any-thread", struct model, any_thread, true),
	DEFINE_PROP_BOOL("aperf", struct model, aperf, true),
	DEFINE_PROP_BOOL("smt", struct model, smt, false),
	DEFINE_PROP_BOOL("faulting", struct model, faulting, false),
	DEFINE_PROP_BOOL("firmware", struct model, firmware, false),
	DEFINE_PROP_BOOL("user-zeros", struct model, user_zeros, false),
	DEFINE_PROP_END_OF_LIST()
};

static void class_init(ObjectClass *class, void *data)
{
	DEVICE_CLASS(class)->realize = realize;
	DEVICE_CLASS(class)->hotpluggable = false;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static void register_model(void)
{
	static const TypeInfo type = {
		.name		= "x86-pmu",
		.parent		= TYPE_DEVICE,
		.instance_size	= sizeof(struct model),
		.class_init	= class_init,
	};

	type_register_static(&type);
}

type_init(register_model)
