/* SPDX-License-Identifier: MIT */
/*
 * Part of libpmcdirect: PAPI's high-level calls, made of the regions of <pmcdirect_regions.h>.
 * PAPI's event sets are not here. "pkg-config pmcdirect-markers" adds this folder.
 *
 * The calls succeed even where nothing can count, since programs usually exit on a failure. The
 * report says what is missing.
 */
#ifndef PMCDIRECT_MARKERS_PAPI_H
#define PMCDIRECT_MARKERS_PAPI_H

#include <limits.h>
#include <pmcdirect_regions.h>
#include <stdio.h>
#include <sys/types.h>

/* Even without optimisation, a wrapper's own call must not count in the region. */
#define PMCD__MARKER		static __inline__ __attribute__((__always_inline__, __unused__))

/* Programs test for version 6, which brought the high-level regions. */
#define PAPI_VERSION_NUMBER(major, minor, revision, increment) \
	((major) << 24 | (minor) << 16 | (revision) << 8 | (increment))
#define PAPI_VERSION_MAJOR(version)	((version) >> 24 & 255)
#define PAPI_VERSION_MINOR(version)	((version) >> 16 & 255)
#define PAPI_VERSION_REVISION(version)	((version) >> 8 & 255)
#define PAPI_VERSION_INCREMENT(version)	((version) & 255)
#define PAPI_VERSION			PAPI_VERSION_NUMBER(6, 0, 0, 0)
#define PAPI_VER_CURRENT		PAPI_VERSION

#define PAPI_MAX_STR_LEN	128

/* These are the results that PAPI's manual gives for the calls below. */
#define PAPI_OK			0
#define PAPI_EINVAL		(-1)
#define PAPI_ENOMEM		(-2)
#define PAPI_ESYS		(-3)
#define PAPI_ECMP		(-4)
#define PAPI_ENOEVNT		(-7)
#define PAPI_ENOTRUN		(-9)
#define PAPI_EMISC		(-14)

PMCD__MARKER int PAPI_hl_region_begin(const char *name)
{
	pmcd_region_begin(name);
	return PAPI_OK;
}

PMCD__MARKER int PAPI_hl_region_end(const char *name)
{
	pmcd_region_end(name);
	return PAPI_OK;
}

/* The report has no place for a reading from the middle of a call. */
PMCD__MARKER int PAPI_hl_read(const char *name)
{
	(void)name;
	return PAPI_OK;
}

/* In PAPI this frees the counters for event sets. Regions may follow, so it must not report. */
PMCD__MARKER int PAPI_hl_stop(void)
{
	return PAPI_OK;
}

/* The high-level calls need none of these three, but programs often have them. */
PMCD__MARKER int PAPI_library_init(int version)
{
	return version == PAPI_VER_CURRENT ? version : PAPI_EINVAL;
}

PMCD__MARKER int PAPI_thread_init(unsigned long (*thread_id)(void))
{
	(void)thread_id;
	return PAPI_OK;
}

PMCD__MARKER void PAPI_shutdown(void)
{
}

/* The result is not const in PAPI, so in C++ it cannot be a literal. */
PMCD__MARKER char *PAPI_strerror(int result)
{
	static char texts[][32] = { "Success", "A call of PAPI failed" };

	return texts[result != PAPI_OK];
}

PMCD__MARKER void PAPI_perror(const char *prefix)
{
	if (prefix && *prefix)
		fprintf(stderr, "%s: ", prefix);
	fprintf(stderr, "%s\n", PAPI_strerror(PAPI_OK));
}

#endif
