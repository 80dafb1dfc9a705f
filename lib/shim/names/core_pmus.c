// SPDX-License-Identifier: MIT
/* The kinds of core that this machine has, and the names of their PMUs. */
#include <ctype.h>
#include <glob.h>

#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

static bool has_several_arm_parts(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], first[sizeof(line)] = "";
	bool alike = true;

	while (file && alike && fgets(line, sizeof(line), file)) {
		if (strncmp(line, "CPU part", strlen("CPU part")))
			continue;
		if (!*first)
			memcpy(first, line, sizeof(line));
		alike = !strcmp(first, line);
	}
	if (file)
		fclose(file);
	return !alike;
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

/* An Arm core may have no driver, or share one with another kind. */
bool pmcd_has_several_kinds(void)
{
	bool several;
	glob_t pmus;

	find_core_pmus(&pmus);
	several = pmus.gl_pathc > 1 || has_several_arm_parts();
	globfree(&pmus);
	return several;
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

	pmcd_fail(EINVAL, "'%.80s' names a PMU that this machine's cores do not have: use cpu",
		  text);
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
	    pmcd_name_select_pmu(name, type_of(name->pmu), pmcd_has_several_kinds()))
		return 0;
	return pmcd_explain_no_such_pmu(text);
}
