// SPDX-License-Identifier: MIT
/*
 * For long_record.py. heavy() has 75% of the instructions, and light() has 75% of the branches.
 * Two thirds of heavy()'s work are for first(), and the rest for second().
 */
#include <alloca.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#define JUMP	"jmp 1f; 1:"
#elif defined(__riscv)
#define JUMP	"j 1f; 1:"
#else
#define JUMP	"b 1f; 1:"
#endif

#define APART	__attribute__((noipa))
#define PAGES	50

static inline __attribute__((always_inline)) void touch(long pages)
{
	long size = getpagesize();
	volatile char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	while (pages--)
		memory[pages * size] = 1;
}

/* Being a leaf, it has its return address in a register on all but x86. */
static APART void heavy(long rounds)
{
	do
		__asm__ __volatile__(".rept 60; nop; .endr");
	while (--rounds);
}

static APART void light(long rounds)
{
	do
		__asm__ __volatile__(".rept 52; nop; .endr; .rept 8; " JUMP "; .endr");
	while (--rounds);
}

static APART void few_faults(void)
{
	touch(PAGES);
}

static APART void many_faults(void)
{
	touch(3 * PAGES);
}

static APART void first(long rounds)
{
	heavy(2 * rounds);
	__asm__ __volatile__("");
}

/* Its frame has no fixed size, so only the frame pointer leads to its caller. */
static APART void second(long rounds)
{
	char *room = alloca(rounds % 64 + 64);

	heavy(rounds);
	light(rounds);
	__asm__ __volatile__("" : : "r" (room));
}

/* The argument is the number of rounds in thousands. */
int main(int argc, char **argv)
{
	few_faults();
	many_faults();
	for (int i = 0; i < 10; i++) {
		first(100 * atol(argv[argc - 1]));
		second(100 * atol(argv[argc - 1]));
	}
}
