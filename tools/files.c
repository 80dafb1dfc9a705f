// SPDX-License-Identifier: MIT
/* Reads the system's small text files. A result is "" for none, and lasts until the next. */
#include <string.h>

#include "command.h"

static char line[4096];

const char *first_line(const char *path)
{
	return field_of(path, "");
}

/* What follows @key on the first line that has it, without a colon, an equals sign or quotes. */
const char *field_of(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *value = NULL;

	while (file && !value && fgets(line, sizeof(line), file)) {
		char *rest = line + strlen(key);

		if (!strncmp(line, key, strlen(key)) && (!*key || strchr(" \t:=", *rest)))
			value = rest + strspn(rest, " \t:=\"");
	}
	if (file)
		fclose(file);
	if (!value)
		return "";
	value[strcspn(value, "\"\n")] = 0;
	return value;
}
