// SPDX-License-Identifier: MIT
/*
 * RISC-V's driver takes the right to read a counter away together with the counter. That can
 * happen between a reader's look at perf's page and its read, which then raises SIGILL. This
 * makes such a read fail instead. It never replaces a handler of the program's own.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

#include "lib/shim/perf/revoked.h"

#ifdef __riscv
#define T1		6
#define T2		7
#define CSRR_BYTES	4

static void on_illegal_instruction(int number, siginfo_t *info, void *context)
{
	unsigned long *registers = ((ucontext_t *)context)->uc_mcontext.__gregs;
	unsigned long pc = registers[REG_PC];

	if (info->si_code > 0 && registers[T2] == pc && registers[T1] == ~pc) {
		registers[T2] = 0;
		registers[REG_PC] += CSRR_BYTES;
	} else {
		signal(number, SIG_DFL);
		raise(number);
	}
}

bool pmcd_catch_revoked_reads(void)
{
	struct sigaction action;
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	if (sigismember(&blocked, SIGILL) || sigaction(SIGILL, NULL, &action))
		return false;
	if (action.sa_handler != SIG_DFL)
		return action.sa_sigaction == on_illegal_instruction;
	action.sa_sigaction = on_illegal_instruction;
	action.sa_flags = SA_SIGINFO | SA_ONSTACK;
	return !sigaction(SIGILL, &action, NULL);
}

/* The handler must not outlive its code, which dlclose() may unmap. */
static __attribute__((destructor)) void remove_handler(void)
{
	struct sigaction action;

	if (!sigaction(SIGILL, NULL, &action) && action.sa_sigaction == on_illegal_instruction)
		signal(SIGILL, SIG_DFL);
}
#endif
