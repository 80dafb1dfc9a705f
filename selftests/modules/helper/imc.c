// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the memory controllers of a Xeon, whose registers are on PCI or in memory that
 * QEMU does not have. The files in sysfs and the refusals are those of Linux's intel-uncore.
 * The counts follow the clock, at a rate that tells the boxes and the sockets apart.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/timekeeping.h>
#include <linux/topology.h>

#define NR_BOXES	3
#define NR_COUNTERS	4
#define MAX_SOCKETS	8

/* The event and its mask, as Sapphire Rapids has them. */
#define CODE		0xffff
#define CLOCK		0x0001
#define READS		0xcf05
#define WRITES		0xf005
#define ACCESSES	0xff05

static struct box {
	struct pmu pmu;
	char name[24];
	/* Only the socket's one CPU changes its entry, with interrupts off. */
	unsigned int busy[MAX_SOCKETS];
} boxes[NR_BOXES];

/* The CPU that counts for each socket. Unlike the real driver's, it stays through hotplug. */
static struct cpumask readers;

static struct box *box_of(struct perf_event *event)
{
	return container_of(event->pmu, struct box, pmu);
}

static unsigned int socket_of(struct perf_event *event)
{
	return topology_physical_package_id(event->cpu);
}

static u64 count_now(struct perf_event *event)
{
	unsigned int writes = 10 + (box_of(event) - boxes) + 5 * socket_of(event);
	u64 microseconds = div_u64(ktime_get_mono_fast_ns(), NSEC_PER_USEC);

	switch (event->attr.config & CODE) {
	case CLOCK:
		return microseconds * 2400;
	case ACCESSES:
		return microseconds * 3 * writes;
	case READS:
		return microseconds * 2 * writes;
	case WRITES:
		return microseconds * writes;
	default:
		return 0;
	}
}

static void imc_read(struct perf_event *event)
{
	u64 now = count_now(event);

	if (!event->hw.state)
		local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void imc_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, count_now(event));
	event->hw.state = 0;
}

static void imc_stop(struct perf_event *event, int flags)
{
	imc_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int imc_add(struct perf_event *event, int flags)
{
	unsigned int *busy = &box_of(event)->busy[socket_of(event)];

	if (*busy == NR_COUNTERS)
		return -EINVAL;

	++*busy;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		imc_start(event, 0);
	return 0;
}

static void imc_del(struct perf_event *event, int flags)
{
	imc_stop(event, PERF_EF_UPDATE);
	box_of(event)->busy[socket_of(event)]--;
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	unsigned int wanted = 1 + (leader->pmu == event->pmu);

	if (leader == event)
		return true;
	for_each_sibling_event(sibling, leader)
		wanted += sibling->pmu == event->pmu;
	return wanted <= NR_COUNTERS;
}

static int imc_event_init(struct perf_event *event)
{
	unsigned int reader;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || !group_fits(event))
		return -EINVAL;

	reader = cpumask_any_and(&readers, topology_core_cpumask(event->cpu));
	if (reader >= nr_cpu_ids)
		return -EINVAL;
	event->cpu = reader;
	return 0;
}

static ssize_t text_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n",
			  container_of(attribute, struct perf_pmu_events_attr, attr)->event_str);
}

#define TEXT_FILE(file, text)							\
	(&(&(struct perf_pmu_events_attr){					\
		.attr = { .attr = { .name = file, .mode = 0444 }, .show = text_show },	\
		.event_str = text,						\
	})->attr.attr)

static struct attribute *formats[] = {
	TEXT_FILE("event", "config:0-7"),
	TEXT_FILE("umask", "config:8-15"),
	TEXT_FILE("edge", "config:18"),
	TEXT_FILE("inv", "config:23"),
	TEXT_FILE("thresh", "config:24-31"),
	NULL
};

static struct attribute *events[] = {
	TEXT_FILE("clockticks", "event=0x01,umask=0x00"),
	TEXT_FILE("cas_count_read", "event=0x05,umask=0xcf"),
	TEXT_FILE("cas_count_read.scale", "6.103515625e-5"),
	TEXT_FILE("cas_count_read.unit", "MiB"),
	TEXT_FILE("cas_count_write", "event=0x05,umask=0xf0"),
	TEXT_FILE("cas_count_write.scale", "6.103515625e-5"),
	TEXT_FILE("cas_count_write.unit", "MiB"),
	NULL
};

static ssize_t cpumask_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%*pbl\n", cpumask_pr_args(&readers));
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *others[] = { &dev_attr_cpumask.attr, NULL };

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group event_group = { .name = "events", .attrs = events };
static const struct attribute_group other_group = { .attrs = others };
static const struct attribute_group *groups[] = { &format_group, &event_group, &other_group, NULL };

static void unregister_boxes(int count)
{
	while (count--)
		perf_pmu_unregister(&boxes[count].pmu);
}

static int __init imc_init(void)
{
	int cpu, i, err;

	for_each_online_cpu(cpu) {
		if (topology_physical_package_id(cpu) >= MAX_SOCKETS)
			return -ENODEV;
		cpumask_set_cpu(cpumask_first(topology_core_cpumask(cpu)), &readers);
	}

	for (i = 0; i < NR_BOXES; i++) {
		boxes[i].pmu = (struct pmu){
			.module		= THIS_MODULE,
			.attr_groups	= groups,
			.task_ctx_nr	= perf_invalid_context,
			.capabilities	= PERF_PMU_CAP_NO_EXCLUDE,
			.event_init	= imc_event_init,
			.add		= imc_add,
			.del		= imc_del,
			.start		= imc_start,
			.stop		= imc_stop,
			.read		= imc_read,
		};
		snprintf(boxes[i].name, sizeof(boxes[i].name), "uncore_imc_%d", i);
		err = perf_pmu_register(&boxes[i].pmu, boxes[i].name, -1);
		if (err) {
			unregister_boxes(i);
			return err;
		}
	}
	return 0;
}
module_init(imc_init);

static void __exit imc_exit(void)
{
	unregister_boxes(NR_BOXES);
}
module_exit(imc_exit);

MODULE_DESCRIPTION("A Xeon's memory controllers, for pmcdirect's selftests");
MODULE_LICENSE("GPL");
