/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A piece of a longer text, and the string functions that the kernel and libc both have. */
#ifndef PMCD_COMMON_SPAN_H
#define PMCD_COMMON_SPAN_H

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#endif

#define BLANKS		" \t\r\n"

struct pmcd_span {
	const char *text;
	size_t length;
};

/* Whether @span is @word, in any letter case. */
static inline bool pmcd_span_is(struct pmcd_span span, const char *word)
{
	return strlen(word) == span.length && !strncasecmp(word, span.text, span.length);
}

struct pmcd_span pmcd_span_trim(const char *text, size_t length);

#endif
