// SPDX-License-Identifier: MIT
/* Writes the finished canvas to a file. */
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/options.h"
#include "base/util.h"
#include "plot/canvas.h"
#include "results/reader.h"

#define PIXELS_PER_POINT	2
/* Cairo makes no taller image. */
#define MOST_PIXELS		32767

enum format format_of(const char *path)
{
	static const char * const others[] = {
		".avif", ".bmp", ".emf", ".eps", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".jxl",
		".pnm", ".ppm", ".ps", ".svgz", ".tga", ".tif", ".tiff", ".webp", ".wmf",
	};
	const char *ending = strrchr(path, '.') ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcasecmp(ending, others[i]))
			fail_usage("plot cannot write %s files: end the name in .svg, .png or .pdf",
				   ending);
	return !strcasecmp(ending, ".png") ? PNG : !strcasecmp(ending, ".pdf") ? PDF : SVG;
}

static cairo_status_t keep_bytes(void *to, const unsigned char *bytes, unsigned int length)
{
	must_work(fwrite(bytes, 1, length, to) == length);
	return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_image(double height)
{
	double scale = fmin(PIXELS_PER_POINT, MOST_PIXELS / height);
	cairo_surface_t *image;

	if (scale < 1)
		errx(EXIT_BAD_INPUT, "the picture is too tall for a PNG: end the name in .svg");
	image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, PAGE_WIDTH * scale, height * scale);
	cairo_surface_set_device_scale(image, scale, scale);
	return image;
}

static void render(struct canvas *canvas, FILE *to, enum format format)
{
	double height = ceil(canvas->y);
	cairo_surface_t *page = format == PNG ? new_image(height) :
		format == PDF ?
			cairo_pdf_surface_create_for_stream(keep_bytes, to, PAGE_WIDTH, height) :
			cairo_svg_surface_create_for_stream(keep_bytes, to, PAGE_WIDTH, height);
	cairo_t *cairo = cairo_create(page);
	cairo_status_t status;

	cairo_set_source_rgb(cairo, 1, 1, 1);
	cairo_paint(cairo);
	cairo_set_source_surface(cairo, cairo_get_target(canvas->cairo), 0, 0);
	cairo_paint(cairo);
	status = cairo_status(canvas->cairo) ?: cairo_status(cairo);
	if (!status && format == PNG)
		status = cairo_surface_write_to_png_stream(page, keep_bytes, to);
	cairo_surface_finish(page);
	status = status ?: cairo_surface_status(page);
	must_work(status != CAIRO_STATUS_NO_MEMORY);
	if (status)
		errx(EXIT_BAD_INPUT, "Cairo cannot draw it: %s", cairo_status_to_string(status));
}

/* Cairo draws letters as shapes, so searches and screen readers get the words separately. */
static void end_svg(FILE *to, const char *words)
{
	fputs("<desc>\n", to);
	for (; *words; words++) {
		if (strchr("<>&", *words))
			fputs(*words == '<' ? "&lt;" : *words == '>' ? "&gt;" : "&amp;", to);
		else
			putc(*words, to);
	}
	fputs("</desc>\n</svg>\n", to);
}

static bool put_picture(FILE *to, const char *bytes, size_t size, const char *words)
{
	if (!to)
		return false;
	fwrite(bytes, 1, words ? (size_t)(strstr(bytes, "</svg>") - bytes) : size, to);
	if (words)
		end_svg(to, words);
	return !fflush(to) && !ferror(to) && (to == stdout || !fclose(to));
}

/* The picture gets its name only when it is whole, so that a full disk spoils no earlier one. */
static bool write_picture(const char *path, const char *bytes, size_t size, const char *words)
{
	struct stat old;
	bool is_there = !stat(path, &old), is_done;
	char *real, *draft;
	int cause;

	if (!strcmp(path, "-"))
		return put_picture(stdout, bytes, size, words);
	real = realpath(path, NULL);
	/* A device, a pipe, or a link to a file that is yet to be made cannot be replaced. */
	if (is_there ? !S_ISREG(old.st_mode) || !real : !lstat(path, &old)) {
		free(real);
		return put_picture(fopen(path, "we"), bytes, size, words);
	}

	signal(SIGXFSZ, SIG_IGN);
	draft = text_of("%s.%d", real ?: path, getpid());
	is_done = (!is_there || !access(path, W_OK)) &&
		  put_picture(fopen(draft, "wxe"), bytes, size, words);
	if (is_done && is_there)
		chmod(draft, old.st_mode);
	is_done = is_done && !rename(draft, real ?: path);
	cause = errno;
	if (!is_done && cause != EEXIST)
		unlink(draft);
	free(draft);
	free(real);
	errno = cause;
	return is_done;
}

void save_canvas(struct canvas *canvas, const char *path, enum format format)
{
	char *bytes;
	size_t size;
	FILE *to = must(open_memstream(&bytes, &size));

	render(canvas, to, format);
	close_memory(to);
	close_memory(canvas->words);
	must(canvas->words_text);
	if (!write_picture(path, must(bytes), size, format == SVG ? canvas->words_text : NULL))
		err(EXIT_BAD_INPUT, "cannot write to '%s'", path);
	free(bytes);
}
