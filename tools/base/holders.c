// SPDX-License-Identifier: MIT
/* Names those who hold counters. */
#include <pmcdirect_text.h>
#include <stdlib.h>

#include "base/holders.h"
#include "base/util.h"

static const struct {
	const char *key;
	const char *words;
} kinds[] = {
	[PMCD_HOLDER_SETS]		= { "sets", "sets of" },
	[PMCD_HOLDER_EXCLUSIVE]		= { "exclusive", "an exclusive set of" },
	[PMCD_HOLDER_PERF]		= { "perf", "pinned perf events" },
	[PMCD_HOLDER_WATCHDOG]		= { "watchdog", "the NMI watchdog" },
	[PMCD_HOLDER_OTHER]		= { "other", "firmware, or a tool that writes registers" },
	[PMCD_HOLDER_OPEN_ACCESS]	= { "open_access", "open access" },
	[PMCD_HOLDER_KERNEL]		= { "kernel", "the kernel module" },
};

/* Returns how many there are. The caller frees *@holders. */
unsigned int get_holders(int cpu, struct pmcd_holder **holders)
{
	int room, count = 8;

	*holders = NULL;
	do {
		room = count;
		*holders = must(realloc(*holders, room * sizeof(**holders)));
		count = pmcd_get_holders(cpu, *holders, room);
	} while (count > room);
	return count < 0 ? 0 : count;
}

const char *holder_kind(const struct pmcd_holder *holder)
{
	return holder->kind < ARRAY_SIZE(kinds) ? kinds[holder->kind].key : "unknown";
}

void print_holder(FILE *to, const struct pmcd_holder *holder)
{
	fputs(holder->kind < ARRAY_SIZE(kinds) ? kinds[holder->kind].words : "something else", to);
	if (holder->pid)
		fprintf(to, " process %d", holder->pid);
	else if (holder->kind == PMCD_HOLDER_SETS || holder->kind == PMCD_HOLDER_EXCLUSIVE)
		fputs(" a process in another namespace", to);
	if (*holder->comm) {
		fputs(holder->pid ? " (" : " ", to);
		pmcd_put_plain(to, holder->comm, 0);
		fputs(holder->pid ? ")" : "", to);
	}
}
