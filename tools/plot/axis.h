/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_PLOT_AXIS_H
#define PMCD_TOOLS_PLOT_AXIS_H

#include "plot/canvas.h"

/**
 * struct axis - where values go on the page
 * @from: the place where it begins
 * @to: the place of @most
 * @unit: as for short_number()
 * @least: the least value above zero, which is INFINITY before the first
 * @most: the greatest
 * @has_zero: whether zero is among the values. A logarithmic axis then has a place for it.
 * @logarithmic: whether equal factors get equal room
 * @step: the distance between two ticks, or on a logarithmic axis their factor
 */
struct axis {
	double from;
	double to;
	const char *unit;
	double least;
	double most;
	bool has_zero;
	bool logarithmic;
	double step;
};

enum axis_flags { FROM_ZERO = 1, ONLY_LINEAR = 2, ONLY_LOGARITHMIC = 4 };

struct number {
	char text[32];
};

struct axis new_axis(double from, double to, const char *unit);
void include_value(struct axis *axis, double value);
void finish_axis(struct axis *axis, enum axis_flags flags);
double place_of(const struct axis *axis, double value);
struct number short_number(double value, const char *unit);
void draw_x_axis(struct canvas *canvas, const struct axis *axis, double top, const char *caption);
void draw_y_axis(struct canvas *canvas, const struct axis *axis, double left, double right,
		 const char *caption);

#endif
