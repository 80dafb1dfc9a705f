// SPDX-License-Identifier: MIT
/* Finds an entry by a pointer and a number. Each frame of each sample does that twice. */
#include "base/util.h"
#include "record/table.h"

#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

static struct key **slot_for(const struct table *table, void *owner, uint64_t number)
{
	size_t index = ((uintptr_t)owner * GOLDEN_RATIO + number) * GOLDEN_RATIO >> 32;

	for (;; index++) {
		struct key **slot = &table->slots[index & (table->nr_slots - 1)];

		if (!*slot || ((*slot)->owner == owner && (*slot)->number == number))
			return slot;
	}
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->nr_slots = old.nr_slots ? old.nr_slots * 2 : 256;
	table->slots = must(calloc(table->nr_slots, sizeof(*table->slots)));
	for (size_t i = 0; i < old.nr_slots; i++)
		if (old.slots[i])
			*slot_for(table, old.slots[i]->owner, old.slots[i]->number) = old.slots[i];
	free(old.slots);
}

/* A new entry has @size bytes, which are zeros but for its key. */
void *entry_for(struct table *table, void *owner, uint64_t number, size_t size)
{
	struct key **slot;

	if (2 * table->count >= table->nr_slots)
		grow(table);
	slot = slot_for(table, owner, number);
	if (!*slot) {
		*slot = must(calloc(1, size));
		**slot = (struct key){ owner, number };
		table->count++;
	}
	return *slot;
}
