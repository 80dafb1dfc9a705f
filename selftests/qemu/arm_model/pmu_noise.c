// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Included in QEMU's target/arm/helper.c. With PMU_NOISE=SEED in QEMU's environment, cycles vary
 * as on a real CPU, and with them the events that follow cycles. They never go backwards.
 */
#define JITTER_CYCLES		8

/* Two drifts add up, so that both short and long stretches differ by a few percent. */
#define NR_DRIFTS		2
#define DRIFT_PER_MILLE		20
static const uint64_t drift_lasts[NR_DRIFTS] = { 50000, 20000000 };

/* A burst stands for a miss to memory or a pause of the firmware, and adds up to so many cycles. */
#define BURST_CYCLES		4000
#define BURST_EVERY		1000000

struct pmu_noise {
	GRand *random;
	uint64_t steady;	/* the cycles without noise, at the last look */
	uint64_t drifted;	/* in thousandths of a cycle, with drifts and bursts */
	uint64_t shown;
	struct {
		uint64_t ends;
		int per_mille;
	} drifts[NR_DRIFTS];
};

static bool pmu_is_noisy;

void pmu_noise_init(ARMCPU *cpu)
{
	const char *seed = getenv("PMU_NOISE");
	guint32 seeds[2];

	if (!seed)
		return;
	seeds[0] = g_ascii_strtoull(seed, NULL, 0);
	seeds[1] = CPU(cpu)->cpu_index;
	cpu->env.pmu_noise = g_new0(struct pmu_noise, 1);
	cpu->env.pmu_noise->random = g_rand_new_with_seed_array(seeds, ARRAY_SIZE(seeds));
	pmu_is_noisy = true;
}

static unsigned int speed_per_mille(struct pmu_noise *noise, uint64_t steady)
{
	int speed = 1000;

	for (int i = 0; i < NR_DRIFTS; i++) {
		if (steady >= noise->drifts[i].ends) {
			noise->drifts[i].ends = steady + drift_lasts[i];
			noise->drifts[i].per_mille = g_rand_int_range(noise->random,
								      -DRIFT_PER_MILLE,
								      DRIFT_PER_MILLE + 1);
		}
		speed += noise->drifts[i].per_mille;
	}
	return speed;
}

static uint64_t pmu_add_noise(CPUARMState *env, uint64_t steady)
{
	struct pmu_noise *noise = env->pmu_noise;
	uint64_t elapsed, jittered;

	if (!noise)
		return steady;
	/* Counters that QEMU looks at in the same instant must agree. */
	if (steady <= noise->steady)
		return noise->shown;

	elapsed = steady - noise->steady;
	noise->steady = steady;
	noise->drifted += elapsed * speed_per_mille(noise, steady);
	if (g_rand_int_range(noise->random, 0, BURST_EVERY) < elapsed)
		noise->drifted += 1000 * g_rand_int_range(noise->random, 0, BURST_CYCLES);

	jittered = noise->drifted / 1000 + g_rand_int_range(noise->random, 0, JITTER_CYCLES + 1);
	noise->shown = MAX(noise->shown, jittered);
	return noise->shown;
}

/* Noisy cycles may run ahead of the clock, so QEMU has to look for an overflow a little earlier. */
static uint64_t pmu_fewest_steady_cycles(uint64_t cycles)
{
	return pmu_is_noisy ? cycles - cycles / 16 : cycles;
}
