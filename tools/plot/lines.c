// SPDX-License-Identifier: MIT
/* A line for each case over the values of a sweep, or for each file over its intervals. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define TICKS_WIDTH	50
#define LEGEND_WIDTH	170
#define HEIGHT		220
/* More points than this would only thicken their line. */
#define MOST_DOTS	100

struct point {
	double x;
	double y;
	size_t line;
};

static int by_line_and_x(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return a->line != b->line ? (a->line > b->line) - (a->line < b->line) :
				    (a->x > b->x) - (a->x < b->x);
}

/* A line is known by the index of its first trace. Returns how many points there are. */
static size_t find_points(struct point **points, const struct trace *traces, size_t count)
{
	size_t found = 0, line = 0;

	for (size_t i = 0; i < count; i++)
		found += traces[i].series->ends ? traces[i].series->nr_samples : 1;
	*points = must(calloc(found + 1, sizeof(**points)));

	found = 0;
	for (size_t i = 0; i < count; i++) {
		const struct series *series = traces[i].series;

		if (series->ends || traces[i].file != traces[line].file ||
		    strcmp(traces[i].name, traces[line].name))
			line = i;
		if (!series->ends)
			(*points)[found++] = (struct point){ series->value, series->figure, line };
		for (size_t n = 0; series->ends && n < series->nr_samples; n++)
			(*points)[found++] = (struct point){ series->ends[n], series->samples[n],
							     line };
	}
	qsort(*points, found, sizeof(**points), by_line_and_x);
	return found;
}

static void draw_points(struct canvas *canvas, const struct axis *x, const struct axis *y,
			const struct point *points, size_t count)
{
	cairo_set_line_width(canvas->cairo, 1.6);
	cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_ROUND);
	for (size_t i = 0; i < count; i++)
		cairo_line_to(canvas->cairo, place_of(x, points[i].x), place_of(y, points[i].y));
	cairo_stroke(canvas->cairo);
	cairo_set_line_width(canvas->cairo, 1);
	for (size_t i = 0; count <= MOST_DOTS && i < count; i++) {
		cairo_arc(canvas->cairo, place_of(x, points[i].x), place_of(y, points[i].y), 2.5, 0,
			  2 * M_PI);
		cairo_fill(canvas->cairo);
	}
}

void draw_lines(struct canvas *canvas, const struct trace *traces, size_t count)
{
	const char *parameter = traces->series->parameter;
	struct axis x = new_axis(MARGIN + TICKS_WIDTH, PAGE_WIDTH - MARGIN - LEGEND_WIDTH), y;
	struct point *points;
	size_t nr_points = find_points(&points, traces, count), nr_lines = 0;

	draw_title(canvas, traces->series->event,
		   parameter ? "the median of one call" : "in each interval");
	y = new_axis(canvas->y + HEIGHT, canvas->y);
	for (size_t i = 0; i < nr_points; i++) {
		include_value(&x, points[i].x);
		include_value(&y, points[i].y);
	}
	/* Intervals get linear axes. Including zero keeps an axis from becoming logarithmic. */
	if (!parameter) {
		include_value(&x, 0);
		include_value(&y, 0);
	}
	finish_axis(&x, false);
	finish_axis(&y, true);
	draw_x_axis(canvas, &x, y.to, y.from);
	draw_y_axis(canvas, &y, x.from, x.to);
	draw_text(canvas, (x.from + x.to) / 2, y.from + 1.7 * LINE_HEIGHT, CENTER, x.to - x.from,
		  parameter ?: "seconds");

	for (size_t start = 0, end = 0; start < nr_points; start = end, nr_lines++) {
		double legend = y.to + (nr_lines + 0.5) * LINE_HEIGHT;

		while (end < nr_points && points[end].line == points[start].line)
			end++;
		use_color(canvas, nr_lines, 1);
		draw_points(canvas, &x, &y, points + start, end - start);
		draw_box(canvas, x.to + 14, legend - 2, 14, 4);
		use_grey(canvas, 0);
		draw_text(canvas, x.to + 34, legend, LEFT, LEGEND_WIDTH - 34,
			  traces[points[start].line].name);
	}
	canvas->y += fmax(HEIGHT + 2 * LINE_HEIGHT, nr_lines * LINE_HEIGHT) + MARGIN;
	free(points);
}
