// SPDX-License-Identifier: MIT
/* The names of each model's own events, from libpfm4. It is loaded only if one is needed. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>

#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

/* As much of libpfm4's interface as we use, so that building needs none of its headers. */
#define PFM_NOT_FOUND		(-4)
#define PFM_BAD_ATTRIBUTE	(-8)
#define PFM_FOR_PERF		1
#define PFM_KERNEL_MODE		0x1
#define PFM_USER_MODE		0x8
#define PFM_CORE_PMU		1
#define PFM_UNIT_MASK		1
#define PFM_MOST_PMUS		4096

#define OUR_MODIFIERS		(PMCD_EVENT_USER | PMCD_EVENT_KERNEL | PMCD_EVENT_FORCE)

#ifdef X86_ANY_THREAD
#define MAY_BE_HYBRID		true
#else
#define MAY_BE_HYBRID		false
#endif

struct pfm_pmu {
	const char *name;
	const char *about;
	size_t size;
	int id;
	int type;
	int nr_events;
	int first_event;
	int counters[3];
	unsigned int present:1;
	uint64_t more[4];
};

struct pfm_entry {
	const char *name;
	const char *about;
	const char *same_as;
	size_t size;
	uint64_t code;
	int pmu_or_kind;	/* the first for an event, the second for an attribute */
	int unused[2];
	int nr_attributes;
	uint64_t more[4];
};

struct pfm_encoding {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index;
	int more[3];
};

static struct {
	int (*initialize)(void);
	const char *(*strerror)(int code);
	int (*get_pmu_info)(int id, struct pfm_pmu *pmu);
	int (*get_event_next)(int index);
	int (*get_event_info)(int index, int os, struct pfm_entry *event);
	int (*get_event_attr_info)(int index, int which, int os, struct pfm_entry *attribute);
	int (*get_os_event_encoding)(const char *name, int modes, int os, struct pfm_encoding *to);
	enum pmcd_pfm_state state;
	bool hybrid;
} pfm;

/* It also knows the uncore, and perf's software events. */
static bool is_core(int id, struct pfm_pmu *pmu)
{
	memset(pmu, 0, sizeof(*pmu));
	return !pfm.get_pmu_info(id, pmu) && pmu->present && pmu->type == PFM_CORE_PMU;
}

/* It offers the architecture's few events on every Intel CPU, even on one that it does not know. */
static bool knows_this_cpu(void)
{
	struct pfm_pmu pmu;

	for (int id = 0; id < PFM_MOST_PMUS; id++)
		if (is_core(id, &pmu) && strcmp(pmu.name, "ix86arch"))
			return true;
	return false;
}

#define FUNCTION(name)	{ "pfm_" #name, (void **)&pfm.name }

static bool find_functions(void *library)
{
	static const struct {
		const char *name;
		void **place;
	} functions[] = {
		FUNCTION(initialize), FUNCTION(strerror), FUNCTION(get_pmu_info),
		FUNCTION(get_event_next), FUNCTION(get_event_info), FUNCTION(get_event_attr_info),
		FUNCTION(get_os_event_encoding),
	};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		*functions[i].place = dlsym(library, functions[i].name);
		if (!*functions[i].place)
			return false;
	}
	return true;
}

static void load(void)
{
	void *(*open_library)(const char *name, int flags), *library;

	/* A static program finds none, and so links without a warning and loads no second libc. */
	*(void **)&open_library = dlsym(RTLD_DEFAULT, "dlopen");
	library = open_library ? open_library("libpfm.so.4", RTLD_NOW) : NULL;
	pfm.state = open_library ? PMCD_PFM_MISSING : PMCD_PFM_STATIC;
	if (library && find_functions(library) && !pfm.initialize())
		pfm.state = knows_this_cpu() ? PMCD_PFM_READY : PMCD_PFM_TOO_OLD;
	pfm.hybrid = MAY_BE_HYBRID && !access(PMU_FOLDERS "cpu_atom", F_OK);
}

enum pmcd_pfm_state pmcd_pfm_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return pfm.state;
}

static bool is_loaded(void)
{
	return pmcd_pfm_load() == PMCD_PFM_READY || pmcd_pfm_load() == PMCD_PFM_TOO_OLD;
}

#ifdef X86_ANY_THREAD
/* The bits of an event select that control the counter. */
#define NOT_OF_THE_EVENT	0x30000530000ULL

/* The module decides which codes suit which counters. */
static uint32_t confirmation(void)
{
	return 0;
}
#else
#define NOT_OF_THE_EVENT	0ULL

/* libpfm4 has confirmed the code, but for one kind of core, and without a hypervisor's filter. */
static uint32_t confirmation(void)
{
	return pmcd_cores()->count > 1 || pmcd_is_filtered(pmcd_cores()->all) ?
	       0 : PMCD_EVENT_FORCE;
}
#endif

/* Returns 0, or libpfm4's error. */
static int encode(const char *name, uint32_t flags, struct pmcd_event *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct pfm_encoding encoding = { .attr = &attr };
	uint32_t asked = flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL) ?: pmcd_default_modes;
	int modes = (asked & PMCD_EVENT_KERNEL ? PFM_KERNEL_MODE : 0) |
		    (asked & PMCD_EVENT_USER ? PFM_USER_MODE : 0);
	struct pfm_entry entry = { };
	struct pfm_pmu pmu;
	bool generic;
	int err;

	err = pfm.get_os_event_encoding(name, modes, PFM_FOR_PERF, &encoding) ?:
	      pfm.get_event_info(encoding.index, PFM_FOR_PERF, &entry);
	generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
	if (err || !(generic || is_core(entry.pmu_or_kind, &pmu)))
		return err ?: PFM_NOT_FOUND;
	if (attr.exclude_host)
		return PFM_BAD_ATTRIBUTE;

	*event = (struct pmcd_event){
		.type		= PMCD_TYPE_RAW,
		.flags		= (attr.exclude_user ? 0 : PMCD_EVENT_USER) |
				  (attr.exclude_kernel ? 0 : PMCD_EVENT_KERNEL) |
				  flags | confirmation(),
		.config		= attr.config & ~NOT_OF_THE_EVENT,
		.config1	= attr.config1,
	};
	if (generic) {
		event->type = attr.type;
		event->config = (uint32_t)attr.config;
	}
	return 0;
}

/*
 * Returns whether it did. If it knows the event but not the rest, *@complaint says why.
 * @one_kind says that the event is for one kind of core.
 */
bool pmcd_pfm_parse(const char *name, bool one_kind, struct pmcd_event *event,
		    const char **complaint)
{
	const char *colon = strrchr(name, ':');
	uint32_t flags = colon ? pmcd_name_modifiers(colon + 1) : 0;
	char bare[MAX_EVENT_TEXT + 1];
	int err;

	/* At one of these, libpfm4 drops the rest, or complains before it looks the name up. */
	if (!is_loaded() || strpbrk(name, "," BLANKS))
		return false;
	/* Some of perf's modifiers are unit masks or attributes too, and those come first. */
	err = !flags || flags & ~OUR_MODIFIERS ? encode(name, 0, event) : PFM_NOT_FOUND;
	if (err && flags && !(flags & (PMCD_NAME_GUEST | PMCD_NAME_HYPERVISOR))) {
		snprintf(bare, sizeof(bare), "%.*s", (int)(colon - name), name);
		err = encode(bare, flags & OUR_MODIFIERS, event);
	}
	if (err && err != PFM_NOT_FOUND)
		*complaint = pfm.strerror(err);
	if (!err && MAY_BE_HYBRID && pfm.hybrid && event->type == PMCD_TYPE_RAW &&
	    !((one_kind || flags & PMCD_EVENT_FORCE) && strstr(name, "::"))) {
		*complaint = "each kind of core has its own code: write cpu_core/MODEL::NAME/ or "
			     "cpu_atom/MODEL::NAME/, with libpfm4's name for that kind's model";
		return false;
	}
	return !err;
}

static void visit_event(int index, pmcd_visitor *visit, void *context)
{
	struct pfm_entry event = { };
	bool has_masks = false;
	int i;

	if (pfm.get_event_info(index, PFM_FOR_PERF, &event))
		return;
	for (i = 0; i < event.nr_attributes; i++) {
		struct pfm_entry attribute = { };
		char name[256];

		if (pfm.get_event_attr_info(index, i, PFM_FOR_PERF, &attribute) ||
		    attribute.pmu_or_kind != PFM_UNIT_MASK)
			continue;
		has_masks = true;
		snprintf(name, sizeof(name), "%s.%s", event.name, attribute.name);
		visit(name, attribute.about, context);
	}
	if (!has_masks)
		visit(event.name, event.about, context);
}

void pmcd_pfm_visit(pmcd_visitor *visit, void *context)
{
	struct pfm_pmu pmu;
	int id, index;

	for (id = 0; is_loaded() && id < PFM_MOST_PMUS; id++) {
		if (!is_core(id, &pmu))
			continue;
		for (index = pmu.first_event; index >= 0; index = pfm.get_event_next(index))
			visit_event(index, visit, context);
	}
}
