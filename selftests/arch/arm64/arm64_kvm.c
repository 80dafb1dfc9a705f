// SPDX-License-Identifier: GPL-2.0
/* KVM swaps PMUSERENR_EL0 round a thread that runs a guest. Needs a kernel at EL2. */
#include <linux/kvm.h>

#include "lib/open.h"

#define BRANCH_TO_SELF	0x14000000

static void run_endless_guest(void)
{
	long size = sysconf(_SC_PAGESIZE);
	uint32_t *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			      -1, 0);
	struct kvm_userspace_memory_region memory = {
		.memory_size = size,
		.userspace_addr = (uintptr_t)code,
	};
	struct kvm_vcpu_init target;
	int kvm, vm, vcpu;

	*code = BRANCH_TO_SELF;
	MUST(kvm = open("/dev/kvm", O_RDWR));
	MUST(vm = ioctl(kvm, KVM_CREATE_VM, 0));
	MUST(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &memory));
	MUST(vcpu = ioctl(vm, KVM_CREATE_VCPU, 0));
	MUST(ioctl(vm, KVM_ARM_PREFERRED_TARGET, &target));
	MUST(ioctl(vcpu, KVM_ARM_VCPU_INIT, &target));
	MUST(ioctl(vcpu, KVM_RUN, 0));
}

TEST(a_reader_can_share_a_cpu_with_a_guest)
{
	struct pmcd *set;
	pid_t guest;

	move_to(0);
	guest = SPAWN(run_endless_guest());
	set = open_set(WORK, NULL);
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(2, work_of(MEASURE(set, work(1); usleep(10000); work(1))));
	EXPECT_EQ(-SIGILL, IN_CHILD(bare_read()));

	MUST(kill(guest, SIGKILL));
	EXPECT_EQ(-SIGKILL, wait_for(guest));
	EXPECT_EQ(-SIGILL, IN_CHILD(bare_read()));
}

/* perf, at work while the guest runs, has KVM clear the access when the guest leaves. */
TEST(open_access_survives_a_guest)
{
	pid_t guest;

	move_to(1);
	guest = SPAWN(run_endless_guest());
	move_to(0);
	usleep(100000);
	EXPECT_RUNS("pmcdirect enable");
	for (int i = 0; i < 5; i++) {
		usleep(20000);
		close(PERF_OPEN(1, PERF_WORK));
		ASSERT_EQ(0, IN_CHILD(move_to(1); bare_read()));
	}

	/* This time it leaves KVM before it leaves the CPU. */
	usleep(20000);
	close(PERF_OPEN(1, PERF_WORK));
	MUST(kill(guest, SIGSTOP));
	MUST(waitpid(guest, NULL, WUNTRACED));
	EXPECT_EQ(0, IN_CHILD(move_to(1); bare_read()));

	EXPECT_RUNS("pmcdirect disable");
	EXPECT_EQ(-SIGILL, IN_CHILD(move_to(1); bare_read()));
	kill_holder(guest);
}

TEST_HARNESS_MAIN
