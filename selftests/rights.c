// SPDX-License-Identifier: GPL-2.0
/* Who may count what, and who may touch a counter. Runs as root. */
#include "helpers.h"

#define REQUIRE_PERFMON	"/sys/module/pmcdirect/parameters/require_perfmon"

static void become_member(void)
{
	struct stat device;

	MUST(stat(PMCD_DEVICE, &device));
	become_nobody(device.st_gid);
}

TEST(the_device_is_for_root_and_its_group)
{
	struct stat device;

	MUST(stat(PMCD_DEVICE, &device));
	EXPECT_EQ(0660, device.st_mode & 07777);
	EXPECT_EQ(0, device.st_uid);

	become_nobody(NOBODY);
	EXPECT_EQ(-EACCES, try_open("cycles", NULL));
	EXPECT_ERROR_SAYS("usermod -aG pmcdirect");
}

TEST(a_member_counts_its_own_user_mode)
{
	struct pmcd *thread, *process;

	become_member();
	thread = open_set(WORK, NULL);
	process = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_PROCESS, .flags = PMCD_CHILDREN));
	EXPECT_EQ(5, work_of(MEASURE(thread, work(5))));
	EXPECT_EQ(5, work_in(total(process)));
}

/* Of the four things that need privilege, how many end with @result. */
static int count_ending(int result)
{
	return (try_open("cycles:k", NULL) == result) + (try_open("cycles:uk", NULL) == result) +
	       (try_open("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS)) == result) +
	       (try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)) == result);
}

TEST(anything_more_needs_cap_perfmon)
{
	EXPECT_EQ(4, count_ending(0));
	become_member();
	EXPECT_EQ(4, count_ending(-EPERM));
	EXPECT_EQ(-EPERM, try_open("cycles,cycles:k", NULL));
	EXPECT_ERROR_SAYS("'cycles:k'");
	EXPECT_ERROR_SAYS("CAP_PERFMON");
}

TEST(a_user_namespace_does_not_give_it)
{
	become_member();
	MUST(unshare(CLONE_NEWUSER));
	EXPECT_EQ(4, count_ending(-EPERM));
}

TEST(the_administrator_can_lift_that)
{
	write_file(REQUIRE_PERFMON, "0");
	EXPECT_EQ(4, IN_CHILD(become_member(); _exit(count_ending(0))));
	write_file(REQUIRE_PERFMON, "1");
	EXPECT_EQ(4, IN_CHILD(become_member(); _exit(count_ending(-EPERM))));
}

TEST(a_process_without_a_set_faults)
{
	struct pmcd *set;

	move_to(0);
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
	set = open_set("cycles", NULL);
	bare_read();
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
	pmcd_close(set);

	EXPECT_EQ(0, IN_CHILD(open_set("cycles", NULL); bare_read()));
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(pmcd_close(open_set("cycles", NULL)); bare_read()));
}

TEST(being_counted_gives_no_access)
{
	open_set("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS));
	open_set("cycles", OPTIONS(.scope = PMCD_SCOPE_PROCESS, .flags = PMCD_CHILDREN));
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
}

static void exec_with_set_open(void)
{
	open_set("cycles", NULL);
	for (int fd = 3; fd < 64; fd++)
		fcntl(fd, F_SETFD, 0);
	execl("/proc/self/exe", "read", NULL);
}

TEST(exec_ends_access_even_if_the_file_stays_open)
{
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(exec_with_set_open()));
}

int main(int argc, char **argv)
{
	if (strcmp(argv[0], "read"))
		return run_without_watchdog(argc, argv);
	bare_read();
	return 0;
}
