// SPDX-License-Identifier: MIT
/* A profile: a flame graph if it has callers, and otherwise a bar for each of its top functions. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "plot/axis.h"
#include "plot/panels.h"

#define BAR_HEIGHT	18
#define NARROWEST_FRAME	2
#define NARROWEST_LABEL	24
#define MOST_LEVELS	48
#define MOST_BARS	25
#define NAME_WIDTH	250
#define SHARE_WIDTH	100

/* A stack as it is drawn. A NULL among its @frames stands for those that are left out. */
struct flame {
	const struct saved_function *frames[MOST_LEVELS];
	size_t depth;
	double count;
};

/**
 * struct fire - the graph of one event
 * @canvas: its y is the top of the graph
 * @whole: the count that fills the page's width
 * @levels: how many have frames. The outermost is lowest, so a first pass has to find this out.
 * @is_measured: whether that pass is over
 * @has_recursion: whether the calls of a function to itself were joined
 * @has_gaps: whether some stack was too deep
 * @has_narrow: whether some frames were drawn together
 */
struct fire {
	struct canvas *canvas;
	double whole;
	size_t levels;
	bool is_measured;
	bool has_recursion;
	bool has_gaps;
	bool has_narrow;
};

/* Both ends of a deep stack matter: one says who wanted the work, and the other what it was. */
static void fill_flame(struct fire *fire, struct flame *flame, const struct saved_profile *profile,
		       const struct saved_stack *stack)
{
	size_t depth = 1, level = 0;

	for (size_t i = 1; i < stack->depth; i++)
		depth += stack->frames[i] != stack->frames[i - 1];
	fire->has_recursion |= depth < stack->depth;
	fire->has_gaps |= depth > MOST_LEVELS;
	for (size_t i = 0; i < stack->depth; i++) {
		if (i && stack->frames[i] == stack->frames[i - 1])
			continue;
		if (depth <= MOST_LEVELS || level < MOST_LEVELS / 2 ||
		    depth - level < MOST_LEVELS / 2)
			flame->frames[flame->depth++] = &profile->functions[stack->frames[i]];
		else if (level == MOST_LEVELS / 2)
			flame->frames[flame->depth++] = NULL;
		level++;
	}
}

/* The order of names keeps a function in its place from one profile to the next. */
static int by_frames(const void *left, const void *right)
{
	const struct flame *a = left, *b = right;

	for (size_t i = 0; i < a->depth && i < b->depth; i++) {
		const struct saved_function *one = a->frames[i], *other = b->frames[i];

		if (one != other)
			return !one || !other ? !one - !other :
			       strcmp(one->name, other->name) ?: one < other ? -1 : 1;
	}
	return (a->depth < b->depth) - (a->depth > b->depth);
}

/* A function has the same color everywhere. The last color is grey, which has a meaning here. */
static void use_color_of(struct canvas *canvas, const struct saved_function *function)
{
	size_t hash = 0;

	for (const char *letter = function->name; *letter; letter++)
		hash = (31 * hash + (unsigned char)*letter) % 65521;
	use_color(canvas, hash % (NR_COLORS - 1), 0.45);
}

/* Without a @function, the frame is grey. */
static void draw_frame(struct fire *fire, double x, size_t level, double count,
		       const struct saved_function *function, const char *name)
{
	double width = count / fire->whole * INNER_WIDTH, y;
	struct canvas *canvas = fire->canvas;
	char *label;

	if (!fire->is_measured) {
		fire->levels = level < fire->levels ? fire->levels : level + 1;
		return;
	}
	y = canvas->y + (fire->levels - 1 - level) * BAR_HEIGHT;
	if (function)
		use_color_of(canvas, function);
	else
		use_grey(canvas, 0.85);
	draw_box(canvas, x, y, width - 0.5, BAR_HEIGHT - 1);
	if (width < NARROWEST_LABEL)
		return;
	label = text_of("%s  %s", name, short_number(100 * count / fire->whole, "%").text);
	use_grey(canvas, 0);
	draw_text(canvas, x + 3, y + (BAR_HEIGHT - 1) / 2.0, LEFT, width - 6,
		  width_of(canvas, label) > width - 6 ? name : label);
	free(label);
}

/* The flames from @first to @end agree below @level. Those that end there come last. */
static void draw_level(struct fire *fire, const struct flame *first, const struct flame *end,
		       size_t level, double x)
{
	double narrow = 0;

	for (const struct flame *next; first < end && first->depth > level; first = next) {
		const struct saved_function *function = first->frames[level];
		double count = 0, width;

		for (next = first;
		     next < end && next->depth > level && next->frames[level] == function; next++)
			count += next->count;
		width = count / fire->whole * INNER_WIDTH;
		if (width < NARROWEST_FRAME) {
			narrow += count;
			continue;
		}
		draw_frame(fire, x, level, count, function,
			   function ? function->name : "(frames left out)");
		draw_level(fire, first, next, level + 1, x);
		x += width;
	}
	if (narrow / fire->whole * INNER_WIDTH >= NARROWEST_FRAME) {
		fire->has_narrow = true;
		draw_frame(fire, x, level, narrow, NULL, "(others)");
	}
}

static void draw_flames(struct canvas *canvas, const struct saved_profile *profile, size_t event)
{
	struct flame *flames = must(calloc(profile->nr_stacks + 1, sizeof(*flames))), *end = flames;
	struct fire fire = { canvas };

	for_each_in(stack, profile->stacks, profile->nr_stacks) {
		if (!stack->counts[event])
			continue;
		end->count = stack->counts[event];
		fire.whole += end->count;
		fill_flame(&fire, end++, profile, stack);
	}
	qsort(flames, end - flames, sizeof(*flames), by_frames);
	draw_level(&fire, flames, end, 0, MARGIN);
	fire.is_measured = true;
	draw_level(&fire, flames, end, 0, MARGIN);
	free(flames);
	canvas->y += fire.levels * BAR_HEIGHT + LINE_HEIGHT / 3;
	draw_remark(canvas, "Each function stands on its caller, and is as wide as its share.");
	if (fire.has_narrow)
		draw_remark(canvas, "\"(others)\", in grey, joins frames of less than %.1f%% each.",
			    100.0 * NARROWEST_FRAME / INNER_WIDTH);
	if (fire.has_recursion)
		draw_remark(canvas, "A function that calls itself is drawn once.");
	if (fire.has_gaps)
		draw_remark(canvas, "Stacks of more than %d frames have their middle left out.",
			    MOST_LEVELS);
}

static void draw_bars(struct canvas *canvas, const struct saved_profile *profile, size_t event)
{
	size_t count;
	struct saved_function **ranked = rank_functions(profile, event, &count);

	for (size_t i = 0; i < count && i < MOST_BARS; i++) {
		const struct share *share = &ranked[i]->shares[event];
		double x = MARGIN + NAME_WIDTH, middle = canvas->y + (BAR_HEIGHT - 1) / 2.0;
		double width = share->count / ranked[0]->shares[event].count *
			       (INNER_WIDTH - NAME_WIDTH - SHARE_WIDTH);
		char *label = text_of("%.1f%% \xc2\xb1 %.1f", share->self, share->margin);

		use_color(canvas, 0, 0.6);
		draw_box(canvas, x, canvas->y, fmax(width, 0.5), BAR_HEIGHT - 2);
		use_grey(canvas, 0);
		draw_text(canvas, x - 6, middle, RIGHT, NAME_WIDTH - 6, ranked[i]->name);
		draw_text(canvas, x + width + 6, middle, LEFT, SHARE_WIDTH - 6, label);
		canvas->y += BAR_HEIGHT;
		free(label);
	}
	free(ranked);
	canvas->y += LINE_HEIGHT / 3;
	if (count > MOST_BARS)
		draw_remark(canvas, "%zu smaller functions are left out.", count - MOST_BARS);
	draw_remark(canvas, "For a flame graph, record the callers too, with -g.");
}

void draw_profile(struct canvas *canvas, const struct saved_profile *profile)
{
	for_each_chosen(event, profile) {
		char *what = text_of("%s in all, from %.0f samples of %s",
				     short_number(event->count, event->unit).text, event->samples,
				     nr_saved_profiles > 1 ? profile->path :
							     profile->program ?: "the profile");

		begin_panel(canvas, event->name, event->count ? what : "has no samples");
		if (event->count && profile->has_callers)
			draw_flames(canvas, profile, event - profile->events);
		else if (event->count)
			draw_bars(canvas, profile, event - profile->events);
		end_panel(canvas);
		free(what);
	}
	/* The warnings belong to the graphs above them. */
	canvas->y -= MARGIN;
	for_each_in(warning, profile->warnings.all, profile->warnings.count)
		draw_remark(canvas, "Warning: %s.", *warning);
	end_panel(canvas);
}
