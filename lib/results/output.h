/* SPDX-License-Identifier: MIT */
/* The settings in the environment, and the file that PMCDIRECT_OUTPUT names. */
#ifndef PMCD_RESULTS_OUTPUT_H
#define PMCD_RESULTS_OUTPUT_H

#include "lib/results/writer.h"

/* These have the numbers of enum pmcd_bench_format. */
enum pmcd_format { AS_TABLE, AS_CSV, AS_JSON };

/* Whether a benchmark has written the file, so that regions have to move it out of their way. */
extern bool pmcd_benchmark_has_output;

char *pmcd_read_variable(const char *name);
char *pmcd_output_path(const char *tag);
enum pmcd_format pmcd_format_of(const char *path);
void pmcd_complain_of_output(const char *path);
void pmcd_write_origin(struct pmcd_writer *writer);

#endif
