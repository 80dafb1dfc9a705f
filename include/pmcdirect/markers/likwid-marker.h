/* SPDX-License-Identifier: MIT */
/* Programs include likwid's markers under either name. */
#include "likwid.h"
