/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kselftest's harness, for programs that skip as a whole on a machine that cannot run them.
 *
 * A program runs only in the project's own guests, unless it defines SAFE_ON_REAL_MACHINES.
 * The others unload the module, take CPUs offline, suspend the machine, need the helper
 * modules, or expect an emulator's exact counts.
 */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "kselftest_harness.h"

/* An emulated kernel with KASAN and lockdep takes a tenth of a second to fork. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	150

static inline const char *reason_to_skip(void)
{
	if (getenv("PMCDIRECT_GUEST"))
		return NULL;
#if !defined(SAFE_ON_REAL_MACHINES)
	return "it may disturb a real machine: run it in a guest, with selftests/qemu/suite";
#elif defined(__riscv)
	return "on RISC-V its known amounts of work are misses in QEMU's own TLB";
#else
	if (access("/dev/pmcdirect", F_OK))
		return "there is no /dev/pmcdirect: run 'sudo modprobe pmcdirect'";
	if (geteuid())
		return "it changes users and settings: run it with sudo";
	return sysconf(_SC_NPROCESSORS_ONLN) < 2 ? "it needs CPUs 0 and 1" : NULL;
#endif
}

static inline void skip_unless_possible(void)
{
	if (reason_to_skip())
		ksft_exit_skip("%s\n", reason_to_skip());
}

/* The program bare is installed beside the tests. */
static inline void add_own_folder_to_path(void)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self || asprintf(&path, "%s:%s", getenv("PATH") ?: "/usr/bin", dirname(self)) < 0)
		ksft_exit_fail_msg("cannot find the program's own folder\n");
	setenv("PATH", path, true);
	free(path);
	free(self);
}

static inline int run_tests(int argc, char **argv)
{
	skip_unless_possible();
	add_own_folder_to_path();
	return test_harness_run(argc, argv);
}

/* So that TEST_HARNESS_MAIN does the same. */
#define test_harness_run	run_tests

#endif
