/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_DEVICE_DEVICE_H
#define PMCD_DEVICE_DEVICE_H

int pmcd_device_init(void);
void pmcd_device_exit(void);

#endif
