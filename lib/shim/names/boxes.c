// SPDX-License-Identifier: MIT
/* Finds the boxes that a name stands for, and the names that the boxes have. */
#define _GNU_SOURCE
#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <linux/perf_event.h>

#include "lib/shim/names/boxes.h"
#include "lib/shim/names/cores.h"

#define PREFIX	"uncore_"

/* The length of @folder without the box's number, which may also be an address in hex. */
static size_t length_of_kind(const char *folder)
{
	const char *last = strrchr(folder, '_'), *end = strchr(folder, 0);

	if (last && last[1] && !last[1 + strspn(last + 1, "0123456789abcdef")] &&
	    strpbrk(last, "0123456789"))
		return last - folder;
	while (end > folder && isdigit((unsigned char)end[-1]))
		end--;
	return end - folder;
}

/* As for perf, a name may leave out "uncore_" and the box's number, or be a pattern. */
static bool stands_for(const char *typed, const char *folder)
{
	if (!strncmp(folder, PREFIX, strlen(PREFIX)) && stands_for(typed, folder + strlen(PREFIX)))
		return true;
	return !fnmatch(typed, folder, FNM_CASEFOLD) ||
	       pmcd_span_is((struct pmcd_span){ folder, length_of_kind(folder) }, typed);
}

/* Returns false for a PMU of the cores, or one for the kernel's own events. */
static bool describe(struct pmcd_box *box, const char *folder)
{
	char text[16];

	*box = (struct pmcd_box){ folder };
	if (!pmcd_read_pmu_file(folder, "type", text, sizeof(text)))
		return false;
	box->type = atoi(text);
	pmcd_read_pmu_file(folder, "cpumask", box->cpus, sizeof(box->cpus));
	return (*box->cpus || box->type >= PERF_TYPE_MAX) && strcmp(folder, "cpu") &&
	       !pmcd_read_pmu_file(folder, "cpus", text, sizeof(text));
}

/*
 * Calls @visit for each box that has the event PMU/TERMS/, until that fails. Returns how many
 * there are, which is 0 if there is no such PMU, or a negative errno.
 */
int pmcd_visit_boxes(const char *text, int (*visit)(const struct pmcd_box *box, void *context),
		     void *context)
{
	const char *lacking = NULL;
	int count = 0, err = 0;
	glob_t folders = { };
	struct pmcd_box box;
	char typed[64];

	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(text, "/"), text);
	glob(PMU_FOLDERS "*", 0, NULL, &folders);
	for (size_t i = 0; !err && i < folders.gl_pathc; i++) {
		const char *folder = folders.gl_pathv[i] + strlen(PMU_FOLDERS);

		if (!stands_for(typed, folder) || !describe(&box, folder))
			continue;
		err = pmcd_apply_box_terms(&box, text);
		if (err == -ENOENT) {
			lacking = folder;
			err = 0;
		} else if (!err) {
			err = visit(&box, context);
			count++;
		}
	}
	if (!err && !count && lacking)
		err = pmcd_fail(EINVAL, "'%.80s' has an unknown event or term: 'pmcdirect list %s' "
				"shows the events, and " PMU_FOLDERS "%s/format the terms", text,
				typed, lacking);
	globfree(&folders);
	return err ?: count;
}

static int add_to_name(const struct pmcd_box *box, void *context)
{
	struct pmcd_name *name = context;
	struct pmcd_event *event = &name->event;
	bool is_first = !event->type;

	name->label = box->label;
	if (is_first && !*box->cpus && box->scale == 1 && !box->configs[2]) {
		*event = (struct pmcd_event){
			TYPE_OF_OTHER_PMUS + box->type, 0, box->configs[0], box->configs[1]
		};
		return 0;
	}
	if (!*box->cpus ||
	    (!is_first && (!pmcd_is_of_machine(event) || event->config1 != box->unit)))
		return pmcd_fail(EOPNOTSUPP, "the counts of %s cannot be added up in this way: "
				 "name one PMU, with its terms", box->name);
	event->type = TYPE_OF_MACHINE;
	event->config1 = box->unit;
	event->config = event->config * 1000003 + box->type + (box->scale != 1) * 1000;
	for (size_t i = 0; i < ARRAY_SIZE(box->configs); i++)
		event->config = event->config * 1000003 + box->configs[i];
	return 0;
}

/* Returns 1 if @text is such an event, 0 if it names no such PMU, or a negative errno. */
int pmcd_parse_boxes_event(const char *text, struct pmcd_name *name)
{
	const char *first = strchr(text, '/'), *second = first ? strchr(first + 1, '/') : NULL;
	struct pmcd_name found = { };
	int count = second ? pmcd_visit_boxes(text, add_to_name, &found) : 0;

	if (count <= 0)
		return count;
	found.modifiers = second + 1;
	if (pmcd_name_parse_modifiers(PMCD_EVENT_USER | PMCD_EVENT_KERNEL, &found) ||
	    ~found.event.flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL))
		return pmcd_fail(EINVAL, "'%.80s' cannot tell modes apart: leave the modifier out",
				 text);
	*name = found;
	return 1;
}

static bool is_listed(const glob_t *files, size_t index, int length)
{
	const char *folder = files->gl_pathv[index] + strlen(PMU_FOLDERS);

	/* The boxes of a kind are next to each other. */
	while (index-- && !strncmp(files->gl_pathv[index] + strlen(PMU_FOLDERS), folder, length)) {
		const char *earlier = files->gl_pathv[index] + strlen(PMU_FOLDERS);
		char other[64];

		snprintf(other, sizeof(other), "%.*s", (int)strcspn(earlier, "/"), earlier);
		if (length_of_kind(other) == (size_t)length &&
		    !strcmp(strrchr(earlier, '/'), strrchr(folder, '/')))
			return true;
	}
	return false;
}

/* Each name comes once for all boxes of its kind. */
void pmcd_visit_boxes_names(void (*visit)(const char *name, const char *about, void *context),
			    void *context)
{
	glob_t files = { };

	glob(PMU_FOLDERS "*/events/*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *path = files.gl_pathv[i] + strlen(PMU_FOLDERS), *unit;
		char folder[64], text[160], about[128];
		struct pmcd_name name;
		struct pmcd_box box;

		snprintf(folder, sizeof(folder), "%.*s", (int)strcspn(path, "/"), path);
		snprintf(text, sizeof(text), "%.*s%s/", (int)length_of_kind(folder), folder,
			 strrchr(path, '/'));
		if (strchr(strrchr(path, '/'), '.') || !describe(&box, folder) ||
		    is_listed(&files, i, length_of_kind(folder)) ||
		    pmcd_parse_boxes_event(text, &name) <= 0)
			continue;
		unit = pmcd_unit_of(&name.event)->kernels;
		snprintf(about, sizeof(about), "An event of the %s%s%s",
			 *box.cpus ? "whole machine" : "kernel's", *unit ? ", in " : "", unit);
		visit(text, about, context);
	}
	globfree(&files);
}
