// SPDX-License-Identifier: MIT
/* What pmcdirect stat writes: for people, in perf's -x form, or as JSON. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <math.h>
#include <pmcdirect_text.h>
#include <string.h>

#include "doctor/findings.h"
#include "stat/report.h"

#define NOT_COUNTED	"<not counted>"
#define TIME		PMCD_MAX_EVENTS		/* in place of an event's index */

static uint64_t value_of(const struct reading *reading, unsigned int event)
{
	return event == TIME ? reading->nanoseconds : reading->counts[event];
}

/* Rounded, and exact however large. */
static uint64_t mean_of(const struct report *report, unsigned int event)
{
	uint64_t whole = 0, rest = report->nr_readings / 2;

	for (unsigned int i = 0; i < report->nr_readings; i++) {
		whole += value_of(&report->readings[i], event) / report->nr_readings;
		rest += value_of(&report->readings[i], event) % report->nr_readings;
	}
	return whole + rest / report->nr_readings;
}

/* As for perf: the standard error of the mean, in percent of it. */
static double spread_of(const struct report *report, unsigned int event)
{
	double mean = 0, squares = 0, runs = report->nr_readings;

	for (unsigned int i = 0; i < report->nr_readings; i++)
		mean += value_of(&report->readings[i], event) / runs;
	for (unsigned int i = 0; i < report->nr_readings; i++)
		squares += pow(value_of(&report->readings[i], event) - mean, 2);
	return mean && runs > 1 ? 100 * sqrt(squares / (runs - 1) / runs) / mean : 0;
}

/* The modes and cores in which that event counts @generic, or 0 if it counts another. */
static unsigned int modes_of(const struct report *report, unsigned int index, uint64_t generic)
{
	struct pmcd_event event;

	if (pmcd_parse_event(pmcd_event_name(report->set, index), &event) ||
	    event.type != PMCD_TYPE_HARDWARE || event.config != generic)
		return 0;
	return event.flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL | PMCD_EVENT_PMU_MASK);
}

/* NAN unless that event is instructions, and cycles were counted in the same modes and cores. */
static double per_cycle(const struct report *report, unsigned int event)
{
	unsigned int modes = modes_of(report, event, PERF_COUNT_HW_INSTRUCTIONS);

	for (unsigned int i = 0; modes && !report->fault && i < pmcd_nr_events(report->set); i++)
		if (modes_of(report, i, PERF_COUNT_HW_CPU_CYCLES) == modes && mean_of(report, i))
			return (double)mean_of(report, event) / mean_of(report, i);
	return NAN;
}

static void print_time(FILE *to, uint64_t nanoseconds, int width)
{
	fprintf(to, "%*" PRIu64 ".%09" PRIu64, width, nanoseconds / 1000000000,
		nanoseconds % 1000000000);
}

/* perf shows task-clock in milliseconds, and everything else as it is counted. */
static const char *unit_of(const struct report *report, unsigned int index)
{
	struct pmcd_event event;

	return !pmcd_parse_event(pmcd_event_name(report->set, index), &event) &&
	       event.type == PMCD_TYPE_SOFTWARE &&
	       event.config == PERF_COUNT_SW_TASK_CLOCK ? "msec" : "";
}

static void print_count(const struct report *report, unsigned int event, int width)
{
	if (report->fault)
		fprintf(report->to, "%*s", width, NOT_COUNTED);
	else if (*unit_of(report, event))
		fprintf(report->to, "%*.2f", width, mean_of(report, event) / 1e6);
	else
		fprintf(report->to, "%*" PRIu64, width, mean_of(report, event));
}

static void print_line(const struct report *report, unsigned int event)
{
	bool has_ratio = !isnan(per_cycle(report, event));
	bool has_spread = report->nr_readings > 1 && !report->fault;
	const char *unit = unit_of(report, event);
	FILE *to = report->to;

	if (report->at)
		print_time(to, report->at, 6);
	print_count(report, event, *unit ? 19 - strlen(unit) : 20);
	fprintf(to, "%s%s  ", *unit ? " " : "", unit);
	pmcd_put_plain(to, pmcd_event_label(report->set, event), has_ratio || has_spread ? 24 : 0);
	if (has_ratio)
		fprintf(to, " # %6.2f insn per cycle", per_cycle(report, event));
	if (has_spread)
		fprintf(to, "%*s( +- %5.2f%% )", has_ratio ? 2 : 26, "", spread_of(report, event));
	putc('\n', to);
}

static void print_heading(const struct report *report)
{
	FILE *to = report->to;

	fputs("\n Counts for ", to);
	if (report->cpus) {
		fputs("CPUs ", to);
		pmcd_put_plain(to, report->cpus, 0);
	}
	for (char **word = report->command; !report->cpus && *word; word++) {
		putc(word == report->command ? '\'' : ' ', to);
		pmcd_put_plain(to, *word, 0);
		fputs(word[1] ? "" : "'", to);
	}
	if (report->nr_readings > 1)
		fprintf(to, ", the mean of %u runs", report->nr_readings);
	fputs(report->properties & PMCD_UNFILTERED ? ":\n\n" :
	      " (user mode, unless a name says otherwise):\n\n", to);
}

static void print_text(const struct report *report)
{
	if (!report->at)
		print_heading(report);
	for (unsigned int event = 0; event < pmcd_nr_events(report->set); event++)
		print_line(report, event);
	if (report->at)
		return;

	putc('\n', report->to);
	print_time(report->to, mean_of(report, TIME), 10);
	fputs("  seconds time elapsed", report->to);
	if (report->nr_readings > 1)
		fprintf(report->to, "%30s( +- %5.2f%% )", "", spread_of(report, TIME));
	fputs("\n\n", report->to);
}

/* [time,] count, unit, event, [spread,] nanoseconds counted, percent counted, metric, its unit. */
static void print_fields(const struct report *report, unsigned int event)
{
	const char *next = report->separator;
	FILE *to = report->to;

	if (report->at) {
		print_time(to, report->at, 6);
		fputs(next, to);
	}
	print_count(report, event, 0);
	fprintf(to, "%s%s%s", next, unit_of(report, event), next);
	pmcd_put_csv(to, pmcd_event_label(report->set, event), next);
	if (report->repeated)
		fprintf(to, "%s%.2f%%", next, report->fault ? 0 : spread_of(report, event));
	fprintf(to, "%s%" PRIu64 "%s%s%s", next, mean_of(report, TIME), next,
		report->fault ? "0.00" : "100.00", next);
	if (isnan(per_cycle(report, event)))
		fprintf(to, "%s\n", next);
	else
		fprintf(to, "%.2f%sinsn per cycle\n", per_cycle(report, event), next);
}

static void print_json_event(const struct report *report, unsigned int event)
{
	FILE *to = report->to;

	fputs(event ? ",{\"name\":" : "{\"name\":", to);
	pmcd_put_json(to, pmcd_event_label(report->set, event));
	if (report->fault) {
		fputs(",\"count\":null,\"spread_percent\":null,\"counts\":[]}", to);
		return;
	}
	fprintf(to, ",\"count\":%" PRIu64 ",\"spread_percent\":%.4f,\"counts\":[",
		mean_of(report, event), spread_of(report, event));
	for (unsigned int i = 0; i < report->nr_readings; i++)
		fprintf(to, "%s%" PRIu64, i ? "," : "", report->readings[i].counts[event]);
	fputs("]}", to);
}

static void print_json(const struct report *report)
{
	double ratio = NAN;
	FILE *to = report->to;

	fputs("{\"command\":[", to);
	for (char **word = report->command; *word; word++) {
		fputs(word == report->command ? "" : ",", to);
		pmcd_put_json(to, *word);
	}
	fputs("],\"cpus\":", to);
	pmcd_put_json(to, report->cpus);
	fputs(report->at ? ",\"interval_end\":" : "", to);
	if (report->at)
		print_time(to, report->at, 0);
	else
		fprintf(to, ",\"exit_status\":%d,\"failed_runs\":%u", report->status,
			report->nr_failed);
	fprintf(to, ",\"runs\":%u,\"seconds\":", report->nr_readings);
	print_time(to, mean_of(report, TIME), 0);

	fputs(",\"events\":[", to);
	for (unsigned int event = 0; event < pmcd_nr_events(report->set); event++) {
		print_json_event(report, event);
		ratio = isnan(ratio) ? per_cycle(report, event) : ratio;
	}
	fputs("],\"instructions_per_cycle\":", to);
	if (isnan(ratio))
		fputs("null", to);
	else
		fprintf(to, "%.4f", ratio);
	fprintf(to, ",\"through_perf\":%s,\"unfiltered\":%s,\"cut_short\":%s,\"error\":",
		report->properties & PMCD_THROUGH_PERF ? "true" : "false",
		report->properties & PMCD_UNFILTERED ? "true" : "false",
		report->properties & PMCD_CUT_SHORT ? "true" : "false");
	pmcd_put_json(to, report->fault);
	fputs("}\n", to);
}

void print_report(const struct report *report)
{
	if (report->json) {
		print_json(report);
	} else if (report->separator) {
		for (unsigned int event = 0; event < pmcd_nr_events(report->set); event++)
			print_fields(report, event);
	} else {
		print_text(report);
	}
	fflush(report->to);
}
