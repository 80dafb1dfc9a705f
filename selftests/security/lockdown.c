// SPDX-License-Identifier: GPL-2.0
/* A kernel in lockdown, which nothing but a reboot ends. For guests only, and as the last. */
#include <sys/mount.h>

#include "lib/open.h"

#define LOCKDOWN	"/sys/kernel/security/lockdown"

TEST(sets_count)
{
	struct pmcd *set = open_set(WORK, NULL);

	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
	EXPECT_RUNS("pmcdirect doctor && pmcdirect stat -a -e cycles:uk true");
}

TEST_F(open, so_does_open_access)
{
	EXPECT_OPEN();
}

int main(int argc, char **argv)
{
	MUST(mount("securityfs", "/sys/kernel/security", "securityfs", 0, NULL));
	write_file(LOCKDOWN, "confidentiality");
	if (shell("grep -F '[confidentiality]' " LOCKDOWN))
		errx(KSFT_FAIL, "the kernel is not locked down");
	return test_harness_run(argc, argv);
}
