// SPDX-License-Identifier: MIT
/* Puts numbers and verdicts into words. */
#include <inttypes.h>

#include "lib/base/numbers.h"
#include "lib/results/writer.h"

static bool is_whole(double value)
{
	return value >= 0 && value < 0x1p64 && value == (uint64_t)value;
}

/* Has at least so many significant @digits, and at least so many decimal @places. */
static struct pmcd_words with_digits(double value, int digits, int places)
{
	locale_t earlier = pmcd_begin_c_locale();
	struct pmcd_words words;
	int needed;

	snprintf(words.text, sizeof(words.text), "%.*e", digits - 1, value);
	needed = digits - 1 - atoi(strchr(words.text, 'e') + 1);
	if (needed < 12 && fabs(value) < 1e20)
		snprintf(words.text, sizeof(words.text), "%.*f", needed > places ? needed : places,
			 value);
	pmcd_end_c_locale(earlier);
	return words;
}

/* For files: a finite @value with six digits or more, and without trailing zeros. */
struct pmcd_words pmcd_all_digits(double value, int places)
{
	struct pmcd_words words;
	char *end;

	if (is_whole(value)) {
		snprintf(words.text, sizeof(words.text), "%" PRIu64, (uint64_t)value);
		return words;
	}
	words = with_digits(value, 6, places);
	end = strchr(words.text, 0);
	while (strchr(words.text, '.') && !strchr(words.text, 'e') && strchr("0.", *--end))
		*end = 0;
	return words;
}

/* For people. A count that is whole stays whole. */
struct pmcd_words pmcd_three_digits(double value, bool is_count)
{
	if (!isfinite(value))
		return (struct pmcd_words){ "-" };
	return !value || (is_count && is_whole(value)) ? pmcd_all_digits(value, 0) :
							 with_digits(value, 3, 0);
}

struct pmcd_words pmcd_signed_words(double value, const char *unit)
{
	struct pmcd_words words;

	snprintf(words.text, sizeof(words.text), "%c%.23s%.1s", value < 0 ? '-' : '+',
		 pmcd_three_digits(fabs(value), !*unit).text, unit);
	return words;
}

const char *pmcd_verdict_word(const struct pmcd_difference *difference)
{
	return difference->verdict == PMCD_LESS ? "less" :
	       difference->verdict == PMCD_MORE ? "more" :
	       difference->verdict ? "no difference seen" : "too few samples";
}

const char *pmcd_statistic_word(const struct pmcd_difference *difference)
{
	return difference->statistic == PMCD_OF_MEAN ? "mean" :
	       difference->statistic == PMCD_OF_TAIL ? "tail" : "median";
}

static struct pmcd_words bound_in_words(double bound, double base)
{
	return base ? pmcd_signed_words(100 * bound / base, "%") : pmcd_signed_words(bound, "");
}

struct pmcd_words pmcd_difference_words(const struct pmcd_difference *difference, double base)
{
	struct pmcd_words low = bound_in_words(difference->low, base), words;
	struct pmcd_words high = bound_in_words(difference->high, base);
	bool is_range = strcmp(low.text, high.text);

	if (difference->verdict != PMCD_LESS && difference->verdict != PMCD_MORE)
		snprintf(words.text, sizeof(words.text), "%s%s", pmcd_verdict_word(difference),
			 difference->verdict ? "" : " to tell");
	else
		snprintf(words.text, sizeof(words.text), "%s%s%.25s%s%.25s",
			 difference->statistic ? pmcd_statistic_word(difference) : "",
			 difference->statistic ? " " : "", low.text, is_range ? " to " : "",
			 is_range ? high.text : "");
	return words;
}

void pmcd_describe_difference(char *text, size_t size, const struct pmcd_difference *difference,
			      double base)
{
	snprintf(text, size, "%s", pmcd_difference_words(difference, base).text);
}
