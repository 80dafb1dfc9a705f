/* SPDX-License-Identifier: MIT */
/* Each of these draws one panel. */
#ifndef PMCD_TOOLS_PLOT_PANELS_H
#define PMCD_TOOLS_PLOT_PANELS_H

#include "plot/canvas.h"
#include "plot/work.h"
#include "results/profile.h"

/* A figure at the value of a sweep or the end of an interval. In a distribution, @x is 0. */
struct point {
	double x;
	double y;
	const char *doubt;
};

/**
 * struct trace - one line or one distribution
 * @name: that of its case or command
 * @label: @name, with that of its source if there are several
 * @source: the number of the operand that it is from
 * @last_run: the number, within that operand, of the last run that added to it
 * @points: by the time of drawing they are in order, and no two have the same x
 * @nr_points: at least 1
 * @samples: of a distribution, with NaN for those that are dropped
 * @nr_samples: the length of @samples
 */
struct trace {
	char *name;
	char *label;
	size_t source;
	size_t last_run;
	struct point *points;
	size_t nr_points;
	double *samples;
	size_t nr_samples;
};

/**
 * struct panel - the traces that share their axes
 * @event: what they have counted
 * @parameter: in a sweep, its name; or NULL
 * @unit: that of the figures, as for short_number()
 * @caption: what the figures are, such as "cycles per call"
 * @traces: in the order of drawing
 * @count: the length of @traces
 */
struct panel {
	const char *event;
	const char *parameter;
	const char *unit;
	char *caption;
	struct trace *traces;
	size_t count;
};

#define for_each_trace(one, panel)	for_each_in(one, (panel)->traces, (panel)->count)
#define for_each_point(one, trace)	for_each_in(one, (trace)->points, (trace)->nr_points)

void draw_distributions(struct canvas *canvas, const struct panel *panel);
void draw_lines(struct canvas *canvas, const struct panel *panel);
void draw_tree(struct canvas *canvas, const struct pmcd_report *report, unsigned int column);
void draw_profile(struct canvas *canvas, const struct saved_profile *profile);
void draw_roofline(struct canvas *canvas, const struct roofline *roofline);

/* lines.c. The marker is filled with the current color. */
void draw_marker(struct canvas *canvas, size_t style, double x, double y, bool is_hollow);

#endif
