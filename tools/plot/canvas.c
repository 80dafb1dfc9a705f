// SPDX-License-Identifier: MIT
#include <cairo-svg.h>
#include <errno.h>
#include <pmcdirect_text.h>
#include <string.h>

#include "base/util.h"
#include "plot/canvas.h"
#include "results/file.h"

#define FONT_SIZE	11
#define LONGEST_TEXT	200
#define ELLIPSIS	"\xe2\x80\xa6"

static void use_font(struct canvas *canvas, cairo_font_weight_t weight, double size)
{
	cairo_select_font_face(canvas->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, weight);
	cairo_set_font_size(canvas->cairo, size);
}

/* The height is known only at the end, so the drawing is recorded first. */
void open_canvas(struct canvas *canvas)
{
	canvas->cairo =
		cairo_create(cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL));
	canvas->y = MARGIN;
	canvas->words = must(open_memstream(&canvas->words_text, &canvas->words_size));
	cairo_set_line_width(canvas->cairo, 1);
	use_font(canvas, CAIRO_FONT_WEIGHT_NORMAL, FONT_SIZE);
}

static cairo_status_t keep_bytes(void *to, const unsigned char *bytes, unsigned int length)
{
	return fwrite(bytes, 1, length, to) == length ? CAIRO_STATUS_SUCCESS :
							CAIRO_STATUS_WRITE_ERROR;
}

static void render(struct canvas *canvas, FILE *to)
{
	cairo_surface_t *page = cairo_svg_surface_create_for_stream(keep_bytes, to, PAGE_WIDTH,
								    canvas->y);
	cairo_t *cairo = cairo_create(page);
	cairo_status_t status;

	cairo_set_source_rgb(cairo, 1, 1, 1);
	cairo_paint(cairo);
	cairo_set_source_surface(cairo, cairo_get_target(canvas->cairo), 0, 0);
	cairo_paint(cairo);
	cairo_surface_finish(page);
	status = cairo_status(canvas->cairo) ?: cairo_status(cairo) ?: cairo_surface_status(page);
	if (status)
		errx(EXIT_FAILURE, "Cairo cannot draw it: %s", cairo_status_to_string(status));
}

/* Cairo draws letters as shapes, so searches and screen readers get the words separately. */
void save_canvas(struct canvas *canvas, const char *path)
{
	char *svg;
	size_t size;
	FILE *to = must(open_memstream(&svg, &size));

	render(canvas, to);
	fclose(to);
	to = strcmp(path, "-") ? fopen(path, "we") : stdout;
	if (!to)
		err(EXIT_BAD_INPUT, "cannot write to '%s'", path);
	fclose(canvas->words);
	fwrite(svg, 1, must(strstr(svg, "</svg>")) - (void *)svg, to);
	fputs("<desc>\n", to);
	for (const char *next = canvas->words_text; *next; next++) {
		if (strchr("<>&", *next))
			fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", to);
		else
			putc(*next, to);
	}
	fputs("</desc>\n</svg>\n", to);
	if (fflush(to) || ferror(to))
		err(EXIT_BAD_INPUT, "cannot write to '%s'", path);
	free(svg);
}

/* Okabe and Ito's colors, which the color-blind can tell apart. */
void use_color(struct canvas *canvas, size_t index, double opacity)
{
	static const unsigned char colors[][3] = {
		{ 0, 114, 178 }, { 213, 94, 0 }, { 0, 158, 115 }, { 204, 121, 167 },
		{ 230, 159, 0 }, { 86, 180, 233 }, { 90, 90, 90 },
	};
	const unsigned char *color = colors[index % ARRAY_SIZE(colors)];

	cairo_set_source_rgba(canvas->cairo, color[0] / 255.0, color[1] / 255.0, color[2] / 255.0,
			      opacity);
}

void use_grey(struct canvas *canvas, double brightness)
{
	cairo_set_source_rgb(canvas->cairo, brightness, brightness, brightness);
}

void draw_line(struct canvas *canvas, double x0, double y0, double x1, double y1)
{
	cairo_move_to(canvas->cairo, x0, y0);
	cairo_line_to(canvas->cairo, x1, y1);
	cairo_stroke(canvas->cairo);
}

void draw_box(struct canvas *canvas, double x, double y, double width, double height)
{
	cairo_rectangle(canvas->cairo, x, y, width, height);
	cairo_fill(canvas->cairo);
}

static double width_of(struct canvas *canvas, const char *text)
{
	cairo_text_extents_t extents;

	cairo_text_extents(canvas->cairo, text, &extents);
	return extents.x_advance;
}

/* Copies @text without control characters, or the noncharacters that Cairo and XML refuse. */
static char *printable(const char *text)
{
	char *start = must(strndup(text, LONGEST_TEXT)), *plain;
	size_t size;
	FILE *to = must(open_memstream(&plain, &size));

	pmcd_put_plain(to, start, 0);
	fputs(strlen(text) > LONGEST_TEXT ? ELLIPSIS : "", to);
	/* Room for an ellipsis. */
	fwrite("\0\0\0", 1, 3, to);
	fclose(to);
	free(start);
	for (unsigned char *next = (unsigned char *)plain; *next; next++) {
		int length = *next >= 0xf0 ? 4 : 3;

		if (*next >= 0xef && ((next[length - 2] == 0xbf && next[length - 1] >= 0xbe) ||
				      (length == 3 && next[1] == 0xb7 && next[2] >= 0x90)))
			memset(next, '?', length);
	}
	return plain;
}

/* In the current color, centered on @y, and cut to fit into @room. Returns its width. */
double draw_text(struct canvas *canvas, double x, double y, enum alignment alignment, double room,
		 const char *text)
{
	char *plain = printable(text), *end = strchr(plain, 0);
	double width = width_of(canvas, plain);

	fprintf(canvas->words, "%s\n", plain);
	while (width > room && end > plain) {
		while (--end > plain && (*end & 0xc0) == 0x80)
			;
		memcpy(end, ELLIPSIS, sizeof(ELLIPSIS));
		width = width_of(canvas, plain);
	}
	cairo_move_to(canvas->cairo, x - width * alignment / 2, y + FONT_SIZE / 3.0);
	if (end > plain)
		cairo_show_text(canvas->cairo, plain);
	cairo_new_path(canvas->cairo);
	free(plain);
	return width;
}

/* Begins a new panel, and draws its title. */
void draw_title(struct canvas *canvas, const char *event, const char *what)
{
	double x = MARGIN, y = canvas->y + LINE_HEIGHT / 2;

	use_grey(canvas, 0);
	use_font(canvas, CAIRO_FONT_WEIGHT_BOLD, FONT_SIZE + 2);
	x += draw_text(canvas, x, y, LEFT, PAGE_WIDTH / 2, event) + FONT_SIZE / 2;
	use_font(canvas, CAIRO_FONT_WEIGHT_NORMAL, FONT_SIZE);
	use_grey(canvas, 0.35);
	draw_text(canvas, x, y, LEFT, PAGE_WIDTH - MARGIN - x, what);
	canvas->y += 1.6 * LINE_HEIGHT;
}
