// SPDX-License-Identifier: GPL-2.0
/* Samplers that come and go on two CPUs, beside others. */
#include "lib/client.h"

#define MOST_SAMPLERS	32

static unsigned int samples_on(int fd, int cpu)
{
	move_to(cpu);
	ASK(fd, SEEN);
	busy_ms(100);
	return ASK(fd, SEEN)->seen.samples[cpu];
}

TEST(bad_options_are_refused)
{
	int fd = new_client();

	EXPECT_EQ(-EINVAL, TRY(fd, START, .hz = 0));
	EXPECT_REASON("from 1 to 20000 Hz");
	EXPECT_EQ(-EINVAL, TRY(fd, START, .hz = 20001));
	EXPECT_EQ(-EINVAL, TRY(fd, START, .hz = 100, .flags = 1U << 31));
	EXPECT_EQ(-ENXIO, TRY(fd, START, .hz = 100, .cpus = CPU(31)));
	EXPECT_EQ(0, TRY(fd, START, .hz = 1));
	EXPECT_EQ(0, TRY(fd, START, .hz = 20000));
}

TEST(only_the_chosen_cpus_are_sampled)
{
	int fd = NEW_CLIENT(START, .hz = 500, .cpus = CPU(1));

	EXPECT_EQ(0, samples_on(fd, 0));
	EXPECT_SAMPLED(fd, 1);
}

TEST(after_stop_no_callback_is_running_or_runs)
{
	pid_t busy = SPAWN(move_to(1); busy_ms(60000));
	unsigned int seen = 0;
	int fd = new_client();

	move_to(0);
	for (int i = 0; i < 10 || (!seen && i < 100); i++) {
		ASK(fd, START, .hz = 2000, .cpus = CPU(1), .delay_ms = 2);
		usleep(10000 + 1100 * i);
		EXPECT_EQ(0, ASK(fd, STOP)->seen.running);
		seen += answer.seen.samples[1];
		usleep(10000);
		EXPECT_EQ(0, ASK(fd, SEEN)->seen.samples[1]);
	}
	EXPECT_LT(0, seen);
	kill_holder(busy);
}

TEST(hotplug_is_followed)
{
	int fd = NEW_CLIENT(START, .hz = 500), late;

	write_file(CPU1, "0");
	ASK(fd, STOP);
	late = NEW_CLIENT(START, .hz = 500);
	write_file(CPU1, "1");
	EXPECT_SAMPLED(late, 1);
	write_file(CPU1, "0");
	write_file(CPU1, "1");
	EXPECT_SAMPLED(late, 1);
	EXPECT_EQ(0, answer.seen.missed_cpus);
	EXPECT_EQ(0, samples_on(fd, 1));
}

TEST(several_run_while_counters_last)
{
	int fds[MOST_SAMPLERS], count = 0, result;
	struct machine_state found;

	note_machine(&found);
	do {
		fds[count] = new_client();
		result = TRY(fds[count], START, .hz = 200, .cpus = CPU(1));
	} while (!result && ++count < MOST_SAMPLERS);
	EXPECT_EQ(-EBUSY, result);
	EXPECT_REASON("no counter is left");
	EXPECT_LE(describe(1).general_counters - 1, count);
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, 1), OPTIONS(.cpus = "1")));
	EXPECT_ERROR_SAYS("the kernel module pmcdirect_clien holds");
	EXPECT_EQ(NULL, strstr(pmcd_error(), "pinned perf"));

	/* It gets as far as CPU 1, and has to give CPU 0 back. */
	EXPECT_EQ(-EBUSY, TRY(fds[count], START, .hz = 200));
	EXPECT_EQ(1, answer.cpu);
	EXPECT_EQ(found.room[0], perf_room(0));
	EXPECT_EQ(0, samples_on(fds[count], 0));

	for (int i = 0; i < count; i++) {
		EXPECT_SAMPLED(fds[i], 1);
		close(fds[i]);
	}
	EXPECT_EQ(found.room[1], perf_room(1));
}

TEST(one_that_perf_pushes_out_says_so)
{
	int older = PERF_OPEN(1, PERF_GENERIC(CPU_CYCLES), .pinned = 1, .disabled = 1);
	int fds[MOST_SAMPLERS], count = 0;

	do
		fds[count] = new_client();
	while (!TRY(fds[count], START, .hz = 10, .cpus = CPU(1)) && ++count < MOST_SAMPLERS);
	MUST(ioctl(older, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 50 && !ASK(fds[count - 1], SEEN)->seen.missed_cpus; i++)
		usleep(100000);
	EXPECT_EQ(1, answer.seen.missed_cpus);
}

static void hog_cpu_1(void)
{
	move_to(1);
	take_real_time_priority();
	for (;;)
		spin(1000);
}

TEST(a_real_time_task_that_never_yields_holds_nothing_up)
{
	pid_t hog;
	int fd;

	move_to(0);
	write_file("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	hog = SPAWN(hog_cpu_1());
	usleep(10000);
	fd = NEW_CLIENT(START, .hz = 500, .cpus = CPU(1));
	for (int i = 0; i < 1000 && ASK(fd, SEEN)->seen.delivered <= 5; i++)
		usleep(10000);
	EXPECT_LT(5, answer.seen.delivered);
	kill_holder(hog);
	write_file("/proc/sys/kernel/sched_rt_runtime_us", "950000");
}

static void busy_for_cycles(int perf, uint64_t cycles)
{
	while (perf_read(perf).count < cycles)
		busy_ms(10);
}

TEST(perf_and_sets_do_not_notice)
{
	/* perf skips each period that passes while a debug kernel has interrupts off. */
	const uint64_t period = 16000000;
	struct pmcd *set = open_set(WORK, NULL);
	int fd = NEW_CLIENT(START, .hz = 500);
	struct perf_event_mmap_page *ring;
	struct sample sample;
	uint64_t events;
	int theirs;

	move_to(0);
	theirs = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES), .sample_period = period,
			   .sample_type = PERF_SAMPLE_IP);
	ring = mmap(NULL, 9 * sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, theirs, 0);
	sample = MEASURE(set, work(3); busy_for_cycles(theirs, 25 * period); work(4));
	EXPECT_EQ(7, work_in_long_run(sample.counts[0]));
	MUST(ioctl(theirs, PERF_EVENT_IOC_DISABLE, 0));
	events = ring->data_head / (sizeof(struct perf_event_header) + 8) * period;
	EXPECT_LT(0, events);
	EXPECT_LE(events, perf_read(theirs).count);
	EXPECT_GE(events + events / 10 + period, perf_read(theirs).count);
	EXPECT_SAMPLED(fd, 0);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
