// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Times the kernel's sort() when it is loaded, and logs the best of several runs. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/pmcdirect.h>
#include <linux/sort.h>

#define RUNS	20

static u32 numbers[1000];

static int compare(const void *left, const void *right)
{
	const u32 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static unsigned int time_once(const struct pmcd *set, u64 *counts)
{
	struct pmcd_snapshot before, after;
	u32 i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		numbers[i] = i * 2654435761U;

	pmcd_start(set, &before);
	sort(numbers, ARRAY_SIZE(numbers), sizeof(*numbers), compare, NULL);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, counts);
}

static int __init time_sort_init(void)
{
	u64 counts[2], cycles = U64_MAX, instructions = U64_MAX;
	struct pmcd_refusal why;
	struct pmcd *set;
	int run, clean = 0;
	int err = pmcd_open(&set, "cycles,instructions", NULL, &why);

	if (err) {
		pr_err("%s\n", pmcd_explain(&why));
		return err;
	}

	/* Interrupts are counted too, so keep the least count: that run was not interrupted. */
	for (run = 0; run < RUNS; run++) {
		if (time_once(set, counts))
			continue;
		clean++;
		cycles = min(cycles, counts[0]);
		instructions = min(instructions, counts[1]);
	}
	pmcd_close(set);

	if (!clean) {
		pr_err("every run was disturbed: try again when the machine is idle\n");
		return -EAGAIN;
	}
	pr_info("%llu cycles and %llu instructions for %zu numbers, the best of %d runs\n", cycles,
		instructions, ARRAY_SIZE(numbers), clean);
	return 0;
}
module_init(time_sort_init);

static void __exit time_sort_exit(void)
{
}
module_exit(time_sort_exit);

MODULE_DESCRIPTION("pmcdirect example: time a kernel function");
MODULE_LICENSE("Dual MIT/GPL");
