/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a test leaves CPUs 0 and 1 as it found them. */
#ifndef SELFTESTS_MACHINE_H
#define SELFTESTS_MACHINE_H

#include "lib/perf.h"

struct machine_state {
	char user_access;
	char watchdog;
	unsigned int room[2];
	struct test_registers registers[2];
};

static inline struct test_registers registers_of(int cpu)
{
	struct test_registers registers;

	move_to(cpu);
	ask_test_module(TEST_GET_REGISTERS, (unsigned long)&registers);
	return registers;
}

static inline void note_machine(struct machine_state *found)
{
	found->user_access = peek(PERF_USER_ACCESS);
	found->watchdog = peek(WATCHDOG);
	for (int cpu = 0; cpu < 2; cpu++) {
		found->room[cpu] = perf_room(cpu);
		found->registers[cpu] = registers_of(cpu);
	}
}

static inline void expect_machine(struct __test_metadata *_metadata, struct machine_state *found)
{
	EXPECT_EQ(found->user_access, peek(PERF_USER_ACCESS));
	EXPECT_EQ(found->watchdog, peek(WATCHDOG));
	for (int cpu = 0; cpu < 2; cpu++) {
		struct test_registers now = registers_of(cpu);

		for (size_t i = 0; i < ARRAY_SIZE(now.values); i++) {
			EXPECT_EQ(found->registers[cpu].values[i], now.values[i])
				TH_LOG("register %zu of CPU %d", i, cpu);
		}
		EXPECT_EQ(found->room[cpu], perf_room(cpu));
	}
}

#define LOAD_MODULE(parameters) \
	"modprobe pmcdirect " parameters " && chgrp pmcdirect " PMCD_DEVICE

#endif
