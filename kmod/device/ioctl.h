/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_DEVICE_IOCTL_H
#define PMCD_DEVICE_IOCTL_H

#include <linux/fs.h>

long pmcd_ioctl(struct file *file, unsigned int number, unsigned long argument);

#endif
