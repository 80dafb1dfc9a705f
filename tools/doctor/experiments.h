/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_EXPERIMENTS_H
#define PMCD_TOOLS_DOCTOR_EXPERIMENTS_H

#include "doctor/findings.h"

/* The CPU of an experiment, and another to migrate to, or -1. */
struct site {
	int cpu;
	int other_cpu;
};

struct outcome {
	enum level level;
	char words[512];
};

/* @run has a process of its own, and need not clean up. */
struct experiment {
	const char *id;
	const char *title;
	void (*run)(const struct site *site, struct outcome *outcome);
};

/* The last entry is empty. */
extern const struct experiment experiments[];

__attribute__((format(printf, 3, 4)))
void conclude(struct outcome *outcome, enum level level, const char *format, ...);

#endif
