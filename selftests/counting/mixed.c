// SPDX-License-Identifier: GPL-2.0
/*
 * Random sequences of what programs do, round known amounts of work. Each count has
 * to be right or flagged, and most have to be right. MIXED_SEED and MIXED_ROUNDS
 * choose other sequences, and more. Needs two CPUs.
 */
#define ALSO_THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#include <spawn.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "lib/helpers.h"

#define SAMPLES_PER_ROUND	12

/* Whose work a set has to count. */
enum { THREAD, PROCESS, FAMILY, NR_SCOPES };

static const struct pmcd_options scopes[NR_SCOPES] = {
	{ sizeof(*scopes), .cpus = "0-1" },
	{ sizeof(*scopes), .scope = PMCD_SCOPE_PROCESS },
	{ sizeof(*scopes), PMCD_CHILDREN, PMCD_SCOPE_PROCESS },
};

static struct pmcd *sets[NR_SCOPES];
static int64_t done[NR_SCOPES], done_at_open[NR_SCOPES];
static unsigned int seed, spent;

static struct {
	unsigned int right;
	unsigned int flagged;
	unsigned int wrong;
} *verdicts;

#define BELOW(limit)	(rand_r(&seed) % (limit))

/* The sets from @narrowest on have to count it. */
static void expect(int narrowest, unsigned int units)
{
	for (int scope = narrowest; scope < NR_SCOPES; scope++)
		done[scope] += units;
}

/* With the module on Arm, a set is what lets anyone work. */
static void work_anywhere(unsigned int units)
{
	struct pmcd *permit = THROUGH_PERF ? NULL : open_set(WORK, NULL);

	work(units);
	pmcd_close(permit);
}

/*
 * The deeds are code too, and the costly ones take several twentieths of a unit. So only seven of
 * those are spent until the sets are renewed, or a right total could look wrong.
 */
static bool may_spend(unsigned int twentieths)
{
	if (spent + twentieths > 7)
		return false;
	spent += twentieths;
	return true;
}

static int64_t judged_work(bool flagged, uint64_t count)
{
	return flagged ? -1 : (int64_t)work_among_others(count);
}

static void *work_in_thread(void *units)
{
	work_anywhere((long)units);
	return NULL;
}

static void work_in_handler(int number __attribute__((unused)))
{
	work_anywhere(1);
}

static void just_work(void)
{
	work_anywhere(2);
	expect(THREAD, 2);
}

static void move(void)
{
	move_to(BELOW(2));
}

static void take_signal(void)
{
	signal(SIGUSR1, work_in_handler);
	raise(SIGUSR1);
	expect(THREAD, 1);
}

static void make_thread(void)
{
	join(start_thread(work_in_thread, (void *)3));
	expect(PROCESS, 3);
}

static void fork_child(void)
{
	MUST(-abs(IN_CHILD(pmcd_close(sets[BELOW(NR_SCOPES)]); work_anywhere(1))));
	expect(FAMILY, 1);
}

static void spawn_program(void)
{
	pid_t pid;

	if (!may_spend(3))
		return;
	MUST(-posix_spawn(&pid, "/proc/self/exe", NULL, NULL, (char *[]){ "work", NULL }, environ));
	MUST(-abs(wait_for(pid)));
	expect(FAMILY, 2);
}

static void spawn_as_another_user(void)
{
	if (geteuid())
		return;
	MUST(setegid(device_group()));
	MUST(seteuid(NOBODY));
	spawn_program();
	MUST(seteuid(0));
	MUST(setegid(0));
}

/* More than a switch keeps up to date. Through perf, each takes a counter of its own. */
static void open_other_sets(void)
{
	struct pmcd *others[THROUGH_PERF ? 1 : 18];

	if (!may_spend(4))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = open_set(WORK, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		pmcd_close(others[i]);
}

static void close_descriptors(void)
{
	closefrom(3);
	MUST(open("/dev/null", O_RDONLY));
}

static void (* const deeds[])(void) = {
	just_work, just_work, just_work, move, move, take_signal, take_signal, be_switched_out,
	make_thread, make_thread, fork_child, fork_child, spawn_program, open_other_sets,
};

static void judge(const char *what, int scope, int64_t counted, int64_t expected)
{
	verdicts->flagged += counted < 0;
	verdicts->right += counted == expected;
	if (counted >= 0 && counted != expected) {
		verdicts->wrong++;
		warnx("%s in scope %d: %jd for %jd", what, scope, (intmax_t)counted,
		      (intmax_t)expected);
	}
}

static ucontext_t coroutine, resumer;
static bool suspended, on_other_thread;

static void take_sample(void)
{
	int64_t before[NR_SCOPES];
	struct pmcd_snapshot starts[NR_SCOPES], stop;
	struct sample sample;

	memcpy(before, done, sizeof(before));
	for (int scope = 0; scope < NR_SCOPES; scope++)
		pmcd_start(sets[scope], &starts[scope]);

	for (int left = 1 + BELOW(3); left; left--)
		deeds[BELOW(ARRAY_SIZE(deeds))]();
	if (!BELOW(12))
		spawn_as_another_user();
	if (!BELOW(12))
		close_descriptors();
	if (!BELOW(6)) {
		suspended = true;
		swapcontext(&coroutine, &resumer);
		work_anywhere(1);
		expect(on_other_thread ? PROCESS : THREAD, 1);
	}

	for (int scope = 0; scope < NR_SCOPES; scope++) {
		pmcd_stop(sets[scope], &stop);
		sample.flags = pmcd_delta(sets[scope], &starts[scope], &stop, sample.counts);
		/* The coroutine has worked where its thread's set cannot see. */
		judge("a sample", scope, judged_work(sample.flags & PMCD_INVALID, sample.counts[0]),
		      scope == THREAD && on_other_thread ? -2 : done[scope] - before[scope]);
	}
}

static void *resume(void *elsewhere)
{
	on_other_thread = elsewhere;
	suspended = false;
	swapcontext(&resumer, &coroutine);
	return NULL;
}

static void run_coroutine(void)
{
	static char stack[1 << 18];

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &resumer;
	makecontext(&coroutine, take_sample, 0);
	resume(NULL);
	if (suspended && BELOW(2))
		join(start_thread(resume, (void *)1));
	else if (suspended)
		resume(NULL);
}

static void reopen(int scope)
{
	pmcd_close(sets[scope]);
	sets[scope] = open_set(WORK, &scopes[scope]);
	done_at_open[scope] = done[scope];
}

static void play_round(void)
{
	uint64_t count;

	move();
	for (int scope = 0; scope < NR_SCOPES; scope++)
		reopen(scope);
	for (int i = 0; i < SAMPLES_PER_ROUND; i++) {
		bool failed[NR_SCOPES], renew_all = i % 3 == 2;

		run_coroutine();
		for (int scope = 0; scope < NR_SCOPES; scope++) {
			failed[scope] = pmcd_read(sets[scope], &count);
			judge("a total", scope, judged_work(failed[scope], count),
			      done[scope] - done_at_open[scope]);
			/* Through perf, an open adds a twelfth of a unit to the other sets. */
			renew_all |= THROUGH_PERF && failed[scope];
		}
		/* Before the work of the test itself adds up to half a unit. */
		for (int scope = 0; scope < NR_SCOPES; scope++)
			if (failed[scope] || renew_all)
				reopen(scope);
		if (renew_all)
			spent = 0;
	}
}

FIXTURE(mixed) { };
FIXTURE_SETUP(mixed) { }
FIXTURE_TEARDOWN(mixed) { }

TEST_F_TIMEOUT(mixed, each_count_is_right_or_flagged_and_most_are_right, 1200)
{
	long first = setting("MIXED_SEED", 1), rounds = setting("MIXED_ROUNDS", 5);

	if (THROUGH_PERF && perf_needs_children())
		SKIP(return, "%s", pmcd_error());
	verdicts = mmap(NULL, sizeof(*verdicts), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (long round = first; round < first + rounds; round++) {
		seed = round;
		EXPECT_EQ(0, IN_CHILD(play_round())) TH_LOG("with MIXED_SEED=%ld", round);
		ASSERT_EQ(0, verdicts->wrong) TH_LOG("with MIXED_SEED=%ld", round);
	}
	TH_LOG("%u right, %u flagged", verdicts->right, verdicts->flagged);
	EXPECT_LT(0, verdicts->flagged);
	EXPECT_LT(3 * verdicts->flagged, verdicts->right);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[0], "work"))
		return test_harness_run(argc, argv);
	work_anywhere(2);
	return 0;
}
