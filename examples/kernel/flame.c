// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Samples the kernel on every CPU for as long as it is loaded, and offers the
 * call chains as folded stacks:
 *
 *	flamegraph.pl /proc/flame >kernel.svg
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pmcdirect.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#define NR_CHAINS	2048
#define MOST_PROBES	16

static unsigned int hz = 997;
module_param(hz, uint, 0444);
MODULE_PARM_DESC(hz, "Samples in each second of a busy CPU (default: 997)");

/* A chain with no frames stands for the samples that were taken in user mode. */
struct chain {
	unsigned long samples;
	unsigned int depth;
	unsigned long frames[PMCD_MAX_FRAMES];
};

/* A callback can neither lock nor allocate, so each CPU has a hash table ready. */
struct table {
	unsigned long no_room;
	struct chain chains[NR_CHAINS];
};

static struct table *tables;
static struct pmcd_sampler *sampler;

static void record(const struct pmcd_sample *sample, void *context)
{
	size_t size = sample->nr_kernel_frames * sizeof(*sample->kernel_frames);
	u32 hash = jhash(sample->kernel_frames, size, 0), probe;
	struct table *table = &tables[sample->cpu];

	for (probe = 0; probe < MOST_PROBES; probe++) {
		struct chain *chain = &table->chains[(hash + probe) % NR_CHAINS];

		if (!chain->samples) {
			chain->depth = sample->nr_kernel_frames;
			memcpy(chain->frames, sample->kernel_frames, size);
		}
		if (chain->depth == sample->nr_kernel_frames &&
		    !memcmp(chain->frames, sample->kernel_frames, size)) {
			/* A reader that sees the count must also see the frames. */
			smp_store_release(&chain->samples, chain->samples + 1);
			return;
		}
	}
	WRITE_ONCE(table->no_room, table->no_room + 1);
}

static void show_chain(struct seq_file *file, const struct chain *chain)
{
	/* Pairs with the release in record(). */
	unsigned long samples = smp_load_acquire(&chain->samples);
	unsigned int i;

	if (!samples)
		return;
	/* A return address may be just past the end of its function. */
	for (i = chain->depth; i > 1; i--)
		seq_printf(file, "%ps;", (void *)(chain->frames[i - 1] - 1));
	if (chain->depth)
		seq_printf(file, "%ps %lu\n", (void *)chain->frames[0], samples);
	else
		seq_printf(file, "[user] %lu\n", samples);
}

static int show(struct seq_file *file, void *unused)
{
	unsigned long lost = pmcd_sampler_stats(sampler).lost;
	int cpu, i;

	for_each_possible_cpu(cpu) {
		lost += READ_ONCE(tables[cpu].no_room);
		for (i = 0; i < NR_CHAINS; i++)
			show_chain(file, &tables[cpu].chains[i]);
	}
	if (lost)
		seq_printf(file, "[lost] %lu\n", lost);
	return 0;
}

static int __init flame_init(void)
{
	struct pmcd_sampler_options options = { .callback = record, .hz = hz };
	struct pmcd_refusal why;
	int err;

	tables = kvcalloc(nr_cpu_ids, sizeof(*tables), GFP_KERNEL);
	if (!tables)
		return -ENOMEM;

	err = pmcd_sampler_start(&sampler, &options, &why);
	if (err)
		pr_err("%s\n", pmcd_explain(&why));
	else if (proc_create_single(KBUILD_MODNAME, 0400, NULL, show))
		return 0;

	pmcd_sampler_stop(sampler);
	kvfree(tables);
	return err ?: -ENOMEM;
}
module_init(flame_init);

static void __exit flame_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
	pmcd_sampler_stop(sampler);
	kvfree(tables);
}
module_exit(flame_exit);

MODULE_DESCRIPTION("pmcdirect example: folded stacks for a flame graph");
MODULE_LICENSE("Dual MIT/GPL");
