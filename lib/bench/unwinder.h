/* SPDX-License-Identifier: MIT */
/*
 * For a file that is compiled with -fexceptions. The library must load without the
 * unwinder, libgcc_s, so all that the compiler wants of it is weak. A program that
 * throws has it, and only then may a function with a cleanup be called.
 */
#ifndef PMCD_UNWINDER_H
#define PMCD_UNWINDER_H

extern char pmcd_unwinder[] __asm__("__gcc_personality_v0") __attribute__((weak));
__asm__(".weak _Unwind_Resume");
#ifdef __arm__
/* The assembler drops a weak symbol that only its own unwind tables use. */
extern char __aeabi_unwind_cpp_pr0[] __attribute__((weak));
extern char __aeabi_unwind_cpp_pr1[] __attribute__((weak));
static const char * const unwinders[] __attribute__((used)) = {
	__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
};
#endif

#endif
