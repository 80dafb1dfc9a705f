// SPDX-License-Identifier: MIT
/* Works out an event's code, scale and unit from the files of one PMU. */
#define _GNU_SOURCE
#include <pthread.h>

#include "lib/base/numbers.h"
#include "lib/shim/names/boxes.h"

#define FINE	1e6

/* A unit that is not known takes the first place that is free. */
static struct pmcd_unit units[24] = {
	{ "", "", 1 }, { "Joules", "nJ", 1e9 }, { "MiB", "bytes", 1 << 20 },
	/* The scales of Rockchip's and Amlogic's drivers show that they mean MiB by this. */
	{ "MB", "bytes", 1 << 20 },
	{ "KiB", "bytes", 1 << 10 }, { "KB", "bytes", 1e3 }, { "Bytes", "bytes", 1 },
};

/* Other events have none. */
const struct pmcd_unit *pmcd_unit_of(const struct pmcd_event *event)
{
	return &units[pmcd_is_of_machine(event) ? event->config1 : 0];
}

static unsigned int number_of_unit(const char *name, double scale)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct pmcd_unit *unit = units;

	pthread_mutex_lock(&lock);
	while (unit < units + ARRAY_SIZE(units) && unit->factor && strcmp(unit->kernels, name))
		unit++;
	if (unit < units + ARRAY_SIZE(units) && !unit->factor) {
		snprintf(unit->kernels, sizeof(unit->kernels), "%s", name);
		snprintf(unit->ours, sizeof(unit->ours), "%s%s", scale < 1 ? "micro" : "", name);
		unit->factor = scale < 1 ? FINE : 1;
	}
	pthread_mutex_unlock(&lock);
	return unit - units;
}

static bool read_file(const struct pmcd_box *box, const char *folder, struct pmcd_span name,
		      const char *ending, char *text, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_FOLDERS "%s/%s/%.*s%s", box->name, folder,
		 (int)name.length, name.text, ending);
	return !memchr(name.text, '.', name.length) && pmcd_read_line(path, "", text, size);
}

/* @format is like "config1:0-7,21". Returns whether @value fits those bits. */
static bool deposit(struct pmcd_box *box, char *format, uint64_t value)
{
	char *rest = format + strlen("config");
	unsigned long which = strtoul(rest, &rest, 10);

	while (which < ARRAY_SIZE(box->configs) && (*rest == ':' || *rest == ',')) {
		unsigned long bit = strtoul(rest + 1, &rest, 10);
		unsigned long last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			box->configs[which] = (box->configs[which] & ~(1ULL << bit)) |
					      (value & 1) << bit;
	}
	return !value;
}

static int apply_terms(struct pmcd_box *box, const char *text, struct pmcd_span terms, bool named);

static int apply_name(struct pmcd_box *box, const char *text, struct pmcd_span name)
{
	char terms[256], unit[sizeof(units->kernels)] = "", scale[64] = "1";
	locale_t earlier;

	if (read_file(box, "events", name, ".snapshot", terms, sizeof(terms)))
		return pmcd_fail(EOPNOTSUPP, "'%.80s' is a level, and not a count: leave it out",
				 text);
	if (!read_file(box, "events", name, "", terms, sizeof(terms)))
		return -ENOENT;
	read_file(box, "events", name, ".scale", scale, sizeof(scale));
	read_file(box, "events", name, ".unit", unit, sizeof(unit));
	earlier = pmcd_begin_c_locale();
	box->scale = strtod(scale, NULL);
	pmcd_end_c_locale(earlier);
	box->unit = number_of_unit(unit, box->scale);
	if (box->unit == ARRAY_SIZE(units))
		return pmcd_fail(E2BIG, "the events have too many units: leave '%.80s' out", text);
	box->scale *= units[box->unit].factor;
	return apply_terms(box, text, (struct pmcd_span){ terms, strlen(terms) }, true);
}

static int apply_value(struct pmcd_box *box, const char *text, struct pmcd_span key, char *format,
		       struct pmcd_span digits)
{
	char *end = NULL;
	bool is_hex = digits.length > 2 && !strncasecmp(digits.text, "0x", 2);
	uint64_t value = digits.text ? strtoull(digits.text, &end, is_hex ? 16 : 10) : 1;

	/* The kernel leaves this value to the user. */
	if (pmcd_span_is(digits, "?") && memmem(text, strlen(text), key.text, key.length))
		return 0;
	if ((digits.text && (!digits.length || *digits.text == '-' ||
			     end != digits.text + digits.length)) || !deposit(box, format, value))
		return pmcd_fail(EINVAL, "in '%.80s', '%.*s' needs a number that fits %s: write it "
				 "in decimal, or in hex after 0x", text, (int)key.length, key.text,
				 format);
	return 0;
}

/* Returns whether @key is a term, and then gives its bits. */
static bool find_format(const struct pmcd_box *box, struct pmcd_span key, char *format, size_t size)
{
	if (!pmcd_span_is(key, "config") && !pmcd_span_is(key, "config1") &&
	    !pmcd_span_is(key, "config2"))
		return read_file(box, "format", key, "", format, size);
	snprintf(format, size, "config%.*s:0-63", (int)key.length - 6, key.text + 6);
	return true;
}

static bool changes_no_count(struct pmcd_span key)
{
	return pmcd_span_is(key, "period") || pmcd_span_is(key, "metric-id");
}

/* A name goes first, wherever it stands, as the other terms change its code. */
static int apply_terms(struct pmcd_box *box, const char *text, struct pmcd_span terms, bool named)
{
	char format[64];
	int err = 0;

	for (struct pmcd_span rest = terms; !named && rest.text;) {
		struct pmcd_assignment term = pmcd_next_term(&rest);

		named = !term.value.text && !find_format(box, term.key, format, sizeof(format));
		err = named ? apply_name(box, text, term.key) : 0;
	}
	for (struct pmcd_span rest = terms; !err && rest.text;) {
		struct pmcd_assignment term = pmcd_next_term(&rest);

		if (pmcd_span_is(term.key, "name") && term.value.text)
			box->label = pmcd_unquoted(term.value);
		else if (find_format(box, term.key, format, sizeof(format)))
			err = apply_value(box, text, term.key, format, term.value);
		else if (term.value.text ? !changes_no_count(term.key) : !named)
			err = -ENOENT;
		else if (!term.value.text)
			named = false;
	}
	return err;
}

/* @text is PMU/TERMS/. It returns -ENOENT, with no message, if this box lacks a name or a term. */
int pmcd_apply_box_terms(struct pmcd_box *box, const char *text)
{
	const char *inside = strchr(text, '/') + 1;

	box->scale = 1;
	return apply_terms(box, text, pmcd_span_trim(inside, strcspn(inside, "/")), false);
}
