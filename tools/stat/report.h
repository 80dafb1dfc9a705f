/* SPDX-License-Identifier: MIT */
/* The forms in which stat writes its results. */
#ifndef PMCD_TOOLS_STAT_REPORT_H
#define PMCD_TOOLS_STAT_REPORT_H

#include <stdio.h>

#include "lib/results/writer.h"
#include "stat/results.h"

#define NOT_COUNTED	"<not counted>"

/* @baseline is that of the first of several commands, or NULL for that one and for a lone one. */
void print_text(FILE *to, const struct results *results, const struct results *baseline);
void print_fields(FILE *to, const struct results *results, const struct results *baseline);
void print_json(FILE *to, const struct results *results, const struct results *baseline,
		const struct pmcd_texts *warnings);
void print_only_metrics(FILE *to, const struct results *results);

/* text.c */
void print_left_out(FILE *to, const struct results *results);
void print_likeness(FILE *to, const struct results *results);
struct pmcd_words time_in_words(double nanoseconds, int width);
struct pmcd_words count_in_words(const struct pmcd_column *column, double count);
const char *unit_of(const struct pmcd_column *column);
const char *estimates_note(const struct request *request);
struct pmcd_words verdict_on(const struct pmcd_series *first, const struct pmcd_series *second);

#endif
