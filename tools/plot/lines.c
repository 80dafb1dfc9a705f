// SPDX-License-Identifier: MIT
/* A line for each case over the values of a sweep, or for each run over its intervals. */
#include <math.h>

#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define TICKS_WIDTH	100
#define HEIGHT		240
#define KEY_WIDTH	44
/* More markers than this would only thicken their line. */
#define MOST_MARKERS	40
/* These two and NR_COLORS have no common factor, so all of their combinations come up. */
#define NR_MARKERS	6
#define NR_DASHES	5
#define NR_STYLES	(NR_COLORS * NR_MARKERS * NR_DASHES)

/* Strokes the current path. The dashes change each time that the colors begin again. */
static void stroke_in_style(struct canvas *canvas, size_t style)
{
	static const double dashes[NR_DASHES][4] = {
		{ }, { 6, 3, 6, 3 }, { 1.5, 2.5, 1.5, 2.5 }, { 7, 2, 1.5, 2 }, { 3, 6, 3, 6 },
	};
	const double *dash = dashes[style / NR_COLORS % NR_DASHES];

	use_color(canvas, style, 1);
	cairo_save(canvas->cairo);
	cairo_set_dash(canvas->cairo, dash, *dash ? 4 : 0, 0);
	cairo_set_line_width(canvas->cairo, 1.5);
	cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_BEVEL);
	cairo_stroke(canvas->cairo);
	cairo_restore(canvas->cairo);
}

void draw_marker(struct canvas *canvas, size_t style, double x, double y, bool is_hollow)
{
	/* A circle, a square, two triangles with a diamond between them, and a star. */
	static const struct shape {
		int corners;
		double turn, radius[2];
	} shapes[NR_MARKERS] = {
		{ 12, 0, { 2.6, 2.6 } }, { 4, 0.5, { 3.3, 3.3 } }, { 3, 0, { 3.6, 3.6 } },
		{ 4, 0, { 3.4, 3.4 } }, { 3, 0.5, { 3.6, 3.6 } }, { 10, 0, { 4, 1.6 } },
	};
	const struct shape *shape = &shapes[style % NR_MARKERS];

	for (int i = 0; i < shape->corners; i++) {
		double angle = 2 * M_PI * (i + shape->turn) / shape->corners;

		cairo_line_to(canvas->cairo, x + shape->radius[i % 2] * sin(angle),
			      y - shape->radius[i % 2] * cos(angle));
	}
	cairo_close_path(canvas->cairo);
	if (is_hollow)
		use_grey(canvas, 1);
	cairo_fill_preserve(canvas->cairo);
	use_color(canvas, style, 1);
	cairo_stroke(canvas->cairo);
}

static void draw_trace(struct canvas *canvas, const struct axis *x, const struct axis *y,
		       const struct trace *trace, size_t style)
{
	size_t stride = trace->nr_points > MOST_MARKERS ? trace->nr_points / 12 : 1;
	double column = NAN, low = 0, high = 0;

	for_each_point(point, trace) {
		double at = place_of(x, point->x);

		/* Within one column of the page, only a point that extends the line can be seen. */
		if (floor(at) == column && !(point->y < low || point->y > high))
			continue;
		low = floor(at) == column ? fmin(low, point->y) : point->y;
		high = floor(at) == column ? fmax(high, point->y) : point->y;
		column = isnan(point->y) ? NAN : floor(at);
		if (isnan(point->y))
			cairo_new_sub_path(canvas->cairo);
		else
			cairo_line_to(canvas->cairo, at, place_of(y, point->y));
	}
	stroke_in_style(canvas, style);

	/* Each line has its markers at other points, so that equal lines do not hide each other. */
	for_each_point(point, trace) {
		size_t index = point - trace->points;
		bool begins_doubt = point->doubt && (!index || !point[-1].doubt);

		if (!isnan(point->y) && (begins_doubt || !((index + style * stride / 5) % stride)))
			draw_marker(canvas, style, place_of(x, point->x), place_of(y, point->y),
				    point->doubt);
	}
}

static char *legend_of(struct canvas *canvas, const struct trace *trace)
{
	struct marks marks = { };

	for_each_point(point, trace)
		mark_doubt(canvas, &marks, point->doubt);
	return text_of("%s%s", trace->label, marks.text);
}

/* It has as many columns as the longest name allows. */
static void draw_legend(struct canvas *canvas, const struct panel *panel)
{
	double width = 0, x = MARGIN, height = 0;

	for_each_trace(trace, panel) {
		char *text = legend_of(canvas, trace);

		width = fmin(fmax(width, KEY_WIDTH + width_of(canvas, text) + MARGIN), INNER_WIDTH);
		free(text);
	}
	for (size_t i = 0; i < panel->count; i++, x += width) {
		char *text = legend_of(canvas, &panel->traces[i]);

		if (x + width > MARGIN + INNER_WIDTH) {
			x = MARGIN;
			canvas->y += height;
		}
		cairo_move_to(canvas->cairo, x, canvas->y + LINE_HEIGHT / 2.0);
		cairo_rel_line_to(canvas->cairo, KEY_WIDTH - 6, 0);
		stroke_in_style(canvas, i);
		draw_marker(canvas, i, x + KEY_WIDTH / 2 - 3, canvas->y + LINE_HEIGHT / 2.0, false);
		use_grey(canvas, 0);
		height = draw_wrapped(canvas, x + KEY_WIDTH, canvas->y, width - KEY_WIDTH, text);
		free(text);
	}
	canvas->y += height + 4;
}

void draw_lines(struct canvas *canvas, const struct panel *panel)
{
	struct axis x = new_axis(MARGIN + TICKS_WIDTH, PAGE_WIDTH - 2 * MARGIN,
				 panel->parameter ? "" : "ns");
	struct axis y = new_axis(canvas->y + HEIGHT, canvas->y, panel->unit);
	enum axis_flags flags = panel->parameter ? 0 : FROM_ZERO | ONLY_LINEAR;

	for_each_trace(trace, panel) {
		for_each_point(point, trace) {
			include_value(&x, point->x);
			include_value(&y, point->y);
		}
	}
	finish_axis(&x, flags);
	finish_axis(&y, flags | FROM_ZERO);
	canvas->y += HEIGHT;
	draw_x_axis(canvas, &x, y.to, panel->parameter ?: "time since the start");
	draw_y_axis(canvas, &y, x.from, x.to, panel->caption);
	for_each_trace(trace, panel)
		draw_trace(canvas, &x, &y, trace, trace - panel->traces);
	draw_legend(canvas, panel);
	if (panel->count > NR_STYLES)
		draw_remark(canvas, "The styles begin again after %d lines.", NR_STYLES);
	if (canvas->nr_doubts)
		draw_remark(canvas, "A point that is in doubt is hollow, or missing.");
}
