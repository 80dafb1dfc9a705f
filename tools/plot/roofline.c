// SPDX-License-Identifier: MIT
/* Regions as points under the machine's roofs: operations a second over operations a byte. */
#include "base/options.h"
#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define TICKS_WIDTH	60
#define HEIGHT		300
#define KEY_WIDTH	16
#define WIDEST_LABEL	230
#define MOST_POINTS	30
#define MOST_NAMED	5
/* The roofs are measured too, so a point may exceed them a little. */
#define TOLERANCE	1.1

struct box {
	double left;
	double top;
	double right;
	double bottom;
};

/* @taken has the markers and the labels so far, which no further label may cover. */
struct chart {
	struct canvas *canvas;
	const struct roofline *roofline;
	struct axis x;
	struct axis y;
	const struct work *points[MOST_POINTS];
	size_t nr_points;
	struct box taken[2 * MOST_POINTS + 3 * MOST_ROOFS];
	size_t nr_taken;
};

#define for_each_roofs(one, chart) \
	for_each_in(one, &(chart)->roofline->roofs[0], (chart)->roofline->nr_roofs)

static double intensity_of(const struct work *work)
{
	return work->flops / work->bytes;
}

static double rate_of(const struct work *work)
{
	return work->flops / work->ns;
}

static double ridge_of(const struct roofs *roofs)
{
	return roofs->flops / roofs->bytes;
}

static double limit_at(const struct roofs *roofs, double intensity)
{
	return fmin(roofs->flops, roofs->bytes * intensity);
}

/* The same roofs, for bytes that leave nothing out. */
static struct roofs for_traffic(const struct roofs *roofs)
{
	struct roofs upper = *roofs;

	upper.bytes = roofs->traffic;
	return upper;
}

static const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

/* There is room on both sides of each ridge for the roofs' labels. */
static void choose_axes(struct chart *chart)
{
	for_each_roofs(roofs, chart) {
		include_value(&chart->x, ridge_of(roofs) / 30);
		include_value(&chart->x, ridge_of(roofs) * 10);
		include_value(&chart->y, roofs->flops * 1.5);
	}
	for_each_in(point, &chart->points[0], chart->nr_points) {
		include_value(&chart->x, intensity_of(*point) / 1.5);
		include_value(&chart->x, intensity_of(*point) * 1.5);
		include_value(&chart->y, rate_of(*point) / 1.2);
		include_value(&chart->y, rate_of(*point) * 1.2);
	}
	finish_axis(&chart->x, ONLY_LOGARITHMIC);
	for_each_roofs(roofs, chart)
		include_value(&chart->y, limit_at(roofs, chart->x.least));
	finish_axis(&chart->y, ONLY_LOGARITHMIC);
}

/* Where on the page the roofs are, at the place @x. */
static double height_at(const struct chart *chart, const struct roofs *roofs, double x)
{
	const struct axis *axis = &chart->x;
	double part = (x - axis->from) / (axis->to - axis->from);
	double intensity = axis->least * pow(axis->most / axis->least, part);

	return place_of(&chart->y, limit_at(roofs, intensity));
}

static bool is_free(const struct chart *chart, struct box box)
{
	if (box.left < chart->x.from || box.right > chart->x.to || box.top < chart->y.to ||
	    box.bottom > chart->y.from)
		return false;
	for_each_in(other, &chart->taken[0], chart->nr_taken)
		if (box.left < other->right && other->left < box.right &&
		    box.top < other->bottom && other->top < box.bottom)
			return false;
	for_each_roofs(roofs, chart) {
		struct roofs upper = for_traffic(roofs);

		if (height_at(chart, &upper, box.right) < box.bottom &&
		    height_at(chart, roofs, box.left) > box.top)
			return false;
	}
	return true;
}

/* In the current color, beside a spot. If no side is free, the legend has to do. */
static bool draw_label(struct chart *chart, double x, double y, const char *text)
{
	static const signed char sides[][2] = {
		{ 1, 0 }, { -1, 0 }, { 1, 1 }, { -1, -1 }, { 0, 1 }, { 0, -1 },
		{ -1, 1 }, { 1, -1 },
	};
	double half = fmin(width_of(chart->canvas, text), WIDEST_LABEL) / 2;

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		double across = x + sides[i][0] * (half + 8), down = y + sides[i][1] * 12;
		struct box box = { across - half - 2, down - 6, across + half + 2, down + 6 };

		if (!is_free(chart, box))
			continue;
		draw_text(chart->canvas, across, down, CENTER, WIDEST_LABEL, text);
		chart->taken[chart->nr_taken++] = box;
		return true;
	}
	return false;
}

/* Labels the roofs at the first free spot between the places @from and @to, and frees @text. */
static void label_roof(struct chart *chart, const struct roofs *roofs, double from, double to,
		       char *text)
{
	for (int step = 0; step < 8; step++) {
		double x = from + (to - from) * step / 8;

		if (draw_label(chart, x, height_at(chart, roofs, x), text))
			break;
	}
	free(text);
}

static void draw_roofs(struct chart *chart, const struct roofs *roofs)
{
	double ridge = place_of(&chart->x, ridge_of(roofs));
	double top = place_of(&chart->y, roofs->flops);
	struct roofs upper = for_traffic(roofs);
	cairo_t *cairo = chart->canvas->cairo;

	use_grey(chart->canvas, 0.2);
	cairo_save(cairo);
	cairo_set_line_width(cairo, 1.8);
	cairo_move_to(cairo, chart->x.from, height_at(chart, roofs, chart->x.from));
	cairo_line_to(cairo, ridge, top);
	cairo_line_to(cairo, chart->x.to, top);
	cairo_stroke(cairo);
	cairo_set_line_width(cairo, 0.8);
	cairo_set_dash(cairo, (double []){ 4 }, 1, 0);
	draw_line(chart->canvas, chart->x.from, height_at(chart, &upper, chart->x.from),
		  place_of(&chart->x, ridge_of(&upper)), top);
	if (upper.bytes > roofs->bytes)
		draw_line(chart->canvas, place_of(&chart->x, ridge_of(&upper)), top, ridge, top);
	cairo_restore(cairo);
}

/* Among several slopes it would not be clear whose a label is, so the flat parts tell all. */
static void label_roofs(struct chart *chart, const struct roofs *roofs)
{
	double ridge = place_of(&chart->x, ridge_of(roofs)), middle = (chart->x.from + ridge) / 2;
	struct number flops = short_number(roofs->flops, "");
	struct number bytes = short_number(roofs->bytes, "");
	struct roofs upper = for_traffic(roofs);
	bool is_alone = chart->roofline->nr_roofs == 1;

	label_roof(chart, roofs, chart->x.to, ridge,
		   text_of("%.0f thread%s: %s GFLOP/s%s%s%s", roofs->nr_threads,
			   plural(roofs->nr_threads), flops.text, is_alone ? "" : ", ",
			   is_alone ? "" : bytes.text, is_alone ? "" : " GB/s"));
	if (is_alone)
		label_roof(chart, roofs, middle, ridge, text_of("memory: %s GB/s", bytes.text));
	if (is_alone && upper.bytes > roofs->bytes)
		label_roof(chart, &upper, middle, ridge,
			   text_of("all traffic: %s GB/s", short_number(upper.bytes, "").text));
}

static void draw_points(struct chart *chart)
{
	double x[MOST_POINTS], y[MOST_POINTS];

	for (size_t i = 0; i < chart->nr_points; i++) {
		x[i] = place_of(&chart->x, intensity_of(chart->points[i]));
		y[i] = place_of(&chart->y, rate_of(chart->points[i]));
		chart->taken[chart->nr_taken++] =
			(struct box){ x[i] - 4, y[i] - 4, x[i] + 4, y[i] + 4 };
	}
	for_each_roofs(roofs, chart) {
		draw_roofs(chart, roofs);
		label_roofs(chart, roofs);
	}
	for (size_t i = 0; i < chart->nr_points; i++) {
		use_color(chart->canvas, i, 1);
		draw_marker(chart->canvas, i, x[i], y[i], chart->points[i]->doubt);
		draw_label(chart, x[i], y[i], chart->points[i]->name);
	}
}

/* The roofs of the fewest threads that are enough for @work, or else those of the most. */
static const struct roofs *roofs_for(const struct chart *chart, const struct work *work)
{
	double needed = work->has_others && work->nr_threads == 1 ? INFINITY : work->nr_threads;
	const struct roofs *best = chart->roofline->roofs;

	for_each_roofs(roofs, chart)
		if (best->nr_threads < needed ? roofs->nr_threads > best->nr_threads :
		    roofs->nr_threads >= needed && roofs->nr_threads < best->nr_threads)
			best = roofs;
	return best;
}

/* Returns whether the point lies above all that its roofs allow. */
static bool draw_key(struct chart *chart, size_t index)
{
	const struct work *work = chart->points[index];
	struct roofs upper = for_traffic(roofs_for(chart, work));
	const struct roofs *roofs = work->is_traffic ? &upper : roofs_for(chart, work);
	double share = rate_of(work) / limit_at(roofs, intensity_of(work));
	const char *slope = work->is_traffic ? "traffic" : "memory";
	struct canvas *canvas = chart->canvas;
	char threads[48] = "", whose[48] = "", *text;
	struct marks marks = { };

	if (work->nr_threads > 1)
		snprintf(threads, sizeof(threads), " in %zu threads", work->nr_threads);
	if (chart->roofline->nr_roofs > 1 || roofs->nr_threads != work->nr_threads)
		snprintf(whose, sizeof(whose), " of %.0f thread%s", roofs->nr_threads,
			 plural(roofs->nr_threads));
	mark_doubt(canvas, &marks, work->doubt);
	text = text_of("%s: %s GFLOP/s%s at %s FLOP/B%s, %s%% of the %s roof%s%s", work->name,
		       short_number(rate_of(work), "").text, threads,
		       short_number(intensity_of(work), "").text,
		       work->is_counted ? " (counted)" : "", short_number(100 * share, "").text,
		       intensity_of(work) < ridge_of(roofs) ? slope : "arithmetic", whose,
		       marks.text);
	use_color(canvas, index, 1);
	draw_marker(canvas, index, MARGIN + 5, canvas->y + LINE_HEIGHT / 2.0, work->doubt);
	use_grey(canvas, 0);
	canvas->y += draw_wrapped(canvas, MARGIN + KEY_WIDTH, canvas->y, INNER_WIDTH - KEY_WIDTH,
				  text);
	free(text);
	return rate_of(work) > TOLERANCE * limit_at(&upper, intensity_of(work));
}

static void draw_legend(struct chart *chart)
{
	bool is_above = false, is_parallel = false, lacks_roofs = false;

	for (size_t i = 0; i < chart->nr_points; i++) {
		const struct work *work = chart->points[i];

		is_above |= draw_key(chart, i);
		is_parallel |= work->nr_threads > 1;
		lacks_roofs |= work->nr_threads > roofs_for(chart, work)->nr_threads;
	}
	chart->canvas->y += 4;
	if (chart->roofline->roofs->traffic > chart->roofline->roofs->bytes)
		draw_remark(chart->canvas, "The memory roof is that of STREAM's triad. The dashed "
			    "one holds if every byte that moves is counted.");
	if (is_parallel)
		draw_remark(chart->canvas, "A region's threads are taken to have run side by side, "
			    "for as long as the busiest of them.");
	if (lacks_roofs)
		draw_remark(chart->canvas, "Some regions ran in more threads than the roofs: "
			    "measure those with 'pmcdirect roofs --threads'.");
	if (is_above)
		draw_remark(chart->canvas, "A point above its roof has its data in a cache, works "
			    "in single precision, or has more threads than the roof.");
}

static void tell_of_left_out(const struct chart *chart)
{
	const struct roofline *roofline = chart->roofline;
	size_t nr_lacking = 0;

	for_each_in(work, roofline->works, roofline->nr_works)
		if (!is_point(work) && nr_lacking++ < MOST_NAMED)
			draw_remark(chart->canvas, "Left out for lack of %s: %s",
				    !work->flops ? "operations" : !work->bytes ? "bytes" :
				    "the event 'time'", work->name);
	if (nr_lacking > MOST_NAMED)
		draw_remark(chart->canvas, "In all, %zu regions lack something.", nr_lacking);
	if (roofline->nr_works - nr_lacking > chart->nr_points)
		draw_remark(chart->canvas, "Only the %d longest of %zu regions are drawn.",
			    MOST_POINTS, roofline->nr_works - nr_lacking);
	if (!chart->nr_points)
		draw_remark(chart->canvas, "No region has both operations and bytes. Declare "
			    "\"flops\" and \"bytes\" with pmcd_region_add(), or count them with "
			    "PMCDIRECT_METRICS=flops,memory.");
}

/* Roofs of another machine may be wanted, as when asking what a new one would bring. */
static void tell_of_machines(const struct chart *chart)
{
	const struct pmcd_texts *machines = &chart->roofline->machines;

	for_each_roofs(roofs, chart) {
		for_each_in(machine, machines->all, machines->count) {
			char *text;

			if (!*roofs->machine || !strcmp(*machine, roofs->machine))
				continue;
			text = text_of("the roofs are those of '%s', but regions ran on '%s'",
				       roofs->machine, *machine);
			warn_plainly("%s", text);
			draw_remark(chart->canvas, "Warning: %s.", text);
			free(text);
			return;
		}
	}
}

void draw_roofline(struct canvas *canvas, const struct roofline *roofline)
{
	struct chart chart = { canvas, roofline };
	char *what = text_of("in double precision%s%s", *roofline->roofs->machine ? ", on " : "",
			     roofline->roofs->machine);

	begin_panel(canvas, "roofline", what);
	free(what);
	for_each_in(work, roofline->works, roofline->nr_works)
		if (is_point(work) && chart.nr_points < MOST_POINTS)
			chart.points[chart.nr_points++] = work;
	chart.x = new_axis(MARGIN + TICKS_WIDTH, PAGE_WIDTH - 2 * MARGIN, "");
	chart.y = new_axis(canvas->y + HEIGHT, canvas->y, "");
	choose_axes(&chart);
	canvas->y += HEIGHT;
	draw_x_axis(canvas, &chart.x, chart.y.to, "operations for each byte (FLOP/B)");
	draw_y_axis(canvas, &chart.y, chart.x.from, chart.x.to, "GFLOP/s");
	draw_points(&chart);
	draw_legend(&chart);
	tell_of_left_out(&chart);
	tell_of_machines(&chart);
	for_each_in(warning, roofline->warnings.all, roofline->warnings.count)
		draw_remark(canvas, "Warning: %s.", *warning);
	end_panel(canvas);
}
