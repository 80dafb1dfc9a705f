// SPDX-License-Identifier: MIT
/* Opens and closes a set. This is the one place that chooses which way counts each event. */
#include "lib/base/clock.h"
#include "lib/shim/device/device.h"
#include "lib/shim/perf/perf.h"
#include "lib/shim/sets/sets.h"

enum source { COUNTERS, TIME, KERNEL, MACHINE };

/* The module reads x86's clocks as it does counters. perf keeps them among the kernel's events. */
static enum source source_of(const struct pmcd_event *event, bool has_module)
{
	if (event->type == PMCD_TYPE_SOFTWARE && event->config == PMCD_SOFTWARE_TIME)
		return TIME;
	if (pmcd_is_of_machine(event))
		return MACHINE;
	return pmcd_is_kernels(event) || (event->type == PMCD_TYPE_CLOCK && !has_module) ?
	       KERNEL : COUNTERS;
}

/* Picks the events for the set's next part, and returns whether there are any. */
static bool pick_events(struct pmcd *set, enum source source, struct pmcd_request *request)
{
	const struct pmcd_events *all = &set->events.all;
	struct pmcd_events *picked = &request->events;
	unsigned int first = set->first_term[set->nr_parts];

	picked->count = 0;
	for (unsigned int i = 0; i < all->count; i++) {
		if (source_of(&all->events[i], !request->why_not) != source)
			continue;
		set->term_of[i] = first + (source == TIME ? 0 : picked->count);
		picked->events[picked->count] = all->events[i];
		picked->names[picked->count++] = all->names[i];
	}
	if (source == TIME)
		set->time_term = first;
	return picked->count;
}

/* Takes over the part that an open has put behind the others, whether or not that failed. */
static int add_part(struct pmcd *set, int err)
{
	struct pmcd_part **part = &set->parts[set->nr_parts];

	if (!err) {
		set->nr_parts++;
		set->first_term[set->nr_parts] = set->first_term[set->nr_parts - 1] +
						 (*part)->nr_terms;
	} else if (*part) {
		(*part)->way->close(*part);
		*part = NULL;
	}
	return err;
}

static int open_counters(struct pmcd *set, struct pmcd_request *request)
{
	bool is_exclusive = request->config.flags & PMCD_EXCLUSIVE;
	const struct pmcd_extras *extras = &request->extras;
	int err = 0;

	if (extras->takes_turns || extras->through_perf || extras->cgroup ||
	    (extras->has_guardian && !pick_events(set, COUNTERS, request)))
		request->why_not = MODULE_IS_UNFIT;
	else
		err = pmcd_choose_backend(&request->fd, &request->why_not);
	if (err)
		return err;
	if (!request->why_not) {
		if (!pick_events(set, COUNTERS, request)) {
			close(request->fd);
			return 0;
		}
		err = add_part(set, pmcd_open_module_part(set->parts, request));
		/* That is no refusal of the request: the module has no such scope here. */
		if ((request->config.refusal.reason != PMCD_REASON_NO_TRACEPOINTS &&
		     request->config.refusal.reason != PMCD_REASON_NO_HOOK) ||
		    pmcd_backend_is_chosen() || is_exclusive)
			return err;
		request->why_not = MODULE_LACKS_TRACEPOINTS;
	}

	if (is_exclusive)
		return pmcd_fail_for_module(request->why_not, "perf has no exclusive sets");
	return pick_events(set, COUNTERS, request) ?
	       add_part(set, pmcd_open_perf_part(set->parts, request, PERF_FOR_COUNTERS)) : 0;
}

static int open_parts(struct pmcd *set, struct pmcd_request *request)
{
	bool needs_kernel, has_counters;
	int err;

	/* The clock's rate is measured first, or the totals would count that work. */
	if (pick_events(set, TIME, request))
		pmcd_clock_start();
	needs_kernel = request->events.count < set->events.all.count;
	err = needs_kernel ? open_counters(set, request) : 0;
	has_counters = set->nr_parts;
	if (!err && !has_counters && request->config.flags & PMCD_EXCLUSIVE)
		return pmcd_fail(EINVAL, "the kernel's events are on no counter: leave "
				 "PMCD_EXCLUSIVE out");

	if (!err && pick_events(set, TIME, request)) {
		err = pmcd_open_time_part(set->parts + has_counters, &request->config);
		err = add_part(set, err);
		set->time = set->parts[has_counters];
	}
	if (!err && pick_events(set, KERNEL, request))
		err = add_part(set, pmcd_open_perf_part(&set->parts[set->nr_parts], request,
							has_counters ? PERF_BESIDE_COUNTERS :
								       PERF_FOR_KERNEL));
	if (!err && pick_events(set, MACHINE, request)) {
		err = add_part(set, pmcd_open_machine_part(&set->parts[set->nr_parts], request));
		set->machine = err ? NULL : set->parts[set->nr_parts - 1];
	}
	return err;
}

static bool is_clock(const struct pmcd *set, unsigned int event)
{
	return set->events.all.events[event].type == PMCD_TYPE_CLOCK ||
	       pmcd_is_kernels(&set->events.all.events[event]);
}

/* Call this for the events in turn, until it says no. */
static bool is_its_own_term(const struct pmcd *set, unsigned int event)
{
	return event < set->events.count && set->term_of[event] == event &&
	       set->events.first[event + 1] == event + 1 && set->events.weights[event] == 1;
}

/* Gives the inline code the first part's view, for each kind of read that can use it. */
static void fill_head(struct pmcd *set)
{
	unsigned int count = set->events.count, nr_same = 0;
	struct pmcd_part *part = set->parts[0];
	struct pmcd__head *head = &set->head;
	uint32_t clock_terms = 0;

	for (unsigned int i = 0; i < set->events.all.count; i++)
		if (set->term_of[i] < part->nr_terms && is_clock(set, i))
			clock_terms |= 1U << set->term_of[i];
	for (; nr_same < part->nr_terms && is_its_own_term(set, nr_same); nr_same++)
		set->nr_direct += set->nr_direct == nr_same && !is_clock(set, nr_same);
	set->is_one_part = nr_same == count;
	set->is_plain = !set->time && !set->machine && !set->events.has_sums;
	set->is_simple = set->nr_parts == 1 && !part->confirm;

	head->further = part->is_watched ? PMCD__WATCHED : 0;
	for (unsigned int i = 1; i < part->nr_terms; i++)
		head->further |= PMCD__HAS_TERM(i);
	if (part->is_watched)
		head->nr_unrolled = 1;
	else if (part->nr_terms <= PMCD__UNROLLED && clock_terms <= 1)
		head->nr_unrolled = part->nr_terms;
	head->any = part->view;
	head->no_clock_first = PMCD__CLOCK_NEEDS_TEST && clock_terms & 1 ? pmcd_blank_view :
									    part->view;
	for (unsigned int n = 1; n < ARRAY_SIZE(head->totals); n++)
		head->totals[n] = n <= set->nr_direct ? part->view : pmcd_blank_view;
	head->totals[0] = count <= PMCD__UNROLLED ? head->totals[count] : pmcd_blank_view;
	part->head = head;
}

static void get_ready(struct pmcd *set, bool may_take_samples)
{
	static unsigned int opened;
	struct pmcd_snapshot snapshot;

	set->id = __atomic_add_fetch(&opened, 1, __ATOMIC_RELAXED);
	fill_head(set);
	for (unsigned int i = 0; i < set->nr_parts; i++) {
		struct pmcd_part *part = set->parts[i];

		if (part != set->time && !pmcd_inline_read_agrees(set, part)) {
			part->properties |= PMCD_READS_BY_SYSCALL;
			pmcd_change_view(part, pmcd_blank_view);
		}
		set->properties |= part->properties;
	}
	if (set->machine && set->nr_parts == 1U + !!set->time)
		set->properties |= PMCD_THROUGH_PERF;
	if (set->nr_parts > 1)
		set->properties &= ~PMCD_TIME_ONLY;

	/* The first use of a page, or of a function in libc, would add to the first sample. */
	if (may_take_samples) {
		pmcd_start(set, &snapshot);
		pmcd_stop(set, &snapshot);
	}
	/* Now, and not first in a signal handler: see error.c. */
	pmcd_error();
}

static bool needs_counters(const struct pmcd *set)
{
	for (unsigned int i = 0; i < set->events.all.count; i++)
		if (!pmcd_is_kernels(&set->events.all.events[i]))
			return true;
	return false;
}

/* On x86 PMCD_EVENT_FORCE also lets an exclusive set use any counter: no table vouches for it. */
static void doubt_tables(struct pmcd_event_list *list UNUSED)
{
#if defined(__x86_64__) || defined(__i386__)
	for (unsigned int i = 0; i < list->all.count; i++)
		if (list->vouched >> i & 1)
			list->all.events[i].flags &= ~PMCD_EVENT_FORCE;
#endif
}

/* The caller closes *@set, also after a failure. */
static int open_set(struct pmcd **set, const char *events, const struct pmcd_options *options,
		    const struct pmcd_extras *extras, uint32_t more_flags)
{
	struct pmcd_request request;
	uint8_t cpus[MAX_CPUS / 8];
	int err;

	*set = malloc(sizeof(**set));
	if (!*set)
		return pmcd_fail_for_memory(ENOMEM);
	memset(*set, 0, offsetof(struct pmcd, events));
	err = pmcd_parse_events(events, &(*set)->events) ?:
	      pmcd_make_config(options, !(more_flags & PMCD_CHECK_ONLY) && needs_counters(*set),
			       cpus, &request.config);
	if (err)
		return err;
	if (request.config.flags & PMCD_EXCLUSIVE)
		doubt_tables(&(*set)->events);
	(*set)->scope = request.config.scope;
	request.config.flags |= more_flags;
	request.extras = *extras;
	request.why_not = MODULE_IS_USABLE;
	return open_parts(*set, &request);
}

int pmcd_open_with(struct pmcd **set, const char *events, const struct pmcd_options *options,
		   const struct pmcd_extras *extras)
{
	int err;

	if (!set)
		return pmcd_fail(EINVAL, "there is nowhere to put the set: pass the address of a "
				 "struct pmcd *");
	err = open_set(set, events, options, extras, 0);
	if (err) {
		pmcd_close(*set);
		*set = NULL;
	} else {
		get_ready(*set, !extras->is_lenient);
	}
	return err;
}

int pmcd_open(struct pmcd **set, const char *events, const struct pmcd_options *options)
{
	return pmcd_open_with(set, events, options, &(struct pmcd_extras){ });
}

int pmcd_check_with(const char *events, const struct pmcd_options *options,
		    const struct pmcd_extras *extras)
{
	struct pmcd *set;
	int err = open_set(&set, events, options, extras, PMCD_CHECK_ONLY);

	pmcd_close(set);
	return err;
}

int pmcd_check(const char *events, const struct pmcd_options *options)
{
	return pmcd_check_with(events, options, &(struct pmcd_extras){ });
}

/* Of its counters, as of the latest read. They are zeros unless it takes turns. */
struct pmcd_times pmcd_times_of(const struct pmcd *set)
{
	return set->parts[0]->times;
}

/* The nanoseconds below which a measurement is PMCD_ROUGH, or 0. */
uint64_t pmcd_rough_ns(const struct pmcd *set)
{
	return set->machine ? set->machine->rough_ns : 0;
}

static unsigned int term_in(const struct pmcd *set, unsigned int part, unsigned int index)
{
	return set->term_of[set->events.first[index]] - set->first_term[part];
}

/* An event of the whole machine is in the share of one CPU of each socket. */
bool pmcd_is_counted_on(const struct pmcd *set, unsigned int index, int cpu)
{
	return !pmcd_event_is_of_machine(set, index) ||
	       pmcd_has_box_on(set->machine, term_in(set, set->nr_parts - 1, index), cpu);
}

/* For a tracepoint. */
int pmcd_filter_event(struct pmcd *set, unsigned int index, const char *filter)
{
	unsigned int part = set->nr_parts - 1 - !!set->machine;

	return pmcd_perf_filter(set->parts[part], term_in(set, part, index), filter);
}

void pmcd_close(struct pmcd *set)
{
	for (unsigned int i = 0; set && i < set->nr_parts; i++)
		set->parts[i]->way->close(set->parts[i]);
	free(set);
}

unsigned int pmcd_properties(const struct pmcd *set)
{
	for (unsigned int i = 0; i < set->nr_parts; i++) {
		struct pmcd_part *part = set->parts[i];

		if (part->way->is_cut_short && part->way->is_cut_short(part))
			return set->properties | PMCD_CUT_SHORT;
	}
	return set->properties;
}

unsigned int pmcd_nr_events(const struct pmcd *set)
{
	return set->events.count;
}

const char *pmcd_event_name(const struct pmcd *set, unsigned int index)
{
	return index < set->events.count ? set->events.names[index] : NULL;
}

const char *pmcd_event_label(const struct pmcd *set, unsigned int index)
{
	return index < set->events.count ? set->events.labels[index] : NULL;
}

const char *pmcd_event_unit(const struct pmcd *set, unsigned int index)
{
	return index < set->events.count ?
	       pmcd_unit_for(&set->events.all.events[set->events.first[index]]) : NULL;
}

int pmcd_event_is_of_machine(const struct pmcd *set, unsigned int index)
{
	return index < set->events.count &&
	       pmcd_is_of_machine(&set->events.all.events[set->events.first[index]]);
}
