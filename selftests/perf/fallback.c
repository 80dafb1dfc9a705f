// SPDX-License-Identifier: GPL-2.0
/* When the library counts through perf, and what it says when perf will not. */
#define THROUGH_PERF 1
#include <sys/mount.h>

#include "lib/filters.h"
#include "lib/open.h"

#define BACKEND		"PMCDIRECT_BACKEND"
#define CPUS		OPTIONS(.scope = PMCD_SCOPE_CPUS)

/* Returns PMCD_THROUGH_PERF, 0 for the module, or a negative errno. */
static int way_of_counting(void)
{
	struct pmcd *set;
	int result = pmcd_open(&set, "cycles", NULL);

	result = result ?: (int)(pmcd_properties(set) & PMCD_THROUGH_PERF);
	pmcd_close(set);
	return result;
}

static uint64_t count_loop(const char *event, const struct pmcd_options *options)
{
	struct pmcd *set = open_set(event, options);
	struct sample sample = measure_loop(set, 10000000);

	pmcd_close(set);
	return sample.counts[0];
}

static void hide_device(void)
{
	unsetenv(BACKEND);
	MUST(unshare(CLONE_NEWNS));
	MUST(mount("tmpfs", "/dev", "tmpfs", 0, NULL));
}

/* A case that has become another user cannot put the settings back itself. */
FIXTURE(settings) { };
FIXTURE_SETUP(settings) { }

FIXTURE_TEARDOWN_PARENT(settings)
{
	write_file(PARANOID, "-1");
	if (peek(PERF_USER_ACCESS))
		write_file(PERF_USER_ACCESS, "1");
}

TEST(the_module_comes_first_and_perf_when_its_device_is_missing)
{
	unsetenv(BACKEND);
	EXPECT_EQ(0, way_of_counting());
	hide_device();
	EXPECT_EQ(PMCD_THROUGH_PERF, way_of_counting());
	setenv(BACKEND, "module", true);
	EXPECT_EQ(-ENOENT, way_of_counting());
	EXPECT_ERROR_SAYS("sudo modprobe pmcdirect");
}

TEST(the_environment_chooses_as_people_type_it)
{
	static const struct { const char *text; int way; } choices[] = {
		{ "perf", PMCD_THROUGH_PERF }, { " Perf\r\n", PMCD_THROUGH_PERF }, { "MODULE ", 0 },
		{ "", 0 }, { "papi", -EINVAL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		setenv(BACKEND, choices[i].text, true);
		EXPECT_EQ(choices[i].way, way_of_counting());
	}
	EXPECT_ERROR_SAYS("'papi': set it to module or perf");
}

/* Only the module's refusal names the holder. */
TEST(the_devices_own_refusals_are_not_tried_again)
{
	unsigned int count = 1;

	unsetenv(BACKEND);
	EXPECT_EQ(-EOPNOTSUPP, try_open(MISSING_EVENT, NULL));
	while (!try_open(spare_events(0, count + 1), CPUS))
		count++;
	open_set(spare_events(0, count), CPUS);
	EXPECT_EQ(-EBUSY, try_open(spare_events(count, 1), NULL));
	EXPECT_ERROR_SAYS("(fallback)");
}

TEST_F(settings, at_paranoid_2_anyone_counts_a_thread_or_process_in_user_mode)
{
	unsetenv(BACKEND);
	write_file(PARANOID, "2");
	become_nobody(NOBODY);
	EXPECT_EQ(PMCD_THROUGH_PERF, way_of_counting());
	EXPECT_LT(10000, count_loop("cycles", NULL));
	EXPECT_LT(10000, count_loop("cycles", PROCESS(.flags = process_flags())));

	EXPECT_EQ(-EPERM, try_open("cycles", CPUS));
	EXPECT_ERROR_SAYS("kernel.perf_event_paranoid=0");
	EXPECT_ERROR_SAYS("sudo usermod -aG pmcdirect");
	EXPECT_EQ(-EPERM, try_open("cycles:k", NULL));
	EXPECT_ERROR_SAYS("kernel.perf_event_paranoid=1");
}

TEST_F(settings, at_paranoid_3_the_refusal_names_both_remedies)
{
	unsetenv(BACKEND);
	write_file(PARANOID, "3");
	become_nobody(NOBODY);
	EXPECT_EQ(-EACCES, way_of_counting());
	EXPECT_ERROR_SAYS("kernel.perf_event_paranoid is 3");
	EXPECT_ERROR_SAYS("sudo sysctl kernel.perf_event_paranoid=2");
	EXPECT_ERROR_SAYS("sudo usermod -aG pmcdirect");
	EXPECT_EQ(1, shell("pmcdirect doctor"));
	EXPECT_SAID("kernel.perf_event_paranoid=2");
	EXPECT_LT(0, count_loop("task-clock", NULL));
}

/* Docker answers with the first, and Podman with the second. */
TEST(so_does_that_of_a_containers_filter)
{
	static const int codes[] = { EPERM, ENOSYS };

	hide_device();
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		forbid(SYS_perf_event_open, SECCOMP_RET_ERRNO | codes[i]);
		EXPECT_EQ(-ENOENT, way_of_counting());
		EXPECT_ERROR_SAYS("seccomp filter");
		EXPECT_ERROR_SAYS("--cap-add PERFMON");
		EXPECT_ERROR_SAYS("sudo modprobe pmcdirect");
	}
}

static void *wait_for_ever(void *unused)
{
	pause();
	return unused;
}

static int count_in_sandbox(void)
{
	struct pmcd *set = open_set(WORK, PROCESS(.flags = process_flags()));

	if (work_of(MEASURE(set, work(3))) != 3)
		return 1;
	start_thread(wait_for_ever, NULL);
	return try_open(WORK, PROCESS(.flags = process_flags())) != -ENOENT ||
	       !strstr(pmcd_error(), "another PID namespace");
}

TEST(under_another_namespaces_proc_a_process_is_counted_or_refused)
{
	MUST(unshare(CLONE_NEWPID));
	EXPECT_EQ(0, IN_CHILD(_exit(count_in_sandbox())));
}

TEST(what_perf_cannot_do_needs_the_module)
{
	hide_device();
	EXPECT_EQ(-ENOENT, try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_ERROR_SAYS("this needs the module");
	EXPECT_EQ(-ENOENT, pmcd_enable_open_access(NULL, 0));
	EXPECT_ERROR_SAYS("this needs the module");
	EXPECT_EQ(1, shell("pmcdirect enable"));
	EXPECT_SAID("this needs the module");
}

TEST(a_process_without_its_children_is_refused_only_before_linux_5_13)
{
	bool old = kernel_is_before("5.13");

	EXPECT_EQ(old ? -EOPNOTSUPP : 0, try_open(WORK, PROCESS()));
	if (!old)
		return;
	EXPECT_ERROR_SAYS("add PMCD_CHILDREN; or else this needs the module");
}

TEST_F(settings, without_user_access_it_reads_by_system_call)
{
	struct pmcd *set = open_set(WORK, NULL);

	EXPECT_EQ(!peek(PERF_USER_ACCESS), !!(pmcd_properties(set) & PMCD_READS_BY_SYSCALL));
	pmcd_close(set);
	if (peek(PERF_USER_ACCESS))
		write_file(PERF_USER_ACCESS, "0");
	set = open_set(WORK, NULL);
	EXPECT_TRUE(pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	EXPECT_EQ(5, work_of(MEASURE(set, work(2); move_to(1); move_to(0); work(3))));
}

/* On RISC-V it rightly finds that the emulator's instructions follow time. */
#ifndef __riscv
TEST(the_doctor_says_that_perf_counts_and_what_the_module_would_add)
{
	hide_device();
	EXPECT_RUNS("pmcdirect doctor");
	EXPECT_SAID("ok       counting goes through perf_event_open");
	EXPECT_SAID("CPU 1 counts");
	EXPECT_SAID("the module would add");
	EXPECT_SAID("note     the module is loaded, but its device cannot be opened");
	EXPECT_SAID("Counting works.");
	EXPECT_EQ(1, shell(BACKEND "=module pmcdirect doctor"));
}
#endif

TEST(info_and_stat_say_that_perf_counts)
{
	hide_device();
	EXPECT_RUNS("pmcdirect info");
	EXPECT_SAID("CPUs 0-1: ");
	EXPECT_SAID("Counting: through perf_event_open");
	EXPECT_SAID(peek(PERF_USER_ACCESS) ? "Reads: from perf's page" : "Reads: by system call");
	EXPECT_RUNS("pmcdirect info --json");
	EXPECT_SAID("\"through_perf\":true");
	EXPECT_RUNS("pmcdirect stat -e cycles --json true");
	EXPECT_SAID("\"through_perf\":true");
}

TEST_HARNESS_MAIN
