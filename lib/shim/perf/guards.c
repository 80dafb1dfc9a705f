// SPDX-License-Identifier: MIT
/*
 * On arm64 and RISC-V, a thread loses the right to read counters when its events leave them. So
 * the terms name places in a table of this file's, where each read has a guard in front of it.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <time.h>
#include <ucontext.h>

#include "lib/shim/perf/perf.h"

#define ENTRY_SIZE	32
#define NR_ENTRIES	32
#define FOR_0_TO_30	".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15," \
			"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"

#if defined(__aarch64__)
#define ENTRY(counter)	".balign 32\n" PMCD__LANDING "ldr w16, [x17, 4]; cbz w16, 1f\n" \
			PMCD__LANDING "mrs x16, " counter "\n1: ret\n"
#define TABLE		FOR_0_TO_30 ENTRY("pmevcntr\\n\\()_el0") ".endr\n" ENTRY("pmccntr_el0")
#define GUARD_SIZE	(sizeof(PMCD__LANDING) > 1 ? 12 : 8)
#elif defined(__riscv)
#define ENTRY(slot)	".balign 32; lw t1, 4(t3); beqz t1, 1f; csrr t1, 0xc00+" slot "; 1: jr t0\n"
#define TABLE		".option push; .option norvc\n" FOR_0_TO_30 ENTRY("\\n") ".endr\n" \
			ENTRY("31") ".option pop\n"
#define GUARD_SIZE	8
#endif

#if PMCD__HAS_GUARDS
__asm__(".pushsection .text\n.balign 32\npmcd_guarded_reads:\n" TABLE ".popsection");

unsigned long pmcd_guarded_place(uint32_t slot)
{
	return (unsigned long)pmcd_guarded_reads + slot * ENTRY_SIZE;
}
#else
#define GUARD_SIZE	0

unsigned long pmcd_guarded_place(uint32_t slot)
{
	return pmcd__place(slot);
}
#endif

#ifdef __riscv
#define CSRR_SIZE	4

/*
 * RISC-V's driver can also take the right away just after a guard has passed, or while the page
 * stays as it is. This skips the read. A switch then changes the page, so the read is made again.
 */
static void on_illegal_instruction(int number, siginfo_t *info, void *context)
{
	unsigned long *pc = &((ucontext_t *)context)->uc_mcontext.__gregs[REG_PC];
	uint64_t switches = pmcd_usage_of(PERF_COUNT_SW_CONTEXT_SWITCHES, PMCD_SCOPE_THREAD);
	int saved = errno;

	if (info->si_code <= 0 || *pc - pmcd_guarded_place(0) >= NR_ENTRIES * ENTRY_SIZE) {
		signal(number, SIG_DFL);
		raise(number);
		return;
	}
	*pc += CSRR_SIZE;
	while (pmcd_usage_of(PERF_COUNT_SW_CONTEXT_SWITCHES, PMCD_SCOPE_THREAD) == switches)
		nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
	errno = saved;
}

/* Returns whether the calling thread is covered. It never replaces a program's own handler. */
static bool catch_revoked_reads(void)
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
#else
#define catch_revoked_reads()	true
#endif

/* Returns whether the calling thread will survive a read of a counter that perf has taken. */
bool pmcd_prepare_guards(struct pmcd_part *part)
{
	part->guard_size = GUARD_SIZE;
	return catch_revoked_reads();
}
