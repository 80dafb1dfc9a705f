/* SPDX-License-Identifier: MIT */
/* The profiles that "pmcdirect record -o" has saved. */
#ifndef PMCD_TOOLS_RESULTS_PROFILE_H
#define PMCD_TOOLS_RESULTS_PROFILE_H

#include "lib/results/writer.h"
#include "results/reader.h"

/* @is_chosen says whether -e has named it, or was not given. */
struct saved_event {
	char *name;
	const char *unit;
	double samples;
	double count;
	bool is_chosen;
};

/* A function's part in one event. All but @count are percentages, and @total includes callees. */
struct share {
	double count;
	double self;
	double margin;
	double total;
};

/* @shares has an element for each event. */
struct saved_function {
	char *name;
	char *object;
	struct share *shares;
};

/* @frames are indices of functions, outermost first. @counts has an element for each event. */
struct saved_stack {
	size_t *frames;
	size_t depth;
	double *counts;
};

/* @program is the last part of the command's first word, or NULL. */
struct saved_profile {
	const char *path;
	char *program;
	bool has_callers;
	struct saved_event *events;
	size_t nr_events;
	struct saved_function *functions;
	size_t nr_functions;
	struct saved_stack *stacks;
	size_t nr_stacks;
	struct pmcd_texts warnings;
};

/* profile.c. All that keep_profile() has seen, in that order. */
extern struct saved_profile *saved_profiles;
extern size_t nr_saved_profiles;

#define for_each_profile(one)		for_each_in(one, saved_profiles, nr_saved_profiles)
#define for_each_chosen(one, profile)					\
	for_each_in(one, (profile)->events, (profile)->nr_events)	\
		if (one->is_chosen)

/* This suits preview_object. It returns false if @object is no profile. */
bool keep_profile(const struct file *file, const json_t *object);
void check_only_profiles(bool has_others);
void choose_sampled(const char *list);
/* The functions that have any count of @event, the greatest first. Free the array. */
struct saved_function **rank_functions(const struct saved_profile *profile, size_t event,
				       size_t *count);

/* functions.c */
void write_percent(struct pmcd_writer *writer, const char *key, double percent);
void write_count(struct pmcd_writer *writer, const char *key, double count, const char *unit);
void report_profiles(void);

/* gains.c */
void compare_profiles(bool in_json, bool in_markdown);

#endif
