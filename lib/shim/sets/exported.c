// SPDX-License-Identifier: MIT
/*
 * The inline reads as functions of the same names, for other languages. They stay calls even
 * within this file, so that pmcd_overhead() measures what those languages get.
 */
#define PMCD_CALL	__attribute__((noinline))
#include <pmcdirect.h>
