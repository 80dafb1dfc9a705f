// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The registers that the CPUs of a socket share: the energy of RAPL, and the counters of
 * AMD's memory controllers. They follow the guest's clock, whatever the guest does, so a
 * test knows each figure from the time that passed. Even and odd sockets differ.
 */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "qemu/timer.h"

#define INTEL_POWER_UNIT	0x606
#define AMD_POWER_UNIT		0xc0010299
#define SKYLAKE_SERVER		0x55

/* Energy moves in steps, as on real CPUs. */
#define STEPS_PER_SECOND	1024
#define SECONDS_TO_WRAP		4

#define UMC_FIRST		0xc0010800	/* a select and a count for each counter */
#define UMC_COUNTERS		4		/* of one controller */
#define UMC_ENABLE		BIT_ULL(31)
#define UMC_CODE		0x3ff
#define UMC_CLOCK		0x000
#define UMC_ACCESSES		0x00a
#define UMC_READS		0x10a
#define UMC_WRITES		0x20a

static const struct domain {
	uint32_t address;
	bool intel;
	bool dram;
	unsigned int watts[2];
} domains[] = {
	{ 0x611,	true,	false,	{ 120, 80 } },	/* the package */
	{ 0x619,	true,	true,	{ 15, 10 } },	/* its memory */
	{ 0x639,	true,	false,	{ 70, 40 } },	/* its cores */
	{ 0xc001029b,	false,	false,	{ 120, 80 } },	/* the package */
};

static struct umc_counter {
	uint64_t select;
	uint64_t count;
	int64_t settled_at;	/* in microseconds */
} umc_counters[MAX_CPUS][MAX_UMCS * UMC_COUNTERS];

/*
 * With -icount, QEMU tells the time only to the last instruction of a block. The time at the
 * end of this block is near enough, and RDMSR need not end it.
 */
static int64_t nanoseconds(CPUX86State *env)
{
	CPUState *cpu = env_cpu(env);
	uint32_t could = cpu->can_do_io;
	int64_t now;

	cpu->can_do_io = 1;
	now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	cpu->can_do_io = could;
	return now;
}

static int socket_of(CPUX86State *env)
{
	return env_archcpu(env)->socket_id;
}

/* A joule is two to the power of this many counts. */
static unsigned int energy_unit(CPUX86State *env, bool dram)
{
	uint32_t model = extract32(env->cpuid_version, 16, 4) << 4 |
			 extract32(env->cpuid_version, 4, 4);

	/* That server's memory has a unit of its own, of which no register tells. */
	return !is_intel(env) || (dram && model == SKYLAKE_SERVER) ? 16 : 14;
}

/* A boot takes any time, so the wrap is timed from the driver's first look. */
static uint32_t energy(CPUX86State *env, const struct domain *domain)
{
	static int64_t first_look;
	int64_t now = nanoseconds(env), steps;
	uint64_t per_second = domain->watts[socket_of(env) & 1] << energy_unit(env, domain->dram);

	qatomic_cmpxchg(&first_look, 0, now);
	steps = muldiv64(MAX(now - first_look, 0), STEPS_PER_SECOND, BILLION);
	return (steps - SECONDS_TO_WRAP * STEPS_PER_SECOND) * (per_second / STEPS_PER_SECOND);
}

static unsigned int umc_events_per_microsecond(uint64_t select, int socket, int controller)
{
	unsigned int writes = 10 + controller + 5 * (socket & 1);

	switch (select & UMC_ENABLE ? select & UMC_CODE : UMC_CODE) {
	case UMC_CLOCK:
		return 2400;
	case UMC_ACCESSES:
		return 3 * writes;
	case UMC_READS:
		return 2 * writes;
	case UMC_WRITES:
		return writes;
	default:
		return 0;
	}
}

/* Returns the register that ECX names, with its counter up to date, or NULL. */
static uint64_t *umc_register(CPUX86State *env)
{
	uint32_t offset = (uint32_t)env->regs[R_ECX] - UMC_FIRST, n = offset / 2;
	struct umc_counter *counter;
	int64_t now;

	if (n >= pmu_model->umcs * UMC_COUNTERS)
		return NULL;

	now = nanoseconds(env) / 1000;
	counter = &umc_counters[socket_of(env)][n];
	counter->count += (now - counter->settled_at) *
		umc_events_per_microsecond(counter->select, socket_of(env), n / UMC_COUNTERS);
	counter->settled_at = now;
	return offset & 1 ? &counter->count : &counter->select;
}

void pmu_socket_cpuid(CPUX86State *env, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint32_t leaf = env->regs[R_EAX];

	if (leaf == 0x80000007 && pmu_model->energy)
		*edx |= BIT(14);
	/* Linux looks for the controllers only if the CPU can say which node it is in. */
	if (leaf == 0x80000001 && pmu_model->umcs)
		*ecx |= CPUID_EXT3_TOPOEXT;
	if (leaf == 0x80000022 && pmu_model->umcs) {
		*ebx |= pmu_model->umcs * UMC_COUNTERS << 16;
		*ecx = MAKE_64BIT_MASK(0, pmu_model->umcs);
	}
}

bool pmu_socket_read(CPUX86State *env, uint64_t *value)
{
	uint32_t address = env->regs[R_ECX];
	const uint64_t *umc = umc_register(env);

	if (umc) {
		*value = *umc;
		return true;
	}
	if (!pmu_model->energy)
		return false;

	if (address == (is_intel(env) ? INTEL_POWER_UNIT : AMD_POWER_UNIT)) {
		/* The other two fields are the units of time and of power. */
		*value = 0xa0003 | energy_unit(env, false) << 8;
		return true;
	}
	for (int i = 0; i < ARRAY_SIZE(domains); i++) {
		if (domains[i].address == address && domains[i].intel == is_intel(env)) {
			*value = energy(env, &domains[i]);
			return true;
		}
	}
	return false;
}

bool pmu_socket_write(CPUX86State *env, uint64_t value)
{
	uint64_t *umc = umc_register(env);

	if (umc)
		*umc = value;
	return umc;
}
