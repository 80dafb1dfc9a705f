/* SPDX-License-Identifier: MIT */
/* Numbers in files and formulas have a point, whatever the program's locale. */
#ifndef PMCD_BASE_NUMBERS_H
#define PMCD_BASE_NUMBERS_H

#include <locale.h>

static inline locale_t pmcd_begin_c_locale(void)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", 0);

	return plain ? uselocale(plain) : 0;
}

static inline void pmcd_end_c_locale(locale_t earlier)
{
	if (earlier)
		freelocale(uselocale(earlier));
}

#endif
