// SPDX-License-Identifier: MIT
/* Adds up the threads' regions, and sends the report where it belongs. It is safe in a handler. */
#include <time.h>

#include "lib/regions/summary.h"

static bool have_other_threads_run(void)
{
	struct timespec all = { }, own = { };

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
	return all.tv_sec != own.tv_sec ? all.tv_sec > own.tv_sec : all.tv_nsec > own.tv_nsec;
}

static void mark_lone_lines(struct pmcd_report *report, bool others_matter)
{
	for_each_row(row, report)
		row->lacks_others = others_matter && row->calls && !row->has_others;
}

static bool take_threads(struct pmcd_process_report *process)
{
	const struct pmcd_report *further = &pmcd_region_process.further_threads;
	size_t count = 0;

	for_each_thread(thread)
		count++;
	process->threads = pmcd_realloc(NULL, (count + 1) * sizeof(*process->threads));
	if (!process->threads)
		return false;
	process->nr_threads = count + !!further->nr_parts;
	process->threads[count] = (struct pmcd_thread_report){ };
	if (further->nr_parts &&
	    (!pmcd_merge_report(&process->threads[count].report, further, NULL) ||
	     !pmcd_finish_regions(&process->threads[count].report)))
		return false;
	for_each_thread(thread) {
		struct pmcd_thread_report *one = &process->threads[--count];

		one->id = thread->id;
		one->name = thread->name;
		if (!pmcd_report_thread(&one->report, thread, true))
			return false;
	}
	return true;
}

static bool sum_up(struct pmcd_process_report *process)
{
	bool others_matter = !pmcd_region_settings.is_time_only && have_other_threads_run();

	if (!take_threads(process))
		return false;
	for_each_in(thread, process->threads, process->nr_threads) {
		if (!pmcd_merge_report(&process->sum, &thread->report, thread->name) ||
		    !pmcd_add_by_name(&process->names, &thread->report, thread->name))
			return false;
		mark_lone_lines(&thread->report, others_matter);
	}
	pmcd_machine_correct(&process->sum, &process->names);
	mark_lone_lines(&process->sum, others_matter);
	mark_lone_lines(&process->names, others_matter);
	pmcd_context_find(&process->sum.context, NULL, pmcd_region_process.properties);
	return pmcd_finish_regions(&process->sum) && pmcd_finish_regions(&process->names);
}

/* Returns whether the file was written. If not, errno says why. */
static bool write_file(const struct pmcd_process_report *process, const char *path)
{
	static bool (* const printers[])(FILE *, const struct pmcd_process_report *) = {
		[AS_TABLE]	= pmcd_print_region_tables,
		[AS_CSV]	= pmcd_print_region_csv,
		[AS_JSON]	= pmcd_print_region_json,
	};
	FILE *to = pmcd_open_stream(path, process->sum.signal);
	enum pmcd_format format = pmcd_format_of(path);
	bool has_memory;

	if (!to)
		return false;
	if (format == AS_TABLE)
		pmcd_print_run(to, path);
	has_memory = printers[format](to, process);
	if (!pmcd_finish_stream())
		return false;
	errno = ENOMEM;
	return has_memory;
}

static void send_report(const struct pmcd_process_report *process)
{
	int err;
	const char *path = pmcd_claim_output(FOR_REGIONS, &err);
	FILE *to;

	if (path && !err && !write_file(process, path))
		err = errno;
	to = pmcd_open_stream(NULL, process->sum.signal);
	errno = err;
	if (err)
		pmcd_complain_of_output(to, path);
	if (err || !path)
		pmcd_print_region_tables(to, process);
	else
		pmcd_print_region_notes(to, process);
}

/* The caller has the lock. */
void pmcd_region_write_report(int signal)
{
	/* It is too large for the stack of whichever thread gets a signal. */
	static struct pmcd_process_report process;
	struct pmcd_arena memory = { };

	memset(&process, 0, sizeof(process));
	process.sum.signal = signal;
	process.sum.exit_status = pmcd_region_process.exit_status;
	pmcd_use_arena(&memory);
	if (sum_up(&process))
		send_report(&process);
	else
		fputs("pmcdirect: there is no memory for the report of the regions\n",
		      pmcd_open_stream(NULL, signal));
	pmcd_finish_stream();
	pmcd_use_arena(NULL);
	pmcd_free_arena(&memory);
}
