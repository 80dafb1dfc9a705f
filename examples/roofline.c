// SPDX-License-Identifier: MIT
/* Is a loop bound by memory? These declare their work, so that "pmcdirect plot" can place them. */
#include <pmcdirect_regions.h>
#include <stdio.h>
#include <stdlib.h>

/* Three arrays of this length have 192 MiB, which is far more than most caches. */
#define LENGTH	(8 << 20)
#define ORDER	256

static void triad(double *restrict a, const double *restrict b, const double *restrict c)
{
	pmcd_region_begin("triad");
	for (int i = 0; i < LENGTH; i++)
		a[i] = b[i] + 3 * c[i];
	pmcd_region_add("flops", 2.0 * LENGTH);
	pmcd_region_add("bytes", 3.0 * LENGTH * sizeof(double));
	pmcd_region_end("triad");
}

/* Only what has to come from memory is declared: a is read and written, and b and c are read. */
static void multiply(double *restrict a, const double *restrict b, const double *restrict c)
{
	pmcd_region_begin("matrix product");
	for (int i = 0; i < ORDER; i++)
		for (int k = 0; k < ORDER; k++)
			for (int j = 0; j < ORDER; j++)
				a[i * ORDER + j] += b[i * ORDER + k] * c[k * ORDER + j];
	pmcd_region_add("flops", 2.0 * ORDER * ORDER * ORDER);
	pmcd_region_add("bytes", 4.0 * ORDER * ORDER * sizeof(double));
	pmcd_region_end("matrix product");
}

int main(void)
{
	double *a = malloc(3 * sizeof(double) * LENGTH), *b, *c;

	if (!a) {
		perror("roofline");
		return 1;
	}
	b = a + LENGTH;
	c = b + LENGTH;
	/* This also takes the page faults, which would otherwise be most of the triad's time. */
	for (int i = 0; i < 3 * LENGTH; i++)
		a[i] = i % 7;
	for (int step = 0; step < 10; step++) {
		triad(a, b, c);
		multiply(a, b, c);
	}
	printf("The first element is %g.\n", a[0]);
	free(a);
	return 0;
}
