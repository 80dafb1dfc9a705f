// SPDX-License-Identifier: MIT
/*
 * The first release's inline reads compare a page's reader with this variable. They need it
 * in static TLS, of which a plugin can have little, so nothing else may link it in.
 */

#include "lib/shim/sets/token.h"

/* 0 would be the reader of a page that has none. */
__thread uint64_t pmcd__token = UINT64_MAX;

void pmcd_set_token(unsigned long token)
{
	pmcd__token = token;
}
