// SPDX-License-Identifier: MIT
/* A histogram for each case, on one axis. */
#include <math.h>

#include "base/util.h"
#include "lib/results/statistics.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define MOST_NAME_WIDTH	240
#define MEDIANS_WIDTH	100
#define BAR_HEIGHT	24
#define BINS		120
/* The slowest samples would squeeze all others into one bar, so they get the last bar. */
#define SHOWN		0.98

static void include_samples(struct axis *axis, struct trace *trace)
{
	size_t last;

	include_value(axis, trace->points->y);
	trace->nr_samples = pmcd_sort(trace->samples, trace->nr_samples);
	if (!trace->nr_samples)
		return;
	last = ceil(SHOWN * (trace->nr_samples - 1));
	/* Where the least is zero, those just above it are noise, and would only add decades. */
	include_value(axis, *trace->samples);
	/* If the event is rare, the few samples that have it are all that there is to see. */
	include_value(axis, trace->samples[last] ?: trace->samples[trace->nr_samples - 1]);
}

/* Returns how many samples lie beyond the axis. */
static size_t draw_histogram(struct canvas *canvas, const struct axis *axis,
			     const struct trace *trace, double bottom)
{
	double width = (axis->to - axis->from) / BINS, bins[BINS] = { }, fullest = 0;
	size_t beyond = 0;

	for (size_t i = 0; i < trace->nr_samples; i++) {
		int bin = fmin((place_of(axis, trace->samples[i]) - axis->from) / width, BINS - 1);

		fullest = fmax(fullest, ++bins[bin]);
		beyond += trace->samples[i] > axis->most ||
			  (trace->samples[i] > 0 && trace->samples[i] < axis->least);
	}
	for (int bin = 0; bin < BINS; bin++)
		if (bins[bin])
			draw_box(canvas, axis->from + bin * width, bottom, width,
				 -fmax(1.5, BAR_HEIGHT * bins[bin] / fullest));
	return beyond;
}

static void draw_median(struct canvas *canvas, const struct axis *axis, const struct point *median,
			double bottom)
{
	struct marks marks = { };
	char *text;

	mark_doubt(canvas, &marks, median->doubt);
	text = text_of("%s%s", short_number(median->y, axis->unit).text, marks.text);
	draw_text(canvas, PAGE_WIDTH - MARGIN, bottom - LINE_HEIGHT / 2.0, RIGHT, INFINITY, text);
	free(text);
	if (!isnan(median->y))
		draw_line(canvas, place_of(axis, median->y), bottom, place_of(axis, median->y),
			  bottom + 5);
}

void draw_distributions(struct canvas *canvas, const struct panel *panel)
{
	struct axis axis = new_axis(0, PAGE_WIDTH - MARGIN - MEDIANS_WIDTH, panel->unit);
	double top = canvas->y, names = 0;
	size_t beyond = 0;

	for_each_trace(trace, panel) {
		include_samples(&axis, trace);
		names = fmin(fmax(names, width_of(canvas, trace->label) + 1), MOST_NAME_WIDTH);
	}
	axis.from = MARGIN + names + MARGIN;
	finish_axis(&axis, 0);

	draw_text(canvas, PAGE_WIDTH - MARGIN, top, RIGHT, INFINITY, "median");
	for_each_trace(trace, panel) {
		double bottom = canvas->y + 4 + BAR_HEIGHT;

		use_color(canvas, trace->source, 0.85);
		beyond += draw_histogram(canvas, &axis, trace, bottom);
		use_grey(canvas, 0);
		canvas->y = bottom - LINE_HEIGHT;
		canvas->y += draw_wrapped(canvas, MARGIN, canvas->y, names, trace->label) + 6;
		draw_median(canvas, &axis, trace->points, bottom);
	}
	draw_x_axis(canvas, &axis, top, panel->caption);
	if (beyond)
		draw_remark(canvas, "The outermost bars include %zu sample%s beyond the axis.",
			    beyond, beyond > 1 ? "s" : "");
}
