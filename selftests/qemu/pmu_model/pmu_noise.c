// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How counts vary on a real CPU, if PMU_NOISE has a seed. Only the time that instructions take
 * varies, so all events that derive from cycles stay in step with each other.
 */
#include "qemu/osdep.h"
#include "pmu_state.h"

#define MOST_JITTER		5	/* cycles, at each read */
#define MOST_DRIFT		30	/* thousandths */
#define DRIFT_LASTS		2000000	/* instructions, at most */
#define BURSTS_APART		8000000
#define LEAST_BURST		1000	/* cycles */
#define MOST_BURST		20000

static int32_t between(struct noise *noise, int32_t least, int32_t most)
{
	return g_rand_int_range(noise->random, least, most + 1);
}

void pmu_noise_start(struct noise *noise, int cpu)
{
	const char *seed = getenv("PMU_NOISE");

	if (!seed || noise->random)
		return;
	noise->random = g_rand_new_with_seed(g_ascii_strtoll(seed, NULL, 10) * MAX_CPUS + cpu);
	noise->until_burst = between(noise, 1, BURSTS_APART);
}

/* Returns the eighths of cycles that some instructions take, in place of the exact @eighths. */
uint64_t pmu_noise_vary(struct noise *noise, int64_t instructions, int64_t eighths)
{
	int64_t varied;

	if (!noise->random)
		return eighths;

	noise->until_drift -= instructions;
	if (noise->until_drift <= 0) {
		noise->until_drift = between(noise, 1, DRIFT_LASTS);
		noise->drift = between(noise, -MOST_DRIFT, MOST_DRIFT);
	}
	varied = eighths + eighths * noise->drift / 1000 +
		 8 * between(noise, -MOST_JITTER, MOST_JITTER);

	noise->until_burst -= instructions;
	if (noise->until_burst <= 0) {
		noise->until_burst = between(noise, 1, BURSTS_APART);
		varied += 8 * between(noise, LEAST_BURST, MOST_BURST);
	}
	/* The jitter must not stop the clock in a short stretch, or turn it back. */
	return MAX(varied, eighths / 3);
}

/* A real CPU counts an interrupt or a page fault as one more instruction of the old mode. */
void pmu_model_interrupted(CPUX86State *env)
{
	if (pmu_of(env)->noise.random)
		env->pmu_left[env->hflags & HF_CPL_MASK ? USER : KERNEL]--;
}
