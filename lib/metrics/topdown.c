// SPDX-License-Identifier: MIT
/*
 * Level 1 of the top-down method, which says what became of the core's issue slots. Each kind
 * of core has its own events for that.
 */
#include <pthread.h>
#include <stdlib.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "lib/base/base.h"
#include "lib/metrics/topdown.h"

#define SHARE(name, words, fraction, source) \
	{ name "_percent", "% " words, "topdown", "100 * (" fraction ")", source }

#define LEVEL_1(source, frontend, bad_speculation, backend, retiring)			\
	SHARE("frontend_bound", "frontend bound", frontend, source),			\
	SHARE("bad_speculation", "bad speculation", bad_speculation, source),		\
	SHARE("backend_bound", "backend bound", backend, source),			\
	SHARE("retiring", "retiring", retiring, source)

/* Each list ends with an empty metric. */
static const struct pmcd_metric none[] = { { } };

#if defined(__x86_64__) || defined(__i386__)
#define TMA		"Intel's TMA Metrics 4.7, level 1"

/* IDQ_UOPS_NOT_DELIVERED.CORE, UOPS_ISSUED.ANY, UOPS_RETIRED.(RETIRE_)SLOTS. */
#define UNDELIVERED	"r019c"
#define ISSUED		"r010e"
#define RETIRED		"r02c2"

/*
 * @recovery is INT_MISC.RECOVERY_CYCLES. The backend's share is what the other three leave, and
 * RETIRED cancels out of that sum.
 */
#define FOUR_WIDE(recovery) { LEVEL_1(TMA ", for a core without a busy sibling",	\
	UNDELIVERED " / (4 * cycles)",							\
	"(" ISSUED " - " RETIRED " + 4 * " recovery ") / (4 * cycles)",			\
	"1 - (" UNDELIVERED " + " ISSUED " + 4 * " recovery ") / (4 * cycles)",		\
	RETIRED " / (4 * cycles)"), { } }

/* TOPDOWN.SLOTS_P. @dropped is INT_MISC.UOP_DROPPING. */
#define SLOTS		"r01a4"
#define WITH_SLOTS(dropped, backend) { LEVEL_1(TMA ", as Intel's pmu-tools has it for general " \
					       "counters",				\
	"(" UNDELIVERED " - " dropped ") / " SLOTS,					\
	"1 - (" UNDELIVERED " - " dropped " + " backend " + " RETIRED ") / " SLOTS,	\
	backend " / " SLOTS,								\
	RETIRED " / " SLOTS), { } }

/* DE_NO_DISPATCH_PER_SLOT, DE_SRC_OP_DISP.ALL and EX_RET_OPS. */
#define ZEN(source, width) { LEVEL_1(source,						\
	"r1000001a0 / (" width " * cycles)",						\
	"(r07aa - r00c1) / (" width " * cycles)",					\
	"r100001ea0 / (" width " * cycles)",						\
	"r00c1 / (" width " * cycles)"),						\
	SHARE("smt_contention", "taken by the sibling", "r1000060a0 / (" width " * cycles)", \
	      source), { } }

static const struct pmcd_metric sandy_bridge[] = FOUR_WIDE("r100030d");
static const struct pmcd_metric skylake[] = FOUR_WIDE("r010d");
/* TOPDOWN.BACKEND_BOUND_SLOTS, and on Ice Lake INT_MISC.CLEARS_COUNT. */
static const struct pmcd_metric ice_lake[] = WITH_SLOTS("r100d", "(r02a4 + 5 * r104010d)");
static const struct pmcd_metric sapphire_rapids[] = WITH_SLOTS("r10ad", "r02a4");

/* TOPDOWN_FE_BOUND, TOPDOWN_BAD_SPECULATION, TOPDOWN_BE_BOUND and TOPDOWN_RETIRING. */
static const struct pmcd_metric tremont[] = {
	LEVEL_1("Intel's Atom TMA 1, level 1", "r0071 / (4 * cycles)", "r0673 / (4 * cycles)",
		"r0074 / (4 * cycles)", "r00c2 / (4 * cycles)"), { }
};

static const struct pmcd_metric gracemont[] = {
	LEVEL_1("Intel's E-core TMA Metrics 3.52, level 1", "r0071 / (5 * cycles)",
		"1 - (r0071 + r0074 + r00c2) / (5 * cycles)", "r0074 / (5 * cycles)",
		"r00c2 / (5 * cycles)"), { }
};

static const struct pmcd_metric zen4[] =
	ZEN("AMD's Processor Programming Reference for Family 19h Model 11h, 2.1.15.2", "6");
static const struct pmcd_metric zen5[] =
	ZEN("AMD's Performance Monitor Counters for Family 1Ah Model 00h-0Fh, 1.2", "8");

static const struct {
	const struct pmcd_metric *metrics;
	uint8_t models[16];
} intels[] = {
	{ sandy_bridge,
	  { 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56 } },
	{ skylake, { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 } },
	{ ice_lake, { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	{ sapphire_rapids, { 0x8f, 0xcf, 0xad, 0xae } },
	{ tremont, { 0x86, 0x96, 0x9c } },
	{ gracemont, { 0xbe } },
};

static const struct pmcd_metric *for_this_cpu(void)
{
	unsigned int signature, vendor, family, model, unused;

	__cpuid(0, unused, vendor, unused, unused);
	__cpuid(1, signature, unused, unused, unused);
	family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);

	if (vendor == signature_AMD_ebx && family == 0x19)
		return model >= 0x60 || (model & 0xd0) == 0x10 ? zen4 : none;
	if (vendor == signature_AMD_ebx && family == 0x1a)
		return model < 0x80 && (model & 0xf0) != 0x30 &&
		       (model & 0xf0) != 0x50 ? zen5 : none;
	for (size_t i = 0; vendor == signature_INTEL_ebx && family == 6 && i < ARRAY_SIZE(intels);
	     i++)
		for (const uint8_t *known = intels[i].models; *known; known++)
			if (*known == model)
				return intels[i].metrics;
	return none;
}
#elif defined(__aarch64__) || defined(__arm__)
#define TELEMETRY(core)	"Arm Neoverse " core " Core Telemetry Specification, Topdown_L1"

/*
 * A misprediction costs four cycles. The core counts @in_frontend of them as stalls of the frontend
 * and @in_backend as stalls of the backend, so the formulas move those to bad speculation.
 */
#define USED(width, extra)	"(1 - (STALL_SLOT" extra ") / (" width " * cycles))"
#define NEOVERSE(core, width, extra, in_frontend, in_backend) { LEVEL_1(TELEMETRY(core),	\
	"(STALL_SLOT_FRONTEND" extra ") / (" width " * cycles) - "			\
	in_frontend " * BR_MIS_PRED / cycles",						\
	"(1 - OP_RETIRED / OP_SPEC) * " USED(width, extra) " + 4 * BR_MIS_PRED / cycles", \
	"STALL_SLOT_BACKEND / (" width " * cycles) - " in_backend " * BR_MIS_PRED / cycles", \
	"OP_RETIRED / OP_SPEC * " USED(width, extra)), { } }

static const struct pmcd_metric v1[] = NEOVERSE("V1", "8", "", "4", "0");
static const struct pmcd_metric v2[] = NEOVERSE("V2", "8", "", "1", "3");
static const struct pmcd_metric n2[] = NEOVERSE("N2", "5", "", "1", "3");
/* Before revision r0p3, the N2 counts one stalled slot too many in each cycle. */
static const struct pmcd_metric early_n2[] = NEOVERSE("N2", "5", " - cycles", "1", "3");

/* Cores such as the N1 and the Pi 5's have no events for slots, but count stalled cycles. */
static const struct pmcd_metric by_cycles[] = {
	SHARE("frontend_stalled", "frontend cycles idle", "stalled-cycles-frontend / cycles",
	      "Arm Neoverse N1 Core Telemetry Specification, frontend_stalled_cycles"),
	SHARE("backend_stalled", "backend cycles idle", "stalled-cycles-backend / cycles",
	      "Arm Neoverse N1 Core Telemetry Specification, backend_stalled_cycles"),
	{ }
};

static const struct pmcd_metric *for_this_cpu(void)
{
	char text[32] = "";
	uint32_t id;

	pmcd_read_line("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "", text,
		       sizeof(text));
	id = strtoul(text, NULL, 16);
	/* The implementer and the part, without the revision. */
	switch (id & 0xff00fff0) {
	case 0x4100d400:
		return v1;
	case 0x4100d4f0:
		return v2;
	case 0x4100d490:
		return (id & 0xf0000f) < 3 ? early_n2 : n2;
	}
	return by_cycles;
}
#else
static const struct pmcd_metric *for_this_cpu(void)
{
	return none;
}
#endif

static const struct pmcd_metric *chosen = none;

static void choose(void)
{
	chosen = for_this_cpu();
}

/* Returns NULL past the last. */
const struct pmcd_metric *pmcd_topdown_metric(unsigned int index)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, choose);
	for (unsigned int i = 0; chosen[i].name; i++)
		if (i == index)
			return &chosen[i];
	return NULL;
}
