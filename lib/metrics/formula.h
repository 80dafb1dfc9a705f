/* SPDX-License-Identifier: MIT */
#ifndef PMCD_METRICS_FORMULA_H
#define PMCD_METRICS_FORMULA_H

#include <pmcdirect.h>
#include <pmcdirect_metrics.h>
#include <stdbool.h>

#define MOST_STEPS	64
#define MOST_OPERANDS	12

/**
 * struct pmcd_formula - a formula in postfix order
 * @nr_steps: the length of @steps
 * @nr_operands: the length of @operands
 * @steps: each is one of the four operators, '<' or '>' for the lesser or greater, 'n' for a
 *	number, 'e' for an operand, or 'q' for a declared quantity
 * @operands: its distinct events. The caller sets each one's index into the array of counts.
 */
struct pmcd_formula {
	unsigned int nr_steps;
	unsigned int nr_operands;
	struct pmcd_step {
		char kind;
		unsigned int operand;
		double number;
	} steps[MOST_STEPS];
	struct pmcd_operand {
		char name[96];
		struct pmcd_event event;
		bool has_modes;
		unsigned int index;
	} operands[MOST_OPERANDS];
};

int pmcd_formula_parse(struct pmcd_formula *formula, const char *text);
double pmcd_formula_value(const struct pmcd_formula *formula, const double *counts);

/* metrics.c: whether the formula of a metric that was found has that event. */
bool pmcd_metric_uses(const struct pmcd_metrics *metrics, unsigned int index, unsigned int event);

#endif
