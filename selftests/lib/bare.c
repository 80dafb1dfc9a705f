// SPDX-License-Identifier: GPL-2.0
/*
 * Plays the programs that read a counter with no library, and know nothing of
 * pmcdirect. The first argument says which; the second, if any, is an index.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define MAX_CPUS	64
#define EXPECT(fact)	((fact) ? (void)0 : errx(1, "not so on CPU %d: %s", sched_getcpu(), #fact))

/* Elsewhere the counter wraps, or starts afresh when its CPU does. */
#if defined(__aarch64__) || defined(__riscv)
#define IS_CLOCK	1
#else
#define IS_CLOCK	0
#endif

static unsigned long index_given;

#if defined(__aarch64__)
#define FROM(name)	"isb; mrs %0, " #name "_el0"
#define TO(name)	"msr " #name "_el0, %0; isb"
#elif defined(__arm__)
#define FROM(name)	"mrc p15, 0, %0, c9, " CP15_##name
#define TO(name)	"mcr p15, 0, %0, c9, " CP15_##name "; " ISB
#if __ARM_ARCH >= 7
#define ISB		"isb"
#else
#define ISB		".inst 0xf57ff06f"
#endif
#define CP15_pmcr	"c12, 0"
#define CP15_pmcntenset	"c12, 1"
#define CP15_pmcntenclr	"c12, 2"
#define CP15_pmswinc	"c12, 4"
#define CP15_pmselr	"c12, 5"
#define CP15_pmccntr	"c13, 0"
#define CP15_pmxevtyper	"c13, 1"
#define CP15_pmxevcntr	"c13, 2"
#define CP15_pmuserenr	"c14, 0"
#endif

#ifdef FROM
#define GET(name)	({ unsigned long v; asm volatile(FROM(name) : "=r" (v)); v; })
#define SET(name, v)	asm volatile(TO(name) : : "r" ((unsigned long)(v)))

static unsigned long cycles(void)
{
	return GET(pmccntr);
}

static unsigned long further(void)
{
	SET(pmselr, index_given);
	return GET(pmxevcntr);
}
#elif defined(__riscv)
#define CSR(name)	({ unsigned long v; asm volatile("csrr %0, " name : "=r" (v)); v; })

static unsigned long cycles(void)
{
	return CSR("cycle");
}

static unsigned long further(void)
{
	switch (index_given) {
	case 2:
		return CSR("instret");
	case 16:
		return CSR("hpmcounter16");
	case 17:
		return CSR("hpmcounter17");
	case 18:
		return CSR("hpmcounter18");
	}
	errx(2, "there is no case for counter %lu: add one", index_given);
}
#else
static unsigned long further(void)
{
	return __builtin_ia32_rdpmc(index_given);
}

#define cycles further
#endif

static int pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void work_in_kernel(void)
{
	static char sink[1 << 20];

	EXPECT(getrandom(sink, sizeof(sink), GRND_INSECURE) == sizeof(sink));
}

/* Nearly all of these cycles are the kernel's. */
static void read_cycles(void)
{
	unsigned long before = cycles();

	work_in_kernel();
	EXPECT(cycles() - before > 500000);
	EXPECT(cycles() - before < 4000000000U);
}

/* The kernel's loads from so many new pages miss any TLB. */
static void read_further(void)
{
	static char source[1 << 20];
	unsigned long before = further();

	EXPECT(write(memfd_create("sink", 0), source, sizeof(source)) == sizeof(source));
	EXPECT((uint32_t)(further() - before) > 100);
}

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void print_mhz(void)
{
	int64_t start = now_us();
	unsigned long before = cycles();

	while (now_us() < start + 200000)
		;
	printf("%lld\n", (long long)((cycles() - before) / (now_us() - start)));
	exit(0);
}

static void end(int number)
{
	_exit(number != SIGTERM);
}

/* Like DPDK, until it is told to end. */
static void use_as_clock(void)
{
	static unsigned long last[MAX_CPUS];

	signal(SIGTERM, end);
	raise(SIGSTOP);
	for (unsigned int i = 0;; i++) {
		int cpu = sched_getcpu();
		unsigned long now = cycles();

		if (cpu == sched_getcpu()) {
			EXPECT(now >= last[cpu] || !IS_CLOCK);
			last[cpu] = now;
		}
		if (i % 1024 == 0)
			pin(i / 1024 % 8 ? 1 : 0);
	}
}

#ifdef GET
static void check_first(void)
{
	EXPECT(GET(pmuserenr) & 1);
	EXPECT(GET(pmcntenset) >> 31 & 1);
	EXPECT((GET(pmcr) & 0x9) == 0x1);
#ifdef __aarch64__
	EXPECT(GET(pmcr) & 0x40);
	EXPECT(GET(pmccfiltr) == 1 << 27);
#endif
	read_cycles();
}

/* Counter 0 counts software increments, and has seen five. It also turns the divider on. */
static void set_up(void)
{
	SET(pmcr, 0x9);
	SET(pmselr, 0);
	SET(pmxevtyper, 0);
	SET(pmxevcntr, 5);
	SET(pmcntenset, 1);
}

static void find_set_up(void)
{
	unsigned long before = further();

	EXPECT(before >= 5 && before < 100);
	SET(pmswinc, 1);
	EXPECT(further() == before + 1);
	EXPECT((GET(pmcr) & 0x49) == 0x9);
}

static void reset_all(void)
{
	SET(pmcr, 0x7);
}

static void stop_all(void)
{
	SET(pmcntenclr, 0xffffffff);
	SET(pmcr, 0);
}
#endif

static const struct {
	const char *name;
	void (*play)(void);
} parts[] = {
	{ "cycles", read_cycles }, { "further", read_further }, { "mhz", print_mhz },
	{ "clock", use_as_clock },
#ifdef GET
	{ "check-first", check_first }, { "set-up", set_up }, { "find-set-up", find_set_up },
	{ "reset-all", reset_all }, { "stop-all", stop_all },
#endif
	{ }
};

/* Each part is played on every CPU in turn. */
int main(int argc, char **argv)
{
	int i = 0;

	while (parts[i].name && (argc < 2 || strcmp(argv[1], parts[i].name)))
		i++;
	if (!parts[i].name)
		errx(2, "usage: bare PART [INDEX]");
	index_given = argc > 2 ? strtoul(argv[2], NULL, 0) : 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (!pin(cpu))
			parts[i].play();
	return 0;
}
