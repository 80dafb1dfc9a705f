/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_HOLDERS_H
#define PMCD_CORE_HOLDERS_H

#include <uapi/pmcdirect.h>

int pmcd_list_holders(int cpu, struct pmcd_holder **holders);

#endif
