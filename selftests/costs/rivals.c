// SPDX-License-Identifier: GPL-2.0
/* The other ways to read one counter into 64 bits, each at its fastest. */
#include <sys/mman.h>
#include <unistd.h>

#ifdef WITH_LIBPERF
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#endif
#ifdef WITH_PAPI
#include <papi.h>
#endif

#include "costs.h"

#define barrier()	__asm__ __volatile__("" : : : "memory")

/* The protocol of <linux/perf_event.h>, without the times, and with our own way to a counter. */
static inline __attribute__((always_inline)) void read_page(const struct perf_event_mmap_page *page)
{
	uint32_t seq, index;
	int64_t count;

	do {
		seq = page->lock;
		barrier();
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			unsigned int unused_bits = 64 - page->pmc_width;
			int64_t value = pmcd__read_at(pmcd__place(index - 1)) << unused_bits;

			count += value >> unused_bits;
		}
		barrier();
	} while (page->lock != seq);
	results[0] = count;
}

DEFINE_REPEATER(repeat_page, struct perf_event_mmap_page *, read_page(subject))
DEFINE_REPEATER(repeat_call, long, results[1] = read(subject, results, sizeof(*results)))

static void measure_perf(void)
{
	long fd = open_perf(user_event(PERF_COUNT_HW_INSTRUCTIONS, true), -1);
	struct perf_event_mmap_page *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(1, "perf_event_open");
	if (page->cap_user_rdpmc && page->index)
		print_cost("read: perf's page", measure_read(repeat_page, page));
	else
		print_absent("read: perf's page", "no user access");
	print_cost("read: perf's read()", measure_read(repeat_call, (void *)fd));
	munmap(page, 1);
	close(fd);
}

#ifdef WITH_LIBPERF
DEFINE_REPEATER(repeat_libperf, struct perf_evsel *,
		perf_evsel__read(subject, 0, 0, (void *)results))

/* Once the event is mapped, it makes no system call if it can help it. */
static void measure_libperf(void)
{
	struct perf_event_attr attr = user_event(PERF_COUNT_HW_INSTRUCTIONS, true);
	struct perf_thread_map *thread = perf_thread_map__new_dummy();
	struct perf_evsel *event = perf_evsel__new(&attr);

	libperf_init(NULL);
	perf_thread_map__set_pid(thread, 0, 0);
	if (perf_evsel__open(event, NULL, thread) || perf_evsel__mmap(event, 0))
		errx(1, "libperf cannot open its event");
	print_cost("read: libperf", measure_read(repeat_libperf, event));
	perf_evsel__munmap(event);
	perf_evsel__close(event);
}
#else
#define measure_libperf()	print_absent("read: libperf", "not installed")
#endif

#ifdef WITH_PAPI
DEFINE_REPEATER(repeat_papi, long, PAPI_read(subject, (void *)results))

/* The low-level interface, which uses perf's page where it knows how. */
static void measure_papi(void)
{
	int events = PAPI_NULL, err = PAPI_library_init(PAPI_VER_CURRENT);

	if (err == PAPI_VER_CURRENT)
		err = PAPI_create_eventset(&events) ?: PAPI_add_event(events, PAPI_TOT_INS) ?:
		      PAPI_start(events);
	if (err)
		print_absent("read: PAPI", PAPI_strerror(err));
	else
		print_cost("read: PAPI", measure_read(repeat_papi, (void *)(long)events));
	PAPI_shutdown();
}
#else
#define measure_papi()		print_absent("read: PAPI", "not to be had")
#endif

void measure_rivals(void)
{
	measure_perf();
	measure_libperf();
	measure_papi();
}
