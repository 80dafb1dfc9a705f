// SPDX-License-Identifier: MIT
/*
 * The part that counts events of the whole machine, such as energy: one event of perf's for each
 * box and socket. Any thread may read it, always by system call.
 */
#include "lib/base/clock.h"
#include "lib/shim/perf/perf.h"

/* A CPU adds to its counters of energy about once in so many nanoseconds. */
#define ENERGY_UPDATE	1000000
/* A measurement of fewer updates, or of fewer times the length of a read, is rough. */
#define LEAST_UPDATES	10
#define TWO_TO_THE_64	0x1p64

/* @shown_on is the CPU whose share has this count, if the set counts CPUs; or else -1. */
struct box_counter {
	struct pmcd_group group;
	unsigned int term;
	double scale;
	int shown_on;
};

struct machine_part {
	struct pmcd_part part;
	struct box_counter *counters;
	size_t nr_counters;
	bool is_of_cpus;
	bool has_gap;
};

struct opening {
	struct machine_part *machine;
	const struct pmcd_request *request;
	unsigned int term;
	uint8_t cpus[MAX_CPUS / 8] __attribute__((aligned(sizeof(long))));
};

static uint64_t scaled(uint64_t count, double scale)
{
	double amount = count * scale;

	return scale == 1 ? count :
	       (uint64_t)(amount - TWO_TO_THE_64 * (uint64_t)(amount / TWO_TO_THE_64));
}

static int read_boxes(struct pmcd_part *part, int cpu, enum pmcd_purpose purpose UNUSED,
		      struct pmcd_totals *totals)
{
	struct machine_part *machine = (struct machine_part *)part;
	int saved = errno, err = cpu >= 0 && !machine->is_of_cpus ? -EOPNOTSUPP : 0;

	memset(totals->counts, 0, part->nr_terms * sizeof(*totals->counts));
	for (size_t i = 0; !err && i < machine->nr_counters; i++) {
		const struct box_counter *counter = &machine->counters[i];
		struct pmcd_group_reading reading;

		if (cpu >= 0 && cpu != counter->shown_on)
			continue;
		err = pmcd_group_read(&counter->group, &reading);
		if (!err)
			totals->counts[counter->term] += scaled(reading.events->count,
								counter->scale);
		machine->has_gap |= err == -EBUSY || (!err && reading.running != reading.enabled);
		err = err == -EBUSY ? 0 : err;
	}
	totals->state = err == -EBADF ? STATE_UNREAD : 0;
	/* No two readings after a gap have the same marks, so no later sample is valid. */
	totals->marks = (struct pmcd_marks){
		.gaps = machine->has_gap ? pmcd_clock_now() | 1 : 0,
		.last_gap = machine->has_gap ? GAP_OFF_COUNTERS : 0
	};
	errno = saved;
	return err;
}

static bool try_totals(struct pmcd_part *part UNUSED, uint64_t *counts UNUSED)
{
	return false;
}

/* A forked child shares the events, so they are not disabled. */
static void close_part(struct pmcd_part *part)
{
	struct machine_part *machine = (struct machine_part *)part;

	for (size_t i = 0; i < machine->nr_counters; i++)
		pmcd_group_close(&machine->counters[i].group, false);
	pmcd_free(machine->counters);
	free(machine);
}

static const struct pmcd_way of_the_machine = {
	.try_totals	= try_totals,
	.read		= read_boxes,
	.close		= close_part,
};

static int socket_of(int cpu)
{
	char path[96], text[16] = "";

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		 cpu);
	pmcd_read_line(path, "", text, sizeof(text));
	return atoi(text);
}

static int cpu_to_show_on(const struct opening *opening, int cpu)
{
	if (pmcd_has_cpu(opening->cpus, cpu))
		return cpu;
	for_each_cpu(other, opening->cpus)
		if (socket_of(other) == socket_of(cpu))
			return other;
	return -1;
}

static int explain_failure(const struct pmcd_box *box, const char *name, int code)
{
	int err;

	if (code == EBUSY || code == ENOSPC)
		return pmcd_fail(EBUSY, "no counter of %s is left for '%.80s': count fewer of its "
				 "events at a time, or end the other programs that use it",
				 box->name, name);
	if (!pmcd_perf_is_denial(code))
		return pmcd_perf_explain(code, MODULE_IS_USABLE, MAY_COUNT_CPUS, name);
	err = pmcd_perf_explain(code, MODULE_IS_USABLE, MAY_COUNT_CPUS, name);
	pmcd_error_append("; '%.80s' needs that, since it is of the whole machine", name);
	return err;
}

/* The events are pinned, so that a box with no room is an error, and no count is an estimate. */
static int open_box(const struct pmcd_box *box, void *context)
{
	struct pmcd_event event = { box->type, 0, box->configs[0], box->configs[1] };
	struct opening *opening = context;
	bool only_checks = opening->request->config.flags & PMCD_CHECK_ONLY;
	struct machine_part *machine = opening->machine;
	uint8_t cpus[MAX_CPUS / 8];
	int err = pmcd_parse_cpus(box->cpus, cpus);

	for_each_cpu(cpu, cpus) {
		struct perf_event_attr attr = {
			.pinned = 1, .disabled = only_checks, .config2 = box->configs[2]
		};
		struct box_counter *counter;
		struct pmcd_group_reading reading;

		if (err)
			break;
		counter = pmcd_append(machine->counters, machine->nr_counters);
		if (!counter)
			return pmcd_fail_for_memory(ENOMEM);
		*counter = (struct box_counter){
			{ .cpu = cpu }, opening->term, box->scale, cpu_to_show_on(opening, cpu)
		};
		err = pmcd_group_add(&counter->group, &attr, &event, -1) ?:
		      pmcd_group_read(&counter->group, &reading);
		if (err)
			err = explain_failure(box, opening->request->events.names[opening->term],
					      -err);
	}
	return err;
}

static uint64_t find_rough_ns(struct machine_part *machine, const struct pmcd_events *events)
{
	struct pmcd_totals totals;
	uint64_t update = UINT64_MAX;

	for (int trials = 0; trials < 2; trials++) {
		uint64_t taken = pmcd_clock_now();

		read_boxes(&machine->part, PMCD_ALL_CPUS, FOR_TOTALS, &totals);
		taken = pmcd_clock_now() - taken;
		update = taken < update ? taken : update;
	}
	for (unsigned int i = 0; i < events->count; i++)
		if (!strcmp(pmcd_unit_of(&events->events[i])->ours, "nJ") && update < ENERGY_UPDATE)
			update = ENERGY_UPDATE;
	return LEAST_UPDATES * update ?: 1;
}

int pmcd_open_machine_part(struct pmcd_part **part, const struct pmcd_request *request)
{
	struct machine_part *machine = calloc(1, sizeof(*machine));
	struct opening opening = { machine, request };
	int result = 0;

	if (!machine)
		return pmcd_fail_for_memory(ENOMEM);
	machine->part = (struct pmcd_part){
		&of_the_machine, pmcd_blank_view, request->events.count, PMCD_READS_BY_SYSCALL
	};
	*part = &machine->part;
	machine->is_of_cpus = request->config.scope == PMCD_SCOPE_CPUS;
	if (machine->is_of_cpus)
		result = pmcd_needed_cpus(&request->config, opening.cpus);
	if (request->extras.leaves_machine_out)
		return result;
	for (; result >= 0 && opening.term < request->events.count; opening.term++)
		result = pmcd_visit_boxes(request->events.names[opening.term], open_box, &opening);
	if (result < 0)
		return result;
	pmcd_clock_start();
	machine->part.rough_ns = find_rough_ns(machine, &request->events);
	return 0;
}

/* Whether that CPU's share has any of the term's boxes. */
bool pmcd_has_box_on(const struct pmcd_part *part, unsigned int term, int cpu)
{
	const struct machine_part *machine = (const struct machine_part *)part;

	for (size_t i = 0; i < machine->nr_counters; i++)
		if (machine->counters[i].term == term &&
		    (cpu < 0 || machine->counters[i].shown_on == cpu))
			return true;
	return false;
}
