/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_DEVICE_CONFIGURE_H
#define PMCD_DEVICE_CONFIGURE_H

#include <linux/fs.h>
#include <uapi/pmcdirect.h>

bool pmcd_event_is_valid(const struct pmcd_event *event);
int pmcd_configure(struct file *file, struct pmcd_config *config);

#endif
