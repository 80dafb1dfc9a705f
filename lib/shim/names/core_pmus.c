// SPDX-License-Identifier: MIT
/* perf's PMUs for the cores, and their names. */
#include <ctype.h>
#include <glob.h>
#include <linux/perf_event.h>

#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

/* One question takes a tenth of the time of a search. */
bool pmcd_may_have_kinds(void)
{
#ifdef X86_ANY_THREAD
	static enum { NOT_KNOWN, HAS_ONE, HAS_SEVERAL } known;

	if (!__atomic_load_n(&known, __ATOMIC_RELAXED))
		__atomic_store_n(&known, access(PMU_FOLDERS "cpu_core", F_OK) &&
				 access(PMU_FOLDERS "cpu_atom", F_OK) ? HAS_ONE : HAS_SEVERAL,
				 __ATOMIC_RELAXED);
	return __atomic_load_n(&known, __ATOMIC_RELAXED) == HAS_SEVERAL;
#else
	return true;
#endif
}

bool pmcd_read_pmu_file(const char *pmu, const char *file, char *text, unsigned int size)
{
	char path[192];

	snprintf(path, sizeof(path), PMU_FOLDERS "%s/%s", pmu, file);
	return pmcd_read_line(path, "", text, size);
}

/* A PMU has the file "cpus" if it is for some cores only. Returns the number of kinds. */
unsigned int pmcd_find_kinds(struct pmcd_kind kinds[MAX_KINDS])
{
	char text[MAX_CPUS / 2];
	unsigned int count = 0;
	glob_t found = { };

	if (pmcd_may_have_kinds())
		glob(PMU_FOLDERS "*/cpus", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && count < MAX_KINDS; i++) {
		const char *name = found.gl_pathv[i] + strlen(PMU_FOLDERS);
		struct pmcd_kind *kind = &kinds[count];

		snprintf(kind->name, sizeof(kind->name), "%.*s", (int)strcspn(name, "/"), name);
		if (pmcd_read_pmu_file(kind->name, "cpus", text, sizeof(text)) && *text &&
		    !pmcd_parse_cpus(text, kind->cpus) &&
		    pmcd_read_pmu_file(kind->name, "type", text, sizeof(text))) {
			kind->type = atoi(text);
			count++;
		}
	}
	globfree(&found);
	if (count)
		return count;

	kinds->type = PERF_TYPE_RAW;
	memcpy(kinds->name, "cpu", sizeof("cpu"));
	memset(kinds->cpus, 0xff, sizeof(kinds->cpus));
	return 1;
}

/* perf's PMUs for kinds of core. The caller frees @found. */
static void find_core_pmus(glob_t *found)
{
	*found = (glob_t){ };
#ifdef X86_ANY_THREAD
	glob(PMU_FOLDERS "cpu_*", 0, NULL, found);
#elif !defined(__riscv)
	glob(PMU_FOLDERS "armv*", 0, NULL, found);
#endif
}

/* Returns -1 if perf has no such PMU. */
static int type_of(struct pmcd_span pmu)
{
	char path[128], type[16];

	snprintf(path, sizeof(path), PMU_FOLDERS "%.*s/type", (int)pmu.length, pmu.text);
	for (char *letter = path; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	return pmcd_read_line(path, "", type, sizeof(type)) ? atoi(type) : -1;
}

int pmcd_explain_no_such_pmu(const char *text)
{
	glob_t pmus;

	pmcd_fail(EINVAL, "'%.80s' names a PMU that this machine does not have: see 'pmcdirect "
		  "list', or use cpu", text);
	find_core_pmus(&pmus);
	for (size_t i = 0; pmus.gl_pathc > 1 && i < pmus.gl_pathc; i++)
		pmcd_error_append("%s%s", i ? " or " : ", or for one kind of core ",
				  pmus.gl_pathv[i] + strlen(PMU_FOLDERS));
	globfree(&pmus);
	return -EINVAL;
}

/* Keeps the event to the kind of core that @text names, if it names one. */
int pmcd_select_pmu(const char *text, struct pmcd_name *name)
{
	if (!name->pmu.length ||
	    pmcd_name_select_pmu(name, type_of(name->pmu), pmcd_cores()->count > 1))
		return 0;
	return pmcd_explain_no_such_pmu(text);
}
