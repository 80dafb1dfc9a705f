// SPDX-License-Identifier: GPL-2.0
/* What an administrator can keep from users. Changes the module's parameters: for guests only. */

#include "lib/perf.h"

FIXTURE(quota) { };

FIXTURE_SETUP(quota)
{
	move_to(0);
}

FIXTURE_TEARDOWN(quota)
{
	drop_capabilities(false);
	write_file(PARAMETERS "max_user_sets", "16384");
	write_file(PARAMETERS "max_user_counters", "0");
	write_file(PARAMETERS "perf_counters", "0");
	write_file(PARAMETERS "require_perfmon", "1");
}

static int open_as_another_id(void)
{
	MUST(unshare(CLONE_NEWUSER));
	return -try_open("cycles", NULL);
}

TEST_F(quota, sets_are_counted_for_each_user)
{
	struct pmcd *set;

	write_file(PARAMETERS "max_user_sets", "2");
	drop_capabilities(true);
	set = open_set("cycles", NULL);
	open_set("cycles", NULL);
	EXPECT_EQ(-EDQUOT, try_open("cycles", NULL));
	EXPECT_ERROR_SAYS("2 sets");
	EXPECT_ERROR_SAYS("max_user_sets");
	EXPECT_EQ(EDQUOT, IN_CHILD(_exit(open_as_another_id())));
	EXPECT_EQ(0, IN_CHILD(drop_capabilities(false); become_member();
			      _exit(-try_open("cycles", NULL))));
	pmcd_close(set);
	EXPECT_EQ(0, try_open("cycles", NULL));

	drop_capabilities(false);
	open_set("cycles", NULL);
	EXPECT_EQ(0, try_open("cycles", NULL));
}

/* Becomes user 1 of a namespace of its own, once its parent has mapped that user. */
static int open_as_a_mapped_id(void)
{
	struct stat device;

	MUST(stat(PMCD_DEVICE, &device));
	MUST(setgroups(1, &device.st_gid));
	MUST(unshare(CLONE_NEWUSER));
	raise(SIGSTOP);
	MUST(setuid(1));
	return -try_open("cycles", NULL);
}

TEST_F(quota, the_ids_of_a_user_namespace_count_for_its_maker)
{
	char map[64];
	int status;
	pid_t pid;

	write_file(PARAMETERS "max_user_sets", "1");
	pid = SPAWN(_exit(open_as_a_mapped_id()));
	MUST(waitpid(pid, &status, WUNTRACED));
	sprintf(map, "/proc/%d/uid_map", pid);
	write_file(map, "1 4242 1");
	drop_capabilities(true);
	open_set("cycles", NULL);
	MUST(kill(pid, SIGCONT));
	EXPECT_EQ(EDQUOT, wait_for(pid));
}

TEST_F(quota, so_are_counters)
{
	write_file(PARAMETERS "max_user_counters", "2");
	write_file(PARAMETERS "require_perfmon", "0");
	drop_capabilities(true);
	open_set(spare_events(0, 1), NULL);
	EXPECT_EQ(0, try_open(spare_events(0, 2), NULL));
	EXPECT_EQ(-EDQUOT, try_open(spare_events(1, 2), NULL));
	EXPECT_ERROR_SAYS("2 counters");
	EXPECT_EQ(-EDQUOT, try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)));
}

TEST_F(quota, counters_can_be_kept_for_perf)
{
	/* On AMD, the watchdog has one of them. */
	unsigned int watchdogs = describe(0).general_counters -
				 perf_room_for(0, (struct perf_event_attr){ PERF_SPARE });
	unsigned int taken = 0;
	struct pmcd *set;

	write_file(PARAMETERS "perf_counters", "2");
	drop_capabilities(true);
	while (!pmcd_open(&set, spare_events(taken, 1), NULL))
		taken++;
	EXPECT_ERROR_SAYS("2 general counters of each CPU are kept for perf");
	EXPECT_EQ(describe(0).general_counters - 2, taken);
	EXPECT_EQ(0, try_open(spare_events(0, 1), NULL));
	drop_capabilities(false);
	EXPECT_EQ(2 - watchdogs, perf_room_for(0, (struct perf_event_attr){ PERF_SPARE }));
}

static long charged_as(const char *kind)
{
	FILE *file = fopen("/sys/fs/cgroup/command/memory.stat", "r");
	char name[64];
	long bytes;

	while (fscanf(file, "%63s %ld", name, &bytes) == 2 && strcmp(name, kind))
		;
	fclose(file);
	return bytes;
}

static long charged_in_objects(void)
{
	return charged_as("percpu") + charged_as("slab_unreclaimable");
}

/* The kernel's whole pages have no line of their own. */
static long charged_in_pages(void)
{
	FILE *file = fopen("/sys/fs/cgroup/command/memory.current", "r");
	long bytes;

	MUST(fscanf(file, "%ld", &bytes));
	fclose(file);
	return bytes - charged_as("anon") - charged_as("file") - charged_as("slab") -
	       charged_as("percpu");
}

static void *open_fifty(void *events)
{
	for (int i = 0; i < 50; i++)
		open_set(events, NULL);
	return NULL;
}

TEST_F(quota, kernel_memory_is_charged_to_the_caller)
{
	char events[PMCD_MAX_EVENTS * 8] = "";
	long objects = charged_in_objects(), pages = charged_in_pages();

	for (int i = 0; i < PMCD_MAX_EVENTS; i++)
		strcat(events, "cycles,");
	/* Not all in one thread, whose every switch would have to visit each. */
	for (int i = 0; i < 10; i++)
		join(start_thread(open_fifty, events));
	/* Files, mappings and threads alone take well under that. */
	EXPECT_LT(3000, (charged_in_objects() - objects) / 500);

	/* Earlier kernels cannot map a page that is charged. */
	if (!kernel_is_before("5.11"))
		EXPECT_LT(getpagesize() * 3 / 4, (charged_in_pages() - pages) / 500);
}

#ifdef __x86_64__
TEST_F(quota, a_user_who_takes_all_leaves_the_watchdog_its_counter)
{
	unsigned int taken = 0;
	struct pmcd *set;

	write_file(PARAMETERS "require_perfmon", "0");
	drop_capabilities(true);
	open_set("cycles", NULL);
	while (!pmcd_open(&set, spare_events(taken, 1), NULL))
		taken++;
	EXPECT_NE(0, try_open("cycles:k", NULL));
	EXPECT_EQ(-EBUSY, try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_NE(0, holder_of(PMCD_HOLDER_WATCHDOG).slots);
}
#endif

TEST_HARNESS_MAIN
