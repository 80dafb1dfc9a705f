/* SPDX-License-Identifier: MIT */
/* Between the parts of pmcdirect doctor. */
#ifndef PMCD_DOCTOR_H
#define PMCD_DOCTOR_H

#include "command.h"

enum level { GOOD, NOTE, PROBLEM };

/* doctor.c. @id names the kind of finding for scripts. @remedy is a shell command, or NULL. */
__attribute__((format(printf, 4, 5)))
void report(enum level level, const char *id, const char *remedy, const char *format, ...);

/* doctor_system.c: what can be told without the module. */
bool check_cpu(void);
void check_rivals(void);
void explain_no_module(void);
void explain_no_pmu(const char *words);

/* doctor_count.c */
void count_everywhere(void);

/* doctor_build.c: whether the module can be built for the running kernel. */
bool kernel_takes_modules(void);
void check_build_tools(void);
void check_dkms(void);

#endif
