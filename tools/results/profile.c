// SPDX-License-Identifier: MIT
/* Reads and checks saved profiles. */
#include <string.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "common/event_list.h"
#include "results/profile.h"

#define MOST_WARNINGS	100

struct saved_profile *saved_profiles;
size_t nr_saved_profiles;

static __attribute__((noreturn)) void refuse_list(const struct file *file, const char *key)
{
	refuse(file->path, "has wrong \"%s\": give the file as pmcdirect wrote it", key);
}

static void read_event(struct saved_profile *profile, const struct file *file, const json_t *record)
{
	struct saved_event *event = must(pmcd_append(profile->events, profile->nr_events));

	if (profile->nr_events > MOST_EVENTS)
		refuse_list(file, "events");
	*event = (struct saved_event){
		.name = must(strdup(text_in(file, record, "name"))),
		.unit = strcmp(text_or_null(record, "unit") ?: "", "ns") ? "" : "ns",
		.samples = number_in(file, record, "samples"),
		.count = number_in(file, record, "count"),
	};
}

static void read_function(struct saved_profile *profile, const struct file *file,
			  const json_t *record)
{
	struct saved_function *function =
		must(pmcd_append(profile->functions, profile->nr_functions));
	size_t count = 0;
	json_t *share;

	function->name = must(strdup(text_in(file, record, "name")));
	function->object = must(strdup(text_in(file, record, "object")));
	function->shares = must(calloc(profile->nr_events, sizeof(*function->shares)));
	for_each_element(share, file, record, "events", true) {
		if (count == profile->nr_events)
			refuse_list(file, "events");
		function->shares[count++] = (struct share){
			.count = number_in(file, share, "count"),
			.self = number_in(file, share, "self_percent"),
			.margin = number_in(file, share, "margin_percent"),
			.total = number_or_zero(file, share, "total_percent"),
		};
	}
	if (count != profile->nr_events)
		refuse_list(file, "events");
}

static void read_stack(struct saved_profile *profile, const struct file *file, const json_t *record)
{
	struct saved_stack stack = { .counts = must(calloc(profile->nr_events, sizeof(double))) };
	size_t count = 0;
	json_t *value;

	for_each_element(value, file, record, "frames", true) {
		double index = count_of(file, value, "frames");

		if (index >= profile->nr_functions || index != (size_t)index)
			refuse_list(file, "frames");
		*(size_t *)must(pmcd_append(stack.frames, stack.depth)) = index;
	}
	for_each_element(value, file, record, "counts", true) {
		if (count == profile->nr_events)
			refuse_list(file, "counts");
		stack.counts[count++] = count_of(file, value, "counts");
	}
	if (!stack.depth || count != profile->nr_events)
		refuse_list(file, stack.depth ? "counts" : "frames");
	*(struct saved_stack *)must(pmcd_append(profile->stacks, profile->nr_stacks)) = stack;
}

bool keep_profile(const struct file *file, const json_t *object)
{
	struct saved_profile *profile;
	json_t *one;

	if (!json_object_get(object, "functions") && !json_object_get(object, "stacks"))
		return false;
	profile = must(pmcd_append(saved_profiles, nr_saved_profiles));
	*profile = (struct saved_profile){ file->path };
	profile->has_callers = json_is_true(json_object_get(object, "has_callers"));
	for_each_element(one, file, object, "command", false)
		if (!profile->program && json_is_string(one))
			profile->program = must(strdup(last_part_of(json_string_value(one))));
	for_each_element(one, file, object, "events", true)
		read_event(profile, file, one);
	if (!profile->nr_events)
		refuse_list(file, "events");
	for_each_element(one, file, object, "functions", true)
		read_function(profile, file, one);
	for_each_element(one, file, object, "stacks", true)
		read_stack(profile, file, one);
	for_each_element(one, file, object, "warnings", false)
		if (json_is_string(one) && profile->warnings.count < MOST_WARNINGS)
			must(pmcd_add_text(&profile->warnings, json_string_value(one)));
	return true;
}

void check_only_profiles(bool has_others)
{
	if (nr_saved_profiles && has_others)
		refuse(saved_profiles->path, "is a profile, and goes only with other profiles");
}

/* A name that was sampled in user mode alone has got ":u". */
static void choose_one(struct saved_profile *profile, const char *name)
{
	char of_user[MAX_EVENT_TEXT + 8] = "", *present = NULL;
	bool is_there = false;

	pmcd_add_modes(name, "u", of_user, sizeof(of_user));
	for_each_in(event, profile->events, profile->nr_events) {
		if (!strcasecmp(event->name, name) || !strcasecmp(event->name, of_user)) {
			event->is_chosen = true;
			is_there = true;
		}
		present = append_events(present, event->name);
	}
	if (!is_there)
		refuse(profile->path, "has no event '%s': give -e some of %s", name, present);
	free(present);
}

/* Without a @list, all events are chosen. */
void choose_sampled(const char *list)
{
	for_each_profile(profile) {
		struct pmcd_name_list names = { list };
		char name[MAX_EVENT_TEXT + 1];
		enum pmcd_list_step step;

		for_each_in(event, profile->events, profile->nr_events)
			event->is_chosen = !list;
		while ((step = pmcd_name_list_next(&names, name, sizeof(name))) != PMCD_LIST_END)
			choose_one(profile, step == PMCD_LIST_NAME ? name : list);
	}
}

static int by_count(const void *left, const void *right, void *event)
{
	const struct saved_function *a = *(void * const *)left, *b = *(void * const *)right;
	double of_a = a->shares[*(size_t *)event].count, of_b = b->shares[*(size_t *)event].count;

	return (of_a < of_b) - (of_a > of_b) ?: (a > b) - (a < b);
}

struct saved_function **rank_functions(const struct saved_profile *profile, size_t event,
				       size_t *count)
{
	struct saved_function **ranked = must(calloc(profile->nr_functions + 1, sizeof(*ranked)));

	*count = 0;
	for_each_in(function, profile->functions, profile->nr_functions)
		if (function->shares[event].count)
			ranked[(*count)++] = function;
	qsort_r(ranked, *count, sizeof(*ranked), by_count, &event);
	return ranked;
}
