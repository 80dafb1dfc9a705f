/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kselftest's harness, for programs that skip as a whole on a machine that cannot run them.
 *
 * A program runs only in the project's own guests, unless it defines SAFE_ON_REAL_MACHINES.
 * The others unload the module, take CPUs offline, suspend the machine, need the helper
 * modules, or expect an emulator's exact counts.
 *
 * A program that defines ALSO_THROUGH_PERF is built a second time with THROUGH_PERF as 1, and
 * then counts without the module.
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

#ifndef THROUGH_PERF
#define THROUGH_PERF	0
#endif

#if THROUGH_PERF
/* For a case about something that only the module does. */
#define MODULE_TEST(name) \
	static __attribute__((unused)) void name(struct __test_metadata *_metadata)
#else
#define MODULE_TEST	TEST
#endif

static inline bool in_guest(void)
{
	return getenv("PMCDIRECT_GUEST");
}

/* The tests through perf also run on build machines, which are busy and not theirs to change. */
static inline bool may_be_build_machine(void)
{
	return THROUGH_PERF && !in_guest();
}

/* In lib/through_perf.h. The first returns NULL if perf counts for this user. */
const char *why_perf_refuses(void);
void prepare_perf(void);

static inline const char *reason_to_skip(void)
{
	if (in_guest())
		return NULL;
#if !defined(SAFE_ON_REAL_MACHINES)
	return "it may disturb a real machine: run it in a guest, with selftests/qemu/suite";
#elif THROUGH_PERF
	if (why_perf_refuses())
		return why_perf_refuses();
#elif defined(__riscv)
	return "on RISC-V its known amounts of work are misses in QEMU's own TLB";
#else
	if (access("/dev/pmcdirect", F_OK))
		return "there is no /dev/pmcdirect: run 'sudo modprobe pmcdirect'";
	if (geteuid())
		return "it changes users and settings: run it with sudo";
#endif
	return sysconf(_SC_NPROCESSORS_ONLN) < 2 ? "it needs CPUs 0 and 1" : NULL;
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
	/* The module's tests must not pass by way of perf. */
	setenv("PMCDIRECT_BACKEND", THROUGH_PERF ? "perf" : "module", true);
	if (THROUGH_PERF)
		prepare_perf();
	return test_harness_run(argc, argv);
}

/* So that TEST_HARNESS_MAIN does the same. */
#define test_harness_run	run_tests

#endif
