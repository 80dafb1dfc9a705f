/* SPDX-License-Identifier: MIT */
/* The least that a caller's structures can be, however they grow. */
#ifndef PMCD_DEVICE_SIZES_H
#define PMCD_DEVICE_SIZES_H

#define INFO_V1_SIZE		88
#define OPEN_ACCESS_V1_SIZE	264

#endif
