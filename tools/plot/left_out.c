// SPDX-License-Identifier: MIT
/* In place of this folder, where its packages are missing. */

#include "base/left_out.h"
#include "plot/launch.h"

LEFT_OUT(plot, "Jansson and Cairo: install libjansson-dev, libcairo2-dev", OR_COPY_FILES);
