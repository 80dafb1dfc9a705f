// SPDX-License-Identifier: GPL-2.0
/* Everything at once, for LOAD_SECONDS, and then LOAD_RELOADS of the module. */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "lib/client.h"

#define RELOAD		LOAD_MODULE("") " && insmod " MODULES "pmcdirect_client.ko"

/* How long a run may go on beyond its time, to get round to everything once. */
#define OVERTIME_MS	180000
#define REST_MS		3000

/*
 * What sets and perf count beside the sampler. On RISC-V, QEMU counts an event on only one
 * general counter, so a sampler can start only while nobody else counts cycles.
 */
#ifdef __riscv
#define RIVAL_EVENT		"instructions"
#define RIVAL_PERF_EVENT	PERF_GENERIC(INSTRUCTIONS)
#else
#define RIVAL_EVENT		"cycles"
#define RIVAL_PERF_EVENT	PERF_GENERIC(CPU_CYCLES)
#endif

enum deed {
	RIGHT, FLAGGED, WRONG, WINDOW_RIGHT, WINDOW_FLAGGED,
	KILLED, PERF, SAMPLED, OPENED, PLUGGED, UNLOADED, NR_DEEDS
};

static struct {
	unsigned long deeds[NR_DEEDS];
	int64_t start, end, round_ms;
} *shared;

static __thread unsigned int seed;
static int nr_cpus;

#define BELOW(limit)	(rand_r(&seed) / 7 % (limit))

static void note(enum deed deed)
{
	__atomic_add_fetch(&shared->deeds[deed], 1, __ATOMIC_RELAXED);
}

static unsigned long times(enum deed deed)
{
	return __atomic_load_n(&shared->deeds[deed], __ATOMIC_RELAXED);
}

static bool is_over(void)
{
	bool all_done = times(RIGHT) && times(WINDOW_RIGHT);

	for (enum deed deed = KILLED; deed < NR_DEEDS; deed++)
		all_done &= times(deed) > 0;
	return now_ms() >= shared->end + (all_done ? 0 : OVERTIME_MS);
}

/* At the end of each round all rest, so that rmmod has its chance just as they come back. */
static bool goes_on(void)
{
	while (!is_over() &&
	       (now_ms() - shared->start) % shared->round_ms > shared->round_ms - REST_MS)
		usleep(20000);
	return !is_over();
}

static void judge(const char *what, int64_t counted, int64_t known)
{
	if (counted >= 0 && counted != known)
		warnx("%s counted %jd for %jd", what, (intmax_t)counted, (intmax_t)known);
	note(counted < 0 ? FLAGGED : counted == known ? RIGHT : WRONG);
}

/* The CPU may be offline. */
static void wander(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(BELOW(nr_cpus), &one);
	sched_setaffinity(0, sizeof(one), &one);
	run_anywhere();
}

static struct pmcd *try_set(const struct pmcd_options *options)
{
	struct pmcd *set;
	int result = pmcd_open(&set, BELOW(2) ? WORK : WORK "," RIVAL_EVENT, options);

	if (result && result != -EBUSY && result != -ENOENT && result != -ENODEV &&
	    result != -ENXIO) {
		warnx("%s", pmcd_error());
		note(WRONG);
	}
	if (result)
		usleep(10000);
	return set;
}

static int64_t total_work(struct pmcd *set)
{
	uint64_t counts[2];

	return pmcd_read(set, counts) ? -1 : (int64_t)work_in_long_run(counts[0]);
}

static void count_thread(void)
{
	struct pmcd *set = try_set(NULL);
	struct pmcd_window window;
	struct sample sample;
	int done = 0;

	for (int turn = 0; set && turn < 6; turn++) {
		int units = BELOW(3);

		sample = MEASURE(set, work(units); BELOW(2) ? wander() : (void)0; work(1));
		judge("a sample", work_of(sample), units + 1);
		done += units + 1;
		if (!pmcd_enter(set, &window)) {
			work(1);
			done++;
			sample.flags = pmcd_leave(set, &window, sample.counts);
			/* Any switch flags a window, so those say little about the module. */
			note(sample.flags ? WINDOW_FLAGGED : WINDOW_RIGHT);
			if (!sample.flags)
				judge("a window", work_of(sample), 1);
		}
		judge("a total", total_work(set), done);
	}
	pmcd_close(set);
}

static void expect_end(int status)
{
	if (status && status != -SIGKILL) {
		warnx("a process ended with %d", status);
		note(WRONG);
	}
}

static void count_family(void)
{
	struct pmcd *set = try_set(OPTIONS(.scope = PMCD_SCOPE_PROCESS, .flags = PMCD_CHILDREN));

	if (!set)
		return;
	work(1);
	expect_end(IN_CHILD(wander(); work(2); execl("/proc/self/exe", "work", NULL); abort()));
	judge("a family", total_work(set), 4);
}

static void *read_on(void *first_seed)
{
	seed = (uintptr_t)first_seed;
	while (goes_on()) {
		count_thread();
		if (!BELOW(4))
			expect_end(IN_CHILD(count_family()));
	}
	return NULL;
}

static unsigned long judged(void)
{
	return times(RIGHT) + times(FLAGGED);
}

/* However slow the machine, some live long enough to count. */
static void run_readers(void)
{
	unsigned long enough = judged() + (BELOW(2) ? BELOW(100) : 0);
	pid_t pid = SPAWN(start_thread(read_on, (void *)(uintptr_t)BELOW(1 << 20));
			  read_on((void *)(uintptr_t)BELOW(1 << 20)));

	while (judged() < enough && goes_on())
		usleep(100000);
	usleep(1000 * BELOW(3000));
	MUST(kill(pid, SIGKILL));
	expect_end(wait_for(pid));
	note(KILLED);
}

static void use_perf(void)
{
	int fds[3];

	for (int i = 0; i < 3; i++)
		fds[i] = perf_try_open(BELOW(nr_cpus + 1) - 1, (struct perf_event_attr){
			RIVAL_PERF_EVENT, .pinned = !BELOW(4),
			.sample_period = i ? 0 : 5000000,
		});
	busy_ms(20);
	wander();
	usleep(1000 * BELOW(100));
	for (int i = 0; i < 3; i++)
		if (!close(fds[i]))
			note(PERF);
}

static void keep_using_perf(void)
{
	for (;;)
		use_perf();
}

static void use_sampler(void)
{
	int fd = open(CLIENT_DEVICE, O_RDONLY);
	int result = TRY(fd, OPEN, .events = RIVAL_EVENT) ?: TRY(fd, START, .hz = 100);

	if (!result) {
		busy_ms(200);
		if (ASK(fd, SEEN)->seen.delivered)
			note(SAMPLED);
	}
	close(fd);
	usleep(1000 * BELOW(1000));
}

static void switch_open_access(void)
{
	if (!pmcd_enable_open_access(BELOW(2) ? OPEN_FURTHER : NULL, 0))
		note(OPENED);
	usleep(1000 * BELOW(500));
	if (BELOW(2))
		pmcd_disable_open_access();
}

static void replug(void)
{
	char path[64];

	sprintf(path, "/sys/devices/system/cpu/cpu%d/online", 1 + BELOW(nr_cpus - 1));
	write_file(path, "0");
	usleep(1000 * BELOW(300));
	write_file(path, "1");
	note(PLUGGED);
	usleep(1000 * BELOW(2000));
}

static void try_unloading(void)
{
	while (!is_over()) {
		if (!syscall(SYS_delete_module, "pmcdirect_client", O_NONBLOCK)) {
			if (!syscall(SYS_delete_module, "pmcdirect", O_NONBLOCK))
				note(UNLOADED);
			if (shell(RELOAD))
				errx(KSFT_FAIL, "%s", said);
		}
		usleep(1000 * (1000 + BELOW(2000)));
	}
}

static void (* const actors[])(void) = {
	run_readers, run_readers, use_perf, use_sampler, switch_open_access, replug, try_unloading,
};

static void act(size_t role)
{
	seed = setting("LOAD_SEED", 1) * ARRAY_SIZE(actors) + role;
	run_anywhere();
	while (goes_on())
		actors[role]();
}

FIXTURE(load) {
	unsigned int room[CLIENT_CPUS];
};

FIXTURE_SETUP(load)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	ASSERT_GE(CLIENT_CPUS, nr_cpus);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		self->room[cpu] = perf_room(cpu);
}

FIXTURE_TEARDOWN(load)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		EXPECT_EQ(self->room[cpu], perf_room(cpu));
}

TEST_F_TIMEOUT(load, every_count_is_right_or_flagged, 1800)
{
	const unsigned long *deeds = shared->deeds;
	int status;

	/* The children of those who are killed come to us. */
	MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
	shared->start = now_ms();
	shared->end = shared->start + 1000 * setting("LOAD_SECONDS", 10);
	shared->round_ms = setting("LOAD_SECONDS", 10) >= 300 ? 20000 : 9000;
	for (size_t role = 0; role < ARRAY_SIZE(actors); role++)
		SPAWN(act(role));
	while (wait(&status) > 0)
		EXPECT_EQ(0, status);
	MUST(pmcd_disable_open_access());

	TH_LOG("%lu right, %lu flagged, and %lu windows flagged; %lu kills, %lu perf events, "
	       "%lu samplers, %lu enables, %lu hotplugs, %lu unloads",
	       deeds[RIGHT], deeds[FLAGGED], deeds[WINDOW_FLAGGED], deeds[KILLED], deeds[PERF],
	       deeds[SAMPLED], deeds[OPENED], deeds[PLUGGED], deeds[UNLOADED]);
	EXPECT_EQ(0, deeds[WRONG]);
	/* Only a CPU that is coming or going has a reason to flag the others. */
	EXPECT_LE(deeds[FLAGGED], deeds[RIGHT] / 10 + 12);
	EXPECT_LT(deeds[FLAGGED], deeds[RIGHT]);
	EXPECT_LT(0, deeds[WINDOW_RIGHT]);
	for (enum deed deed = KILLED; deed < NR_DEEDS; deed++)
		EXPECT_LT(0, deeds[deed]);
}

TEST_F_TIMEOUT(load, the_module_comes_and_goes_under_perf, 1800)
{
	pid_t perf = SPAWN(keep_using_perf());

	EXPECT_RUNS("rmmod pmcdirect_client");
	for (long i = setting("LOAD_RELOADS", 3); i && !_metadata->exit_code; i--) {
		count_thread();
		pmcd_enable_open_access(NULL, 0);
		MUST(syscall(SYS_delete_module, "pmcdirect", O_NONBLOCK));
		EXPECT_RUNS(LOAD_MODULE(""));
	}
	kill_holder(perf);
	EXPECT_RUNS(RELOAD);
	EXPECT_EQ(0, shared->deeds[WRONG]);
	EXPECT_LT(0, shared->deeds[RIGHT]);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[0], "work")) {
		work(1);
		return 0;
	}
	load_client(0);
	return test_harness_run(argc, argv);
}
