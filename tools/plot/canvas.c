// SPDX-License-Identifier: MIT
#include <pmcdirect_text.h>
#include <string.h>

#include "base/util.h"
#include "plot/canvas.h"

#define FONT_SIZE	11
#define LONGEST_TEXT	600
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

/* Writing to a stream of open_memstream() can fail only for lack of memory. */
void close_memory(FILE *stream)
{
	must_work(!ferror(stream) && !fclose(stream));
}

/* Okabe and Ito's colors, which the color-blind can tell apart. */
void use_color(struct canvas *canvas, size_t index, double opacity)
{
	static const unsigned char colors[NR_COLORS][3] = {
		{ 0, 114, 178 }, { 213, 94, 0 }, { 0, 158, 115 }, { 204, 121, 167 },
		{ 230, 159, 0 }, { 86, 180, 233 }, { 90, 90, 90 },
	};
	const unsigned char *color = colors[index % NR_COLORS];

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

static bool is_inside_character(const char *byte)
{
	return (*byte & 0xc0) == 0x80;
}

/* Copies about @kept bytes of @text. Similar names mostly differ at an end, so the middle goes. */
static char *shortened(const char *text, size_t kept)
{
	const char *head, *tail;

	if (strlen(text) <= kept)
		return must(strdup(text));
	for (head = text + kept / 2; head > text && is_inside_character(head);)
		head--;
	for (tail = strchr(text, 0) - (kept + 1) / 2; is_inside_character(tail);)
		tail++;
	return text_of("%.*s" ELLIPSIS "%s", (int)(head - text), text, tail);
}

/* Copies @text without control characters, or the noncharacters that Cairo and XML refuse. */
static char *printable(const char *text)
{
	char *start = shortened(text, LONGEST_TEXT), *plain;
	size_t size;
	FILE *to = must(open_memstream(&plain, &size));

	pmcd_put_plain(to, start, 0);
	close_memory(to);
	free(start);
	for (unsigned char *next = must(plain); *next; next++) {
		int length = *next >= 0xf0 ? 4 : 3;

		if (*next >= 0xef && ((next[length - 2] == 0xbf && next[length - 1] >= 0xbe) ||
				      (length == 3 && next[1] == 0xb7 && next[2] >= 0x90)))
			memset(next, '?', length);
	}
	return plain;
}

double width_of(struct canvas *canvas, const char *text)
{
	char *plain = printable(text);
	cairo_text_extents_t extents;

	cairo_text_extents(canvas->cairo, plain, &extents);
	free(plain);
	return extents.x_advance;
}

static void show(struct canvas *canvas, double x, double y, const char *plain)
{
	cairo_move_to(canvas->cairo, x, y + FONT_SIZE / 3.0);
	cairo_show_text(canvas->cairo, plain);
	cairo_new_path(canvas->cairo);
}

/* In the current color, centered on @y, and cut to fit into @room. Returns its width. */
double draw_text(struct canvas *canvas, double x, double y, enum alignment alignment, double room,
		 const char *text)
{
	char *plain = printable(text), *shown = must(strdup(plain));
	double width;

	fprintf(canvas->words, "%s\n", plain);
	for (size_t kept = strlen(plain); (width = width_of(canvas, shown)) > room && kept;) {
		free(shown);
		/* No more than a byte fits into a point, and C++ has very long names. */
		kept = room > 0 && kept > room + 1 ? room : kept - 1;
		shown = shortened(plain, kept);
	}
	show(canvas, x - width * alignment / 2, y, shown);
	free(shown);
	free(plain);
	return width;
}

/* Returns how many bytes of @plain go on its first line, which ends at a blank if it can. */
static size_t first_line_of(struct canvas *canvas, const char *plain, double room)
{
	size_t length = 0, words = 0;

	for (double width = 0; plain[length];) {
		char character[5] = { plain[length] };

		for (int i = 1; is_inside_character(plain + length + i); i++)
			character[i] = plain[length + i];
		width += width_of(canvas, character);
		if (width > room && length)
			return words > length / 2 ? words : length;
		length += strlen(character);
		words = *character == ' ' ? length : words;
	}
	return length;
}

/* Takes as many lines as @text needs to fit into @room, and returns their height. */
double draw_wrapped(struct canvas *canvas, double x, double top, double room, const char *text)
{
	char *plain = printable(text), *rest = plain;
	double height = 0;

	fprintf(canvas->words, "%s\n", plain);
	do {
		char *line = must(strndup(rest, first_line_of(canvas, rest, room)));

		show(canvas, x, top + height + LINE_HEIGHT / 2.0, line);
		height += LINE_HEIGHT;
		rest += strlen(line);
		free(line);
	} while (*rest);
	free(plain);
	return height;
}

void begin_panel(struct canvas *canvas, const char *event, const char *what)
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

/* Makes @doubt a footnote of this panel unless it is NULL, and adds its number to @marks. */
void mark_doubt(struct canvas *canvas, struct marks *marks, const char *doubt)
{
	unsigned int i = 0;
	char mark[16];

	if (!doubt)
		return;
	while (i < canvas->nr_doubts && i < MOST_DOUBTS - 1 && strcmp(canvas->doubts[i], doubt))
		i++;
	canvas->doubts[i] = i < MOST_DOUBTS - 1 ? doubt : "other reasons, which the results give";
	canvas->nr_doubts += i == canvas->nr_doubts;
	snprintf(mark, sizeof(mark), " [%u]", i + 1);
	if (!strstr(marks->text, mark))
		memcpy(strchr(marks->text, 0), mark, strlen(mark) + 1);
}

void draw_remark(struct canvas *canvas, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	must_work(vasprintf(&text, format, arguments) >= 0);
	va_end(arguments);
	use_grey(canvas, 0.35);
	canvas->y += draw_wrapped(canvas, MARGIN, canvas->y, INNER_WIDTH, text);
	free(text);
}

void end_panel(struct canvas *canvas)
{
	for (unsigned int i = 0; i < canvas->nr_doubts; i++)
		draw_remark(canvas, "[%u] In doubt: %s", i + 1, canvas->doubts[i]);
	canvas->nr_doubts = 0;
	canvas->y += MARGIN;
}
