// SPDX-License-Identifier: MIT
/* In place of this folder, where its package is missing. */

#include "base/left_out.h"
#include "record/launch.h"

LEFT_OUT(record, "elfutils: install libdw-dev", "");
