// SPDX-License-Identifier: MIT
/* Finds the tracepoints that a list of events names by patterns, such as "sched:sched_wak*". */
#include <glob.h>
#include <sys/mount.h>

#include "base/tracepoints.h"
#include "base/util.h"
#include "common/event_list.h"
#include "lib/plan/plan.h"

#define WILDCARDS	"*?["

static bool is_unknown_tracepoint(const char *name)
{
	struct pmcd_event event;

	return (pmcd_may_be_tracepoint(name) || (strspn(name, WILDCARDS) && strchr(name, ':'))) &&
	       pmcd_identify_event(name, 0, &event) && strncmp(name, "mem:", 4);
}

/* A name that matches nothing stays, so that its refusal has the user's own words. */
static void write_matches(FILE *out, const char *name)
{
	const char *folder = pmcd_tracing_folder(), *event = name + strcspn(name, ":");
	const char *modifiers = *event ? event + 1 + strcspn(event + 1, ":") : event;
	glob_t found = { };
	char *paths = NULL;

	if (folder && *event && strpbrk(name, WILDCARDS)) {
		paths = text_of("%s/%.*s/%.*s/id", folder, (int)(event - name), name,
				(int)(modifiers - event - 1), event + 1);
		glob(paths, 0, NULL, &found);
	}
	if (!found.gl_pathc)
		fputs(name, out);
	for_each_in(path, found.gl_pathv, found.gl_pathc) {
		*strrchr(*path, '/') = 0;
		*strrchr(*path, '/') = ':';
		fprintf(out, "%s%s%s", path > found.gl_pathv ? "," : "",
			*path + strlen(folder) + 1, modifiers);
	}
	globfree(&found);
	free(paths);
}

/*
 * Returns a new copy of @list, with the matches in the place of each pattern, and so in its group.
 * As perf does, this mounts tracefs if a name needs it and the user may.
 */
char *expand_tracepoints(const char *list)
{
	struct pmcd_name_list names = { list };
	char name[MAX_EVENT_TEXT + 1], *expanded;
	const char *uncopied = list;
	size_t size;
	FILE *out = must(open_memstream(&expanded, &size));

	for (const char *next = list;
	     pmcd_name_list_next(&names, name, sizeof(name)) == PMCD_LIST_NAME; next = names.rest) {
		if (!is_unknown_tracepoint(name))
			continue;
		if (!pmcd_tracing_folder())
			mount("nodev", "/sys/kernel/tracing", "tracefs", 0, NULL);
		next += strspn(next, BLANKS "{");
		fwrite(uncopied, 1, next - uncopied, out);
		uncopied = next + strcspn(next, BLANKS ",}");
		/* The modifiers of its group stay behind the brace. */
		snprintf(name, sizeof(name), "%.*s", (int)(uncopied - next), next);
		write_matches(out, name);
	}
	fputs(uncopied, out);
	must_work(!fclose(out));
	return expanded;
}
