/* SPDX-License-Identifier: GPL-2.0 */
/* Which real CPU the guest stands for. */
#ifndef SELFTESTS_X86_MODELS_H
#define SELFTESTS_X86_MODELS_H

#include <cpuid.h>
#include <stdint.h>

/* The family, and then the model. */
enum {
	CASCADE_LAKE	= 0x0655,
	SKYLAKE		= 0x065e,
	SAPPHIRE_RAPIDS	= 0x068f,
	ALDER_LAKE	= 0x0697,
	ZEN_1		= 0x1701,
	ZEN_4		= 0x1911,
};

static inline uint32_t cpuid_of(uint32_t leaf, int reg)
{
	uint32_t values[4];

	__cpuid_count(leaf, 0, values[0], values[1], values[2], values[3]);
	return values[reg];
}

static inline unsigned int cpu_model(void)
{
	uint32_t id = cpuid_of(1, 0);
	unsigned int family = (id >> 8 & 0xf) + (id >> 20 & 0xff);

	return family << 8 | (id >> 12 & 0xf0) | (id >> 4 & 0xf);
}

#endif
