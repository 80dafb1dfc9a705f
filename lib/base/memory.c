// SPDX-License-Identifier: MIT
/*
 * Memory for reports. A report may be written by a signal handler that has interrupted malloc().
 * So while a thread has an arena, its memory comes from there, and straight from the kernel.
 */
#include <sys/mman.h>

#include "lib/base/base.h"

#define SMALLEST_CHUNK	(256 * 1024)

/* It begins each chunk of an arena. */
struct pmcd_chunk {
	struct pmcd_chunk *earlier;
	size_t size;
	size_t used;
} __attribute__((aligned(16)));

/* It stands before each block, and has the room that the block takes with it. */
struct block {
	size_t size;
} __attribute__((aligned(16)));

/* Only the shared library asks for static TLS, or a plugin that opens a set might fail to load. */
static __thread struct pmcd_arena *arena;

/* NULL stands for malloc(). Memory has to be changed and freed in the way that it came from. */
void pmcd_use_arena(struct pmcd_arena *chosen)
{
	arena = chosen;
}

void pmcd_free_arena(struct pmcd_arena *unwanted)
{
	while (unwanted->latest) {
		struct pmcd_chunk *chunk = unwanted->latest;

		unwanted->latest = chunk->earlier;
		munmap(chunk, chunk->size);
	}
}

static struct block *take_block(size_t size)
{
	struct pmcd_chunk *chunk = arena->latest;
	struct block *block;

	if (!chunk || size > chunk->size - chunk->used) {
		size_t room = size + (chunk ? chunk->size + chunk->size / 2 : SMALLEST_CHUNK);

		chunk = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			     -1, 0);
		if (chunk == MAP_FAILED)
			return NULL;
		*chunk = (struct pmcd_chunk){ arena->latest, room, sizeof(*chunk) };
		arena->latest = chunk;
	}
	block = (struct block *)((char *)chunk + chunk->used);
	block->size = size;
	chunk->used += size;
	return block;
}

void *pmcd_realloc(void *memory, size_t size)
{
	struct block *old = memory ? (struct block *)memory - 1 : NULL, *new;

	if (!arena)
		return realloc(memory, size);
	size = (size / sizeof(*old) + 2) * sizeof(*old);
	if (old && old->size >= size)
		return memory;
	new = take_block(size);
	if (new && old)
		memcpy(new + 1, memory, old->size - sizeof(*old));
	return new ? new + 1 : NULL;
}

/* An arena takes back only its latest block. */
void pmcd_free(void *memory)
{
	struct block *block = memory ? (struct block *)memory - 1 : NULL;

	if (!arena)
		free(memory);
	else if (block &&
		 (char *)block + block->size == (char *)arena->latest + arena->latest->used)
		arena->latest->used -= block->size;
}

char *pmcd_strdup(const char *text)
{
	char *copy = pmcd_realloc(NULL, strlen(text) + 1);

	return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}
