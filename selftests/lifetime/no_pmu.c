// SPDX-License-Identifier: GPL-2.0
/* A machine with no counters, or none that work. */
#include "lib/open.h"

TEST(every_open_says_so)
{
	struct pmcd_info info = { .size = sizeof(info), .cpu = PMCD_THIS_CPU };

	EXPECT_EQ(-ENODEV, try_open("cycles", NULL));
	EXPECT_ERROR_SAYS("virtual machine");
	EXPECT_EQ(-ENODEV, try_open("cycles", OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_EQ(-ENODEV, try_open("rc0", OPTIONS(.scope = PMCD_SCOPE_CPUS)));
	EXPECT_ERRNO(ENODEV, ioctl(open_device(), PMCD_IOC_INFO, &info));
	EXPECT_EQ(PMCD_REASON_NO_PMU, info.refusal.reason);
	EXPECT_EQ(info.cpu, info.refusal.cpu);
	EXPECT_EQ(PMCD_ABI_VERSION, info.abi_version);
}

TEST(so_does_perf_but_the_kernels_events_work)
{
	struct pmcd *set = open_set("page-faults", NULL);

	EXPECT_LE(100, MEASURE(set, touch_new_pages(100)).counts[0]);
	setenv("PMCDIRECT_BACKEND", "perf", true);
	EXPECT_EQ(-ENODEV, try_open("cycles", NULL));
	EXPECT_ERROR_SAYS("pass the PMU through");
	EXPECT_RUNS("pmcdirect stat -e task-clock true");
	EXPECT_SAID("msec  task-clock");
}

TEST(so_does_the_doctor_with_the_module_and_without)
{
	EXPECT_EQ(1, shell("pmcdirect doctor"));
	EXPECT_SAID("-cpu host");
	EXPECT_EQ(NULL, strstr(said, "CPU -1"));
	EXPECT_EQ(1, shell("rmmod pmcdirect; pmcdirect doctor"));
	/* Only the module can tell that counters stand still. */
	EXPECT_SAID(perf_has_driver() ? "sudo modprobe pmcdirect" : "-cpu host");
	EXPECT_RUNS(LOAD_MODULE(""));
}

TEST_HARNESS_MAIN
