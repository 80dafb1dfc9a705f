// SPDX-License-Identifier: MIT
/*
 * Gathers a roofline from saved files. The reader's runs will not do for that: their times are
 * sums over the threads, while a rate goes by the wall clock.
 */
#include "base/util.h"
#include "plot/work.h"

/* No program does more, and sums and quotients of such amounts stay finite. */
#define MOST_AMOUNT	1e24

/**
 * struct part - the work of one region in one thread
 * @work: for that alone
 * @thread: a number that no other thread of any process has
 * @began: when the process started
 * @written: when it ended
 * @shared_bytes: bytes of the whole machine, which other threads may have seen too
 * @host: the number of that machine
 */
struct part {
	struct work work;
	size_t thread;
	double began;
	double written;
	double shared_bytes;
	size_t host;
};

static struct part *parts;
static size_t nr_parts, nr_threads;
static struct pmcd_texts hosts;

static const char *machine_in(const json_t *object)
{
	return text_or_null(json_object_get(object, "context"), "machine") ?: "";
}

static void add_roofs(struct roofline *roofline, const struct file *file, const json_t *object)
{
	const json_t *figures = member(file, object, "roofs", JSON_OBJECT), *warning;
	struct roofs roofs = {
		number_in(file, figures, "flops_per_second") / 1e9,
		number_in(file, figures, "bytes_per_second") / 1e9,
		number_or_zero(file, figures, "traffic_per_second") / 1e9,
		number_in(file, figures, "threads"), must(strdup(machine_in(object)))
	};

	if (fmin(roofs.flops, roofs.bytes) * 1e9 < 1 || roofs.nr_threads < 1)
		refuse(file->path, "has a roof of zero: run 'pmcdirect roofs' again");
	if (roofline->nr_roofs == MOST_ROOFS)
		refuse(file->path, "makes more than %d pairs of roofs: give fewer", MOST_ROOFS);
	roofs.traffic = fmax(roofs.traffic, roofs.bytes);
	roofline->roofs[roofline->nr_roofs++] = roofs;
	for_each_element(warning, file, object, "warnings", false)
		if (json_is_string(warning) && roofline->warnings.count < 3 * MOST_ROOFS)
			must(pmcd_add_text(&roofline->warnings, json_string_value(warning)));
}

/* The first of the @keys that the object @group has a usable amount for; or else 0. */
static double amount_in(const json_t *record, const char *group, const char * const *keys)
{
	for (; *keys; keys++) {
		double amount =
			json_number_value(json_object_get(json_object_get(record, group), *keys));

		if (amount > 1 / MOST_AMOUNT && amount < MOST_AMOUNT)
			return amount;
	}
	return 0;
}

#define AMOUNT(record, group, ...) \
	amount_in(record, group, (const char * const []){ __VA_ARGS__, NULL })

static bool has_others(const json_t *record)
{
	const char *event;
	json_t *count;

	json_object_foreach(json_object_get(record, "others"), event, count)
		if (json_number_value(count) > 0)
			return true;
	return json_is_true(json_object_get(record, "one_thread"));
}

/* Whether some event names a PMU other than those of the cores and of energy. */
static bool has_memory_controller(const json_t *record)
{
	static const char * const others[] = { "cpu", "armv", "power", "msr" };
	const char *event;
	json_t *count;

	json_object_foreach(json_object_get(record, "counts"), event, count) {
		bool is_controller = strchr(event, '/');

		for (size_t i = 0; i < ARRAY_SIZE(others); i++)
			is_controller &= !!strncmp(event, others[i], strlen(others[i]));
		if (is_controller)
			return true;
	}
	return false;
}

/* What the program declares goes before what was counted. */
static struct part part_of(const struct file *file, const json_t *process, const json_t *record)
{
	/* Where events take turns, a metric is that of one call. */
	double calls = json_is_true(json_object_get(process, "takes_turns")) ?
		       number_or_zero(file, record, "calls") : 1;
	struct part part = {
		.thread = nr_threads, number_or_zero(file, process, "began"),
		number_or_zero(file, process, "written")
	};
	struct work *work = &part.work;
	double flops, bytes;

	work->ns = AMOUNT(record, "counts", "time", "duration_time", "task-clock", "cpu-clock");
	work->flops = AMOUNT(record, "quantities", "flops", "operations", "ops");
	work->bytes = AMOUNT(record, "quantities", "bytes");
	work->has_others = has_others(record);
	flops = AMOUNT(record, "counts", "PAPI_FP_OPS") + AMOUNT(record, "others", "PAPI_FP_OPS");
	flops = work->flops ? 0 : flops ?: AMOUNT(record, "per_call", "PAPI_FP_OPS") * calls ?:
				  AMOUNT(record, "metrics", "gflops") * work->ns;
	bytes = work->bytes ? 0 : AMOUNT(record, "metrics", "memory_bytes") * calls;
	work->flops += flops;
	if (has_memory_controller(record))
		part.shared_bytes = bytes;
	else
		work->bytes += bytes;
	work->is_counted = flops || bytes;
	work->is_traffic = bytes;
	if (number_or_zero(file, record, "invalid"))
		work->doubt = "some of its samples are invalid";
	else if (json_array_size(json_object_get(record, "rough")))
		work->doubt = "it is rough, as the region is short";
	else if ((flops && json_is_true(json_object_get(record, "one_thread"))) ||
		 (bytes && !part.shared_bytes && work->has_others))
		work->doubt = "it lacks the work of other threads: put the region inside "
			      "the parallel part";
	return part;
}

/* What a region does inside one of the same name is in that one's figures already. */
static bool is_inside_namesake(const struct file *file, const json_t *record,
			       struct pmcd_texts *outer)
{
	const char *name = text_or_null(record, "name") ?: text_in(file, record, "path");
	double depth = number_or_zero(file, record, "depth");
	bool is_inside = false;

	while (outer->count > depth)
		free(outer->all[--outer->count]);
	for_each_in(known, outer->all, outer->count)
		is_inside |= !strcmp(*known, name);
	*(char **)must(pmcd_append(outer->all, outer->count)) = must(strdup(name));
	return is_inside;
}

static size_t host_of(const json_t *process)
{
	const char *id = must(pmcd_add_text(&hosts, text_or_null(process, "host") ?: ""));
	size_t number = 0;

	while (hosts.all[number] != id)
		number++;
	return number;
}

static void add_thread(const struct file *file, const json_t *process, const json_t *thread)
{
	size_t host = host_of(process);
	struct pmcd_texts outer = { };
	json_t *record;

	nr_threads++;
	for_each_element(record, file, thread, "regions", true) {
		struct part part = part_of(file, process, record);

		if (is_inside_namesake(file, record, &outer) ||
		    (!part.work.flops && !part.work.bytes && !part.shared_bytes))
			continue;
		part.host = host;
		part.work.name = must(strdup(outer.all[outer.count - 1]));
		if (number_or_zero(file, process, "processes") > 1)
			part.work.doubt = "'report' has added up the times of its processes: plot "
					  "their own files";
		*(struct part *)must(pmcd_append(parts, nr_parts)) = part;
	}
	for_each_in(name, outer.all, outer.count)
		free(*name);
	free(outer.all);
}

/* Returns whether @object is a pair of roofs, and so has nothing else to draw. */
bool add_to_roofline(struct roofline *roofline, const struct file *file, const json_t *object)
{
	size_t earlier = nr_threads;
	json_t *thread;

	if (json_object_get(object, "roofs")) {
		add_roofs(roofline, file, object);
		return true;
	}
	if (!json_object_get(object, "regions"))
		return false;
	if (*machine_in(object))
		must(pmcd_add_text(&roofline->machines, machine_in(object)));
	for_each_element(thread, file, object, "threads", false)
		add_thread(file, object, thread);
	if (nr_threads == earlier)
		add_thread(file, object, object);
	return false;
}

static int by_name_and_start(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return strcmp(a->work.name, b->work.name) ?:
	       (a->began > b->began) - (a->began < b->began) ?:
	       (a->thread > b->thread) - (a->thread < b->thread);
}

static int longest_first(const void *left, const void *right)
{
	const struct work *a = left, *b = right;

	return (a->ns < b->ns) - (a->ns > b->ns) ?: strcmp(a->name, b->name);
}

/*
 * Adds the parts from @first on whose processes lived at the same time, and returns the next.
 * Their threads are taken to have worked side by side, so the busiest of them sets the time.
 * Likewise, those of one host have all seen the same bytes of the whole machine.
 */
static const struct part *add_side_by_side(struct work *sum, const struct part *first)
{
	double until = first->began, ns = 0, longest = 0, shared = 0;
	double *of_host = must(calloc(hosts.count, sizeof(*of_host)));
	const struct part *part = first;
	size_t count = 0;

	for (; part < parts + nr_parts && part->began <= until; part++) {
		bool is_new = part == first || part->thread != part[-1].thread;

		if (strcmp(part->work.name, sum->name))
			break;
		count += is_new;
		shared = (is_new ? 0 : shared) + part->shared_bytes;
		of_host[part->host] = fmax(of_host[part->host], shared);
		ns = (is_new ? 0 : ns) + part->work.ns;
		longest = fmax(longest, ns);
		until = fmax(until, part->written);
		sum->flops += part->work.flops;
		sum->bytes += part->work.bytes;
		sum->has_others |= part->work.has_others;
		sum->is_counted |= part->work.is_counted;
		sum->is_traffic |= part->work.is_traffic;
		sum->doubt = sum->doubt ?: part->work.doubt;
	}
	sum->ns += longest;
	for_each_in(bytes, of_host, hosts.count)
		sum->bytes += *bytes;
	free(of_host);
	sum->nr_threads = count > sum->nr_threads ? count : sum->nr_threads;
	return part;
}

/* Regions go by name, since the threads of one parallel part have it under different paths. */
void finish_roofline(struct roofline *roofline)
{
	struct work *sum = NULL;

	if (!nr_parts)
		return;
	qsort(parts, nr_parts, sizeof(*parts), by_name_and_start);
	for (const struct part *part = parts; part < parts + nr_parts;) {
		if (!sum || strcmp(sum->name, part->work.name)) {
			sum = must(pmcd_append(roofline->works, roofline->nr_works));
			*sum = (struct work){ part->work.name };
		}
		part = add_side_by_side(sum, part);
	}
	qsort(roofline->works, roofline->nr_works, sizeof(*sum), longest_first);
}
