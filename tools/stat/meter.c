// SPDX-License-Identifier: MIT
/* Reads the sets, and turns what they have counted into each subject's samples. */
#include <sys/param.h>

#include "base/child.h"
#include "base/util.h"
#include "stat/meter.h"

static size_t nr_tallies(const struct sets *sets)
{
	return sets->subjects.nr_sources * sets->nr_passes;
}

/* A sum that has a minus can fall by a few. */
static void add_difference(struct tally *sum, const struct tally *now, const struct tally *before,
			   unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		sum->counts[i] += MAX(now->counts[i], before->counts[i]) - before->counts[i];
	sum->times.enabled += now->times.enabled - before->times.enabled;
	sum->times.running += now->times.running - before->times.running;
}

void read_meter(struct meter *meter, struct results *results)
{
	const struct sets *sets = results->sets;
	struct tally *before = meter->latest;
	uint64_t time = now();

	if (!read_sets(sets, meter->next) && !results->fault)
		results->fault = in_users_words(pmcd_error());
	results->properties |= properties_of(sets);
	for (size_t i = 0; i < sets->nr_passes; i++)
		if (sets->all[i])
			results->rough_ns = MAX(results->rough_ns, pmcd_rough_ns(sets->all[i]));
	if (results->properties & PMCD_CUT_SHORT)
		results->fault = "a set-user-ID or unreadable program ran, and was not counted: "
				 "count as the user that it runs as, or use -a";
	meter->latest = meter->next;
	meter->next = before;
	for (size_t i = 0; meter->is_on && i < nr_tallies(sets); i++) {
		unsigned int count = sets->passes[i % sets->nr_passes].count;

		add_difference(&meter->run.tallies[i], &meter->latest[i], &before[i], count);
		add_difference(&meter->interval.tallies[i], &meter->latest[i], &before[i], count);
	}
	meter->run.elapsed += meter->is_on ? time - meter->read_at : 0;
	meter->interval.elapsed += meter->is_on ? time - meter->read_at : 0;
	/* With many sets a reading takes a while, which is no part of a command's time. */
	meter->read_at = meter->is_on ? time : now();
}

/* Call this when the sets are open. The meter is then off. */
void start_meter(struct meter *meter, struct results *results)
{
	size_t count = nr_tallies(results->sets);
	struct tally *room = meter->run.tallies ?: must(calloc(4 * count, sizeof(*room)));

	memset(room, 0, 4 * count * sizeof(*room));
	*meter = (struct meter){
		.run = { room }, .interval = { room + count },
		.latest = room + 2 * count, .next = room + 3 * count
	};
	read_meter(meter, results);
}

/* One subject's part of one pass. */
struct portion {
	double counts[PMCD_MAX_EVENTS];
	struct pmcd_times times;
	uint32_t counted;	/* a bit for each event that is counted for the subject */
};

static void note_counted(struct portion *portion, const struct pmcd *set, int cpu)
{
	for (unsigned int i = 0; i < PMCD_MAX_EVENTS; i++)
		portion->counted |= (uint32_t)(!set || pmcd_is_counted_on(set, i, cpu)) << i;
}

static void add_tally(struct portion *portion, const struct tally *tally,
		      const struct pmcd_plan *plan, const struct pmcd_pass *pass)
{
	for (unsigned int i = 0; i < pass->count; i++)
		/* The same time passes for all of a subject's sources. */
		if (!portion->counts[i] ||
		    !pmcd_is_software(&plan->columns[pass->columns[i]], PMCD_SOFTWARE_TIME))
			portion->counts[i] += tally->counts[i];
	portion->times.enabled += tally->times.enabled;
	portion->times.running += tally->times.running;
}

/* A count of part of the time stands for all of it, as for perf. */
static double scaled(const struct results *results, const struct portion *portion,
		     const struct pmcd_column *column, unsigned int index)
{
	if (!takes_turns(column) || portion->times.running >= portion->times.enabled)
		return portion->counts[index];
	if (!portion->times.running)
		return NAN;
	return results->sets->request->is_unscaled ? portion->counts[index] :
	       round(portion->counts[index] * portion->times.enabled / portion->times.running);
}

static void store_pass(const struct stretch *stretch, struct results *results, unsigned int run,
		       unsigned int number)
{
	const struct subjects *subjects = &results->sets->subjects;
	struct portion *portions = must(calloc(subjects->count + 1, sizeof(*portions)));
	const struct pmcd_pass *pass = &results->sets->passes[number];
	const struct pmcd_plan *plan = results->report.plan;
	struct portion *known = &portions[subjects->count];

	for (size_t i = 0; i < subjects->nr_sources; i++) {
		const struct tally *tally =
			&stretch->tallies[i * results->sets->nr_passes + number];

		add_tally(&portions[subjects->sources[i].subject], tally, plan, pass);
		note_counted(&portions[subjects->sources[i].subject],
			     results->sets->all[subjects->sources[i].target *
						results->sets->nr_passes + number],
			     subjects->sources[i].cpu);
		if (subjects->sources[i].is_known)
			add_tally(known, tally, plan, pass);
	}
	for (size_t subject = 0; subject < subjects->count; subject++) {
		bool is_rest = subjects->has_later_threads && subject + 1 == subjects->count;

		store_times(results, subject, pass, run, portions[subject].times);
		for (unsigned int i = 0; i < pass->count; i++) {
			const struct pmcd_column *column = &plan->columns[pass->columns[i]];
			double count = scaled(results, &portions[subject], column, i);

			if (is_rest && !pmcd_is_software(column, PMCD_SOFTWARE_TIME))
				count -= scaled(results, known, column, i);
			store_sample(&results->rows[subject]->series[pass->columns[i]], run,
				     !stretch->elapsed || !(portions[subject].counted >> i & 1) ?
				     NAN : count < 0 ? 0 : count);
		}
	}
	free(portions);
}

/* Stores it as that run of the passes that are open, and empties it. */
void store_stretch(struct stretch *stretch, struct results *results, unsigned int run)
{
	for (unsigned int i = 0; i < results->sets->nr_passes; i++)
		store_pass(stretch, results, run, i);
	store_cost(results, run, ELAPSED, stretch->elapsed);
	memset(stretch->tallies, 0, nr_tallies(results->sets) * sizeof(*stretch->tallies));
	stretch->elapsed = 0;
}
