/* SPDX-License-Identifier: GPL-2.0 */
/* What the running task may do with the counters in user mode. */
#ifndef PMCD_BASE_ACCESS_H
#define PMCD_BASE_ACCESS_H

#include <linux/bits.h>

#define PMCD_ACCESS_READ	BIT(0)	/* read any counter */
#define PMCD_ACCESS_INCREMENT	BIT(1)	/* write to Arm's software increment register */
#define PMCD_ACCESS_STANDARD	BIT(2)	/* read the counters that open access always has */
#define PMCD_ACCESS_WRITE	BIT(3)	/* program the counters */

#endif
