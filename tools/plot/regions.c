// SPDX-License-Identifier: MIT
/* A tree of regions: each is a bar under the one round it, as wide as its count. */
#include <math.h>

#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define BAR_HEIGHT	22
#define NARROWEST_BAR	0.5
#define NARROWEST_NAME	20

/* Draws the regions inside @outer, whose bar begins at @x. Returns the deepest level drawn. */
static unsigned int draw_bars(struct canvas *canvas, const struct region *outer, unsigned int event,
			      double whole, double x, size_t color)
{
	unsigned int deepest = outer->depth;
	double y = canvas->y + outer->depth * BAR_HEIGHT;

	for (const struct region *region = outer->first_child; region; region = region->sibling) {
		double share = region->events[event].extent / whole;
		double width = share * (PAGE_WIDTH - 2 * MARGIN);
		char *label;

		color++;
		if (width >= NARROWEST_BAR) {
			use_color(canvas, color - 1, 0.45);
			draw_box(canvas, x, y, fmax(width - 1, width / 2), BAR_HEIGHT - 1);
			deepest = fmax(deepest, draw_bars(canvas, region, event, whole, x, color));
		}
		if (width >= NARROWEST_NAME &&
		    asprintf(&label, "%s  %.1f%%", region->name, 100 * share) >= 0) {
			use_grey(canvas, 0);
			draw_text(canvas, x + 4, y + BAR_HEIGHT / 2, LEFT, width - 8, label);
			free(label);
		}
		x += width;
	}
	return deepest;
}

void draw_tree(struct canvas *canvas, const struct tree *tree, unsigned int event)
{
	double whole = tree->root->events[event].extent;
	char what[100];

	snprintf(what, sizeof(what), "%s in all regions of %zu process%s", short_number(whole).text,
		 tree->nr_files, tree->nr_files > 1 ? "es" : "");
	draw_title(canvas, tree->events[event], what);
	canvas->y += BAR_HEIGHT * draw_bars(canvas, tree->root, event, whole, MARGIN, 0) + MARGIN;
}
