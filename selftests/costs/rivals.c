// SPDX-License-Identifier: GPL-2.0
/* The other ways to read one, two or four counters into 64 bits, each at its fastest. */
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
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
static inline __attribute__((always_inline)) uint64_t
read_page(const struct perf_event_mmap_page *page)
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
	return count;
}

#define MOST	4

/* Two more events that perf takes on any CPU, and in QEMU: branches and their misses, or TLBs'. */
#if defined(__riscv)
#define FURTHER_TYPE	PERF_TYPE_HW_CACHE
#define FURTHER_CODES	0x10003, 0x10103
#elif defined(__x86_64__)
#define FURTHER_TYPE	PERF_TYPE_RAW
#define FURTHER_CODES	0xc4, 0xc5
#else
#define FURTHER_TYPE	PERF_TYPE_RAW
#define FURTHER_CODES	0x12, 0x10
#endif

/* The rivals share no counter, so each event is another. */
static struct perf_event_attr nth_event(int i)
{
	static const uint64_t raw_codes[] = { FURTHER_CODES };
	struct perf_event_attr attr = user_event(i ? PERF_COUNT_HW_CPU_CYCLES :
						     PERF_COUNT_HW_INSTRUCTIONS, true);

	if (i > 1) {
		attr.type = FURTHER_TYPE;
		attr.config = raw_codes[i - 2];
	}
	return attr;
}

static const char *row(int n, const char *rival)
{
	static char what[64];

	if (n > 1)
		sprintf(what, "read of %d: %s", n, rival);
	else
		sprintf(what, "read: %s", rival);
	return what;
}

static struct perf_event_mmap_page *pages[MOST];

DEFINE_REPEATER(repeat_page, struct perf_event_mmap_page *, results[0] = read_page(subject))
DEFINE_REPEATER(repeat_2_pages, struct perf_event_mmap_page *, results[0] = read_page(subject);
		results[1] = read_page(pages[1]))
DEFINE_REPEATER(repeat_4_pages, struct perf_event_mmap_page *, results[0] = read_page(subject);
		results[1] = read_page(pages[1]); results[2] = read_page(pages[2]);
		results[3] = read_page(pages[3]))
DEFINE_LONE(lone_page, struct perf_event_mmap_page *, results[0] = read_page(subject))
DEFINE_REPEATER(repeat_call, long, results[8] = read(subject, results, 8 * sizeof(*results)))

static void open_group(int n, long *fds)
{
	for (int i = 0; i < n; i++) {
		struct perf_event_attr attr = nth_event(i);

		attr.pinned = !i;
		attr.read_format = n > 1 ? PERF_FORMAT_GROUP : 0;
		fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, i ? *fds : -1, 0);
		pages[i] = mmap(NULL, 1, PROT_READ, MAP_SHARED, fds[i], 0);
		if (pages[i] == MAP_FAILED)
			err(1, "perf_event_open");
	}
}

static void close_group(int n, const long *fds)
{
	while (n--) {
		munmap(pages[n], 1);
		close(fds[n]);
	}
}

struct cost measure_system_call(long fd)
{
	return measure_read(repeat_call, (void *)fd);
}

/* One read() of a group of @n events, in the state that the kernel's switch for user access has. */
struct cost measure_group_by_system_call(int n)
{
	struct cost cost;
	long fds[MOST];

	open_group(n, fds);
	cost = measure_system_call(*fds);
	close_group(n, fds);
	return cost;
}

/* As a program has it that knows its counter, and keeps the value in a register. */
#if defined(__aarch64__)
#define BARE_READ	"mrs %0, pmccntr_el0" : "=r" (value) :
#elif defined(__arm__)
#define BARE_READ	"mrc p15, 0, %0, c9, c13, 0" : "=r" (value) :
#elif defined(__riscv)
#define BARE_READ	"rdcycle %0" : "=r" (value) :
#else
#define BARE_READ	"rdpmc" : "=a" (value) : "c" (slot) : "edx"
#define NEEDS_SLOT
#endif

static inline void read_once(unsigned long slot __attribute__((unused)))
{
	unsigned long value;

	__asm__ __volatile__(BARE_READ);
}

DEFINE_REPEATER(read_bare, unsigned long, read_once(subject))

/* An open set gives this thread the right to execute the instruction. */
void measure_bare_read(void)
{
	const char *what = "read: the bare instruction";
	struct pmcd *set = open_set(EVENT, NULL);
#ifdef NEEDS_SLOT
	long fd;

	open_group(1, &fd);
	if (pages[0]->cap_user_rdpmc && pages[0]->index)
		print_cost(what, measure_read(read_bare, (void *)(pages[0]->index - 1UL)));
	else
		print_absent(what, "no user access");
	close_group(1, &fd);
#else
	print_cost(what, measure_read(read_bare, NULL));
#endif
	pmcd_close(set);
}

static __attribute__((noinline)) uint64_t window_of_page(long fd __attribute__((unused)))
{
	const struct perf_event_mmap_page *page = *pages;
	uint64_t before = read_page(page);

	return read_page(page) - before;
}

/* Once a program has had a second thread, libc's read() would add tens of instructions here. */
static __attribute__((noinline)) uint64_t window_of_calls(long fd)
{
	uint64_t before, after;

	if (syscall(SYS_read, fd, &before, sizeof(before)) <= 0 ||
	    syscall(SYS_read, fd, &after, sizeof(after)) <= 0)
		errx(1, "perf has no counter for an event: end its other users");
	return after - before;
}

/* What the event counts between two reads. There is no barrier, where ours have three. */
static void print_window(const char *what, uint64_t (*window)(long fd), long fd)
{
	double least = INFINITY;

	for (int i = 0; i < 100; i++)
		least = fmin(least, window(fd));
	print_number(what, least);
}

static void measure_perf(int n)
{
	repeater *repeat = n == 1 ? repeat_page : n == 2 ? repeat_2_pages : repeat_4_pages;
	bool has_access = true;
	long fds[MOST];

	open_group(n, fds);
	for (int i = 0; i < n; i++)
		has_access &= pages[i]->cap_user_rdpmc && pages[i]->index;
	if (has_access)
		print_cost(row(n, "perf's page"), measure_read(repeat, *pages));
	else
		print_absent(row(n, "perf's page"), "no user access");
	if (n == 1 && has_access) {
		print_cost("a lone read: perf's page", measure_lone(lone_page, *pages));
		print_window("empty window: perf's page", window_of_page, *fds);
	}
	print_cost(row(n, "perf's read()"), measure_system_call(*fds));
	if (n == 1)
		print_window("empty window: perf's read()", window_of_calls, *fds);
	close_group(n, fds);
}

#ifdef WITH_LIBPERF
static struct perf_evsel *evsels[MOST];

static inline void read_evsels(long n)
{
	for (long i = 0; i < n; i++)
		perf_evsel__read(evsels[i], 0, 0, (void *)results);
}

DEFINE_REPEATER(repeat_libperf, struct perf_evsel *,
		perf_evsel__read(subject, 0, 0, (void *)results))
DEFINE_REPEATER(repeat_evsels, long, read_evsels(subject))

/* Once an event is mapped, it makes no system call if it can help it. */
static void measure_libperf(long n)
{
	struct perf_thread_map *thread = perf_thread_map__new_dummy();

	libperf_init(NULL);
	perf_thread_map__set_pid(thread, 0, 0);
	for (int i = 0; i < n; i++) {
		struct perf_event_attr attr = nth_event(i);

		evsels[i] = perf_evsel__new(&attr);
		if (perf_evsel__open(evsels[i], NULL, thread) || perf_evsel__mmap(evsels[i], 0))
			errx(1, "libperf cannot open its event");
	}
	print_cost(row(n, "libperf"), n == 1 ? measure_read(repeat_libperf, *evsels) :
					       measure_read(repeat_evsels, (void *)n));
	while (n--) {
		perf_evsel__munmap(evsels[n]);
		perf_evsel__close(evsels[n]);
	}
}
#else
#define measure_libperf(n)	print_absent(row(n, "libperf"), "not installed")
#endif

#ifdef WITH_PAPI
DEFINE_REPEATER(repeat_papi, long, PAPI_read(subject, (void *)results))

/* These are the events of nth_event(). PAPI has no presets for the PMU of QEMU's Arm machine. */
static int add_papi_events(int events, int n)
{
	int err = PAPI_add_named_event(events, "perf::INSTRUCTIONS");
	char name[32];

	for (int i = 1; !err && i < n; i++) {
		sprintf(name, "perf_raw::r%llx", (unsigned long long)nth_event(i).config);
		err = PAPI_add_named_event(events, i == 1 ? "perf::CYCLES" : name);
	}
	return err;
}

/* The low-level interface, which uses perf's page where it knows how. */
static void measure_papi(int n)
{
	int events = PAPI_NULL, err = PAPI_library_init(PAPI_VER_CURRENT);

	if (err == PAPI_VER_CURRENT)
		err = PAPI_create_eventset(&events) ?: add_papi_events(events, n) ?:
		      PAPI_start(events);
	if (err)
		print_absent(row(n, "PAPI"), PAPI_strerror(err));
	else
		print_cost(row(n, "PAPI"), measure_read(repeat_papi, (void *)(long)events));
	PAPI_stop(events, (void *)results);
	PAPI_cleanup_eventset(events);
	PAPI_shutdown();
}
#else
#define measure_papi(n)		print_absent(row(n, "PAPI"), "not to be had")
#endif

void measure_rivals(void)
{
	for (int n = 1; n <= MOST; n *= 2) {
		measure_perf(n);
		measure_libperf(n);
		measure_papi(n);
	}
}

#define PAIR		"instructions,cycles"
/* On RISC-V, QEMU has only one counter that counts instructions, and the meter is using it. */
#ifdef __riscv
#define PERF_PAIR	"dTLB-load-misses,cycles"
#else
#define PERF_PAIR	PAIR
#endif

DEFINE_REPEATER(reopen_ours, const char *, pmcd_close(open_set(subject, "0")))
DEFINE_REPEATER(reopen_perfs, long *, open_group(2, subject); results[0] = pages[0]->lock;
		results[1] = pages[1]->lock; close_group(2, subject))

static void print_own_open(char *events)
{
	print_cost("open and close of 2, beside another: pmcdirect",
		   measure_sleeper(reopen_ours, events, 4));
}

static void print_open_through_perf(void)
{
	print_own_open(PERF_PAIR);
}

/* Each has a user already, so that neither sets itself up. */
void compare_opens(void)
{
	struct pmcd *other = open_set(PAIR, "0");
	long fds[2], held;

	print_own_open(PAIR);
	pmcd_close(other);
	held = open_perf(nth_event(1), -1);
	print_cost("open and close of 2, beside another: perf",
		   measure_sleeper(reopen_perfs, fds, 4));
	close(held);
	/* The library refuses a set that finds no counter, and ARMv7 has only one for cycles. */
	held = open_perf(nth_event(3), -1);
	through_perf(print_open_through_perf);
	close(held);
}
