// SPDX-License-Identifier: MIT
/* Counts calls of a function, with the same instructions round them whatever the function. */

#include "lib/bench/bench.h"
#include "lib/bench/unwinder.h"

#ifdef __arm__
#define RETURN	"bx lr"
#else
#define RETURN	"ret"
#endif

/* With CET or BTI, a function that is called indirectly has to begin with this instruction. */
#if defined(__CET__) && defined(__x86_64__)
#define LANDING	"endbr64"
#elif defined(__ARM_FEATURE_BTI_DEFAULT)
#define LANDING	"hint #34"
#else
#define LANDING	""
#endif

/* The empty function is in assembly, so that the overhead does not depend on the optimiser. */
__asm__(".pushsection .text\n"
	".balign 16\n"
	".globl pmcd_bench__nothing\n"
	".hidden pmcd_bench__nothing\n"
	".type pmcd_bench__nothing, %function\n"
	"pmcd_bench__nothing:\n"
	LANDING "\n"
	RETURN "\n"
	".popsection");

#define SQUARE(x)	do { (x) *= (x); __asm__ __volatile__("" : "+r" (x)); } while (0)

/* These two differ by what the first one does. That shows what a call costs beside such work. */
void pmcd_short_chain(void *start)
{
	uintptr_t x = (uintptr_t)start;

	PMCD__32_TIMES(SQUARE(x));
}

void pmcd_long_chain(void *start)
{
	uintptr_t x = (uintptr_t)start;

	PMCD__TWICE(PMCD__32_TIMES(SQUARE(x)));
}

/* Without the fence, the CPU would begin each call while the one before is still under way. */
static unsigned int count_calls(const struct pmcd *set, void (*function)(void *), void *argument,
				unsigned int calls, uint64_t *counts)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	do {
		function(argument);
		pmcd__fence();
	} while (--calls);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, counts);
}

/* A function and its baseline must be counted by the same code, of which this allows no copy. */
static __typeof__(count_calls) *volatile count = count_calls;

/* Returns the flags of pmcd_delta(). */
unsigned int pmcd_take_sample(const struct pmcd_bench_run *run, const struct pmcd_job *job,
			      uint64_t *counts)
{
	unsigned int calls = job->is_split ? 1 : job->batch, flags = 0;
	uint64_t part[PMCD_MAX_EVENTS];

	memset(counts, 0, run->pass->count * sizeof(*counts));
	for (unsigned int done = 0; done < job->batch; done += calls) {
		if (job->row && job->row->parameter)
			*run->options.value = job->row->value;
		if (job->setup)
			job->setup(job->argument);
		flags |= count(run->set, job->function, job->argument, calls, part);
		for (unsigned int i = 0; i < run->pass->count; i++)
			counts[i] += part[i];
	}
	return flags;
}
