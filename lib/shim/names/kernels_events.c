// SPDX-License-Identifier: MIT
/* The names of tracepoints and breakpoints, which the kernel counts. */
#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "lib/shim/names/names.h"

/* Returns NULL if tracefs is not mounted, or is closed to this user. */
const char *pmcd_tracing_folder(void)
{
	static const char * const folders[] = {
		"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events",
	};

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (!access(folders[i], X_OK))
			return folders[i];
	return NULL;
}

/* Whether @text has the form of GROUP:EVENT, and not that of a name with modifiers. */
bool pmcd_may_be_tracepoint(const char *text)
{
	const char *colon = text + strcspn(text, ":/.");

	return colon > text && *colon == ':' && colon[1] && colon[1] != ':' &&
	       !pmcd_name_modifiers(colon + 1) && islower((unsigned char)*text);
}

static int take_modifiers(const char *rest, struct pmcd_name *name)
{
	const char *end = *rest == '/' ? strchr(rest + 1, '/') : NULL;
	struct pmcd_span terms = { end ? rest + 1 : NULL, end ? end - rest - 1 : 0 };

	while (terms.text) {
		struct pmcd_assignment term = pmcd_next_term(&terms);

		if (pmcd_span_is(term.key, "name"))
			name->label = pmcd_unquoted(term.value);
	}
	name->modifiers = end ? end + 1 : rest;
	return !pmcd_name_parse_modifiers(pmcd_default_modes, name);
}

/* GROUP:EVENT. Returns 1 if it is one, 0 if not, or a negative errno if there is no telling. */
static int parse_tracepoint(const char *text, struct pmcd_name *name)
{
	const char *folder = pmcd_tracing_folder(), *event = strchr(text, ':') + 1;
	int length = strcspn(event, ":/");
	char path[PATH_MAX], id[24];

	if (!folder)
		return pmcd_fail(EINVAL, "unknown event '%.80s': if it is a tracepoint, run as "
				 "root, with tracefs mounted on /sys/kernel/tracing", text);
	snprintf(path, sizeof(path), "%s/%.*s/%.*s/id", folder, (int)(event - 1 - text), text,
		 length, event);
	if (!pmcd_read_line(path, "", id, sizeof(id)))
		return 0;
	name->event = (struct pmcd_event){ PERF_TYPE_TRACEPOINT, .config = strtoull(id, NULL, 10) };
	return take_modifiers(event + length, name);
}

/* mem:ADDRESS[/LENGTH][:rwx]. The config has the kinds of access, and above them the length. */
static int parse_breakpoint(const char *text, struct pmcd_name *name)
{
	char *rest;
	uint64_t address = strtoull(text, &rest, 0), length = 0, access = 0;

	/* In an address that lacks its 0x, the letters must not pass for modifiers. */
	if (rest == text || isxdigit((unsigned char)*rest))
		return 0;
	if (*rest == '/' && isdigit((unsigned char)rest[1]))
		length = strtoull(rest + 1, &rest, 0) & 0xff;
	if (*rest == ':' && strspn(rest + 1, "rwxRWX"))
		while (*++rest && strchr("rwxRWX", *rest))
			access |= strchr("rR", *rest) ? HW_BREAKPOINT_R :
				  strchr("wW", *rest) ? HW_BREAKPOINT_W : HW_BREAKPOINT_X;
	length = length ?: access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	name->event = (struct pmcd_event){
		PERF_TYPE_BREAKPOINT, 0, (access ?: HW_BREAKPOINT_RW) | length << 8, address
	};
	return take_modifiers(rest, name);
}

/* Returns as parse_tracepoint() does. */
int pmcd_parse_kernels_event(const char *text, struct pmcd_name *name)
{
	if (!strncasecmp(text, "mem:", 4))
		return parse_breakpoint(text + 4, name);
	return pmcd_may_be_tracepoint(text) ? parse_tracepoint(text, name) : 0;
}
