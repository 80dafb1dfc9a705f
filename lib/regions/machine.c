// SPDX-License-Identifier: MIT
/*
 * Counts the events of the whole machine, with one set for the process. It is read during detours,
 * so that no region's other events are charged for that, and nothing is taken off its counts.
 *
 * A gate counts while any call is open in it. A call passes through one of its own thread, and
 * through those that all threads share for its path, for its name, and for the total.
 */
#include "lib/base/extras.h"
#include "lib/regions/regions.h"

/* A reading has the wall clock first, and then the set's counts. */
#define WALL		0
#define MOST_READINGS	(1 + PMCD_MAX_EVENTS)

/**
 * struct pmcd_gate - what the machine has counted while some calls were open
 * @outer: with @name, the key of a shared one. It is NULL in the gate of a name.
 * @name: that of its regions
 * @branches: further shared gates, by the bits of their hashes
 * @nr_open: how many calls are in it now
 * @nr_spans: how often it has opened
 * @lacks_some: whether a call has gone uncounted
 * @since: the reading up to which @sums has all
 * @sums: what it has counted
 */
struct pmcd_gate {
	const struct pmcd_gate *outer;
	const char *name;
	struct pmcd_gate *branches[2];
	unsigned int nr_open;
	uint64_t nr_spans;
	bool lacks_some;
	uint64_t since[MOST_READINGS];
	uint64_t sums[MOST_READINGS];
};

enum { OF_THREAD, OF_PATH, OF_NAME, OF_ALL, NR_GATES };

/* Those of one region. */
struct pmcd_gates {
	struct pmcd_gate *all[NR_GATES];
	struct pmcd_gate own;
};

#define for_each_gate(gate, gates) \
	for (struct pmcd_gate **gate = (gates)->all; gate < (gates)->all + NR_GATES; gate++)
#define for_each_reading(i) \
	for (unsigned int i = 0; i <= pmcd_region_settings.machine.nr_counted; i++)

/* It outlasts a fork, so that the child can close its parent's. */
static struct pmcd *set;
static uint64_t rough_ns;

static void open_set(void)
{
	pmcd_close(set);
	set = NULL;
	pmcd_clock_start();
	if (pmcd_open(&set, pmcd_region_settings.machine.list, NULL))
		pmcd_tell("regions lack the events of the whole machine: %s", pmcd_error());
	else
		rough_ns = pmcd_rough_ns(set);
}

/* Returns the link that leads to that shared gate, or that would. The caller has the lock. */
static struct pmcd_gate **link_to(const struct pmcd_gate *outer, const char *name)
{
	uint32_t hash = pmcd_hash((uintptr_t)outer, name);
	struct pmcd_gate **link = &pmcd_region_process.gates;

	for (; *link && ((*link)->outer != outer || strcmp((*link)->name, name)); hash >>= 1)
		link = &(*link)->branches[hash & 1];
	return link;
}

/* No name of a region has this as its outer gate, so it is the key of the total. */
static const struct pmcd_gate outermost;

static struct pmcd_gate *need_shared(const struct pmcd_gate *outer, const char *name)
{
	struct pmcd_gate *spare = calloc(1, sizeof(*spare) + strlen(name) + 1), **link, *gate;

	if (!spare)
		return NULL;
	spare->outer = outer;
	spare->name = memcpy(spare + 1, name, strlen(name));
	pmcd_region_lock();
	link = link_to(outer, name);
	*link = *link ?: spare;
	gate = *link;
	pmcd_region_unlock();
	if (gate != spare)
		free(spare);
	return gate;
}

/* Returns NULL if there is no memory. */
static struct pmcd_gates *need_gates(struct pmcd_region *region)
{
	struct pmcd_gates *gates, *outer;

	if (region->gates)
		return region->gates;
	outer = region->parent ? need_gates(region->parent) : NULL;
	gates = outer || !region->parent ? calloc(1, sizeof(*gates)) : NULL;
	if (!gates)
		return NULL;
	gates->all[OF_THREAD] = &gates->own;
	gates->all[OF_PATH] = need_shared(outer ? outer->all[OF_PATH] : &outermost, region->name);
	gates->all[OF_NAME] = need_shared(NULL, region->name);
	gates->all[OF_ALL] = outer ? outer->all[OF_ALL] : gates->all[OF_PATH];
	if (!gates->all[OF_PATH] || !gates->all[OF_NAME]) {
		free(gates);
		return NULL;
	}
	pmcd_region_lock();
	region->gates = gates;
	pmcd_region_unlock();
	return gates;
}

/* The caller has the lock, so that the readings of all threads reach a gate in their order. */
static bool take_reading(uint64_t *now)
{
	bool is_read = set && !pmcd_read_cpu(set, PMCD_ALL_CPUS, now + 1);

	now[WALL] = pmcd_clock_now();
	return is_read;
}

/* Call this during a pause. The flag makes the call's end take a detour too. */
void pmcd_machine_begin(struct pmcd_region *region)
{
	struct pmcd_gates *gates = need_gates(region);
	uint64_t now[MOST_READINGS];
	bool is_read;

	pthread_once(&pmcd_region_process.machine_once, open_set);
	if (!gates)
		return;
	pmcd_region_lock();
	is_read = take_reading(now);
	for_each_gate(gate, gates) {
		(*gate)->lacks_some |= !is_read;
		if (!is_read || (*gate)->nr_open++)
			continue;
		(*gate)->nr_spans++;
		for_each_reading(i)
			(*gate)->since[i] = now[i];
	}
	pmcd_region_unlock();
	region->state |= REGION_IN_GATES;
}

/* Ends the call of @region, if it has one in its gates. It adds nothing unless it @is_valid. */
void pmcd_machine_end(struct pmcd_region *region, bool is_valid)
{
	uint64_t now[MOST_READINGS];
	bool is_read;

	if (!region->gates || !region->gates->own.nr_open)
		return;
	pmcd_region_lock();
	is_read = is_valid && take_reading(now);
	for_each_gate(gate, region->gates) {
		(*gate)->nr_open--;
		(*gate)->lacks_some |= is_valid && !is_read;
		if (!is_read)
			continue;
		for_each_reading(i) {
			(*gate)->sums[i] += now[i] - (*gate)->since[i];
			(*gate)->since[i] = now[i];
		}
	}
	pmcd_region_unlock();
}

/* For a call that turns out to belong to @region only at its end. */
void pmcd_machine_miss(struct pmcd_region *region)
{
	if (!need_gates(region))
		return;
	pmcd_region_lock();
	for_each_gate(gate, region->gates)
		(*gate)->lacks_some = true;
	pmcd_region_unlock();
}

/* A shared gate cannot tell the threads apart, and forgets them all. The caller has the lock. */
void pmcd_machine_reset(struct pmcd_region *region)
{
	for (int i = OF_THREAD; region->gates && i < OF_ALL; i++) {
		struct pmcd_gate *gate = region->gates->all[i];

		memset(gate->sums, 0, sizeof(gate->sums));
		gate->nr_spans = !!gate->nr_open;
		gate->lacks_some = false;
	}
}

static void fill_series(struct pmcd_series *series, const struct pmcd_gate *gate, unsigned int i)
{
	series->figure.value = gate->sums[1 + i];
	series->is_short = gate->sums[WALL] < gate->nr_spans * rough_ns;
	series->is_lower_bound = gate->lacks_some;
}

/* Gives @row what its own thread has seen. The caller has the lock, as for the next two. */
void pmcd_machine_fill_row(struct pmcd_row *row, const struct pmcd_region *region)
{
	const struct pmcd_region_group *group = &pmcd_region_settings.machine;

	for (unsigned int i = 0; region->gates && i < group->nr_counted; i++) {
		fill_series(&row->series[group->columns[i]], &region->gates->own, i);
		row->wall = region->gates->own.sums[WALL];
	}
}

/* After a reset a gate may have less than one of its threads, whose figure then stays. */
static void correct_row(struct pmcd_row *row, const struct pmcd_gate *gate)
{
	const struct pmcd_region_group *group = &pmcd_region_settings.machine;

	if (!gate || !row->is_of_several || !row->nr_series || gate->sums[WALL] < row->wall)
		return;
	row->wall = gate->sums[WALL];
	row->guesses_wall = false;
	for (unsigned int i = 0; i < group->nr_counted; i++)
		fill_series(&row->series[group->columns[i]], gate, i);
}

static void correct_inside(struct pmcd_row *outer, const struct pmcd_gate *gate)
{
	for (struct pmcd_row *row = outer->first_child; row; row = row->sibling) {
		const struct pmcd_gate *inner = *link_to(gate, row->name);

		correct_row(row, inner);
		if (gate && inner)
			correct_inside(row, inner);
	}
}

/* Gives the rows that several threads have what was counted while any of them was there. */
void pmcd_machine_correct(struct pmcd_report *paths, struct pmcd_report *names)
{
	const struct pmcd_gate *all = *link_to(&outermost, "");
	double outer_walls = 0;

	if (!all)
		return;
	correct_inside(&paths->root, all);
	correct_inside(&names->root, NULL);
	/* The total forgets nothing at a reset, and is of no use if it exceeds its parts. */
	for (struct pmcd_row *row = paths->root.first_child; row; row = row->sibling)
		outer_walls += row->wall;
	if (all->sums[WALL] > outer_walls)
		return;
	correct_row(&paths->root, all);
	correct_row(&names->root, all);
}

static void free_shared(struct pmcd_gate *gate)
{
	if (!gate)
		return;
	free_shared(gate->branches[0]);
	free_shared(gate->branches[1]);
	free(gate);
}

void pmcd_machine_stop(void)
{
	free_shared(pmcd_region_process.gates);
	pmcd_close(set);
}
