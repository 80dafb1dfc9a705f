/* SPDX-License-Identifier: MIT */
/* The few shapes that plots are made of. */
#ifndef PMCD_TOOLS_PLOT_CANVAS_H
#define PMCD_TOOLS_PLOT_CANVAS_H

#include <cairo.h>
#include <stdbool.h>
#include <stdio.h>

#define PAGE_WIDTH	760
#define MARGIN		16
#define INNER_WIDTH	(PAGE_WIDTH - 2 * MARGIN)
#define LINE_HEIGHT	15
#define NR_COLORS	7
#define MOST_DOUBTS	20

/**
 * struct canvas - a page that grows downwards
 * @cairo: draws on it
 * @y: where the next thing begins
 * @words: all text so far, for the SVG's description
 * @words_text: the memory behind @words
 * @words_size: its length
 * @doubts: the footnotes of the current panel
 * @nr_doubts: how many of those are in use
 */
struct canvas {
	cairo_t *cairo;
	double y;
	FILE *words;
	char *words_text;
	size_t words_size;
	const char *doubts[MOST_DOUBTS];
	unsigned int nr_doubts;
};

/* The numbers of some footnotes, such as " [1] [3]". */
struct marks {
	char text[MOST_DOUBTS * sizeof(" [20]")];
};

enum alignment { LEFT, CENTER, RIGHT };
enum format { SVG, PNG, PDF };

/* canvas.c */
void open_canvas(struct canvas *canvas);
void close_memory(FILE *stream);
void use_color(struct canvas *canvas, size_t index, double opacity);
void use_grey(struct canvas *canvas, double brightness);
void draw_line(struct canvas *canvas, double x0, double y0, double x1, double y1);
void draw_box(struct canvas *canvas, double x, double y, double width, double height);
double width_of(struct canvas *canvas, const char *text);
double draw_text(struct canvas *canvas, double x, double y, enum alignment alignment, double room,
		 const char *text);
double draw_wrapped(struct canvas *canvas, double x, double top, double room, const char *text);
void begin_panel(struct canvas *canvas, const char *event, const char *what);
void mark_doubt(struct canvas *canvas, struct marks *marks, const char *doubt);
__attribute__((format(printf, 2, 3)))
void draw_remark(struct canvas *canvas, const char *format, ...);
void end_panel(struct canvas *canvas);

/* save.c */
enum format format_of(const char *path);
void save_canvas(struct canvas *canvas, const char *path, enum format format);

#endif
