// SPDX-License-Identifier: GPL-2.0
/* Who may count what, and who may touch a counter. Runs as root. */
#define SAFE_ON_REAL_MACHINES
#include <sys/mman.h>

#include "lib/helpers.h"

#define REQUIRE_PERFMON	PARAMETERS "require_perfmon"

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
	EXPECT_EQ(-EPERM, pmcd_disable_open_access());
}

TEST(the_parameter_for_open_access_needs_cap_sys_admin_too)
{
	int fd = open(PARAMETERS "open_access", O_WRONLY);

	drop_capabilities(true);
	EXPECT_ERRNO(EPERM, write(fd, "0", 1));
}

#define AS_NOBODY(status)	IN_CHILD(become_nobody(NOBODY); _exit(status))

TEST(a_file_that_is_passed_on_brings_no_rights)
{
	struct pmcd_event event = { .flags = PMCD_EVENT_KERNEL };
	struct pmcd_config config = {
		.size = sizeof(config), .nr_events = 1, .events = (uintptr_t)&event, .reader = 1,
	};
	struct pmcd_open_access access = { .size = sizeof(access), .flags = PMCD_OPEN_ON };
	int unused = open_device(), roots = open_device();
	static const struct pmcd_page blank;

	MUST(ioctl(roots, PMCD_IOC_CONFIGURE, &config));
	EXPECT_EQ(EPERM, AS_NOBODY(ioctl(unused, PMCD_IOC_CONFIGURE, &config) ? errno : 0));
	EXPECT_EQ(EPERM, AS_NOBODY(ioctl(unused, PMCD_IOC_SET_OPEN, &access) ? errno : 0));
	EXPECT_EQ(EALREADY, AS_NOBODY(ioctl(roots, PMCD_IOC_CONFIGURE, &config) ? errno : 0));
	EXPECT_EQ(0, AS_NOBODY(!!memcmp(mmap(NULL, 1, PROT_READ, MAP_SHARED, roots, 0), &blank,
					sizeof(blank))));
	EXPECT_EQ(-BARE_READ_SIGNAL, AS_NOBODY(bare_read()));
}

static int ask_about(struct pmcd *set, unsigned long command)
{
	static uint64_t id;
	struct pmcd_set_request request = { .size = sizeof(request) };

	/* A child's page is blank. */
	id = page_of(set)->marks.set ?: id;
	request.set = id;
	return ioctl(open_device(), command, &request) ? errno : 0;
}

TEST(only_its_own_process_ends_a_set_or_shares_its_access)
{
	struct pmcd *set = open_set(WORK, NULL);

	EXPECT_EQ(ESRCH, ask_about(open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_PROCESS)),
				   PMCD_IOC_SHARE_ACCESS));
	EXPECT_EQ(0, ask_about(set, PMCD_IOC_SHARE_ACCESS));
	EXPECT_EQ(ESRCH, IN_CHILD(_exit(ask_about(set, PMCD_IOC_SHARE_ACCESS))));
	EXPECT_EQ(ESRCH, IN_CHILD(_exit(ask_about(set, PMCD_IOC_END))));
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
}

static int seen_pid(void)
{
	struct pmcd_holder holder = holder_of(PMCD_HOLDER_SETS);

	return holder.slots ? holder.pid || *holder.comm : 2;
}

TEST(holders_have_no_names_in_another_pid_namespace)
{
	open_set("cycles", NULL);
	EXPECT_EQ(1, seen_pid());
	MUST(unshare(CLONE_NEWPID));
	EXPECT_EQ(0, IN_CHILD(_exit(seen_pid())));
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
	MUST(-ask_about(open_set("cycles", NULL), PMCD_IOC_SHARE_ACCESS));
	for (int fd = 3; fd < 64; fd++)
		fcntl(fd, F_SETFD, 0);
	execl("/proc/self/exe", "read", NULL);
}

TEST(exec_ends_access_even_if_the_file_stays_open)
{
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(exec_with_set_open()));
}

#define KEPT_FILE	60

static void exec_with_cpus_counted(void)
{
	struct pmcd_event event = { .flags = PMCD_EVENT_USER };
	struct pmcd_config config = {
		.size = sizeof(config), .scope = PMCD_SCOPE_CPUS, .nr_events = 1,
		.events = (uintptr_t)&event, .reader = 1,
	};

	MUST(dup2(open_device(), KEPT_FILE));
	MUST(ioctl(KEPT_FILE, PMCD_IOC_CONFIGURE, &config));
	execl("/proc/self/exe", "ask", NULL);
}

static int ask_for_access_again(void)
{
	struct pmcd_totals totals = { .size = sizeof(totals) };
	struct pmcd_set_request request = { .size = sizeof(request) };

	MUST(ioctl(KEPT_FILE, PMCD_IOC_READ, &totals));
	request.set = totals.marks.set;
	return ioctl(KEPT_FILE, PMCD_IOC_SHARE_ACCESS, &request) ? errno : 0;
}

/* A set in CPU scope goes on counting over an exec. */
TEST(the_new_program_cannot_ask_for_that_access_again)
{
	EXPECT_EQ(ESRCH, IN_CHILD(exec_with_cpus_counted()));
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[0], "ask"))
		return ask_for_access_again();
	if (strcmp(argv[0], "read"))
		return run_without_watchdog(argc, argv);
	bare_read();
	return 0;
}
