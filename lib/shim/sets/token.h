/* SPDX-License-Identifier: MIT */
#ifndef PMCD_SETS_TOKEN_H
#define PMCD_SETS_TOKEN_H

#include <stdint.h>

/* Programs built with the first release's header have this compiled in. */
__attribute__((visibility("default"))) extern __thread uint64_t pmcd__token;

/* A static program has it only if such code is linked in. */
__attribute__((visibility("hidden"))) void pmcd_set_token(unsigned long token);

#endif
