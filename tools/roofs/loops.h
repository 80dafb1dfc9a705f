/* SPDX-License-Identifier: MIT */
/* The loops whose speed makes the roofs. */
#ifndef PMCD_TOOLS_ROOFS_LOOPS_H
#define PMCD_TOOLS_ROOFS_LOOPS_H

/* One call of a loop over memory goes through so many elements of each array. */
#define CHUNK	16384

enum loop { ARITHMETIC, READ, UPDATE, TRIAD, NR_LOOPS };

/**
 * struct loops - the loops for one instruction set
 * @name: that of the instruction set
 * @shortfall: why this CPU may be able to do more, or NULL
 * @run: each works for some microseconds, and returns its operations or bytes. The arrays have
 *	CHUNK elements, and are aligned for any vector.
 */
struct loops {
	const char *name;
	const char *shortfall;

	double (*run[NR_LOOPS])(double *a, const double *b, const double *c);
};

struct loops best_loops(void);

#endif
