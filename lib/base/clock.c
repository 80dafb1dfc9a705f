// SPDX-License-Identifier: MIT
/*
 * Turns the ticks of the CPU's constant clock into nanoseconds. No interface gives their rate to
 * every program, so it is measured against CLOCK_MONOTONIC_RAW, which Linux makes from the same
 * ticks. The rate is never used further ahead than it has been measured, so an error in it adds
 * up to no more than a reading of that clock takes.
 */
#include <pmcdirect.h>
#include <pthread.h>
#include <time.h>

#include "lib/base/base.h"
#include "lib/base/clock.h"

#if defined(__x86_64__)
#define CLOCKSOURCE	"tsc"
#elif defined(__aarch64__)
#define CLOCKSOURCE	"arch_sys_counter"
#elif defined(__riscv)
#define CLOCKSOURCE	"riscv_clocksource"
#else
/* A 32-bit program cannot tell whether the kernel lets it read the clock, so it asks the vDSO. */
#define CLOCKSOURCE	""
#endif

#define SECOND		1000000000ULL
#define RATE_ONE	(1ULL << 32)
/* The first measurement lasts so many times as long as its two readings. */
#define FIRST_PRECISION	1000
#define MOST_READINGS	100000

#ifdef __SIZEOF_INT128__
#define LOAD(variable)		__atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value)	__atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define WIDE			__uint128_t
#else
/* A 32-bit program never trusts the ticks, and ARMv6 would need a library for those accesses. */
#define LOAD(variable)		(variable)
#define STORE(variable, value)	((variable) = (value))
#define WIDE			uint64_t
#endif

/* Both clocks at one instant, which @blur ticks leave uncertain. */
struct moment {
	uint64_t ticks;
	uint64_t ns;
	uint64_t blur;
};

/* Threads that check at the same time store equally good numbers, so there is no lock. */
static struct moment origin;
static uint64_t rate;		/* the nanoseconds in RATE_ONE ticks */
static uint64_t precision;	/* the rate is off by one part in so many at most */
static uint64_t checked;	/* when that was last confirmed, in ticks */
static uint64_t span;		/* for how many ticks from then on it holds */
static bool is_trusted;

static uint64_t ask_linux(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static uint64_t read_in_order(void)
{
	pmcd__fence();
	return pmcd__read_clock();
}

/* Of three readings, one is hardly ever interrupted. */
static struct moment read_both(void)
{
	struct moment best = { .blur = UINT64_MAX };

	for (int i = 0; i < 3; i++) {
		uint64_t before = read_in_order(), ns = ask_linux();
		uint64_t blur = read_in_order() - before + 1;

		if (blur < best.blur)
			best = (struct moment){ before + blur / 2, ns, blur };
	}
	return best;
}

static uint64_t precision_until(struct moment now)
{
	return (now.ticks - origin.ticks) / (origin.blur + now.blur);
}

static void measure_until(struct moment now)
{
	uint64_t ticks = now.ticks - origin.ticks, second;

	if (precision_until(now) > LOAD(precision)) {
		STORE(rate, (double)(now.ns - origin.ns) / ticks * RATE_ONE + 0.5);
		STORE(precision, precision_until(now) < SECOND ? precision_until(now) : SECOND);
	}
	second = SECOND * RATE_ONE / LOAD(rate);
	STORE(span, ticks < second ? ticks : second);
	STORE(checked, now.ticks);
}

static void measure_first(void)
{
	char source[32];

	if (!*CLOCKSOURCE)
		return;
	/* The first call of a function in libc is slow. */
	ask_linux();
	/* The measurement has to last a while anyway, so the file is read meanwhile. */
	origin = read_both();
	if (!pmcd_read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", "",
			    source, sizeof(source)) || strcmp(source, CLOCKSOURCE))
		return;
	for (int i = 0; i < MOST_READINGS && !is_trusted; i++) {
		struct moment now = read_both();

		if (precision_until(now) >= FIRST_PRECISION && now.ns > origin.ns) {
			measure_until(now);
			STORE(is_trusted, true);
		}
	}
}

void pmcd_clock_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, measure_first);
}

bool pmcd_clock_trusts_ticks(void)
{
	return LOAD(is_trusted);
}

uint64_t pmcd_clock_ns_in(uint64_t ticks)
{
	return (WIDE)ticks * LOAD(rate) / RATE_ONE;
}

uint64_t pmcd_clock_ns_at(uint64_t ticks)
{
	return origin.ns + pmcd_clock_ns_in(ticks - origin.ticks);
}

/* A suspend, or a virtual machine's move to another host, can part the two clocks for good. */
static NOINLINE bool check(void)
{
	uint64_t known = LOAD(precision), expected, error;
	struct moment now;

	if (!LOAD(is_trusted))
		return false;
	now = read_both();
	expected = pmcd_clock_ns_at(now.ticks);
	error = expected > now.ns ? expected - now.ns : now.ns - expected;
	if (error / 4 <= (now.ns - origin.ns) / known + pmcd_clock_ns_in(origin.blur + now.blur))
		measure_until(now);
	else
		STORE(is_trusted, false);
	return LOAD(is_trusted);
}

/* Whether the rate holds for the ticks @from and @to. If they go back, it is checked. */
bool pmcd_clock_covers(uint64_t from, uint64_t to)
{
	return (LOAD(is_trusted) && origin.ticks <= from && from <= to &&
		to < LOAD(checked) + LOAD(span)) || check();
}

uint64_t pmcd_clock_ticks_in(uint64_t ns)
{
	pmcd_clock_covers(origin.ticks, pmcd__read_clock());
	return (double)ns * RATE_ONE / LOAD(rate);
}

uint64_t pmcd_clock_now(void)
{
	uint64_t ticks;

	if (!LOAD(is_trusted))
		return ask_linux();
	ticks = pmcd__read_clock();
	if (pmcd__likely(ticks - LOAD(checked) < LOAD(span)))
		return pmcd_clock_ns_at(ticks);
	return check() ? pmcd_clock_ns_at(read_in_order()) : ask_linux();
}
