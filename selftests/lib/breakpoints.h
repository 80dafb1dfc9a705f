/* SPDX-License-Identifier: GPL-2.0 */
/* One-shot breakpoints, for each instruction of the functions that are marked PROBED. */
#ifndef SELFTESTS_BREAKPOINTS_H
#define SELFTESTS_BREAKPOINTS_H

#include <sys/mman.h>
#include <ucontext.h>

#include "lib/helpers.h"

#if defined(__x86_64__)
#define TRAP		"\xcc"
#elif defined(__riscv)
#define TRAP		"\x02\x90"
#elif defined(__aarch64__)
#define TRAP		"\x00\x00\x20\xd4"
#else
#define TRAP		"\xf0\x00\xf0\xe7"
#endif

/* A trap cannot stand everywhere in Thumb code. */
#ifdef __arm__
#define PROBED		__attribute__((noipa, section("probed"), target("arm")))
#else
#define PROBED		__attribute__((noipa, section("probed")))
#endif

extern unsigned char __start_probed[], __stop_probed[];

static unsigned char *instructions[8192], *armed, displaced[sizeof(TRAP) - 1];
static unsigned int nr_instructions;
static void (*at_breakpoint)(void);

static void add_instruction(unsigned char *address)
{
	for (unsigned int i = 0; i < nr_instructions; i++)
		if (instructions[i] == address)
			return;
	MUST(nr_instructions < ARRAY_SIZE(instructions) ? 0 : -1);
	instructions[nr_instructions++] = address;
}

static void patch(unsigned char *address, const void *bytes)
{
	MUST(mprotect(address - (uintptr_t)address % getpagesize(), 2 * getpagesize(),
		      PROT_READ | PROT_WRITE | PROT_EXEC));
	memcpy(address, bytes, sizeof(displaced));
	__builtin___clear_cache((char *)address, (char *)address + sizeof(displaced));
}

/* Returns whether it was still there. */
static bool clear_breakpoint(void)
{
	bool unused = armed;

	if (armed)
		patch(armed, displaced);
	armed = NULL;
	return unused;
}

static void on_trap(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
		    void *context __attribute__((unused)))
{
#ifdef __x86_64__
	greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	if (!armed && *next >= (greg_t)__start_probed && *next < (greg_t)__stop_probed)
		add_instruction((unsigned char *)*next);
	if (!armed)
		return;
	--*next;
#endif
	if (!clear_breakpoint())
		abort();
	at_breakpoint();
}

static void set_breakpoint(unsigned char *address, void (*function)(void))
{
	at_breakpoint = function;
	armed = address;
	memcpy(displaced, address, sizeof(displaced));
	patch(address, TRAP);
}

/* On x86 only by stepping through @rehearsal, as instructions have any length. */
static void find_instructions(void (*rehearsal)(void) __attribute__((unused)))
{
	struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO };

	MUST(sigaction(SIGTRAP, &action, NULL));
#ifdef __arm__
	MUST(sigaction(SIGILL, &action, NULL));
#endif
#ifdef __x86_64__
	asm volatile("pushf; orw $0x100, (%%rsp); popf" : : : "memory");
	rehearsal();
	asm volatile("pushf; andw $~0x100, (%%rsp); popf" : : : "memory");
#else
	for (unsigned char *at = __start_probed; at < __stop_probed; at += sizeof(displaced)) {
#ifdef __arm__
		/* The constants among the code are small. */
		if (at[3] == 0x00 || at[3] == 0xff)
			continue;
#endif
		add_instruction(at);
#ifdef __riscv
		at += (*at & 3) == 3 ? 2 : 0;
#endif
	}
#endif
}

#endif
