// SPDX-License-Identifier: MIT
/* Describes the machine for saved results, so that a comparison can tell if two differ. */
#include <pmcdirect.h>
#include <pmcdirect_text.h>
#include <sys/utsname.h>

#include "lib/base/context.h"
#include "lib/base/base.h"

const char * const pmcd_context_names[NR_CONTEXT_FIELDS] = {
	"machine", "architecture", "kernel", "compiler", "counting", "library",
};

#define SET(context, field, ...) \
	snprintf((context)->fields[field], sizeof((context)->fields[field]), __VA_ARGS__)

/* Outside x86 the kernel seldom names the CPU, and the board and the core's ID stand in. */
static void name_machine(struct pmcd_context *context)
{
	struct pmcd_info info = { .size = sizeof(info) };
	char line[100] = "";

	if (!pmcd_read_line("/proc/device-tree/model", "", line, sizeof(line)) &&
	    pmcd_read_line("/proc/cpuinfo", "model name", line, sizeof(line))) {
		SET(context, CONTEXT_MACHINE, "%s", line + strspn(line, " \t:"));
		return;
	}
	pmcd_get_info(PMCD_THIS_CPU, &info);
	SET(context, CONTEXT_MACHINE, "%s%score %#x", line, *line ? ", " : "", info.core_type);
}

/* @compiler may be NULL. @properties are those of the sets that counted. */
void pmcd_context_find(struct pmcd_context *context, const char *compiler, unsigned int properties)
{
	struct utsname system = { };

	uname(&system);
	name_machine(context);
	SET(context, CONTEXT_ARCHITECTURE, "%s", system.machine);
	SET(context, CONTEXT_KERNEL, "%s", system.release);
	SET(context, CONTEXT_COMPILER, "%s", compiler ?: "");
	SET(context, CONTEXT_COUNTING, "%s, %s%s",
	    properties & PMCD_TIME_ONLY ? "clock" :
	    properties & PMCD_THROUGH_PERF ? "perf" : "module",
	    properties & PMCD_READS_BY_SYSCALL ? "by system call" : "inline",
	    properties & PMCD_UNFILTERED ? ", unfiltered" : "");
	SET(context, CONTEXT_LIBRARY, "%s", pmcd_version());
}

/* As a member of an object. */
void pmcd_context_put_json(FILE *to, const struct pmcd_context *context)
{
	for (int i = 0; i < NR_CONTEXT_FIELDS; i++) {
		fprintf(to, "%s\"%s\":", i ? "," : "\"context\":{", pmcd_context_names[i]);
		pmcd_put_json(to, *context->fields[i] ? context->fields[i] : NULL);
	}
	putc('}', to);
}

void pmcd_put_context(FILE *to, unsigned int properties)
{
	struct pmcd_context context;

	pmcd_context_find(&context, NULL, properties);
	pmcd_context_put_json(to, &context);
}
