/* SPDX-License-Identifier: MIT */
/* The file descriptors that the library keeps for as long as a set is open. */
#ifndef PMCD_BASE_DESCRIPTORS_H
#define PMCD_BASE_DESCRIPTORS_H

#include <stdbool.h>

int pmcd_keep_descriptor(int fd);
void pmcd_drop_descriptor(int fd, bool is_still_ours);

#endif
