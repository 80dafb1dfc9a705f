// SPDX-License-Identifier: GPL-2.0
/* Sets that attach to a running thread or process. Needs two CPUs. */
#define ALSO_THROUGH_PERF
#include <sys/mount.h>

#include "lib/open.h"
#include "lib/puppet.h"

#define THREAD(id)	OPTIONS(.pid = (id))
#define FAMILY(id)	PROCESS(.flags = PMCD_CHILDREN, .pid = (id))

/* On Arm, only a task that some set counts may work. */
static void let_all_work(struct puppet puppet)
{
	open_set(BESIDE_WORK, FAMILY(puppet.pid));
}

static void work_everywhere(struct puppet puppet)
{
	tell(puppet, WORK_1);
	tell(puppet, HOP);
	tell(puppet, WORK_2_IN_NEW_THREAD);
	tell(puppet, WORK_4_IN_CHILD);
	tell(puppet, WORK_8_IN_HELPER);
}

/* In the process that a puppet has become, or in its helper thread. */
static uint64_t work_seen(struct pmcd_options *options, bool of_helper)
{
	struct puppet puppet = start_puppet(false);
	pid_t helper = tell(puppet, START_HELPER);
	struct pmcd *set;
	uint64_t count;

	let_all_work(puppet);
	tell(puppet, WORK_1);
	options->pid = of_helper ? helper : puppet.pid;
	set = open_set(WORK, options);
	work_everywhere(puppet);
	count = total(set);
	pmcd_close(set);
	end_puppet(puppet);
	return work_in_long_run(count);
}

TEST(each_scope_counts_its_own_tasks_from_the_open_on)
{
	move_to(0);
	EXPECT_EQ(1, work_seen(OPTIONS(), false));
	EXPECT_EQ(8, work_seen(OPTIONS(), true));
	EXPECT_EQ(15, work_seen(PROCESS(.flags = PMCD_CHILDREN), false));
	EXPECT_EQ(15, work_seen(PROCESS(.flags = PMCD_CHILDREN), true));
	EXPECT_EQ(process_flags() ? 15 : 11, work_seen(PROCESS(.flags = process_flags()), false));
}

TEST(a_thread_that_is_running_is_counted_at_once)
{
	struct puppet puppet = start_puppet(false);
	struct pmcd *set;

	/* The first set would wait for every CPU. With PREEMPT_RT, so would a new counter. */
	open_set(BESIDE_WORK, NULL);
	move_to(0);
	MUST(sched_setscheduler(puppet.pid, SCHED_FIFO, &(struct sched_param){ 1 }));
	tell(puppet, SPIN_THEN_WORK_16);
	set = open_set(WORK, THREAD(puppet.pid));
	tell(puppet, WORK_1);
	EXPECT_EQ(16, work_among_others(total(set)));
}

FIXTURE(attached) {
	struct puppet puppet;
};

FIXTURE_VARIANT(attached) {
	struct pmcd_options options;
};

FIXTURE_VARIANT_ADD(attached, thread) { { sizeof(struct pmcd_options) } };
FIXTURE_VARIANT_ADD(attached, process) {
	{ sizeof(struct pmcd_options), PMCD_CHILDREN, PMCD_SCOPE_PROCESS }
};

FIXTURE_SETUP(attached)
{
	make_privileged_copy();
	self->puppet = start_puppet(true);
}

FIXTURE_TEARDOWN(attached) { }

static struct pmcd_options *to(struct pmcd_options options, pid_t pid)
{
	static struct pmcd_options copy;

	copy = options;
	copy.pid = pid;
	return &copy;
}

#define ATTACH(events)		open_set(events, to(variant->options, self->puppet.pid))
#define TRY_ATTACH(pid)		try_open("cycles", to(variant->options, pid))

TEST_F(attached, samples_and_totals_go_on_over_an_exec_and_outlast_the_task)
{
	struct pmcd *set = ATTACH(WORK);

	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	EXPECT_EQ(1, work_of(MEASURE(set, tell(self->puppet, WORK_1))));
	tell(self->puppet, EXEC);
	tell(self->puppet, WORK_1);
	end_puppet(self->puppet);
	EXPECT_EQ(2, work_in_long_run(total(set)));
	EXPECT_EQ(0, pmcd_properties(set) & PMCD_CUT_SHORT);
	if (!THROUGH_PERF)
		EXPECT_EQ(0, holder_of(PMCD_HOLDER_SETS).slots);
}

TEST_F(attached, the_kernels_events_are_the_tasks_too)
{
	struct sample idle;
	struct pmcd *set;

	if (access(PARANOID, F_OK)) {
		EXPECT_GT(0, try_open("page-faults,cycles", OPTIONS(.pid = self->puppet.pid)));
		EXPECT_ERROR_SAYS("CONFIG_PERF_EVENTS");
		return;
	}
	set = ATTACH("page-faults,cycles");
	idle = MEASURE(set, touch_new_pages(500));
	EXPECT_EQ(0, idle.flags & PMCD_INVALID);
	EXPECT_GT(50, idle.counts[0]);
	EXPECT_LT(10, MEASURE(set, tell(self->puppet, EXEC)).counts[0]);
}

TEST_F(attached, counting_stops_at_a_privileged_exec)
{
	struct pmcd_totals before = { sizeof(before), .cpu = PMCD_ALL_CPUS }, after = before;
	int fd = dup(0);
	struct pmcd *set;
	uint64_t count;

	close(fd);
	set = ATTACH(WORK);
	tell(self->puppet, EXEC_PRIVILEGED);
	EXPECT_EQ(PMCD_CUT_SHORT, pmcd_properties(set) & PMCD_CUT_SHORT);
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
	EXPECT_ERROR_SAYS("other privileges");
	if (THROUGH_PERF)
		return;

	/* Nor does the module give its work away to one who ignores that. */
	MUST(ioctl(fd, PMCD_IOC_READ, &before));
	tell(self->puppet, WORK_IN_OWN_SET);
	MUST(ioctl(fd, PMCD_IOC_READ, &after));
	EXPECT_EQ(before.counts[0], after.counts[0]);
}

#define AS_MEMBER(...)	(-IN_CHILD(become_member(); _exit(-(__VA_ARGS__))))

TEST_F(attached, it_takes_the_right_to_trace)
{
	pid_t pid = self->puppet.pid;

	EXPECT_EQ(0, AS_MEMBER(TRY_ATTACH(pid)));
	EXPECT_EQ(-EPERM, AS_MEMBER(TRY_ATTACH(getppid())));
	EXPECT_EQ(-EPERM, AS_MEMBER(TRY_ATTACH(2)));
	EXPECT_EQ(0, AS_MEMBER(!TRY_ATTACH(1) || !strstr(pmcd_error(), "right to trace")));
	tell(self->puppet, BE_UNDUMPABLE);
	EXPECT_EQ(-EPERM, AS_MEMBER(TRY_ATTACH(pid)));
	tell(self->puppet, EXEC_PRIVILEGED);
	EXPECT_EQ(-EPERM, AS_MEMBER(TRY_ATTACH(pid)));
	EXPECT_EQ(0, TRY_ATTACH(pid));
}

TEST_F(attached, one_that_has_ended_is_refused)
{
	end_puppet(self->puppet);
	EXPECT_EQ(-ESRCH, TRY_ATTACH(self->puppet.pid));
	MUST(waitpid(self->puppet.pid, NULL, 0));
	EXPECT_EQ(-ESRCH, TRY_ATTACH(self->puppet.pid));
	EXPECT_ERROR_SAYS("no running process");
	EXPECT_EQ(-EINVAL, TRY_ATTACH(-1));
	EXPECT_EQ(-EINVAL, try_open("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS, .pid = 1)));
}

TEST(a_process_outlives_its_first_thread)
{
	struct puppet puppet = start_puppet(true);
	struct pmcd *set;

	tell(puppet, END_FIRST_THREAD);
	while (!try_open("cycles", THREAD(puppet.pid)))
		usleep(1000);
	EXPECT_EQ(0, AS_MEMBER(try_open("cycles", FAMILY(puppet.pid))));
	set = open_set(WORK, FAMILY(puppet.pid));
	EXPECT_EQ(1, work_of(MEASURE(set, tell(puppet, WORK_1))));
}

static int configure(struct pmcd_config config)
{
	struct pmcd_event cycles = { .flags = PMCD_EVENT_USER };

	config.size = sizeof(config);
	config.nr_events = 1;
	config.events = (uintptr_t)&cycles;
	return ioctl(open_device(), PMCD_IOC_CONFIGURE, &config) ? -errno : (int)config.properties;
}

#define CONFIGURE(...)	configure((struct pmcd_config){ __VA_ARGS__ })

MODULE_TEST(the_device_checks_the_request_and_gives_no_access)
{
	struct puppet puppet = start_puppet(false);

	EXPECT_EQ(-EINVAL, CONFIGURE(.pid = -1));
	EXPECT_EQ(-EINVAL, CONFIGURE(.reserved = 1));
	EXPECT_EQ(-EINVAL, CONFIGURE(.pid = puppet.pid, .scope = PMCD_SCOPE_CPUS));
	EXPECT_EQ(-EINVAL, CONFIGURE(.pid = puppet.pid, .scope = PMCD_SCOPE_PROCESS,
				     .flags = PMCD_EXTRA_CPUS));
	EXPECT_EQ(-EPERM, AS_MEMBER(CONFIGURE(.pid = puppet.pid, .flags = PMCD_CHECK_ONLY)));
	EXPECT_EQ(PMCD_READS_BY_SYSCALL,
		  CONFIGURE(.pid = puppet.pid, .reader = 1) & ~PMCD_UNFILTERED);
}

/* With a /proc of its own making, in which every link can be followed. */
static int attach_with_forged_proc(void)
{
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mount("none", "/proc", "tmpfs", 0, NULL));
	MUST(mkdir("/proc/1", 0777) ?: mkdir("/proc/1/ns", 0777) ?: symlink("/", "/proc/1/ns/mnt"));
	become_member();
	return CONFIGURE(.pid = 1);
}

MODULE_TEST(the_callers_own_proc_plays_no_part)
{
	EXPECT_EQ(EPERM, IN_CHILD(_exit(-attach_with_forged_proc())));
}

/* Returns the reason for the refusal. */
static int attach_as_member(pid_t pid)
{
	struct pmcd_event cycles = { .flags = PMCD_EVENT_USER };
	struct pmcd_config config = {
		.size = sizeof(config), .nr_events = 1, .events = (uintptr_t)&cycles, .pid = pid,
	};

	become_member();
	if (!ioctl(open_device(), PMCD_IOC_CONFIGURE, &config))
		return PMCD_REASON_NONE;
	return config.refusal.reason ?: -1;
}

MODULE_TEST(a_link_that_was_not_followed_gives_no_right)
{
	struct puppet puppet = start_puppet(true);

	EXPECT_EQ(PMCD_REASON_DENIED_TASK, IN_CHILD(_exit(attach_as_member(1))));
	EXPECT_EQ(PMCD_REASON_NONE, IN_CHILD(_exit(attach_as_member(puppet.pid))));
	EXPECT_EQ(PMCD_REASON_DENIED_TASK, IN_CHILD(_exit(attach_as_member(getppid()))));

	/* The rest is for qemu/long_assumptions.py, whose module meets a kernel with that fault. */
	if (!getenv("MUTANT"))
		return;
	EXPECT_EQ(PMCD_ASSUME_PROC_LINK, describe(0).failed_assumptions);
	shell("pmcdirect doctor");
	EXPECT_SAID("no error for a link");
}

static void *attach_to(void *puppet)
{
	return (void *)(long)CONFIGURE(.pid = ((struct puppet *)puppet)->pid);
}

/*
 * Hotplug keeps the open waiting between its first check and its start. Returns what the open
 * does, if the puppet gets @order meanwhile.
 */
static int attach_during(int order)
{
	struct puppet puppet = start_puppet(true);
	pid_t blocker = SPAWN(write_file(CPU1, "0"); write_file(CPU1, "1"));
	pthread_t opener;

	usleep(200000);
	become_member();
	opener = start_thread(attach_to, &puppet);
	usleep(200000);
	send_to(puppet.orders, order);
	listen_to(puppet.answers);
	wait_for(blocker);
	return join(opener);
}

MODULE_TEST(an_exit_or_a_privileged_exec_during_the_open_is_not_missed)
{
	make_privileged_copy();
	move_to(0);
	ask_test_module(TEST_SLOW_HOTPLUG, 2000);
	EXPECT_EQ(ESRCH, IN_CHILD(_exit(-attach_during(-1))));
	EXPECT_EQ(EPERM, IN_CHILD(_exit(-attach_during(EXEC_PRIVILEGED))));
	ask_test_module(TEST_SLOW_HOTPLUG, 0);
}

int main(int argc, char **argv)
{
	return run_tests_or_puppet(argc, argv);
}
