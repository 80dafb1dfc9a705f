/* SPDX-License-Identifier: MIT */
#ifndef PMCD_DEVICE_OPEN_H
#define PMCD_DEVICE_OPEN_H

int pmcd_open_device(void);

#endif
