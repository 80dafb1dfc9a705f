/* SPDX-License-Identifier: MIT */
/*
 * The one model of results. A report has rows, which are cases, regions or commands, and each row
 * has a series for each event. Benchmarks, regions and stat fill it, and so does the command's
 * reader of saved files.
 */
#ifndef PMCD_RESULTS_MODEL_H
#define PMCD_RESULTS_MODEL_H

#include <math.h>

#include "lib/plan/plan.h"

/* Saved files name this. Versions 1 and 2 did not, and their fields are all in version 3. */
#define FORMAT_VERSION	3

/**
 * struct pmcd_figure - a number for the user
 * @value: NaN if there is none, as after a division by zero
 * @unit: such as "ns" or "%"; or "" for a plain count
 * @doubt: why @value cannot be relied on, or NULL
 */
struct pmcd_figure {
	double value;
	const char *unit;
	const char *doubt;
};

#define NO_FIGURE	((struct pmcd_figure){ NAN, "" })

/* The doubt of a figure that is smaller than the overhead of measuring it. */
extern const char *const pmcd_below_overhead;

static inline struct pmcd_figure pmcd_figure(double value, const char *unit)
{
	return (struct pmcd_figure){ value, unit };
}

/* A figure with the unit of @source, which is valid only if @source is. */
static inline struct pmcd_figure pmcd_like(struct pmcd_figure source, double value)
{
	return (struct pmcd_figure){ value, source.unit, source.doubt };
}

/* What one group of events has counted of a region, and in how many calls. */
struct pmcd_turns {
	double sum;
	uint64_t calls;
};

/**
 * struct pmcd_series - what one row has counted of one event
 * @figure: the median of a case's calls, the mean of a command's runs, or the total of a region
 *	or of intervals. Its value is NaN if the row lacks this event.
 * @own: of a region, the part of @figure that is in no region inside it
 * @others: what other threads counted meanwhile, outside regions of their own
 * @extent: @figure with @others, or more if the regions inside have more
 * @uncertainty: by how much the cost of the begins and ends may have been misjudged
 * @turns: where events take turns, what the column's group has counted
 * @samples: each call, run or interval in order, with NaN for one that is dropped. In a merged
 *	report, the figure of each part that has the row.
 * @nr_samples: the length of @samples
 * @most: in a merged report, the greatest figure of a part
 * @most_in: the name of that part
 * @nr_namesakes: in the first row of a name, how many rows of that name have this event
 * @is_steady: whether several calls all counted the same; in a merged report, in each part
 * @is_short: for an event of the whole machine, whether the calls are too short for its counter
 * @is_lower_bound: for such an event, whether @figure may lack a part
 * @by_host: for such an event in a merged report, the greatest figure of each host, or NaN
 * @nr_hosts: the length of @by_host
 */
struct pmcd_series {
	struct pmcd_figure figure;
	double own;
	double others;
	double extent;
	double uncertainty;
	struct pmcd_turns turns;
	double *samples;
	size_t nr_samples;
	double most;
	const char *most_in;
	unsigned int nr_namesakes;
	bool is_steady;
	bool is_short;
	bool is_lower_bound;
	double *by_host;
	size_t nr_hosts;
};

/**
 * struct pmcd_row - a case, a region, a command, or one CPU or thread of a command
 * @parent: the row round it. That of the outermost rows is the root, which has no name.
 * @name: with @parent and the next three, what tells it from all other rows
 * @parameter: in a sweep, its name; or NULL
 * @value: in a sweep, that of the parameter
 * @namesake: how many earlier rows have the same fields above
 * @depth: 0 for the root
 * @first_child: begins the list of the rows inside it, in the order of their adding
 * @last_child: the end of that list
 * @sibling: the next in that list
 * @branches: further rows of the report, by the bits of their hashes
 * @bytes: how many one call of a case deals with, or 0
 * @calls: how often a region began
 * @invalid: how many of its samples are left out
 * @unended: how many of its begins lacked their end
 * @stray_ends: how many of its ends lacked their begin
 * @overlaps: how many calls inside it have overlapped with others there
 * @quantities: MOST_QUANTITIES amounts that were declared in it and inside it, or NULL
 * @lacks_others: whether other threads ran, but were not read for it
 * @has_others: whether they were read in any part
 * @wall: the nanoseconds for which any thread was in the region, or 0 if its time tells that
 * @guesses_wall: whether that is only the longest time of one thread or process
 * @is_of_several: whether several threads or processes have the region
 * @nr_parts: in a merged report, how many parts have it
 * @nr_series: the length of @series
 * @series: by the columns of the report's plan; see pmcd_series_of()
 */
struct pmcd_row {
	struct pmcd_row *parent;
	const char *name;
	const char *parameter;
	uint64_t value;
	unsigned int namesake;
	unsigned int depth;
	struct pmcd_row *first_child;
	struct pmcd_row *last_child;
	struct pmcd_row *sibling;
	struct pmcd_row *branches[2];
	uint64_t bytes;
	uint64_t calls;
	uint64_t invalid;
	uint64_t unended;
	uint64_t stray_ends;
	uint64_t overlaps;
	double *quantities;
	bool lacks_others;
	bool has_others;
	double wall;
	bool guesses_wall;
	bool is_of_several;
	unsigned int nr_parts;
	unsigned int nr_series;
	struct pmcd_series *series;
};

enum pmcd_report_kind { OF_BENCHMARK, OF_REGIONS, OF_RUNS, OF_INTERVALS };

enum {
	CONTEXT_MACHINE, CONTEXT_ARCHITECTURE, CONTEXT_KERNEL, CONTEXT_COMPILER, CONTEXT_COUNTING,
	CONTEXT_LIBRARY, NR_CONTEXT_FIELDS
};

/* What saved results say about where they come from. A field that is unknown is empty. */
struct pmcd_context {
	char fields[NR_CONTEXT_FIELDS][128];
};

/* Texts of which no two are alike. */
struct pmcd_texts {
	char **all;
	size_t count;
};

/**
 * struct pmcd_report - the results of one run, or of several together. It starts as zeros.
 * @kind: what made them
 * @plan: the events and the metrics, which several reports may share
 * @context: the machine
 * @warnings: what may have spoilt the figures
 * @root: the row round all others, which for regions has their total
 * @index: begins the tree that finds a row by its name
 * @nr_parts: how many reports have been merged into this one
 * @host: tells the machines of a job apart, from 0 on
 * @takes_turns: whether its regions counted their events in several groups
 * @is_by_name: whether it has a row for each name of a region, and not for each path
 * @signal: the one that ended its program, or 0
 * @exit_status: what its program gave exit(), or 0 if that is unknown
 * @ends: of intervals, the seconds at the end of each as samples
 */
struct pmcd_report {
	enum pmcd_report_kind kind;
	const struct pmcd_plan *plan;
	struct pmcd_context context;
	struct pmcd_texts warnings;
	struct pmcd_row root;
	struct pmcd_row *index;
	size_t nr_parts;
	size_t host;
	bool takes_turns;
	bool is_by_name;
	int signal;
	int exit_status;
	struct pmcd_series ends;
};

/* Each row comes before those inside it. */
#define for_each_row(row, report) \
	for (struct pmcd_row *row = (report)->root.first_child; row; row = pmcd_next_row(row))

/* model.c. Whatever allocates returns NULL or false if there is no memory. */
struct pmcd_row *pmcd_next_row(const struct pmcd_row *row);
struct pmcd_row *pmcd_find_row(const struct pmcd_report *report, struct pmcd_row key);
struct pmcd_row *pmcd_need_row(struct pmcd_report *report, struct pmcd_row key);
char *pmcd_path_of(const struct pmcd_row *row);
const struct pmcd_series *pmcd_series_of(const struct pmcd_row *row, unsigned int column);
struct pmcd_series *pmcd_need_series(const struct pmcd_report *report, struct pmcd_row *row,
				     unsigned int column);
bool pmcd_add_sample(struct pmcd_series *series, double sample);
char *pmcd_add_text(struct pmcd_texts *texts, const char *text);
bool pmcd_merge_totals(struct pmcd_report *into, const struct pmcd_report *part);
bool pmcd_merge_report(struct pmcd_report *into, const struct pmcd_report *part, const char *name);
bool pmcd_add_quantity(struct pmcd_row *row, unsigned int index, double amount);
bool pmcd_add_up_row(const struct pmcd_report *report, struct pmcd_row *sum,
		     const struct pmcd_row *row);
const char *pmcd_sibling_warning(const struct pmcd_report *report);
struct pmcd_figure pmcd_metric_of(const struct pmcd_report *report, const struct pmcd_row *row,
				  const struct pmcd_derived *derived);
void pmcd_free_report(struct pmcd_report *report);

static inline bool pmcd_has_event(const struct pmcd_row *row, unsigned int column)
{
	return !isnan(pmcd_series_of(row, column)->figure.value);
}

/* It is NaN if the row has declared none of it. */
static inline double pmcd_quantity_of(const struct pmcd_row *row, unsigned int index)
{
	return row->quantities && row->quantities[index] ? row->quantities[index] : NAN;
}

/* machine.c. These two are the doubts of a series that is short, or that is a lower bound. */
extern const char *const pmcd_too_short;
extern const char *const pmcd_lower_bound;

bool pmcd_has_machine_events(const struct pmcd_plan *plan);
bool pmcd_merge_by_host(struct pmcd_series *sum, const struct pmcd_series *part, size_t host);
const char *pmcd_machine_doubt(const struct pmcd_series *series);
void pmcd_finish_machine_event(struct pmcd_row *row, unsigned int event);
void pmcd_put_machine_note(FILE *to, const struct pmcd_plan *plan);

/* What files say under "scope". It is NULL for an event of threads or CPUs. */
static inline const char *pmcd_scope_word(const struct pmcd_column *column)
{
	return column->is_of_machine ? "machine" : NULL;
}

/* context.c. After the first of these calls, the others are safe in a signal handler. */
extern const char * const pmcd_context_names[NR_CONTEXT_FIELDS];
void pmcd_context_prepare(void);
int pmcd_mpi_rank(void);
void pmcd_context_find(struct pmcd_context *context, const char *compiler, unsigned int properties);

#endif
