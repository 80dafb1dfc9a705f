// SPDX-License-Identifier: MIT
/* Opens the events with a buffer for each CPU, and reads the records from the oldest on. */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "base/child.h"
#include "base/util.h"
#include "lib/shim/perf/perf.h"
#include "record/registers.h"
#include "record/rings.h"

/* A user with no rights may lock 512 KiB for each CPU, and mostly some more. */
#define RING_SIZE		(256 << 10)
#define RING_SIZE_WITH_STACKS	(2 << 20)
#define LEAST_RING_SIZE		(128 << 10)
/* This is PERF_FORMAT_LOST, which headers before Linux 6.0 do not have. */
#define FORMAT_LOST		(1U << 4)

static bool tells_lost(void)
{
	struct perf_event_attr attr = { .disabled = 1, .read_format = FORMAT_LOST };
	int fd = pmcd_perf_open_event(&attr, &pmcd_perf_dummy, 0, -1, -1);

	return fd >= 0 && !close(fd);
}

/* samples.c and time_of() depend on these fields. */
static struct perf_event_attr common_attr(const struct request *request)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
		.read_format = tells_lost() ? FORMAT_LOST : 0,
		.disabled = 1, .inherit = !request->is_of_machine,
		.enable_on_exec = !request->is_of_machine && !request->processes,
		.sample_id_all = 1, .use_clockid = 1, .clockid = CLOCK_MONOTONIC,
		.watermark = 1, .wakeup_watermark = LEAST_RING_SIZE / 2,
	};

	if (request->stack_size) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_STACK_USER;
		attr.exclude_callchain_user = 1;
		attr.sample_regs_user = sampled_registers();
		attr.sample_stack_user = request->stack_size;
	}
	return attr;
}

static void add_source(struct rings *rings, int ring_fd, const struct source *source)
{
	struct known_source *known;
	uint64_t id;

	if (ioctl(source->fd, PERF_EVENT_IOC_ID, &id))
		err(STATUS_FAILED, "cannot ask perf for an event's ID");
	known = entry_for(&rings->sources, NULL, id, sizeof(*known));
	known->source = *source;
	known->ring_fd = ring_fd;
}

/* All get the same size, which is the greatest that the limit on locked memory allows. */
static void map_rings(struct rings *rings, size_t size)
{
	size_t done = 0, whole = size + getpagesize();

	for (; done < rings->count; done++) {
		rings->pages[done] = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_SHARED,
					  rings->polls[done].fd, 0);
		if (rings->pages[done] == MAP_FAILED)
			break;
	}
	if (done == rings->count)
		return;
	if (size == LEAST_RING_SIZE)
		errx(STATUS_FAILED, "too little memory may be locked for the samples: raise "
		     "'ulimit -l', or the sysctl kernel.perf_event_mlock_kb");
	while (done--)
		munmap(rings->pages[done], whole);
	map_rings(rings, size / 2);
}

/* A thread with the number -1 stands for all. The events are not yet enabled. */
void open_rings(struct rings *rings, const struct request *request, const struct tasks *threads)
{
	struct perf_event_attr common = common_attr(request);
	uint8_t cpus[MAX_CPUS / 8];
	size_t room = 1;

	if (pmcd_online_cpus(cpus))
		errx(STATUS_FAILED, "%s", pmcd_error());
	for_each_cpu(cpu, cpus)
		room++;
	rings->pages = must(calloc(room, sizeof(*rings->pages)));
	rings->polls = must(calloc(room, sizeof(*rings->polls)));
	for_each_cpu(cpu, cpus) {
		struct pollfd *poll = &rings->polls[rings->count];

		for (size_t i = 0; i < threads->count; i++) {
			struct source sources[PMCD_MAX_EVENTS + 1];
			int count = open_events(common, threads->all[i].id, cpu, sources);

			if (count && !poll->events)
				*poll = (struct pollfd){ sources->fd, POLLIN };
			while (count--)
				add_source(rings, poll->fd, &sources[count]);
		}
		rings->count += !!poll->events;
	}
	if (!rings->count)
		errx(STATUS_FAILED, "the process has ended already");
	map_rings(rings, request->stack_size ? RING_SIZE_WITH_STACKS : RING_SIZE);
	for_each_entry_of(struct known_source, known, &rings->sources)
		if (known->source.fd != known->ring_fd &&
		    ioctl(known->source.fd, PERF_EVENT_IOC_SET_OUTPUT, known->ring_fd))
			err(STATUS_FAILED, "cannot give perf's events one buffer");
}

/* @command is PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
void switch_events(const struct rings *rings, unsigned long command, bool also_samples)
{
	for_each_entry_of(struct known_source, known, &rings->sources)
		if (also_samples || !known->source.weight)
			ioctl(known->source.fd, command, 0);
}

/* A full buffer tells of its loss only with the next record, and at the end none may come. */
uint64_t count_lost(const struct rings *rings)
{
	uint64_t lost = 0, reading[2];

	for_each_entry_of(struct known_source, known, &rings->sources)
		if (read(known->source.fd, reading, sizeof(reading)) == sizeof(reading))
			lost += reading[1];
	return lost;
}

/* Records are in words of 8 bytes, and may go round the end of the buffer. */
static const void *in_oldest(const struct perf_event_mmap_page *ring, size_t offset)
{
	return (const char *)ring + ring->data_offset +
	       ((ring->data_tail + offset) & (ring->data_size - 1));
}

/*
 * A 32-bit kernel's head goes back to 0 after 4 GiB, so only the lower halves count. That also
 * makes atomic access to 64 bits needless, for which ARMv6 would need libatomic.
 */
static bool is_empty(const volatile struct perf_event_mmap_page *ring)
{
	uint32_t head = ring->data_head;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return head == (uint32_t)ring->data_tail;
}

static void drop_oldest(volatile struct perf_event_mmap_page *ring, size_t size)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	ring->data_tail += size;
}

/* A sample has it in its fifth word, and any other record in its last but one. */
static uint64_t time_of_oldest(const struct perf_event_mmap_page *ring)
{
	const struct perf_event_header *header = in_oldest(ring, 0);

	if (is_empty(ring))
		return UINT64_MAX;
	return *(const uint64_t *)in_oldest(ring, header->type == PERF_RECORD_SAMPLE ?
						  4 * sizeof(uint64_t) :
						  header->size - 2 * sizeof(uint64_t));
}

static const struct perf_event_header *whole_oldest(const struct perf_event_mmap_page *ring)
{
	static uint64_t copy[(UINT16_MAX + 1) / sizeof(uint64_t)];
	const struct perf_event_header *header = in_oldest(ring, 0);
	size_t to_end = ring->data_size - (ring->data_tail & (ring->data_size - 1));

	if (header->size <= to_end)
		return header;
	memcpy(mempcpy(copy, header, to_end), in_oldest(ring, to_end), header->size - to_end);
	return (const void *)copy;
}

/*
 * A mapping may be in another CPU's buffer than the samples in it. It was written before they were
 * taken, so whatever is older than this call can be read in the right order.
 */
void read_rings(struct rings *rings, void (*take)(const struct perf_event_header *, void *context),
		void *context)
{
	uint64_t end = now(), times[rings->count];

	for (size_t i = 0; i < rings->count; i++)
		times[i] = time_of_oldest(rings->pages[i]);
	for (;;) {
		const struct perf_event_header *record;
		struct perf_event_mmap_page *ring;
		size_t oldest = 0;

		for (size_t i = 1; i < rings->count; i++)
			oldest = times[i] < times[oldest] ? i : oldest;
		if (times[oldest] > end)
			return;
		ring = rings->pages[oldest];
		record = whole_oldest(ring);
		take(record, context);
		drop_oldest(ring, record->size);
		times[oldest] = time_of_oldest(ring);
	}
}
