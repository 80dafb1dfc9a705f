/* SPDX-License-Identifier: MIT */
/* The settings in the environment, the file that PMCDIRECT_OUTPUT names, and who writes it. */
#ifndef PMCD_RESULTS_OUTPUT_H
#define PMCD_RESULTS_OUTPUT_H

#include <sys/stat.h>

#include "lib/results/writer.h"

/* A file begins with these words from its claim until its report is written. */
#define UNFINISHED	"pmcdirect: no report yet"
/* An earlier run's file ends with this line from the start of a program until its claim. */
#define OUTDATED	"\npmcdirect: a later run has begun, and has left no report\n"

/* These have the numbers of enum pmcd_bench_format. */
enum pmcd_format { AS_TABLE, AS_CSV, AS_JSON };

enum pmcd_claimant { FOR_REGIONS, FOR_BENCHMARKS };

/* A descriptor that the program may close, after which the number may mean another file. */
struct pmcd_held_file {
	bool is_held;
	int fd;
	dev_t device;
	ino_t inode;
};

/* run.c */
const char *pmcd_run_id(void);
bool pmcd_is_first_process(void);
const char *pmcd_first_folder(void);
char *pmcd_read_variable(const char *name);
void pmcd_write_origin(struct pmcd_writer *writer);

/* output.c. All but the first are safe in a signal handler, but need the caller's lock. */
void pmcd_outdate_output(void);
void pmcd_hold_file(struct pmcd_held_file *file, int fd);
bool pmcd_is_still_held(const struct pmcd_held_file *file);
void pmcd_release_file(struct pmcd_held_file *file);
const char *pmcd_claim_output(enum pmcd_claimant claimant, int *err);
void pmcd_release_output(enum pmcd_claimant claimant);
bool pmcd_is_shared_output(const char *path);
void pmcd_print_run(FILE *to, const char *path);
enum pmcd_format pmcd_format_of(const char *path);
__attribute__((format(printf, 1, 2))) void pmcd_tell(const char *format, ...);
void pmcd_complain_of_output(FILE *to, const char *path);

#endif
