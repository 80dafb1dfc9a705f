/* SPDX-License-Identifier: MIT */
/* What a roofline is made of: the machine's roofs, and the work that regions have done. */
#ifndef PMCD_TOOLS_PLOT_WORK_H
#define PMCD_TOOLS_PLOT_WORK_H

#include "results/reader.h"

#define MOST_ROOFS	4

/**
 * struct roofs - the most that a machine does in a nanosecond, which gives GFLOP/s and GB/s
 * @flops: operations
 * @bytes: those of a triad, as a program would declare them
 * @traffic: bytes, if all that move are counted. It is no less than @bytes.
 * @nr_threads: how many have done that together
 * @machine: its name, or "" if that is unknown
 */
struct roofs {
	double flops;
	double bytes;
	double traffic;
	double nr_threads;
	char *machine;
};

/**
 * struct work - what the regions of one name have done
 * @name: theirs
 * @flops: their operations, or 0
 * @bytes: their bytes, or 0
 * @ns: the time that this took by the wall clock, or 0
 * @nr_threads: the most threads that were in them side by side
 * @has_others: whether further threads ran meanwhile
 * @is_counted: whether the operations or the bytes were counted, and not declared
 * @is_traffic: whether the bytes were
 * @doubt: why the figures cannot be relied on, or NULL
 */
struct work {
	const char *name;
	double flops;
	double bytes;
	double ns;
	size_t nr_threads;
	bool has_others;
	bool is_counted;
	bool is_traffic;
	const char *doubt;
};

/**
 * struct roofline - all that the files have for it. It starts as zeros.
 * @roofs: in the order of the files
 * @nr_roofs: how many of those are in use
 * @warnings: those of the roofs
 * @machines: where the regions ran
 * @works: after finish_roofline(), each name that has operations or bytes, the longest first
 * @nr_works: the length of @works
 */
struct roofline {
	struct roofs roofs[MOST_ROOFS];
	size_t nr_roofs;
	struct pmcd_texts warnings;
	struct pmcd_texts machines;
	struct work *works;
	size_t nr_works;
};

static inline bool is_point(const struct work *work)
{
	return work->flops && work->bytes && work->ns;
}

bool add_to_roofline(struct roofline *roofline, const struct file *file, const json_t *object);
void finish_roofline(struct roofline *roofline);

#endif
