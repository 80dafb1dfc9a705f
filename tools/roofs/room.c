// SPDX-License-Identifier: MIT
/* How large the arrays have to be, and how large they may be. */
#include "base/files.h"
#include "base/util.h"
#include "roofs/room.h"

static const char *about_cache(int cpu, int index, const char *name)
{
	char path[96];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", cpu, index,
		 name);
	return first_line(path);
}

/* The most that so many threads on @cpus can have of last-level caches, or 0 if that is unknown. */
uint64_t cache_bytes(const cpu_set_t *cpus, unsigned int nr_threads)
{
	uint64_t sum = 0, largest = 0;
	cpu_set_t seen;

	CPU_ZERO(&seen);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		uint64_t size;
		int last = 0, first_sharer;

		if (!CPU_ISSET(cpu, cpus))
			continue;
		while (*about_cache(cpu, last + 1, "size"))
			last++;
		size = strtoull(about_cache(cpu, last, "size"), NULL, 10) << 10;
		first_sharer = atoi(about_cache(cpu, last, "shared_cpu_list")) % CPU_SETSIZE;
		sum += CPU_ISSET(first_sharer, &seen) ? 0 : size;
		CPU_SET(first_sharer, &seen);
		largest = size > largest ? size : largest;
	}
	return sum < nr_threads * largest ? sum : nr_threads * largest;
}

/* A container or a batch job may have far less than its machine. */
uint64_t free_bytes(void)
{
	static const char * const limits[] = { "memory.max", "memory.high" };
	uint64_t room = strtoull(field_of("/proc/meminfo", "MemAvailable"), NULL, 10) << 10;
	char text[32];

	room = room ?: (uint64_t)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		struct pmcd_cgroup_walk walk = { };

		while (pmcd_next_cgroup_setting(&walk, limits[i], text, sizeof(text))) {
			uint64_t limit = strtoull(text, NULL, 10);

			room = limit && limit < room ? limit : room;
		}
	}
	return room < SIZE_MAX / 2 ? room : SIZE_MAX / 2;
}
