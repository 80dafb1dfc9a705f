/* SPDX-License-Identifier: MIT */
#ifndef ACCURACY_CHAINS_H
#define ACCURACY_CHAINS_H

#define NR_CHAINS	5

/* Each multiplication waits for the one before, so the time is in proportion to the length. */
struct chain {
	const char *length;
	/* Every call begins anew, so a CPU can overlap the calls of a loop. */
	void (*independent)(void *unused);
	/* Every call goes on from the result of the last, which it keeps in memory. */
	void (*dependent)(void *unused);
};

extern const struct chain chains[NR_CHAINS];

void chain_of_40(void *unused);
void chain_of_100(void *unused);
void chain_of_400(void *unused);
void chain_of_4000(void *unused);

#endif
