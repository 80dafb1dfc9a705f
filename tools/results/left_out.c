// SPDX-License-Identifier: MIT
/* In place of this folder, where its package is missing. */

#include "base/left_out.h"
#include "results/commands.h"

LEFT_OUT(compare, "Jansson: install libjansson-dev", OR_COPY_FILES);
LEFT_OUT(report, "Jansson: install libjansson-dev", OR_COPY_FILES);
