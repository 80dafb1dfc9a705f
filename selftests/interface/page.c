// SPDX-License-Identifier: GPL-2.0
/* Odd things to do with a set's page. */
#define SAFE_ON_REAL_MACHINES
#include <sys/mman.h>

#include "lib/helpers.h"

FIXTURE(page) {
	int fd;
	size_t size;
	struct pmcd_page *at;
};

FIXTURE_SETUP(page)
{
	struct pmcd_event event = { .flags = PMCD_EVENT_USER };
	struct pmcd_config config = {
		.size = sizeof(config), .nr_events = 1, .events = (uintptr_t)&event, .reader = 42,
	};

	self->size = getpagesize();
	self->fd = open(PMCD_DEVICE, O_RDWR);
	MUST(ioctl(self->fd, PMCD_IOC_CONFIGURE, &config));
	self->at = mmap(NULL, self->size, PROT_READ, MAP_SHARED, self->fd, 0);
	ASSERT_NE(MAP_FAILED, self->at);
}

FIXTURE_TEARDOWN(page) { }

static bool is_alive(const volatile struct pmcd_page *page)
{
	uint32_t seq = page->seq;

	be_switched_out();
	return page->window_reader == 42 && page->seq != seq;
}

static bool is_held(void)
{
	return holder_of(PMCD_HOLDER_SETS).pid == getpid();
}

TEST_F(page, it_cannot_be_written_in_any_way)
{
	void *private = mmap(NULL, self->size, PROT_READ, MAP_PRIVATE, self->fd, 0);
	int memory = open("/proc/self/mem", O_RDWR), zeros = open("/dev/zero", O_RDONLY);

	EXPECT_EQ(-SIGSEGV, IN_CHILD(self->at->seq = 0));
	EXPECT_ERRNO(EFAULT, read(zeros, self->at, 8));
	EXPECT_ERRNO(EIO, pwrite64(memory, "12345678", 8, (uintptr_t)self->at));
	EXPECT_ERRNO(EIO, pwrite64(memory, "12345678", 8, (uintptr_t)private));
	EXPECT_ERRNO(EACCES, mprotect(private, self->size, PROT_WRITE));
	EXPECT_NE(0, madvise(self->at, self->size, MADV_REMOVE));
	EXPECT_TRUE(is_alive(self->at));
	EXPECT_TRUE(is_alive(private));
}

TEST_F(page, it_can_be_moved_and_dropped_but_not_stretched)
{
	char *room = mmap(NULL, 3 * self->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *middle = room + self->size;

	EXPECT_EQ(MAP_FAILED, mremap(self->at, self->size, 2 * self->size, MREMAP_MAYMOVE));
	ASSERT_EQ(middle, mremap(self->at, self->size, self->size, MREMAP_MAYMOVE | MREMAP_FIXED,
				 middle));
	EXPECT_ERRNO(EINVAL, munmap(middle + self->size / 2, self->size / 2));
	MUST(mprotect(room, 3 * self->size, PROT_READ));
	MUST(munmap(room, self->size));
	MUST(madvise(middle, self->size, MADV_DONTNEED));
	EXPECT_TRUE(is_alive(middle));
}

TEST_F(page, a_child_finds_it_blank_whatever_was_advised)
{
	EXPECT_TRUE(is_alive(self->at));
	madvise(self->at, self->size, MADV_KEEPONFORK);
	EXPECT_EQ(0, IN_CHILD(_exit(self->at->window_reader)));
}

TEST_F(page, it_keeps_the_set_after_the_file_is_closed)
{
	close(self->fd);
	EXPECT_TRUE(is_alive(self->at));
	EXPECT_TRUE(is_held());
	MUST(munmap(self->at, self->size));
	EXPECT_FALSE(is_held());
}

TEST_F(page, a_pipe_may_keep_it_after_the_set)
{
	struct iovec whole = { self->at, sizeof(*self->at) };
	struct pmcd_page kept;
	int ends[2];

	MUST(pipe(ends));
	MUST(vmsplice(ends[1], &whole, 1, 0));
	close(self->fd);
	MUST(munmap(self->at, self->size));
	EXPECT_FALSE(is_held());
	MUST(read(ends[0], &kept, sizeof(kept)));
	EXPECT_EQ(1, kept.nr_events);
}

TEST_HARNESS_MAIN
