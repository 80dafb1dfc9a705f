/* SPDX-License-Identifier: MIT */
/* The wall clock, in nanoseconds. All but pmcd_clock_start() are safe in a signal handler. */
#ifndef PMCD_BASE_CLOCK_H
#define PMCD_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

void pmcd_clock_start(void);
uint64_t pmcd_clock_now(void);

/* Ticks are those of pmcd__read_clock(). The calls below need them to be trusted. */
bool pmcd_clock_trusts_ticks(void);
bool pmcd_clock_covers(uint64_t from, uint64_t to);
uint64_t pmcd_clock_ns_at(uint64_t ticks);
uint64_t pmcd_clock_ns_in(uint64_t ticks);
uint64_t pmcd_clock_ticks_in(uint64_t ns);

#endif
