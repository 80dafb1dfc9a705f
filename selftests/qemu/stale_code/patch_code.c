// SPDX-License-Identifier: MIT
/*
 * Runs in an Arm guest. One thread keeps calling a function, and another
 * rewrites the function and calls it too. Prints how often the old code ran.
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define CHANGES	100000

/* MOVZ and RET, or A32's MOVW and BX. */
#ifdef __aarch64__
#define SET_RESULT(value)	(0x52800000 | (value) << 5)
#define RETURN			0xd65f03c0
#else
#define SET_RESULT(value)	(0xe3000000 | ((value) & 0xf000) << 4 | ((value) & 0xfff))
#define RETURN			0xe12fff1e
#endif

typedef unsigned int function(void);

static void *keep_calling(void *code)
{
	for (;;)
		((function *)code)();
	return NULL;
}

int main(void)
{
	uint32_t *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int stale = 0;
	pthread_t caller;

	if (code == MAP_FAILED)
		err(1, "mmap");
	code[0] = SET_RESULT(0);
	code[1] = RETURN;
	__builtin___clear_cache(code, code + 2);
	if (pthread_create(&caller, NULL, keep_calling, code))
		errx(1, "the second thread did not start");
	for (int left = CHANGES; left > 0; left--) {
		uint16_t value = left;

		__atomic_store_n(code, SET_RESULT(value), __ATOMIC_RELAXED);
		__builtin___clear_cache(code, code + 1);
		stale += ((function *)code)() != value;
	}
	printf("%u\n", stale);
}
