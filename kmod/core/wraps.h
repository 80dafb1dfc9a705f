/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_WRAPS_H
#define PMCD_CORE_WRAPS_H

#include "base/counter.h"

void pmcd_counter_advance(struct pmcd_counter *counter, u64 value);
void pmcd_counter_moved(struct pmcd_counter *counter);
void pmcd_counter_enlist(void *data);
void pmcd_counter_unlist(void *data);
void pmcd_counter_narrow(struct pmcd_counter *counter);

#endif
