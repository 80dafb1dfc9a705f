/* SPDX-License-Identifier: MIT */
/* IS_ALONE is a char that says whether the process has never had a second thread. */
#ifndef PMCD_BASE_ALONE_H
#define PMCD_BASE_ALONE_H

#include <stdlib.h>

/* glibc 2.32 clears a flag when a second thread starts. Without it, there may always be others. */
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
#include <sys/single_threaded.h>
#define IS_ALONE	__libc_single_threaded
#else
static const char pmcd_never_alone;
#define IS_ALONE	pmcd_never_alone
#endif

#endif
