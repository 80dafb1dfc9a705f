// SPDX-License-Identifier: MIT
/* Counts calls of a function, with the same instructions round them whatever the function. */

#include "lib/bench/sample.h"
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

static __attribute__((noinline)) unsigned int
sample_once(const struct pmcd *set, void (*function)(void *), void *argument, uint64_t *counts)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	function(argument);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, counts);
}

static __attribute__((noinline)) unsigned int
sample_batch(const struct pmcd *set, void (*function)(void *), void *argument, unsigned int batch,
	     uint64_t *counts)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	do
		function(argument);
	while (--batch);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, counts);
}

/*
 * The empty function and the measured one must be counted by the same code. Volatile pointers keep
 * the compiler from making a special copy for the empty one.
 */
static __typeof__(sample_once) *volatile once = sample_once;
static __typeof__(sample_batch) *volatile in_batch = sample_batch;

/* Returns the flags of pmcd_delta(). */
unsigned int pmcd_take_sample(const struct pmcd *set, void (*function)(void *), void *argument,
			      unsigned int batch, uint64_t *counts)
{
	return batch > 1 ? in_batch(set, function, argument, batch, counts) :
			   once(set, function, argument, counts);
}
