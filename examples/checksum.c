// SPDX-License-Identifier: MIT
/* Which of two ways to compute the IP checksum is faster, and by how much? checksum [EVENTS] */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <pmcdirect_bench.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PACKET_SIZE	1500

struct packet {
	uint8_t data[PACKET_SIZE];
	uint16_t checksum;
};

static uint16_t fold(uint64_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static void checksum_by_16(void *argument)
{
	struct packet *packet = argument;
	uint64_t sum = 0;
	uint16_t word;

	for (size_t i = 0; i < PACKET_SIZE; i += sizeof(word)) {
		memcpy(&word, packet->data + i, sizeof(word));
		sum += word;
	}
	packet->checksum = fold(sum);
}

static void checksum_by_32(void *argument)
{
	struct packet *packet = argument;
	uint64_t sum = 0;
	uint32_t word;

	for (size_t i = 0; i < PACKET_SIZE; i += sizeof(word)) {
		memcpy(&word, packet->data + i, sizeof(word));
		sum += word;
	}
	packet->checksum = fold(sum);
}

/* The benchmark does not need this. It shows that perf can count at the same time. */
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

static void print_verdicts(const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *first, *second;

	for (unsigned int event = 0; (second = pmcd_bench_get(results, 1, event)); event++) {
		first = pmcd_bench_get(results, 0, event);
		if (first->fine_median > 0)
			printf("32 bits at a time takes %.2f times the %s.\n",
			       second->fine_median / first->fine_median, first->event);
	}
}

int main(int argc, char **argv)
{
	static struct packet packets[2];
	const struct pmcd_bench_case cases[] = {
		{ "by 16 bits", checksum_by_16, &packets[0], PACKET_SIZE },
		{ "by 32 bits", checksum_by_32, &packets[1], PACKET_SIZE },
	};
	struct pmcd_bench_options options = {
		.size = sizeof(options), .events = argc > 1 ? argv[1] : NULL,
	};
	struct pmcd_results *results;
	int perf = open_perf();
	uint64_t by_perf;

	for (size_t i = 0; i < PACKET_SIZE; i++)
		packets[0].data[i] = i * 7;
	packets[1] = packets[0];

	if (pmcd_bench(&results, cases, 2, &options) < 0 ||
	    pmcd_bench_print(results, stdout, PMCD_BENCH_TABLE) < 0)
		errx(1, "%s", pmcd_error());
	if (pmcd_bench_get(results, 1, 0) && packets[0].checksum != packets[1].checksum)
		errx(1, "the two checksums differ");

	putchar('\n');
	print_verdicts(results);
	pmcd_bench_free(results);

	if (perf >= 0 && read(perf, &by_perf, sizeof(by_perf)) > 0)
		printf("perf, beside us, counted %" PRIu64 " cycles in the whole run.\n", by_perf);
	return 0;
}
