// SPDX-License-Identifier: MIT
/* Chooses the range and the ticks of an axis, and draws them. */
#include <math.h>
#include <string.h>

#include "plot/axis.h"

#define TICKS		6
#define MOST_TICKS	16
/* A range of more than this factor gets a logarithmic axis. */
#define WIDE_RANGE	30
/* Nothing that was measured is so small, and the factors of the axis stay finite. */
#define NEARLY_ZERO	(1 / 1e30)
/* The room between zero and the rest of a logarithmic axis, as a part of its length. */
#define ZERO_GAP	0.08

struct axis new_axis(double from, double to, const char *unit)
{
	return (struct axis){ from, to, unit, INFINITY };
}

void include_value(struct axis *axis, double value)
{
	if (value < NEARLY_ZERO) {
		axis->has_zero = true;
	} else if (isfinite(value)) {
		axis->least = fmin(axis->least, value);
		axis->most = fmax(axis->most, value);
	}
}

/* Widens the range, so that no value lies at its very end. */
void finish_axis(struct axis *axis, enum axis_flags flags)
{
	double rough, power;

	axis->logarithmic = (flags & ONLY_LOGARITHMIC) ||
			    (!(flags & ONLY_LINEAR) && axis->most > WIDE_RANGE * axis->least);
	if (axis->logarithmic) {
		axis->least /= 1.3;
		axis->most *= 1.3;
		axis->step = pow(10, ceil(log10(axis->most / axis->least) / (TICKS + 2)));
		return;
	}

	/* If all values are nearly equal, start at zero, or the ticks would need many digits. */
	if ((flags & FROM_ZERO) || axis->has_zero || axis->most - axis->least <= axis->most / 1e4)
		axis->least = 0;
	rough = (axis->most - axis->least ?: TICKS) / TICKS;
	power = pow(10, floor(log10(rough)));
	axis->step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
	axis->least = fmax(0, ceil(axis->least / axis->step - 1.2)) * axis->step;
	axis->most = floor(axis->most / axis->step + 1) * axis->step;
}

/* A value outside the range is placed at the nearer end of the axis. */
double place_of(const struct axis *axis, double value)
{
	double part = (value - axis->least) / (axis->most - axis->least), gap = 0;

	if (axis->logarithmic && value >= axis->least) {
		part = log(value / axis->least) / log(axis->most / axis->least);
		gap = axis->has_zero ? ZERO_GAP : 0;
	}
	return axis->from + (gap + (1 - gap) * fmin(fmax(part, 0), 1)) * (axis->to - axis->from);
}

static struct number with_digits(double value, const char *unit, int digits)
{
	static const char * const times[] = { " ns", " µs", " ms", " s", NULL };
	static const char * const counts[] = { "", "k", "M", "G", "T", "P", "E", NULL };
	static const char * const joules[] = { " nJ", " µJ", " mJ", " J", " kJ", " MJ", NULL };
	static const char * const bytes[] = { " B", " kB", " MB", " GB", " TB", " PB", NULL };
	const char * const *scale = !strncmp(unit, "ns", 2) ? times :
				    !strncmp(unit, "nJ", 2) ? joules :
				    !strncmp(unit, "bytes", 5) ? bytes : counts;
	const char *rest = scale == counts ? unit : strchrnul(unit, '/');
	double limit = 1000 - 500 / pow(10, digits);
	struct number number;

	/* A count of four digits is shorter without a prefix. */
	if (scale != counts || value >= 9999.5)
		for (; value >= limit && scale[1]; value /= 1000)
			scale++;
	if (value >= limit)
		digits = fmax(digits, log10(value + 0.5) + 1);
	snprintf(number.text, sizeof(number.text), "%.*g%s%s", digits, value, value ? *scale : "",
		 value ? rest : "");
	return number;
}

/* Three digits, such as "1.23 ms" or "12.3k". @unit is that of an event, and may end in "/B". */
struct number short_number(double value, const char *unit)
{
	return isnan(value) ? (struct number){ "none" } : with_digits(value, unit, 3);
}

static size_t find_ticks(const struct axis *axis, double ticks[MOST_TICKS])
{
	/* Up to this range, there is room for ticks at 2 and 5 times each power of ten. */
	bool has_more = axis->most < 2000 * axis->least;
	size_t count = 0;

	if (!axis->logarithmic) {
		for (double at = axis->least; at < axis->most + axis->step / 2; at += axis->step)
			ticks[count++] = at;
		return count;
	}
	if (axis->has_zero)
		ticks[count++] = 0;
	for (double power = pow(10, floor(log10(axis->least))); power <= axis->most;
	     power *= axis->step)
		for (int times = 1; times <= (has_more ? 5 : 1); times = times * 5 / 2)
			if (times * power >= axis->least && times * power <= axis->most)
				ticks[count++] = times * power;
	return count;
}

/* Two strokes across the axis show that zero is not on its scale. */
static void draw_break(struct canvas *canvas, double x, double y)
{
	draw_line(canvas, x - 5, y + 2, x + 2, y - 5);
	draw_line(canvas, x - 2, y + 5, x + 5, y - 2);
}

/* The grid reaches from @top to the end of the canvas, and the labels extend the canvas. */
void draw_x_axis(struct canvas *canvas, const struct axis *axis, double top, const char *caption)
{
	double ticks[MOST_TICKS], taken = 0;

	/* The grid is translucent, since it may be drawn over bars. */
	for (size_t i = 0, count = find_ticks(axis, ticks); i < count; i++) {
		struct number label = with_digits(ticks[i], axis->unit, 6);
		double x = place_of(axis, ticks[i]), half = width_of(canvas, label.text) / 2 + 3;

		cairo_set_source_rgba(canvas->cairo, 0, 0, 0, 0.12);
		draw_line(canvas, x, top, x, canvas->y);
		use_grey(canvas, 0.35);
		if (x - half < taken)
			continue;
		draw_text(canvas, x, canvas->y + LINE_HEIGHT * 0.8, CENTER, INFINITY, label.text);
		taken = x + half;
	}
	if (axis->logarithmic && axis->has_zero)
		draw_break(canvas, (axis->from + place_of(axis, axis->least)) / 2, canvas->y);
	draw_text(canvas, (axis->from + axis->to) / 2, canvas->y + 1.9 * LINE_HEIGHT, CENTER,
		  axis->to - axis->from, caption);
	canvas->y += 2.7 * LINE_HEIGHT;
}

void draw_y_axis(struct canvas *canvas, const struct axis *axis, double left, double right,
		 const char *caption)
{
	double ticks[MOST_TICKS];

	for (size_t i = 0, count = find_ticks(axis, ticks); i < count; i++) {
		double y = place_of(axis, ticks[i]);

		use_grey(canvas, 0.88);
		draw_line(canvas, left, y, right, y);
		use_grey(canvas, 0.35);
		draw_text(canvas, left - 8, y, RIGHT, INFINITY,
			  with_digits(ticks[i], axis->unit, 6).text);
	}
	if (axis->logarithmic && axis->has_zero)
		draw_break(canvas, left, (axis->from + place_of(axis, axis->least)) / 2);
	cairo_save(canvas->cairo);
	cairo_rotate(canvas->cairo, -M_PI / 2);
	draw_text(canvas, -(axis->from + axis->to) / 2, MARGIN + LINE_HEIGHT / 3, CENTER,
		  axis->from - axis->to, caption);
	cairo_restore(canvas->cairo);
}
