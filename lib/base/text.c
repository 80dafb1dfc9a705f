// SPDX-License-Identifier: MIT
/* Writes text that others chose so that it stays text: see <pmcdirect_text.h>. */
#include <pmcdirect_text.h>
#include <stdbool.h>
#include <string.h>

/* The length of the character at @text, or 0 if that is not well-formed UTF-8. */
static int utf8_length(const unsigned char *text)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
	unsigned int code = *text & (0xff >> length);

	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	return length;
}

static bool is_control(const unsigned char *text)
{
	return *text < ' ' || *text == 0x7f || (*text == 0xc2 && text[1] < 0xa0);
}

void pmcd_put_json(FILE *to, const char *text)
{
	const unsigned char *next = (const unsigned char *)text;

	fputs(text ? "\"" : "null", to);
	while (text && *next) {
		int length = utf8_length(next);

		if (!length)
			fputs("\\ufffd", to);
		else if (is_control(next))
			fprintf(to, "\\u%04x", next[length - 1]);
		else if (*next == '"' || *next == '\\')
			fprintf(to, "\\%c", *next);
		else
			fwrite(next, length, 1, to);
		next += length ?: 1;
	}
	fputs(text ? "\"" : "", to);
}

void pmcd_put_csv(FILE *to, const char *text, const char *separator)
{
	bool quoted = strstr(text, separator) || strpbrk(text, "\"\r\n");

	fputs(quoted ? "\"" : "", to);
	fputs(*text && strchr("=+-@\t\r", *text) ? "'" : "", to);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', to);
		putc(*text, to);
	}
	fputs(quoted ? "\"" : "", to);
}

void pmcd_put_plain(FILE *to, const char *text, int width)
{
	const unsigned char *next = (const unsigned char *)text;

	for (; *next; width--) {
		int length = utf8_length(next);

		if (length && !is_control(next))
			fwrite(next, length, 1, to);
		else
			putc('?', to);
		next += length ?: 1;
	}
	fprintf(to, "%*s", width > 0 ? width : 0, "");
}
