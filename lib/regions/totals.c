// SPDX-License-Identifier: MIT
/* What a program can do with its regions while it runs: declare work, read them and reset them. */
#include "lib/regions/regions.h"
#include "lib/results/regions.h"

/* Returns the calling thread, or NULL if it has had no region. Either way it has to resume. */
static struct pmcd_region_thread *pause_thread(struct pmcd_pause *pause)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;

	pmcd_thread_pause(thread, pause);
	if (!pause->is_valid)
		return pmcd_known_thread();
	if (thread->current->parent)
		pmcd_need_cost(thread, CALL_MISS);
	thread->current->tally.detours++;
	thread->current->tally.odd_detours++;
	return thread;
}

/* Returns -1 if there are too many. The names never change once a thread has seen them. */
static int find_quantity(struct pmcd_region_thread *thread, const char *name)
{
	struct pmcd_quantities *quantities = &pmcd_region_settings.plan.quantities;
	int index;

	for (unsigned int i = 0; i < MOST_QUANTITIES; i++)
		if (thread->known_quantities & 1U << i && !strcmp(quantities->names[i], name))
			return i;
	pmcd_region_lock();
	index = pmcd_need_quantity(quantities, name);
	if (index >= 0)
		pmcd_region_process.is_declared[index] = true;
	pmcd_region_unlock();
	thread->known_quantities |= index < 0 ? 0 : 1U << index;
	return index;
}

static void complain_once(const char *why)
{
	static bool has_complained;

	if (!__atomic_test_and_set(&has_complained, __ATOMIC_RELAXED))
		pmcd_tell("a call of pmcd_region_add() is ignored, as %s", why);
}

void pmcd_region_add(const char *quantity, double amount)
{
	struct pmcd_pause pause;
	struct pmcd_region_thread *thread = pause_thread(&pause);
	int index = thread && quantity ? find_quantity(thread, quantity) : -1;

	if (!thread || !thread->current->parent)
		complain_once("its thread is in no region: move it into one");
	else if (index < 0)
		complain_once("there may be eight quantities, with names of up to 63 bytes");
	else if (!isfinite(amount))
		complain_once("the amount is no number");
	else
		thread->current->tally.quantities[index] += amount;
	pmcd_thread_resume(thread, &pause);
}

static int copy_totals(const struct pmcd_report *names, const char *name,
		       struct pmcd_region_total *totals, unsigned int most)
{
	const struct pmcd_row *row =
		pmcd_find_row(names, (struct pmcd_row){ (struct pmcd_row *)&names->root, name });
	const struct pmcd_row none = { };
	unsigned int count = 0;

	row = row ?: &none;
	for_each_shown(i, names->plan) {
		struct pmcd_turns turns = pmcd_turns_of(names, row, i);

		if (count < most)
			totals[count] = (struct pmcd_region_total){
				names->plan->columns[i].label, turns.calls ? turns.sum : 0,
				pmcd_series_of(row, i)->others, turns.calls,
				pmcd_is_rough(names, row, i)
			};
		count++;
	}
	return count;
}

static int read_totals(const struct pmcd_region_thread *thread, const char *name,
		       struct pmcd_region_total *totals, unsigned int most)
{
	struct pmcd_report paths, names = { };
	struct pmcd_arena arena = { };
	int result;

	pmcd_region_lock();
	pmcd_use_arena(&arena);
	result = pmcd_report_thread(&paths, thread, false) &&
		 pmcd_add_by_name(&names, &paths, NULL) && pmcd_finish_regions(&names) ?
		 copy_totals(&names, name, totals, most) : -ENOMEM;
	pmcd_use_arena(NULL);
	pmcd_region_unlock();
	pmcd_free_arena(&arena);
	return result < 0 ? pmcd_fail(ENOMEM, "there is no memory to add the regions up") : result;
}

static bool has_region(const struct pmcd_region_thread *thread, const char *name)
{
	for_each_region(region, &thread->tree)
		if (!strcmp(region->name, name))
			return true;
	return false;
}

int pmcd_region_read(const char *name, struct pmcd_region_total *totals, unsigned int most)
{
	struct pmcd_pause pause;
	struct pmcd_region_thread *thread = pause_thread(&pause);
	int result = thread && name && has_region(thread, name) ?
		     read_totals(thread, name, totals, totals ? most : 0) :
		     pmcd_fail(ENOENT, "this thread has had no region '%.80s': begin one first",
			       name ?: "");

	pmcd_thread_resume(thread, &pause);
	return result;
}

/* An end sets the sum anew from the start, so a call under way keeps what it has counted. */
static void reset(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	for_each_term(i) {
		struct pmcd_region_term *term = &region->terms[i];

		if (region->depth == 1)
			thread->forgotten[i] += term->sum - region->tally.samples * term->inner;
		term->start += term->sum;
		term->sum = 0;
		term->others = 0;
	}
	if (pmcd_takes_turns())
		memset(region->turns, 0,
		       pmcd_region_settings.plan.nr_columns * sizeof(*region->turns));
	pmcd_machine_reset(region);
	region->tally = (struct pmcd_region_tally){ };
	region->watched_time = 0;
	region->watching_time = 0;
}

static void reset_named(struct pmcd_region_thread *thread, struct pmcd_region *outer,
			const char *name)
{
	for (struct pmcd_region *region = outer->first_child; region; region = region->sibling) {
		bool is_meant = !name || !strcmp(region->name, name);

		if (is_meant)
			reset(thread, region);
		reset_named(thread, region, is_meant ? NULL : name);
	}
}

void pmcd_region_reset(const char *name)
{
	struct pmcd_pause pause;
	struct pmcd_region_thread *thread = pause_thread(&pause);

	if (thread) {
		pmcd_region_lock();
		reset_named(thread, thread->tree.root, name);
		pmcd_region_unlock();
	}
	pmcd_thread_resume(thread, &pause);
}
