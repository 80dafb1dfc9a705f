// SPDX-License-Identifier: MIT
/*
 * Finds a function's caller by the rules that elfutils reads from .eh_frame or .debug_frame, so
 * that no frame pointer is needed. Working those out is slow, so the caller keeps them.
 */
#include <dwarf.h>

#include "base/util.h"
#include "record/unwind.h"

#define MOST_VALUES	8

/* With no @steps, the register is as it was if @is_same, and otherwise lost. */
struct rule {
	Dwarf_Op *steps;
	size_t count;
	bool is_same;
};

/* @base is the canonical frame address, which is the caller's stack pointer. */
struct rules {
	struct rule base;
	struct rule frames[NR_ROLES - FRAME];
	struct rule return_address;
	bool is_of_signal;
	bool returns_by_link;
};

static const int numbers[][NR_ROLES] = { { DWARF_NUMBERS_64 }, { DWARF_NUMBERS_32 } };

static enum role role_of(Dwarf_Word number, bool is_narrow)
{
	enum role role = COUNTER;

	while (role < NR_ROLES && numbers[is_narrow][role] != (int)number)
		role++;
	return role;
}

static struct rule copy_of(const Dwarf_Op *steps, size_t count)
{
	return (struct rule){
		count ? memcpy(must(calloc(count, sizeof(*steps))), steps, count * sizeof(*steps)) :
			NULL, count, !count && !steps
	};
}

static struct rule rule_for(Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *steps;
	size_t count;

	return number < 0 || dwarf_frame_register(frame, number, room, &steps, &count) ?
	       (struct rule){ } : copy_of(steps, count);
}

static Dwarf_Frame *frame_at(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *rules = dwfl_module_eh_cfi(module, &bias);

	if (rules && !dwarf_cfi_addrframe(rules, address - bias, &frame))
		return frame;
	rules = dwfl_module_dwarf_cfi(module, &bias);
	return rules && !dwarf_cfi_addrframe(rules, address - bias, &frame) ? frame : NULL;
}

/* Returns NULL if there are none. */
struct rules *rules_at(struct object *object, uint64_t address)
{
	Dwarf_Frame *frame = address == NO_ADDRESS ? NULL : frame_at(object->module, address);
	bool is_narrow = frame && gelf_getclass(object->elf) == ELFCLASS32;
	struct rules *rules = NULL;
	Dwarf_Op *steps;
	size_t count;

	if (frame && !dwarf_frame_cfa(frame, &steps, &count)) {
		int returns_by;

		rules = must(calloc(1, sizeof(*rules)));
		returns_by = dwarf_frame_info(frame, NULL, NULL, &rules->is_of_signal);
		rules->returns_by_link = role_of(returns_by, is_narrow) == LINK;
		rules->base = copy_of(steps, count);
		rules->return_address = rule_for(frame, returns_by);
		for (enum role role = FRAME; role < NR_ROLES; role++)
			rules->frames[role - FRAME] = rule_for(frame, numbers[is_narrow][role]);
	}
	free(frame);
	return rules;
}

/* Puts the word at the address *@value in its place, if the sample has it. */
static bool load(const struct frame *frame, uint64_t *value)
{
	size_t size = frame->is_narrow ? 4 : 8;
	uint64_t offset = (frame->is_narrow ? (uint32_t)*value : *value) - frame->bottom;

	if (offset >= frame->size || offset + size > frame->size)
		return false;
	*value = 0;
	memcpy(value, frame->stack + offset, size);
	return true;
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right)
{
	switch (operation) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_ge:
		*left = *left >= right;
		return true;
	case DW_OP_shl:
		*left <<= right & 63;
		return true;
	}
	return false;
}

/* It knows what compilers and linkers write for functions, for the PLT and for signals. */
static enum step evaluate(const struct rule *rule, const struct frame *frame, uint64_t base,
			  bool is_value, uint64_t *result)
{
	uint64_t values[MOST_VALUES], *top = values;

	*top = base;
	for (const Dwarf_Op *step = rule->steps; step < rule->steps + rule->count; step++) {
		bool is_short = step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31;
		enum role role = role_of(is_short ? (Dwarf_Word)step->atom - DW_OP_breg0 :
					 step->number, frame->is_narrow);

		if (top + 1 == values + MOST_VALUES)
			return HAS_NO_RULES;
		if (step->atom == DW_OP_call_frame_cfa) {
			*++top = base;
		} else if (step->atom == DW_OP_plus_uconst) {
			*top += step->number;
		} else if ((is_short || step->atom == DW_OP_bregx) && role < NR_ROLES) {
			*++top = frame->registers[role] + (is_short ? step->number : step->number2);
		} else if (step->atom >= DW_OP_lit0 && step->atom <= DW_OP_lit31) {
			*++top = step->atom - DW_OP_lit0;
		} else if (step->atom == DW_OP_stack_value) {
			is_value = true;
		} else if (step->atom == DW_OP_deref) {
			if (!load(frame, top))
				return STACK_IS_CUT;
		} else if (top > values && combine(step->atom, top - 1, *top)) {
			top--;
		} else {
			return HAS_NO_RULES;
		}
	}
	*result = *top;
	return is_value || load(frame, result) ? TO_CALLER : STACK_IS_CUT;
}

/* Pointer authentication signs a return address in its upper bits. */
static uint64_t without_signature(uint64_t address)
{
#ifdef __aarch64__
	register uint64_t link __asm__("x30") = address;

	/* This is XPACLRI, which does nothing on older cores. */
	__asm__("hint #7" : "+r" (link));
	address = link;
#endif
	return address;
}

/* @rules may be NULL. */
enum step step_to_caller(struct frame *frame, const struct rules *rules)
{
	uint64_t base, caller = frame->registers[LINK], pointers[NR_ROLES];
	bool has_link = rules && rules->returns_by_link && frame->was_interrupted;
	enum step step = rules ? evaluate(&rules->base, frame, 0, true, &base) : HAS_NO_RULES;

	if (step == TO_CALLER && rules->return_address.count)
		step = evaluate(&rules->return_address, frame, base, false, &caller);
	else if (step == TO_CALLER && !has_link)
		step = rules->return_address.is_same ? HAS_NO_RULES : AT_START;
	if (step != TO_CALLER)
		return step;
	/* A function that is about to return has restored it, from below what the sample has. */
	for (enum role role = FRAME; role < NR_ROLES; role++) {
		const struct rule *rule = &rules->frames[role - FRAME];

		if (!rule->count || evaluate(rule, frame, base, false, &pointers[role]))
			pointers[role] = frame->registers[role];
	}
	if (base <= frame->registers[STACK] && !has_link && !rules->is_of_signal)
		return HAS_NO_RULES;
	frame->registers[COUNTER] = without_signature(caller);
	frame->registers[STACK] = base;
	for (enum role role = FRAME; role < NR_ROLES; role++)
		frame->registers[role] = pointers[role];
	frame->was_interrupted = rules->is_of_signal;
	return caller ? TO_CALLER : AT_START;
}
