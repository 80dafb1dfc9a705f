/* SPDX-License-Identifier: MIT */
/* All tables for Arm, each after its base. */
#include "lib/cpus/arm/architecture.h"

#include "lib/cpus/arm/ampereone.h"
#include "lib/cpus/arm/apple.h"
#include "lib/cpus/arm/cortex_a53.h"
#include "lib/cpus/arm/cortex_a55.h"
#include "lib/cpus/arm/cortex_a7.h"
#include "lib/cpus/arm/cortex_a72.h"
#include "lib/cpus/arm/cortex_a76.h"
#include "lib/cpus/arm/cortex_a78.h"
#include "lib/cpus/arm/neoverse_n1.h"
#include "lib/cpus/arm/neoverse_n2.h"
#include "lib/cpus/arm/neoverse_n3.h"
#include "lib/cpus/arm/neoverse_v1.h"
#include "lib/cpus/arm/neoverse_v2.h"
#include "lib/cpus/arm/neoverse_v3.h"

/* any_arm has every ID, so it comes last. */
#define ALL_TABLES									\
	&cortex_a7, &cortex_a53, &cortex_a55, &cortex_a72, &cortex_a76, &cortex_a78,	\
	&neoverse_n1, &early_neoverse_n2, &neoverse_n2, &neoverse_n3,			\
	&neoverse_v1, &neoverse_v2, &neoverse_v3, &ampereone, &apple, &any_arm,
