// SPDX-License-Identifier: MIT
/* Keeps open access over a reboot, as the module's parameters in a file for modprobe. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "access/persist.h"
#include "base/files.h"

#define DIRECTORY	"/etc/modprobe.d"
#define SETTING		DIRECTORY "/pmcdirect-open-access.conf"
#define PENDING		SETTING ".new"		/* modprobe does not read this */

static void put_event(FILE *to, const char *name)
{
	char spelling[96];

	if (pmcd_kernel_event_name(name, spelling, sizeof(spelling))) {
		unlink(PENDING);
		errx(EXIT_FAILURE, "open access is on, but not saved: %s", pmcd_error());
	}
	fputs(spelling, to);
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
		put_event(to, names[i]);
	}
	putc('\n', to);
}

/* @names are those of the further events. */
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
