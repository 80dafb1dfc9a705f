// SPDX-License-Identifier: MIT
/* Adds each sample to its stack as it comes, so that none has to be kept. */
#include "base/util.h"
#include "record/processes.h"
#include "record/profile.h"
#include "record/unwind.h"

#define MOST_FRAMES	1024

/* The functions of one sample, the innermost first. */
struct chain {
	struct function *functions[MOST_FRAMES + 1];
	unsigned int count;
};

static struct function *function_at(struct profile *profile, struct object *object,
				    uint64_t address)
{
	return entry_for(&profile->functions, object, address, sizeof(struct function));
}

struct stack *need_stack(struct profile *profile, struct stack *callers, struct function *function)
{
	return entry_for(&profile->stacks, callers, (uintptr_t)function,
			 sizeof(struct stack) + profile->events.count * sizeof(struct tally));
}

/* The symbols are read at the first sample, since the file may be written over later. */
static struct spot *spot_at(struct profile *profile, const struct process *process,
			    uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);
	struct object *object = mapping ? mapping->object : object_named("[unmapped]");
	uint64_t offset = mapping && (object->module || !object->is_loaded) ?
			  address - mapping->start + mapping->offset : 0;
	struct spot *spot = entry_for(&profile->spots, object, offset, sizeof(*spot));
	const struct symbol *symbol;

	if (spot->function)
		return spot;
	spot->address = address_in(object, offset);
	symbol = symbol_at(object, spot->address);
	spot->function = function_at(profile, object, symbol ? symbol->address : NO_ADDRESS);
	if (symbol && !spot->function->name)
		spot->function->name = must(strdup(symbol->name));
	if (profile->request->stack_size)
		spot->rules = rules_at(object, spot->address);
	return spot;
}

static void add_kernels(struct profile *profile, struct chain *chain, uint64_t address)
{
	static struct object *kernel;

	kernel = kernel ?: object_named(KERNEL);
	chain->functions[chain->count++] = function_at(profile, kernel, address);
}

/* A return address may be the first of the next function, so one less is looked up. */
static const uint64_t *add_kernels_callers(struct profile *profile, struct chain *chain,
					   const uint64_t *word)
{
	uint64_t count = *word++;

	for (uint64_t i = 0; i < count && chain->count < MOST_FRAMES / 2; i++)
		if (word[i] < PERF_CONTEXT_MAX)
			add_kernels(profile, chain, word[i] - !!chain->count);
	return word + count;
}

static void add_users_callers(struct profile *profile, struct chain *chain,
			      const struct process *process, const uint64_t *word, double count)
{
	struct frame frame = { .is_narrow = *word++ == PERF_SAMPLE_REGS_ABI_32, true };
	/* That is within the call. In Thumb code, a return address has its lowest bit set. */
	int back = HAS_THUMB && frame.is_narrow ? 2 : 1;
	enum step step = TO_CALLER;

	for (enum role role = COUNTER; role < NR_ROLES; role++)
		frame.registers[role] = word[place_of(role)];
	word += __builtin_popcountll(sampled_registers());
	frame.stack = (const char *)(word + 1);
	frame.bottom = frame.registers[STACK];
	frame.size = *word ? word[1 + *word / sizeof(*word)] : 0;

	/* Within an exec, the registers are still those of the program that has gone. */
	if (chain->count && !mapping_at(process, frame.registers[COUNTER]))
		return;
	while (step == TO_CALLER && chain->count < MOST_FRAMES) {
		struct spot *spot = spot_at(profile, process, frame.registers[COUNTER] -
					    (frame.was_interrupted ? 0 : back));

		chain->functions[chain->count++] = spot->function;
		step = !spot->rules && is_entry(spot->key.owner, spot->address) ?
		       AT_START : step_to_caller(&frame, spot->rules);
	}
	if (step == AT_START)
		return;
	if (step == STACK_IS_CUT && frame.size == profile->request->stack_size)
		profile->cut += count;
	else
		profile->stuck += count;
	chain->functions[chain->count++] =
		function_at(profile, object_named("[unknown callers]"), NO_ADDRESS);
}

/* The words are those of common_attr() in rings.c. */
static void take_sample(struct profile *profile, const struct perf_event_header *record)
{
	const uint64_t *word = (const uint64_t *)(record + 1);
	const struct known_source *known =
		entry_for(&profile->rings.sources, NULL, word[0], sizeof(*known));
	const struct process *process = find_process(*(const uint32_t *)&word[2]);
	bool is_users = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	double count = (double)known->source.weight * (known->source.period ?: word[4]);
	struct spot *spot = is_users ? spot_at(profile, process, word[1]) : NULL;
	unsigned int event = known->source.index;
	struct stack *stack = NULL;
	struct chain chain;

	chain.count = 0;
	if (profile->request->stack_size) {
		const uint64_t *rest = add_kernels_callers(profile, &chain,
							   word + 4 + !known->source.period);

		if (is_users)
			chain.count = 0;
		else if (!chain.count)
			add_kernels(profile, &chain, word[1]);
		if (*rest != PERF_SAMPLE_REGS_ABI_NONE)
			add_users_callers(profile, &chain, process, rest, event ? 0 : count);
	}
	if (!chain.count && spot)
		chain.functions[chain.count++] = spot->function;
	else if (!chain.count)
		add_kernels(profile, &chain, word[1]);

	while (chain.count)
		stack = need_stack(profile, stack, chain.functions[--chain.count]);
	stack->self[event].count += count;
	stack->self[event].samples++;
	profile->sums[event].count += count;
	profile->sums[event].samples++;
	profile->squares[event] += count * count;
	if (spot && !event)
		spot->count += count;
}

void take_record(const struct perf_event_header *record, void *context)
{
	const uint64_t *word = (const uint64_t *)(record + 1);
	struct profile *profile = context;

	if (record->type == PERF_RECORD_SAMPLE)
		take_sample(profile, record);
	else if (record->type == PERF_RECORD_LOST)
		profile->lost += word[1];
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		profile->lost += word[0];
	else if (record->type == PERF_RECORD_THROTTLE)
		profile->throttled++;
	else if (!follow_processes(record))
		profile->misses_program |= !profile->request->is_of_machine;
}
