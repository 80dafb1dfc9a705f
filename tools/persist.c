// SPDX-License-Identifier: MIT
/* Keeps open access over a reboot, as the module's parameters in a file for modprobe. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../kmod/names.h"
#include "command.h"

#define DIRECTORY	"/etc/modprobe.d"
#define SETTING		DIRECTORY "/pmcdirect-open-access.conf"
#define PENDING		SETTING ".new"		/* modprobe does not read this */

/* As it was typed, if the module knows that name. Otherwise it is one of libpfm4's. */
static void put_event(FILE *to, const char *name, const struct pmcd_event *event)
{
	struct pmcd_name parsed;
	char plain[96], *end = plain;

	for (; *name && end < plain + sizeof(plain) - 1; name++)
		if (isalnum((unsigned char)*name) || strchr("_-.:/=,", *name))
			*end++ = *name;
	*end = 0;
	if (!pmcd_name_parse(plain, PMCD_EVENT_USER, &parsed) &&
	    !memcmp(&parsed.event, event, sizeof(*event))) {
		fputs(plain, to);
		return;
	}

	if (event->type != PMCD_TYPE_RAW) {
		unlink(PENDING);
		errx(EXIT_FAILURE, "open access is on, but not saved: the module knows '%s' only "
		     "by the name that 'pmcdirect list' has for it",
		     plain);
	}
	fprintf(to, "cpu/config=%#llx", (unsigned long long)event->config);
	if (event->config1)
		fprintf(to, ",config1=%#llx", (unsigned long long)event->config1);
	fprintf(to, "/%s%s%s", event->flags & PMCD_EVENT_USER ? "u" : "",
		event->flags & PMCD_EVENT_KERNEL ? "k" : "",
		event->flags & PMCD_EVENT_FORCE ? "f" : "");
}

static void put_setting(FILE *to, const struct pmcd_open_access *access, char * const *names)
{
	static const char * const words[] = { "1", "writable", "divide", "writable,divide" };

	fprintf(to, "# From 'pmcdirect enable --persist'. 'disable --persist' removes it.\n"
		"options pmcdirect open_access=%s",
		words[!!(access->flags & PMCD_OPEN_WRITABLE) +
		      2 * !!(access->flags & PMCD_OPEN_DIVIDE)]);
	for (unsigned int i = 0; i < access->nr_events; i++) {
		fputs(i ? "," : " open_events=", to);
		put_event(to, names[i], &access->events[i]);
	}
	putc('\n', to);
}

void persist(const struct pmcd_open_access *access, char * const *names)
{
	FILE *to;
	int code;

	umask(022);
	mkdir(DIRECTORY, 0755);
	to = fopen(PENDING, "we");
	if (to) {
		put_setting(to, access, names);
		if (!fflush(to) && !fsync(fileno(to)) && !fclose(to) && !rename(PENDING, SETTING))
			return;
	}
	code = errno;
	unlink(PENDING);
	errx(EXIT_FAILURE, "open access is on, but only until the next boot: cannot write " SETTING
	     ": %s", strerror(code));
}

void unpersist(void)
{
	if (unlink(SETTING) && errno != ENOENT)
		err(EXIT_FAILURE, "cannot remove " SETTING "%s", geteuid() ? " without sudo" : "");
}

bool is_persistent(void)
{
	return exists(SETTING);
}
