/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_TABLE_H
#define PMCD_TOOLS_RECORD_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Each entry of a table begins with one. */
struct key {
	void *owner;
	uint64_t number;
};

/* A hash table, which starts as zeros. Its entries never move. */
struct table {
	struct key **slots;
	size_t nr_slots;
	size_t count;
};

void *entry_for(struct table *table, void *owner, uint64_t number, size_t size);

#define for_each_entry_of(type, entry, table)						\
	for (size_t entry##_slot = 0; entry##_slot < (table)->nr_slots; entry##_slot++)	\
		for (type *entry = (type *)(table)->slots[entry##_slot]; entry; entry = NULL)

#endif
