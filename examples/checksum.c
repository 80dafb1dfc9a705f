// SPDX-License-Identifier: MIT
/* Which of two ways to compute the IP checksum is faster, and by how much? */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <pmcdirect.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PACKET_SIZE	1500
#define ITERATIONS	8

static uint16_t fold(uint64_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static uint16_t checksum_by_16(const uint8_t *data, size_t size)
{
	uint64_t sum = 0;
	uint16_t word;

	for (size_t i = 0; i < size; i += sizeof(word)) {
		memcpy(&word, data + i, sizeof(word));
		sum += word;
	}
	return fold(sum);
}

static uint16_t checksum_by_32(const uint8_t *data, size_t size)
{
	uint64_t sum = 0;
	uint32_t word;

	for (size_t i = 0; i < size; i += sizeof(word)) {
		memcpy(&word, data + i, sizeof(word));
		sum += word;
	}
	return fold(sum);
}

/* Called through a volatile pointer, the function cannot be moved or left out. */
static uint16_t measure(struct pmcd *set, uint16_t (*volatile checksum)(const uint8_t *, size_t),
			const uint8_t *packet, uint64_t *counts)
{
	struct pmcd_snapshot before, after;
	unsigned int flags;
	uint16_t result;

	pmcd_start(set, &before);
	result = checksum(packet, PACKET_SIZE);
	pmcd_stop(set, &after);

	flags = pmcd_delta(set, &before, &after, counts);
	if (flags & PMCD_INVALID)
		errx(1, "%s", pmcd_error());
	for (unsigned int i = 0; i < pmcd_nr_events(set); i++)
		printf(" %12" PRIu64, counts[i]);
	putchar(flags ? '*' : ' ');
	return result;
}

/* Only here to show that perf goes on working. */
static int open_perf(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

int main(void)
{
	uint64_t by_16[PMCD_MAX_EVENTS], by_32[PMCD_MAX_EVENTS], totals[PMCD_MAX_EVENTS];
	uint8_t packet[PACKET_SIZE];
	uint64_t by_perf;
	struct pmcd *set;
	int perf, width;

	if (pmcd_open(&set, "cycles,instructions", NULL) < 0) {
		warnx("%s", pmcd_error());
		if (pmcd_open(&set, "cycles", NULL) < 0)
			return 1;
	}
	perf = open_perf();

	for (size_t i = 0; i < sizeof(packet); i++)
		packet[i] = i * 7;

	width = 13 * pmcd_nr_events(set);
	printf("%9s%*s %*s\niteration", "", width, "by 16 bits", width, "by 32 bits");
	for (int loop = 0; loop < 2; loop++) {
		for (unsigned int i = 0; i < pmcd_nr_events(set); i++)
			printf(" %12s", pmcd_event_name(set, i));
		putchar(loop ? '\n' : ' ');
	}
	for (int i = 1; i <= ITERATIONS; i++) {
		uint16_t expected;

		printf("%9d", i);
		expected = measure(set, checksum_by_16, packet, by_16);
		if (measure(set, checksum_by_32, packet, by_32) != expected)
			errx(1, "the two checksums differ");
		putchar('\n');
	}
	printf("(a * marks a sample during which the thread was switched out)\n\n");
	for (unsigned int i = 0; i < pmcd_nr_events(set); i++)
		printf("32 bits at a time takes %.2f times the %s.\n", (double)by_32[i] / by_16[i],
		       pmcd_event_name(set, i));

	if (pmcd_read(set, totals) < 0)
		errx(1, "%s", pmcd_error());
	printf("The whole run: %" PRIu64 " cycles", totals[0]);
	if (perf >= 0 && read(perf, &by_perf, sizeof(by_perf)) > 0)
		printf("; perf, beside us: %" PRIu64 ".\n", by_perf);
	else
		printf("; perf is not available here.\n");
	pmcd_close(set);
	return 0;
}
