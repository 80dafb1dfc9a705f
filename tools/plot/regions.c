// SPDX-License-Identifier: MIT
/* A tree of regions: each is a bar under the one round it, as wide as its count. */
#include <math.h>

#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define BAR_HEIGHT	22
/* A narrower bar has no room for a name. */
#define NARROWEST_BAR	24

/**
 * struct drawing - the tree of one event, while it is drawn
 * @canvas: its y is the top of the tree
 * @column: that of the event
 * @unit: that of its counts
 * @whole: the count that fills the page's width
 * @levels: how many levels have bars so far
 * @nr_narrow: how many regions have been drawn together
 * @greatest: the greatest of those
 * @most: its count
 * @marks: the footnotes of those
 */
struct drawing {
	struct canvas *canvas;
	unsigned int column;
	const char *unit;
	double whole;
	unsigned int levels;
	size_t nr_narrow;
	const struct pmcd_row *greatest;
	double most;
	struct marks marks;
};

static struct pmcd_figure figure_of(const struct drawing *tree, const struct pmcd_row *region)
{
	return pmcd_series_of(region, tree->column)->figure;
}

/* It has what other threads did meanwhile, and room for the regions inside. */
static double extent_of(const struct drawing *tree, const struct pmcd_row *region)
{
	return pmcd_series_of(region, tree->column)->extent;
}

/* In the current color. If room is short, the count goes first, and then the share. */
static void draw_bar(struct drawing *tree, double x, unsigned int level, double count,
		     const char *name, const char *doubt)
{
	double share = count / tree->whole, width = share * INNER_WIDTH;
	double y = tree->canvas->y + level * BAR_HEIGHT;
	struct number percent = short_number(100 * share, "%");
	struct marks marks = { };
	char *labels[3];
	size_t i = 0;

	draw_box(tree->canvas, x, y, fmax(width - 1, 0.5), BAR_HEIGHT - 1);
	tree->levels = fmax(tree->levels, level + 1);
	if (width < NARROWEST_BAR)
		return;
	mark_doubt(tree->canvas, &marks, doubt);
	labels[0] = text_of("%s  %s  %s%s", name, short_number(count, tree->unit).text,
			    percent.text, marks.text);
	labels[1] = text_of("%s  %s%s", name, percent.text, marks.text);
	labels[2] = text_of("%s%s", name, marks.text);
	while (i < 2 && width_of(tree->canvas, labels[i]) > width - 7)
		i++;
	use_grey(tree->canvas, 0);
	draw_text(tree->canvas, x + 3, y + BAR_HEIGHT / 2, LEFT, width - 7, labels[i]);
	for (i = 0; i < ARRAY_SIZE(labels); i++)
		free(labels[i]);
}

static void mark_all_doubts(struct drawing *tree, const struct pmcd_row *outer)
{
	mark_doubt(tree->canvas, &tree->marks, figure_of(tree, outer).doubt);
	for (struct pmcd_row *region = outer->first_child; region; region = region->sibling)
		mark_all_doubts(tree, region);
}

/* Draws the regions inside @outer, whose bar begins at @x. */
static void draw_bars(struct drawing *tree, const struct pmcd_row *outer, double x, size_t color)
{
	size_t nr_narrow = 0;
	double narrow = 0;
	char name[48];

	for (struct pmcd_row *region = outer->first_child; region; region = region->sibling) {
		double count = extent_of(tree, region), width = count / tree->whole * INNER_WIDTH;

		if (width >= NARROWEST_BAR) {
			/* The last color is a grey, like that of the narrow regions. */
			use_color(tree->canvas, color++ % (NR_COLORS - 1), 0.45);
			draw_bar(tree, x, outer->depth, count, region->name,
				 figure_of(tree, region).doubt);
			draw_bars(tree, region, x, color);
			x += width;
			continue;
		}
		mark_all_doubts(tree, region);
		nr_narrow += count > 0;
		narrow += count;
		if (count > tree->most) {
			tree->most = count;
			tree->greatest = region;
		}
	}
	if (!nr_narrow)
		return;
	tree->nr_narrow += nr_narrow;
	snprintf(name, sizeof(name), "%zu region%s", nr_narrow, nr_narrow > 1 ? "s" : "");
	use_grey(tree->canvas, 0.8);
	draw_bar(tree, x, outer->depth, narrow, name, NULL);
}

void draw_tree(struct canvas *canvas, const struct pmcd_report *report, unsigned int column)
{
	const char *name = saved_events.columns[column].label;
	const char *unit = saved_events.columns[column].unit;
	struct drawing tree = { canvas, column, unit, report->root.series[column].extent };
	char *text = text_of("%s%s%s in all regions of %zu process%s",
			     short_number(tree.whole, unit).text, *unit ? "" : " ",
			     *unit ? "" : name, report->nr_parts, report->nr_parts > 1 ? "es" : "");

	begin_panel(canvas, name, isnan(tree.whole) ? "took turns with others, and has no totals" :
				  tree.whole ? text : "counted nothing in any region");
	free(text);
	if (!isnan(tree.whole))
		draw_bars(&tree, &report->root, MARGIN, 0);
	canvas->y += tree.levels ? tree.levels * BAR_HEIGHT + 4 : 0;
	if (tree.nr_narrow) {
		text = label_of(tree.greatest);
		draw_remark(canvas, "Regions too narrow for a name are drawn together in grey. "
			    "The greatest of %zu is %s, with %s.", tree.nr_narrow, text,
			    short_number(tree.most, unit).text);
		free(text);
	}
	if (*tree.marks.text)
		draw_remark(canvas, "Some regions without a bar of their own are in doubt%s.",
			    tree.marks.text);
	end_panel(canvas);
}
