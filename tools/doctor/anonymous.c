// SPDX-License-Identifier: MIT
/* Keeps the names of the host and the user out of a report. A kernel's release may have either. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "doctor/anonymous.h"

static void hide_word(char *text, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	/* "root" identifies nobody, and the findings use it as an ordinary word. */
	if (!length || !strcmp(name, "root"))
		return;
	for (char *found = text; (found = strstr(found, name)); found++)
		if ((found == text || !isalnum((unsigned char)found[-1])) &&
		    !isalnum((unsigned char)found[length]))
			memset(found, '*', length);
}

/* Overwrites the names of the host and the user with asterisks. */
void hide_names(char *text)
{
	struct utsname system = { };

	uname(&system);
	hide_word(text, system.nodename);
	system.nodename[strcspn(system.nodename, ".")] = 0;
	hide_word(text, system.nodename);
	hide_word(text, getenv("USER"));
	hide_word(text, getenv("LOGNAME"));
	hide_word(text, getenv("SUDO_USER"));
}
