// SPDX-License-Identifier: MIT
/* Parses a metric's formula, and works it out. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/numbers.h"
#include "lib/metrics/formula.h"
#include "lib/metrics/quantities.h"
#include "lib/shim/names/names.h"

__thread struct pmcd_quantities *pmcd_formula_quantities;

struct parser {
	struct pmcd_formula *formula;
	const char *text;
	const char *next;
	unsigned int depth;
	bool has_quantity;
};

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->next))
		parser->next++;
	return *parser->next;
}

static int expected(const struct parser *parser, const char *what)
{
	return pmcd_fail(EINVAL, "the formula '%.200s' needs %s %s%.20s%s", parser->text, what,
			 *parser->next ? "in place of '" : "at its end", parser->next,
			 *parser->next ? "'" : "");
}

static int too_long(void)
{
	return pmcd_fail(E2BIG, "a formula has at most %d events, and %d parts in all: split it",
			 MOST_OPERANDS, MOST_STEPS);
}

static int emit(struct parser *parser, struct pmcd_step step)
{
	if (parser->formula->nr_steps == MOST_STEPS)
		return too_long();
	parser->formula->steps[parser->formula->nr_steps++] = step;
	return 0;
}

/* Returns @err, which says why @name is no event, if it is no quantity either. */
static int emit_quantity(struct parser *parser, const char *name, int err)
{
	int index = pmcd_formula_quantities && err == -EINVAL && !strpbrk(name, "-:./") ?
		    pmcd_need_quantity(pmcd_formula_quantities, name) : -1;

	parser->has_quantity = index >= 0;
	return index < 0 ? err : emit(parser, (struct pmcd_step){ 'q', index });
}

static int emit_event(struct parser *parser, const char *name, size_t length)
{
	struct pmcd_formula *formula = parser->formula;
	struct pmcd_operand found = { };
	unsigned int i = 0;
	int err;

	if (length >= sizeof(found.name))
		return expected(parser, "a shorter name");
	memcpy(found.name, name, length);
	err = pmcd_identify_event(found.name, 0, &found.event);
	if (err)
		return emit_quantity(parser, found.name, err);
	found.has_modes = pmcd_has_modes(found.name);

	while (i < formula->nr_operands &&
	       memcmp(&formula->operands[i].event, &found.event, sizeof(found.event)))
		i++;
	if (i == MOST_OPERANDS)
		return too_long();
	if (i == formula->nr_operands)
		formula->operands[formula->nr_operands++] = found;
	return emit(parser, (struct pmcd_step){ 'e', i });
}

static int parse_sum(struct parser *parser);

/* @function is the step that joins two arguments, or 0 if there is to be one. */
static int parse_parentheses(struct parser *parser, char function)
{
	int err;

	parser->next = strchr(parser->next, '(') + 1;
	err = ++parser->depth > MOST_STEPS ? too_long() : parse_sum(parser);
	if (!err && function) {
		if (peek(parser) != ',')
			return expected(parser, "an operator or ','");
		parser->next++;
		err = parse_sum(parser) ?: emit(parser, (struct pmcd_step){ function });
	}
	if (err)
		return err;
	if (peek(parser) != ')')
		return expected(parser, "an operator or ')'");
	parser->next++;
	parser->depth--;
	return 0;
}

static int parse_factor(struct parser *parser)
{
	unsigned char first = peek(parser);
	const char *start = parser->next;

	if (first == '(')
		return parse_parentheses(parser, 0);
	if ((!strncasecmp(start, "max", 3) || !strncasecmp(start, "min", 3)) &&
	    start[3 + strspn(start + 3, BLANKS)] == '(')
		return parse_parentheses(parser, strncasecmp(start, "max", 3) ? '<' : '>');
	if (isdigit(first) || (first == '.' && isdigit((unsigned char)start[1])))
		return emit(parser, (struct pmcd_step){
			'n', .number = strtod(start, (char **)&parser->next) });
	if (first == '{' && strchr(start, '}')) {
		parser->next = strchr(start, '}') + 1;
		return emit_event(parser, start + 1, parser->next - start - 2);
	}
	if (!isalpha(first))
		return expected(parser, "a number, an event or '('");
	while (isalnum((unsigned char)*parser->next) ||
	       (*parser->next && strchr("_.:-", *parser->next)))
		parser->next++;
	return emit_event(parser, start, parser->next - start);
}

static int parse_chain(struct parser *parser, const char *operators,
		       int (*parse_part)(struct parser *parser))
{
	int err = parse_part(parser);

	while (!err && peek(parser) && strchr(operators, *parser->next)) {
		struct pmcd_step operator = { *parser->next++ };

		err = parse_part(parser) ?: emit(parser, operator);
	}
	return err;
}

static int parse_product(struct parser *parser)
{
	return parse_chain(parser, "*/", parse_factor);
}

static int parse_sum(struct parser *parser)
{
	return parse_chain(parser, "+-", parse_product);
}

int pmcd_formula_parse(struct pmcd_formula *formula, const char *text)
{
	struct parser parser = { memset(formula, 0, sizeof(*formula)), text, text };
	locale_t earlier = pmcd_begin_c_locale();
	int err = parse_sum(&parser);

	if (!err && peek(&parser))
		err = expected(&parser, "an operator");
	else if (!err && !formula->nr_operands && !parser.has_quantity)
		err = expected(&parser, "an event");
	pmcd_end_c_locale(earlier);
	return err;
}

static double apply(char operator, double left, double right)
{
	switch (operator) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '<':
		return left < right || isnan(left) ? left : right;
	case '>':
		return left > right || isnan(left) ? left : right;
	default:
		return right ? left / right : NAN;
	}
}

double pmcd_formula_value(const struct pmcd_formula *formula, const double *counts)
{
	double stack[MOST_STEPS] = { }, *top = stack;

	for (unsigned int i = 0; i < formula->nr_steps; i++) {
		const struct pmcd_step *step = &formula->steps[i];

		if (step->kind == 'n') {
			*top++ = step->number;
		} else if (step->kind == 'e') {
			*top++ = counts[formula->operands[step->operand].index];
		} else if (step->kind == 'q') {
			*top++ = counts[PMCD_MAX_EVENTS + step->operand];
		} else {
			top--;
			top[-1] = apply(step->kind, top[-1], top[0]);
		}
	}
	return isfinite(*stack) ? *stack : NAN;
}
