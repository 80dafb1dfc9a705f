// SPDX-License-Identifier: MIT
/* Chooses the range and the ticks of an axis, and draws them. */
#include <math.h>

#include "plot/axis.h"

#define TICKS		6
/* A range of more than this factor gets a logarithmic axis. */
#define WIDE_RANGE	30

struct axis new_axis(double from, double to)
{
	return (struct axis){ from, to, INFINITY, 0 };
}

void include_value(struct axis *axis, double value)
{
	axis->least = fmin(axis->least, value);
	axis->most = fmax(axis->most, value);
}

/* Widens the range to whole ticks. */
void finish_axis(struct axis *axis, bool from_zero)
{
	double rough, power;

	axis->logarithmic = axis->least >= 0.001 && axis->most > WIDE_RANGE * axis->least;
	if (axis->logarithmic) {
		axis->least = pow(10, floor(log10(axis->least)));
		axis->most *= 1.3;
		axis->step = pow(10, ceil(log10(axis->most / axis->least) / (2 * TICKS)));
		return;
	}

	/* If all values are nearly equal, start at zero, or the ticks would need many digits. */
	if (from_zero || axis->most - axis->least <= axis->most / 1e4)
		axis->least = 0;
	rough = fmax(axis->most - axis->least, axis->most ? 0.001 : 1) / TICKS;
	power = pow(10, floor(log10(rough)));
	axis->step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
	axis->least = fmax(0, ceil(axis->least / axis->step - 1.2)) * axis->step;
	axis->most = floor(axis->most / axis->step + 1) * axis->step;
}

/* A value outside the range is placed at the nearer end of the axis. */
double place_of(const struct axis *axis, double value)
{
	double part = axis->logarithmic ? log(value / axis->least) / log(axis->most / axis->least) :
					  (value - axis->least) / (axis->most - axis->least);

	return axis->from + fmin(fmax(part, 0), 1) * (axis->to - axis->from);
}

struct number short_number(double value)
{
	const char *prefix = " kMGTPE";
	struct number number;

	for (; value >= (*prefix == ' ' ? 10000 : 1000) && prefix[1]; value /= 1000)
		prefix++;
	snprintf(number.text, sizeof(number.text), "%.6g%.*s", value, *prefix != ' ', prefix);
	return number;
}

#define for_each_tick(value, axis)							\
	for (double value = (axis)->least; value <= (axis)->most * (1 + 1 / 1e9);	\
	     value = (axis)->logarithmic ? value * (axis)->step : value + (axis)->step)

void draw_x_axis(struct canvas *canvas, const struct axis *axis, double top, double bottom)
{
	for_each_tick(value, axis) {
		use_grey(canvas, 0.88);
		draw_line(canvas, place_of(axis, value), top, place_of(axis, value), bottom);
		use_grey(canvas, 0.35);
		draw_text(canvas, place_of(axis, value), bottom + LINE_HEIGHT * 0.7, CENTER,
			  INFINITY, short_number(value).text);
	}
}

void draw_y_axis(struct canvas *canvas, const struct axis *axis, double left, double right)
{
	for_each_tick(value, axis) {
		use_grey(canvas, 0.88);
		draw_line(canvas, left, place_of(axis, value), right, place_of(axis, value));
		use_grey(canvas, 0.35);
		draw_text(canvas, left - 6, place_of(axis, value), RIGHT, INFINITY,
			  short_number(value).text);
	}
}
