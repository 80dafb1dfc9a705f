/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_UNWIND_H
#define PMCD_TOOLS_RECORD_UNWIND_H

#include "record/objects.h"
#include "record/registers.h"

/* A thread in one of its frames, and the copy of its stack, which begins at @bottom. */
struct frame {
	uint64_t registers[NR_ROLES];
	bool is_narrow;
	bool was_interrupted;
	const char *stack;
	uint64_t bottom;
	uint64_t size;
};

enum step { TO_CALLER, AT_START, STACK_IS_CUT, HAS_NO_RULES };

struct rules *rules_at(struct object *object, uint64_t address);
enum step step_to_caller(struct frame *frame, const struct rules *rules);

#endif
