/* SPDX-License-Identifier: MIT */
/* All of these are safe in a signal handler, and leave errno alone. */
#ifndef PMCD_DEVICE_DESCRIPTOR_H
#define PMCD_DEVICE_DESCRIPTOR_H

#include <pmcdirect.h>
#include <stdbool.h>

int pmcd_ioctl_read(const struct pmcd *set, int cpu, struct pmcd_totals *totals);
bool pmcd_has_descriptor(const struct pmcd *set);
void pmcd_ioctl_on_set(const struct pmcd *set, unsigned long command);

#endif
