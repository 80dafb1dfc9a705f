/* SPDX-License-Identifier: MIT */
/* All tables for x86, each after its base. */

#include "lib/cpus/x86/intel.h"
#include "lib/cpus/x86/sandy_bridge.h"
#include "lib/cpus/x86/haswell.h"
#include "lib/cpus/x86/skylake.h"
#include "lib/cpus/x86/ice_lake.h"
#include "lib/cpus/x86/golden_cove.h"
#include "lib/cpus/x86/redwood_cove.h"
#include "lib/cpus/x86/lion_cove.h"

#include "lib/cpus/x86/atom.h"
#include "lib/cpus/x86/tremont.h"
#include "lib/cpus/x86/gracemont.h"
#include "lib/cpus/x86/crestmont.h"
#include "lib/cpus/x86/skymont.h"

#include "lib/cpus/x86/zen.h"
#include "lib/cpus/x86/zen1.h"
#include "lib/cpus/x86/zen2.h"
#include "lib/cpus/x86/zen3.h"
#include "lib/cpus/x86/zen4.h"
#include "lib/cpus/x86/zen5.h"

/* The tables that have models. A hybrid CPU's big cores come before its little ones. */
#define ALL_TABLES									\
	&sandy_bridge, &ivy_bridge, &haswell, &broadwell, &skylake, &skylake_server,	\
	&tiger_lake, &ice_lake, &ice_lake_server,					\
	&golden_cove, &alder_lake_big, &redwood_cove, &meteor_lake_big,			\
	&lunar_lake_big, &arrow_lake_big, &panther_lake_big,				\
	&tremont, &gracemont, &alder_lake_little,					\
	&crestmont, &meteor_lake_little,						\
	&arrow_lake_little, &arrow_lake_low_power, &lunar_lake_little, &panther_lake_little, \
	&zen1, &zen2, &zen3, &zen4, &zen5,
