// SPDX-License-Identifier: MIT
/*
 * When a process executes a program with other privileges, perf stops counting it, and no
 * count or time shows that. Its records do: the process seems to exit after it has taken
 * the new program's name, and before it has mapped any of that program's code.
 */
#include <sys/mman.h>
#include <time.h>

#include "lib/shim/perf/perf.h"

#define MOST_PIDS		(1 << 22)
#define BYTES_FOR_EACH_CPU	(128 << 10)
#define BYTES_FOR_ONE_THREAD	(16 << 10)
/* With less room than this, perf may have dropped the record of an exec or an exit. */
#define LEAST_ROOM		128
#define MOST_WAITS		1000

/* The mapping keeps the event, so it needs no descriptor. */
static int add_ring(struct pmcd_execs *execs, const struct pmcd_perf_request *request, int thread,
		    int cpu, size_t pages)
{
	struct perf_event_attr attr = {
		.comm = 1, .mmap = 1, .sample_id_all = 1,
		.sample_type = PERF_SAMPLE_TIME, .use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	void *ring = MAP_FAILED;
	int fd;

	if (!request->one_thread)
		pmcd_perf_inherit(&attr, request->flags);
	fd = pmcd_perf_open_event(&attr, &pmcd_perf_dummy, thread, request->one_thread ? -1 : cpu,
				  -1);
	if (fd < 0)
		return fd == -ESRCH ? 0 : fd;
	for (; pages && ring == MAP_FAILED; pages /= 2)
		ring = mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			    fd, 0);
	close(fd);
	if (ring == MAP_FAILED)
		return -ENOMEM;
	execs->rings[execs->nr_rings++] = ring;
	return 0;
}

/* perf gives the records of descendants only to a buffer that is for one CPU. */
int pmcd_watch_execs(struct pmcd_execs *execs, const struct pmcd_perf_request *request,
		     const int *threads, unsigned int nr_threads)
{
	unsigned int nr_cpus = request->one_thread ? 1 : sysconf(_SC_NPROCESSORS_CONF), pages = 1;
	unsigned int bytes = request->one_thread ? BYTES_FOR_ONE_THREAD : BYTES_FOR_EACH_CPU;
	int err = 0;

	while (2 * pages * nr_threads <= bytes / getpagesize())
		pages *= 2;
	execs->rings = calloc(nr_threads * nr_cpus, sizeof(*execs->rings));
	if (!execs->rings)
		return -ENOMEM;
	/* calloc() might clear all of it, and little of it is ever used. */
	execs->unmapped = mmap(NULL, MOST_PIDS / 8, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (execs->unmapped == MAP_FAILED)
		return -ENOMEM;
	for (unsigned int i = 0; !err && i < nr_threads * nr_cpus; i++)
		err = add_ring(execs, request, threads[i / nr_cpus], i % nr_cpus, pages);
	return err;
}

/*
 * Each record has a process's number after its header, and ends with its time. Records are
 * in words of 8 bytes, and may go round the end of the buffer.
 */
static const void *in_oldest(const struct perf_event_mmap_page *ring, size_t offset)
{
	return (const char *)ring + ring->data_offset +
	       ((ring->data_tail + offset) & (ring->data_size - 1));
}

/* A process may change CPUs in an exec, so the records are taken in the order of their times. */
static struct perf_event_mmap_page *ring_with_oldest(struct pmcd_execs *execs)
{
	struct perf_event_mmap_page *oldest = NULL;
	uint64_t earliest = UINT64_MAX, time;

	for (unsigned int i = 0; i < execs->nr_rings; i++) {
		struct perf_event_mmap_page *ring = execs->rings[i];
		const struct perf_event_header *header = in_oldest(ring, 0);
		size_t used = *(volatile __u64 *)&ring->data_head - ring->data_tail;

		if (!used)
			continue;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (used + LEAST_ROOM > ring->data_size || header->type == PERF_RECORD_LOST)
			execs->gap = GAP_UNWATCHED;
		time = *(const uint64_t *)in_oldest(ring, header->size - sizeof(time));
		if (time < earliest) {
			earliest = time;
			oldest = ring;
		}
	}
	return oldest;
}

/* Returns zero, or a kind of gap. It is safe in a signal handler. */
uint32_t pmcd_check_execs(struct pmcd_execs *execs)
{
	struct perf_event_mmap_page *ring;

	if (!execs->nr_rings)
		return 0;
	/* In a signal handler, the one that is busy may be this thread itself. */
	for (int waits = 0; __atomic_test_and_set(&execs->busy, __ATOMIC_ACQUIRE); waits++) {
		if (waits == MOST_WAITS)
			return GAP_UNWATCHED;
		nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
	}
	while (!execs->gap && (ring = ring_with_oldest(execs))) {
		const struct perf_event_header *header = in_oldest(ring, 0);
		uint32_t pid = *(const uint32_t *)in_oldest(ring, sizeof(*header)) % MOST_PIDS;
		uint8_t *byte = &execs->unmapped[pid / 8], bit = 1 << pid % 8;
		uint64_t next = ring->data_tail + header->size;

		if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC)
			*byte |= bit;
		else if (header->type == PERF_RECORD_MMAP)
			*byte &= ~bit;
		else if (header->type == PERF_RECORD_EXIT && *byte & bit)
			execs->gap = PMCD_GAP_EXEC;
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		ring->data_tail = next;
	}
	__atomic_clear(&execs->busy, __ATOMIC_RELEASE);
	return execs->gap;
}

void pmcd_end_exec_watch(struct pmcd_execs *execs, bool is_opener)
{
	for (unsigned int i = 0; is_opener && i < execs->nr_rings; i++)
		munmap(execs->rings[i], execs->rings[i]->data_offset + execs->rings[i]->data_size);
	if (execs->rings && execs->unmapped != MAP_FAILED)
		munmap(execs->unmapped, MOST_PIDS / 8);
	free(execs->rings);
}
