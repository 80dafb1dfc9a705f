/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The names that are known without libpfm4. */
#ifndef PMCD_COMMON_EVENT_TABLES_H
#define PMCD_COMMON_EVENT_TABLES_H

#include "common/span.h"

/* In &pmcd_word.type: the name is Intel's, and would mean something else on AMD. */
#define PMCD_WORD_INTEL		0x8000

/* Configs of PMCD_TYPE_SOFTWARE. Only stat counts the last two, as it waits for its command. */
#define PMCD_CGROUP_SWITCHES		11
#define PMCD_SOFTWARE_USER_TIME		0x10001
#define PMCD_SOFTWARE_SYSTEM_TIME	0x10002

/**
 * struct pmcd_word - a name, or part of one. Lists of them end with an empty one.
 * @text: as it is usually spelt
 * @type: an enum pmcd_event_type
 * @value: the config, or its part of that
 * @about: a description; NULL for a second name, and in the kernel
 */
struct pmcd_word {
	const char *text;
	unsigned int type;
	unsigned int value;
	const char *about;
};

/*
 * Foreign names are PAPI's and libpfm4's, which are understood but
 * not listed. The name of a cache may be followed by an operation and a result.
 */
extern const struct pmcd_word pmcd_whole_names[], pmcd_foreign_names[];
extern const struct pmcd_word pmcd_caches[], pmcd_cache_operations[], pmcd_cache_results[];

const struct pmcd_word *pmcd_word_find(const struct pmcd_word *word, struct pmcd_span span);

#endif
