// SPDX-License-Identifier: GPL-2.0
/* Sets that count through perf, while others want perf's counters. Needs two CPUs. */
#define THROUGH_PERF 1
#include <sys/ptrace.h>

#include "lib/perf.h"
#include "lib/task_scopes.h"

#define CPU_0	OPTIONS(.scope = PMCD_SCOPE_CPUS, .cpus = "0")

static unsigned int nr_rivals;
static int rivals[64];

/* A CPU's pinned events go before any thread's. */
static void take_all_counters(void)
{
	nr_rivals = perf_take_all(0, (struct perf_event_attr){ PERF_RIVAL }, rivals);
}

static void ask_for_too_many_counters(void)
{
	for (nr_rivals = 0; nr_rivals < 24; nr_rivals++)
		rivals[nr_rivals] = PERF_OPEN(0, PERF_RIVAL);
}

static void give_counters_back(void)
{
	while (nr_rivals)
		close(rivals[--nr_rivals]);
}

/* The longest list that fits. */
static const char *most_events(void)
{
	unsigned int count = 1;

	while (!try_open(spare_events(0, count + 1), NULL))
		count++;
	return spare_events(0, count);
}

TEST(events_that_do_not_fit_are_refused_and_nothing_stays_taken)
{
	const struct pmcd_options *scopes[] = { NULL, PROCESS(), CPU_0 };
	const char *most = strdup(most_events());
	int lowest_free = dup(0);

	close(lowest_free);
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		EXPECT_EQ(-EBUSY, try_open(spare_events(0, 20), scopes[i]));
		EXPECT_ERROR_SAYS("no counter is left for 'r");
	}
	EXPECT_ERRNO(EBADF, fcntl(lowest_free, F_GETFD));
	EXPECT_EQ(0, try_open(most, NULL));
}

TEST(so_is_a_set_for_which_others_leave_no_counter)
{
	move_to(0);
	take_all_counters();
	EXPECT_EQ(-EBUSY, try_open(WORK, NULL));
	EXPECT_EQ(-EBUSY, try_open(WORK, PROCESS()));
	EXPECT_EQ(-EBUSY, try_open(WORK, CPU_0));
	give_counters_back();
	EXPECT_EQ(0, try_open(WORK, NULL));
}

TEST(a_close_gives_the_counters_back_while_a_child_lives_on)
{
	const char *most = strdup(most_events());
	struct pmcd *set = open_set(most, NULL);
	pid_t child = SPAWN(pause());

	EXPECT_EQ(-EBUSY, try_open(most, NULL));
	pmcd_close(set);
	EXPECT_EQ(0, try_open(most, NULL));
	kill_holder(child);
}

static struct pmcd *open_in_scope(enum pmcd_scope scope)
{
	unsigned int flags = scope == PMCD_SCOPE_PROCESS ? process_flags() : 0;

	return open_set(WORK, OPTIONS(.scope = scope, .flags = flags));
}

TEST_F(scope, time_off_the_counters_is_flagged_and_later_samples_are_good)
{
	struct pmcd *set = open_in_scope(variant->scope);
	uint64_t count;

	move_to(0);
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
	EXPECT_EQ(-1, work_of(MEASURE(set, take_all_counters(); work(2); give_counters_back())));
	EXPECT_ERROR_SAYS("off the counters");
	be_switched_out();
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));

	take_all_counters();
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(-1, work_of(MEASURE(set, work(1))));
	give_counters_back();
	be_switched_out();
	EXPECT_EQ(4, work_of(MEASURE(set, work(4))));
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
}

/* Only the groups of a process take part in perf's multiplexing. */
TEST_F(scope, beside_multiplexing_a_count_is_right_or_flagged_and_never_scaled)
{
	struct pmcd *set = open_in_scope(variant->scope);
	unsigned int flagged = 0;

	move_to(0);
	ask_for_too_many_counters();
	for (int i = 0; i < 30; i++) {
		int64_t counted = work_of(MEASURE(set, work(1); busy_ms(5); work(2)));

		flagged += counted == -1;
		if (counted != -1)
			ASSERT_EQ(3, counted);
	}
	EXPECT_EQ(variant->scope == PMCD_SCOPE_PROCESS, flagged > 0);
}

static volatile bool harassing = true;

static void *harass(void *unused)
{
	move_to(1);
	while (harassing) {
		take_all_counters();
		usleep(2000);
		give_counters_back();
		usleep(20000);
	}
	return unused;
}

TEST(a_counter_may_be_taken_at_any_moment_without_a_signal_or_a_wrong_count)
{
	struct pmcd *set = open_set(WORK, NULL);
	int64_t end = now_ms() + 1500;
	unsigned int right = 0, flagged = 0;
	pthread_t thread = start_thread(harass, NULL);

	move_to(0);
	while (now_ms() < end || right < 20 || flagged < 20) {
		int64_t counted = work_of(MEASURE(set, work(1)));

		ASSERT_TRUE(counted == 1 || counted == -1) TH_LOG("%jd", (intmax_t)counted);
		*(counted == 1 ? &right : &flagged) += 1;
	}
	harassing = false;
	join(thread);
}

#ifdef __riscv
/* Each change of this setting takes the right away, and leaves the page as it is. */
TEST(a_read_survives_the_loss_of_its_right)
{
	struct pmcd *set = open_set(WORK, NULL);

	ASSERT_FALSE(pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	for (int i = 0; i < 20; i++)
		EXPECT_EQ(2, work_of(MEASURE(set, work(2); write_file(PERF_USER_ACCESS, "0");
					     write_file(PERF_USER_ACCESS, "1"))));
}

TEST(any_other_illegal_instruction_still_ends_the_program)
{
	open_set(WORK, NULL);
	EXPECT_EQ(-SIGILL, IN_CHILD(__asm__ __volatile__("unimp")));
	EXPECT_EQ(-SIGILL, IN_CHILD(pmcd__read_at(pmcd__place(31))));
	EXPECT_EQ(-SIGILL, IN_CHILD(raise(SIGILL)));
}

static bool opens_for_system_calls(void)
{
	struct pmcd *set = open_set(WORK, NULL);
	bool by_syscall = pmcd_properties(set) & PMCD_READS_BY_SYSCALL;

	pmcd_close(set);
	return by_syscall;
}

TEST(a_program_that_has_its_own_use_for_the_signal_reads_by_system_call)
{
	sigset_t only;

	signal(SIGILL, _exit);
	EXPECT_TRUE(opens_for_system_calls());
	EXPECT_TRUE(signal(SIGILL, SIG_DFL) == _exit);
	EXPECT_FALSE(opens_for_system_calls());
	EXPECT_FALSE(opens_for_system_calls());

	sigemptyset(&only);
	sigaddset(&only, SIGILL);
	sigprocmask(SIG_BLOCK, &only, NULL);
	EXPECT_TRUE(opens_for_system_calls());
}
#endif

static void lose_counters(void)
{
	take_all_counters();
	busy_ms(1);
	give_counters_back();
}

static void *lose_counters_and_end(void *set)
{
	move_to(0);
	*(struct pmcd **)set = open_set(WORK, NULL);
	lose_counters();
	return NULL;
}

TEST(the_totals_of_an_ended_thread_show_that_it_lost_its_counters)
{
	struct pmcd *set;
	uint64_t count;

	join(start_thread(lose_counters_and_end, &set));
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
}

static pthread_barrier_t barrier;

static void *lose_counters_and_wait(void *set)
{
	lose_counters_and_end(set);
	/* This thread will be gone altogether before the others on its CPU go on. */
	take_real_time_priority();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* The child exits with 1 if the totals are flagged. It stops after @steps of PTRACE_SYSCALL. */
static pid_t start_reader(struct pmcd *set, int steps)
{
	uint64_t count;
	pid_t child = SPAWN(MUST(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
			    raise(SIGSTOP);
			    _exit(pmcd_read_cpu(set, PMCD_ALL_CPUS, &count) == -EIO));

	MUST(waitpid(child, NULL, 0));
	while (steps--) {
		MUST(ptrace(PTRACE_SYSCALL, child, NULL, NULL));
		MUST(waitpid(child, NULL, 0));
	}
	return child;
}

TEST(a_loss_is_not_missed_if_the_thread_ends_during_the_read)
{
	move_to(0);
	pthread_barrier_init(&barrier, NULL, 2);
	for (int steps = 0; steps < 10; steps++) {
		struct pmcd *set;
		pthread_t thread = start_thread(lose_counters_and_wait, &set);
		pid_t reader;

		pthread_barrier_wait(&barrier);
		reader = start_reader(set, steps);
		pthread_barrier_wait(&barrier);
		join(thread);
		MUST(ptrace(PTRACE_DETACH, reader, NULL, NULL));
		EXPECT_EQ(1, wait_for(reader))
			TH_LOG("after %d steps", steps);
		pmcd_close(set);
	}
}

TEST(a_child_learns_of_a_loss_that_its_parent_has_recovered_from)
{
	struct pmcd *set;
	uint64_t count;
	pid_t reader;

	move_to(0);
	set = open_set(WORK, NULL);
	reader = start_reader(set, 0);
	lose_counters();
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
	MUST(ptrace(PTRACE_DETACH, reader, NULL, NULL));
	EXPECT_EQ(1, wait_for(reader));
}

/* The kernel closes a thread's own descriptors after pthread_join() has returned. */
static void *count_and_end_slowly(void *set)
{
	int ends[2];

	move_to(1);
	*(struct pmcd **)set = open_set(WORK, NULL);
	work(2);
	MUST(unshare(CLONE_FILES));
	for (int i = 0; i < 200; i++)
		MUST(pipe(ends));
	return NULL;
}

TEST(the_totals_of_a_thread_are_not_flagged_while_it_ends)
{
	unsigned int flagged = 0;

	move_to(0);
	for (int round = 0; round < 10; round++) {
		struct pmcd *set;
		uint64_t count;

		join(start_thread(count_and_end_slowly, &set));
		for (int reads = 0; reads < 100; reads++)
			flagged += pmcd_read(set, &count) != 0;
		pmcd_close(set);
	}
	EXPECT_EQ(0, flagged);
}

#ifdef __aarch64__
/* perf loads a 32-bit counter anew after two seconds of cycles, and changes only its page. */
TEST(a_further_event_is_right_after_its_counter_has_been_loaded_anew)
{
	struct pmcd *set = open_set(WORK ",cycles", NULL);
	uint64_t before[2], between[2], after[2] = { };

	move_to(1);
	while (after[1] < 5000000000) {
		ASSERT_EQ(0, pmcd_read_cpu(set, PMCD_ALL_CPUS, before));
		spin(100000);
		ASSERT_EQ(0, pmcd_read(set, between) ?: pmcd_read_cpu(set, PMCD_ALL_CPUS, after));
		ASSERT_LE(before[1], between[1]);
		ASSERT_LE(between[1], after[1]);
	}
}
#endif

TEST(a_cpu_that_went_offline_spoils_the_totals)
{
	struct pmcd *set = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_CPUS));
	uint64_t count;

	EXPECT_EQ(0, pmcd_read(set, &count));
	write_file(CPU1, "0");
	write_file(CPU1, "1");
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
	EXPECT_ERROR_SAYS("offline");
}

TEST_HARNESS_MAIN
