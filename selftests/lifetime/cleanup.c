// SPDX-License-Identifier: GPL-2.0
/* However a set ends, nothing of it remains. Unloads the module: for guests only. */
#include "lib/machine.h"

FIXTURE(machine) {
	struct machine_state found;
};

FIXTURE_SETUP(machine)
{
	note_machine(&self->found);
}

FIXTURE_TEARDOWN(machine)
{
	expect_machine(_metadata, &self->found);
}

#define EVENTS		WORK ",cycles," WORK ":k"
#define BOTH(...)	OPTIONS(.cpus = "0-1", __VA_ARGS__)

TEST_F(machine, after_close)
{
	struct pmcd *set = open_set(EVENTS, BOTH());
	struct test_registers in_use = registers_of(1);

	work(3);
	EXPECT_NE(0, memcmp(&in_use, &self->found.registers[1], sizeof(in_use)));
	pmcd_close(set);
}

TEST_F(machine, after_kill)
{
	kill_holder(spawn_holder(EVENTS, BOTH()));
	kill_holder(spawn_holder(EVENTS, BOTH(.scope = PMCD_SCOPE_CPUS)));
	kill_holder(spawn_holder(EVENTS, BOTH(.scope = PMCD_SCOPE_PROCESS)));
	kill_holder(spawn_holder(EVENTS, BOTH(.flags = PMCD_EXCLUSIVE)));
}

TEST_F(machine, after_a_refusal)
{
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, PMCD_MAX_EVENTS), BOTH()));
	EXPECT_EQ(-EOPNOTSUPP, try_open("cycles," MISSING_EVENT, BOTH(.flags = PMCD_EXCLUSIVE)));
}

TEST_F(machine, after_either_beside_a_set_on_another_cpu)
{
	struct pmcd *other = open_set("cycles", OPTIONS(.cpus = "0"));

	move_to(0);
	pmcd_close(open_set(EVENTS, OPTIONS(.cpus = "1")));
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, PMCD_MAX_EVENTS),
				   OPTIONS(.cpus = "1", .flags = PMCD_EXCLUSIVE)));
	EXPECT_EQ(0, try_open(EVENTS, OPTIONS(.cpus = "1")));
	pmcd_close(other);
}

/*
 * The end of the last set undoes everything, which would hide what this looks for. It cannot
 * compare the registers as well, because perf_room() leaves counts of its own in them.
 */
TEST(after_either_while_another_cpu_still_counts)
{
	const char *too_many = strdup(spare_events(0, PMCD_MAX_EVENTS));
	unsigned int room = perf_room(1);
	struct pmcd *other = open_set("cycles", OPTIONS(.cpus = "0"));

	move_to(0);
	pmcd_close(open_set(EVENTS, OPTIONS(.cpus = "1")));
	EXPECT_EQ(room, perf_room(1));
	EXPECT_EQ(-EBUSY, try_open(too_many, OPTIONS(.cpus = "1", .flags = PMCD_EXCLUSIVE)));
	EXPECT_EQ(room, perf_room(1));
	EXPECT_EQ(0, try_open(EVENTS, OPTIONS(.cpus = "1")));
	pmcd_close(other);
}

TEST_F(machine, after_rmmod)
{
	struct pmcd *set = open_set(EVENTS, BOTH());

	EXPECT_ERRNO(EWOULDBLOCK, syscall(SYS_delete_module, "pmcdirect", O_NONBLOCK));
	pmcd_close(set);
	EXPECT_ERRNO(0, syscall(SYS_delete_module, "pmcdirect", O_NONBLOCK));
	EXPECT_EQ(-ENOENT, try_open("cycles", NULL));
	EXPECT_ERROR_SAYS("modprobe pmcdirect");
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
	ASSERT_EQ(0, system(LOAD_MODULE("")));
}

int main(int argc, char **argv)
{
	return run_without_watchdog(argc, argv);
}
