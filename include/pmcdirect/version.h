/* SPDX-License-Identifier: MIT */
/* The one place where the version is written. */
#ifndef PMCDIRECT_VERSION_H
#define PMCDIRECT_VERSION_H

#define PMCD_VERSION	"0.2.0"

#endif
