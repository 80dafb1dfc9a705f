// SPDX-License-Identifier: MIT
/* Structures that begin with their size, since the caller's header may be older or newer. */
#include "lib/base/base.h"

#define LARGEST	4096

int pmcd_check_size(const void *given, size_t least, const char *type, const char *role)
{
	uint32_t size = given ? *(const uint32_t *)given : 0;

	if (size < least || size > LARGEST)
		return pmcd_fail(EINVAL, "%s.size is %u: set it to sizeof(struct %s)", role, size,
				 type);
	return 0;
}

/* Copies options, of which @least bytes must be there and @known are understood. NULL is zeros. */
int pmcd_copy_sized(void *to, size_t known, const void *from, size_t least, const char *type)
{
	int err = from ? pmcd_check_size(from, least, type, "options") : 0;
	size_t size = from && !err ? *(const uint32_t *)from : 0;

	memset(to, 0, known);
	for (size_t i = known; i < size; i++)
		if (((const char *)from)[i])
			return pmcd_fail(E2BIG, "the options use fields that this libpmcdirect "
					 "does not know: upgrade it");
	if (size)
		memcpy(to, from, size < known ? size : known);
	return err;
}
