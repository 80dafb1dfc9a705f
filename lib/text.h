/* SPDX-License-Identifier: MIT */
/* Writes text that others chose, so that it stays text. The command uses this too. */
#ifndef PMCD_TEXT_H
#define PMCD_TEXT_H

#include <stdio.h>

#define RELOAD_MODULE	"sudo rmmod pmcdirect && sudo modprobe pmcdirect"

#pragma GCC visibility push(hidden)

void pmcd_put_json(FILE *to, const char *text);
void pmcd_put_csv(FILE *to, const char *text, const char *separator);
void pmcd_put_plain(FILE *to, const char *text, int width);

#pragma GCC visibility pop

#endif
