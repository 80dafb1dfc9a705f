// SPDX-License-Identifier: MIT
/*
 * When a process executes a program with other privileges, perf stops counting it, and no
 * count or time shows that. Its records do: the process seems to exit after it has taken
 * the new program's name, and before it has mapped any of that program's code.
 */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "lib/shim/perf/perf.h"

#define MOST_PIDS		(1 << 22)
#define BYTES_FOR_EACH_CPU	(128 << 10)
#define BYTES_FOR_ONE_THREAD	(16 << 10)
/* With less room than this, perf may have dropped the record of an exec or an exit. */
#define LEAST_ROOM		128
#define MOST_WAITS		1000
/* Each takes time to open, and makes every fork of its thread slower. */
#define MOST_WATCHES		8192

static int map_ring(struct perf_event_mmap_page **ring, int fd, size_t bytes)
{
	void *mapped = MAP_FAILED;

	for (size_t pages = bytes / getpagesize() ?: 1; pages && mapped == MAP_FAILED; pages /= 2)
		mapped = mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			      fd, 0);
	*ring = mapped == MAP_FAILED ? NULL : mapped;
	return *ring ? 0 : -ENOMEM;
}

/* The caller closes *@first. The mapping keeps that event; the others need their descriptors. */
static int watch_thread(struct pmcd_execs *execs, const struct pmcd_perf_request *request,
			int thread, int cpu, int *first)
{
	/* To open an enabled event, perf interrupts the thread's CPU even if the thread sleeps. */
	struct perf_event_attr attr = {
		.comm = 1, .mmap = 1, .sample_id_all = 1, .disabled = *first >= 0,
		.sample_type = PERF_SAMPLE_TIME, .use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	int fd;

	if (!request->one_thread)
		pmcd_perf_inherit(&attr, request->flags);
	fd = pmcd_perf_open_event(&attr, &pmcd_perf_dummy, thread, request->one_thread ? -1 : cpu,
				  -1);
	if (fd >= 0 && *first < 0) {
		*first = fd;
		return map_ring(&execs->rings[cpu], fd,
				request->one_thread ? BYTES_FOR_ONE_THREAD : BYTES_FOR_EACH_CPU);
	}
	fd = fd < 0 ? fd : pmcd_keep_descriptor(fd);
	if (fd < 0)
		return fd == -ESRCH ? 0 : fd;
	execs->watches[execs->nr_watches].fd = fd;
	execs->watches[execs->nr_watches++].id = pmcd_perf_id_of(fd);
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, *first) || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?
	       -errno : 0;
}

/* How many threads can be watched with a fair share of the descriptors. */
unsigned int pmcd_most_watched(void)
{
	struct rlimit limit = { };

	getrlimit(RLIMIT_NOFILE, &limit);
	return (limit.rlim_max / 2 < MOST_WATCHES ? limit.rlim_max / 2 : MOST_WATCHES) /
	       sysconf(_SC_NPROCESSORS_CONF) ?: 1;
}

/* perf gives the records of descendants only to a buffer that is for one CPU. */
int pmcd_watch_execs(struct pmcd_execs *execs, const struct pmcd_perf_request *request,
		     const int *threads, unsigned int nr_threads)
{
	unsigned int nr_cpus = request->one_thread ? 1 : sysconf(_SC_NPROCESSORS_CONF);
	int err = 0;

	execs->rings = calloc(nr_cpus, sizeof(*execs->rings));
	if (!execs->rings)
		return -ENOMEM;
	/* calloc() might clear all of it, and little of it is ever used. */
	execs->unmapped = mmap(NULL, MOST_PIDS / 8, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	execs->watches = calloc(nr_threads * nr_cpus, sizeof(*execs->watches));
	if (execs->unmapped == MAP_FAILED || !execs->watches)
		return -ENOMEM;
	for (; !err && execs->nr_rings < nr_cpus; execs->nr_rings++) {
		int first = -1;

		for (unsigned int i = 0; !err && i < nr_threads; i++)
			err = watch_thread(execs, request, threads[i], execs->nr_rings, &first);
		if (first >= 0)
			close(first);
	}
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
		size_t used = ring ? *(volatile __u64 *)&ring->data_head - ring->data_tail : 0;
		const struct perf_event_header *header;

		if (!used)
			continue;
		header = in_oldest(ring, 0);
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
		if (execs->rings[i])
			munmap(execs->rings[i],
			       execs->rings[i]->data_offset + execs->rings[i]->data_size);
	for (size_t i = 0; i < execs->nr_watches; i++) {
		int fd = execs->watches[i].fd;

		pmcd_drop_descriptor(fd, pmcd_perf_is_event(fd, execs->watches[i].id));
	}
	free(execs->watches);
	if (execs->rings && execs->unmapped != MAP_FAILED)
		munmap(execs->unmapped, MOST_PIDS / 8);
	free(execs->rings);
}
