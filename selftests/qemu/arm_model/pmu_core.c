// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Included in QEMU's target/arm/helper.c. It gives a CPU the identity and the events of a real
 * core, from a file of cores/arm/. The README there has the format. QEMU's environment chooses:
 *
 * PMU_CORES		Files, separated by colons, which the CPUs take in turn. Without this, the
 *			PMU is QEMU's own.
 * PMU_UNDER_KVM	If set, the PMU is what a guest of KVM sees of that core.
 * PMU_ALLOWED		Codes, separated by commas. The host's filter allows only these events.
 */
#define MILLION			1000000
#define NR_CODES		0x10000

#define STALL_SLOT_BACKEND	0x3d
#define STALL_SLOT		0x3f
#define PMUV3P4			5

enum pmu_source {
	FROM_NOTHING,
	FROM_INSTRUCTIONS,
	FROM_CYCLES,
	FROM_INCREMENTS,
	FROM_OVERFLOWS,
	NR_SOURCES
};

struct pmu_event {
	enum pmu_source source;
	uint32_t per_million;
};

struct pmu_core {
	uint32_t midr;
	unsigned int counters;
	unsigned int working_counters;
	unsigned int slots;
	struct pmu_event events[NR_CODES];
};

/* Each code gets a small rate, which no other code and no event of the profile has. */
static uint32_t rate_from_code(unsigned int code)
{
	return 3000 * (code >> 14) + 10 * (code & 0xff) + 5;
}

static bool parse_event(struct pmu_core *core, const char *line)
{
	static const char * const sources[NR_SOURCES] = {
		[FROM_INSTRUCTIONS] = "instructions",
		[FROM_CYCLES] = "cycles",
		[FROM_INCREMENTS] = "increments",
		[FROM_OVERFLOWS] = "overflows",
	};
	char rate[16], source[16], *end;
	struct pmu_event *event;
	unsigned int code;

	if (sscanf(line, "0x%x %*s %15s %15s", &code, rate, source) != 3 || code >= NR_CODES)
		return false;

	event = &core->events[code];
	for (int i = FROM_INSTRUCTIONS; i < NR_SOURCES; i++)
		if (!strcmp(source, sources[i]))
			event->source = i;
	if (event->source == FROM_NOTHING)
		return false;

	if (!strcmp(rate, "-")) {
		event->per_million = rate_from_code(code);
		return true;
	}
	event->per_million = g_ascii_strtod(rate, &end) * 1000 + 0.5;
	return !*end;
}

static bool parse_line(struct pmu_core *core, const char *line)
{
	return !*line || *line == '#' ||
	       sscanf(line, "midr %x", &core->midr) == 1 ||
	       sscanf(line, "counters %u", &core->counters) == 1 ||
	       sscanf(line, "slots %u", &core->slots) == 1 ||
	       parse_event(core, line);
}

static struct pmu_core *read_core(const char *path)
{
	struct pmu_core *core = g_new0(struct pmu_core, 1);
	char **lines, *text;

	if (!g_file_get_contents(path, &text, NULL, NULL)) {
		fprintf(stderr, "PMU_CORES: cannot read %s\n", path);
		exit(1);
	}
	lines = g_strsplit(text, "\n", 0);
	for (int i = 0; lines[i]; i++) {
		if (!parse_line(core, lines[i])) {
			fprintf(stderr, "%s:%d: cannot understand '%s'\n", path, i + 1, lines[i]);
			exit(1);
		}
	}
	g_strfreev(lines);
	g_free(text);
	core->working_counters = core->counters;
	return core;
}

static void keep_only(struct pmu_core *core, const char *allowed)
{
	char **codes = g_strsplit(allowed, ",", 0);
	bool *keep = g_new0(bool, NR_CODES);

	for (int i = 0; codes[i]; i++)
		keep[g_ascii_strtoull(codes[i], NULL, 16) % NR_CODES] = true;
	for (int code = 0; code < NR_CODES; code++)
		if (!keep[code])
			core->events[code].source = FROM_NOTHING;
	g_free(keep);
	g_strfreev(codes);
}

/* A PMCEID register lists 32 codes from @first in its low half, and from 0x4000 more above. */
static uint64_t pmceid_of(const struct pmu_core *core, unsigned int first)
{
	uint64_t listed = 0;

	for (int bit = 0; bit < 64; bit++)
		if (core->events[first + bit % 32 + bit / 32 * 0x4000].source != FROM_NOTHING)
			listed |= BIT_ULL(bit);
	return listed;
}

/*
 * KVM reads PMMIR as zero, and so hides the three events that need its number of slots. It
 * advertises all counters, although the host's watchdog holds one.
 */
static void put_under_kvm(ARMCPU *cpu, struct pmu_core *core)
{
	for (int code = STALL_SLOT_BACKEND; code <= STALL_SLOT; code++)
		cpu->pmceid1 &= ~BIT_ULL(code - 32);
	core->slots = 0;
	core->working_counters--;
}

static void take_identity(ARMCPU *cpu, const struct pmu_core *core)
{
	struct ARMISARegisters *isar = &cpu->isar;

	cpu->midr = core->midr;
	cpu->pmceid0 = pmceid_of(core, 0);
	cpu->pmceid1 = pmceid_of(core, 32);
	isar->reset_pmcr_el0 = deposit64(isar->reset_pmcr_el0, PMCRN_SHIFT, 5, core->counters);

	/* PMMIR, which has the number of slots, came with this version of the PMU. */
	if (core->slots) {
		isar->id_aa64dfr0 = FIELD_DP64(isar->id_aa64dfr0, ID_AA64DFR0, PMUVER, PMUV3P4);
		isar->id_dfr0 = FIELD_DP32(isar->id_dfr0, ID_DFR0, PERFMON, PMUV3P4);
	}
}

void pmu_core_init(ARMCPU *cpu)
{
	const char *files = getenv("PMU_CORES"), *allowed = getenv("PMU_ALLOWED");
	struct pmu_core *core;
	unsigned int kind;
	char **paths;

	if (!files || !*files)
		return;
	paths = g_strsplit(files, ":", 0);
	kind = CPU(cpu)->cpu_index % g_strv_length(paths);
	core = read_core(paths[kind]);
	g_strfreev(paths);

	if (allowed)
		keep_only(core, allowed);
	take_identity(cpu, core);
	if (getenv("PMU_UNDER_KVM"))
		put_under_kvm(cpu, core);

	/* Translated code has the ID registers built in, so two kinds must not share it. */
	CPU(cpu)->cluster_index = kind;
	cpu->env.pmu_core = core;
}

static unsigned int pmu_slots(ARMCPU *cpu)
{
	return cpu->env.pmu_core ? cpu->env.pmu_core->slots : 0;
}
