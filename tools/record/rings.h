/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_RINGS_H
#define PMCD_TOOLS_RECORD_RINGS_H

#include <poll.h>

#include "base/tasks.h"
#include "record/events.h"
#include "record/table.h"

/**
 * struct rings - the buffers into which perf writes, one for each CPU
 * @pages: the first page of each
 * @count: how many there are
 * @polls: the descriptor of each, and room for one more
 * @sources: a struct known_source for the ID of each event
 */
struct rings {
	struct perf_event_mmap_page **pages;
	size_t count;
	struct pollfd *polls;
	struct table sources;
};

struct known_source {
	struct key id;
	struct source source;
	int ring_fd;
};

void open_rings(struct rings *rings, const struct request *request, const struct tasks *threads);
void switch_events(const struct rings *rings, unsigned long command, bool also_samples);
void read_rings(struct rings *rings, void (*take)(const struct perf_event_header *, void *context),
		void *context);
uint64_t count_lost(const struct rings *rings);

#endif
