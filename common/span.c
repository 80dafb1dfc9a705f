// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Takes the blanks off both ends of a text. */

#include "common/span.h"

struct pmcd_span pmcd_span_trim(const char *text, size_t length)
{
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	while (length && strchr(BLANKS, *text)) {
		text++;
		length--;
	}
	return (struct pmcd_span){ text, length };
}
