/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_KAPI_SNAPSHOT_H
#define PMCD_KAPI_SNAPSHOT_H

#include "kapi/kernel_set.h"

const struct pmcd__terms *pmcd_update_view(const struct pmcd_kernel_context *context);

#endif
