// SPDX-License-Identifier: GPL-2.0
/* Code that runs with another thread's registers or memory, or one step at a time. */
#define ALSO_THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#include <sys/ptrace.h>
#include <ucontext.h>

#include "lib/helpers.h"

static ucontext_t coroutine, first_thread, second_thread;
static struct pmcd *set;
static volatile enum { STARTING, READY, HANDED_OVER, DONE } stage;
static int64_t result;

/* Inline, so that the compiler is free to keep what it knows of the thread. */
static inline __attribute__((always_inline)) void change_threads(void)
{
	swapcontext(&coroutine, &first_thread);
}

static void by_snapshots(void)
{
	result = work_of(MEASURE(set, spin(1000); change_threads(); spin(1000)));
}

static void by_totals(void)
{
	uint64_t count;

	for (int i = 0; i < 2; i++) {
		result = pmcd_read(set, &count) == -EPERM ? -1 : (int64_t)count;
		if (!i)
			change_threads();
	}
}

static void by_window(void)
{
	struct pmcd_window window;
	struct sample sample;

	if (pmcd_enter(set, &window))
		errx(KSFT_FAIL, "%s", pmcd_error());
	change_threads();
	sample.flags = pmcd_leave(set, &window, sample.counts);
	result = work_of(sample);
}

FIXTURE(resumed) { };
FIXTURE_SETUP(resumed) { }
FIXTURE_TEARDOWN(resumed) { }

FIXTURE_VARIANT(resumed) {
	bool has_own_set;
	bool opener_runs_on;
};

FIXTURE_VARIANT_ADD(resumed, while_the_opener_sleeps) { false, false };
FIXTURE_VARIANT_ADD(resumed, while_the_opener_runs) { false, true };
FIXTURE_VARIANT_ADD(resumed, beside_another_set) { true, true };

static void *resume(void *has_own_set)
{
	move_to(1);
	if (has_own_set)
		open_set(WORK, NULL);
	for (stage = READY; stage != HANDED_OVER;)
		;
	swapcontext(&second_thread, &coroutine);
	stage = DONE;
	return (void *)(long)!!strstr(pmcd_error(), "another thread");
}

/* Returns whether the second thread was told the cause. */
static bool hand_over(void (*body)(void), bool has_own_set, bool opener_runs_on)
{
	static char stack[1 << 17];
	pthread_t thread;

	move_to(0);
	thread = start_thread(resume, (void *)has_own_set);
	while (stage != READY)
		usleep(1000);

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &second_thread;
	makecontext(&coroutine, body, 0);
	swapcontext(&first_thread, &coroutine);
	for (stage = HANDED_OVER; opener_runs_on && stage != DONE;)
		;
	return join(thread);
}

static void check_resumed(struct __test_metadata *_metadata, void (*body)(void),
			  const FIXTURE_VARIANT(resumed) * variant)
{
	set = open_set(WORK, OPTIONS(.cpus = "0"));
	if (body == by_window && refuses_windows(_metadata, set))
		return;
	EXPECT_TRUE(hand_over(body, variant->has_own_set, variant->opener_runs_on));
	EXPECT_EQ(-1, result);
}

#define RESUMED_ELSEWHERE(name, body)							\
	TEST_F(resumed, name)								\
	{										\
		check_resumed(_metadata, body, variant);				\
	}

RESUMED_ELSEWHERE(a_sample_is_invalid, by_snapshots)
RESUMED_ELSEWHERE(a_total_is_refused, by_totals)
RESUMED_ELSEWHERE(a_tight_window_is_invalid, by_window)

static bool has_windows(void)
{
	return !THROUGH_PERF || !(pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
}

static int is_refused_everything(void *unused __attribute__((unused)))
{
	struct pmcd_window window;
	uint64_t count;

	return pmcd_read(set, &count) == -EPERM && work_of(MEASURE(set, spin(10))) == -1 &&
	       pmcd_enter(set, &window) == (has_windows() ? -EPERM : -EOPNOTSUPP);
}

static __attribute__((noipa)) int in_vfork_child(void)
{
	pid_t pid = vfork();

	if (!pid)
		_exit(is_refused_everything(NULL));
	return wait_for(pid);
}

TEST(a_vfork_child_gets_errors_and_its_parent_reads_on)
{
	/* On another CPU the child could begin before perf has taken the parent's counters. */
	if (THROUGH_PERF)
		move_to(0);
	set = open_set(WORK, NULL);
	for (int i = 0; i < 50; i++) {
		ASSERT_EQ(1, in_vfork_child());
		ASSERT_EQ(1, work_of(MEASURE(set, work(1))));
	}
	be_switched_out();
	if (!THROUGH_PERF)
		EXPECT_NE(0, page_of(set)->window_reader);
}

static int use_while_parent_runs(void *unused)
{
	int refused;

	move_to(1);
	refused = is_refused_everything(unused);
	stage = DONE;
	return refused;
}

/* Unlike vfork, this leaves the parent running. */
MODULE_TEST(so_does_any_process_in_the_same_memory)
{
	static char stack[1 << 17] __attribute__((aligned(16)));
	int64_t end = now_ms() + 5000;
	pid_t pid;

	move_to(0);
	set = open_set(WORK, NULL);
	pid = clone(use_while_parent_runs, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);
	while (stage != DONE && now_ms() < end)
		ASSERT_EQ(1, work_of(MEASURE(set, work(1))));
	EXPECT_EQ(1, wait_for(pid));
}

/* On the others, a debugger steps by setting breakpoints of its own. */
#if defined(__aarch64__) || defined(__x86_64__)
/* Only a build for coverage has this. Its library is not optimised, and five times as long. */
void __gcov_dump(void) __attribute__((weak));

#define MOST_STEPS	((THROUGH_PERF ? 20000 : 8000) * (__gcov_dump ? 5 : 1))

static int read_under_debugger(void)
{
	struct pmcd_window window;
	struct sample sample;
	uint64_t count;

	set = open_set(TICKS, NULL);
	MUST(ptrace(PTRACE_TRACEME, 0, 0, 0));
	raise(SIGSTOP);
	sample = MEASURE(set, spin(10));
	return !(sample.flags & PMCD_SWITCHED) || sample.flags & PMCD_INVALID ||
	       !sample.counts[0] || pmcd_read(set, &count) || count < sample.counts[0] ||
	       (has_windows() && (pmcd_enter(set, &window) ||
				  pmcd_leave(set, &window, &count) != PMCD_INVALID));
}

TEST(every_read_ends_under_a_debugger_that_steps)
{
	int status, steps = 0;
	pid_t pid;

	move_to(0);
	/* In a build for coverage, _exit() is many steps of its own. */
	pid = SPAWN(syscall(SYS_exit_group, read_under_debugger()));
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status) && steps++ < MOST_STEPS)
		MUST(ptrace(PTRACE_SINGLESTEP, pid, 0, 0));
	kill(pid, SIGKILL);
	EXPECT_LT(100, steps);
	EXPECT_EQ(0, status);
}
#endif

TEST_HARNESS_MAIN
