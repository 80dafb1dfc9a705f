// SPDX-License-Identifier: MIT
/* Does the time of a comparison tell an attacker anything about the secret? */
#include <err.h>
#include <pmcdirect_bench.h>
#include <stdlib.h>
#include <string.h>

#define SIZE	256

static unsigned char secret[SIZE], guess[SIZE];

/* Both setups do the same work. With the second, one guess in eight is right but for its end. */
static void make_guess(int may_be_close)
{
	memcpy(guess, secret, SIZE);
	guess[(SIZE - 1) * (may_be_close & !(random() % 8))] ^= 1;
}

static void guess_badly(void *unused __attribute__((unused)))
{
	make_guess(0);
}

static void guess_well_at_times(void *unused __attribute__((unused)))
{
	make_guess(1);
}

static void stop_at_difference(void *unused __attribute__((unused)))
{
	size_t i = 0;

	while (i < SIZE && guess[i] == secret[i])
		i++;
	PMCD_KEEP(i);
}

static void look_at_all(void *unused __attribute__((unused)))
{
	unsigned char differences = 0;

	for (size_t i = 0; i < SIZE; i++) {
		differences |= guess[i] ^ secret[i];
		PMCD_HIDE(differences);
	}
	PMCD_KEEP(differences);
}

static void examine(const char *name, void (*compare)(void *))
{
	const struct pmcd_bench_case cases[] = {
		{ "bad guesses", compare, .setup = guess_badly },
		{ "some close ones", compare, .setup = guess_well_at_times },
	};
	/* With single calls, the median shows the usual guess, and the mean the rare one. */
	const struct pmcd_bench_options options = { sizeof(options), .samples = 20001, .batch = 1 };
	struct pmcd_results *results;

	printf("\n%s:\n", name);
	if (pmcd_bench(&results, cases, 2, &options) < 0 ||
	    pmcd_bench_print(results, stdout, PMCD_BENCH_TABLE) < 0)
		errx(1, "%s", pmcd_error());
	pmcd_bench_free(results);
}

int main(void)
{
	for (size_t i = 0; i < SIZE; i++)
		secret[i] = random();
	examine("A comparison that stops at the first difference", stop_at_difference);
	examine("One that looks at every byte", look_at_all);
	return 0;
}
