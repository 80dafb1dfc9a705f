/* SPDX-License-Identifier: MIT */
#ifndef PMCD_SETS_INVALID_H
#define PMCD_SETS_INVALID_H

#include <stdint.h>
#include <uapi/pmcdirect.h>

/* Beside PMCD_STATE_* in a snapshot: the module could not be asked. */
#define STATE_UNREAD		(1U << 31)

extern const char pmcd_lost_file[], pmcd_foreign_reader[];

const char *pmcd_explain_gap(enum pmcd_gap gap);
const char *pmcd_explain_state(uint32_t state);

#endif
